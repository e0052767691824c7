#include "cli/gcloud/resource.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/gcloud/trial_resources.hpp"
#include "cli/output/column.hpp"
#include "core/base/digest.hpp"
#include "core/base/unicode.hpp"
#include "core/catalog/provider.hpp"

namespace train::cli {
namespace {

constexpr const char* kTuningCollection = "hyperparameterTuningJobs";
// As many as Vertex AI's own IDs have.
constexpr std::size_t kIdDigits = 19;

// Scripts may have stored it, so it must not change between releases.
std::string made_up_id(const std::string& job_name) {
  constexpr std::size_t kHashDigits = 14;  // 16^14 is below 10^18
  const auto hash = std::stoull(sha256_hex(job_name).substr(0, kHashDigits), nullptr, 16);
  return fmt::format("1{:0{}}", hash, kIdDigits - 1);
}

// Google's APIs leave out a field that has no value.
void set_time(Value& resource, std::string_view key, const std::optional<Time>& time) {
  if (time) resource.set(key, format_time(*time));
}

// https://cloud.google.com/vertex-ai/docs/reference/rest/v1/JobState
std::string custom_job_state(State state) {
  return "JOB_STATE_" + (state == State::preparing ? "PENDING" : name_of(state));
}

// A google.rpc.Status, which only a job that failed or was cancelled has.
Value custom_job_error(const JobStatus& job) {
  constexpr int kCancelledCode = 1;
  constexpr int kInvalidArgumentCode = 3;
  if (job.state == State::cancelled) return Map{{"code", kCancelledCode}, {"message", "CANCELED"}};
  if (job.state == State::failed) return Map{{"code", kInvalidArgumentCode}, {"message", job.reason}};
  return {};
}

// master-replica-0 or workerpool0-0, for chief-0. A name that is no replica's, such as "service", stays.
std::string task_name(ResourceKind kind, std::string_view replica) {
  const auto [role, index] = cut(replica, "-");
  if (!contains(role_names(), role)) return printable(replica);
  if (kind != ResourceKind::training_job) {
    return fmt::format("{}-{}", cluster_spec_pool_name(static_cast<int>(parse_role(role))), index);
  }
  return fmt::format("{}-replica-{}", role == "chief" ? "master" : role, index);
}

}  // namespace

std::string ResourceName::text() const {
  return fmt::format("projects/{}/locations/{}/{}/{}", project, region, is_search ? kTuningCollection : "customJobs",
                     id);
}

std::optional<ResourceName> parse_resource_name(const std::string& text) {
  const auto parts = split(text, "/");
  const bool has_form = parts.size() == 6 && parts[0] == "projects" && parts[2] == "locations" &&
                        (parts[4] == "customJobs" || parts[4] == kTuningCollection);
  if (!has_form || contains(parts, "")) return std::nullopt;
  return ResourceName{
      .project = parts[1], .region = parts[3], .id = parts[5], .is_search = parts[4] == kTuningCollection};
}

ResourceName resource_name_of(const JobStatus& job, const std::string& project, const std::string& region) {
  if (auto own = parse_resource_name(job.native_id)) return *own;
  return {.project = project, .region = region, .id = made_up_id(job.name), .is_search = job.search != nullptr};
}

bool is_made_up_id(const std::string& text) {
  return text.size() == kIdDigits && text.starts_with("10") && std::ranges::all_of(text, is_digit);
}

const Strings& resource_fields(ResourceKind kind) {
  static const Strings kTrainingJob{"createTime", "endTime",   "errorMessage", "jobId",
                                    "labels",     "startTime", "state",        "trainingOutput"};
  static const Strings kCustomJob{"createTime", "displayName", "endTime", "error",     "labels",
                                  "name",       "startTime",   "state",   "updateTime"};
  static const auto kTuningJob = [] {
    auto fields = kCustomJob;
    append(fields, {"maxTrialCount", "parallelTrialCount", "studySpec", "trials"});
    return fields;
  }();
  if (kind == ResourceKind::tuning_job) return kTuningJob;
  return kind == ResourceKind::custom_job ? kCustomJob : kTrainingJob;
}

Value training_job_resource(const JobStatus& job) {
  Value resource = Map{{"jobId", job.name}, {"state", name_of(job.state)}};
  set_time(resource, "createTime", job.create_time);
  set_time(resource, "startTime", job.start_time);
  set_time(resource, "endTime", job.end_time);
  resource.set_unless_empty("labels", job.labels);
  if (job.state == State::failed) resource.set_unless_empty("errorMessage", job.reason);
  if (job.search) resource.set("trainingOutput", training_output(*job.search));
  return resource;
}

Value custom_job_resource(const JobStatus& job, const ResourceName& name) {
  Value resource = Map{{"name", name.text()}, {"displayName", job.name}, {"state", custom_job_state(job.state)}};
  set_time(resource, "createTime", job.create_time);
  set_time(resource, "startTime", job.start_time);
  set_time(resource, "endTime", job.end_time);
  set_time(resource, "updateTime", std::max({job.create_time, job.start_time, job.end_time}));
  resource.set_unless_empty("labels", job.labels);
  resource.set_unless_empty("error", custom_job_error(job));
  if (job.search) add_tuning_fields(resource, *job.search);
  return resource;
}

std::string log_columns(ResourceKind kind, const LogLine& line, Time now) {
  const auto time = format_in_zone(line.time.value_or(now), "%Y-%m-%d %H:%M:%S %z", TimeZone::local);
  // A search's replica is called trial-3, or trial-3/worker-1. AI Platform has a column for that number.
  constexpr std::string_view kTrial = "trial-";
  std::string replica(line.replica);
  std::string trial;
  if (replica.starts_with(kTrial)) std::tie(trial, replica) = cut(replica.substr(kTrial.size()), "/");
  if (!trial.empty() && replica.empty()) replica = "chief-0";
  const auto trial_column = kind == ResourceKind::training_job ? trial + "\t" : "";
  // The severity is always the same, because a replica's stdout and stderr are one stream.
  return fmt::format("INFO\t{}\t{}\t{}", time, task_name(kind, replica), trial_column);
}

}  // namespace train::cli
