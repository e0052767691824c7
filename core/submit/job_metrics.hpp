#pragma once

#include "core/backend/context.hpp"
#include "core/backend/job_service.hpp"
#include "core/metrics/metrics.hpp"

namespace train {

// Finds the metrics in a log.
class MetricsSink : public LogSink {
 public:
  explicit MetricsSink(Metrics& metrics) : metrics_(metrics) {}
  void write(const LogLine& line) override;

 private:
  Metrics& metrics_;
  // By replica: the start of a line that has come in parts.
  StringMap starts_;
};

// What is in the job's whole log.
Metrics read_logged_metrics(JobService& service, const JobStatus& job, const LogQuery& query, Context& context);

// Adds the scalars of the event files in a job dir, unless the log has brought them. One that cannot be read draws a
// warning.
void add_event_files(Metrics& metrics, const std::string& job_dir, Context& context);

}  // namespace train
