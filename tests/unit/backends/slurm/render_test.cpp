#include "backends/slurm/render.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

std::string slurm_script(const std::string& job_file, const SettingList& settings = {}) {
  return render_job_file("slurm", job_file, settings).text();
}

}  // namespace

TEST_CASE("a Slurm job is a batch script with one task on each node") {
  const Sandbox sandbox;
  const auto script = slurm_script(R"(
name: pair
framework: pytorch
module: trainer.task
args: [--note, "it's $HOME"]
jobDir: /scratch/runs/pair
maxRunTime: 90s
roles: {worker: {replicas: 2, cpu: 3.5, memory: 1Gi, accelerator: {type: a100, count: 2}}}
)",
                                   {{"slurm-dir", "/shared/me"}, {"partition", "gpu"}, {"sbatch-option", "exclusive"}});
  check_golden("slurm/pytorch.sbatch", script);
}

TEST_CASE("a Slurm job is heterogeneous only if its roles differ in size") {
  const Sandbox sandbox;
  const auto equal = slurm_script("{name: j, shell: x, roles: {chief: {cpu: 2}, worker: {replicas: 2, cpu: 2}}}");
  CHECK(contains(equal, "#SBATCH --nodes=3\n"));
  CHECK_FALSE(contains(equal, "hetjob"));
  CHECK(contains(slurm_script("{name: j, shell: x, roles: {chief: {cpu: 2}, worker: {cpu: 4}}}"), "#SBATCH hetjob\n"));
}

TEST_CASE("an image on Slurm runs in Pyxis or Apptainer") {
  const Sandbox sandbox;
  const std::string job = "{name: j, shell: x, image: 'nvcr.io/nvidia/pytorch:24.01'}";
  CHECK(contains(slurm_script(job), "--container-image=nvcr.io#nvidia/pytorch:24.01"));
  CHECK(contains(slurm_script(job, {{"container-runtime", "apptainer"}}), "docker://nvcr.io/nvidia/pytorch:24.01"));
  CHECK_FALSE(contains(slurm_script(job, {{"container-runtime", "none"}}), "nvcr.io"));
}

TEST_CASE("an option of sbatch cannot replace train's own, or add a line to the script") {
  const Sandbox sandbox;
  const auto refusal_of = [](const std::string& option) {
    return refusal([&] { slurm_script("{name: j, shell: x}", {{"sbatch-option", option}}); });
  };
  CHECK(contains(refusal_of("output=x"), "cannot have sbatch's --output"));
  CHECK(contains(refusal_of("ntasks=4"), "sets sbatch's --ntasks by itself"));
  CHECK(contains(refusal_of("signal=B:SIGINT@60"), "would not reach the script"));
  CHECK(contains(refusal_of("comment=a\nrm -rf ~"), "line break"));
}

}  // namespace train
