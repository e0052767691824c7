// These tests run the launcher with a real shell.

#include "core/launcher/script.hpp"

#include <set>

#include "core/code/archive.hpp"
#include "core/os/files.hpp"
#include "core/os/process.hpp"
#include "core/spec/replicas.hpp"
#include "unit/core/launcher/jobs.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// The output includes stderr.
ProcessResult launch(const std::string& script, const Strings& options, const Strings& program,
                     const StringMap& environment = {}) {
  Strings command{"/bin/sh", "-c", "exec 2>&1\n" + script, "launcher"};
  append(command, options);
  command.emplace_back("--");
  append(command, program);
  auto variables = environment;
  variables.try_emplace("PATH", "/usr/bin:/bin");
  return run_process(command, variables);
}

// The variables that train may have set, from the output of `env`.
StringMap launcher_variables(const std::string& output) {
  StringMap variables;
  for (const auto& line : split(output, "\n")) {
    const auto [name, value] = cut(line, "=");
    if (name.starts_with("TRAIN_") || contains(framework_variable_names(), name)) variables[name] = value;
  }
  return variables;
}

// The functions and variables that `script` uses, and neither defines nor assigns.
std::set<std::string> undefined_names(const std::string& script) {
  std::set<std::string> undefined;
  const auto pieces = split(script, "tl_");
  for (std::size_t index = 1; index < pieces.size(); ++index) {
    const auto& piece = pieces[index];
    undefined.insert("tl_" + piece.substr(0, piece.find_first_not_of("abcdefghijklmnopqrstuvwxyz_")));
  }
  std::erase_if(undefined, [&](const std::string& name) {
    return contains(script, name + "=") || contains(script, name + "() {") || contains(script, name + " in ") ||
           contains(script, "read -r " + name);
  });
  return undefined;
}

// Every kind of bundle.
std::vector<Bundle> all_bundles() {
  const CodeFiles code{{"config", {}}};
  const StringMap remote{{"p.whl", "gs://b/p.whl"}};
  return {{},
          {.files = code},
          {.files = code, .text_files = {"config"}},
          {.files = code, .dependencies = {.requirements_files = {"config"}}},
          {.files = code, .dependencies = {.conda_file = "config"}},
          {.files = code, .dependencies = {.uv_project = "."}, .project = {.folder = "."}, .import_folder = "src"},
          {.packages = {"p.whl"}, .remote_files = remote},
          {.files = code, .packages = {"p.whl"}, .remote_files = remote, .text_files = {"config"}}};
}

std::vector<LauncherFeatures> combinations_of(std::initializer_list<bool LauncherFeatures::*> features) {
  std::vector<LauncherFeatures> combinations(1);
  for (const auto feature : features) {
    for (auto combination : std::vector(combinations)) {
      combination.*feature = true;
      combinations.push_back(combination);
    }
  }
  return combinations;
}

std::vector<LauncherFeatures> all_feature_combinations() {
  return combinations_of({&LauncherFeatures::supervises, &LauncherFeatures::downloads,
                          &LauncherFeatures::reads_tf_config, &LauncherFeatures::moves_paths,
                          &LauncherFeatures::prepares_once, &LauncherFeatures::shares_environments,
                          &LauncherFeatures::reports_exit_code});
}

// Packs one file called "config", and returns the options that give it to the launcher.
Strings code_options(const Sandbox& sandbox, const std::string& content) {
  const auto archive = pack({{"config", {.size = content.size(), .content = content}}});
  const auto path = sandbox.write("code.tar.gz", archive.file->read_at(0, archive.size));
  return {"--work", sandbox.path() + "/work", "--code", path, "--digest", archive.digest};
}

// Stands in for a Python that has no venv module, and records how it is called.
std::string fake_python(const Sandbox& sandbox) {
  const auto path = sandbox.path() + "/python";
  write_file_atomically(path, "#!/bin/sh\necho \"$*\" >>\"$HOME/calls\"\n[ \"$2\" != venv ]\n", 0755);
  return path;
}

}  // namespace

TEST_CASE("a job's variable that is named like one of the launcher's does not steer it") {
  const auto script = launcher_script(launcher_job("command: [a]"), {}, {});
  const auto result = launch(script, {"--hosts", "h:1"}, {"env"}, {{"tl_runs_python", "yes"}, {"tl_keep", " RANK "}});
  CHECK(result.exit_code == 0);
  CHECK(lookup(launcher_variables(result.output), "RANK") == "0");
}

