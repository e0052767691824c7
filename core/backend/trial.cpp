#include "core/backend/trial.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/number.hpp"

namespace train {
namespace {

// 3.10 stays as it is written, since it may be a version.
Value as_number(const std::string& text, double number) {
  const auto plain = number_value(number);
  const auto zeros = text.starts_with(plain.text()) ? text.substr(plain.text().size()) : "";
  const bool has_trailing_zeros = contains(plain.text(), ".") && !zeros.empty() && trim_trailing(zeros, '0').empty();
  return has_trailing_zeros ? Value::scalar(Value::Type::number, text) : plain;
}

// In the order of the search's parameters, with numbers as numbers.
Value typed_parameters(const SearchSpec& search, const Trial& trial) {
  Value values = Map();
  for (const auto* parameter : all_parameters(search.parameters)) {
    const auto text = trial.parameters.find(parameter->name);
    if (text == trial.parameters.end()) continue;
    const auto number = parameter->type == Parameter::Type::categorical ? std::nullopt : to_number(text->second);
    values.set(parameter->name, number ? as_number(text->second, *number) : Value(text->second));
  }
  return values;
}

}  // namespace

std::vector<const Trial*> SearchStatus::ranking() const {
  std::vector<const Trial*> ranked;
  ranked.reserve(trials.size());
  for (const auto& trial : trials) ranked.push_back(&trial);
  std::ranges::stable_sort(ranked, [&](const Trial* a, const Trial* b) {
    if (a->result && b->result) return spec.is_better(a->result->value, b->result->value);
    return a->result.has_value() && !b->result;
  });
  return ranked;
}

const Trial* SearchStatus::best() const {
  const auto ranked = ranking();
  return !ranked.empty() && ranked.front()->result ? ranked.front() : nullptr;
}

int SearchStatus::count(State state) const {
  return static_cast<int>(std::ranges::count(trials, state, &Trial::state));
}

std::string SearchStatus::progress() const {
  auto text = fmt::format("{} of {} succeeded", count(State::succeeded),
                          count_of(static_cast<std::size_t>(spec.trials), "trial"));
  const auto add = [&](int number, std::string_view state) {
    if (number > 0) text += fmt::format(", {} {}", number, state);
  };
  add(count(State::failed), "failed");
  add(count(State::cancelled) + count(State::cancelling), "cancelled");
  add(count(State::running), "running");
  add(count(State::queued) + count(State::preparing), "waiting");
  return text;
}

std::string SearchStatus::describe_parameters(const Trial& trial) const {
  Strings words;
  const auto parameters = typed_parameters(spec, trial);
  for (const auto& [name, value] : parameters.members())
    words.push_back(name + "=" + shell_quote(trial.parameters.at(name)));
  return join(words, " ");
}

Value trial_record(const SearchSpec& search, const Trial& trial) {
  Value record = Map{{"trial", trial.id},
                     {"state", name_of(trial.state)},
                     {"parameters", typed_parameters(search, trial)},
                     {"objective", trial.result ? number_value(trial.result->value) : Value()},
                     {"step", trial.result ? Value(trial.result->step) : Value()},
                     {"stoppedEarly", trial.stopped_early},
                     {"reason", trial.reason}};
  record.set("startTime", time_or_null(trial.start_time));
  record.set("endTime", time_or_null(trial.end_time));
  return record;
}

Value search_record(const SearchStatus& search) {
  Value record = Map{{"trials", search.spec.trials}};
  record.set_unless_empty(search.spec.minimizes ? "minimize" : "maximize", search.spec.metric);
  if (search.spec.seed) record.set("seed", *search.spec.seed);
  if (search.trials.empty()) return record;

  record.set("succeeded", search.count(State::succeeded));
  record.set("failed", search.count(State::failed));
  if (const auto* best = search.best()) record.set("best", trial_record(search.spec, *best));
  return record;
}

Value number_value(double number) {
  return std::isfinite(number) ? Value::scalar(Value::Type::number, format_number(number)) : Value();
}

}  // namespace train
