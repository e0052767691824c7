#include "core/spec/spec_check.hpp"

#include "unit/support/rendering.hpp"
#include "unit/support/testing.hpp"

namespace train {

TEST_CASE("a spec that no backend could run is refused") {
  const std::string job = "shell: x\n";
  const StringMap error_of_job{
      {"args: [x]", "nothing to run"},
      {"image: i\nruntimeVersion: '2.1'\ncode: {source: .}", "nothing to run"},
      {"image: i\ncode: {source: .}", "the job sends code, but does not say what to run"},
      {"shell: ''", "the program to run is empty"},
      {"module: a/b.py", "--module-name 'a/b.py' is a file path"},
      {job + "roles: {ps: {}}", "the job has neither a chief nor a worker"},
      {job + "roles: {chief: {replicas: 2}}", "a job has one chief, not 2"},
      {job + "roles: {worker: {}}\nsuccess: chief", "--success chief needs a chief"},
      {job + "roles: {chief: {}, worker: {replicas: 10000}}", "10001 replicas are more than the limit of 10000"},
      {job + "roles: {chief: {memory: 16}}", "a memory of 16 bytes is too small"},
      {job + "roles: {chief: {accelerator: {count: 1}}}\ntpu: {type: v4-8}", "a job cannot have both a TPU and GPUs"},
      {job + "image: 'https://registry/i'", "'https://registry/i' is not an image name"},
      {job + "image: 'trainer:'", "a part of the image name 'trainer:' is missing"},
      {job + "image: ./Dockerfile", "'./Dockerfile' is a path, not an image name; train does not build images"},
      {job + "image: docker/Dockerfile.gpu", "'docker/Dockerfile.gpu' is a path"},
      {job + "image: /src/Containerfile", "'/src/Containerfile' is a path"},
      {job + "image: gpu.dockerfile", "'gpu.dockerfile' is a path"},
      {job + "image: .", "'.' is a path"},
      {job + "image: docker/dockerfile", "no error"},
      {job + "image: 'trainer:Dockerfile'", "no error"},
      {job + "env: {TRAIN_RANK: 1}", "the variable TRAIN_RANK is set by train"},
      {job + "env: {A: 1}\nsecrets: [A]", "A is given both as a variable and as a secret"},
      {job + "labels: {A: b}", "the label 'A=b' is not valid"},
      {job + "mounts: [{source: 'gs://b', path: data}]", "cannot mount at 'data' | give an absolute path"},
      {job + "mounts: [{source: 'gs://b', path: /d}]\nscratch: [{size: 1Gi, path: /d/}]", "two mounts share the path"},
      {job + "mounts: [{source: 's3://b', path: d, mode: copy}]", "cannot mount at 'd'"},
      {job + "mounts: [{source: 's3://b', path: /d, mode: copy, readOnly: true}]",
       "--mount: a copy cannot be read-only"},
      {job + "mounts: [{source: 's3://b', path: /d, mode: copy, secret: s}]", "--mount: mode=copy takes no secret"},
      {job + "mounts: [{source: 's3://b', path: /d, mode: copy}, {source: 'pvc://c', path: /d/e}]",
       "/d/e is inside /d"},
      {job + "mounts: [{source: 's3://b', path: /d/e, mode: copy}, {source: 'pvc://c', path: /d}]",
       "/d/e is inside /d"},
      {job + "mounts: [{source: 's3://b', path: /d/e, mode: copy}]\nscratch: [{size: 1Gi, path: /d}]", "no error"},
      {job + "saveDirs: ['']", "--save-dir is empty"},
      {job + "saveDirs: [/tmp/..]", "cannot save '/tmp/..'"},
      {job + "saveDirs: ['~/out']", "cannot save '~/out'"},
      {job + "saveDirs: ['s3://b/out']", "--save-dir takes a folder of the replica, not s3://b/out"},
      {job + "saveDirs: [., out/a b, /tmp/out]", "no error"},
      {job + "nprocPerNode: 2", "--nproc-per-node starts a module or script through torchrun"},
      {"module: m\nframework: jax\nnprocPerNode: 2",
       "--nproc-per-node is for PyTorch, and this job's framework is jax"},
      {job + "maxRunTime: 0", "--max-run-time must be above zero"},
      {job + "args: ['https://h/p?sig=***']", "args: a URL's signature or password is masked"},
      {job + "args: ['https://h/p?a=1&token=***']", "args: a URL's signature or password is masked"},
      {job + "env: {DB: 'postgres://me:***@db/x'}", "DB: a URL's signature or password is masked"},
      {job + "map: {'https://h/p?sig=***': /x}", "map: a URL's signature or password is masked"},
      {job + "args: ['***', --separator=***, 'why?token=***', 'gs://b/***?sig=***']", "no error"},
      {job + "roles: {chief: {memory: 256Ti, cpu: 100000}}", "no error"},
      {job + "roles: {chief: {memory: 257Ti}}", "a memory of 257Ti is more than the limit of 256Ti"},
      {job + "roles: {chief: {cpu: 100001}}", "100001 CPUs are more than the limit of 100000"},
      {job + "args: [" + std::string(128 * kKiB, 'x') + "]", "args: a value is longer than a process can be given"},
  };

  for (const auto& row : error_of_job) {
    const auto error = refusal([&] { spec_from_yaml("name: a\n" + row.first); });
    CHECK(error.substr(0, row.second.size()) == row.second);
  }
}

}  // namespace train
