#include "backends/local/state/environments.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>

#include "backends/local/state/job_folder.hpp"
#include "core/os/files.hpp"

// core/launcher/parts/shared_environment.sh creates them. Beside each is NAME.lock, which every use writes anew.
namespace train::local {
namespace {

bool is_unused(const Path& lock, Time now) {
  constexpr std::chrono::days kKeptFor{7};
  struct stat info{};
  return stat(lock.c_str(), &info) == 0 && now - Time(Seconds(info.st_mtime)) > kKeptFor;
}

bool any_job_is_running(const Settings& settings) {
  return std::ranges::any_of(list_folder(settings.jobs_folder), [&](const std::string& name) {
    return JobFolder(settings.jobs_folder / name).is_supervised();
  });
}

}  // namespace

void remove_unused_environments(const Settings& settings, Time now) {
  const auto& folder = settings.environments_folder;
  auto names = list_folder(folder);
  std::erase_if(names, [&](const std::string& name) { return !is_unused(folder / (name + ".lock"), now); });
  if (names.empty() || any_job_is_running(settings)) return;

  for (const auto& name : names) {
    // The lock file stays, since a job that starts now may be waiting for it.
    const auto lock_path = folder / (name + ".lock");
    const auto lock = File::open_with(lock_path, O_RDONLY);
    if (flock(lock.descriptor(), LOCK_EX | LOCK_NB) != 0 || !is_unused(lock_path, now)) continue;
    remove_tree(folder / name / "ready");
    remove_tree(folder / name);
  }
}

}  // namespace train::local
