#include "unit/support/native.hpp"
#include "unit/support/testing.hpp"

namespace train::cli {
namespace {

std::string job_json(const std::string& properties, int nodes = 1) {
  return "properties: {nodeCount: " + std::to_string(nodes) + ", " + properties + "}";
}

std::string custom_job_json(const std::string& properties) {
  return job_json("customToolkitSettings: {commandLine: a}, " + properties);
}

}  // namespace

TEST_CASE("each toolkit gives its roles and its command") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = job_json("tensorFlowSettings: {pythonScriptFilePath: a.py, masterCommandLineArgs: -m, "
                        "parameterServerCommandLineArgs: -p}",
                        2),
       .job = "{framework: tensorflow, roles: {worker: {replicas: 2}, ps: {replicas: 1}}}",
       .command = "  ps-*) python \"a.py\" -p ;;\n  *) python \"a.py\" -m ;;"},
      {.file = job_json("pyTorchSettings: {pythonScriptFilePath: a.py, communicationBackend: Gloo}", 2),
       .job = "{framework: pytorch, success: all}",
       .command = "AZ_BATCHAI_PYTORCH_BACKEND=gloo"},
      {.file = job_json("CntkSettings: {configFilePath: $X/a b, commandLineArgs: c=1}"),
       .command = "cntk configFile=\"$X/a b\" c=1"},
      {.file = job_json("customToolkitSettings: {commandLine: a}", 3),
       .job = "{roles: {chief: {replicas: 1}}}",
       .message = "one node only"},
      {.file = job_json("chainerSettings: {pythonScriptFilePath: a.py}", 2),
       .message = "needs MPI",
       .is_refused = true},
      {.file = custom_job_json("caffeSettings: {}"), .message = "keep one toolkit", .is_refused = true},
  })));
}

TEST_CASE("a job.json's storage and settings reach the job, and its keys do not") {
  check_conversion(GENERATE(values<Conversion>({
      {.file = custom_job_json(
           "stdOutErrPathPrefix: $AZ_BATCHAI_JOB_MOUNT_ROOT/d/logs, mountVolumes: {azureBlobFileSystems: "
           "[{accountName: a, containerName: c, relativeMountPath: d, credentials: {accountKey: hunter2}}]}"),
       .job = "{jobDir: /mnt/batch/job/d/logs, mounts: [{source: 'https://a.blob.core.windows.net/c', path: "
              "/mnt/batch/job/d}]}",
       .message = "credentials is ignored"},
      {.file = custom_job_json("inputDirectories: [{id: X, path: '${AZ_BATCHAI_MOUNT_ROOT}/afs/x'}]"),
       .message = "--map '$AZ_BATCHAI_MOUNT_ROOT/afs=LOCATION'"},
      {.file = custom_job_json("constraints: {maxWallClockTime: P1DT30M}, secrets: [{name: S, value: hunter2}]"),
       .job = "{maxRunTime: 1d30m, secrets: [S]}"},
      {.file = custom_job_json("containerSettings: {imageSourceRegistry: {serverUrl: r.io, image: i}}"),
       .job = "{image: r.io/i}"},
      {.file = custom_job_json("constraints: {maxWallClockTime: P1M}"),
       .message = "is not a duration",
       .is_refused = true},
  })));
}

}  // namespace train::cli
