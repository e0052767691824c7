#include "core/submit/prepare.hpp"

#include "core/base/redaction.hpp"
#include "core/os/paths.hpp"
#include "unit/support/rendering.hpp"
#include "unit/support/sandbox.hpp"
#include "unit/support/testing.hpp"

namespace train {
namespace {

constexpr const char* kPackageJob = R"(
name: b
image: i
module: trainer.task
code: {packagePath: trainer}
args: [--epochs, "5"]
jobDir: pvc://out/b
labels: {team: x}
roles: {chief: {}, worker: {replicas: 2, accelerator: {type: nvidia-tesla-k80, count: 1}}}
)";
constexpr const char* kScriptJob = "name: c\nimage: i\nscript: task.py\ncode: {files: [conf.yaml]}\n";

// A project, and a backend that supports everything but retired GPUs.
struct PrepareFixture {
  PrepareFixture() {
    sandbox.write("trainer/__init__.py", "");
    sandbox.write("trainer/task.py", "print(1)\n");
    sandbox.write("task.py", "print(1)\n");
    sandbox.write("conf.yaml", "input: pvc://data/train\n");
    for (const auto& info : features()) backend.capabilities[info.feature] = {Support::yes};
    backend.capabilities.erase(Feature::retired_gpus);
  }

  Job prepare(const std::string& job_file, const PrepareOptions& options = {}) {
    Notices notices;
    auto job = prepare_job(spec_from_yaml(job_file), backend, settings, options, notices);
    Recorder reporter;
    notices.flush(reporter, false);
    messages = join(reporter.lines, "\n");
    return job;
  }

  Sandbox sandbox;
  BackendInfo backend{.name = "x", .data = {.mountable = {Uri::Kind::pvc}}};
  StringMap settings;
  // Those of the last job.
  std::string messages;
};

const File* archive_file_of(const Job& job) { return job.archive ? job.archive->file.get() : nullptr; }

}  // namespace

// Jobs carry these values, which release 0.1.0 gave them, so they may never change.
TEST_CASE_METHOD(PrepareFixture, "the digest of a job with code is the released one") {
  CHECK(prepare(kPackageJob).identity.digest == "v1-19021ddb515f80fc106712947339536a");
  CHECK(prepare(kScriptJob).identity.digest == "v1-691a824ef370791542b1fef2966db817");
}

TEST_CASE_METHOD(PrepareFixture, "a prepared job has the replica's view, and keeps the user's") {
  const auto job = prepare(kPackageJob);
  const auto gpu_of = [](const JobSpec& spec) { return spec.roles.at(RoleKind::worker).size.accelerator.type; };

  CHECK(job.spec.job_dir == "/mnt/train/pvc/out/b");
  CHECK(job.origin.spec.job_dir == "pvc://out/b");
  CHECK(job.results.value_or(Uri()).text() == "pvc://out/b");
  CHECK(gpu_of(job.spec) == "nvidia-tesla-t4");
  CHECK(gpu_of(job.origin.spec) == "nvidia-tesla-k80");
  CHECK(gpu_of(prepare(kPackageJob, {.chosen_gpus = {"nvidia-tesla-k80"}}).spec) == "nvidia-tesla-k80");
}

TEST_CASE_METHOD(PrepareFixture, "a renamed job has the identity of the same job submitted under that name") {
  settings = {{"vm-size", "large"}};
  auto job = prepare(kPackageJob);
  rename_job(job, "b-2");

  const auto expected = prepare(replace_all(kPackageJob, "name: b", "name: b-2")).identity;
  CHECK(job.spec.name == "b-2");
  CHECK(job.identity.digest == expected.digest);
  CHECK(job.identity.parts == expected.parts);
}

