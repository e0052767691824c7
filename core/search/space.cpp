#include "core/search/space.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/base/number.hpp"

namespace train {
namespace {

using Type = Parameter::Type;
using Scale = Parameter::Scale;

constexpr double kMiddle = 0.5;

std::vector<double> numbers_of_list(const Parameter& list) {
  std::vector<double> numbers;
  for (const auto& value : list.values) {
    numbers.push_back(list.type == Type::categorical ? static_cast<double>(numbers.size()) : parse_number(value));
  }
  if (list.type == Type::categorical || list.scale != Scale::none) return numbers;

  std::vector<double> ranks;
  for (const double number : numbers) {
    ranks.push_back(static_cast<double>(std::ranges::count_if(numbers, [&](double other) { return other < number; })));
  }
  return ranks;
}

// Six digits tell values apart, or more where the range is narrow beside its bounds.
double round_within(double number, const Parameter& range) {
  constexpr int kUsualDigits = 6;
  constexpr int kAllDigits = 17;
  if (range.min == range.max) return range.min;
  const double narrowness = std::max(std::abs(range.min), std::abs(range.max)) / (range.max - range.min);
  const int digits = std::min(kAllDigits, kUsualDigits + static_cast<int>(std::log10(std::max(1.0, narrowness))));
  return std::clamp(parse_number(fmt::format("{:.{}g}", number, digits)), range.min, range.max);
}

}  // namespace

double Space::Side::coordinate_of(double number) const {
  if (low == high) return kMiddle;
  const bool is_reversed = parameter->scale == Scale::reverse_log;
  if (parameter->scale != Scale::log && !is_reversed) return (number - low) / (high - low);
  const double coordinate = std::log((is_reversed ? low + (high - number) : number) / low) / std::log(high / low);
  return is_reversed ? 1 - coordinate : coordinate;
}

double Space::Side::number_at(double coordinate) const {
  if (!numbers.empty()) {
    return *std::ranges::min_element(numbers, {},
                                     [&](double each) { return std::abs(coordinate_of(each) - coordinate); });
  }
  double number = low + coordinate * (high - low);
  if (parameter->scale == Scale::log) number = low * std::pow(high / low, coordinate);
  if (parameter->scale == Scale::reverse_log) number = high - (low * std::pow(high / low, 1 - coordinate) - low);
  if (parameter->type == Type::integer) number = std::round(number);
  return std::clamp(number, parameter->min, parameter->max);
}

std::optional<double> Space::Side::number_of(const std::string& text) const {
  const auto number = to_number(text);
  if (parameter->is_range()) return number >= parameter->min && number <= parameter->max ? number : std::nullopt;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    const auto& value = parameter->values[index];
    if (parameter->type == Type::categorical ? value == text : to_number(value) == number) return numbers[index];
  }
  return std::nullopt;
}

std::string Space::Side::text_of(double number) const {
  if (parameter->is_range())
    return format_number(parameter->type == Type::real ? round_within(number, *parameter) : number);
  return parameter->values.at(static_cast<std::size_t>(std::ranges::find(numbers, number) - numbers.begin()));
}

double Space::Side::first_number() const { return numbers.empty() ? parameter->min : numbers.front(); }

std::optional<double> Space::Side::number_after(double number) const {
  if (parameter->is_range()) {
    return parameter->type == Type::integer && number < parameter->max ? std::optional(number + 1) : std::nullopt;
  }
  const auto next = std::ranges::find(numbers, number) + 1;
  return next == numbers.end() ? std::nullopt : std::optional(*next);
}

Space::Space(const std::vector<Parameter>& parameters) { add_sides(parameters, std::nullopt); }

void Space::add_sides(const std::vector<Parameter>& parameters, std::optional<std::size_t> parent) {
  for (const auto& parameter : parameters) {
    Side side{.parameter = &parameter, .parent = parent, .low = parameter.min, .high = parameter.max};
    if (!parameter.is_range()) {
      side.numbers = numbers_of_list(parameter);
      side.low = std::ranges::min(side.numbers);
      side.high = std::ranges::max(side.numbers);
    }
    // So that a random position gives the first and the last whole number as often as the others.
    const bool has_own_spacing =
        parameter.type == Type::real || (parameter.type == Type::discrete && parameter.scale != Scale::none);
    if (!has_own_spacing) {
      side.low -= kMiddle;
      side.high += kMiddle;
    }
    for (const auto& value : parameter.when)
      side.when.push_back(sides_.at(parent.value_or(0)).number_of(value).value_or(NAN));

    sides_.push_back(std::move(side));
    add_sides(parameter.children, sides_.size() - 1);
  }
}

bool Space::is_categorical(std::size_t side) const { return sides_[side].parameter->type == Type::categorical; }

bool Space::is_continuous(std::size_t side) const {
  return sides_[side].parameter->type == Type::real && sides_[side].low < sides_[side].high;
}

bool Space::applies(const Side& side, const Numbers& earlier) {
  return !side.parent || std::ranges::count(side.when, earlier[*side.parent].value_or(NAN)) > 0;
}

Space::Numbers Space::numbers_at(const Position& position) const {
  Numbers numbers;
  for (const auto& side : sides_) {
    const double coordinate = std::clamp(position[numbers.size()], 0.0, 1.0);
    numbers.push_back(applies(side, numbers) ? std::optional(side.number_at(coordinate)) : std::nullopt);
  }
  return numbers;
}

Position Space::position_of_numbers(const Numbers& numbers) const {
  Position position;
  for (const auto& number : numbers)
    position.push_back(number ? sides_[position.size()].coordinate_of(*number) : kMiddle);
  return position;
}

Position Space::snap(const Position& position) const { return position_of_numbers(numbers_at(position)); }

StringMap Space::point_at(const Position& position) const {
  const auto numbers = numbers_at(position);
  StringMap point;
  for (std::size_t index = 0; index < sides_.size(); ++index) {
    const auto& number = numbers[index];
    if (number) point[sides_[index].parameter->name] = sides_[index].text_of(*number);
  }
  return point;
}

std::optional<Position> Space::position_of(const StringMap& point) const {
  Numbers numbers;
  for (const auto& side : sides_) {
    const bool is_needed = applies(side, numbers);
    const auto value = point.find(side.parameter->name);
    numbers.push_back(is_needed && value != point.end() ? side.number_of(value->second) : std::nullopt);
    if (is_needed && !numbers.back()) return std::nullopt;
  }
  return position_of_numbers(numbers);
}

Position Space::with_first_values(Numbers start) const {
  while (start.size() < sides_.size()) {
    const auto& side = sides_[start.size()];
    start.push_back(applies(side, start) ? std::optional(side.first_number()) : std::nullopt);
  }
  return position_of_numbers(start);
}

Position Space::first_on_grid() const { return with_first_values({}); }

std::optional<Position> Space::next_on_grid(const Position& position) const {
  for (auto numbers = numbers_at(position); !numbers.empty(); numbers.pop_back()) {
    const auto last = numbers.back();
    numbers.back() = last ? sides_[numbers.size() - 1].number_after(*last) : std::nullopt;
    if (numbers.back()) return with_first_values(std::move(numbers));
  }
  return std::nullopt;
}

int Space::count_points(int limit) const {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    if (is_continuous(side)) return limit;
  }
  int count = 0;
  for (std::optional position = first_on_grid(); position && count < limit; position = next_on_grid(*position)) ++count;
  return count;
}

}  // namespace train
