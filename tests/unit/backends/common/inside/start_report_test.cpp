#include "backends/common/inside/start_report.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("the start report is taken off the output once it is whole") {
  std::string output = "sh: warning: setlocale\r\ntrain-exec 4";
  CHECK_FALSE(take_start_report(output));

  output += "2\r\ntrain-exec is also the command's first line\n";
  const auto report = take_start_report(output).value_or(StartReport());
  CHECK(report.process == 42);
  CHECK(report.has_program_variables);
  CHECK(report.has_command);
  CHECK(output == "train-exec is also the command's first line\n");
}

TEST_CASE("the start report says what was not found") {
  std::string output = "train-exec 7 no-variables no-command\n";
  const auto report = take_start_report(output).value_or(StartReport());
  CHECK_FALSE(report.has_program_variables);
  CHECK_FALSE(report.has_command);
}

}  // namespace train