TEST_CASE_METHOD(PrepareFixture, "a job can reuse an earlier job's code without reading any file") {
  const auto trial = replace_all(kScriptJob, "name: c", "name: trial-2\nargs: [--lr=0.1]\njobDir: pvc://out/2");
  const auto first = prepare(kScriptJob);
  const auto packed_anew = prepare(trial);
  remove_tree("task.py");
  remove_tree("conf.yaml");

  const auto reused = prepare(trial, {.reuse_code_of = &first});
  CHECK(archive_file_of(reused) == archive_file_of(first));
  CHECK(reused.identity.digest == packed_anew.identity.digest);
  CHECK(reused.spec.job_dir == "/mnt/train/pvc/out/2");
  // Only conf.yaml names this volume.
  CHECK(mounted_path(reused.spec.mounts, parse_uri("pvc://data")) == "/mnt/train/pvc/data");

  const auto reused_again = prepare(trial, {.reuse_code_of = &reused});
  CHECK(archive_file_of(reused_again) == archive_file_of(first));
  CHECK(reused_again.spec.mounts.size() == 2);
}

TEST_CASE_METHOD(PrepareFixture, "an earlier job's code is not reused where it would be wrong") {
  const auto first = prepare(kScriptJob);
  const Strings job_files{kPackageJob, replace_all(kScriptJob, "task.py", "trainer/__init__.py"),
                          std::string(kScriptJob) + "mounts: [{source: 'pvc://data', path: /data}]"};
  for (const auto& job_file : job_files) {
    CAPTURE(job_file);
    const auto job = prepare(job_file, {.reuse_code_of = &first});
    CHECK(archive_file_of(job) != archive_file_of(first));
    CHECK(job.identity.digest == prepare(job_file).identity.digest);
  }
}

TEST_CASE_METHOD(PrepareFixture, "a job dir that cannot keep results gets a warning") {
  backend.builtin_mounts = {"/shared/"};
  const std::string lost = " is on each replica's own disk, and is deleted with it; use a bucket, a share or a --mount";
  const StringMap warnings{
      {"jobDir: out", "the job dir out" + lost},
      {"jobDir: /scratch/out", "the job dir /scratch/out" + lost},
      {"jobDir: /shared/out", ""},
      {"jobDir: gs://bucket/out",
       "the job dir gs://bucket/out is not mounted, so open() cannot write there; --save-dir DIR copies a folder to "
       "it"},
      {"jobDir: hdfs://host/out", ""},
      {"jobDir: gcs://bucket", "the job dir gcs://bucket is in no store that train knows"},
      {"jobDir: /out\noverlay: {spec: {a: b}}", ""},
      {"jobDir: /out/a\nmounts: [{source: 'pvc://v', path: /out}]", ""},
      {"jobDir: /out/a\nmounts: [{source: 'pvc://v', path: /out, readOnly: true}]",
       "the job dir /out/a is in the read-only mount of pvc://v, so the job cannot save there"},
      {"jobDir: /v/out\nmounts: [{source: 'pvc://v', path: /v, readOnly: true}, {source: 'pvc://w', path: /v/out}]",
       ""},
  };
  for (const auto& [keys, warning] : warnings) {
    CAPTURE(keys);
    prepare("name: a\nimage: i\n" + keys);
    CHECK(messages == warning);
  }
}

TEST_CASE_METHOD(PrepareFixture, "--metrics-dir is ignored only if every role runs its image's entrypoint") {
  const std::string job_file = "name: a\nimage: i\nmetricsDirs: [logs]\n";
  prepare(job_file);
  CHECK(messages.starts_with("--metrics-dir has no effect"));
  prepare(job_file + "roles: {chief: {command: [run]}}");
  CHECK(messages.empty());
}

TEST_CASE_METHOD(PrepareFixture, "a --secret is read from the environment, and from then on hidden") {
  const std::string job_file = "{name: a, image: i, secrets: [TOKEN]}";
  const auto error = [&] { return refusal([&] { prepare(job_file); }); };
  CHECK(error() == "--secret TOKEN: the variable TOKEN is not set | export it before running train");
  sandbox.set_variable("TOKEN", "");
  CHECK(error() == "--secret TOKEN: the variable TOKEN is empty | export it before running train");

  sandbox.set_variable("TOKEN", "value-of-the-token");
  CHECK(prepare(job_file, {.needs_secret_values = false}).secret_values == StringMap{{"TOKEN", ""}});
  CHECK(redact("is value-of-the-token") == "is ***");
  CHECK(prepare(job_file).secret_values == StringMap{{"TOKEN", "value-of-the-token"}});
}

}  // namespace train
