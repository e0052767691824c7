#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {

TEST_CASE("a command job's expressions and distribution reach the job") {
  const std::string job = "environment: {image: i}\n";
  const std::string data = "inputs: {n: 5, d: {path: 'https://a.blob.core.windows.net/c/d'}}\n";
  const std::string asset = "command: a\ninputs: {d: {path: 'azureml:d:1'}}\n";
  check_conversion(GENERATE_COPY(values<Conversion>({
      {.file = job + data + R"(command: a ${{inputs.n}} ${{ inputs.d }}/x "${{inputs.d}}" '${{inputs.d}}')",
       .job = "{mounts: [{source: 'https://a.blob.core.windows.net/c/d', path: /mnt/inputs/d, readOnly: true}]}",
       .command = R"(a 5 "$AZURE_ML_INPUT_d"/x "${AZURE_ML_INPUT_d}" ''"$AZURE_ML_INPUT_d"'')"},
      {.file = job + "command: a\noutputs: {o: {path: 'wasbs://c@a.blob.core.windows.net/${{name}}/x'}}",
       .command = R"(AZURE_ML_OUTPUT_o="$AZURE_ML_OUTPUT_o"'/'"$TRAIN_JOB_NAME"'/x')"},
      {.file = job + asset, .flags = {"--backend=kubernetes"}, .message = "--map azureml:d:1=LOCATION"},
      {.file = job + asset,
       .flags = {"--backend=azure-ml"},
       .job = "{overlay: {properties: {inputs: {d: {jobInputType: uri_folder, uri: 'azureml:d:1'}}}}}"},
      {.file =
           job +
           "command: a\nresources: {instance_count: 2}\ndistribution: {type: pytorch, process_count_per_instance: 4}",
       .job = "{framework: pytorch, roles: {chief: {replicas: 1}, worker: {replicas: 1}}}",
       .command = "torchrun --nproc_per_node=4 --no_python bash -c"},
      {.file = job + "command: a\ndistribution: {type: mpi}", .message = "needs MPI", .is_refused = true},
      {.file = job + "command: a ${{inputs.x}}", .message = "does not define ${{inputs.x}}", .is_refused = true},
      {.file = "type: sweep", .message = "only Azure ML's command jobs", .is_refused = true},
      {.file = "command: a\nenvironment: azureml:e:1",
       .flags = {"--backend=vertex"},
       .message = "give --image",
       .is_refused = true},
  })));
}

}  // namespace train::cli
