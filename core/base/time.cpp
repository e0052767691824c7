#include "core/base/time.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "core/base/text.hpp"

// An RFC 3339 timestamp is a date, "T", a time of day, an optional fraction and an offset:
// 2026-01-31T13:30:00.25+01:30. See https://www.rfc-editor.org/rfc/rfc3339#section-5.6
namespace train {
namespace {

constexpr std::size_t kDateSize = std::string_view("2026-01-31").size();
constexpr std::size_t kDateAndTimeSize = std::string_view("2026-01-31T13:30:00").size();

// Some services write "never" as the year 9999, which nanoseconds since 1970 cannot hold.
constexpr std::chrono::year_month_day kLatestDate = std::chrono::year(2200) / 1 / 1;

// Reads `text` into `fields`. False unless all of it matches the strptime `pattern`.
bool read_time_fields(const std::string& text, const char* pattern, std::tm& fields) {
  return strptime(text.c_str(), pattern, &fields) == text.c_str() + text.size();
}

// Removes a leading ".25" from `text`. strptime has no conversion for it.
std::chrono::nanoseconds take_fraction(std::string_view& text) {
  constexpr std::size_t kNanosecondDigits = 9;
  if (!text.starts_with('.')) return {};
  text.remove_prefix(1);

  std::string digits(text.begin(), std::ranges::find_if_not(text, is_digit));
  text.remove_prefix(digits.size());
  digits.resize(kNanosecondDigits, '0');
  return std::chrono::nanoseconds(to_integer(digits).value_or(0));
}

}  // namespace

std::optional<Time> parse_time(std::string_view text) {
  namespace chrono = std::chrono;
  if (text.size() <= kDateAndTimeSize) return std::nullopt;

  // The RFC also allows a space for the "T", and "t" and "z" in lower case.
  auto date_and_time = upper(text.substr(0, kDateAndTimeSize));
  if (date_and_time[kDateSize] == ' ') date_and_time[kDateSize] = 'T';
  auto offset = text.substr(kDateAndTimeSize);
  const auto fraction = take_fraction(offset);

  std::tm fields{};
  if (!read_time_fields(date_and_time, "%Y-%m-%dT%H:%M:%S", fields)) return std::nullopt;
  if (!read_time_fields(upper(offset), "%z", fields)) return std::nullopt;

  // strptime accepts 31 days in every month.
  const auto date = chrono::year(fields.tm_year + 1900) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!date.ok() || date.year() < chrono::year(1970)) return std::nullopt;

  const auto time_of_day = chrono::hours(fields.tm_hour) + chrono::minutes(fields.tm_min) + Seconds(fields.tm_sec);
  return chrono::sys_days(std::min(date, kLatestDate)) + time_of_day + fraction - Seconds(fields.tm_gmtoff);
}

std::optional<Time> time_from_epoch(double seconds) {
  constexpr double kLatest = 9e9;  // nanoseconds overflow soon after
  if (seconds > 0 && seconds < kLatest) {
    return Time(std::chrono::round<std::chrono::microseconds>(std::chrono::duration<double>(seconds)));
  }
  return std::nullopt;
}

std::string format_time(Time time, const char* pattern) {
  const std::time_t seconds = std::chrono::floor<Seconds>(time).time_since_epoch().count();
  const auto format = std::string("{:") + pattern + "}";
  return fmt::format(fmt::runtime(format), fmt::gmtime(seconds));
}

std::string format_precise_time(Time time) {
  const auto fraction = time - std::chrono::floor<Seconds>(time);
  return fmt::format("{}.{:09}Z", format_time(time, "%Y-%m-%dT%H:%M:%S"), fraction.count());
}

}  // namespace train
