#include "core/metrics/log_reports.hpp"

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/document/json.hpp"
#include "core/metrics/event_file.hpp"
#include "core/metrics/printed_reports.hpp"

namespace train {
namespace {

constexpr std::string_view kRecordMark = "\x1dtrain-metrics: ";

// https://github.com/GoogleCloudPlatform/cloudml-hypertune
bool is_hypertune_line(std::string_view line) {
  return line.starts_with("{\"") && line.ends_with('}') && contains(line, R"("checkpoint_path": )") &&
         contains(line, R"("global_step": )") && contains(line, R"("timestamp": )") && contains(line, R"("trial": )");
}

void read_hypertune_line(std::string_view line, const std::string& replica, Metrics& metrics) {
  Value report;
  try {
    report = parse_json(line).value_or(Value());
  } catch (const Error&) {
    return;
  }
  const auto time = time_from_epoch(to_number(report["timestamp"].text()).value_or(0));
  for (const auto& [tag, text] : report.members()) {
    const auto value = to_number(text.text());
    if (!value || contains({"checkpoint_path", "global_step", "timestamp", "trial"}, tag)) continue;
    metrics.add({.source = MetricSource::hypertune, .replica = replica}, tag, to_integer(report["global_step"].text()),
                *value, time);
  }
}

void read_metrics_record(std::string_view record, const std::string& replica, Metrics& metrics) {
  const auto [kind, content] = cut(record.substr(kRecordMark.size()), " ");
  if (kind == "hypertune") read_hypertune_line(content, replica, metrics);
  if (kind != "events") return;
  const auto [encoded, folder] = cut(content, " ");
  read_event_records(from_base64(encoded).value_or(""),
                     {.source = MetricSource::event_file, .replica = replica, .folder = trim(folder)}, metrics);
}

}  // namespace

std::optional<std::size_t> find_metrics_record(std::string_view line) {
  if (is_hypertune_line(line)) return 0;
  const auto start = line.find(kRecordMark);
  return start == std::string_view::npos ? std::nullopt : std::optional(start);
}

void read_log_line(std::string_view line, const std::string& replica, std::optional<Time> time, Metrics& metrics) {
  if (const auto start = find_metrics_record(line)) {
    const auto record = line.substr(*start);
    if (record.starts_with(kRecordMark)) {
      read_metrics_record(record, replica, metrics);
    } else {
      read_hypertune_line(record, replica, metrics);
    }
    line = line.substr(0, *start);
  }
  if (contains(line, "=")) read_printed_reports(line, replica, time, metrics);
}

}  // namespace train
