#include "core/base/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace train {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t size;
};

constexpr std::array<Unit, 4> kTimeUnits{{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}}};
constexpr std::array<Unit, 8> kByteUnits{{{"Ti", 1024 * kGiB},
                                          {"Gi", kGiB},
                                          {"Mi", kMiB},
                                          {"T", 1'000'000'000'000},
                                          {"G", 1'000'000'000},
                                          {"M", 1'000'000},
                                          {"Ki", kKiB},
                                          {"k", 1000}}};

std::string_view take_number(std::string_view& text) {
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  text.remove_prefix(number.size());
  return number;
}

// A decimal number times `unit`, rounded up, in exact arithmetic.
std::optional<std::int64_t> scaled(std::string_view number, std::int64_t unit) {
  const auto [whole, fraction] = cut(number, ".");
  const auto digits = to_integer(whole + fraction);
  if (!digits || fraction.size() > 9) return std::nullopt;
  std::int64_t product = 0;
  if (__builtin_mul_overflow(*digits, unit, &product)) return std::nullopt;
  std::int64_t divisor = 1;
  for (std::size_t place = 0; place < fraction.size(); ++place) divisor *= 10;
  return product / divisor + (product % divisor == 0 ? 0 : 1);
}

}  // namespace

Seconds parse_duration(std::string_view text) {
  constexpr std::int64_t kLongest = INT32_MAX;  // what Kubernetes can store
  const auto lowered = lower(text);
  std::string_view rest = lowered;
  std::int64_t total = 0;
  do {
    const auto number = take_number(rest);
    const bool bare = number.size() == text.size();
    const auto* unit = std::ranges::find(kTimeUnits, bare ? "s" : rest.substr(0, 1), &Unit::name);
    const auto seconds = unit == kTimeUnits.end() ? std::nullopt : scaled(number, unit->size);
    if (!seconds || *seconds > kLongest - total) {
      throw usage_error(fmt::format("'{}' is not a duration", text), "write it like 90s, 30m, 1h30m or 7d");
    }
    total += *seconds;
    rest.remove_prefix(bare ? 0 : 1);
  } while (!rest.empty());
  return Seconds(total);
}

std::string format_duration(Seconds duration) {
  std::string text;
  auto rest = duration.count();
  for (const auto& unit : kTimeUnits) {
    if (rest >= unit.size) text += fmt::format("{}{}", rest / unit.size, unit.name);
    rest %= unit.size;
  }
  return text.empty() ? "0s" : text;
}

std::int64_t parse_millicpus(std::string_view text) {
  auto unit = text;
  const auto number = take_number(unit);
  const auto amount = unit.empty() || unit == "m" ? scaled(number, unit.empty() ? 1000 : 1) : std::nullopt;
  if (!amount || *amount == 0) {
    throw usage_error(fmt::format("'{}' is not a number of CPUs", text), "write it like 4, 0.5 or 500m");
  }
  return *amount;
}

std::string format_millicpus(std::int64_t millicpus) {
  return millicpus % 1000 == 0 ? std::to_string(millicpus / 1000) : fmt::format("{}m", millicpus);
}

std::int64_t parse_bytes(std::string_view text) {
  auto rest = text;
  const auto number = take_number(rest);
  auto name = lower(trim(rest));
  if (name.ends_with('b')) name.pop_back();
  const auto* unit = std::ranges::find_if(kByteUnits, [&](const Unit& known) { return lower(known.name) == name; });
  std::optional<std::int64_t> bytes;
  // A lone "m" is a thousandth to Kubernetes and a megabyte to Docker.
  if (name.empty() || (unit != kByteUnits.end() && rest != "m")) bytes = scaled(number, name.empty() ? 1 : unit->size);
  if (!bytes) throw usage_error(fmt::format("'{}' is not a size", text), "write it like 512Mi, 16Gi or 2G");
  return *bytes;
}

std::string format_quantity(std::int64_t bytes) {
  for (const auto& unit : kByteUnits) {
    if (bytes != 0 && bytes % unit.size == 0) return fmt::format("{}{}", bytes / unit.size, unit.name);
  }
  return std::to_string(bytes);
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  auto amount = static_cast<double>(bytes) / 1024;
  std::string_view prefixes = "KMGT";
  for (; amount >= 1024 && prefixes.size() > 1; prefixes.remove_prefix(1)) amount /= 1024;
  return fmt::format("{:.1f} {}iB", amount, prefixes.front());
}

}  // namespace train
