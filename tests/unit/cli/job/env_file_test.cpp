#include "cli/job/env_file.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("env files are read as a shell would, and nothing is expanded") {
  const auto variables = parse_env_file("# c\nexport A=1 # c\nB = 'x # $y'\nC=\"q\\\"\nr\"\nD=\nE=a#b\n", "f");
  CHECK(variables == StringMap{{"A", "1"}, {"B", "x # $y"}, {"C", "q\"\nr"}, {"D", ""}, {"E", "a#b"}});
  CHECK(refusal([] { parse_env_file("A=1\nA=2", "f"); }).starts_with("f:2: duplicate variable A"));
  CHECK(refusal([] { parse_env_file("A='x", "f"); }) == "f:1: a quote is not closed");
}

}  // namespace train::cli
