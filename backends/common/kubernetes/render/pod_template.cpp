#include "backends/common/kubernetes/render/pod_template.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/container.hpp"
#include "backends/common/kubernetes/render/objects.hpp"
#include "backends/common/kubernetes/render/overlay.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/security.hpp"
#include "backends/common/kubernetes/render/volumes.hpp"

namespace train::k8s {
namespace {

// An Istio sidecar breaks the replicas' start and keeps a finished pod alive. Some Istio releases read this as a
// label, and others as an annotation.
constexpr const char* kInjectIstioSidecar = "sidecar.istio.io/inject";
constexpr const char* kAutoscalerMayEvict = "cluster-autoscaler.kubernetes.io/safe-to-evict";
constexpr const char* kKarpenterMustNotEvict = "karpenter.sh/do-not-disrupt";

Value pod_metadata(const PodInputs& inputs, const PodGroup& group) {
  const auto& spec = inputs.job.spec;
  const auto& layout = inputs.layout;
  Value labels = job_labels(spec);
  labels.set(kKindLabel, layout.kind->name);
  if (has_one_role(spec, group)) labels.set(kRoleLabel, name_of(group.role));
  labels.set(kInjectIstioSidecar, "false");

  Value annotations = Map{{kInjectIstioSidecar, "false"},
                          {kAutoscalerMayEvict, "false"},
                          {kKarpenterMustNotEvict, "true"},
                          {kMainContainer, layout.container},
                          {kFirstRank, std::to_string(group.first_rank)}};
  if (group.jobs > 1) annotations.set(kPodsPerJob, std::to_string(group.pods));

  // GKE Autopilot takes this annotation as a request for an extended run time, which spot pods cannot have.
  const bool may_be_on_gke = inputs.cloud == Cloud::gke || inputs.cloud == Cloud::none;
  if (spec.spot && may_be_on_gke) annotations.erase(kAutoscalerMayEvict);

  return Map{{"labels", labels}, {"annotations", annotations}};
}

void add_pod_settings(Value& pod_spec, const JobSpec& spec, const Settings& settings) {
  pod_spec.set_unless_empty("serviceAccountName", settings.service_account);
  for (const auto& secret : settings.image_pull_secrets) pod_spec.slot("imagePullSecrets").push(Map{{"name", secret}});
  if (spec.grace_period) pod_spec.set("terminationGracePeriodSeconds", spec.grace_period->count());
}

void warn_of_extra_containers(const Value& pod_template, const std::string& main_container, Notices& notices) {
  for (const auto& container : pod_template["spec"]["containers"].items()) {
    const auto& name = container["name"].text();
    if (name == main_container) continue;
    notices.warn(
        fmt::format("the job cannot end while the container {} runs; a sidecar belongs in initContainers, with "
                    "restartPolicy: Always",
                    name));
  }
}

}  // namespace

Value render_pod_template(const PodInputs& inputs, const PodGroup& group, Notices& notices) {
  const auto& spec = inputs.job.spec;
  const auto& layout = inputs.layout;

  // With service links, a Service called "master" would set MASTER_PORT.
  const Value pod_spec = Map{{"restartPolicy", "Never"}, {"enableServiceLinks", false}, {"containers", List()}};
  Value pod_template = Map{{"metadata", pod_metadata(inputs, group)}, {"spec", pod_spec}};

  auto container = program_container(inputs, group, pod_template, notices);
  add_volumes(container, pod_template, inputs.mounts, spec, inputs.settings);
  pod_template.slot("spec").slot("containers").push(std::move(container));
  add_pod_settings(pod_template.slot("spec"), spec, inputs.settings);

  const NodeNeeds needs{.gpus = spec.roles.at(group.role).size.accelerator, .spot = spec.spot};
  place_pod(pod_template.slot("spec"), needs, inputs.cloud, inputs.settings, notices);

  if (layout.customize_pod) layout.customize_pod(pod_template);
  apply_overlay(pod_template, spec.roles.at(group.role).overlay, layout.container);
  apply_overlay(pod_template, spec.overlay, layout.container);
  if (inputs.restricted) meet_restricted_standard(pod_template, inputs, notices);
  make_scratch_writable(pod_template, inputs, notices);
  warn_of_extra_containers(pod_template, layout.container, notices);
  return pod_template;
}

Value& edit_program_container(Value& pod_template) {
  return pod_template.slot("spec").slot("containers").edit_items().at(0);
}

}  // namespace train::k8s
