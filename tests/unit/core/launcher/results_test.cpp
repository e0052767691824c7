#include "core/launcher/results.hpp"

#include "unit/core/launcher/jobs.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a saved folder keeps its path if it is below the program's, and else its last name") {
  const StringMap names{{"ckpt", "ckpt"},        {"./out//ckpt/", "out/ckpt"}, {".", ""},           {"a/../b/c", "b/c"},
                        {"../out/ckpt", "ckpt"}, {"/tmp/out/ckpt/", "ckpt"},   {"/tmp/a/..", "tmp"}};
  for (const auto& [folder, name] : names) {
    CAPTURE(folder);
    CHECK(saved_folder_name(folder) == name);
  }
}

TEST_CASE("the launcher is told of the job dir only if it has something to put there") {
  const auto options_for = [](const std::string& keys) {
    return results_options(launcher_job("shell: x\n" + keys), "/job", "/instance");
  };
  CHECK(options_for("").empty());
  CHECK(options_for("saveDirs: [/a/b]") == Strings{"--results", "/job", "--save-dir", "/a/b", "--save-as", "b"});
}

TEST_CASE("every secret is masked in a kept log") {
  auto spec = launcher_job("shell: x\nkeepLogs: true");
  spec.secrets["TOKEN"] = {};
  CHECK(results_options(spec, "/job", "/instance") ==
        Strings{"--results", "/job", "--keep-logs", spec.name, "--instance-file", "/instance", "--mask", "TOKEN"});
}

}  // namespace train
