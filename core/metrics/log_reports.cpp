#include "core/metrics/log_reports.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/digest.hpp"
#include "core/base/error.hpp"
#include "core/base/number.hpp"
#include "core/base/redrawn_text.hpp"
#include "core/document/json.hpp"
#include "core/metrics/event_file.hpp"

namespace train {
namespace {

constexpr std::string_view kRecordMark = "\x1dtrain-metrics: ";
// A line's step is the first of these that it has.
constexpr std::array<std::string_view, 5> kStepNames{"global_step", "step", "iteration", "iter", "epoch"};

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

std::string without_colours(std::string_view text) {
  std::string plain;
  while (!text.empty()) {
    const auto sequence_size = control_sequence_size(text);
    if (sequence_size == 0) plain += text.front();
    text.remove_prefix(std::max<std::size_t>(sequence_size, 1));
  }
  return plain;
}

bool is_in_metric_name(char c) { return is_alnum(c) || std::string_view("_-./@").find(c) != std::string_view::npos; }

// Empty for what is no name, such as the --lr of a command line that is echoed.
std::string_view name_at_end(std::string_view text) {
  constexpr std::size_t kLongestName = 200;
  while (text.ends_with(' ')) text.remove_suffix(1);
  auto start = text.size();
  while (start > 0 && is_in_metric_name(text[start - 1])) --start;
  const auto name = text.substr(start);
  const bool starts_well = !name.empty() && (is_alpha(name.front()) || name.front() == '_');
  return starts_well && name.size() <= kLongestName ? name : "";
}

std::optional<double> number_at_start(std::string_view text) {
  constexpr std::string_view kTensor = "tensor(";
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (text.starts_with(kTensor)) text.remove_prefix(kTensor.size());
  auto word = text.substr(0, text.find_first_of(" \t\r,;|%/)]}"));
  if (word.ends_with('.') || word.ends_with(':')) word.remove_suffix(1);
  return to_number(word);
}

void read_text_reports(std::string_view text, const std::string& replica, std::optional<Time> time, Metrics& metrics) {
  std::vector<std::pair<std::string_view, double>> values;
  for (auto at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    const auto name = name_at_end(text.substr(0, at));
    const auto value = name.empty() ? std::nullopt : number_at_start(text.substr(at + 1));
    if (value) values.emplace_back(name, *value);
  }

  constexpr double kLargestStep = 1e18;
  std::optional<std::int64_t> step;
  for (const auto& step_name : kStepNames) {
    const auto found = std::ranges::find(values, step_name, &decltype(values)::value_type::first);
    if (found == values.end() || found->second != std::floor(found->second)) continue;
    if (!step && std::abs(found->second) < kLargestStep) step = static_cast<std::int64_t>(found->second);
    values.erase(found);
  }
  for (const auto& [name, value] : values) metrics.add({.replica = replica}, name, step, value, time);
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
  if (contains(line, "=")) read_text_reports(without_colours(last_frame(line)), replica, time, metrics);
}

}  // namespace train
