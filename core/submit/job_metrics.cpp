#include "core/submit/job_metrics.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/metrics/event_file.hpp"
#include "core/metrics/log_reports.hpp"
#include "core/storage/bulk_copier.hpp"
#include "core/storage/copy_file.hpp"
#include "core/submit/job_logs.hpp"

namespace train {
namespace {

void read_event_file(const Source& file, const std::string& folder, Metrics& metrics) {
  constexpr std::uint64_t kPartSize = 4 * kMiB;
  for (std::uint64_t offset = 0; offset < file.entry.size;) {
    const auto bytes = file.read(offset, std::min(kPartSize, file.entry.size - offset));
    const auto used = read_event_records(bytes, {.source = MetricSource::event_file, .folder = folder}, metrics);
    // The last record is still being written.
    if (used == 0) return;
    offset += used;
  }
}

}  // namespace

void MetricsSink::write(const LogLine& line) {
  // Of a longer line, such as hours of a progress bar, only the end is read.
  constexpr std::size_t kLongestLine = 256 * kKiB;
  const std::string replica(line.replica);
  auto& text = starts_[replica];
  text += line.text;
  if (text.size() > kLongestLine) text.erase(0, text.size() - kLongestLine);
  if (line.continues) return;
  read_log_line(text, replica, line.time, metrics_);
  text.clear();
}

Metrics read_logged_metrics(JobService& service, const JobStatus& job, const LogQuery& query, Context& context) {
  Metrics metrics;
  MetricsSink sink(metrics);
  read_job_logs(service, job, query, sink, context);
  return metrics;
}

void add_event_files(Metrics& metrics, const std::string& job_dir, Context& context) {
  if (job_dir.empty() || metrics.has_source(MetricSource::event_file)) return;
  try {
    const auto top = parse_uri(job_dir);
    auto& store = context.stores.open(top);
    std::vector<Entry> files;
    store.list(top.path, /*recursive=*/true, [&](Entry entry) {
      if (!entry.is_folder && is_event_file(entry.name)) files.push_back(std::move(entry));
    });
    for (const auto& file : files) {
      read_event_file(source_with_version(store, top.child(file.name), file), Path(file.name).parent_path(), metrics);
    }
    release_volume(store);
  } catch (const Error& error) {
    if (!error.is_from_service() && error.kind() != ErrorKind::io && error.kind() != ErrorKind::usage) throw;
    context.reporter.warn(fmt::format("cannot read the event files in {}: {}", job_dir, error.what()));
  }
}

}  // namespace train
