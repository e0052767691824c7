#pragma once

#include <string>
#include <vector>

namespace train::cli {

// One axis of a chart, which has room for all of some values.
class Axis {
 public:
  struct Tick {
    // From 0 to 1.
    double place = 0;
    std::string label;
  };

  // Values that are not finite are left out. It is logarithmic only if all are above zero.
  Axis(std::vector<double> values, bool wants_log);
  // Logarithmic if the values span more than two orders of magnitude.
  static Axis fitting(const std::vector<double>& values);
  // For the values 0, 1, 2 and so on, which stand for these names.
  static Axis of_names(std::vector<std::string> names);

  [[nodiscard]] bool is_log() const { return is_log_; }
  // From 0 to 1, for a value in its range.
  [[nodiscard]] double place_of(double value) const;
  // At round values, and at most about `count` of them.
  [[nodiscard]] std::vector<Tick> ticks(int count) const;

 private:
  [[nodiscard]] std::vector<double> round_values(int count) const;

  double low_ = 0;
  double high_ = 1;
  bool is_log_ = false;
  bool is_whole_ = false;
  std::vector<std::string> names_;
};

}  // namespace train::cli
