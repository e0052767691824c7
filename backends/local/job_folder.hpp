#pragma once

#include <optional>
#include <string>
#include <utility>

#include "backends/local/job_record.hpp"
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
  // A FIFO that the supervisor reads stop requests from. A stored process ID could belong to another process by now.
  [[nodiscard]] Path control() const { return path_ / "control"; }
  [[nodiscard]] Path work(const Replica& replica) const { return path_ / "work" / replica.name(); }

  void write(const JobRecord& record) const;
  // Nothing if there is no such job. One whose supervisor has died is reported as failed.
  [[nodiscard]] std::optional<JobRecord> read() const;

  // The supervisor holds this for as long as it lives. The kernel releases it however the process ends.
  [[nodiscard]] File lock() const;
  [[nodiscard]] bool is_supervised() const;

 private:
  [[nodiscard]] Path record_file() const { return path_ / "job.json"; }
  [[nodiscard]] Path lock_file() const { return path_ / "lock"; }
  [[nodiscard]] std::optional<JobRecord> read_as_stored() const;

  Path path_;
};

}  // namespace train::local
