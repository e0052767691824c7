#include "backends/common/kubernetes/claims/claim_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/common/kubernetes/client/kinds.hpp"
#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/security.hpp"
#include "backends/common/kubernetes/status/pods.hpp"

namespace train::k8s {
namespace {

// The pod whose node has the volume, or null.
const Value* find_holder(const List& users) {
  const Value* holder = nullptr;
  for (const auto& pod : users) {
    if (!is_pod_scheduled(pod) || has_pod_ended(pod)) continue;
    // One that has not started may be on another node, and waiting for the volume itself.
    if (!is_pod_pending(pod)) return &pod;
    if (!holder) holder = &pod;
  }
  return holder;
}

constexpr std::string_view kClaimScript =
#include "backends/common/kubernetes/claims/claim_pod.sh.inc"
    ;

constexpr const char* kStateFolder = "/train/state";
// How long the pod waits for train to connect again.
constexpr int kIdleSeconds = 20;
// Ends a Job whose pod never starts. It is extended once train has connected.
constexpr int kStartDeadlineSeconds = 20 * 60;
// Long enough to read why a pod has failed.
constexpr int kKeepEndedSeconds = 3;

Value resources_for(ClaimPodSize size) {
  const Value least = Map{{"cpu", "10m"}, {"memory", "32Mi"}};
  const Value small = Map{{"cpu", "100m"}, {"memory", "64Mi"}};
  const Value ample = Map{{"cpu", "1"}, {"memory", "256Mi"}};
  switch (size) {
    case ClaimPodSize::no_limits: return Map{{"requests", least}};
    case ClaimPodSize::limits: return Map{{"requests", least}, {"limits", ample}};
    case ClaimPodSize::small_limits: return Map{{"requests", small}, {"limits", small}};
    case ClaimPodSize::namespace_defaults: break;
  }
  return Map();
}

// A field of a securityContext, which a container's own overrides.
const Value& security_setting(const Value& pod, std::string_view key) {
  const auto& own = pod["spec"]["containers"].first()["securityContext"][key];
  return own.is_null() ? pod["spec"]["securityContext"][key] : own;
}

// The pod that most likely wrote the volume's files as a user other than root, or null.
const Value* find_ordinary_user(const List& users) {
  const Value* newest = nullptr;
  for (const auto& pod : users) {
    const bool is_ours = !label(pod, kClaimJobLabel).empty();
    if (is_ours || security_setting(pod, "runAsUser").integer() == 0) continue;
    if (!newest || creation_timestamp(pod) > creation_timestamp(*newest)) newest = &pod;
  }
  return newest;
}

// An fsGroup would have the node change the group of every file. As a further group it only gives access.
List groups_of(const List& users) {
  List groups;
  for (const auto& pod : users) {
    const auto& context = pod["spec"]["securityContext"];
    auto own = context["supplementalGroups"].items();
    if (context.has("fsGroup")) own.push_back(context["fsGroup"]);
    for (const auto& group : own) {
      if (std::ranges::find(groups, group) == groups.end()) groups.push_back(group);
    }
  }
  return groups;
}

void choose_user(Value& context, const ClaimJobInputs& inputs, const Settings& settings) {
  if (const auto& chosen = settings.pvc_user.get()) {
    context.set("runAsUser", chosen->user);
    context.set("runAsGroup", chosen->group);
    return;
  }
  if (!inputs.is_restricted || inputs.assigns_user_ids) return;

  const auto* model = find_ordinary_user(inputs.users);
  context.set("runAsUser", model ? security_setting(*model, "runAsUser").integer() : kOrdinaryId);
  context.set("runAsGroup", model ? security_setting(*model, "runAsGroup").integer(kOrdinaryId) : kOrdinaryId);
}

Value pod_security_context(const ClaimJobInputs& inputs, const Settings& settings) {
  Value context = Map{{"fsGroupChangePolicy", "OnRootMismatch"}};
  choose_user(context, inputs, settings);
  if (!inputs.assigns_user_ids) context.set_unless_empty("supplementalGroups", groups_of(inputs.users));
  if (inputs.new_group) context.set("fsGroup", *inputs.new_group);

  // With another label, the node would relabel the files, and lock that pod out.
  const auto* holder = find_holder(inputs.users);
  if (holder) context.set_unless_empty("seLinuxOptions", security_setting(*holder, "seLinuxOptions"));

  if (inputs.is_restricted) {
    context.set("runAsNonRoot", true);
    context.set("seccompProfile", Map{{"type", "RuntimeDefault"}});
  }
  return context;
}

void place_claim_pod(Value& pod_spec, const ClaimJobInputs& inputs, const Settings& settings) {
  const bool is_shared = has_access_mode(inputs.pvc, "ReadWriteMany") || has_access_mode(inputs.pvc, "ReadOnlyMany");
  const auto* holder = find_holder(inputs.users);
  // For a ReadWriteOncePod volume, the scheduler has to wait until that pod is gone.
  if (holder && !is_shared && !has_access_mode(inputs.pvc, "ReadWriteOncePod")) {
    // This passes the scheduler by, so it also works on a node that has since been cordoned or tainted.
    pod_spec.set("nodeName", (*holder)["spec"]["nodeName"]);
    pod_spec.set_unless_empty("tolerations", (*holder)["spec"]["tolerations"]);
    return;
  }

  // A new volume is made where its first pod runs, and an old one may exist only where jobs run.
  pod_spec.set_unless_empty("nodeSelector", settings.node_selectors.get());
  pod_spec.slot("nodeSelector").set("kubernetes.io/os", "linux");
  for (const char* taint :
       {kGpuResource, kTpuResource, "sku", "kubernetes.azure.com/scalesetpriority", "cloud.google.com/gke-spot"}) {
    tolerate_taint(pod_spec, taint);
  }
  for (const auto& pod : inputs.users) {
    for (const auto& toleration : pod["spec"]["tolerations"].items()) {
      const auto& present = pod_spec["tolerations"].items();
      if (std::ranges::find(present, toleration) == present.end()) pod_spec.slot("tolerations").push(toleration);
    }
  }
}

Value claim_container(const ClaimJobInputs& inputs, const Settings& settings) {
  const auto mount_path = claim_mount_path(name_of_object(inputs.pvc));
  // Kubernetes expands $(NAME) in a variable's value, and reads $$ as $.
  const List variables{Map{{"name", "TRAIN_SCRIPT"}, {"value", replace_all(kClaimScript, "$", "$$")}},
                       Map{{"name", "TRAIN_VOLUME"}, {"value", mount_path}},
                       Map{{"name", "TRAIN_STATE"}, {"value", kStateFolder}}};
  const List mounts{Map{{"name", "volume"}, {"mountPath", mount_path}, {"readOnly", !inputs.writes}},
                    Map{{"name", "state"}, {"mountPath", kStateFolder}}};

  Value security = Map{{"allowPrivilegeEscalation", false}, {"readOnlyRootFilesystem", true}};
  if (inputs.is_restricted) security.set("capabilities", Map{{"drop", Strings{"ALL"}}});

  return Map{{"name", kClaimContainer},
             {"image", settings.pvc_image},
             {"imagePullPolicy", "IfNotPresent"},
             {"command", Strings{"sh", "-c", fmt::format(R"(eval "$TRAIN_SCRIPT"; keep {})", kIdleSeconds)}},
             {"env", variables},
             {"volumeMounts", mounts},
             {"resources", resources_for(inputs.size)},
             {"securityContext", security},
             {"terminationMessagePolicy", "FallbackToLogsOnError"}};
}

Value claim_pod_spec(const ClaimJobInputs& inputs, const Settings& settings) {
  Value source = Map{{"claimName", name_of_object(inputs.pvc)}};
  // Otherwise only the mount is read-only: a node cannot attach one disk in two ways at once.
  if (inputs.pvc["spec"]["accessModes"].texts() == Strings{"ReadOnlyMany"}) source.set("readOnly", true);
  const List volumes{Map{{"name", "volume"}, {"persistentVolumeClaim", source}},
                     Map{{"name", "state"}, {"emptyDir", Map()}}};

  Value pod_spec = Map{{"restartPolicy", "Never"},
                       {"automountServiceAccountToken", false},
                       {"enableServiceLinks", false},
                       {"securityContext", pod_security_context(inputs, settings)},
                       {"containers", List(1, claim_container(inputs, settings))},
                       {"volumes", volumes}};
  // It may have the pull secrets, and some storage drivers log in as it.
  pod_spec.set_unless_empty("serviceAccountName", settings.service_account);
  for (const auto& secret : settings.image_pull_secrets) pod_spec.slot("imagePullSecrets").push(Map{{"name", secret}});
  place_claim_pod(pod_spec, inputs, settings);
  return pod_spec;
}

}  // namespace

Value render_claim_job(const ClaimJobInputs& inputs, const Settings& settings) {
  // Jobs are managed by "train", and only those are listed.
  const StringMap labels{{kManagedByLabel, "train-cp"}, {kClaimJobLabel, inputs.name}};
  auto pod_labels = labels;
  pod_labels["sidecar.istio.io/inject"] = "false";
  const StringMap pod_annotations{
      {"sidecar.istio.io/inject", "false"}, {"linkerd.io/inject", "disabled"}, {"karpenter.sh/do-not-disrupt", "true"}};

  const Value pod = Map{{"metadata", Map{{"labels", pod_labels}, {"annotations", pod_annotations}}},
                        {"spec", claim_pod_spec(inputs, settings)}};
  return Map{{"apiVersion", kJob.api_version},
             {"kind", kJob.name},
             {"metadata", Map{{"name", inputs.name}, {"labels", labels}}},
             {"spec", Map{{"backoffLimit", 0},
                          {"activeDeadlineSeconds", kStartDeadlineSeconds},
                          {"ttlSecondsAfterFinished", kKeepEndedSeconds},
                          {"template", pod}}}};
}

std::string claim_mount_path(const std::string& claim) { return "/mnt/train/pvc/" + claim; }

Strings serve_command(const std::string& token) { return {"sh", "-c", R"(eval "$TRAIN_SCRIPT"; serve )" + token}; }

bool has_access_mode(const Value& pvc, std::string_view mode) {
  return contains(pvc["spec"]["accessModes"].texts(), mode);
}

bool mounts_claim(const Value& pod, const std::string& claim) {
  return std::ranges::any_of(pod["spec"]["volumes"].items(), [&](const Value& volume) {
    // The PVC of an ephemeral volume is named after its pod.
    if (volume.has("ephemeral")) return name_of_object(pod) + "-" + volume["name"].text() == claim;
    return volume["persistentVolumeClaim"]["claimName"].text() == claim;
  });
}

}  // namespace train::k8s
