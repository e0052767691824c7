#include "core/spec/spec_file.hpp"

#include "core/document/document.hpp"
#include "core/document/json.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

// Every key, in the order that digests hash.
constexpr const char* kFullJobFile = R"(
apiVersion: train/v1
name: a
framework: pytorch
image: i
executorImage: true
runtimeVersion: "2.1"
pythonVersion: "3.7"
module: m
args: [x]
jobDir: gs://b/out
passJobDir: false
vertexOutputVariables: true
tfMaster: true
nprocPerNode: 2
code:
  packagePath: p
  packages: [w.whl]
  source: s
  requirements: r.txt
  setup: make
  files: [{path: f, replaces: "gs://b/f"}]
stagingBucket: gs://b/staging
env: {A: b}
secrets: [B, C=store/key]
labels: {k: v}
roles:
  chief:
    replicas: 1
    machineType: n1-standard-8
    cpu: "2"
    memory: 4Gi
    accelerator: {type: nvidia-tesla-t4, count: 2}
    bootDisk: {type: pd-ssd, sizeGb: 200}
    image: j
    command: [torchrun, t.py]
    args: []
    env: {D: e}
    google: {gpuPartitionSize: 1g.10gb}
  worker: {replicas: 2, entrypoint: true}
tpu: {type: v5litepod-8, topology: 2x4, chipsPerHost: 4, slices: 2, tfVersion: "2.1"}
mounts: [{source: "gs://b/d", path: /d, readOnly: true, secret: s}]
map: {"gs://a": "gs://b"}
storageSecret: s
scratch: [{size: 1Gi, path: /s}]
spot: true
maxRestarts: 3
maxRunTime: 1h
gracePeriod: 30s
ttl: 2h
success: all
queue: q
overlay: {a: b}
region: r
google: {serviceAccount: s, maxWaitTime: 60s, models: [m], priority: 5, disableRetries: true}
)";

// Reads the files in turn into one spec, and writes that as JSON.
std::string rewritten(const Strings& files) {
  JobSpec spec;
  for (const auto& file : files) {
    const auto document = parse_document(file, "job.yaml");
    read_spec(Field(document, "job.yaml"), spec);
  }
  return to_json(write_spec(spec));
}

std::string job_file(const std::string& rest) { return "apiVersion: train/v1\nname: a\n" + rest; }

std::string as_json(const std::string& file) { return to_json(parse_document(file, "expected.yaml")); }

}  // namespace

TEST_CASE("a job file is written back with every key in its place") {
  CHECK(rewritten({kFullJobFile}) == as_json(kFullJobFile));
}

TEST_CASE("a job file is written in one form, without its defaults") {
  const StringMap written_form{
      {"spot: false\nmaxRestarts: 0\nframework: none\nentrypoint: true\noverlay: {}", ""},
      {"x-anchors: [a]\njob_dir: /out", "jobDir: /out"},
      {"code: {files: [f]}", "code: {files: [{path: f}]}"},
      {"roles: {chief: {machineType: standard_gpu}}",
       "roles: {chief: {replicas: 1, machineType: n1-standard-8, accelerator: {type: nvidia-tesla-k80, count: 1}}}"},
      {"google: {flexStart: false, maxWaitTime: 1h, network: net}", "google: {network: net, maxWaitTime: 3600s}"},
  };
  for (const auto& [given, written] : written_form) CHECK(rewritten({job_file(given)}) == as_json(job_file(written)));
}

TEST_CASE("a second job file adds to maps and mounts, and replaces the rest") {
  const auto first = job_file("args: [a]\nenv: {A: a, B: a}\nmounts: [{source: a, path: /a}, {source: a, path: /b}]");
  const auto second = job_file("args: [b]\nenv: {B: b}\nmounts: [{source: b, path: /b}]");
  CHECK(rewritten({first, second}) ==
        as_json(job_file("args: [b]\nenv: {A: a, B: b}\nmounts: [{source: a, path: /a}, {source: b, path: /b}]")));
}

TEST_CASE("a mistake in a job file is reported with its line") {
  const StringMap error_of_text{
      {"jobDri: x", "did you mean jobDir?"},
      {"executorImag: true", "did you mean executorImage?"},
      {"roles: {workr: {}}", "did you mean worker?"},
      {"google: {netwrk: n}", "did you mean network?"},
      {"roles: {chief: {google: {lustreMount: []}}}", "did you mean lustreMounts?"},
      {"roles: {chief: {module: m, shell: s}}", "a second program is given"},
      {"roles: {chief: {accelerator: {type: t5}}}", "unknown GPU type 't5'"},
      {"secrets: [A=value]", "expected the SECRET/KEY"},
      {"mounts: [{path: /d}]", "source"},
  };
  for (const auto& row : error_of_text) {
    const auto error = refusal([&] { rewritten({job_file(row.first)}); });
    CAPTURE(error, row.second);
    CHECK(error.starts_with("job.yaml:3"));
    CHECK(contains(error, row.second));
  }
}

TEST_CASE("a job file of another version is refused before its keys are checked") {
  CHECK(refusal([] {
          rewritten({"newKey: 1\napiVersion: train/v2"});
        }).ends_with("this train reads train/v1, not 'train/v2' | a newer train may have written this file"));
  CHECK(contains(refusal([] { rewritten({"name: a"}); }), "apiVersion"));
}

}  // namespace train
