#include "cli/output/axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace train::cli {
namespace {

// 1, 2 or 5 times a power of ten, and at least `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Axis::Axis(std::vector<double> values, bool wants_log) {
  // The width of the range must be finite too.
  constexpr double kLargest = 1e300;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  if (values.empty()) return;
  low_ = std::clamp(std::ranges::min(values), -kLargest, kLargest);
  high_ = std::clamp(std::ranges::max(values), -kLargest, kLargest);
  is_log_ = wants_log && low_ > 0 && low_ < high_;
  is_whole_ = std::ranges::all_of(values, [](double value) { return value == std::floor(value); });

  constexpr double kNarrowest = 1e-9;
  if (high_ - low_ > kNarrowest * std::max(std::abs(high_), kNarrowest)) return;
  const double margin = is_whole_ ? std::max(1.0, std::abs(low_) / 10) : std::max(std::abs(low_) / 10, kNarrowest);
  is_log_ = false;
  low_ -= margin;
  high_ += margin;
}

Axis Axis::fitting(const std::vector<double>& values) {
  constexpr double kWidestLinear = 100;
  const Axis logarithmic(values, /*wants_log=*/true);
  return {values, logarithmic.is_log_ && logarithmic.high_ > kWidestLinear * logarithmic.low_};
}

Axis Axis::of_names(std::vector<std::string> names) {
  Axis axis({-0.5, static_cast<double>(names.size()) - 0.5}, /*wants_log=*/false);
  axis.names_ = std::move(names);
  return axis;
}

double Axis::place_of(double value) const {
  const auto scaled = [&](double number) { return is_log_ ? std::log(std::max(number, low_)) : number; };
  return std::clamp((scaled(value) - scaled(low_)) / (scaled(high_) - scaled(low_)), 0.0, 1.0);
}

std::vector<double> Axis::round_values(int count) const {
  std::vector<double> values;
  const double decades = is_log_ ? std::log10(high_) - std::log10(low_) : 0;
  if (decades >= 1) {
    const auto stride = static_cast<int>(std::ceil(decades / count));
    const auto factors = decades < count / 2.0 ? std::vector{1.0, 3.0} : std::vector{1.0};
    for (auto power = static_cast<int>(std::floor(std::log10(low_))); power <= std::log10(high_); power += stride) {
      for (const double factor : factors) values.push_back(factor * std::pow(10, power));
    }
    constexpr double kRounding = 1e-9;
    std::erase_if(values,
                  [&](double value) { return value < low_ * (1 - kRounding) || value > high_ * (1 + kRounding); });
    return values;
  }

  const double step = std::max(round_step((high_ - low_) / count), is_whole_ ? 1.0 : 0.0);
  const double first = std::ceil(low_ / step);
  for (int index = 0; index <= count && (first + index) * step <= high_; ++index)
    values.push_back((first + index) * step);
  return values;
}

std::vector<Axis::Tick> Axis::ticks(int count) const {
  std::vector<Tick> ticks;
  if (names_.empty()) {
    for (const double value : round_values(count))
      ticks.push_back({place_of(value), fmt::format("{:.10g}", value + 0.0)});
    return ticks;
  }
  const auto stride = (names_.size() - 1) / static_cast<std::size_t>(count) + 1;
  for (std::size_t index = 0; index < names_.size(); index += stride)
    ticks.push_back({place_of(static_cast<double>(index)), names_[index]});
  return ticks;
}

}  // namespace train::cli
