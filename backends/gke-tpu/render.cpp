#include "backends/gke-tpu/render.hpp"

#include <fmt/format.h>

#include <vector>

#include "backends/common/kubernetes/labels.hpp"
#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/pod_template.hpp"
#include "backends/gke-tpu/tpu_job.hpp"
#include "core/base/error.hpp"
#include "core/catalog/provider_settings.hpp"

// https://cloud.google.com/kubernetes-engine/docs/how-to/tpus
namespace train::gke_tpu {
namespace {

// The ports of libtpu.
constexpr int kHostToHostPort = 8471;
constexpr int kMetricsPort = 8431;
constexpr int kSliceToSlicePort = 8080;

void run_on_slice(Value& pod_template, const JobSpec& spec, const TpuChoice& tpu) {
  auto& pod_spec = pod_template.slot("spec");
  k8s::select_nodes(pod_spec, "cloud.google.com/gke-tpu-accelerator", tpu.slice.node_label);
  k8s::select_nodes(pod_spec, "cloud.google.com/gke-tpu-topology", tpu.slice.topology);
  k8s::tolerate_taint(pod_spec, k8s::kTpuResource);

  auto& container = k8s::edit_program_container(pod_template);
  container.slot("resources").slot("requests").set(k8s::kTpuResource, tpu.slice.chips_per_host);
  container.slot("resources").slot("limits").set(k8s::kTpuResource, tpu.slice.chips_per_host);

  std::vector ports{kHostToHostPort, kMetricsPort};
  if (tpu.slice_count > 1) ports.push_back(kSliceToSlicePort);
  for (const int port : ports) container.slot("ports").push(Map{{"containerPort", port}});

  // This tells PyTorch/XLA to use the TPU.
  const bool user_chose_device = !container["env"].find("name", "PJRT_DEVICE").is_null();
  if (spec.framework == Framework::pytorch && !user_chose_device) {
    container.slot("env").push(Map{{"name", "PJRT_DEVICE"}, {"value", "TPU"}});
  }
}

void attach_tpu_node(Value& pod_template, const JobSpec& spec, const TpuChoice& tpu) {
  pod_template.slot("metadata").slot("annotations").set(k8s::kTpuVersionAnnotation, tpu.tensorflow_version);

  const auto resource =
      fmt::format("cloud-tpus.google.com/{}{}", spec.spot ? "preemptible-" : "", tpu.slice.generation);
  k8s::edit_program_container(pod_template).slot("resources").slot("limits").set(resource, tpu.slice.cores);
}

// Spot nodes are selected as on every Kubernetes backend. This adds GKE's other kinds of capacity.
void select_capacity(Value& pod_spec, const JobSpec& spec, const Settings& settings) {
  const bool flex_start = requests_flex_start(spec.provider_settings);
  const bool reserved = settings.reservation.has_value();
  const bool has_several_kinds = (spec.spot && flex_start) || (spec.spot && reserved) || (flex_start && reserved);
  if (has_several_kinds) {
    throw usage_error("--spot, --flex-start and --reservation are different kinds of capacity", "keep one of them");
  }

  if (flex_start) k8s::select_nodes(pod_spec, "cloud.google.com/gke-flex-start", "true");
  if (settings.reservation) {
    const Reservation& reservation = *settings.reservation;
    k8s::select_nodes(pod_spec, "cloud.google.com/reservation-name", reservation.name);
    k8s::select_nodes(pod_spec, "cloud.google.com/reservation-affinity", "specific");
    if (reservation.project) k8s::select_nodes(pod_spec, "cloud.google.com/reservation-project", *reservation.project);
  }
  if (!settings.placement_policy.empty()) {
    k8s::select_nodes(pod_spec, "cloud.google.com/placement-policy-name", settings.placement_policy);
  }
}

// `spec` and `settings` must outlive the result.
k8s::BatchOptions batch_options(const JobSpec& spec, const std::optional<TpuChoice>& tpu, const Settings& settings) {
  k8s::BatchOptions options{.workload = settings.workload};
  options.customize_pod = [&spec, &settings, tpu](Value& pod_template) {
    if (tpu && tpu->api == TpuApi::node) attach_tpu_node(pod_template, spec, *tpu);
    if (tpu && tpu->api == TpuApi::slice) run_on_slice(pod_template, spec, *tpu);
    select_capacity(pod_template.slot("spec"), spec, settings);
  };
  if (!tpu) return options;

  options.slices = tpu->slice_count;
  // A multi-host slice is one node pool, so this keeps each Job's pods on a slice of their own.
  if (tpu->api == TpuApi::slice && tpu->slice.hosts() > 1) {
    options.job_set_annotations = {{"alpha.jobset.sigs.k8s.io/exclusive-topology", "cloud.google.com/gke-nodepool"}};
  }
  return options;
}

}  // namespace

Plan render(const Job& job, const Settings& settings, const Facts& facts) {
  const auto cloud = k8s::cloud_of(settings.common, facts);
  if (cloud != k8s::Cloud::gke) throw usage_error("backend gke-tpu is for GKE, not --cloud " + k8s::cloud_name(cloud));

  const auto tpu = choose_tpu(job.spec, settings);
  Job fitted = job;
  Notices notices;
  if (tpu) fit_replicas_to_tpu(fitted.spec, *tpu, notices);

  // The options follow the job as it was given: fitting it to a TPU Node clears --spot.
  const auto options = batch_options(job.spec, tpu, settings);
  auto plan = k8s::render_batch(fitted, settings.common, facts, options);
  plan.notices.add_all(notices);
  return plan;
}

}  // namespace train::gke_tpu
