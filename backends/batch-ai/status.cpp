#include "backends/batch-ai/status.hpp"

#include "backends/common/azure/client.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "core/base/digest.hpp"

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

  // Parameter servers and the other replicas are numbered separately.
  const bool wants_parameter_server = contains(words, "ps");
  Strings candidates;
  for (const auto& each : job.replicas) {
    const bool is_parameter_server = each.replica.role == RoleKind::ps;
    if (is_parameter_server == wants_parameter_server) candidates.push_back(each.replica.name());
  }
  return azure::replica_at(candidates, to_integer(words.back()).value_or(0));
}

}  // namespace train::batch_ai
