#include "cli/job/env_file.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("env files are read as a shell would, and nothing is expanded") {
  const auto variables = parse_env_file("# c\nexport A=1 # c\nB = 'x # $y'\nC=\"q\\\"\nr\"\nD=\nE=a#b\n", "f");
  CHECK(variables == StringMap{{"A", "1"}, {"B", "x # $y"}, {"C", "q\"\nr"}, {"D", ""}, {"E", "a#b"}});
  CHECK(refusal([] { parse_env_file("A=1\nA=2", "f"); }).starts_with("f:2: duplicate variable A"));
  CHECK(refusal([] { parse_env_file("A='x", "f"); }) == "f:1: a quote is not closed");
}

TEST_CASE("an error about an env file does not quote a line of a pasted key") {
  const StringMap error_of_file{
      {"KEY=\nc2Vj+cmV0==", "f:2: the text before = is not a variable name"},
      {"KEY=\npass word=", "f:2: the text before = is not a variable name"},
      {"KEY=\nc2VjcmV0", "f:2: expected NAME=VALUE"},
      {"c2VjcmV0a2V5==\nc2VjcmV0a2V5==", "f:2: duplicate variable"},
      {"export\u00a0A=1", "f:1: the name has a no-break space, probably pasted from a web page"},
  };
  for (const auto& row : error_of_file) {
    CHECK(cut(refusal([&] { parse_env_file(row.first, "f"); }), " | ").first == row.second);
  }
}

}  // namespace train::cli
