#include "backends/common/kubernetes/status/events.hpp"

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"

namespace train::k8s {
namespace {

// The start of 1970 if the field is absent.
Time time_in(const Value& field) { return parse_time(field.text()).value_or(Time()); }

Time time_of_creation(const Value& object) { return time_in(object["metadata"]["creationTimestamp"]); }

Strings replicated_job_names(const Value& job) {
  Strings names;
  // A TrainJob's are in its runtime. Until its status lists them, assume those that Trainer defines.
  if (kind_of(job) == kTrainJob) names = {"node", "launcher", "dataset-initializer", "model-initializer"};
  for (const auto& entry : job["status"]["jobsStatus"].items()) names.push_back(entry["name"].text());
  for (const auto& entry : job["spec"]["replicatedJobs"].items()) names.push_back(entry["name"].text());
  return names;
}

// JobSet names a Job JOBSET-REPLICATEDJOB-INDEX.
bool is_name_of_child_job(const std::string& name, const Value& job) {
  return std::ranges::any_of(replicated_job_names(job), [&](const std::string& replicated_job) {
    const auto prefix = name_of_object(job) + "-" + replicated_job + "-";
    return name.starts_with(prefix) && to_integer(name.substr(prefix.size())).has_value();
  });
}

}  // namespace

// The core API writes the two timestamps, in whole seconds. events.k8s.io writes eventTime and series, in microseconds.
Time first_seen(const Value& event) {
  return time_in(event[event.has("firstTimestamp") ? "firstTimestamp" : "eventTime"]);
}

Time last_seen(const Value& event) {
  return std::max(
      {time_in(event["lastTimestamp"]), time_in(event["eventTime"]), time_in(event["series"]["lastObservedTime"])});
}

List newest_first(List events) {
  // Most times are in whole seconds. Within one, the names put an object's events oldest first.
  std::ranges::reverse(events);
  std::ranges::stable_sort(events, std::greater(), last_seen);
  return events;
}

bool has_child_jobs(const Value& job) { return kind_of(job) == kJobSet || kind_of(job) == kTrainJob; }

bool is_about_job(const Value& event, const Value& job) {
  const auto& subject = event["involvedObject"];
  const auto& kind = subject["kind"].text();
  if (kind == kind_of(job).name) return subject["uid"].text() == uid_of(job);

  // Events outlive their objects, so an older one is about an earlier job of this name.
  if (!has_child_jobs(job) || last_seen(event) < time_of_creation(job)) return false;
  if (kind == kJobSet.name) return subject["name"].text() == name_of_object(job);
  return kind == kJob.name && is_name_of_child_job(subject["name"].text(), job);
}

bool has_created_pod_since(const Value& event, const Pods& pods) {
  const auto& subject = event["involvedObject"]["name"].text();
  return std::ranges::any_of(pods, [&](const Value* pod) {
    const bool is_subjects_pod = !(*pod)["metadata"]["ownerReferences"].find("name", subject).is_null();
    return is_subjects_pod && time_of_creation(*pod) > last_seen(event);
  });
}

}  // namespace train::k8s
