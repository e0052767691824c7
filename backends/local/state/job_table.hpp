#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "backends/local/state/job_folder.hpp"
#include "core/base/clock.hpp"

namespace train::local {

// A job's folder while a submit fills it. Its name hides it from `list`, and its lock from `remove_leftovers`.
struct Draft {
  JobFolder folder;
  File lock;
};

// The folder that holds all jobs, and which any number of commands change at once. A job enters it and leaves it by
// one rename, so nobody sees half a job.
class JobTable {
 public:
  // `clock` must outlive this.
  JobTable(Path path, Clock& clock) : path_(std::move(path)), clock_(clock) {}

  [[nodiscard]] JobFolder folder_of(const std::string& job_name) const;
  [[nodiscard]] std::vector<JobFolder> folders() const;

  // Reads the job, unless it is gone. If its supervisor has died, this kills what is left of it and records its end.
  [[nodiscard]] std::optional<JobRecord> read(const JobFolder& folder) const;
  // The same, but nothing if the folder holds a later job of that name.
  [[nodiscard]] std::optional<JobRecord> read(const JobStatus& job) const;
  // For a job that is no longer supervised. Leaves a later job of the same name alone.
  void remove(const JobStatus& job) const;

  [[nodiscard]] Draft make_draft() const;
  // Does nothing if it has become a job. What cannot be removed now is left for `remove_leftovers`.
  void discard_draft(const JobFolder& draft) const;
  // Removes what a killed submit or delete has left, as far as it can.
  void remove_leftovers() const;

 private:
  [[nodiscard]] Path hidden_folder(std::string_view prefix) const;
  [[nodiscard]] File lock() const;
  [[nodiscard]] std::optional<Path> move_to_trash(const JobFolder& folder) const;
  void settle_abandoned(const JobFolder& folder, JobRecord& record) const;
  void discard_if_dead(const JobFolder& draft) const;

  Path path_;
  Clock& clock_;
};

}  // namespace train::local
