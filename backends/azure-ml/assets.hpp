#pragma once

#include <optional>
#include <string>

#include "backends/common/azure/client.hpp"
#include "core/backend/job.hpp"

// A job's image and code are assets of the workspace. Their names come from their content, so each is registered once.
namespace train::azure_ml {

// The files of a code asset. A job starts in the folder that holds them.
constexpr const char* kLauncherFile = "launcher.sh";
constexpr const char* kArchiveFile = "code.tar.gz";

struct CodeAsset {
  // Its path in Resource Manager, with a hash of the two files below.
  std::string id;
  std::string launcher;
  // Nothing for a job without code.
  std::optional<Archive> archive;
};

std::string environment_id(const std::string& workspace_path, const std::string& image);
CodeAsset code_asset_of(const std::string& workspace_path, const Job& job);

// Uploads the asset's files and registers it, unless the workspace has it.
void register_code_asset(const CodeAsset& asset, azure::Client& arm, Context& context);

// The archive in the code asset `id`. Nothing if either is gone.
std::optional<Archive> fetch_code_asset(const std::string& id, const std::string& workspace_path, azure::Client& arm,
                                        Context& context);

}  // namespace train::azure_ml
