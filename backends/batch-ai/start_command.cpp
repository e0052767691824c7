#include "backends/batch-ai/start_command.hpp"

#include <fmt/format.h>

#include "core/base/digest.hpp"
#include "core/base/percent.hpp"
#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::batch_ai {
namespace {

constexpr std::string_view kStartScript =
#include "backends/batch-ai/start.py.inc"
    ;

std::string start_script_path() { return fmt::format("$AZ_BATCHAI_INPUT_{}/start.py", kScriptsInputId); }

// start.py describes the tasks.
std::string start_arguments(const StartCommand& command, std::string_view task) {
  return fmt::format("{} {} {} -- {}", task, command.workers, command.options, command.program);
}

Value python_toolkit(const StartCommand& command) {
  return Map{{"pythonScriptFilePath", start_script_path()}, {"pythonInterpreterPath", command.python}};
}

Value pytorch_toolkit(const StartCommand& command, int replicas) {
  auto toolkit = python_toolkit(command);
  toolkit.set("commandLineArgs", start_arguments(command, replicas == 1 ? "alone" : "rank"));
  toolkit.set("processCount", replicas);
  return toolkit;
}

Value custom_toolkit(const StartCommand& command) {
  const auto arguments = start_arguments(command, "alone");
  return Map{{"commandLine", fmt::format("{} {} {}", command.python, start_script_path(), arguments)}};
}

Value tensorflow_toolkit(const StartCommand& command, int replicas, int parameter_servers) {
  auto toolkit = python_toolkit(command);
  if (replicas == 1) {
    toolkit.set("masterCommandLineArgs", start_arguments(command, "alone"));
  } else {
    // The service's master is its worker 0.
    toolkit.set("masterCommandLineArgs", start_arguments(command, "worker"));
    toolkit.set("workerCommandLineArgs", start_arguments(command, "worker"));
    toolkit.set("workerCount", replicas - parameter_servers);
    toolkit.set("parameterServerCount", parameter_servers);
  }
  if (parameter_servers > 0) toolkit.set("parameterServerCommandLineArgs", start_arguments(command, "ps"));
  return toolkit;
}

}  // namespace

Uri upload_scripts(Plan& plan, const Job& job, const Uri& home, bool creates_store) {
  const LauncherFeatures features{
      .moves_paths = true, .prepares_once = true, .reports_exit_code = true, .relays_output = true};
  const std::string start_script(kStartScript);
  const auto launcher = launcher_script(job.spec, job.bundle, features);

  // Named by content, so that an upload never changes the scripts of a job that is still queued.
  constexpr std::size_t kHashDigits = 12;
  auto folder = home.child("packages/launcher-" + sha256_hex(start_script + launcher).substr(0, kHashDigits));
  plan.uploads.push_back({.uri = folder.child("start.py"), .text = start_script, .creates_store = creates_store});
  plan.uploads.push_back({.uri = folder.child("launcher.sh"), .text = launcher});
  plan.submit_only_steps.push_back("upload the launcher to " + folder.text());
  return folder;
}

std::string encode_word(std::string_view text) {
  if (text.empty()) return "%";
  // These mean nothing to any shell. A tilde, which URLs leave alone, does.
  constexpr std::string_view kHarmless = "/=,:@+";
  return replace_all(url_encode(text, kHarmless), "~", "%7E");
}

// The launcher runs as a job of one replica, whose program does nothing.
std::string preparation_command(const StartCommand& command) {
  return fmt::format("{} {} alone 1 {} --roles chief:1 -- true", command.python, start_script_path(), command.options);
}

void add_toolkit(Value& properties, const StartCommand& command, const JobSpec& spec, bool has_pytorch_toolkit) {
  const int replicas = replica_count(spec);
  const int parameter_servers = replica_count(spec, RoleKind::ps);

  if (spec.framework == Framework::pytorch && has_pytorch_toolkit && parameter_servers == 0) {
    properties.set("pyTorchSettings", pytorch_toolkit(command, replicas));
  } else if (replicas == 1 && spec.framework != Framework::tensorflow) {
    properties.set("customToolkitSettings", custom_toolkit(command));
  } else {
    // The custom toolkit runs on one node only, so several replicas of any other framework use TensorFlow's.
    properties.set("tensorFlowSettings", tensorflow_toolkit(command, replicas, parameter_servers));
  }
}

}  // namespace train::batch_ai
