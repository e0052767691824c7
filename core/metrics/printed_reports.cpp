#include "core/metrics/printed_reports.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "core/base/number.hpp"
#include "core/base/redrawn_text.hpp"

namespace train {
namespace {

// A line's step is the first of these that it has.
constexpr std::array<std::string_view, 5> kStepNames{"global_step", "step", "iteration", "iter", "epoch"};

struct PrintedValue {
  std::string name;
  double number = 0;
  // The last word before it that stands by itself, as "val" does in "val loss=1 acc=2".
  std::string heading;
};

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

// Takes it off `text`. Empty for what is no name, such as the --lr of a command line that is echoed.
std::string_view take_name_at_end(std::string_view& text) {
  constexpr std::size_t kLongestName = 200;
  while (text.ends_with(' ')) text.remove_suffix(1);
  auto start = text.size();
  while (start > 0 && is_in_metric_name(text[start - 1])) --start;
  const auto name = text.substr(start);
  text.remove_suffix(name.size());
  const bool starts_well = !name.empty() && (is_alpha(name.front()) || name.front() == '_');
  return starts_well && name.size() <= kLongestName ? name : "";
}

// What Python prints in front of a number that is in a tensor, an array or a NumPy scalar.
std::string_view without_wrapper(std::string_view text) {
  const auto length = static_cast<std::size_t>(std::ranges::find_if_not(text, is_in_metric_name) - text.begin());
  const auto type = lower(text.substr(0, length));
  const bool is_wrapper = type.ends_with("tensor") || type.ends_with("array") || type.starts_with("np.");
  return is_wrapper && text.substr(length).starts_with('(') ? text.substr(length + 1) : text;
}

// 1,234.5 but not 1,2 or 1234,567.
std::string without_thousands_separators(std::string_view text) {
  constexpr std::size_t kGroup = 3;
  const auto digits_at = [&](std::size_t start) {
    return std::min(text.find_first_not_of("0123456789", start), text.size()) - start;
  };
  std::size_t at = text.starts_with('-') ? 1 : 0;
  if (digits_at(at) == 0 || digits_at(at) > kGroup) return std::string(text);
  at += digits_at(at);

  std::string joined(text.substr(0, at));
  for (; text.substr(at).starts_with(',') && digits_at(at + 1) == kGroup; at += kGroup + 1)
    joined += text.substr(at + 1, kGroup);
  return joined.append(text.substr(at));
}

std::optional<double> number_at_start(std::string_view text) {
  constexpr std::size_t kLongestValue = 100;
  while (text.starts_with(' ')) text.remove_prefix(1);
  text = without_wrapper(text.substr(0, kLongestValue));

  // A list of one number, or a number in quotes.
  for (const std::string_view ends : {"[]", "''", "\"\""}) {
    if (text.starts_with(ends.front())) return to_number(text.substr(1, text.find(ends.back(), 1) - 1));
  }
  auto word = without_thousands_separators(text);
  word.resize(std::min(word.size(), word.find_first_of(" \t\r,;|%/)]}")));
  if (word.ends_with('.') || word.ends_with(':')) word.pop_back();
  return to_number(word);
}

std::vector<PrintedValue> find_values(std::string_view text) {
  std::vector<PrintedValue> values;
  std::string heading;
  for (auto at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    auto before = text.substr(0, at);
    const auto name = take_name_at_end(before);
    const auto number = name.empty() ? std::nullopt : number_at_start(text.substr(at + 1));
    if (!number) continue;

    before = before.substr(0, before.find_last_not_of(" :]") + 1);
    const auto word = take_name_at_end(before);
    if (!word.empty() && !before.ends_with('=')) heading = word;
    values.push_back({.name = std::string(name), .number = *number, .heading = heading});
  }
  return values;
}

// "train loss=1 val loss=2" has train_loss and val_loss.
void tell_repeated_names_apart(std::vector<PrintedValue>& values) {
  std::map<std::string, std::set<std::string>> headings;
  for (const auto& value : values) headings[value.name].insert(value.heading);
  for (auto& value : values) {
    if (headings.at(value.name).size() > 1 && !value.heading.empty()) value.name = value.heading + "_" + value.name;
  }
}

std::optional<std::int64_t> take_step(std::vector<PrintedValue>& values) {
  constexpr double kLargestStep = 1e18;
  std::optional<std::int64_t> step;
  for (const auto& step_name : kStepNames) {
    const auto found = std::ranges::find(values, step_name, &PrintedValue::name);
    if (found == values.end() || found->number != std::floor(found->number)) continue;
    if (!step && std::abs(found->number) < kLargestStep) step = static_cast<std::int64_t>(found->number);
    values.erase(found);
  }
  return step;
}

}  // namespace

void read_printed_reports(std::string_view line, const std::string& replica, std::optional<Time> time,
                          Metrics& metrics) {
  // A bar may erase itself at its end, so the frames after the last = are left out.
  line = line.substr(0, line.find('\r', line.rfind('=')));
  auto values = find_values(without_colours(last_frame(line)));
  tell_repeated_names_apart(values);
  const auto step = take_step(values);
  for (const auto& value : values) metrics.add({.replica = replica}, value.name, step, value.number, time);
}

}  // namespace train
