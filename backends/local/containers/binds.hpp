#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "core/spec/job_spec.hpp"

namespace train::local {

// A file or folder of this machine that a container sees.
struct Bind {
  std::string source;
  std::string path;
  bool read_only = false;

  bool operator==(const Bind&) const = default;
};
using Binds = std::vector<Bind>;

// What all of a job's containers see: its mounts, and at their own paths its folder, its job dir, the folders that
// --map leads to, and `work_dir`.
Binds shared_binds(const JobSpec& spec, const JobFolder& folder, const std::optional<Path>& work_dir);

// Where a container's absolute `path` is on this machine. Nothing if it is only in the container.
std::optional<std::string> path_outside(const Binds& binds, const std::string& path);

}  // namespace train::local
