#include "cli/flags/common_flags.hpp"
#include "cli/grammar.hpp"
#include "cli/targets/choice.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("the backend comes from a flag, then a variable, then the default target") {
  struct Row {
    std::string target_flag;
    std::string backend_flag;
    std::string backend_variable;
    std::string backend;
    std::string target;
  };
  const auto row = GENERATE(values<Row>({
      {.backend = "local", .target = "home"},
      {.backend_variable = "vertex", .backend = "vertex", .target = ""},
      {.backend_flag = "ffdl", .backend_variable = "vertex", .backend = "ffdl", .target = ""},
      {.target_flag = "lab", .backend_variable = "vertex", .backend = "kubeflow", .target = "lab"},
      {.target_flag = "lab", .backend_flag = "kubernetes", .backend = "kubernetes", .target = "lab"},
  }));
  const Sandbox sandbox;
  sandbox.write(".config/train/config.yaml",
                "default: home\ntargets: {home: {backend: local}, lab: {backend: kubeflow}}");
  sandbox.set_variable("TRAIN_BACKEND", row.backend_variable);
  FlagValues flags;
  if (!row.target_flag.empty()) flags.add({.flag = &kTarget, .items = {row.target_flag}});
  if (!row.backend_flag.empty()) flags.add({.flag = &kBackend, .items = {row.backend_flag}});

  const auto destination = choose_destination(flags, grammar().flags());
  CHECK(destination.backend == row.backend);
  CHECK(destination.target.name == row.target);
}

TEST_CASE("a project's target cannot reach beyond the project") {
  struct Row {
    std::string flags;
    std::string refused;
  };
  const auto row = GENERATE(values<Row>({
      {"shell: x", "may not set --shell"},
      {"kubeconfig: k", "may not set --kubeconfig"},
      {"secret: TOKEN", "may not set a secret from your environment"},
      {"source: ..", "may not set a path outside the repository"},
      {"mount: {source: /etc, path: /m}", "may not set a path outside the repository"},
      {"job-dir: 'gs://b/../x'", "may not set a URI with '..'"},
      {"worker-pool-spec: {local-package-path: .}", "may not set a pool with local code"},
      {"allow-outside: .", "may not set --allow-outside"},
      {"ffdl-user: admin", "may not set --ffdl-user"},
      {"dry-run: spec", "cannot be saved in a target"},
      {"source: ., secret: A=s/k, job-dir: 'gs://b/x'", "no error"},
  }));
  const Sandbox sandbox;
  sandbox.write(".train.yaml", "targets: {t: {" + row.flags + "}}");
  const auto message = refusal([] { (void)Targets(grammar().flags()).find("t"); });
  CAPTURE(row.flags, message);
  CHECK(contains(message, row.refused));
}

}  // namespace train::cli
