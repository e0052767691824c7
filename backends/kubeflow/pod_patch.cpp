#include "backends/kubeflow/pod_patch.hpp"

#include <fmt/format.h>

#include <set>

#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/security.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"
#include "core/base/error.hpp"

namespace train::kubeflow {
namespace {

Strings patchable_pod_fields(TrainerRelease release) {
  Strings fields{"serviceAccountName", "volumes", "nodeSelector", "tolerations", "containers"};
  if (release >= kTrainer2_1) append(fields, {"affinity", "imagePullSecrets", "schedulingGates"});
  if (release >= kTrainer2_2) fields.emplace_back("securityContext");
  if (release >= kTrainer2_3) fields.emplace_back("terminationGracePeriodSeconds");
  return fields;
}

void check_only_fields(const Value& map, const Strings& allowed, TrainerRelease release) {
  for (const auto& [key, value] : map.members()) {
    if (contains(allowed, key)) continue;
    const char* need = key == "securityContext" ? ", which pods in a restricted namespace need" : "";
    throw usage_error(fmt::format("a TrainJob of Trainer {} cannot set {}{}", release.text(), key, need),
                      "put it in a runtime of your own (--trainer-runtime), or use --backend kubernetes");
  }
}

// A patch's mounts are keyed by their volume's name.
void check_volumes_mounted_once(const Value& container) {
  std::set<std::string> volumes;
  for (const auto& mount : container["volumeMounts"].items()) {
    const auto& volume = mount["name"].text();
    const bool is_first_mount = volumes.insert(volume).second;
    if (!is_first_mount) {
      throw usage_error(fmt::format("a TrainJob can mount a bucket, share or PVC only once, and {} is a second mount",
                                    mount["mountPath"].text()),
                        "mount the folder that holds both");
    }
  }
}

// Drops or rewrites what `release` cannot patch, where the job can do without it.
void drop_unpatchable_fields(Value& pod_spec, TrainerRelease release, Notices& notices) {
  pod_spec.erase("restartPolicy");
  pod_spec.erase("enableServiceLinks");
  if (release < kTrainer2_3 && pod_spec.has("terminationGracePeriodSeconds")) {
    notices.ignored("--grace-period is ignored: it requires Trainer 2.3 or later");
    pod_spec.erase("terminationGracePeriodSeconds");
  }
  if (release < kTrainer2_2 && k8s::is_only_for_scratch(pod_spec["securityContext"])) {
    notices.note("before Trainer 2.2, only root may be able to write to --scratch, unless the runtime sets an fsGroup");
    pod_spec.erase("securityContext");
  }
  if (release < kTrainer2_1) k8s::flatten_affinity(pod_spec, notices);
}

void check_patchable(const Value& pod_spec, TrainerRelease release) {
  check_only_fields(pod_spec, patchable_pod_fields(release), release);
  check_volumes_mounted_once(pod_spec["containers"].first());

  Strings container_fields{"name", "volumeMounts"};
  if (release >= kTrainer2_2) container_fields.emplace_back("securityContext");
  for (const auto& container : pod_spec["containers"].items()) check_only_fields(container, container_fields, release);
}

Value targeting_node_job(Value patch) {
  patch.set("targetJobs", List(1, Map{{"name", kTrainerNode}}));
  return patch;
}

// For `podSpecOverrides`, which has no place for the pod's metadata.
Value pod_spec_override(const Value& pod_template, Notices& notices) {
  if (pod_template["metadata"]["annotations"].has(k8s::kGcsFuseAnnotation)) {
    throw usage_error("Trainer 2.0 cannot annotate pods, which a gs:// mount requires", "use --backend kubernetes");
  }
  notices.warn("Trainer 2.0 cannot label or annotate pods, so train cannot keep an Istio sidecar out of them");
  return targeting_node_job(pod_template["spec"]);
}

// For `runtimePatches`, which repeats the runtime's structure: a JobSet template, a Job template, a pod template.
Value runtime_patch(Value pod_template) {
  Value job = Map{{"name", kTrainerNode}};
  job.slot("template").slot("spec").set("template", std::move(pod_template));

  Value patch = Map{{"manager", "train.local/submit"}};
  patch.slot("trainingRuntimeSpec").slot("template").slot("spec").slot("replicatedJobs").push(std::move(job));
  return patch;
}

}  // namespace

void add_pod_patch(Value& spec, Value pod_template, TrainerRelease release, Notices& notices) {
  drop_unpatchable_fields(pod_template.slot("spec"), release, notices);
  check_patchable(pod_template["spec"], release);

  if (release >= kTrainer2_2) {
    spec.slot("runtimePatches").push(runtime_patch(std::move(pod_template)));
  } else if (release >= kTrainer2_1) {
    spec.slot("podTemplateOverrides").push(targeting_node_job(std::move(pod_template)));
  } else {
    spec.slot("podSpecOverrides").push(pod_spec_override(pod_template, notices));
  }
}

}  // namespace train::kubeflow
