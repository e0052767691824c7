#include "backends/local/unsent_paths.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/local/relative_paths.hpp"
#include "backends/local/state/job_folder.hpp"
#include "core/os/paths.hpp"

namespace train::local {
namespace {

// Where `path` would lead if the program ran in the user's own folder.
std::string original_of(const Code& code, const std::string& path) {
  if (code.start_folder.empty()) return absolute_path(path);
  return absolute_path(Path(code.source) / code.start_folder / path);
}

// Whether the file, or anything in the folder, is sent.
bool is_sent(const Job& job, const std::string& path) {
  const auto& files = job.bundle.files;
  const auto in_code = normal_path(Path(job.spec.code.start_folder) / path);
  if (in_code == "." || files.contains(in_code)) return true;

  const auto folder = in_code + "/";
  const auto first_candidate = files.lower_bound(folder);
  return first_candidate != files.end() && first_candidate->first.starts_with(folder);
}

}  // namespace

void warn_of_unsent_paths(const Job& job, bool uses_containers, Notices& notices) {
  if (!job.archive) return;

  for (const auto& [path, is_output, is_in_shell_text] : relative_paths(job.spec)) {
    if (is_output || is_in_shell_text) continue;
    const auto original = original_of(job.spec.code, path);
    // A bare word such as "train" often matches a folder by chance, so it counts only if it is a file.
    const bool exists = contains(path, "/") ? path_exists(original) : is_file(original);
    if (!exists || is_sent(job, path)) continue;
    notices.warn(
        fmt::format("the job runs in a copy of its code, which does not include {}; use the absolute path {}{}", path,
                    original, uses_containers ? fmt::format(", and --mount source={0},path={0}", original) : ""));
  }
}

void announce_relative_output(const Job& job, const JobStatus& status, Reporter& reporter) {
  if (!job.archive) return;
  const auto paths = relative_paths(job.spec);
  const auto output = std::ranges::find_if(paths, &RelativePath::is_output);
  if (output == paths.end()) return;

  const auto code = JobFolder(status.link).work(replicas_of(job.spec).front()) / "code";
  const auto destination = normal_path(code / job.spec.code.start_folder / output->path);
  reporter.note(fmt::format("{} is relative, so it is written to {}", output->path, destination));
}

}  // namespace train::local
