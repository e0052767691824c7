#include "cli/output/axis.hpp"

#include <cmath>

#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("an axis has round labels, and is logarithmic for values of very different sizes") {
  const auto [numbers, labels] = GENERATE(table<std::vector<double>, std::string>({
      {{0.013, 0.94}, "0.2 0.4 0.6 0.8"},
      {{1, 3}, "1 2 3"},
      {{1e-5, 0.1, NAN}, "1e-05 0.0001 0.001 0.01 0.1"},
      {{-100, 1e-5, 100}, "-100 -50 0 50 100"},
      {{7}, "6 7 8"},
      {{NAN}, "0 0.2 0.4 0.6 0.8 1"},
  }));
  Strings shown;
  for (const auto& tick : Axis::fitting(numbers).ticks(5)) shown.push_back(tick.label);
  CHECK(join(shown, " ") == labels);
}

}  // namespace train::cli
