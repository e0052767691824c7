#include "backends/kubeflow/operator_job.hpp"

#include <fmt/format.h>

#include <vector>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/plan_builder.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::kubeflow {
namespace {

using k8s::PodGroup;

// The replica types that more than one kind has.
constexpr const char* kMaster = "Master";
constexpr const char* kWorker = "Worker";

// What the operator expects of one kind of job.
struct OperatorSchema {
  const k8s::Kind* kind;
  const char* replica_specs_key;
  const char* container;
  int rendezvous_port;
};

OperatorSchema schema_for(Framework framework) {
  switch (framework) {
    case Framework::pytorch:
      return {.kind = &k8s::kPyTorchJob,
              .replica_specs_key = "pytorchReplicaSpecs",
              .container = "pytorch",
              .rendezvous_port = 23456};
    case Framework::jax:
      return {
          .kind = &k8s::kJaxJob, .replica_specs_key = "jaxReplicaSpecs", .container = "jax", .rendezvous_port = 6666};
    case Framework::xgboost:
      return {.kind = &k8s::kXgboostJob,
              .replica_specs_key = "xgbReplicaSpecs",
              .container = "xgboost",
              .rendezvous_port = 9999};
    default:
      return {.kind = &k8s::kTfJob,
              .replica_specs_key = "tfReplicaSpecs",
              .container = "tensorflow",
              .rendezvous_port = kRendezvousPort};
  }
}

// Throws for a role that `kind` does not have.
std::string replica_type(RoleKind role, const JobSpec& spec, const k8s::Kind& kind) {
  const bool is_tf_job = kind == k8s::kTfJob;
  if (role == RoleKind::chief) return is_tf_job && !spec.tf_master ? "Chief" : kMaster;
  if (role == RoleKind::worker) return kWorker;
  if (!is_tf_job) {
    throw usage_error(fmt::format("a {} has no {} replicas", kind.name, name_of(role)), "use --backend kubernetes");
  }
  return role == RoleKind::ps ? "PS" : "Evaluator";
}

std::vector<PodGroup> only_workers(const JobSpec& spec, const k8s::Kind& kind) {
  if (!k8s::has_one_pod_shape(spec)) {
    throw usage_error(
        fmt::format("this {} has only workers, so its roles cannot differ in size, image or program", kind.name),
        "use --backend kubernetes");
  }
  return {k8s::single_group(spec, kWorker)};
}

std::vector<PodGroup> first_worker_as_master(int workers) {
  std::vector<PodGroup> groups;
  groups.push_back({.name = kMaster, .role = RoleKind::worker, .first_rank = 0, .pods = 1});
  if (workers > 1) groups.push_back({.name = kWorker, .role = RoleKind::worker, .first_rank = 1, .pods = workers - 1});
  return groups;
}

// One group for each replica type, and named after it.
std::vector<PodGroup> replica_groups(const JobSpec& spec, const k8s::Kind& kind) {
  auto groups = k8s::group_per_role(spec);
  for (auto& group : groups) group.name = replica_type(group.role, spec, kind);

  // A JAXJob cannot have a Master. A PyTorchJob without one waits for every pod.
  const bool has_no_master = kind == k8s::kJaxJob || (kind == k8s::kPyTorchJob && spec.success == SuccessRule::all);
  if (has_no_master) return only_workers(spec, kind);

  // An XGBoostJob must have a Master.
  const bool lacks_master = kind == k8s::kXgboostJob && !spec.roles.contains(RoleKind::chief);
  if (lacks_master) return first_worker_as_master(replica_count(spec));
  return groups;
}

Value run_policy(const JobSpec& spec) {
  // The operator fails a job once its restarts reach the limit, and reads 0 as "at the first restart".
  const int backoff_limit = spec.max_restarts > 0 ? spec.max_restarts + 1 : 0;
  // By default parameter servers run forever. "Running" deletes them, and keeps a failed pod and so its log.
  Value policy = Map{{"cleanPodPolicy", "Running"}, {"backoffLimit", backoff_limit}};
  if (spec.max_run_time) policy.set("activeDeadlineSeconds", spec.max_run_time->count());
  if (spec.ttl) policy.set("ttlSecondsAfterFinished", spec.ttl->count());
  return policy;
}

Value replica_spec(k8s::PlanBuilder& builder, const JobSpec& spec, const PodGroup& group) {
  auto pod_template = builder.pod_template(group);
  // The operator would overwrite it, with a warning.
  pod_template.slot("spec").erase("restartPolicy");
  return Map{{"replicas", group.pods},
             {"restartPolicy", spec.max_restarts > 0 ? "OnFailure" : "Never"},
             {"template", pod_template}};
}

void note_when_job_ends(const JobSpec& spec, const k8s::Layout& layout, Notices& notices) {
  const auto& kind = *layout.kind;
  const auto operators_rule = layout.groups[0].name == kWorker ? SuccessRule::all : SuccessRule::chief;
  const bool ends_with_chief = operators_rule == SuccessRule::chief;

  if (spec.success && *spec.success != operators_rule) {
    const char* when = ends_with_chief ? "its chief does" : "all its workers do";
    notices.ignored(fmt::format("--success is ignored: this {} ends when {}", kind.name, when));
  } else if (ends_with_chief && success_rule(spec) == SuccessRule::all) {
    const char* remedy = kind == k8s::kPyTorchJob ? "; --success all waits for them" : "";
    notices.note(fmt::format("a {} ends when rank 0 does, and the other ranks are then stopped{}", kind.name, remedy));
  }
}

void note_multi_replica_limits(const JobSpec& spec, const k8s::Layout& layout, Notices& notices) {
  note_when_job_ends(spec, layout, notices);
  if (spec.max_restarts > 0) {
    notices.ignored(fmt::format(
        "a {} restarts only the replica that failed; --backend kubernetes restarts them together", layout.kind->name));
  }
  for (const auto& name : framework_variable_names()) {
    if (!spec.env.contains(name)) continue;
    notices.warn(fmt::format("the operator may set {} too, and its value then wins", name));
  }
}

void note_operator_limits(const JobSpec& spec, const Settings& settings, const k8s::Layout& layout, Notices& notices) {
  const auto kind = layout.kind->name;
  if (replica_count(spec) > 1) note_multi_replica_limits(spec, layout, notices);
  if (spec.spot) {
    notices.note(fmt::format("a {} replaces an evicted pod, but fails if the pod is first reported as failed", kind));
  }
  if (!spec.queue.empty()) {
    notices.warn(fmt::format(
        "Kueue 0.19 and later ignore a {} unless its integration is turned on, and the job then skips the queue",
        kind));
  }
  if (settings.release) notices.ignored("--trainer-release is ignored: it is for --kubeflow-api v2");
  if (settings.runtime) notices.ignored("--trainer-runtime is ignored: it is for --kubeflow-api v2");
}

}  // namespace

