#include "backends/azure-ml/distribution.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/launcher/launcher.hpp"
#include "core/spec/replicas.hpp"

namespace train::azure_ml {
namespace {

// Zero unless train itself would start torchrun. A --command that names torchrun keeps it.
int torchrun_processes(const JobSpec& spec, const Bundle& bundle) {
  const RoleKind role = spec.roles.begin()->first;
  if (spec.framework != Framework::pytorch || program_of(spec, role).kind == Program::Kind::command) return 0;
  return processes_per_node(spec, bundle, role);
}

}  // namespace

Distribution choose_distribution(const JobSpec& spec, const Bundle& bundle) {
  const int processes = torchrun_processes(spec, bundle);
  if (processes > 0) {
    return {.type = Distribution::Type::pytorch,
            .processes_per_node = processes,
            .replaces_torchrun = true,
            .shares_preparation = processes > 1 && installs_anything(spec, bundle)};
  }

  if (replica_count(spec) == 1) return {.type = Distribution::Type::none};
  if (replica_count(spec, RoleKind::ps) > 0) {
    return {.type = Distribution::Type::tensorflow, .shares_preparation = installs_anything(spec, bundle)};
  }
  if (sets_tf_config(spec)) return {.type = Distribution::Type::tensorflow};
  return {.type = Distribution::Type::pytorch};
}

Value distribution_property(const Distribution& distribution, const JobSpec& spec) {
  if (distribution.type == Distribution::Type::none) return {};
  if (distribution.type == Distribution::Type::pytorch) {
    return Map{{"distributionType", "PyTorch"}, {"processCountPerInstance", distribution.processes_per_node}};
  }

  const int parameter_servers = replica_count(spec, RoleKind::ps);
  return Map{{"distributionType", "TensorFlow"},
             {"workerCount", replica_count(spec) - parameter_servers},
             {"parameterServerCount", parameter_servers}};
}

std::string rank_options(const Distribution& distribution) {
  if (distribution.type == Distribution::Type::none) return fmt::format("--hosts 127.0.0.1:{}", kTensorFlowPort);
  if (distribution.type == Distribution::Type::tensorflow) {
    std::string options = "--place tf-config";
    // No variable numbers a node's processes, so turn 0 goes to the one that is first to create a folder.
    if (distribution.shares_preparation) {
      options += R"sh( --reuse "$PWD/.train-ready" --turn "$(mkdir .train-turn 2>/dev/null; echo $?)")sh";
    }
    return options;
  }

  std::string options = R"(--rank "$NODE_RANK" --hosts "$MASTER_ADDR:0" --port "$MASTER_PORT")";
  // The service's values count processes, where the launcher's would count nodes.
  if (distribution.replaces_torchrun) options += " --keep RANK --keep WORLD_SIZE";
  if (distribution.shares_preparation) options += R"( --reuse "$PWD/.train-ready" --turn "$LOCAL_RANK")";
  return options;
}

}  // namespace train::azure_ml
