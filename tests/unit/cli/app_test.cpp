#include <algorithm>

#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("the help of submit is short, and grows on request") {
  TestShell shell;
  const auto everyday = shell.run({"submit", "--help"}).out;
  CHECK(std::ranges::count(everyday, '\n') <= 70);
  CHECK(contains(everyday, "--gpu [TYPE:]N"));
  CHECK_FALSE(contains(everyday, "--namespace"));
  CHECK_FALSE(contains(everyday, "--scale-tier"));
  CHECK(shell.run({"help", "submit"}).out == everyday);

  const auto on_cluster = shell.run({"submit", "--help", "--backend", "kubernetes"}).out;
  CHECK(contains(on_cluster, "-n, --namespace"));
  CHECK(contains(on_cluster, "--node-selector"));
  CHECK_FALSE(contains(on_cluster, "--subscription"));
  CHECK_FALSE(contains(on_cluster, "--kms-key"));
  CHECK(contains(shell.run({"submit", "--help", "--backend=vertex"}).out, "--kms-key"));

  const auto everything = shell.run({"submit", "--help-all"}).out;
  for (const auto* flag : {"--namespace", "--subscription", "--scale-tier", "--quiet", "--instance-metadata"}) {
    CHECK(contains(everything, flag));
  }
}

TEST_CASE("the help of submit adds what the dialect or the backend is about") {
  struct Row {
    Strings arguments;
    std::string shown;
    std::string hidden;
  };
  const auto row = GENERATE(values<Row>({
      {{"ai", "custom-jobs", "create"}, "--worker-pool-spec KEY", "--scale-tier"},
      {{"ai-platform", "jobs", "submit", "training"}, "--region", "--worker-pool-spec"},
      {{"ai-platform", "local", "train"}, "--distributed", "--target NAME"},
      {{"submit", "--backend=gke-tpu"}, "--num-slices", "--kms-key"},
      {{"submit", "--backend=vertex"}, "--staging-bucket", "--storage-secret"},
      {{"doctor"}, "--target NAME", "--nodes"},
  }));
  auto arguments = row.arguments;
  arguments.emplace_back("--help");
  const auto help = TestShell().run(arguments).out;
  CAPTURE(help);
  CHECK(contains(help, row.shown));
  CHECK_FALSE(contains(help, row.hidden));
}

TEST_CASE("the help of status has only what finds a job") {
  TestShell shell;
  const auto plain = shell.run({"status", "--help"}).out;
  CHECK(contains(plain, "--format"));
  CHECK_FALSE(contains(plain, "--namespace"));

  const auto on_cluster = shell.run({"status", "-h", "--backend=kubernetes"}).out;
  CHECK(contains(on_cluster, "--namespace"));
  CHECK_FALSE(contains(on_cluster, "--node-selector"));
  CHECK_FALSE(contains(on_cluster, "--region"));
  CHECK_FALSE(contains(shell.run({"logs", "--help"}).out, "--format"));
}

TEST_CASE("a command line that does not fit its command is refused with exit code 2") {
  struct Row {
    Strings arguments;
    std::string error;
  };
  const auto row = GENERATE(values<Row>({
      {{}, "`train` needs a command"},
      {{"target"}, "`train target` needs a command\nhint: choose from add, list"},
      {{"status"}, "NAME is missing\nhint: usage: train status NAME"},
      {{"cp", "a"}, "TO is missing"},
      {{"status", "a", "b"}, "unexpected word 'b'"},
      {{"submit", "a", "--dry-run", "spec"}, "hint: write --dry-run=spec"},
      {{"status", "a", "--", "b"}, "takes nothing after --"},
      {{"status", "a", "--nodes=2"}, "`train status` does not take --nodes"},
      {{"list", "--flatten=labels"}, "--flatten is not supported"},
      {{"list"}, "no backend is chosen"},
      {{"submit", "--backend=local", "--shell=x", "--timeout=1m"}, "--timeout has no effect without --wait"},
      {{"submit", "--backend=local", "--shell=x", "--async", "--wait"}, "cannot be combined with --wait"},
  }));
  TestShell shell;
  const auto outcome = shell.run(row.arguments);
  CAPTURE(row.arguments, outcome.err);
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.out.empty());
  CHECK(contains(outcome.err, row.error));
}

TEST_CASE("the version is printed whatever else is given") {
  TestShell shell;
  const auto version = shell.run({"version"}).out;
  CHECK(version.starts_with("train 0."));
  CHECK(shell.run({"status", "--version"}).out == version);
  CHECK(shell.run({"version", "foo"}).out == version);
}

TEST_CASE("--verbosity hides notes and warnings, but not errors") {
  TestShell shell;
  const Strings with_warning{"submit", "a", "--dry-run=spec", "--command=two words"};
  CHECK(shell.run(with_warning).err.starts_with("warning: "));

  auto quiet = with_warning;
  quiet.emplace_back("--verbosity=none");
  CHECK(shell.run(quiet).err.empty());
  CHECK(shell.run({"list", "--verbosity=none"}).err.starts_with("error: "));
}

}  // namespace train::cli
