#include "backends/local/unsent_paths.hpp"

#include <fmt/format.h>

#include "core/os/paths.hpp"

namespace train::local {
namespace {

bool is_existing_relative_path(const std::string& text) {
  if (text.starts_with('/')) return false;
  // A bare word such as "train" often matches a folder by chance, so it counts only if it is a file.
  return contains(text, "/") ? path_exists(text) : is_file(text);
}

// Whether the file, or anything in the folder, is sent.
bool is_sent(const Bundle& bundle, const std::string& path) {
  const auto first_candidate = bundle.files.lower_bound(path);
  return first_candidate != bundle.files.end() && first_candidate->first.starts_with(path);
}

}  // namespace

void warn_of_unsent_paths(const Job& job, Notices& notices) {
  if (!job.archive) return;

  for (const auto& argument : job.spec.args) {
    const auto value = split(argument, "=").back();  // of --flag=VALUE, or else the whole argument
    const auto path = normal_path(value);
    if (!is_existing_relative_path(path) || is_sent(job.bundle, path)) continue;
    notices.warn(fmt::format("the job runs in a copy of its code, which does not include {}; use the absolute path {}",
                             path, absolute_path(path)));
  }
}

}  // namespace train::local
