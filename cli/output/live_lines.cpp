#include "cli/output/live_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/base/redrawn_text.hpp"
#include "core/base/unicode.hpp"

namespace train::cli {

std::string cut_to_width(std::string_view line, std::size_t columns) {
  std::string shown;
  std::size_t width = 0;
  bool has_colour = false;
  while (!line.empty()) {
    if (const auto size = control_sequence_size(line)) {
      shown += line.substr(0, size);
      line.remove_prefix(size);
      has_colour = true;
      continue;
    }

    auto character = take_character(line).bytes;
    if (character == "\t") character = " ";
    width += display_width(character);
    if (width > columns) return has_colour ? shown + "\x1b[0m" : shown;
    shown += character;
  }
  return shown;
}

std::string draw_live_lines(const Strings& lines, WindowSize size) {
  if (lines.empty()) return "";
  // The cursor cannot go back to a row that has scrolled away, and some terminals wrap a line that fills its row.
  const auto max_rows = static_cast<std::size_t>(std::max(size.rows, 2) - 1);
  const auto max_columns = static_cast<std::size_t>(std::max(size.columns, 2) - 1);

  Strings rows(lines.begin(), lines.begin() + static_cast<std::ptrdiff_t>(std::min(lines.size(), max_rows)));
  if (lines.size() > max_rows && max_rows > 1)
    rows.back() = fmt::format("... and {} more", lines.size() - max_rows + 1);
  for (auto& row : rows) row = cut_to_width(row, max_columns);

  const auto move_up = rows.size() > 1 ? fmt::format("\x1b[{}A", rows.size() - 1) : "";
  return join(rows, "\r\n") + move_up + "\r";
}

}  // namespace train::cli
