#include "core/document/document.hpp"
#include "core/document/yaml.hpp"
#include "core/os/paths.hpp"
#include "unit/support/command_line.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

// The current folder is a project, and so not the home folder.
struct ProjectShell : TestShell {
  ProjectShell() {
    sandbox.set_variable("HOME", "/nonexistent");
    sandbox.set_variable("XDG_CONFIG_HOME", sandbox.path() + "/config");
    sandbox.write("train.py", "");
    sandbox.write("pkg/__init__.py", "");
    sandbox.write("machines.yaml", "apiVersion: train/v1\nname: Big_One\nroles: {chief: {cpu: 2}}");
    sandbox.write("own.yaml", "apiVersion: train/v1\nmodule: m\nargs: [a]\ncode: {source: pkg, install: false}");
    sandbox.write("gcloud", "trainingInput: {pythonModule: m, packageUris: [gs://b/p.tar.gz]}");
    sandbox.write("image.json", R"({"workerPoolSpecs": [{"containerSpec": {"imageUri": "i", "args": ["a"]}}]})");
    sandbox.write("fit.R", "print(1)");
    sandbox.write("config/train/config.yaml", "targets: {mine: {backend: kubernetes, image: i}}");
    sandbox.write(".train.yaml", R"(
targets:
  t: {module-name: theirs, env: {A: target, B: target, C: target}, map: gs://b=.}
jobs:
  finetune: {script: train.py, args: [--epochs, 3], env: {B: job, C: job}, target: t}
  machines: {cpu: 2}
  named: {shell: 'true', setup: 'true', name: Exact}
  text: python train.py
  listing: {shell: 'true', limit: 1}
  moved: {shell: 'true', target: mine, backend: local}
  lost: {shell: 'true', target: mien}
  linked: {shell: 'true', target: t, packages: gs://b/link/p.whl}
)");
    std::filesystem::create_directory_symlink("..", "link");
    std::filesystem::create_symlink("/dev/null", "outside.py");
  }

  Outcome dry_run(const std::string& words) {
    Strings arguments{"run", "--dry-run=spec"};
    if (!words.empty()) append(arguments, split(words, "|"));
    return run(arguments);
  }
};

}  // namespace

TEST_CASE("run's words say what runs, and with which code") {
  struct Row {
    std::string words;
    // ROOT stands for the project's root.
    std::string expected;
  };
  const auto row = GENERATE(values<Row>({
      {"--|python|train.py|--lr|1", "{name: train, command: [python], args: [train.py, --lr, '1']}"},
      {"train.py|--|a", "{name: train, script: train.py, args: [a], code: {source: ROOT, install: true}}"},
      {"--nproc-per-node=2|--|python|train.py|a", "{command: [python], args: [train.py, a], nprocPerNode: 2}"},
      {"--|train.py|a", "{script: train.py, args: [a]}"},
      {"train.py|--no-install|--name=N", "{name: N, code: {source: ROOT}}"},
      {"--module-name=m|--|a", "{name: m, module: m, args: [a]}"},
      {"--target=t|--|--lr", "{module: theirs, args: [--lr]}"},
      {"--target=t|--|ls", "{module: null, command: [ls]}"},
      {"finetune|--env=C=flag|--|--lr",
       "{name: finetune, script: ROOT/train.py, args: [--epochs, '3', --lr], env: {A: target, B: job, C: flag}}"},
      {"finetune|--args=x", "{args: [x]}"},
      {"machines|--|ls|-l", "{name: machines, command: [ls], args: [-l]}"},
      {"named", "{name: Exact}"},
      {"named|--display-name=D", "{name: D}"},
      {"machines.yaml|--|ls", "{name: big-one, command: [ls], code: {source: ROOT, install: true}}"},
      {"own.yaml|--|b", "{module: m, args: [b], code: {source: pkg}}"},
      {"gcloud", "{module: m, code: {packages: ['gs://b/p.tar.gz']}}"},
      {"image.json|--|b", "{name: i, command: null, args: [b], code: null}"},
      {"--image=i", "{code: null}"},
      {"--source=pkg|--|ls", "{code: {source: pkg, install: true}}"},
      {"--package-path=pkg|--module-name=pkg.m", "{code: {packagePath: pkg}}"},
      {"--work-dir=.|--|ls", "{code: null}"},
  }));
  ProjectShell shell;
  const auto outcome = shell.dry_run(row.words);
  CAPTURE(row.words, outcome.err);
  REQUIRE(outcome.exit_code == 0);

  const auto spec = parse_document(outcome.out, "stdout");
  const auto expected = parse_document(replace_all(row.expected, "ROOT", real_path(".")), "expected");
  for (const auto& [key, value] : expected.members()) CHECK(to_yaml(spec[key]) == to_yaml(value));
}

TEST_CASE("a mistake in run's words is answered with what to type") {
  struct Row {
    std::string words;
    std::string message;
  };
  const auto row = GENERATE(values<Row>({
      {"", "name one of the project's jobs: finetune, machines"},
      {"--target=mine", "nothing to run"},
      {"--|--lr|1", "nothing to run"},
      {"finetun", "did you mean finetune?"},
      {"trian.py", "did you mean train.py?"},
      {"train", "did you mean train.py?"},
      {"files|train.py", "write --dry-run=files"},
      {"pkg", "pkg is a folder"},
      {"fit.R", "train run -- PROGRAM fit.R"},
      {"python|train.py", "train run -- python"},
      {"--|python train.py", "remove the quotes"},
      {"--|KEY=value|python", "--env NAME=VALUE"},
      {"train.py|--shell=x", "both train.py and --shell"},
      {"own.yaml|--config=gcloud", "both own.yaml and --config"},
      {"train.py|--name=a|--display-name=b", "named twice"},
      {"outside.py", "a symbolic link to outside the project"},
      {"machines", "job machines does not say what to run"},
      {"text", "a job is a map of flags"},
      {"listing", "limit: `train run` does not take this flag"},
      {"moved", "may not move your target mine from backend kubernetes to local"},
      {"lost", "did you mean mine?"},
      {"linked", "may not set a path outside the repository"},
  }));
  ProjectShell shell;
  const auto outcome = shell.dry_run(row.words);
  CAPTURE(row.words, outcome.err);
  CHECK(outcome.exit_code == 2);
  CHECK(contains(outcome.err, row.message));
}

}  // namespace train::cli
