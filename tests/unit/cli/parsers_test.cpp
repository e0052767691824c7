#include "cli/flags/flag_value.hpp"
#include "cli/output/filter.hpp"
#include "cli/job/env_file.hpp"
#include "cli/output/format.hpp"
#include "core/document/yaml.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("lists split as in gcloud") {
  CHECK(split_list("a,b,") == Strings{"a", "b"});
  CHECK(split_list("a,, b") == Strings{"a", "", " b"});
  CHECK(split_list("^;^a,b;c") == Strings{"a,b", "c"});
  CHECK(split_list("").empty());
}

TEST_CASE("an empty value does not swallow the next flag") {
  const auto parsed = parse_arguments({"--worker-pool-spec=", "--args=x", "name", "--", "--help", "", "--"});
  REQUIRE(parsed.uses.size() == 2);
  CHECK(parsed.uses[0].values.empty());
  CHECK(parsed.words == Strings{"name"});
  CHECK(parsed.program_args == Strings{"--help", "", "--"});
}

TEST_CASE("a slip on the command line is named") {
  struct Row {
    Strings argv;
    std::string part;
  };
  const auto row = GENERATE(values<Row>({{{"--job_dir=x"}, "did you mean --job-dir?"},
                                         {{"--job-dir="}, "is a shell variable unset?"},
                                         {{"--job-dir", "--wait"}, "--job-dir needs a value"},
                                         {{"--wait=false"}, "write --wait or --no-wait"},
                                         {{"\u2013image", "x"}, "long dash"},
                                         {{"--image=\u201cx\u201d"}, "curly quote"},
                                         {{"--if-exists=retyr"}, "did you mean retry?"}}));
  const auto message = refusal([&] { parse_arguments(row.argv); });
  CAPTURE(message);
  CHECK(contains(message, row.part));
}

TEST_CASE("env files are read as a shell would, and nothing is expanded") {
  const auto variables = parse_env_file("# c\nexport A=1 # c\nB = 'x # $y'\nC=\"q\\\"\nr\"\nD=\nE=a#b\n", "f");
  CHECK(variables == StringMap{{"A", "1"}, {"B", "x # $y"}, {"C", "q\"\nr"}, {"D", ""}, {"E", "a#b"}});
  CHECK(refusal([] { parse_env_file("A=1\nA=2", "f"); }).starts_with("f:2: duplicate variable A"));
  CHECK(refusal([] { parse_env_file("A='x", "f"); }) == "f:1: a quote is not closed");
}

TEST_CASE("filters") {
  const auto job =
      parse_yaml("{name: od_01, state: RUNNING, labels: {team: vision}, createTime: '2026-02-01T00:00:00Z'}", "f");
  const auto matches = [&](const char* text) {
    return parse_filter(text, {"name", "state", "labels", "createTime"})(job);
  };
  for (const auto* text :
       {"state=running", "name:od labels.team=vision", "state=FAILED OR name~^od_[0-9]+$", "NOT (state=FAILED)",
        "-labels.owner:*", "createTime>2026-01-15", "state != 'FAILED' AND name:od*"}) {
    CAPTURE(text);
    CHECK(matches(text));
  }
  for (const auto* text : {"state=RUN", "name:od state=FAILED", "createTime<2026-01-15", "name!~od"}) {
    CAPTURE(text);
    CHECK_FALSE(matches(text));
  }
  CHECK(contains(refusal([&] { matches("stat=x"); }), "did you mean state?"));
  CHECK(refusal([&] { matches("(state=x"); }) == "a bracket is not closed");
}

TEST_CASE("formats pick fields") {
  const auto jobs = parse_yaml("[{name: 'a,b', replicas: [{exitCode: 0}, {exitCode: 7}]}]", "f");
  const auto print = [&](const char* format) {
    return Format(format, Strings{"name", "replicas"}).print(jobs, {"name"});
  };
  CHECK(print("value(name,replicas.exitCode,replicas[1].exitCode)") == "a,b\t0;7\t7\n");
  CHECK(print("csv(name)") == "name\n\"a,b\"\n");
  CHECK(print("table") == "NAME\na,b\n");
  CHECK(print("json(name)") == "[\n  {\n    \"name\": \"a,b\"\n  }\n]\n");
}

}  // namespace train::cli
