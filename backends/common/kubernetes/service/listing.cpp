#include "backends/common/kubernetes/service/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/status/culprit.hpp"
#include "backends/common/kubernetes/status/job_status.hpp"
#include "backends/common/kubernetes/status/replica_status.hpp"
#include "backends/common/kubernetes/status/wait_causes.hpp"
#include "backends/common/launcher_failure.hpp"

namespace train::k8s {
namespace {

std::string managed_by_train_selector() { return fmt::format("{}=train", kManagedByLabel); }

// The kind and the name of a job's object.
using JobKey = std::pair<std::string, std::string>;

// Pods that have succeeded are most of them, and their job's object says enough.
std::map<JobKey, List> telling_pods_by_job(Api& api) {
  const StringMap query{{"labelSelector", managed_by_train_selector()}, {"fieldSelector", "status.phase!=Succeeded"}};
  auto pods = api.try_list(kPod, query).value_or(List());

  std::map<JobKey, List> by_job;
  for (auto& pod : pods) {
    const JobKey job{label(pod, kKindLabel), label(pod, kJobLabel)};
    by_job[job].push_back(std::move(pod));
  }
  return by_job;
}

// Trainer 2.0, which alone has podSpecOverrides, neither puts our labels on pods nor reports that they run.
bool hides_its_progress(const Value& job) { return job["spec"].has("podSpecOverrides") && !is_finished(job); }

// A cluster lists a namespace that does not exist as an empty one.
void warn_of_missing_namespace(Api& api) {
  const auto& name = api.access().name_space;
  auto& reporter = api.context().reporter;
  try {
    if (api.get(kNamespaceKind, name, /*metadata_only=*/true)) return;
    reporter.warn(fmt::format("the namespace {} does not exist; choose another with --namespace", name));
  } catch (const Error& error) {
    // Few users may read namespaces, and listing jobs must not require it.
    if (!error.is_from_service()) throw;
    reporter.debug(error.what());
  }
}

struct ListedJob {
  JobStatus status;
  // It has failed, and its logs or other objects may tell more about why.
  bool has_deeper_cause = false;
};

// As much of a diagnosis as takes no further request.
void explain_from_pods(const Pods& pods, JobStatus& status) {
  static const List kUnknownNodes;
  for (const auto* pod : pods) {
    const auto replica = is_pod_pending(*pod) ? replica_name_of(*pod, status) : std::nullopt;
    if (!replica) continue;
    const auto cause = is_pod_scheduled(*pod) ? cause_in_container_states(*pod)
                                              : cause_of_no_node(*pod, []() -> const List& { return kUnknownNodes; });
    if (!cause) continue;
    status.reason = *replica + ": " + cause->reason;
    return;
  }
}

ListedJob read_listed_job(Api& api, const Value& object, const Pods& pods) {
  ListedJob job{.status = read_overview(object, pods)};
  auto& status = job.status;
  if (status.state == State::failed && failed_by_replica(object, pods)) {
    // In these cases find_culprit sends no request.
    const bool is_self_contained = first_failure(status) && (kind_of(object) == kJob || is_operator_job(object));
    if (is_self_contained) find_culprit(api, object, pods, {}, status);

    const auto* culprit = first_failure(status);
    const bool may_be_launcher = culprit && culprit->exit_code == kLauncherExitCode;
    job.has_deeper_cause = !is_self_contained || may_be_launcher;
    if (may_be_launcher) {
      for (auto& replica : status.replicas) suspect_launcher_failure(replica);
      blame_failed_replicas(status);
    }
  }
  if (is_waiting(status.state)) explain_from_pods(pods, status);
  // Those whose pods were not read would be wrong.
  status.replicas.clear();
  return job;
}

void look_up_deeper_causes(std::vector<ListedJob>& jobs, const StatusLookup& look_up) {
  constexpr int kMaxLookups = 10;
  std::ranges::sort(jobs, std::greater(), [](const ListedJob& job) { return job.status.create_time; });

  int lookups = 0;
  for (auto& job : jobs) {
    if (!job.has_deeper_cause) continue;
    if (lookups == kMaxLookups) return;
    ++lookups;
    try {
      const auto whole = look_up(job.status.name);
      if (!whole || whole->instance != job.status.instance) continue;
      job.status.reason = whole->reason;
      job.status.advice = whole->advice;
    } catch (const Error& error) {
      // The list is right without it.
      if (!error.is_from_service()) throw;
      return;
    }
  }
}

}  // namespace

List visible_pods_of(Api& api, const Value& job) {
  auto pods = api.try_list(kPod, pod_selector(job)).value_or(List());
  std::erase_if(pods, [&](const Value& pod) { return !belongs_to(pod, job); });
  return pods;
}

std::vector<JobStatus> list_jobs(Api& api, const std::vector<const Kind*>& kinds, const StatusLookup& look_up) {
  auto pods_by_job = telling_pods_by_job(api);
  std::vector<ListedJob> jobs;
  std::size_t forbidden_kinds = 0;

  for (const auto* kind : kinds) {
    const auto add_job = [&](const Value& object) {
      if (!is_our_job(object)) return;
      auto& pods = pods_by_job[JobKey(kind->name, name_of_object(object))];
      std::erase_if(pods, [&](const Value& pod) { return !belongs_to(pod, object); });
      if (hides_its_progress(object)) pods = visible_pods_of(api, object);
      jobs.push_back(read_listed_job(api, object, pointers_to(pods)));
    };
    try {
      // Pod templates are most of the reply, and a list does not need them.
      api.list(*kind, {{"labelSelector", managed_by_train_selector()}}, add_job, {"template"});
    } catch (const ApiError& error) {
      // A kind may be missing or forbidden, as long as not all of them are forbidden.
      if (error.status() == 403) ++forbidden_kinds;
      if (!error.is_forbidden_or_missing() || forbidden_kinds == kinds.size()) throw;
    }
  }
  if (jobs.empty()) warn_of_missing_namespace(api);
  look_up_deeper_causes(jobs, look_up);

  std::vector<JobStatus> statuses;
  statuses.reserve(jobs.size());
  for (auto& job : jobs) statuses.push_back(std::move(job.status));
  return statuses;
}

}  // namespace train::k8s
