#include "core/base/text.hpp"

#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("splitting keeps empty items") {
  CHECK(split("", ",") == Strings{""});
  CHECK(split(",a,,", ",") == Strings{"", "a", "", ""});
  CHECK(replace_all("aXXbXX", "XX", "X") == "aXbX");
}

TEST_CASE("a typo gets the nearest choice, and other words the whole list") {
  const StringMap rows{
      {"stauts", "did you mean status?"}, {"LOG", "did you mean logs?"}, {"remove", "choose from status, logs"}};
  for (const auto& [word, hint] : rows) CHECK(suggest(word, {"status", "logs"}) == hint);
  CHECK(parse_choice("basic_GPU", {"basic", "basic-gpu"}) == "basic-gpu");
}

TEST_CASE("a word is quoted only where a shell needs it") {
  const StringMap rows{{"--a=b/c", "--a=b/c"}, {"", "''"}, {"$HOME", "'$HOME'"}, {"it's", R"('it'\''s')"}};
  for (const auto& [word, quoted] : rows) CHECK(shell_quote(word) == quoted);
}

}  // namespace train