TEST_CASE("every combination of parts defines what it uses, and has no comments") {
  const auto spec = launcher_job(GENERATE("shell: x", "framework: jax\nmodule: m\ncode: {setup: y}"));
  std::set<std::string> undefined;
  std::set<std::string> unwanted;
  for (const auto& bundle : all_bundles()) {
    for (const auto& features : all_feature_combinations()) {
      const auto script = launcher_script(spec, bundle, features);
      undefined.merge(undefined_names(script));
      for (const auto* text : {"# ", "\n\n", "$$", "parts/"}) {
        if (contains(script, text)) unwanted.insert(text);
      }
    }
  }

  // The last line reads this, and it is rightly empty in a job that has no Python.
  undefined.erase("tl_runs_python");
  CHECK(undefined == std::set<std::string>());
  CHECK(unwanted == std::set<std::string>());
}

TEST_CASE("every combination of the parts that run beside the program defines what it uses") {
  auto spec = launcher_job("shell: x\nmaxRestarts: 1");
  if (GENERATE(false, true)) spec.secrets["TOKEN"] = {};
  for (const auto& features : combinations_of({&LauncherFeatures::supervises, &LauncherFeatures::relays_output,
                                               &LauncherFeatures::keeps_logs, &LauncherFeatures::saves_folders,
                                               &LauncherFeatures::copies_in, &LauncherFeatures::uses_grants})) {
    CAPTURE(launcher_parts(spec, {}, features));
    const auto script = launcher_script(spec, {}, features);
    CHECK(undefined_names(script) == std::set<std::string>{"tl_runs_python"});
    for (const auto* text : {"# with ", "$$", "parts/"}) CHECK(!contains(script, text));
  }
}

TEST_CASE("a job that is restarted finds fresh code, and what it had put in its saved folder") {
  const Sandbox sandbox;
  const auto spec = launcher_job("shell: x\nmaxRestarts: 1");
  const auto script = launcher_script(spec, {.files = {{"config", {}}}}, {.supervises = true, .saves_folders = true});
  auto options = code_options(sandbox, "");
  append(options, {"--hosts", "a:1", "--restarts", "1", "--results", sandbox.path() + "/job"});
  append(options, {"--save-dir", "out", "--save-as", "out"});

  const auto result = launch(script, options, {"sh", "-c", "echo * >>out/seen; touch stray; exit 3"});
  CHECK(result.exit_code == 3);
  CHECK(read_file(sandbox.path() + "/job/out/seen") == "config out\nconfig out\n");
}

TEST_CASE("every kind of job starts its program with the options that its backend passes") {
  const auto spec = launcher_job(GENERATE("shell: x", "framework: jax\nmodule: m\ncode: {setup: 'true'}"));
  const bool all_features = GENERATE(false, true);
  const auto bundle = GENERATE(from_range(all_bundles()));
  const LauncherFeatures features{.supervises = all_features,
                                  .downloads = all_features,
                                  .reads_tf_config = all_features,
                                  .moves_paths = all_features,
                                  .prepares_once = all_features,
                                  .reports_exit_code = all_features};
  CAPTURE(launcher_parts(spec, bundle, features));
  const Sandbox sandbox;

  auto options = launcher_options(spec, bundle, RoleKind::chief, fake_python(sandbox));
  append(options, {"--rank", "0", "--hosts", "a:1", "--port", "2", "--keep", "RANK", "--tf-chief", "master"});
  append(options, {"--work", sandbox.path() + "/work"});
  if (!bundle.files.empty()) append(options, code_options(sandbox, ""));
  if (!bundle.remote_files.empty()) append(options, {"--from", sandbox.write("remote", ""), "--fetch", "p.whl"});
  if (all_features) append(options, {"--place", "tf-config", "--report", "exited"});
  if (all_features && !bundle.text_files.empty()) append(options, {"--text", "config", "--move", "/a=/b"});
  if (all_features && installs_anything(spec, bundle)) {
    append(options, {"--reuse", sandbox.path() + "/ready", "--turn", "0"});
  }
  for (const char* tool : {"/uv", "/micromamba"}) write_file_atomically(sandbox.path() + tool, "#!/bin/sh\n", 0755);
  const auto result = launch(launcher_script(spec, bundle, features), options, {"echo", "started"},
                             {{"PATH", sandbox.path() + ":/usr/bin:/bin"},
                              {"TF_CONFIG", R"({"cluster":{"chief":["a:1"]},"task":{"type":"chief","index":0}})"}});

  auto lines = split(trim(result.output), "\n");
  std::erase_if(lines, [](const std::string& line) { return line.starts_with("train: installing "); });
  CHECK(lines == Strings{"started"});
  CHECK(result.exit_code == 0);
}

