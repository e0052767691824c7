#include "cli/output/text_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/output/axis.hpp"
#include "core/base/number.hpp"
#include "core/base/redaction.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {
namespace {

constexpr std::size_t kChartRows = 10;

// Each character has two columns of four dots.
class DotCanvas {
 public:
  explicit DotCanvas(std::size_t columns) : cells_(kChartRows, std::vector<unsigned>(columns)) {}

  // The coordinates go from 0 to 1, rightwards and upwards.
  void draw_line(double from_x, double from_y, double to_x, double to_y) {
    const double length = std::max(std::abs(to_x - from_x) * width(), std::abs(to_y - from_y) * kHeight);
    const int steps = std::max(1, static_cast<int>(std::ceil(length)));
    for (int step = 0; step <= steps; ++step) {
      const double share = static_cast<double>(step) / steps;
      set_dot(std::lerp(from_x, to_x, share), std::lerp(from_y, to_y, share));
    }
  }

  static std::size_t row_of(double y) { return dot_row(y) / 4; }

  [[nodiscard]] std::string text_of_row(std::size_t row) const {
    std::string text;
    for (const unsigned dots : cells_[row]) {
      // U+2800 plus the dots, in UTF-8.
      text += dots == 0 ? " "
                        : std::string{'\xe2', static_cast<char>(0xa0U | (dots >> 6U)),
                                      static_cast<char>(0x80U | (dots & 0x3fU))};
    }
    return trim_trailing(text, ' ');
  }

 private:
  static constexpr double kHeight = kChartRows * 4 - 1;

  [[nodiscard]] double width() const { return static_cast<double>(cells_.front().size() * 2 - 1); }
  static std::size_t dot_row(double y) { return static_cast<std::size_t>(std::lround((1 - y) * kHeight)); }

  void set_dot(double x, double y) {
    constexpr std::array<std::array<unsigned, 2>, 4> kBits{{{0x01, 0x08}, {0x02, 0x10}, {0x04, 0x20}, {0x40, 0x80}}};
    const auto column = static_cast<std::size_t>(std::lround(x * width()));
    cells_[row_of(y)][column / 2] |= kBits.at(dot_row(y) % 4).at(column % 2);
  }

  std::vector<std::vector<unsigned>> cells_;
};

std::string step_labels(const Axis& steps, std::size_t columns) {
  constexpr std::size_t kRoomForLabel = 12;
  std::string line;
  for (const auto& tick : steps.ticks(static_cast<int>(columns / kRoomForLabel))) {
    const auto column = static_cast<std::size_t>(std::lround(tick.place * static_cast<double>(columns - 1)));
    const auto start =
        std::min(column - std::min(column, tick.label.size() / 2), columns - std::min(columns, tick.label.size()));
    if (!line.empty() && start <= line.size()) continue;
    line.resize(start, ' ');
    line += tick.label;
  }
  return line;
}

std::string plot(const Curve& finite, const Axis& values, std::size_t columns) {
  constexpr int kValueLabels = 5;
  constexpr std::size_t kLeastColumns = 24;
  Strings labels(kChartRows);
  std::size_t label_width = std::string_view("step").size();
  for (const auto& tick : values.ticks(kValueLabels)) {
    labels[DotCanvas::row_of(tick.place)] = tick.label;
    label_width = std::max(label_width, tick.label.size());
  }

  std::vector<double> step_numbers;
  for (const auto& report : finite) step_numbers.push_back(static_cast<double>(report.step));
  const Axis steps(step_numbers, /*wants_log=*/false);
  const auto plot_columns = std::max(columns, label_width + kLeastColumns) - label_width - 2;
  DotCanvas canvas(plot_columns);
  for (std::size_t index = 0; index < finite.size(); ++index) {
    // A restart goes back to an earlier step, and begins a new line.
    const auto from = index > 0 && finite[index - 1].step <= finite[index].step ? index - 1 : index;
    canvas.draw_line(steps.place_of(step_numbers[from]), values.place_of(finite[from].value),
                     steps.place_of(step_numbers[index]), values.place_of(finite[index].value));
  }

  std::string text;
  for (std::size_t row = 0; row < kChartRows; ++row) {
    text += fmt::format("{:>{}} {}{}\n", labels[row], label_width, labels[row].empty() ? "│" : "┤",
                        canvas.text_of_row(row));
  }
  text += fmt::format("{:>{}} └{:─<{}}\n", "", label_width, "", plot_columns);
  return text + fmt::format("{:>{}}  {}\n", "step", label_width, step_labels(steps, plot_columns));
}

}  // namespace

std::string draw_curve(const std::string& name, const Curve& curve, std::size_t columns) {
  auto finite = curve;
  std::erase_if(finite, [](const Report& report) { return !std::isfinite(report.value); });
  auto title =
      fmt::format("{}: {} at step {}", printable(redact(name)), format_rounded(curve.back().value), curve.back().step);
  if (finite.size() < 2) return title + "\n";

  std::vector<double> numbers;
  for (const auto& report : finite) numbers.push_back(report.value);
  const auto [lowest, highest] = std::ranges::minmax(numbers);
  const auto values = Axis::fitting(numbers);
  title += fmt::format(" (min {}, max {}", format_rounded(lowest), format_rounded(highest));
  if (finite.size() < curve.size()) title += fmt::format(", {} not finite", curve.size() - finite.size());
  return title + (values.is_log() ? "; log scale)\n" : ")\n") + plot(finite, values, columns);
}

}  // namespace train::cli
