#pragma once

#include <optional>
#include <string>
#include <utility>

#include "backends/local/state/job_record.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::local {

// Everything that is kept of one job; docs/backends/local.md describes the files.
class JobFolder {
 public:
  explicit JobFolder(Path path) : path_(std::move(path)) {}

  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] Path launcher() const { return path_ / "launcher.sh"; }
  [[nodiscard]] Path code() const { return path_ / "code.tar.gz"; }
  [[nodiscard]] Path package(const std::string& name) const { return path_ / ("package-" + base_name(name)); }
  [[nodiscard]] Path log() const { return path_ / "log"; }
  [[nodiscard]] Path log_gaps() const { return path_ / "log-gaps"; }
  [[nodiscard]] Path last_output() const { return path_ / "last-output"; }
  // A FIFO that the supervisor reads stop requests from. A stored process ID could belong to another process by now.
  [[nodiscard]] Path control() const { return path_ / "control"; }
  // The supervisor holds this locked for as long as it lives. The kernel releases it however the process ends.
  [[nodiscard]] Path lock_file() const { return path_ / "lock"; }
  [[nodiscard]] Path work() const { return path_ / "work"; }
  [[nodiscard]] Path work(const Replica& replica) const { return work() / replica.name(); }
  [[nodiscard]] Path copies() const { return path_ / "copies"; }
  // Holds the data of the copied mount at `mount_path`.
  [[nodiscard]] Path copy_of(const Path& mount_path) const { return copies() / mount_path.relative_path(); }
  // The file that becomes job.json when the job enters `state`.
  [[nodiscard]] Path reserved_record(State state) const;

  // Allocates those files, so that a full disk cannot keep the job from starting, stopping or ending.
  void reserve_records(const JobRecord& record) const;
  // Readers see the old record or the new, never a part.
  void write(const JobRecord& record) const;
  // Nothing if there is no such job. One whose supervisor has died is reported as ended.
  [[nodiscard]] std::optional<JobRecord> read() const;
  // The same, but nothing if the folder holds a later job of that name.
  [[nodiscard]] std::optional<JobRecord> read(const std::string& instance) const;

  [[nodiscard]] bool is_supervised() const;

 private:
  [[nodiscard]] Path record_file() const { return path_ / "job.json"; }
  [[nodiscard]] std::optional<JobRecord> read_as_stored() const;
  [[nodiscard]] bool write_into_reserve(State state, const std::string& text) const;

  Path path_;
};

// Where the job of that name is, or would be.
JobFolder folder_of_job(const Path& jobs_folder, const std::string& job_name);

}  // namespace train::local
