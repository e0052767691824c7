#include "backends/common/kubernetes/render/batch_jobs.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/container.hpp"
#include "backends/common/kubernetes/render/limit_warnings.hpp"
#include "backends/common/kubernetes/render/plan_builder.hpp"
#include "backends/common/kubernetes/render/run_time_limit.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

// Beyond this, a template for each pod makes the JobSet too large to store.
constexpr int kMaxSinglePodGroups = 32;
// A pod's name is its host name, a dash and five random characters, and must fit in a DNS label's 63.
constexpr std::size_t kMaxJobSetHostNameLength = 57;

bool runs_entrypoint(const JobSpec& spec, RoleKind role) { return program_of(spec, role).is_entrypoint(); }

struct JobPolicy {
  // Whether each pod gets an index, and a host name made from it.
  bool indexed = true;
  int backoff_limit = 0;
};

Value on_eviction(const char* action) {
  const Value evicted = Map{{"type", "DisruptionTarget"}, {"status", "True"}};
  return Map{{"rules", List(1, Map{{"action", action}, {"onPodConditions", List(1, evicted)}})}};
}

// The `spec` of one Job, alone or in a JobSet. https://kubernetes.io/docs/concepts/workloads/controllers/job/
Value batch_job_spec(PlanBuilder& builder, const JobSpec& spec, const PodGroup& group, const JobPolicy& policy) {
  Value job;
  if (policy.indexed) {
    job.set("completionMode", "Indexed");
    job.set("completions", group.pods);
    job.set("parallelism", group.pods);
  }
  job.set("backoffLimit", policy.backoff_limit);

  auto pod_template = builder.pod_template(group);
  if (spec.spot) {
    // An eviction does not count against the backoff limit.
    job.set("podFailurePolicy", on_eviction("Ignore"));
  } else if (policy.indexed && spec.max_restarts == 0 && is_supervised(pod_template)) {
    // The Job fails either way, but with a rule its condition names the pod, which an eviction deletes. Under any
    // rule, an evicted pod that exits 0 counts as finished, which only the launcher prevents. And the Job waits for
    // the pod to end, which on a lost node would hold up a restart.
    job.set("podFailurePolicy", on_eviction("FailJob"));
  } else if (group.pods > 1) {
    warn_of_unnamed_evictions(builder.notices());
  }
  job.set("template", std::move(pod_template));
  limit_run_time(job, spec, /*stands_alone=*/*builder.layout().kind == kJob);
  return job;
}

// The ranks that must succeed, as "0-2,5". Empty if that is all of them.
std::string ranks_that_must_succeed(const JobSpec& spec) {
  Strings ranges;
  for (const auto& [kind, role] : spec.roles) {
    if (!decides_success(spec, kind)) continue;
    const int first = first_rank(spec, kind);
    const int last = first + role.replicas - 1;
    ranges.push_back(first == last ? std::to_string(first) : fmt::format("{}-{}", first, last));
  }
  return ranges.size() == spec.roles.size() ? "" : join(ranges, ",");
}

Plan render_job(const Job& job, const Settings& settings, const Facts& facts, const BatchOptions& options) {
  const auto& spec = job.spec;
  const auto name = dns_name(spec.name);
  const auto group = single_group(spec, "");
  const auto host_name = [&](const PodGroup&, int, int pod_index) {
    return fmt::format("{0}-{1}.{0}", name, pod_index);
  };
  PlanBuilder builder(job, settings, facts,
                      {.kind = &kJob,
                       .groups = {group},
                       .index_field = annotation_field(kCompletionIndex),
                       .host_name = host_name,
                       .customize_pod = options.customize_pod});

  const bool indexed = group.pods > 1;
  auto body = batch_job_spec(builder, spec, group, {.indexed = indexed, .backoff_limit = spec.max_restarts});
  if (indexed) {
    body.slot("template").slot("spec").set("subdomain", name);
    builder.add_headless_service();
  }

  const auto ranks = ranks_that_must_succeed(spec);
  if (!ranks.empty()) body.slot("successPolicy").slot("rules").push(Map{{"succeededIndexes", ranks}});
  if (spec.ttl) body.set("ttlSecondsAfterFinished", spec.ttl->count());

  warn_of_queue_limits(spec, builder.notices());
  if (prefers_job_set(spec)) {
    builder.notices().ignored(
        "a Job restarts only the replica that failed; restarting them together requires a JobSet");
  }
  return builder.finish(std::move(body));
}

// An entrypoint has no launcher to add its group's first rank to its index. With a template for each pod, it gets its
// rank as plain text.
bool needs_template_per_pod(const JobSpec& spec, const PodGroup& group) {
  const bool rank_differs_from_index = group.first_rank > 0 && group.pods > 1;
  return runs_entrypoint(spec, group.role) && rank_differs_from_index && group.pods <= kMaxSinglePodGroups;
}

