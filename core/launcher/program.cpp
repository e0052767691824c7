#include "core/launcher/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/code/scripts.hpp"
#include "core/os/paths.hpp"

namespace train {
namespace {

// In a bundle's command for a script, an empty first word stands for Python.
bool is_python_program(const Program& program, const Bundle& bundle) {
  if (program.kind == Program::Kind::script) return bundle.scripts.at(program.words[0]).front().empty();
  return program.kind == Program::Kind::module;
}

Strings command_without_arguments(const Program& program, const Bundle& bundle, const std::string& python) {
  if (program.kind == Program::Kind::module) return {python, "-m", program.words[0]};
  if (program.kind == Program::Kind::shell) return {"/bin/sh", "-c", program.words[0]};
  if (program.kind != Program::Kind::script) return program.words;

  auto command = bundle.scripts.at(program.words[0]);
  if (is_python_program(program, bundle)) command[0] = python;
  return command;
}

// torchrun's "auto" counts the GPUs that it finds, or else the CPUs.
std::string nproc_option(const JobSpec& spec, int processes) {
  if (spec.nproc_is_auto && !uses_gpus(spec)) return "--nproc_per_node=auto";
  return fmt::format("--nproc_per_node={}", processes);
}

// torchrun starts Python itself, so it is given only the script or the module.
Strings through_torchrun(const Strings& command, const std::string& option, const std::string& python) {
  Strings torchrun{python, "-m", "torch.distributed.run", option};
  auto target = command.begin();
  const bool is_python = command.size() > 1 && contains(Strings{python, "python", "python3"}, command[0]);
  if (is_python && command[1] == "-m") {
    torchrun.emplace_back("-m");
    target += 2;
  } else if (is_python && !command[1].starts_with('-')) {
    target += 1;
  } else {
    torchrun.emplace_back("--no_python");
  }

  // Without this, torchrun reads an argument such as --n as an abbreviation of one of its own options.
  torchrun.emplace_back("--");
  torchrun.insert(torchrun.end(), target, command.end());
  return torchrun;
}

Strings program_arguments(const JobSpec& spec, RoleKind role) {
  auto arguments = args_of(spec, role);
  const bool is_module = program_of(spec, role).kind == Program::Kind::module;
  const bool passes_job_dir = spec.pass_job_dir.value_or(is_module);
  if (passes_job_dir && !spec.job_dir.empty()) append(arguments, {"--job-dir", spec.job_dir});
  return arguments;
}

}  // namespace

std::string default_python(const JobSpec& spec) { return spec.python_version.starts_with('2') ? "python" : "python3"; }

int processes_per_node(const JobSpec& spec, const Bundle& bundle, RoleKind role) {
  if (spec.nproc_per_node > 0 && !spec.nproc_is_auto) return spec.nproc_per_node;

  // A notebook starts its own processes.
  const auto& program = program_of(spec, role);
  const bool is_plain_python = is_python_program(program, bundle) && !is_notebook(program.words[0]);
  const bool one_process_per_gpu = spec.framework == Framework::pytorch && uses_gpus(spec) && is_plain_python;
  if (!one_process_per_gpu && !spec.nproc_is_auto) return 0;

  // Every node must take part in torchrun's rendezvous, even one that has no GPU.
  return std::max(1, spec.roles.at(role).size.accelerator.count);
}

Strings program_command(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python) {
  const auto& program = program_of(spec, role);
  auto words = command_without_arguments(program, bundle, python);
  const auto arguments = program_arguments(spec, role);
  // The first word after `sh -c SCRIPT` is the script's $0. A service that runs a search adds arguments.
  if (program.kind == Program::Kind::shell && (!arguments.empty() || spec.search)) words.emplace_back("sh");
  append(words, arguments);

  const int processes = processes_per_node(spec, bundle, role);
  if (processes == 0) return words;
  if (base_name(words.at(0)) != "torchrun") return through_torchrun(words, nproc_option(spec, processes), python);
  words.insert(words.begin() + 1, nproc_option(spec, processes));
  return words;
}

}  // namespace train
