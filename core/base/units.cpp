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

// Largest first.
constexpr std::array<Unit, 4> kTimeUnits{{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}}};
// In the order in which format_quantity prefers them.
constexpr std::array<Unit, 8> kByteUnits{{{"Ti", 1024 * kGiB},
                                          {"Gi", kGiB},
                                          {"Mi", kMiB},
                                          {"T", 1'000'000'000'000},
                                          {"G", 1'000'000'000},
                                          {"M", 1'000'000},
                                          {"Ki", kKiB},
                                          {"k", 1000}}};

// "1.5Gi" is the number "1.5" and the rest "Gi".
struct NumberAndRest {
  std::string_view number;
  std::string_view rest;
};

NumberAndRest split_number(std::string_view text) {
  const auto number = text.substr(0, text.find_first_not_of("0123456789."));
  return {number, text.substr(number.size())};
}

// Stands for any amount that 64 bits cannot hold.
constexpr std::int64_t kTooLarge = INT64_MAX;

// A decimal number times `unit`, rounded up, in exact arithmetic. Nothing if it is malformed.
std::optional<std::int64_t> scaled(std::string_view number, std::int64_t unit) {
  constexpr std::size_t kMaxDecimals = 9;
  const auto [whole, fraction] = cut(number, ".");
  const auto digits = whole + fraction;
  if (digits.empty() || !std::ranges::all_of(digits, is_digit) || fraction.size() > kMaxDecimals) return std::nullopt;

  __int128_t divisor = 1;
  for (std::size_t decimal = 0; decimal < fraction.size(); ++decimal) divisor *= 10;
  const __int128_t whole_units = to_integer("0" + whole).value_or(kTooLarge);
  const __int128_t fraction_digits = to_integer("0" + fraction).value_or(0);
  const auto amount = whole_units * unit + (fraction_digits * unit + divisor - 1) / divisor;
  return amount < kTooLarge ? static_cast<std::int64_t>(amount) : kTooLarge;
}

std::optional<std::int64_t> to_seconds(std::string_view number, std::string_view unit_name) {
  for (const auto& unit : kTimeUnits) {
    if (unit.name == unit_name) return scaled(number, unit.size);
  }
  return std::nullopt;
}

std::optional<std::int64_t> to_bytes(std::string_view number, std::string_view suffix) {
  // A lone "m" is a thousandth to Kubernetes and a megabyte to Docker.
  if (suffix == "m") return std::nullopt;

  auto unit_name = lower(trim(suffix));
  if (unit_name.ends_with('b')) unit_name.pop_back();
  if (unit_name.empty()) return scaled(number, 1);
  for (const auto& unit : kByteUnits) {
    if (lower(unit.name) == unit_name) return scaled(number, unit.size);
  }
  return std::nullopt;
}

}  // namespace

Seconds parse_duration(std::string_view text) {
  constexpr std::int64_t kMaxSeconds = INT32_MAX;  // services store durations in 32 bits
  const bool is_bare_number = split_number(text).rest.empty();
  const auto with_units = lower(text) + (is_bare_number ? "s" : "");

  std::int64_t total = 0;
  std::string_view unread = with_units;
  while (!unread.empty()) {
    const auto [number, rest] = split_number(unread);
    const auto seconds = to_seconds(number, rest.substr(0, 1));
    if (!seconds) throw usage_error(fmt::format("'{}' is not a duration", text), "write it like 90s, 30m, 1h30m or 7d");
    if (*seconds > kMaxSeconds - total) {
      throw usage_error(fmt::format("'{}' is longer than the limit of {} seconds (68 years)", text, kMaxSeconds));
    }
    total += *seconds;
    unread = rest.substr(1);
  }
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
  const auto [number, suffix] = split_number(text);
  std::optional<std::int64_t> millicpus;
  if (suffix.empty()) {
    millicpus = scaled(number, kMillicpusPerCpu);
  } else if (suffix == "m") {
    millicpus = scaled(number, 1);
  }

  if (!millicpus || *millicpus == 0) {
    throw usage_error(fmt::format("'{}' is not a number of CPUs", text), "write it like 4, 0.5 or 500m");
  }
  if (*millicpus == kTooLarge) throw usage_error(fmt::format("'{}' is beyond the limit for a number of CPUs", text));
  return *millicpus;
}

std::string format_millicpus(std::int64_t millicpus) {
  if (millicpus % kMillicpusPerCpu == 0) return std::to_string(millicpus / kMillicpusPerCpu);
  return fmt::format("{}m", millicpus);
}

std::int64_t parse_bytes(std::string_view text) {
  const auto [number, suffix] = split_number(text);
  const auto bytes = to_bytes(number, suffix);
  if (!bytes) throw usage_error(fmt::format("'{}' is not a size", text), "write it like 512Mi, 16Gi or 2G");
  if (*bytes == kTooLarge) throw usage_error(fmt::format("'{}' is too large: the limit for a size is 8 EiB", text));
  return *bytes;
}

std::string format_quantity(std::int64_t bytes) {
  if (bytes == 0) return "0";
  for (const auto& unit : kByteUnits) {
    if (bytes % unit.size == 0) return fmt::format("{}{}", bytes / unit.size, unit.name);
  }
  return std::to_string(bytes);
}

std::string format_size(std::uint64_t bytes) {
  if (bytes < kKiB) return fmt::format("{} B", bytes);

  auto amount = static_cast<double>(bytes) / kKiB;
  for (const char* unit : {"KiB", "MiB", "GiB"}) {
    if (amount < kKiB) return fmt::format("{:.1f} {}", amount, unit);
    amount /= kKiB;
  }
  return fmt::format("{:.1f} TiB", amount);
}

}  // namespace train
