#include "core/launcher/parts.hpp"

#include "unit/core/launcher/jobs.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a job gets only the launcher parts that it uses") {
  struct Row {
    std::string job;
    Bundle bundle;
    LauncherFeatures features;
    // Beyond those that every job gets.
    LauncherParts parts;
  };
  const std::string tensorflow = "framework: tensorflow\n";
  const CodeFiles code{{"a.py", {}}};
  const LauncherFeatures on_demand{
      .downloads = true, .moves_paths = true, .prepares_once = true, .reports_exit_code = false};
  const std::vector<Row> rows{
      {.job = "shell: x", .parts = {"tf_config", "first_host"}},
      {.job = "shell: x", .features = on_demand, .parts = {"tf_config", "first_host"}},
      {.job = "framework: jax\nshell: x", .parts = {"named_framework", "first_host"}},
      {.job = tensorflow + "module: m", .parts = {"named_framework", "tf_config", "python"}},
      {.job = "shell: x\nroles: {chief: {}, worker: {module: m}}", .parts = {"tf_config", "first_host", "python"}},
      {.job = "shell: x",
       .features = {.supervises = true},
       .parts = {"tf_config", "first_host", "supervise", "unrelayed"}},
      {.job = "shell: x",
       .features = {.relays_output = true},
       .parts = {"tf_config", "first_host", "supervise", "tools", "helpers", "relay"}},
      {.job = "shell: x",
       .features = {.copies_in = true},
       .parts = {"tf_config", "first_host", "lists", "tools", "transfer", "copy_in"}},
      {.job = "shell: x",
       .features = {.reads_tf_config = true, .reports_exit_code = true},
       .parts = {"tf_config", "first_host", "read_tf_config", "supervise", "unrelayed", "report"}},
      {.job = "shell: x",
       .bundle = {.files = code, .text_files = {"a.py"}},
       .parts = {"tf_config", "first_host", "work_directory", "copy", "unpack"}},
      {.job = "shell: x",
       .bundle = {.files = code, .text_files = {"a.py"}},
       .features = on_demand,
       .parts = {"tf_config", "first_host", "work_directory", "copy", "unpack", "download", "python", "lists",
                 "move_paths"}},
      {.job = "shell: x\ncode: {setup: y}",
       .features = on_demand,
       .parts = {"tf_config", "first_host", "work_directory", "python", "venv", "setup", "reuse", "own_environment",
                 "unshared"}},
      {.job = "module: m",
       .bundle = {.packages = {"p.whl"}, .remote_files = {{"p.whl", "gs://b/p.whl"}}},
       .parts = {"tf_config", "first_host", "work_directory", "copy", "fetch", "lists", "python", "venv", "pip",
                 "needs_python", "dependencies", "own_environment", "unshared"}},
  };

  for (const auto& row : rows) {
    CAPTURE(row.job);
    auto expected = row.parts;
    expected.insert({"messages", "options", "role", "framework_variables"});
    CHECK(launcher_parts(launcher_job(row.job), row.bundle, row.features) == expected);
  }
}

}  // namespace train
