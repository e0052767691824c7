#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "backends/local/state/job_folder.hpp"
#include "core/backend/logs.hpp"
#include "core/base/reporter.hpp"

namespace train::local {

// Holds a job's files open, so that its log and its result can still be read after a delete, a replace or its --ttl
// has removed them. Nobody has to wait for this, and the kernel frees the files however this process ends.
class OpenJob {
 public:
  // Opens what `folder` holds now. The caller checks afterwards that this was still `job`.
  OpenJob(const JobFolder& folder, JobStatus job);

  // As it was last seen.
  [[nodiscard]] const JobStatus& status() const { return status_; }
  void update(JobStatus job) { status_ = std::move(job); }
  // For a job that has left its folder. Nothing if its end was never recorded.
  [[nodiscard]] std::optional<JobStatus> result() const;

  // `reporter` must outlive the result.
  [[nodiscard]] std::unique_ptr<LogReader> open_logs(const LogQuery& query, Reporter& reporter) const;

 private:
  JobStatus status_;
  // Each of these is null if it could not be opened. Version 0.1.0 makes only the log.
  std::shared_ptr<const File> log_;
  std::shared_ptr<const File> log_gaps_;
  std::shared_ptr<const File> final_record_;
};

}  // namespace train::local
