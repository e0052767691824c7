#pragma once

#include "backends/common/azure/settings.hpp"
#include "core/backend/job.hpp"
#include "core/backend/plan.hpp"

namespace train::azure_ml {

inline const Setting kDatastore{
    .name = "datastore",
    .placeholder = "URI=NAME",
    .help = "The workspace's datastore for a container or share (default: found out at submit, or made)",
    .repeats = true};

// Not a flag: discovery names the datastores that have no credentials of their own.
inline const Setting kKeylessDatastore{.name = "keyless-datastore", .repeats = true};

// The job's property that holds train's marks.
constexpr const char* kMarksProperty = "train";

std::string workspace_path(const SettingValues& settings);
// The files of the job's code asset, beside its archive.
constexpr const char* kLauncherFile = "launcher.sh";
constexpr const char* kArchiveFile = "code.tar.gz";

// The Plan's lasting objects are the environment and the datastores, each with its `id`.
Plan render(const Job& job, const SettingValues& settings);

}  // namespace train::azure_ml
