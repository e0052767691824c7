#include "core/metrics/metrics.hpp"

#include <algorithm>
#include <functional>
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

// The last word that says so counts, as in test-3/train.
DataSplit split_of_folder(const std::string& folder) {
  auto letters = lower(folder);
  std::ranges::replace_if(letters, std::not_fn(is_alpha), ' ');
  auto found = DataSplit::other;
  for (const auto& word : split(letters, " ")) {
    if (word.starts_with("eval") || word.starts_with("valid") || word == "val") found = DataSplit::validation;
    if (word == "test") found = DataSplit::test;
    if (word.starts_with("train")) found = DataSplit::other;
  }
  return found;
}

std::string without_digits(std::string text) {
  std::erase_if(text, is_digit);
  return text;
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

void Metrics::forget_events_before(Time time) {
  for (auto& [name, series] : series_) {
    if (series.origin.source != MetricSource::event_file) continue;
    std::erase_if(series.reports, [&](const Report& report) { return report.time && *report.time < time; });
  }
  std::erase_if(series_, [](const auto& entry) { return entry.second.reports.empty(); });
}

Strings Metrics::names() const {
  Strings names;
  for (const auto& [name, series] : series_) names.push_back(name);
  return names;
}

bool Metrics::has_source(MetricSource source) const {
  return std::ranges::any_of(series_, [&](const auto& entry) { return entry.second.origin.source == source; });
}

Strings Metrics::names_of_tag(const std::string& tag, DataSplit split) const {
  // A restart writes to a folder with a new number or date, such as version_1, and the newest of those counts.
  StringMap newest;
  for (const auto& [name, series] : series_) {
    const auto& origin = series.origin;
    if (origin.source != MetricSource::event_file || series.tag != tag || split_of_folder(origin.folder) != split)
      continue;
    auto& kept = newest[without_digits(origin.folder)];
    if (kept.empty() || series_.at(kept).reports.back().time <= series.reports.back().time) kept = name;
  }

  Strings names;
  for (const auto& [folder, name] : newest) names.push_back(name);
  return names;
}

Strings Metrics::meanings(const std::string& name) const {
  const auto exact = series_.find(name);
  if (exact != series_.end() && exact->second.origin.source == MetricSource::hypertune) return {name};

  constexpr std::string_view kValidation = "val_";
  const bool is_validation = name.starts_with(kValidation);
  const auto keras_tag = "epoch_" + name.substr(is_validation ? kValidation.size() : 0);
  for (auto& names :
       std::vector<Strings>{names_of_tag(name, DataSplit::validation), names_of_tag(name, DataSplit::test),
                            exact == series_.end() ? Strings() : Strings{name}, names_of_tag(name, DataSplit::other)}) {
    if (!names.empty()) return names;
  }
  return names_of_tag(keras_tag, is_validation ? DataSplit::validation : DataSplit::other);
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

}  // namespace train
