#include "core/base/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ctime>

#include "core/base/text.hpp"

namespace train {

std::optional<Time> parse_time(std::string_view text) {
  namespace chrono = std::chrono;
  if (text.size() < 20 || text[4] != '-' || text[7] != '-' || text[13] != ':' || text[16] != ':') return std::nullopt;
  bool valid = true;
  const auto number = [&](std::string_view digits) {
    const auto value = to_integer(digits).value_or(-1);
    valid = valid && value >= 0;
    return static_cast<int>(value);
  };
  const auto date = chrono::year(number(text.substr(0, 4))) / number(text.substr(5, 2)) / number(text.substr(8, 2));
  auto clock = chrono::nanoseconds(chrono::hours(number(text.substr(11, 2))) +
                                   chrono::minutes(number(text.substr(14, 2))) + Seconds(number(text.substr(17, 2))));
  auto zone = text.substr(19);
  if (zone.starts_with('.')) {
    std::string fraction(zone.substr(1, zone.find_first_not_of("0123456789", 1) - 1));
    zone.remove_prefix(fraction.size() + 1);
    fraction.resize(9, '0');
    clock += chrono::nanoseconds(number(fraction));
  }
  if (zone.size() == 6 && (zone[0] == '+' || zone[0] == '-')) {
    const auto offset = chrono::hours(number(zone.substr(1, 2))) + chrono::minutes(number(zone.substr(4, 2)));
    clock += zone[0] == '+' ? -offset : offset;
  } else if (zone != "Z" && zone != "z") {
    return std::nullopt;
  }
  if (!valid || !date.ok() || date.year() < chrono::year(1970)) return std::nullopt;
  // Some services write "never" as the year 9999, which nanoseconds cannot hold.
  return chrono::sys_days(std::min(date, chrono::year(2200) / 1 / 1)) + clock;
}

std::string format_time(Time time, const char* pattern) {
  const std::time_t seconds = std::chrono::floor<Seconds>(time).time_since_epoch().count();
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, &parts)};
}

std::string format_precise_time(Time time) {
  const auto fraction = time - std::chrono::floor<Seconds>(time);
  return fmt::format("{}.{:09}Z", format_time(time, "%Y-%m-%dT%H:%M:%S"), fraction.count());
}

}  // namespace train
