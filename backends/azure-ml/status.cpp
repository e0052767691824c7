#include "backends/azure-ml/status.hpp"

#include <algorithm>
#include <map>

#include "backends/azure-ml/limits.hpp"
#include "backends/azure-ml/record.hpp"
#include "backends/common/azure/log_files.hpp"
#include "backends/common/job_metadata.hpp"
#include "backends/common/replica_states.hpp"

namespace train::azure_ml {
namespace {

std::string metadata_property(std::size_t piece) { return piece == 0 ? "train" : "train_" + std::to_string(piece + 1); }

std::string metadata_of(const Value& resource) {
  const auto& properties = resource["properties"]["properties"];
  std::string metadata;
  for (std::size_t piece = 0; properties.has(metadata_property(piece)); ++piece) {
    metadata += properties[metadata_property(piece)].text();
  }
  return metadata;
}

// The one number in a log file's name, or 0.
std::int64_t number_among(const Strings& words) {
  for (const auto& word : words) {
    const auto number = to_integer(word);
    if (number) return *number;
  }
  return 0;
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

Value metadata_properties(const std::string& metadata) {
  // The metadata is percent-encoded, so a cut cannot fall within a character.
  Value properties;
  for (std::size_t piece = 0; piece * kMaxValueLength < metadata.size(); ++piece) {
    properties.set(metadata_property(piece), metadata.substr(piece * kMaxValueLength, kMaxValueLength));
  }
  return properties;
}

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
  read_record(resource, *job);
  return job;
}

std::int64_t read_processes_per_node(const Value& resource) {
  const auto recorded = to_integer(metadata_value(metadata_of(resource), kProcessesKey));
  return std::max<std::int64_t>(1, recorded.value_or(1));
}

std::string replica_of_log_file(const std::string& file_name, const JobStatus& job, std::int64_t processes_per_node) {
  const auto words = split(file_name.substr(0, file_name.rfind('.')), "_");
  // PyTorch's files are numbered by process. TensorFlow's are numbered by node, which has at most one process of a
  // kind.
  const auto number = number_among(words);
  const auto position = contains(words, "node") ? number : number / processes_per_node;

  return azure::replica_at(job, /*is_parameter_server=*/contains(words, "ps"), position);
}

}  // namespace train::azure_ml
