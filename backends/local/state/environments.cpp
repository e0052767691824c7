#include "backends/local/state/environments.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "backends/local/state/job_folder.hpp"
#include "backends/local/state/state_files.hpp"
#include "core/os/files.hpp"

// core/launcher/parts/shared_environment.sh creates them. Beside each is NAME.lock, which every use writes anew.
namespace train::local {
namespace {

constexpr std::chrono::days kUnusedEnvironmentIsKeptFor{7};

bool any_job_is_running(const Settings& settings) {
  return std::ranges::any_of(list_folder(settings.jobs_folder), [&](const std::string& name) {
    return JobFolder(settings.jobs_folder / name).is_supervised();
  });
}

}  // namespace

void remove_unused_environments(const Settings& settings, Time now) {
  const auto& folder = settings.environments_folder;
  auto names = list_folder(folder);
  std::erase_if(names, [&](const std::string& name) {
    return !is_older_than(folder / (name + ".lock"), kUnusedEnvironmentIsKeptFor, now);
  });
  if (names.empty() || any_job_is_running(settings)) return;

  for (const auto& name : names) {
    // The lock file stays, since a job that starts now may be waiting for it.
    const auto lock_path = folder / (name + ".lock");
    const auto lock = File::open_with(lock_path, O_RDONLY);
    if (!try_lock(lock, LOCK_EX) || !is_older_than(lock_path, kUnusedEnvironmentIsKeptFor, now)) continue;
    remove_tree(folder / name / "ready");
    remove_tree(folder / name);
  }
}

}  // namespace train::local
