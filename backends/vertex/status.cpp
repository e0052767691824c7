#include "backends/vertex/status.hpp"

#include <fmt/format.h>

#include <map>

#include "backends/common/job_metadata.hpp"
#include "backends/common/launcher_failure.hpp"
#include "backends/common/replica_states.hpp"
#include "backends/vertex/labels.hpp"
#include "backends/vertex/pools.hpp"
#include "backends/vertex/record.hpp"
#include "backends/vertex/tuning.hpp"

namespace train::vertex {
namespace {

constexpr const char* kNoCause = "Vertex has not reported the cause";

// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/JobState
State state_of(const std::string& name) {
  static const std::map<std::string, State> kStates{
      {"PENDING", State::preparing},          {"RUNNING", State::running},       {"UPDATING", State::running},
      {"SUCCEEDED", State::succeeded},        {"FAILED", State::failed},         {"EXPIRED", State::failed},
      {"PARTIALLY_SUCCEEDED", State::failed}, {"CANCELLING", State::cancelling}, {"CANCELLED", State::cancelled},
  };
  const auto found = kStates.find(replace_all(name, "JOB_STATE_", ""));
  return found == kStates.end() ? State::queued : found->second;
}

struct TaskFailure {
  std::string task;
  int exit_code = 0;
};

// Vertex reports an exit code only in the job's error message:
// "The replica workerpool1-0 exited with a non-zero status of 7. ..."
std::optional<TaskFailure> parse_failure(const std::string& message) {
  const auto from_code = cut(message, "status of ").second;
  const auto exit_code = to_integer(from_code.substr(0, from_code.find_first_not_of("0123456789")));
  if (!exit_code) return std::nullopt;

  for (const auto& word : split(message, " ")) {
    if (word.starts_with("workerpool")) return TaskFailure{.task = word, .exit_code = static_cast<int>(*exit_code)};
  }
  return std::nullopt;
}

void mark_failed_replica(JobStatus& job) {
  const auto failure = parse_failure(job.reason);
  if (!failure) return;

  const auto name = lookup(replicas_by_task(job), failure->task);
  for (auto& status : job.replicas) {
    if (status.replica.name() != name) continue;
    status = {.replica = status.replica, .state = State::failed, .exit_code = failure->exit_code};
    suspect_launcher_failure(status);
    job.reason = describe_failure(job);
  }
}

// A task's name is what Vertex's logs and interactive shells go by.
void name_tasks(JobStatus& job) {
  StringMap task_by_replica;
  for (const auto& [task, replica] : replicas_by_task(job)) task_by_replica[replica] = task;
  for (auto& status : job.replicas) status.native_id = lookup(task_by_replica, status.replica.name());
}

std::string console_url(const Settings& settings, const std::string& id) {
  return fmt::format("https://console.cloud.google.com/vertex-ai/locations/{}/training/{}?project={}", settings.region,
                     id, settings.project);
}

}  // namespace

std::string job_id(const std::string& resource_name) { return split(resource_name, "/").back(); }

std::optional<JobStatus> read_status(const Value& custom_job, const Settings& settings) {
  if (is_tuning_job(custom_job)) {
    auto job = read_status(as_custom_job(custom_job), settings);
    if (job) job->search = std::make_shared<SearchStatus>(read_trials(custom_job, job->record));
    return job;
  }
  const auto& labels = custom_job["labels"];
  if (!labels.has(kJobLabel)) return std::nullopt;

  const auto id = job_id(custom_job["name"].text());
  JobStatus job{.name = custom_job["displayName"].text(),
                .native_id = custom_job["name"].text(),
                .instance = id,
                .identity = {.digest = labels[kDigestLabel].text()},
                .labels = user_labels(custom_job),
                .state = state_of(custom_job["state"].text()),
                .create_time = parse_time(custom_job["createTime"].text()),
                .start_time = parse_time(custom_job["startTime"].text()),
                .end_time = parse_time(custom_job["endTime"].text()),
                .link = console_url(settings, id)};
  // A cancelled job has an error too, which says only that it was cancelled.
  if (job.state != State::cancelled) job.reason = custom_job["error"]["message"].text();
  const auto& state = custom_job["state"].text();
  if (state == "JOB_STATE_FAILED" && job.reason.empty()) job.reason = kNoCause;
  // Vertex may give a start time to a job that is still waiting for its machines.
  if (state == "JOB_STATE_QUEUED" || state == "JOB_STATE_PENDING") job.start_time.reset();

  for (const auto& replica : replicas_of_label(labels[kRolesLabel].text()))
    job.replicas.push_back({.replica = replica});
  infer_replica_states(job);
  if (job.state == State::failed) mark_failed_replica(job);
  name_tasks(job);
  read_record(custom_job, job);
  return job;
}

bool lacks_cause(const JobStatus& job) { return job.reason == kNoCause; }

}  // namespace train::vertex
