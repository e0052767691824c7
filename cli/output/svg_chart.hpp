#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cli/output/axis.hpp"

namespace train::cli {

// Text that stays text in HTML, with secrets hidden.
std::string html_text(std::string_view text);

// A chart as an HTML figure. The page's style sheet gives each `style` its look.
class SvgChart {
 public:
  SvgChart(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {}

  // `tip` shows when the pointer is on it.
  void add_dot(double x, double y, double radius, std::string_view style, std::string_view tip);
  void add_line(const std::vector<std::pair<double, double>>& points, std::string_view style, std::string_view tip);
  // A mark above the plot, for something that has no value.
  void add_cross(double x, std::string_view tip);

  [[nodiscard]] std::string figure(std::string_view title, std::string_view x_title, std::string_view y_title) const;

 private:
  [[nodiscard]] std::string grid() const;

  Axis x_;
  Axis y_;
  std::string marks_;
};

}  // namespace train::cli