TEST_CASE("the launcher restarts a failed program so many times, and can hide a signal from the operator") {
  struct Row {
    Strings options;
    std::string ending;
    std::size_t runs;
    int exit_code;
    std::string message;
  };
  const Sandbox sandbox;
  const auto file = sandbox.path() + "/message";
  const std::vector<Row> rows{
      {{"--restarts", "1"}, "exit 7", 2, 7, ""},
      {{"--restarts", "1"}, "exit 0", 1, 0, ""},
      {{"--signal-file", file}, "exit 7", 1, 7, ""},
      {{"--signal-file", file}, "exit 139", 1, 1, "train: exited with code 139\n"},
  };

  const auto spec = spec_from_yaml("name: a\nshell: x\nmaxRestarts: 1");
  // Outside a container, only --report makes it supervise.
  const auto script = launcher_script(spec, {}, {.supervises = true, .reports_exit_code = true});
  for (auto row : rows) {
    CAPTURE(row.options, row.ending);
    sandbox.write("message", "");
    append(row.options, {"--report", "ended"});
    const auto result = launch(script, row.options, {"sh", "-c", "echo began; " + row.ending});
    CHECK(split(result.output, "began").size() == row.runs + 1);
    CHECK(result.exit_code == row.exit_code);
    CHECK(read_file(file) == row.message);
  }
}

TEST_CASE("the launcher sets the same variables as replica_variables") {
  const std::string framework = GENERATE("none", "tensorflow", "pytorch", "jax", "xgboost");
  const std::string extra = GENERATE("", "tfMaster: true\nenv: {MASTER_PORT: 7, JAX_PROCESS_ID: 9}\n");
  CAPTURE(framework, extra);
  const Sandbox sandbox;
  const auto spec = launcher_job(extra + "shell: x\nframework: " + framework +
                                 "\nroles: {chief: {}, worker: {replicas: 2}, ps: {}, evaluator: {}}");
  const Addresses addresses{.hosts = {"[::1]:1", "b:2", "c:3", "d:4", "e:5"},
                            .rendezvous_port = extra.empty() ? std::to_string(kRendezvousPort) : "6"};
  // The first address, as a file pattern, matches this.
  sandbox.write("1:1", "");

  const auto replicas = replicas_of(spec);
  for (std::size_t rank = 0; rank < replicas.size(); ++rank) {
    const auto [role, index] = replicas[rank];
    auto options = launcher_options(spec, {}, role, "python3");
    append(options, address_options(spec, addresses));
    append(options, {"--rank", std::to_string(rank)});
    const auto result = launch(launcher_script(spec, {}, {}), options, {"env"}, spec.env);

    auto expected = replica_variables(spec, addresses, role, std::to_string(index), std::to_string(rank));
    expected.insert(spec.env.begin(), spec.env.end());
    CHECK(launcher_variables(result.output) == expected);
  }
}

TEST_CASE("the launcher names no variable of another framework") {
  const auto framework = GENERATE(Framework::none, Framework::tensorflow, Framework::pytorch, Framework::jax);
  const auto script = launcher_script(launcher_job("shell: x\nframework: " + name_of(framework)), {}, {});
  CHECK(contains(script, "TF_CONFIG") == (framework == Framework::none || framework == Framework::tensorflow));
  CHECK(contains(script, "MASTER_") == (framework == Framework::none || framework == Framework::pytorch));
  CHECK(contains(script, "PET_") == (framework == Framework::pytorch));
  CHECK(contains(script, "JAX_") == (framework == Framework::jax));
}

TEST_CASE("the service's parameter servers are ranks only if the job has that role") {
  const Sandbox sandbox;
  const auto script = launcher_script(launcher_job("shell: x"), {}, {.reads_tf_config = true});
  const std::string config =
      R"({"cluster": {"chief": ["a:1"], "ps": ["b:1", "c:1"]}, "task": {"index": 0, "type": "evaluator"}})";
  const auto place_with = [&](const std::string& roles) {
    const Strings program{"sh", "-c", "echo $TRAIN_ROLE $RANK of $WORLD_SIZE"};
    return launch(script, {"--roles", roles, "--place", "tf-config"}, program, {{"TF_CONFIG", config}}).output;
  };

  CHECK(place_with("chief:1,ps:2,evaluator:1") == "evaluator 3 of 4\n");
  CHECK(place_with("chief:1,evaluator:1") == "evaluator 1 of 2\n");
}

