#include "backends/common/kubernetes/render/batch_jobs.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::k8s {
namespace {

// Beyond this, a template for each pod makes the JobSet too large to store.
constexpr int kMostSingleGroups = 32;

bool runs_entrypoint(const JobSpec& spec, const PodGroup& group) {
  return program_of(spec, group.role).is_entrypoint();
}

Value job_spec(Rendering& rendering, const JobSpec& spec, const PodGroup& group, bool indexed, int retries) {
  Value job;
  if (indexed) job = Map{{"completionMode", "Indexed"}, {"completions", group.pods}, {"parallelism", group.pods}};
  job.set("backoffLimit", retries);
  if (spec.max_run_time) job.set("activeDeadlineSeconds", spec.max_run_time->count());
  if (spec.spot) {
    const Value evicted = Map{{"type", "DisruptionTarget"}, {"status", "True"}};
    job.slot("podFailurePolicy").slot("rules").push(Map{{"action", "Ignore"}, {"onPodConditions", List(1, evicted)}});
  }
  job.set("template", rendering.pod_template(group));
  return job;
}

// The ranks that must succeed, as "0-2,5". Empty if that is all of them.
std::string deciding_ranks(const JobSpec& spec) {
  Strings ranges;
  for (const auto& [kind, role] : spec.roles) {
    const int first = first_rank(spec, kind);
    if (!decides_success(spec, kind)) continue;
    ranges.push_back(role.replicas == 1 ? std::to_string(first)
                                        : fmt::format("{}-{}", first, first + role.replicas - 1));
  }
  return ranges.size() == spec.roles.size() ? "" : join(ranges, ",");
}

Plan render_job(const Job& job, const SettingValues& settings, const BatchOptions& options) {
  const auto& spec = job.spec;
  const auto name = dns_name(spec.name);
  const auto group = single_group(spec, "");
  const bool indexed = group.pods > 1;
  Rendering rendering(job, settings,
                      {.kind = &kJob,
                       .groups = {group},
                       .index_field = annotation_field(kCompletionIndex),
                       .host = [&](const PodGroup&, int, int pod) { return fmt::format("{0}-{1}.{0}", name, pod); },
                       .adjust = options.adjust});
  auto body = job_spec(rendering, spec, group, indexed, spec.max_restarts);
  if (indexed) {
    body.slot("template").slot("spec").set("subdomain", name);
    rendering.add_headless_service();
  }
  if (const auto ranks = deciding_ranks(spec); !ranks.empty()) {
    body.slot("successPolicy").slot("rules").push(Map{{"succeededIndexes", ranks}});
  }
  if (spec.ttl) body.set("ttlSecondsAfterFinished", spec.ttl->count());
  if (prefers_job_set(spec)) {
    rendering.notices().ignored("a Job restarts only the replica that failed; restarting them together takes a JobSet");
  }
  return rendering.finish(std::move(body));
}

std::vector<PodGroup> job_set_groups(const JobSpec& spec, int slices) {
  if (slices > 1 || (spec.tpu && has_one_pod_shape(spec))) {
    // GKE knows the hosts of a slice by their being one Job.
    auto group = single_group(spec, "slice");
    group.pods /= slices;
    group.jobs = slices;
    return {group};
  }
  std::vector<PodGroup> groups;
  for (const auto& group : group_per_role(spec)) {
    if (!runs_entrypoint(spec, group) || group.first_rank == 0 || group.pods == 1 || group.pods > kMostSingleGroups) {
      groups.push_back(group);
      continue;
    }
    // A template for each pod lets an entrypoint have its rank as plain text.
    for (int index = 0; index < group.pods; ++index) {
      groups.push_back({fmt::format("{}{}", group.name, index), group.role, group.first_rank + index});
    }
  }
  return groups;
}

Plan render_job_set(const Job& job, const SettingValues& settings, const BatchOptions& options) {
  const auto& spec = job.spec;
  const auto name = dns_name(spec.name);
  const auto host = [&](const PodGroup& group, int index, int pod) {
    auto own = fmt::format("{}-{}-{}-{}", name, group.name, index, pod);
    if (own.size() > 57)
      throw usage_error("the job's name is too long for a JobSet of this size", "shorten it to 32 characters");
    return own + "." + name;
  };
  Rendering rendering(job, settings,
                      {.kind = &kJobSet,
                       .groups = job_set_groups(spec, options.slices),
                       .index_field = annotation_field(kCompletionIndex),
                       .host = host,
                       .adjust = options.adjust});
  Value jobs;
  Strings deciding;
  for (const auto& group : rendering.layout().groups) {
    const Value job_template = Map{{"spec", job_spec(rendering, spec, group, true, 0)}};
    jobs.push(Map{{"name", group.name}, {"replicas", group.jobs}, {"template", job_template}});
    if (decides_success(spec, group.role)) deciding.push_back(group.name);
  }
  if (spec.max_run_time && spec.max_restarts > 0)
    rendering.notices().warn("in a JobSet, --max-run-time counts anew after each restart");
  if (spec.success == SuccessRule::chief && replica_count(spec) > 1 && rendering.layout().groups.size() == 1) {
    rendering.notices().ignored("--success is ignored: a JobSet of TPU slices ends when all their hosts do");
  }
  // The deadline is --max-run-time or a cancel, and neither calls for a restart.
  const Value deadline_is_final =
      Map{{"name", "deadline"}, {"action", "FailJobSet"}, {"onJobFailureReasons", Strings{"DeadlineExceeded"}}};
  Value body = Map{{"network", Map{{"enableDNSHostnames", true}, {"publishNotReadyAddresses", true}}},
                   {"successPolicy", Map{{"operator", "All"}, {"targetReplicatedJobs", deciding}}},
                   {"failurePolicy", Map{{"maxRestarts", spec.max_restarts}, {"rules", List(1, deadline_is_final)}}}};
  if (spec.ttl) body.set("ttlSecondsAfterFinished", spec.ttl->count());
  body.set("replicatedJobs", std::move(jobs));
  return rendering.finish(std::move(body), options.job_set_annotations);
}

}  // namespace

std::string needs_job_set(const JobSpec& spec) {
  if (spec.tpu) return spec.tpu->slices > 1 ? "it spans several TPU slices" : "";
  if (!has_one_pod_shape(spec)) return "its roles differ in size, image or program";
  if (spec.roles.size() > 1 && runs_entrypoint(spec, single_group(spec, ""))) {
    return "an image's own entrypoint cannot be told its role in a Job";
  }
  return {};
}

bool prefers_job_set(const JobSpec& spec) { return spec.max_restarts > 0 && replica_count(spec) > 1; }

Plan render_batch(const Job& job, const SettingValues& settings, const BatchOptions& options) {
  const auto need = needs_job_set(job.spec);
  const auto workload = settings.get(kWorkload, need.empty() && !prefers_job_set(job.spec) ? "job" : "jobset");
  if (workload == "jobset") return render_job_set(job, settings, options);
  if (!need.empty())
    throw usage_error("--workload job cannot run this job: " + need, "leave the flag out to get a JobSet");
  return render_job(job, settings, options);
}

}  // namespace train::k8s
