#include "backends/kubeflow/operator_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/container.hpp"
#include "backends/common/kubernetes/render/limit_warnings.hpp"
#include "backends/common/kubernetes/render/plan_builder.hpp"
#include "backends/kubeflow/restart_policy.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::kubeflow {
namespace {

using k8s::PodGroup;

// The replica types that more than one kind has.
constexpr const char* kMaster = "Master";
constexpr const char* kWorker = "Worker";

constexpr Seconds kPodDeadlineMargin{2};
// The most that a pod accepts.
constexpr Seconds kMaxPodDeadline{2147483647};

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

Value run_policy(const JobSpec& spec, RestartPolicy restart_policy) {
  // By default parameter servers run forever. "Running" deletes them, and keeps a failed pod and so its log.
  Value policy = Map{{"cleanPodPolicy", "Running"}};
  const auto backoff_limit = backoff_limit_for(restart_policy, spec);
  if (backoff_limit) policy.set("backoffLimit", *backoff_limit);
  if (spec.max_run_time) policy.set("activeDeadlineSeconds", spec.max_run_time->count());
  if (spec.ttl) policy.set("ttlSecondsAfterFinished", spec.ttl->count());
  return policy;
}

Value replica_spec(Value pod_template, const JobSpec& spec, const PodGroup& group, RestartPolicy policy) {
  // The operator would overwrite it, with a warning.
  pod_template.slot("spec").erase("restartPolicy");

  // The operator looks at its deadline only when something changes. A pod's own deadline is such a change, and comes a
  // little later, since the operator starts its clock after it has made the pods.
  if (spec.max_run_time && !pod_template["spec"].has("activeDeadlineSeconds")) {
    const auto deadline = std::min(*spec.max_run_time + kPodDeadlineMargin, kMaxPodDeadline);
    pod_template.slot("spec").set("activeDeadlineSeconds", deadline.count());
  }

  if (spec.max_restarts > 0 && policy != RestartPolicy::in_place) {
    k8s::add_launcher_option(pod_template, "--restarts", std::to_string(spec.max_restarts));
  }
  if (policy == RestartPolicy::signalled_pods && k8s::is_supervised(pod_template)) {
    const auto& own_path = pod_template["spec"]["containers"].first()["terminationMessagePath"].text();
    const std::string path = own_path.empty() ? "/dev/termination-log" : own_path;
    k8s::add_launcher_option(pod_template, "--signal-file", path);
  }
  return Map{{"replicas", group.pods}, {"restartPolicy", operator_name_of(policy)}, {"template", pod_template}};
}

// The operator sets PET_NPROC_PER_NODE to this, over any value of the pod's own.
std::string processes_per_node(const JobSpec& spec) {
  auto chosen = lookup(spec.env, "PET_NPROC_PER_NODE");
  if (!chosen.empty()) return chosen;

  // To torchrun, "auto" is the number of GPUs, or without any that of the whole node's CPUs. A number above 1 would
  // also multiply the operator's WORLD_SIZE.
  const bool all_have_gpus =
      std::ranges::all_of(spec.roles, [](const auto& role) { return role.second.size.accelerator.count > 0; });
  return all_have_gpus ? "auto" : "1";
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
  if (spec.max_run_time) {
    notices.warn(
        "the Training Operator checks --max-run-time only when a pod changes, so unless train is waiting for the job, "
        "a wait for nodes can outlast it");
  }
  k8s::warn_of_queue_limits(spec, notices);
  if (!spec.queue.empty()) {
    notices.warn(fmt::format(
        "Kueue 0.19 and later ignore a {} unless its integration is turned on, and the job then skips the queue",
        kind));
  }
  if (settings.release) notices.ignored("--trainer-release is ignored: it is for --kubeflow-api v2");
  if (settings.runtime) notices.ignored("--trainer-runtime is ignored: it is for --kubeflow-api v2");
}

}  // namespace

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

  const auto& groups = builder.layout().groups;
  List pod_templates;
  for (const auto& group : groups) pod_templates.push_back(builder.pod_template(group));
  const bool supervised = std::ranges::all_of(pod_templates, k8s::is_supervised);
  const auto restart_policy = choose_restart_policy(spec, *schema.kind, supervised);

  Value body = Map{{"runPolicy", run_policy(spec, restart_policy)}};
  if (*schema.kind == k8s::kPyTorchJob) body.set("nprocPerNode", processes_per_node(spec));
  // By default a TFJob without a chief ends with its first worker.
  if (*schema.kind == k8s::kTfJob && !spec.roles.contains(RoleKind::chief)) body.set("successPolicy", "AllWorkers");
  for (std::size_t index = 0; index < groups.size(); ++index) {
    auto replicas = replica_spec(std::move(pod_templates[index]), spec, groups[index], restart_policy);
    body.slot(schema.replica_specs_key).set(groups[index].name, std::move(replicas));
  }

  warn_of_restart_limits(restart_policy, spec, *schema.kind, builder.notices());
  const bool has_large_group = std::ranges::any_of(groups, [](const PodGroup& group) { return group.pods > 1; });
  if (has_large_group && (restart_policy == RestartPolicy::never || *schema.kind == k8s::kTfJob)) {
    k8s::warn_of_unnamed_evictions(builder.notices());
  }
  note_operator_limits(spec, settings, builder.layout(), builder.notices());
  return builder.finish(std::move(body));
}

}  // namespace train::kubeflow
