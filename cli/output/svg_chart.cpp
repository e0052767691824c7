#include "cli/output/svg_chart.hpp"

#include <fmt/format.h>

#include "core/base/redaction.hpp"
#include "core/base/text.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {
namespace {

constexpr int kFigureWidth = 480;
constexpr int kFigureHeight = 300;
// The frame, and the gap between it and the outermost marks.
constexpr double kLeft = 72;
constexpr double kRight = 468;
constexpr double kTop = 18;
constexpr double kBottom = 256;
constexpr double kInset = 12;

double across(double place) { return kLeft + kInset + place * (kRight - kLeft - 2 * kInset); }
double down(double place) { return kBottom - kInset - place * (kBottom - kTop - 2 * kInset); }

std::string shortened(std::string_view text, std::size_t length) {
  const auto whole = redact(text);
  return html_text(character_count(whole) > length ? first_characters(whole, length - 1) + "…" : whole);
}

std::string axis_title(std::string_view title, const Axis& axis, std::size_t length) {
  return shortened(title, length) + (axis.is_log() ? " (log scale)" : "");
}

}  // namespace

std::string html_text(std::string_view text) {
  auto escaped = replace_all(printable(redact(text)), "&", "&amp;");
  return replace_all(replace_all(replace_all(escaped, "<", "&lt;"), ">", "&gt;"), "\"", "&quot;");
}

void SvgChart::add_dot(double x, double y, double radius, std::string_view style, std::string_view tip) {
  marks_ += fmt::format(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", style,
                        across(x_.place_of(x)), down(y_.place_of(y)), radius, html_text(tip));
}

void SvgChart::add_line(const std::vector<std::pair<double, double>>& points, std::string_view style,
                        std::string_view tip) {
  std::string places;
  for (const auto& [x, y] : points)
    places += fmt::format("{:.1f},{:.1f} ", across(x_.place_of(x)), down(y_.place_of(y)));
  marks_ +=
      fmt::format(R"(<polyline class="{}" points="{}"><title>{}</title></polyline>)", style, places, html_text(tip));
}

void SvgChart::add_cross(double x, std::string_view tip) {
  marks_ += fmt::format(R"(<text class="failed" x="{:.1f}" y="{}">×<title>{}</title></text>)", across(x_.place_of(x)),
                        kTop - 4, html_text(tip));
}

std::string SvgChart::grid() const {
  constexpr int kTicks = 6;
  constexpr std::size_t kCharactersAcross = 60;
  std::string lines;
  const auto x_ticks = x_.ticks(kTicks);
  for (const auto& [place, label] : x_ticks) {
    lines +=
        fmt::format(R"(<path class="grid" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}">{4}</text>)", across(place),
                    kTop, kBottom, kBottom + 16, shortened(label, kCharactersAcross / x_ticks.size()));
  }
  for (const auto& [place, label] : y_.ticks(kTicks)) {
    lines += fmt::format(
        R"(<path class="grid" d="M{1} {0:.1f}H{2}"/><text class="value" x="{3}" y="{0:.1f}" dy="4">{4}</text>)",
        down(place), kLeft, kRight, kLeft - 6, html_text(label));
  }
  return lines + fmt::format(R"(<path class="frame" d="M{} {}V{}H{}"/>)", kLeft, kTop, kBottom, kRight);
}

std::string SvgChart::figure(std::string_view title, std::string_view x_title, std::string_view y_title) const {
  constexpr std::size_t kLongestAcross = 50;
  constexpr std::size_t kLongestUpright = 28;
  const auto titles =
      fmt::format(R"svg(<text x="{}" y="{}">{}</text><text transform="translate(12 {}) rotate(-90)">{}</text>)svg",
                  (kLeft + kRight) / 2, kFigureHeight - 6, axis_title(x_title, x_, kLongestAcross),
                  (kTop + kBottom) / 2, axis_title(y_title, y_, kLongestUpright));
  return fmt::format(
      "<figure><figcaption>{}</figcaption><svg role=\"img\" viewBox=\"0 0 {} {}\">{}{}{}</svg></figure>\n",
      html_text(title), kFigureWidth, kFigureHeight, grid(), titles, marks_);
}

}  // namespace train::cli
