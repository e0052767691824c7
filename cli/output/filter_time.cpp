#include "cli/output/filter_time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train::cli {
namespace {

constexpr std::string_view kTimeShape = "0000-00-00T00:00:00";
constexpr std::size_t kYearSize = std::string_view("2026").size();
constexpr std::size_t kDateSize = std::string_view("2026-01-31").size();
constexpr std::size_t kDateAndHourSize = std::string_view("2026-01-31T12").size();

// The time that an ISO 8601 duration such as -P1DT12H stands for. Months and years, whose lengths vary, are refused.
Time time_before(Time now, const std::string& duration) {
  const std::map<char, Seconds> date_units{{'W', std::chrono::weeks(1)}, {'D', std::chrono::days(1)}};
  const std::map<char, Seconds> time_units{
      {'H', std::chrono::hours(1)}, {'M', std::chrono::minutes(1)}, {'S', Seconds(1)}};
  constexpr std::int64_t kMaxCount = 1'000'000;
  const auto mistake =
      usage_error(fmt::format("'{}' is not a time before now", duration), "write it like -P2W, -P1D or -PT6H30M");

  const auto* units = &date_units;
  Seconds length{0};
  std::string digits;
  bool has_unit = false;
  for (const char c : upper(duration.substr(2))) {
    if (is_digit(c)) {
      digits += c;
    } else if (c == 'T' && digits.empty()) {
      units = &time_units;
    } else {
      if (!units->contains(c) || digits.empty()) throw Error(mistake);
      length += parse_integer(digits, 0, kMaxCount) * units->at(c);
      digits.clear();
      has_unit = true;
    }
  }
  // "-P$AGE" with an unset variable must not match every job.
  if (!digits.empty() || !has_unit) throw Error(mistake);
  return now - std::min(length, std::chrono::floor<Seconds>(now.time_since_epoch()));
}

// How many of the first characters are as in kTimeShape.
std::size_t size_of_time_at_start(const std::string& text) {
  const auto fits = [](char given, char shape) { return shape == '0' ? is_digit(given) : given == shape; };
  return static_cast<std::size_t>(std::ranges::mismatch(text, kTimeShape, fits).in1 - text.begin());
}

}  // namespace

std::optional<std::string> as_record_time(const std::string& text, Time now) {
  auto time = upper(text);
  if (time.starts_with("-P")) return format_time(time_before(now, text));
  if (time.size() > kDateSize && time[kDateSize] == ' ') time[kDateSize] = 'T';

  const auto size = size_of_time_at_start(time);
  if (size == time.size() && (size == 0 || size >= kYearSize)) return time;
  if (size < kDateAndHourSize) return std::nullopt;

  // A fraction or an offset follows. The minutes and seconds before it may have been left out.
  time.insert(size, kTimeShape.substr(size));
  auto parsed = parse_time(time);
  if (!parsed) parsed = parse_time(time + "Z");
  return parsed ? std::optional(format_time(*parsed)) : std::nullopt;
}

}  // namespace train::cli
