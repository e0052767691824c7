#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/kubeflow/render.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::kubeflow {
namespace {

using k8s::PodGroup;

struct Form {
  const k8s::Kind* kind;
  const char* specs_key;
  const char* container;
  int port;
};

Form form_of(Framework framework) {
  switch (framework) {
    case Framework::pytorch: return {&k8s::kPyTorchJob, "pytorchReplicaSpecs", "pytorch", 23456};
    case Framework::jax: return {&k8s::kJaxJob, "jaxReplicaSpecs", "jax", 6666};
    case Framework::xgboost: return {&k8s::kXgboostJob, "xgbReplicaSpecs", "xgboost", 9999};
    default: return {&k8s::kTfJob, "tfReplicaSpecs", "tensorflow", kRendezvousPort};
  }
}

// Each group is named as its replica type.
std::vector<PodGroup> groups_of(const JobSpec& spec, const k8s::Kind& kind) {
  auto groups = k8s::group_per_role(spec);
  const bool has_chief = spec.roles.contains(RoleKind::chief);
  const auto names = Strings{kind != k8s::kTfJob || spec.tf_master ? "Master" : "Chief", "Worker", "PS", "Evaluator"};
  for (auto& group : groups) {
    group.name = names.at(static_cast<std::size_t>(group.role));
    if (kind != k8s::kTfJob && group.role > RoleKind::worker) {
      throw usage_error(fmt::format("a {} has no {} replicas", kind.name, name_of(group.role)),
                        "use --backend kubernetes");
    }
  }
  // Without a Master, the operator waits for every pod.
  if (kind == k8s::kJaxJob || (kind == k8s::kPyTorchJob && spec.success == SuccessRule::all)) {
    if (!k8s::has_one_pod_shape(spec)) {
      throw usage_error(
          fmt::format("this {} has only workers, so its roles cannot differ in size, image or program", kind.name),
          "use --backend kubernetes");
    }
    return {k8s::single_group(spec, "Worker")};
  }
  if (kind == k8s::kXgboostJob && !has_chief) {  // it must have a Master
    const int others = groups[0].pods - 1;
    groups = {{"Master", RoleKind::worker, 0, 1}};
    if (others > 0) groups.push_back({"Worker", RoleKind::worker, 1, others});
  }
  return groups;
}

Value run_policy(const JobSpec& spec) {
  // By default parameter servers run on for ever. "Running" keeps a failed pod, and so its log.
  // The operator fails a job once its restarts reach the limit, and reads 0 as "at the first".
  Value policy =
      Map{{"cleanPodPolicy", "Running"}, {"backoffLimit", spec.max_restarts > 0 ? spec.max_restarts + 1 : 0}};
  if (spec.max_run_time) policy.set("activeDeadlineSeconds", spec.max_run_time->count());
  if (spec.ttl) policy.set("ttlSecondsAfterFinished", spec.ttl->count());
  return policy;
}

void note_differences(const JobSpec& spec, const k8s::Layout& layout, Notices& notices) {
  const auto kind = layout.kind->name;
  const bool several = replica_count(spec) > 1;
  const bool ends_with_first = layout.groups[0].name != "Worker";
  if (several && spec.success && ends_with_first != (spec.success == SuccessRule::chief)) {
    notices.ignored(fmt::format("--success is ignored: this {} ends when {}", kind,
                                ends_with_first ? "its chief does" : "all its workers do"));
  } else if (several && ends_with_first && success_rule(spec) == SuccessRule::all) {
    notices.note(fmt::format("a {} ends when rank 0 does, and the other ranks are then stopped{}", kind,
                             *layout.kind == k8s::kPyTorchJob ? "; --success all waits for them" : ""));
  }
  if (several && spec.max_restarts > 0) {
    notices.ignored(
        fmt::format("a {} restarts only the replica that failed; --backend kubernetes restarts them together", kind));
  }
  for (const auto& name : several ? framework_variable_names() : Strings()) {
    if (spec.env.contains(name))
      notices.warn(fmt::format("the operator may set {} too, and its value then wins", name));
  }
  if (spec.spot)
    notices.note(fmt::format("a {} replaces an evicted pod, but fails if the pod is first reported as failed", kind));
  if (!spec.queue.empty()) {
    notices.warn(fmt::format(
        "Kueue 0.19 and later ignore a {} unless its integration is turned on, and the job then skips the queue",
        kind));
  }
}

}  // namespace

const k8s::Kind& operator_kind(Framework framework) { return *form_of(framework).kind; }

Plan render_operator_job(const Job& job, const SettingValues& settings) {
  const auto& spec = job.spec;
  const auto form = form_of(spec.framework);
  const auto name = dns_name(spec.name);
  k8s::Rendering rendering(job, settings,
                           {.kind = form.kind,
                            .groups = groups_of(spec, *form.kind),
                            .container = form.container,
                            .index_field = fmt::format("metadata.labels['{}']", k8s::kReplicaIndex),
                            .host = [&](const PodGroup& group, int,
                                        int pod) { return fmt::format("{}-{}-{}", name, lower(group.name), pod); },
                            .rendezvous_port = form.port});
  Value body = Map{{"runPolicy", run_policy(spec)}};
  if (*form.kind == k8s::kTfJob && !spec.roles.contains(RoleKind::chief)) body.set("successPolicy", "AllWorkers");
  for (const auto& group : rendering.layout().groups) {
    auto pod_template = rendering.pod_template(group);
    pod_template.slot("spec").erase("restartPolicy");  // the operator would overwrite it, with a warning
    body.slot(form.specs_key)
        .set(group.name, Map{{"replicas", group.pods},
                             {"restartPolicy", spec.max_restarts > 0 ? "OnFailure" : "Never"},
                             {"template", pod_template}});
  }
  note_differences(spec, rendering.layout(), rendering.notices());
  for (const auto* setting : {&kRelease, &kRuntime}) {
    if (settings.has(*setting))
      rendering.notices().ignored(fmt::format("--{} is ignored: it is for --kubeflow-api v2", setting->name));
  }
  return rendering.finish(std::move(body));
}

}  // namespace train::kubeflow
