#include "backends/common/native/slurm_stand_ins.hpp"

#include <fmt/format.h>

namespace train {
namespace {

constexpr std::string_view kSlurmVariables =
#include "backends/common/native/slurm_variables.sh.inc"
    ;
constexpr std::string_view kSrunScript =
#include "backends/common/native/srun.sh.inc"
    ;

// "4(x2)" is 4 on each of two nodes. Quoted for the shell.
std::string on_each_node(int count, int nodes) {
  return nodes == 1 ? std::to_string(count) : fmt::format("'{}(x{})'", count, nodes);
}

}  // namespace

Prelude slurm_stand_ins(const SlurmAllocation& allocation) {
  Prelude prelude;
  prelude.define_host_list();
  prelude.add(kSlurmVariables);
  const auto set_if_given = [&](const char* name, int number) {
    if (number > 0) prelude.set(name, std::to_string(number));
  };
  set_if_given("SLURM_NTASKS", allocation.tasks);
  set_if_given("SLURM_NPROCS", allocation.tasks);
  set_if_given("SLURM_NTASKS_PER_NODE", allocation.tasks_per_node);
  set_if_given("SLURM_CPUS_PER_TASK", allocation.cpus_per_task);
  set_if_given("SLURM_GPUS_PER_TASK", allocation.gpus_per_task);
  set_if_given("SLURM_GPUS_ON_NODE", allocation.gpus_per_node);
  set_if_given("SLURM_GPUS_PER_NODE", allocation.gpus_per_node);
  const int cpus = std::max(allocation.cpus_per_node, 1);
  set_if_given("SLURM_CPUS_ON_NODE", cpus);
  prelude.set("SLURM_JOB_CPUS_PER_NODE", on_each_node(cpus, allocation.nodes));
  prelude.set("SLURM_TASKS_PER_NODE", on_each_node(allocation.tasks_per_node, allocation.nodes));

  // Programs, unlike functions, are also found by `exec`, `time` and other scripts.
  prelude.add("train_tools=$(mktemp -d) && PATH=$train_tools:$PATH || exit");
  prelude.add(fmt::format("cat >\"$train_tools/srun\" <<'END_OF_SRUN'\n{}END_OF_SRUN", kSrunScript));
  prelude.add(R"(chmod +x "$train_tools/srun" || exit)");
  prelude.add(fmt::format(R"(for train_tool in scontrol module ml{}; do ln -s srun "$train_tools/$train_tool"; done)",
                          allocation.nodes > 1 ? " hostname" : ""));
  return prelude;
}

}  // namespace train
