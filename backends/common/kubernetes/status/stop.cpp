#include "backends/common/kubernetes/status/stop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/diagnosis.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "core/os/real_clock.hpp"
#include "core/os/signals.hpp"

namespace train::k8s {
namespace {

// A deadline rather than `suspend`: a suspended job never ends, so it never reaches its time to live.
Value past_deadline() { return Map{{"activeDeadlineSeconds", 1}}; }

// A JobSet has no deadline of its own. False if it has no Jobs to give one to.
bool end_child_jobs(Api& api, const Value& job_set) {
  if (is_suspended(job_set)) return false;
  auto children = api.try_list(kJob, {{"labelSelector", fmt::format("{}={}", kJobSetName, name_of_object(job_set))}})
                      .value_or(List());
  std::erase_if(children, [&](const Value& child) {
    return !belongs_to(child, job_set) || !true_condition(child, "Failed").is_null();
  });
  for (const auto& child : children) api.patch(kJob, child, Map{{"spec", past_deadline()}});
  return !children.empty();
}

// Otherwise Kueue would admit a suspended job again.
void leave_queue(Api& api, const Value& job) {
  const auto [kind, workloads] = kueue_workloads(api, job);
  for (const auto& workload : workloads) {
    try {
      api.patch(kind, workload, Map{{"spec", Map{{"active", false}}}});
    } catch (const ApiError& error) {
      if (!error.hidden()) throw;
      api.context().reporter.warn(
          "Kueue may still admit the job, as you may not change its workload; `train delete` ends that");
    }
  }
}

}  // namespace

void stop_job(Api& api, const Value& job, const std::string& failure) {
  const auto& kind = kind_of(job);
  Value changes;
  if (annotation(job, kStoppedAt).empty()) {
    auto& marks = changes.slot("metadata").slot("annotations");
    marks.set(kStoppedAt, format_time(real_clock().now()));
    marks.set_if(kFailure, failure);
  }
  if (kind == kJobSet) api.patch(kind, job, changes);  // the mark must be there before the JobSet fails
  const bool suspend = kind == kTrainJob || (kind == kJobSet && !end_child_jobs(api, job));
  if (suspend) {
    changes.set("spec", Map{{"suspend", true}});
  } else if (kind != kJobSet) {
    changes.set("spec", kind == kJob ? past_deadline() : Map{{"runPolicy", past_deadline()}});
  }
  if (changes.has("spec")) api.patch(kind, job, changes);
  if ((suspend || is_suspended(job)) && !label(job, kQueueLabel).empty()) leave_queue(api, job);
}

void delete_job(Api& api, const Value& job) {
  api.remove(kind_of(job), job);
  // The garbage collector would do this too, but only in its own time.
  for (const auto& entry : split(annotation(job, kObjects), ",")) {
    const auto parts = split(entry, "/");
    const auto* kind = parts.size() == 2 ? find_kind(parts[0]) : nullptr;
    if (!kind) continue;
    try {
      const auto object = api.get(*kind, parts[1], true);
      if (!object || label(*object, kJobLabel) != name_of_object(job) || label(*object, kManagedBy) != "train")
        continue;
      const auto& owner = (*object)["metadata"]["ownerReferences"].first();
      if (owner.is_null() || owner["uid"].text() == uid_of(job)) api.remove(*kind, *object);
    } catch (const ApiError& error) {
      if (!error.hidden()) throw;
    }
  }
  const Deadline timeout(real_clock(), Seconds(60));
  for (Milliseconds pause(20); !timeout.passed(); pause = std::min(pause * 2, Milliseconds(500))) {
    auto pods = api.try_list(kPod, pod_selector(job)).value_or(List());
    // A pod that nothing owns will not go with the job.
    std::erase_if(
        pods, [&](const Value& pod) { return !belongs_to(pod, job) || pod["metadata"]["ownerReferences"].empty(); });
    if (pods.empty() || api.get(kind_of(job), name_of_object(job), true)) return;
    real_clock().sleep(pause);
  }
  api.context().reporter.warn(fmt::format("some pods of job {} are still stopping", annotation(job, kName)));
}

}  // namespace train::k8s
