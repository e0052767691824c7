#pragma once

#include <string>
#include <string_view>

#include "core/code/bundle.hpp"
#include "core/code/folder_walk.hpp"
#include "core/os/paths.hpp"

namespace train {

// A Bundle in the making, shared by the steps that add to it.
struct BundleBuilder {
  const Code& code;
  const ReachOptions& reach_options;
  Notices& notices;
  Bundle bundle;
  // The folder of this machine that the top of the bundle stands for: --source, or the project of --package-path.
  // An absolute path, or empty if there is neither.
  std::string top;

  // The same file may be added twice, but two files cannot share a name.
  void add(const std::string& name, const CodeFile& file);
  void add_text(const std::string& name, std::string text);
  void add_from(const Path& folder, const std::string& prefix, WalkOptions options);
  // Where the links and includes in `folder` may lead.
  [[nodiscard]] Reach reach_around(const Path& folder) const;

  // A file inside --source keeps its place there, so that its relative imports and includes still work. Any other
  // goes to the top. Returns its name in the bundle.
  std::string add_beside_source(const std::string& path, std::string_view flag);
  // A path that leads nowhere from the current folder may be meant from --source.
  [[nodiscard]] std::string locate(const std::string& path) const;
};

}  // namespace train
