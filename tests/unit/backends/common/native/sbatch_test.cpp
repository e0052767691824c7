#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

std::string batch_script(const std::string& options, const std::string& commands = "srun python a.py") {
  return "#!/bin/bash\n#SBATCH " + options + "\n" + commands + "\n";
}

}  // namespace

TEST_CASE("a batch script's options size the job") {
  const auto row = GENERATE(values<Conversion>({
      {.file = batch_script("-J fit -N2 -t 1-2"),
       .job = "{name: fit, maxRunTime: 1d2h, roles: {chief: {replicas: 1}, worker: {replicas: 1}}}"},
      {.file = batch_script("--time=90"), .job = "{name: job, maxRunTime: 1h30m}"},
      {.file = batch_script("--time 1:30 # a comment"), .job = "{maxRunTime: 1m30s}"},
      {.file = batch_script("--ntasks-per-node=4 -c 2 --mem-per-cpu=1G --gres=gpu:a100:4"),
       .job =
           "{roles: {chief: {replicas: 1, cpu: '8', memory: 8Gi, accelerator: {type: nvidia-tesla-a100, count: 4}}}}",
       .command = "SLURM_NTASKS=4"},
      {.file = batch_script("-N 2 --gpus=6 --mem=2048"),
       .job = "{roles: {chief: &node {replicas: 1, memory: 2Gi, accelerator: {count: 3}}, worker: *node}}"},
      {.file = batch_script("-N 4", "python a.py"),
       .job = "{roles: {chief: {replicas: 1}}}",
       .message = "without srun"},
      {.file = batch_script("--part gpu"), .message = "job.sh:2: --partition is ignored"},
      {.file = batch_script("-N1", "a\n#SBATCH -N2"), .message = "job.sh:4 is ignored, as it is by Slurm"},
      {.file = batch_script("--export=A=1,HF_TOKEN=hunter2"), .job = "{env: {A: '1'}, secrets: [HF_TOKEN]}"},
      {.file = batch_script("-N1"), .flags = {"--", "x y"}, .job = "{args: [x y]}", .command = "a.py \"$@\""},
      {.file = batch_script("-N1", "export HF_TOKEN='hunter2' # mine\na"),
       .job = "{secrets: [HF_TOKEN]}",
       .command = "export HF_TOKEN=\"$HF_TOKEN\" # mine"},
      {.file = batch_script("-n 16"), .job = "{roles: {chief: {replicas: 1, cpu: '16'}}}"},
      {.file = batch_script("--gpus 2 --ntasks-per-gpu 2"), .command = "SLURM_NTASKS=4"},
      {.file = batch_script("-N2 --ntasks-per-node 2"), .flags = {"--nodes=3"}, .command = "SLURM_NTASKS=6"},
      {.file = batch_script("--gpus 8"), .flags = {"--gpu=1"}, .command = "SLURM_GPUS_ON_NODE=1"},
      {.file = batch_script("-N2", "P=$(shuf -i 1-9 -n 1)\nsrun a"),
       .message = "job.sh:3: each replica gets its own P"},
      {.file = batch_script("-a 1-5"), .flags = {"--env=SLURM_ARRAY_TASK_ID=1"}, .command = "srun python"},
      {.file = batch_script("-N1", "which mpirun\n# train: not a template\na {{b}}"), .command = "a {{b}}"},
  }));
  check_conversion(row, "job.sh");
}

TEST_CASE("a batch script that is not one job is refused with the cause") {
  const auto [file, message] = GENERATE(table<std::string, std::string>({
      {batch_script("--array=1-5"), "job.sh:2: --array: an array is many jobs"},
      {batch_script("--nodez=2"), "did you mean --nodes?"},
      {batch_script("--time=soon"), "'soon' is not a time limit"},
      {batch_script("-N {{ nodes }}"), "job.sh:2: this is a template"},
      {batch_script("-N2", "mpirun a"), "job.sh:3: this script needs MPI"},
      {batch_script("-N2", ""), "the script has no commands"},
  }));
  check_conversion({.file = file, .message = message, .is_refused = true}, "job.sh");
}

}  // namespace train::cli