std::vector<PodGroup> job_set_groups(const JobSpec& spec, int slices) {
  if (slices > 1 || (spec.tpu && has_one_pod_shape(spec))) {
    // GKE takes the pods of one Job to be the hosts of one slice.
    auto group = single_group(spec, "slice");
    group.pods /= slices;
    group.jobs = slices;
    return {group};
  }

  std::vector<PodGroup> groups;
  for (const auto& group : group_per_role(spec)) {
    if (!needs_template_per_pod(spec, group)) {
      groups.push_back(group);
      continue;
    }
    for (int index = 0; index < group.pods; ++index) {
      groups.push_back(
          {.name = fmt::format("{}{}", group.name, index), .role = group.role, .first_rank = group.first_rank + index});
    }
  }
  return groups;
}

std::string job_set_host_name(const std::string& job_set, const PodGroup& group, int job_index, int pod_index) {
  const auto host = fmt::format("{}-{}-{}-{}", job_set, group.name, job_index, pod_index);
  if (host.size() > kMaxJobSetHostNameLength) {
    throw usage_error("the job's name is too long for a JobSet of this size", "shorten it to 32 characters");
  }
  return host + "." + job_set;
}

Value job_set_failure_policy(const JobSpec& spec) {
  // The deadline is --max-run-time or a cancel, and neither calls for a restart.
  const Value deadline_is_final =
      Map{{"name", "deadline"}, {"action", "FailJobSet"}, {"onJobFailureReasons", Strings{"DeadlineExceeded"}}};
  return Map{{"maxRestarts", spec.max_restarts}, {"rules", List(1, deadline_is_final)}};
}

void note_job_set_limits(const JobSpec& spec, const Layout& layout, Notices& notices) {
  if (spec.max_run_time && spec.max_restarts > 0) {
    notices.warn("in a JobSet, --max-run-time starts again after each restart");
  }
  warn_of_queue_limits(spec, notices);
  // A JobSet's success can depend on a whole group, but not on one pod in it.
  const bool chief_shares_its_group = replica_count(spec) > 1 && layout.groups.size() == 1;
  if (spec.success == SuccessRule::chief && chief_shares_its_group) {
    notices.ignored("--success is ignored: a JobSet of TPU slices ends when all their hosts do");
  }
}

// https://jobset.sigs.k8s.io/docs/reference/jobset.v1alpha2/
Plan render_job_set(const Job& job, const Settings& settings, const Facts& facts, const BatchOptions& options) {
  const auto& spec = job.spec;
  const auto name = dns_name(spec.name);
  const auto host_name = [&](const PodGroup& group, int job_index, int pod_index) {
    return job_set_host_name(name, group, job_index, pod_index);
  };
  PlanBuilder builder(job, settings, facts,
                      {.kind = &kJobSet,
                       .groups = job_set_groups(spec, options.slices),
                       .index_field = annotation_field(kCompletionIndex),
                       .host_name = host_name,
                       .customize_pod = options.customize_pod});

  Value replicated_jobs;
  Strings must_succeed;
  for (const auto& group : builder.layout().groups) {
    // The Jobs do not retry: the JobSet restarts all of them together.
    const auto job_spec = batch_job_spec(builder, spec, group, {.indexed = true, .backoff_limit = 0});
    replicated_jobs.push(Map{{"name", group.name}, {"replicas", group.jobs}, {"template", Map{{"spec", job_spec}}}});
    if (decides_success(spec, group.role)) must_succeed.push_back(group.name);
  }

  Value body = Map{{"network", Map{{"enableDNSHostnames", true}, {"publishNotReadyAddresses", true}}},
                   {"successPolicy", Map{{"operator", "All"}, {"targetReplicatedJobs", must_succeed}}},
                   {"failurePolicy", job_set_failure_policy(spec)}};
  if (spec.ttl) body.set("ttlSecondsAfterFinished", spec.ttl->count());
  body.set("replicatedJobs", std::move(replicated_jobs));

  note_job_set_limits(spec, builder.layout(), builder.notices());
  return builder.finish(std::move(body), options.job_set_annotations);
}

Workload choose_workload(const JobSpec& spec, const Facts& facts, const BatchOptions& options) {
  if (facts.needs_job_set_to_end) return Workload::job_set;
  const auto reason = why_job_set_is_required(spec);
  if (reason && options.workload == Workload::job) {
    throw usage_error("--workload job cannot run this job: " + *reason, "leave the flag out to get a JobSet");
  }
  if (options.workload) return *options.workload;

  const bool uses_job_set = reason || (prefers_job_set(spec) && facts.has_job_set);
  return uses_job_set ? Workload::job_set : Workload::job;
}

}  // namespace

std::optional<std::string> why_job_set_is_required(const JobSpec& spec) {
  if (spec.tpu) {
    if (spec.tpu->slices > 1) return "it spans several TPU slices";
    return std::nullopt;
  }
  if (!has_one_pod_shape(spec)) return "its roles differ in size, image or program";
  if (spec.roles.size() > 1 && runs_entrypoint(spec, spec.roles.begin()->first)) {
    return "an image's own entrypoint cannot be told its role in a Job";
  }
  return std::nullopt;
}

bool prefers_job_set(const JobSpec& spec) { return spec.max_restarts > 0 && replica_count(spec) > 1; }

Plan render_batch(const Job& job, const Settings& settings, const Facts& facts, const BatchOptions& options) {
  if (choose_workload(job.spec, facts, options) == Workload::job_set)
    return render_job_set(job, settings, facts, options);
  return render_job(job, settings, facts, options);
}

}  // namespace train::k8s
