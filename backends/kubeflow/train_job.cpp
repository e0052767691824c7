#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/kubeflow/render.hpp"
#include "core/base/error.hpp"
#include "core/spec/names.hpp"
#include "core/spec/replicas.hpp"

namespace train::kubeflow {
namespace {

// The stock runtimes' name for both the Job and its container.
constexpr const char* kNode = "node";

// The launcher sets every framework's variables, so PyTorch's runtime serves where a release has no other.
Value runtime_reference(const JobSpec& spec, const SettingValues& settings, const std::string& release) {
  const bool own_runtime =
      release >= "2.2" && (spec.framework == Framework::jax || spec.framework == Framework::xgboost);
  const auto name = settings.get(kRuntime, (own_runtime ? name_of(spec.framework) : "torch") + "-distributed");
  const auto parts = split_once(name, "/");
  if (!parts) return Map{{"name", name}};
  return Map{{"kind", parse_choice(parts->first, Strings{"ClusterTrainingRuntime", "TrainingRuntime"})},
             {"name", parts->second}};
}

void refuse_other_keys(const Value& map, const Strings& allowed, const std::string& release) {
  for (const auto& [key, value] : map.members()) {
    if (contains(allowed, key)) continue;
    throw usage_error(fmt::format("a TrainJob of Trainer {} cannot set {}", release, key),
                      "put it in a runtime of your own (--trainer-runtime), or use --backend kubernetes");
  }
}

// Moves what belongs in spec.trainer out of `container`.
Value take_trainer(Value& container, const JobSpec& spec) {
  // Trainer sets these itself, and refuses a job that does.
  const auto is_trainers = [&](const Value& variable) {
    const auto& name = variable["name"].text();
    const bool reserved = name == "PET_NPROC_PER_NODE" || ((name.starts_with("PET_") || name.starts_with("JAX_")) &&
                                                           contains(framework_variable_names(), name));
    if (reserved && (spec.env.contains(name) || spec.secrets.contains(name)))
      throw usage_error("Kubeflow Trainer sets " + name + " itself", "leave that variable out");
    return reserved;
  };
  std::erase_if(container.slot("env").edit_items(), is_trainers);
  Value trainer;
  for (const auto* key : {"image", "command", "args", "env"}) {
    if (container[key].items().size() > 128)
      throw usage_error(fmt::format("a TrainJob takes at most 128 items of {}", key),
                        "use --kubeflow-api v1 or --backend kubernetes");
    trainer.set_if(key, container[key]);
    container.erase(key);
  }
  trainer.set("numNodes", replica_count(spec));
  if (spec.framework == Framework::pytorch) {  // else torchrun would start a process for each CPU
    trainer.set("numProcPerNode", spec.nproc_per_node > 0
                                      ? spec.nproc_per_node
                                      : std::max(1, spec.roles.begin()->second.size.accelerator.count));
  }
  trainer.set_if("resourcesPerNode", container["resources"]);
  container.erase("resources");
  return trainer;
}

// Leaves in `pod` what this release lets a job say about its pods.
void fit_to_release(Value& pod, const std::string& release, Notices& notices) {
  auto& spec = pod.slot("spec");
  spec.erase("restartPolicy");
  spec.erase("enableServiceLinks");
  if (release < "2.3" && spec.has("terminationGracePeriodSeconds")) {
    notices.ignored("--grace-period is ignored: it takes Trainer 2.3");
    spec.erase("terminationGracePeriodSeconds");
  }
  Strings allowed{"serviceAccountName", "volumes",    "nodeSelector",
                  "tolerations",        "containers", "terminationGracePeriodSeconds"};
  if (release >= "2.1") append(allowed, {"affinity", "imagePullSecrets", "schedulingGates"});
  if (release >= "2.2") allowed.emplace_back("securityContext");
  if (release == "2.0") k8s::flatten_affinity(spec, notices);
  refuse_other_keys(spec, allowed, release);
  Strings volumes;
  for (const auto& mount : spec["containers"].first()["volumeMounts"].items()) {
    if (contains(volumes, mount["name"].text())) {
      throw usage_error(
          "a TrainJob can mount a bucket, share or claim only once, and " + mount["mountPath"].text() + " is a second",
          "mount the folder that holds both");
    }
    volumes.push_back(mount["name"].text());
  }
  for (const auto& container : spec["containers"].items())
    refuse_other_keys(container, {"name", "volumeMounts", "securityContext"}, release);
}

// The way to change pods was replaced twice under one apiVersion.
void set_pod_patch(Value& body, Value pod, const std::string& release, Notices& notices) {
  const Value targets = List(1, Map{{"name", kNode}});
  if (release == "2.0") {
    if (pod["metadata"]["annotations"].has("gke-gcsfuse/volumes"))
      throw usage_error("Trainer 2.0 cannot annotate pods, as a gs:// mount needs", "use --backend kubernetes");
    notices.warn("Trainer 2.0 cannot label or annotate pods, so train cannot keep an Istio sidecar out of them");
    pod = Value(pod["spec"]);
  }
  if (release < "2.2") {
    pod.set("targetJobs", targets);
    body.slot(release == "2.0" ? "podSpecOverrides" : "podTemplateOverrides").push(std::move(pod));
    return;
  }
  Value job = Map{{"name", kNode}};
  job.slot("template").slot("spec").set("template", std::move(pod));
  Value patch = Map{{"manager", "train.local/submit"}};
  patch.slot("trainingRuntimeSpec").slot("template").slot("spec").slot("replicatedJobs").push(std::move(job));
  body.slot("runtimePatches").push(std::move(patch));
}

void note_differences(const JobSpec& spec, const SettingValues& settings, Notices& notices) {
  if (!settings.has(kRuntime)) {
    notices.warn(
        "a stock Trainer runtime restarts a failed replica up to six times before the TrainJob fails; "
        "only a runtime of your own (--trainer-runtime) can change that");
  }
  if (spec.max_restarts > 0) notices.ignored("--max-restarts is ignored: a TrainJob's runtime decides its restarts");
  if (!spec.queue.empty())
    notices.warn(
        "Kueue up to 0.19.2 may leave a TrainJob that has volumes suspended for ever; --backend kubernetes avoids "
        "that");
  if (spec.ttl) notices.ignored("--ttl is ignored: a TrainJob has none");
  if (replica_count(spec) > 1 && success_rule(spec) == SuccessRule::chief) {
    const auto* message = "a TrainJob ends when all its replicas do, not with its chief";
    spec.success ? notices.ignored(message) : notices.note(message);
  }
}

}  // namespace

Plan render_train_job(const Job& job, const SettingValues& settings) {
  const auto& spec = job.spec;
  const auto release = settings.get(kRelease, kRelease.choices[0]);
  if (spec.roles.contains(RoleKind::ps) || !k8s::has_one_pod_shape(spec)) {
    throw usage_error("a TrainJob has one kind of replica, so it takes no parameter servers and no roles that differ",
                      "use --backend kubernetes, which renders the JobSet that Trainer brings along");
  }
  const auto name = dns_name(spec.name);
  const auto group = k8s::single_group(spec, kNode);
  k8s::Rendering rendering(
      job, settings,
      {.kind = &k8s::kTrainJob,
       .groups = {group},
       .container = kNode,
       .index_field = k8s::annotation_field(k8s::kCompletionIndex),
       .host = [&](const k8s::PodGroup&, int, int pod) { return fmt::format("{0}-node-0-{1}.{0}", name, pod); },
       .can_share_processes = false});
  auto pod = rendering.pod_template(group);
  Value body = Map{{"runtimeRef", runtime_reference(spec, settings, release)}};
  body.set("trainer", take_trainer(pod.slot("spec").slot("containers").edit_items().at(0), spec));
  if (spec.max_run_time) {
    if (release < "2.2")
      throw usage_error("--max-run-time takes Trainer 2.2, and this is " + release,
                        "drop it, or use --backend kubernetes");
    body.set("activeDeadlineSeconds", spec.max_run_time->count());
  }
  fit_to_release(pod, release, rendering.notices());
  set_pod_patch(body, std::move(pod), release, rendering.notices());
  note_differences(spec, settings, rendering.notices());
  return rendering.finish(std::move(body));
}

}  // namespace train::kubeflow