TEST_CASE("a replica finds its rank in the service's TF_CONFIG") {
  const Sandbox sandbox;
  const auto script = launcher_script(launcher_job("shell: x"), {}, {.reads_tf_config = true});
  const Strings options{"--roles", "chief:1,worker:2,ps:1", "--place", "tf-config"};
  const Strings program{"sh", "-c", "echo $TRAIN_ROLE $TRAIN_INDEX $RANK $MASTER_ADDR:$MASTER_PORT"};
  const std::string config = R"({"cluster": {"ps": ["d:4"], "worker": ["b:2", "c:3"], "master": ["a:1"]},
                                 "task": {"index": 1, "type": "worker"}})";

  CHECK(launch(script, options, program, {{"TF_CONFIG", config}, {"MASTER_PORT", "7"}}).output == "worker 1 2 a:7\n");
  CHECK(launch(script, options, program).output == "train: the service has not set TF_CONFIG\n");
}

TEST_CASE("only whole paths are moved in a text file") {
  const Sandbox sandbox;
  const Bundle bundle{.files = {{"config", {}}}, .text_files = {"config"}};
  auto options = code_options(sandbox, "/data\n'/data/x',/data /out\n/database /old/data /data.1\n");
  append(options, {"--hosts", "a:1", "--text", "config", "--move", "/data=/mnt/a=&/data", "--move", "/out=/o"});

  const auto script = launcher_script(launcher_job("shell: x"), bundle, {.moves_paths = true});
  CHECK(launch(script, options, {"cat", "config"}).output ==
        "/mnt/a=&/data\n'/mnt/a=&/data/x',/mnt/a=&/data /o\n/database /old/data /data.1\n");
}

TEST_CASE("the launcher's own failures exit with 125 and say why") {
  const Sandbox sandbox;
  const auto spec = launcher_job("module: m\ncode: {setup: y}");
  const auto script = launcher_script(spec, {.files = {{"config", {}}}}, {});
  const std::vector<std::pair<Strings, std::string>> rows{
      {{"--report", "x"}, "train: the launcher has no option '--report'\n"},
      {{"--code", "/absent"}, "train: cannot read /absent\n"},
      {{"--digest", "0"}, "train: the code is damaged: its SHA-256 is not 0\n"},
      {{"--python", "/absent"},
       "train: cannot find Python: there is no /absent here; choose another --image or --python\n"},
      {{"--python", fake_python(sandbox), "--setup", "exit 3"}, "train: --setup exited with code 3\n"},
  };

  for (const auto& [extra, message] : rows) {
    auto options = code_options(sandbox, "");
    append(options, {"--hosts", "a:1"});
    append(options, extra);
    const auto result = launch(script, options, {"/absent"});
    CAPTURE(result.output, message);
    CHECK(result.output.ends_with(message));
    CHECK(result.exit_code == 125);
  }
}

TEST_CASE("--report gives the exit code of a program that failed") {
  const Sandbox sandbox;
  const auto script = launcher_script(launcher_job("shell: x"), {}, {.reports_exit_code = true});
  const Strings options{"--hosts", "a:1", "--report", "exited with code"};

  const auto failed = launch(script, options, {"sh", "-c", "exit 7"});
  CHECK(failed.output == "train: exited with code 7\n");
  CHECK(failed.exit_code == 7);
  CHECK(launch(script, options, {"true"}).output.empty());
}

TEST_CASE("with --reuse a node is prepared once") {
  const Sandbox sandbox;
  const auto spec = launcher_job("module: m\ncode: {setup: echo preparing}");
  const auto script = launcher_script(spec, {}, {.prepares_once = true});
  const auto python = fake_python(sandbox);
  auto options = launcher_options(spec, {}, RoleKind::chief, python);
  append(options, {"--hosts", "a:1", "--work", sandbox.path() + "/work", "--reuse", sandbox.path() + "/ready"});

  CHECK(launch(script, options, {python, "first"}).output == "preparing\n");
  CHECK(launch(script, options, {python, "second"}).output.empty());
  CHECK(read_file(sandbox.path() + "/calls").ends_with("\nfirst\nsecond\n"));
}

TEST_CASE("embedded Python keeps its indentation") {
  const auto script = launcher_script(launcher_job("shell: x"), {.files = {{"config", {}}}}, {.downloads = true});
  CHECK(contains(script, "\ntry:\n    download("));
}

}  // namespace train
