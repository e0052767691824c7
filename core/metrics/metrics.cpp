#include "core/metrics/metrics.hpp"

#include <algorithm>
#include <tuple>

#include "core/spec/job_spec.hpp"

namespace train {
namespace {

// A log that prints a new name on every line must not fill the memory.
constexpr std::size_t kMaxMetrics = 2000;

auto rank_order(const std::string& replica) {
  const auto [role, index] = cut(replica, "-");
  return std::pair(std::ranges::find(role_names(), role) - role_names().begin(), to_integer(index).value_or(0));
}

bool is_preferred(const MetricOrigin& origin, const MetricOrigin& other) {
  if (origin.source != other.source) return origin.source > other.source;
  return origin.replica != other.replica && rank_order(origin.replica) < rank_order(other.replica);
}

bool is_evaluation_folder(const std::string& folder) {
  const auto name = lower(split(folder, "/").back());
  return name.starts_with("eval") || name.starts_with("val") || name == "test";
}

}  // namespace

void Metrics::add(const MetricOrigin& origin, std::string_view tag, std::optional<std::int64_t> step, double value,
                  std::optional<Time> time) {
  const auto name = (origin.folder.empty() ? "" : origin.folder + "/").append(tag);
  const bool is_new = !series_.contains(name);
  if (is_new && series_.size() >= kMaxMetrics && origin.source == MetricSource::text) return;

  auto& series = series_[name];
  if (is_new || is_preferred(origin, series.origin)) series = {.origin = origin, .tag = std::string(tag)};
  if (is_preferred(series.origin, origin)) return;
  series.reports.push_back({.step = step.value_or(std::ssize(series.reports) + 1), .value = value, .time = time});
}

Strings Metrics::names() const {
  Strings names;
  for (const auto& [name, series] : series_) names.push_back(name);
  return names;
}

bool Metrics::has_source(MetricSource source) const {
  return std::ranges::any_of(series_, [&](const auto& entry) { return entry.second.origin.source == source; });
}

std::optional<std::string> Metrics::resolve(const std::string& name) const {
  const auto exact = series_.find(name);
  if (exact != series_.end() && exact->second.origin.source == MetricSource::hypertune) return name;

  const auto find_in_events = [&](const std::string& tag, bool needs_evaluation) -> std::optional<std::string> {
    for (const auto& [whole_name, series] : series_) {
      const bool is_in_right_folder = is_evaluation_folder(series.origin.folder) == needs_evaluation;
      if (series.origin.source == MetricSource::event_file && series.tag == tag && is_in_right_folder)
        return whole_name;
    }
    return std::nullopt;
  };
  if (auto found = find_in_events(name, /*needs_evaluation=*/true)) return found;
  if (exact != series_.end()) return name;
  if (auto found = find_in_events(name, /*needs_evaluation=*/false)) return found;

  constexpr std::string_view kValidation = "val_";
  const bool is_validation = name.starts_with(kValidation);
  return find_in_events("epoch_" + name.substr(is_validation ? kValidation.size() : 0), is_validation);
}

Curve Metrics::curve(const std::string& name) const {
  const auto& series = series_.at(name);
  auto reports = series.reports;
  if (series.origin.source == MetricSource::text) return reports;

  // A file's reports have times of their own, by which those that were read twice are known.
  const auto identity = [](const Report& report) { return std::tuple(report.time, report.step); };
  std::ranges::stable_sort(reports, {}, identity);
  reports.erase(std::ranges::unique(reports, {}, identity).begin(), reports.end());
  return reports;
}

Curve thinned(const Curve& curve, std::size_t count) {
  if (curve.size() <= count) return curve;
  Curve kept;
  for (std::size_t index = 0; index < count; ++index) kept.push_back(curve[index * (curve.size() - 1) / (count - 1)]);
  return kept;
}

std::optional<Time> time_from_epoch(double seconds) {
  constexpr double kLatest = 9e9;  // nanoseconds overflow soon after
  if (seconds > 0 && seconds < kLatest) {
    return Time(std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(seconds)));
  }
  return std::nullopt;
}

}  // namespace train
