#include "backends/batch-ai/status.hpp"

#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/stored_record.hpp"
#include "core/base/digest.hpp"
#include "core/os/paths.hpp"

namespace train::batch_ai {
namespace {

const std::string& metadata_of(const Value& resource) {
  return resource["properties"]["environmentVariables"].find("name", kMetadataVariable)["value"].text();
}

State state_of(const Value& properties) {
  // This state is about setting the job up, and the other about running it.
  if (lower(properties["provisioningState"].text()) == "failed") return State::failed;

  const auto execution_state = lower(properties["executionState"].text());
  if (execution_state == "running") return State::running;
  if (execution_state == "terminating") return State::cancelling;
  if (execution_state == "succeeded") return State::succeeded;
  if (execution_state == "failed") return State::failed;
  return State::queued;
}

std::string failure_reason(const Value& execution) {
  Strings errors;
  for (const auto& error : execution["errors"].items()) errors.push_back(azure::describe_error(error));
  if (errors.empty() && execution.has("exitCode")) return "it exited with code " + execution["exitCode"].text();
  return join(errors, "; ");
}

// For a job whose record names no job dir. Empty if it cannot be told.
std::string output_folder_of(const Value& resource) {
  const auto& job = resource["properties"];
  const auto home = try_parse_uri(metadata_value(metadata_of(resource), kHomeKey));
  if (!home || !home->is_azure()) return "";

  // A job dir in a mount is not among the variables, but in the command.
  const auto& variable = job["environmentVariables"].find("name", "TRAIN_JOB_DIR");
  if (!variable.is_null()) {
    const auto& job_dir = variable["value"].text();
    if (!job_dir.empty()) return job_dir_in_store(cut_query(job_dir).first);
    // $AZ_BATCHAI_OUTPUT_DEFAULT is in this folder.
    const auto& segment = job["jobOutputDirectoryPathSegment"].text();
    return segment.empty() ? "" : home->child(segment).text();
  }

  // The logs' folder shows where the home's share is mounted.
  const auto& logs = job["stdOutErrPathPrefix"].text();
  if (!logs.ends_with(home->path)) return "";
  const auto mount = trim_trailing(logs.substr(0, logs.size() - home->path.size()), '/');
  const auto path = path_below(mount, job["outputDirectories"].first()["pathPrefix"].text());
  return path ? home->root().child(*path).text() : "";
}

}  // namespace

std::optional<JobStatus> read_status(const Value& resource) {
  auto job = status_from_metadata(metadata_of(resource));
  if (!job) return std::nullopt;

  const auto& properties = resource["properties"];
  const auto& execution = properties["executionInfo"];
  job->native_id = resource["name"].text();
  job->instance = read_instance(resource);
  job->create_time = parse_time(properties["creationTime"].text());
  job->start_time = parse_time(execution["startTime"].text());
  job->end_time = parse_time(execution["endTime"].text());

  job->state = state_of(properties);
  if (job->state == State::failed) job->reason = failure_reason(execution);
  if (job->state == State::queued) job->reason = "waiting for nodes in the cluster";

  set_stored_record(*job, properties["environmentVariables"].find("name", kRecordVariable)["value"].text());
  if (job->job_dir.empty()) job->job_dir = output_folder_of(resource);
  return job;
}

const std::string& read_instance(const Value& resource) { return resource["properties"]["creationTime"].text(); }

// Every release must find the markers of the others, so this name must never change.
Uri stop_marker_of(const Value& resource) {
  constexpr std::size_t kHashDigits = 16;
  // Resource Manager ignores the case of an ID, and does not always return the same.
  const auto hash = sha256_hex(lower(resource["id"].text() + read_instance(resource)));
  const auto home = parse_uri(metadata_value(metadata_of(resource), kHomeKey));
  return home.child("packages/stopped-" + hash.substr(0, kHashDigits));
}

std::string replica_of_log_file(const std::string& file_name, const JobStatus& job) {
  if (contains(file_name, "job_prep")) return kSetupLog;
  const auto words = split(file_name.substr(0, file_name.rfind('.')), "-");

  return azure::replica_at(job, /*is_parameter_server=*/contains(words, "ps"), to_integer(words.back()).value_or(0));
}

}  // namespace train::batch_ai
