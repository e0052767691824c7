#include "core/document/json.hpp"
#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("--param says a parameter's type by how its values are written") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"a=1..8", R"({"name":"a","type":"integer","min":1,"max":8})"},
      {"a=-1..1.0", R"({"name":"a","type":"double","min":-1,"max":1})"},
      {"a=log:1e-5..1", R"({"name":"a","type":"double","min":0.00001,"max":1,"scale":"log"})"},
      {"a=1,2.5", R"({"name":"a","type":"discrete","values":["1","2.5"]})"},
      {"a=007, 8", R"({"name":"a","type":"categorical","values":["007","8"]})"},
      {"a=[1,2],[3]", R"({"name":"a","type":"categorical","values":["[1,2]","[3]"]})"},
      {"a=../x,1", R"({"name":"a","type":"categorical","values":["../x","1"]})"},
  }));
  CHECK(to_json(TestShell().spec({"--command=a", "--maximize=m", "--param", text})["search"]["params"].first()) ==
        expected);
}

TEST_CASE("a search that makes no sense is refused before anything runs") {
  const auto [flags, message] = GENERATE(table<Strings, std::string>({
      {{"--param=a=8..1"}, "its minimum 8 is above its maximum 1"},
      {{"--param=a=log:0..1"}, "a log scale cannot start at 0"},
      {{"--param=a=0.0..1"}, "a sweep cannot cover a, which is a continuous range"},
      {{"--param=a=0.0..1", "--minimize=m", "--algorithm=grid"}, "a grid cannot cover a"},
      {{"--param=a=1,1.0"}, "twice"},
      {{"--param=a=1..x"}, "not a range of two numbers"},
      {{"--param=a=[1,2"}, "does not close"},
      {{"--param=a=1", "--param-format", "--{name}"}, "does not have {value}"},
      {{"--param=a=1,"}, "has an empty value"},
      {{"--param=a=1", "--param=a=2"}, "a is given twice"},
      {{"--param=a=1", "--early-stopping"}, "early stopping needs a metric"},
      {{"--param=a=1", "--minimize=m", "--maximize=m"}, "either --minimize or --maximize"},
      {{"--param=a=1", "--param-format={name}"}, "does not have {value}"},
      {{"--param=a=1..9999", "--param=b=1,2"}, "more combinations than the limit"},
      {{"--param=a=1", "--trials=2", "--max-failed-trials=3"}, "3 trials cannot fail"},
      {{"--minimize=m"}, "the search has no parameters"},
  }));
  Strings words{"submit", "s", "--backend=local", "--dry-run", "--command=a"};
  append(words, flags);
  const auto outcome = TestShell().run(words);
  CHECK(outcome.exit_code == 2);
  CAPTURE(outcome.err);
  CHECK(contains(outcome.err, message));
}

}  // namespace train::cli
