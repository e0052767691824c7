#include "core/launcher/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/document/json.hpp"
#include "core/os/paths.hpp"
#include "core/spec/replicas.hpp"

namespace train {
namespace {

Strings through_torchrun(Strings words, int processes, const std::string& python) {
  Strings run{python, "-m", "torch.distributed.run", fmt::format("--nproc_per_node={}", processes)};
  if (words[0] != python) {
    run.emplace_back("--no_python");
  } else if (words.erase(words.begin()); words[0] == "-m") {
    run.push_back(words[0]);
    words.erase(words.begin());
  }
  // Without this, torchrun takes an argument such as --n for the start of one of its own.
  run.emplace_back("--");
  append(run, words);
  return run;
}

std::string tf_role(const JobSpec& spec, RoleKind role) {
  return role == RoleKind::chief && spec.tf_master ? "master" : name_of(role);
}

std::string tf_config(const JobSpec& spec, const Addresses& addresses, RoleKind role, const std::string& index) {
  Value cluster;
  std::size_t rank = 0;
  for (const auto& replica : replicas_of(spec)) {
    if (replica.role != RoleKind::evaluator) cluster.slot(tf_role(spec, replica.role)).push(addresses.hosts.at(rank++));
  }
  return fmt::format(R"({{"cluster":{},"task":{{"type":"{}","index":{}}},"environment":"cloud"}})", to_json(cluster),
                     tf_role(spec, role), index);
}

StringMap user_variables(const JobSpec& spec, RoleKind role) {
  auto variables = spec.roles.at(role).env;
  variables.insert(spec.env.begin(), spec.env.end());
  return variables;
}

}  // namespace

int processes_per_node(const JobSpec& spec, const Bundle& bundle, RoleKind role) {
  const auto& program = program_of(spec, role);
  const bool python = program.kind == Program::Kind::module ||
                      (program.kind == Program::Kind::script && bundle.scripts.at(program.words[0])[0].empty());
  if (spec.nproc_per_node > 0) return spec.nproc_per_node;
  if (!python || spec.framework != Framework::pytorch) return 0;
  // All nodes must take part in torchrun's rendezvous, also one that has no GPU.
  return uses_gpus(spec) ? std::max(1, spec.roles.at(role).size.accelerator.count) : 0;
}

std::string launcher_script(const JobSpec&, const Bundle&, const LauncherFeatures&) {
  return
#include "core/launcher/launcher.sh.inc"
      ;
}

Strings framework_variable_names() {
  return split(
      "TF_CONFIG RANK WORLD_SIZE MASTER_ADDR MASTER_PORT PET_NODE_RANK PET_NNODES "
      "PET_MASTER_ADDR PET_MASTER_PORT JAX_PROCESS_ID JAX_NUM_PROCESSES JAX_COORDINATOR_ADDRESS",
      " ");
}

bool sets_tf_config(const JobSpec& spec) {
  return spec.framework == Framework::unknown || spec.framework == Framework::tensorflow;
}

std::string default_python(const JobSpec& spec) { return spec.python_version.starts_with('2') ? "python" : "python3"; }

Strings program_words(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python) {
  const auto& program = program_of(spec, role);
  auto words = program.words;
  if (program.kind == Program::Kind::module) words = {python, "-m", words[0]};
  if (program.kind == Program::Kind::shell) words = {"/bin/sh", "-c", words[0]};
  if (program.kind == Program::Kind::script) {
    words = bundle.scripts.at(words[0]);
    if (words[0].empty()) words[0] = python;
  }
  if (const int processes = processes_per_node(spec, bundle, role); processes > 0) {
    if (program.kind == Program::Kind::command) {
      words.insert(words.begin() + 1, fmt::format("--nproc_per_node={}", processes));
    } else {
      words = through_torchrun(words, processes, python);
    }
  }

  auto args = args_of(spec, role);
  if (!spec.job_dir.empty() && spec.pass_job_dir.value_or(program.kind == Program::Kind::module)) {
    append(args, {"--job-dir", spec.job_dir});
  }
  if (program.kind == Program::Kind::shell && !args.empty()) words.emplace_back("sh");  // its $0
  append(words, args);
  return words;
}

StringMap role_variables(const JobSpec& spec, RoleKind role) {
  auto variables = user_variables(spec, role);
  variables.insert({{"TRAIN_JOB_NAME", spec.name}, {"TRAIN_JOB_DIR", spec.job_dir}, {"PYTHONUNBUFFERED", "1"}});
  if (spec.sets_output_variables && !spec.job_dir.empty()) {
    variables.insert({{"AIP_MODEL_DIR", join_path(spec.job_dir, "model/")},
                      {"AIP_CHECKPOINT_DIR", join_path(spec.job_dir, "checkpoints/")},
                      {"AIP_TENSORBOARD_LOG_DIR", join_path(spec.job_dir, "logs/")}});
  }
  return variables;
}

bool installs_anything(const JobSpec& spec, const Bundle& bundle) {
  return !bundle.packages.empty() || !bundle.requirements.empty() || !spec.code.setup.empty();
}

bool needs_preparation(const JobSpec& spec, const Bundle& bundle) {
  return !bundle.files.empty() || installs_anything(spec, bundle);
}

Strings launcher_options(const JobSpec& spec, const Bundle& bundle, RoleKind role, const std::string& python) {
  Strings options{"--roles", role_layout(spec)};
  if (spec.framework != Framework::unknown) append(options, {"--framework", name_of(spec.framework)});
  if (spec.tf_master) append(options, {"--tf-chief", "master"});
  if (python != "python3") append(options, {"--python", python});
  const auto own = user_variables(spec, role);
  for (const auto& name : framework_variable_names()) {
    if (own.contains(name) || spec.secrets.contains(name)) append(options, {"--keep", name});
  }
  if (!spec.code.setup.empty()) append(options, {"--setup", spec.code.setup});
  if (!bundle.requirements.empty()) append(options, {"--requirements", bundle.requirements});
  for (const auto& package : bundle.packages) append(options, {"--package", package});
  return options;
}

Strings address_options(const JobSpec& spec, const Addresses& addresses) {
  Strings options{"--hosts", sets_tf_config(spec) ? join(addresses.hosts, ",") : addresses.hosts.at(0)};
  if (addresses.rendezvous_port != Addresses().rendezvous_port) append(options, {"--port", addresses.rendezvous_port});
  return options;
}

StringMap replica_variables(const JobSpec& spec, const Addresses& addresses, RoleKind role, const std::string& index,
                            const std::string& rank) {
  const auto world = std::to_string(replica_count(spec));
  const auto own = user_variables(spec, role);
  const auto first = addresses.hosts.at(0).substr(0, addresses.hosts[0].rfind(':'));
  StringMap variables{
      {"TRAIN_ROLE", name_of(role)}, {"TRAIN_INDEX", index}, {"TRAIN_RANK", rank}, {"TRAIN_WORLD_SIZE", world}};
  if (sets_tf_config(spec) && !index.empty()) variables["TF_CONFIG"] = tf_config(spec, addresses, role, index);
  if (spec.framework == Framework::jax) {
    variables.insert({{"JAX_PROCESS_ID", rank},
                      {"JAX_NUM_PROCESSES", world},
                      {"JAX_COORDINATOR_ADDRESS", first + ":" + addresses.rendezvous_port}});
  } else if (spec.framework != Framework::tensorflow) {
    variables.insert(
        {{"RANK", rank}, {"WORLD_SIZE", world}, {"MASTER_ADDR", first}, {"MASTER_PORT", addresses.rendezvous_port}});
  }
  if (spec.framework == Framework::pytorch) {
    const auto effective = [&](const std::string& name) {
      return own.contains(name) ? own.at(name) : variables.at(name);
    };
    variables.insert({{"PET_NODE_RANK", rank},
                      {"PET_NNODES", world},
                      {"PET_MASTER_ADDR", effective("MASTER_ADDR")},
                      {"PET_MASTER_PORT", effective("MASTER_PORT")}});
  }
  std::erase_if(variables, [&](const auto& variable) {
    return variable.second.empty() || own.contains(variable.first) || spec.secrets.contains(variable.first);
  });
  return variables;
}

}  // namespace train
