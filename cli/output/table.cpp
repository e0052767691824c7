#include "cli/output/table.hpp"

#include <algorithm>

#include "core/base/unicode.hpp"

namespace train::cli {

std::string make_table(const std::vector<Strings>& rows) {
  constexpr std::size_t kGap = 2;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], display_width(printable(row[column])));
    }
  }

  std::string table;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const auto cell = printable(row[column]);
      line += cell;
      line.append(widths[column] + kGap - display_width(cell), ' ');
    }
    table += trim_trailing(line, ' ') + "\n";
  }
  return table;
}

}  // namespace train::cli
