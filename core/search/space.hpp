#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "core/spec/search_spec.hpp"

namespace train {

// A place in the unit cube, with one coordinate for each parameter. Its scale is spread evenly along that side.
using Position = std::vector<double>;

// The points that a search may try. A point has a value for each parameter that applies, by name.
class Space {
 public:
  // `parameters` must outlive this.
  explicit Space(const std::vector<Parameter>& parameters);

  [[nodiscard]] std::size_t dimensions() const { return sides_.size(); }
  // Whether two values can only be equal or differ, with no distance between them.
  [[nodiscard]] bool is_categorical(std::size_t side) const;
  [[nodiscard]] bool is_continuous(std::size_t side) const;

  // The position of the nearest point. A parameter that does not apply always gets the same coordinate.
  [[nodiscard]] Position snap(const Position& position) const;
  [[nodiscard]] StringMap point_at(const Position& position) const;
  // Nothing for a point that is not in this space.
  [[nodiscard]] std::optional<Position> position_of(const StringMap& point) const;

  // A walk over all points, on which the last parameter changes fastest. A continuous range counts as one point.
  [[nodiscard]] Position first_on_grid() const;
  [[nodiscard]] std::optional<Position> next_on_grid(const Position& position) const;
  // How many points there are, counted no further than `limit`.
  [[nodiscard]] int count_points(int limit) const;

 private:
  // One parameter. Its values are numbers here: a category is its index, and so is a discrete value with no scale.
  struct Side {
    const Parameter* parameter = nullptr;
    std::optional<std::size_t> parent;
    // The parent's numbers for which it applies.
    std::vector<double> when;
    // Of a list, in its order.
    std::vector<double> numbers;
    // What the ends of the side stand for.
    double low = 0;
    double high = 0;

    [[nodiscard]] double coordinate_of(double number) const;
    [[nodiscard]] double number_at(double coordinate) const;
    [[nodiscard]] std::optional<double> number_of(const std::string& text) const;
    [[nodiscard]] std::string text_of(double number) const;
    [[nodiscard]] double first_number() const;
    [[nodiscard]] std::optional<double> number_after(double number) const;
  };
  using Numbers = std::vector<std::optional<double>>;

  void add_sides(const std::vector<Parameter>& parameters, std::optional<std::size_t> parent);
  // `earlier` has the numbers of the sides before it.
  [[nodiscard]] static bool applies(const Side& side, const Numbers& earlier);
  [[nodiscard]] Numbers numbers_at(const Position& position) const;
  [[nodiscard]] Position position_of_numbers(const Numbers& numbers) const;
  [[nodiscard]] Position with_first_values(Numbers start) const;

  std::vector<Side> sides_;
};

}  // namespace train
