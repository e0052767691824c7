#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/backend/logs.hpp"
#include "core/backend/status.hpp"
#include "core/os/files.hpp"
#include "core/os/paths.hpp"

namespace train::local {

struct Record {
  JobStatus status;
  std::optional<Seconds> ttl;
};

// All that is kept of one job; docs/backends/local.md describes the files.
class JobFolder {
 public:
  explicit JobFolder(std::string path) : path_(std::move(path)) {}
  static std::string all_jobs();
  static JobFolder of(const std::string& job_name);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string launcher() const { return path_ + "/launcher.sh"; }
  [[nodiscard]] std::string code() const { return path_ + "/code.tar.gz"; }
  [[nodiscard]] std::string package(const std::string& name) const { return path_ + "/package-" + base_name(name); }
  [[nodiscard]] std::string log() const { return path_ + "/log"; }
  // A FIFO that the supervisor reads, so that no process id is ever trusted.
  [[nodiscard]] std::string control() const { return path_ + "/control"; }
  [[nodiscard]] std::string work(const Replica& replica) const { return path_ + "/work/" + replica.name(); }

  void write(const Record& record) const;
  // Nothing if there is no such job. One whose supervisor has died is given as failed.
  [[nodiscard]] std::optional<Record> read() const;
  // The supervisor holds this for as long as it lives.
  [[nodiscard]] File lock() const;
  [[nodiscard]] bool is_supervised() const;

  [[nodiscard]] std::unique_ptr<LogReader> open_log() const;

 private:
  std::string path_;
};

std::string log_entry(const std::string& replica, std::string_view text);

}  // namespace train::local