const k8s::Kind& operator_kind(Framework framework) { return *schema_for(framework).kind; }

Plan render_operator_job(const Job& job, const Settings& settings, const k8s::Facts& facts) {
  const auto& spec = job.spec;
  const auto schema = schema_for(spec.framework);
  const auto name = dns_name(spec.name);
  // The operator creates a Service of this name for each pod.
  const auto host_name = [&](const PodGroup& group, int, int pod_index) {
    return fmt::format("{}-{}-{}", name, lower(group.name), pod_index);
  };
  k8s::PlanBuilder builder(job, settings.common, facts,
                           {.kind = schema.kind,
                            .groups = replica_groups(spec, *schema.kind),
                            .container = schema.container,
                            .index_field = k8s::label_field(k8s::kReplicaIndex),
                            .host_name = host_name,
                            .rendezvous_port = schema.rendezvous_port});

  Value body = Map{{"runPolicy", run_policy(spec)}};
  // By default a TFJob without a chief ends with its first worker.
  if (*schema.kind == k8s::kTfJob && !spec.roles.contains(RoleKind::chief)) body.set("successPolicy", "AllWorkers");
  for (const auto& group : builder.layout().groups) {
    body.slot(schema.replica_specs_key).set(group.name, replica_spec(builder, spec, group));
  }

  note_operator_limits(spec, settings, builder.layout(), builder.notices());
  return builder.finish(std::move(body));
}

}  // namespace train::kubeflow
