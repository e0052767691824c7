#include "backends/local/state/open_job.hpp"

#include <fcntl.h>

#include "backends/common/log_filter.hpp"
#include "backends/local/state/log_file.hpp"
#include "backends/local/state/log_gaps.hpp"
#include "core/document/json.hpp"

namespace train::local {
namespace {

std::shared_ptr<const File> try_to_open(const Path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  return std::make_shared<const File>(descriptor, path);
}

}  // namespace

OpenJob::OpenJob(const JobFolder& folder, JobStatus job)
    : status_(std::move(job)),
      log_(try_to_open(folder.log())),
      log_gaps_(try_to_open(folder.log_gaps())),
      final_record_(try_to_open(folder.reserved_record(State::succeeded))) {}

std::optional<JobStatus> OpenJob::result() const {
  if (has_ended(status_.state)) return status_;
  if (!final_record_) return std::nullopt;

  const auto stored = parse_json(final_record_->read_at(0, final_record_->size()));
  if (!stored) return std::nullopt;
  auto job = decode_record(*stored).status;
  job.native_id = status_.native_id;
  job.link = status_.link;
  return job;
}

std::unique_ptr<LogReader> OpenJob::open_logs(const LogQuery& query, Reporter& reporter) const {
  // Trying again gives the reason why it cannot be opened.
  const auto log = log_ ? log_ : std::make_shared<const File>(File::open(JobFolder(status_.link).log()));
  auto reader = filter_logs(read_log_file(log, query.attempt), query);
  if (!log_gaps_) return reader;
  return report_log_gaps(std::move(reader), log_gaps_, query, reporter);
}

}  // namespace train::local
