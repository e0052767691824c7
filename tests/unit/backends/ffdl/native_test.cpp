#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

std::string ffdl_manifest(const std::string& more, const std::string& framework = "tensorflow") {
  return "name: j\nframework: {name: " + framework + R"(, version: '1.5', command: "a\n  b;"}
data_stores:
- {id: s, type: mount_cos, training_data: {container: in}, training_results: {container: out},
   connection: {auth_url: 'http://s3', user_name: hunter2-id, password: hunter2-key}}
)" + more;
}

}  // namespace

TEST_CASE("a manifest's memory is what FfDL would have given") {
  const auto [written, given] = GENERATE(table<std::string, std::string>({{"16384MB", "16Gi"},
                                                                          {"16Gb", "16000Mi"},
                                                                          {"16GiB", "17180Mi"},
                                                                          {"1000MiB", "1049Mi"},
                                                                          {"0GB", "12Gi"},
                                                                          {"16Gi", "512Mi"}}));
  check_conversion({.file = ffdl_manifest("memory: " + written),
                    .job = "{roles: {chief: {replicas: 1, cpu: '5', memory: " + given + "}}}",
                    .message = written == "16Gi" ? "memory is ignored" : ""});
}

TEST_CASE("a manifest's buckets and command reach the job, and its keys do not") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = ffdl_manifest(""),
       .job = "{image: 'tensorflow/tensorflow:1.5', jobDir: 's3://out', env: {DATA_DIR: /mnt/data/in}}",
       .command = "\na   b bash",
       .message = "give --source FOLDER"},
      {.file = ffdl_manifest(""), .flags = {"--backend=azure-ml"}, .message = "--map s3://in=LOCATION"},
      {.file = ffdl_manifest(""), .flags = {"--job-dir=gs://b"}, .command = "RESULT_DIR=\"$TRAIN_JOB_DIR\""},
      {.file = ffdl_manifest("storage: 1GB"), .flags = {"--backend=ffdl"}, .job = "{overlay: {storage: 1GB}}"},
      {.file = ffdl_manifest("", "horovod"), .message = "horovod needs MPI", .is_refused = true},
      {.file = ffdl_manifest("gpu: 1"), .message = "did you mean gpus?", .is_refused = true},
  })));
}

}  // namespace train::cli
