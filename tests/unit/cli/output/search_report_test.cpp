#include "cli/output/search_report.hpp"

#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("the report says that a trial was stopped early, unless it has failed") {
  const auto report_of = [](const Trial& trial) { return search_report({.name = "s"}, {.trials = {trial}}); };
  CHECK(contains(report_of({.id = 1, .state = State::succeeded, .result = Report(), .stopped_early = true}),
                 "<td>stopped early</td>"));
  CHECK(contains(report_of({.id = 1, .state = State::failed, .stopped_early = true, .reason = "its loss was nan"}),
                 "<td>its loss was nan</td>"));
}

}  // namespace train::cli
