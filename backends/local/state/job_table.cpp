#include "backends/local/state/job_table.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "backends/local/containers/engine.hpp"
#include "backends/local/state/state_files.hpp"
#include "backends/local/supervisor/process_tag.hpp"
#include "core/base/error.hpp"
#include "core/os/random.hpp"
#include "core/os/signals.hpp"

namespace train::local {
namespace {

constexpr std::string_view kDraftPrefix = ".new-";
constexpr std::string_view kTrashPrefix = ".old-";

// For housekeeping, which must not fail a command on a full or read-only disk. A later command tries again.
template <typename Action>
void ignoring_disk_errors(const Action& action) {
  try {
    action();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::io) throw;
  }
}

// A job's packages can take seconds to remove, so a signal or the command's deadline may end this at any file.
void remove_in_steps(const Path& path) {
  throw_if_interrupted();
  std::error_code ignored;
  if (std::filesystem::is_directory(std::filesystem::symlink_status(path, ignored))) {
    // remove_tree copes with a read-only folder, or says what is wrong.
    ignoring_disk_errors([&] {
      for (const auto& name : list_folder(path)) remove_in_steps(path / name);
    });
  }
  remove_tree(path);
}

// Several commands may empty one folder at once, and each can stop short at a file that another has removed.
void empty_trash(const Path& trash) {
  constexpr int kMaxPasses = 10;
  for (int pass = 0; pass < kMaxPasses && path_exists(trash); ++pass) remove_in_steps(trash);
}

}  // namespace

JobFolder JobTable::folder_of(const std::string& job_name) const { return folder_of_job(path_, job_name); }

std::vector<JobFolder> JobTable::folders() const {
  std::vector<JobFolder> folders;
  for (const auto& name : list_folder(path_)) {
    if (!name.starts_with('.')) folders.emplace_back(path_ / name);
  }
  return folders;
}

std::optional<JobRecord> JobTable::read(const JobFolder& folder) const {
  auto record = folder.read();
  if (record && record->is_abandoned) settle_abandoned(folder, *record);
  return record;
}

std::optional<JobRecord> JobTable::read(const JobStatus& job) const {
  auto record = read(folder_of(job.name));
  if (record && record->status.instance != job.instance) return std::nullopt;
  return record;
}

void JobTable::settle_abandoned(const JobFolder& folder, JobRecord& record) const {
  // While a process is left, the record stays as it is, so that the next command tries again.
  const bool has_no_containers = remove_containers(record.container_engine, record.status.instance);
  const bool all_ended = kill_tagged_processes(process_tag(folder, record.status.instance), clock_);
  if (!has_no_containers || !all_ended) return;

  ignoring_disk_errors([&] {
    const auto table_lock = lock();
    // Another command may have settled or removed the job meanwhile.
    const auto latest = folder.read(record.status.instance);
    if (!latest) return;
    record = *latest;
    if (!record.is_abandoned) return;

    record.status.end_time = clock_.now();
    folder.write(record);
  });
}

void JobTable::remove(const JobStatus& job) const {
  if (!read(job)) return;

  const auto folder = folder_of(job.name);
  std::optional<Path> trash;
  {
    // Without this lock, the slower of two removers could take away a job that the faster one has just created.
    const auto table_lock = lock();
    if (folder.read(job.instance)) trash = move_to_trash(folder);
  }
  if (trash) empty_trash(*trash);
}

Draft JobTable::make_draft() const {
  // Until it is locked, another command may take a draft for a dead one and remove it.
  while (true) {
    JobFolder folder(hidden_folder(kDraftPrefix));
    make_folders(path_);
    // The code and the log are for this user alone.
    if (mkdir(folder.path().c_str(), S_IRWXU) != 0) throw errno_error("cannot create a folder in " + path_.string());

    const auto lock_path = folder.lock_file();
    File lock(open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR), lock_path);
    const bool is_locked = lock.is_open() && try_lock(lock, LOCK_EX);
    if (is_locked && is_same_file(lock, lock_path)) return {.folder = std::move(folder), .lock = std::move(lock)};

    const bool lost_race = is_locked || errno == ENOENT || errno == EWOULDBLOCK;
    const auto failure = errno_error("cannot lock " + lock_path.string());
    discard_draft(folder);
    if (!lost_race) throw Error(failure);
  }
}

void JobTable::discard_draft(const JobFolder& draft) const {
  ignoring_disk_errors([&] {
    const auto trash = move_to_trash(draft);
    // In one step, since this also follows an interruption. A draft has only a few files.
    if (trash) remove_tree(*trash);
  });
}

void JobTable::remove_leftovers() const {
  Strings names;
  ignoring_disk_errors([&] { names = list_folder(path_); });
  for (const auto& name : names) {
    if (name.starts_with(kTrashPrefix)) ignoring_disk_errors([&] { empty_trash(path_ / name); });
    if (name.starts_with(kDraftPrefix)) ignoring_disk_errors([&] { discard_if_dead(JobFolder(path_ / name)); });
  }
}

void JobTable::discard_if_dead(const JobFolder& draft) const {
  const auto lock = open_if_present(draft.lock_file(), O_RDONLY);
  if (lock.is_open()) {
    if (try_lock(lock, LOCK_SH)) discard_draft(draft);
    return;
  }

  // Version 0.1.0 fills a draft before it locks it, so only the age tells whether its submit is still running.
  const bool was_empty = rmdir(draft.path().c_str()) == 0;
  if (!was_empty && is_older_than(draft.path(), std::chrono::days(1), clock_.now())) discard_draft(draft);
}

Path JobTable::hidden_folder(std::string_view prefix) const {
  constexpr std::size_t kRandomDigits = 8;
  return path_ / (std::string(prefix) + random_hex(kRandomDigits));
}

// Keeps every job in its folder. A file system that cannot lock a folder does without.
File JobTable::lock() const {
  constexpr Milliseconds kPause{2};
  auto folder = File::open_with(path_, O_RDONLY);
  while (!try_lock(folder, LOCK_EX) && errno == EWOULDBLOCK) clock_.sleep(kPause);
  return folder;
}

// Returns where the folder now is. Nothing if it is already gone.
std::optional<Path> JobTable::move_to_trash(const JobFolder& folder) const {
  auto trash = hidden_folder(kTrashPrefix);
  if (std::rename(folder.path().c_str(), trash.c_str()) == 0) return trash;

  // Even a new name can need space, and removing a job is how a user makes some.
  if (errno == ENOSPC || errno == EDQUOT) {
    for (const auto& path : {folder.work(), folder.copies(), folder.code(), folder.log(), folder.launcher()})
      remove_tree(path);
    if (std::rename(folder.path().c_str(), trash.c_str()) == 0) return trash;
  }
  if (errno == ENOENT) return std::nullopt;
  throw errno_error("cannot remove " + folder.path().string());
}

}  // namespace train::local
