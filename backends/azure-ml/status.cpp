#include "backends/azure-ml/status.hpp"

#include <algorithm>
#include <map>

#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/replica_states.hpp"

namespace train::azure_ml {
namespace {

const std::string& metadata_of(const Value& resource) {
  return resource["properties"]["properties"][kMetadataProperty].text();
}

// NotStarted, Queued, Paused and Unknown count as queued, as does any status that the service may add.
State state_of(const std::string& status) {
  static const std::map<std::string, State> kStates{
      {"Preparing", State::preparing},
      {"Provisioning", State::preparing},
      {"Starting", State::preparing},
      {"Running", State::running},
      {"Finalizing", State::running},
      {"NotResponding", State::running},
      {"CancelRequested", State::cancelling},
      {"Completed", State::succeeded},
      {"Failed", State::failed},
      {"Canceled", State::cancelled},
  };
  return kStates.contains(status) ? kStates.at(status) : State::queued;
}

}  // namespace

std::optional<JobStatus> read_status(const Value& resource) {
  auto job = status_from_metadata(metadata_of(resource));
  if (!job) return std::nullopt;

  const auto& properties = resource["properties"];
  const auto& created_at = resource["systemData"]["createdAt"].text();
  job->native_id = resource["name"].text();
  job->instance = created_at;
  job->create_time = parse_time(created_at);
  job->link = properties["services"]["Studio"]["endpoint"].text();

  const auto& status = properties["status"].text();
  job->state = state_of(status);
  if (status == "NotResponding" || status == "Paused") job->reason = "Azure ML reports it as " + status;
  infer_replica_states(*job);
  return job;
}

std::int64_t read_processes_per_node(const Value& resource) {
  const auto recorded = to_integer(metadata_value(metadata_of(resource), kProcessesKey));
  return std::max<std::int64_t>(1, recorded.value_or(1));
}

std::string replica_of_log_file(const std::string& file_name, const JobStatus& job, std::int64_t processes_per_node) {
  const auto words = split(file_name.substr(0, file_name.rfind('.')), "_");
  const auto process_number = to_integer(words.back()).value_or(0);

  // Parameter servers' files are numbered by themselves.
  const bool is_parameter_server = contains(words, "ps");
  Strings candidates;
  for (const auto& each : job.replicas) {
    if (!is_parameter_server || each.replica.role == RoleKind::ps) candidates.push_back(each.replica.name());
  }
  return azure::replica_at(candidates, process_number / processes_per_node);
}

}  // namespace train::azure_ml
