#include "core/os/git.hpp"

namespace train {

ProcessResult run_git(const Path& folder, const Strings& arguments) {
  // A file system monitor would be one more program to start.
  Strings command{"git", "-C", folder.string(), "-c", "core.fsmonitor=false", "--no-optional-locks"};
  append(command, arguments);
  return run_process(command);
}

}  // namespace train
