#pragma once

#include <string>
#include <string_view>

#include "backends/local/state/job_folder.hpp"
#include "core/spec/job_spec.hpp"

namespace train::local {

// Rewrites the paths of copied mounts to the job's own copies. Path mapping cannot do that, as it does for other
// mounts: the place depends on the job's name, which may change after the code is packed.
class CopyPaths {
 public:
  CopyPaths(const JobSpec& spec, const JobFolder& folder);

  [[nodiscard]] std::string rewrite(std::string_view text) const;
  // In the job's commands, arguments and variables.
  [[nodiscard]] JobSpec rewrite(JobSpec spec) const;
  // The options that have the launcher do the same in `text_files`.
  [[nodiscard]] Strings launcher_options(const Strings& text_files) const;

 private:
  void rewrite_each(Strings& words) const;
  void rewrite_values(StringMap& variables) const;
  void rewrite_command(Program& program) const;

  // By the mount's path. A folder of this machine that has to stay where it is maps to itself.
  StringMap real_paths_;
};

}  // namespace train::local
