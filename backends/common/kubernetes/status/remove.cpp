#include "backends/common/kubernetes/status/remove.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/pods.hpp"
#include "backends/common/kubernetes/stored_code.hpp"
#include "core/base/clock.hpp"

namespace train::k8s {
namespace {

constexpr Seconds kTimeForPodsToGo{60};
constexpr Milliseconds kFirstPollPause{20};
constexpr Milliseconds kMaxPollPause{500};

// The name alone proves nothing: someone else, or a later job, may have created an object of that name.
bool is_part_of_job(const Value& object, const Value& job) {
  // What `kubectl create` makes of a dry run has no owner.
  const auto& owner = object["metadata"]["ownerReferences"].first();
  return has_labels_of_job(object, job) && (owner.is_null() || owner["uid"].text() == uid_of(job));
}

// Those of one kind, or with a null `only_kind` all of them.
void delete_owned_objects(Api& api, const Value& job, const Kind* only_kind) {
  auto entries = split(annotation(job, kObjectsAnnotation), ",");
  if (!only_kind) {
    for (const auto& name : names_of_code_set_aside(job)) entries.push_back("ConfigMap/" + name);
  }
  for (const auto& entry : entries) {
    const auto kind_and_name = split(entry, "/");
    if (kind_and_name.size() != 2) continue;
    const auto* kind = find_kind(kind_and_name[0]);
    if (!kind || (only_kind && *kind != *only_kind)) continue;

    try {
      const auto object = api.get(*kind, kind_and_name[1], /*metadata_only=*/true);
      if (object && is_part_of_job(*object, job)) api.remove(*kind, *object);
    } catch (const ApiError& error) {
      if (!error.is_forbidden_or_missing()) throw;
    }
  }
}

bool has_pods_to_wait_for(Api& api, const Value& job) {
  const auto pods = api.try_list(kPod, pod_selector(job)).value_or(List());
  // A pod that nothing owns will not be deleted with the job.
  const bool any_left = std::ranges::any_of(
      pods, [&](const Value& pod) { return belongs_to(pod, job) && !pod["metadata"]["ownerReferences"].empty(); });
  if (!any_left) return false;

  // If a job of this name exists again, the pods may be its own, and would never go.
  const bool name_is_in_use = api.get(kind_of(job), name_of_object(job), /*metadata_only=*/true).has_value();
  return !name_is_in_use;
}

void wait_for_pods_to_go(Api& api, const Value& job) {
  auto& clock = api.context().clock;
  const Deadline timeout(clock, kTimeForPodsToGo);
  auto pause = kFirstPollPause;
  while (!timeout.passed()) {
    if (!has_pods_to_wait_for(api, job)) return;
    clock.sleep(pause);
    pause = std::min(pause * 2, kMaxPollPause);
  }
  api.context().reporter.warn(fmt::format("some pods of job {} are still stopping", annotation(job, kNameAnnotation)));
}

const Value& time_to_live(const Value& job) {
  const auto& policy = is_operator_job(job) ? job["spec"]["runPolicy"] : job["spec"];
  return policy["ttlSecondsAfterFinished"];
}

// Of a JobSet, or of an operator's job.
Value first_pod_template(const Value& job) {
  for (const auto& [key, replica_specs] : job["spec"].members()) {
    if (!key.ends_with("ReplicaSpecs") || replica_specs.empty()) continue;
    return replica_specs.members().front().second["template"];
  }
  return job["spec"]["replicatedJobs"].first()["template"]["spec"]["template"];
}

// A Job that needs no pod completes at once, and is then deleted by its own time to live.
Value timer_job(const Value& job) {
  constexpr std::size_t kUidCharacters = 8;
  const auto& name = name_of_object(job);
  const Value metadata = Map{{"name", fmt::format("{}-ttl-{}", name, uid_of(job).substr(0, kUidCharacters))},
                             {"labels", Map{{kManagedByLabel, "train"}, {kJobLabel, name}}}};
  // It must have a template, and the cluster's policies have accepted this one.
  auto pod_template = first_pod_template(job);
  pod_template.slot("spec").set("restartPolicy", "Never");
  const Value spec = Map{{"completions", 0},
                         {"parallelism", 0},
                         {"ttlSecondsAfterFinished", time_to_live(job)},
                         {"template", pod_template}};
  return Map{{"apiVersion", kJob.api_version}, {"kind", kJob.name}, {"metadata", metadata}, {"spec", spec}};
}

// The garbage collector deletes an object along with its owner.
void hand_over_to_timer(Api& api, const Value& job, const Value& timer) {
  const auto& name = name_of_object(timer);
  const auto owner = reference_to_owner(timer);

  // Listed among the job's objects, so that `delete_job` deletes it too.
  auto objects = split(annotation(job, kObjectsAnnotation), ",");
  std::erase(objects, "");
  objects.push_back("Job/" + name);
  const Value metadata =
      Map{{"ownerReferences", List(1, owner)}, {"annotations", Map{{kObjectsAnnotation, join(objects, ",")}}}};
  api.patch(kind_of(job), job, Map{{"metadata", metadata}});
}

}  // namespace

void delete_job(Api& api, const Value& job) {
  api.remove(kind_of(job), job);
  // The garbage collector would do this too, but only in its own time.
  delete_owned_objects(api, job, /*only_kind=*/nullptr);
  wait_for_pods_to_go(api, job);
}

void delete_job_code(Api& api, const Value& job) {
  set_code_aside(api, job);
  delete_owned_objects(api, job, &kConfigMap);
}

void delete_after_ttl(Api& api, const Value& job) {
  // An owner of its own, such as a workflow, decides when it goes.
  if (time_to_live(job).is_null() || !job["metadata"]["ownerReferences"].empty()) return;

  try {
    const auto wanted = timer_job(job);
    auto timer = api.create(kJob, wanted);
    if (!timer) timer = api.get(kJob, name_of_object(wanted));
    if (timer) hand_over_to_timer(api, job, *timer);
  } catch (const ApiError& error) {
    if (error.kind() != ErrorKind::rejected) throw;
    api.context().reporter.warn(
        fmt::format("--ttl will not remove the job, but `train delete` does: {}", error.what()));
  }
}

}  // namespace train::k8s
