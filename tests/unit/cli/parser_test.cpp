#include "cli/parser.hpp"
#include "cli/flags/common_flags.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

// "name=item|item" for each flag.
Strings flags_in(const CommandLine& line) {
  Strings flags;
  for (const auto& value : line.flags) flags.push_back(std::string(value.flag->name) + "=" + join(value.items, "|"));
  return flags;
}

}  // namespace

TEST_CASE("flags are read by gcloud's rules, in their order") {
  struct Row {
    Strings arguments;
    Strings flags;
  };
  const auto row = GENERATE(values<Row>({
      {{"--worker-pool-spec=", "--args=x"}, {"worker-pool-spec=", "args=x"}},
      {{"--env", "A=1", "--wait", "--env=B=2", "--no-wait"}, {"env=A=1", "wait=true", "env=B=2", "wait=false"}},
      {{"-n", "a", "-nb", "-n=c", "-q"}, {"namespace=a", "namespace=b", "namespace=c", "quiet=true"}},
      {{"--dry-run", "--dry-run=SPEC"}, {"dry-run=client", "dry-run=spec"}},
      {{"--shell", "-x", "--shell=--y", "--shell", "++"}, {"shell=-x", "shell=--y", "shell=++"}},
      {{"--shell=[a,b]", "--shell={}", "--shell", "list"}, {"shell=[a,b]", "shell={}", "shell=list"}},
      {{"--labels", "^;^a=1,2;b=3", "--args", ""}, {"labels=a=1,2|b=3", "args="}},
  }));
  auto arguments = row.arguments;
  arguments.insert(arguments.begin(), "submit");
  CAPTURE(arguments);
  CHECK(flags_in(parse_command_line(arguments)) == row.flags);
}

TEST_CASE("a command is found among its flags, by its own name or gcloud's") {
  struct Row {
    Strings arguments;
    std::string command;
    Strings operands;
  };
  const auto row = GENERATE(values<Row>({
      {{"-n", "x", "ml-engine", "jobs", "--wait", "submit", "training", "od"}, "submit", {"od"}},
      {{"beta", "ai", "custom-jobs", "describe", "7"}, "status", {"7"}},
      {{"status", "status"}, "status", {"status"}},
      {{"status", "help"}, "status", {"help"}},
      {{"target", "use", "list"}, "target use", {"list"}},
      {{"submit", "[a,b]"}, "submit", {"[a,b]"}},
      {{"submit", "++"}, "submit", {"++"}},
      {{"submit", ""}, "submit", {""}},
      {{"submit", "--dry-run", "spec"}, "submit", {"spec"}},
      {{"cp", "a", "-r", "-", "surplus"}, "cp", {"a", "-", "surplus"}},
  }));
  CAPTURE(row.arguments);
  const auto line = parse_command_line(row.arguments);
  REQUIRE(line.route != nullptr);
  CHECK(line.route->command->name == row.command);
  CHECK(line.operands == row.operands);
}

TEST_CASE("everything after -- belongs to the program") {
  const auto line = parse_command_line({"submit", "name", "--", "--help", "", "--"});
  CHECK(line.operands == Strings{"name"});
  CHECK(line.flags.size() == 0);
  CHECK(line.trailing_words == Strings{"--help", "", "--"});
}

TEST_CASE("a flags file is read where it stands") {
  const Sandbox sandbox;
  sandbox.write("flags.yaml", "--nodes: 2\n--env: {A: 1}\n--no-wait:\n");
  const auto line = parse_command_line({"submit", "--nodes=1", "--flags-file", "flags.yaml", "--nodes=3"});
  CHECK(flags_in(line) == Strings{"nodes=1", "nodes=2", "env=A=1", "wait=false", "nodes=3"});

  sandbox.write("loop.yaml", "--flags-file: loop.yaml\n");
  CHECK(contains(refusal([] { parse_command_line({"submit", "--flags-file=loop.yaml"}); }), "include each other"));
}

TEST_CASE("a slip on the command line is named") {
  struct Row {
    Strings arguments;
    std::string part;
  };
  const auto row = GENERATE(values<Row>({
      {{"submit", "--job_dir=x"}, "did you mean --job-dir?"},
      {{"submit", "--job-dir="}, "is a shell variable unset?"},
      {{"submit", "--dry-run="}, "--dry-run: the value is empty"},
      {{"submit", "--job-dir", "--wait"}, "--job-dir needs a value"},
      {{"submit", "--job-dir"}, "--job-dir needs a value"},
      {{"submit", "--wait=false"}, "write --wait or --no-wait"},
      {{"submit", "-nodes", "2"}, "unknown flag -nodes | flags start with two dashes"},
      {{"submit", "\u2013image", "x"}, "long dash"},
      {{"submit", "--image=\u201cx\u201d"}, "curly quote"},
      {{"submit", "--image=x\r"}, "Windows line endings"},
      {{"submit", "--if-exists=retyr"}, "did you mean retry?"},
      {{"sumbit", "--bogus", "--job-dir"}, "unknown command 'sumbit' | did you mean submit?"},
      {{"foo", "status", "a"}, "unknown command 'foo'"},
      {{"target", "ad", "a"}, "unknown command 'ad' | did you mean add?"},
      {{"--bakend", "local", "submit"}, "unknown flag --bakend | did you mean --backend?"},
  }));
  const Sandbox sandbox;
  const auto message = refusal([&] { parse_command_line(row.arguments); });
  CAPTURE(row.arguments, message);
  CHECK(contains(message, row.part));
}

TEST_CASE("a suggestion is a flag that applies") {
  struct Row {
    Strings arguments;
    // Empty for no suggestion.
    std::string suggestion;
  };
  const auto row = GENERATE(values<Row>({
      {{"submit", "--num-nodes=2"}, "--nodes"},
      {{"submit", "--num-gpus=2"}, "--gpu"},
      {{"submit", "--backend=batch-ai", "--min-node=2"}, "--min-nodes"},
      {{"submit", "--backend=local", "--min-node=2"}, ""},
      {{"submit", "--namspace=a"}, "--namespace"},
      {{"status", "a", "--namspace=a"}, "--namespace"},
      {{"status", "a", "--backend=vertex", "--namspace=a"}, ""},
      {{"status", "a", "--node-selecter=a"}, ""},
      {{"status", "a", "--imag=a"}, ""},
      {{"logs", "a", "--folow"}, "--follow"},
  }));
  const Sandbox sandbox;
  const auto message = refusal([&] { parse_command_line(row.arguments); });
  CAPTURE(row.arguments, message);
  CHECK(message.starts_with("unknown flag"));
  CHECK(contains(message, "did you mean " + row.suggestion) == !row.suggestion.empty());
}

}  // namespace train::cli
