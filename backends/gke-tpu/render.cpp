#include "backends/gke-tpu/render.hpp"

#include <fmt/format.h>

#include "backends/common/kubernetes/render/batch_jobs.hpp"
#include "backends/common/kubernetes/render/placement.hpp"
#include "backends/common/kubernetes/render/rendering.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/base/error.hpp"
#include "core/catalog/tpus.hpp"
#include "core/spec/replicas.hpp"

namespace train::gke_tpu {
namespace {

constexpr const char* kChips = "google.com/tpu";

const std::string& tensorflow_version(const JobSpec& spec) {
  return spec.tpu->tf_version.empty() ? spec.runtime_version : spec.tpu->tf_version;
}

// v2 has no other form, but only a job that names its TensorFlow is written for this one.
bool uses_node(const JobSpec& spec, const SettingValues& settings) {
  if (!spec.tpu) return false;
  return settings.has(kApi) ? settings.get(kApi) == "node"
                            : resolve_tpu(*spec.tpu).node_label.empty() && !tensorflow_version(spec).empty();
}

void check_node(const JobSpec& spec, const TpuSlice& slice) {
  if ((slice.generation != "v2" && slice.generation != "v3") || spec.tpu->slices > 1) {
    throw usage_error("a TPU Node is one v2 or v3 TPU, and this job asks for another", "leave out --tpu-api node");
  }
  if (tensorflow_version(spec).empty())
    throw usage_error("a TPU Node needs the version of the image's TensorFlow", "give --tpu-tf-version, such as 1.15");
}

void check_slices(const JobSpec& spec, const TpuSlice& slice, const SettingValues& settings) {
  if (slice.node_label.empty()) {
    throw usage_error(fmt::format("GKE has no nodes for {}", slice.type),
                      "choose a later type such as v5litepod-8, or give --tpu-api node and --tpu-tf-version");
  }
  if (spec.tpu->slices > 1 && (slice.hosts() == 1 || slice.generation == "v3")) {
    throw usage_error(fmt::format("{} cannot be one of several slices", slice.type),
                      "--num-slices takes a type of v4 or later with several hosts");
  }
  if (slice.generation == "tpu7x" && slice.hosts() > 1 && !settings.has(kPlacementPolicy)) {
    throw usage_error(slice.type + " needs --placement-policy",
                      "make a workload policy of this topology with gcloud, and give its name");
  }
}

void choose_capacity(Value& pod_spec, const JobSpec& spec, const SettingValues& settings) {
  const auto select = [&](const std::string& key, const std::string& value) {
    k8s::select_nodes(pod_spec, "cloud.google.com/" + key, value);
  };
  const bool flex_start = spec.provider_settings["flexStart"].is_true();
  if (static_cast<int>(spec.spot) + static_cast<int>(flex_start) + static_cast<int>(settings.has(kReservation)) > 1) {
    throw usage_error("--spot, --flex-start and --reservation are different kinds of capacity", "keep one of them");
  }
  if (flex_start) select("gke-flex-start", "true");
  if (settings.has(kReservation)) {
    const auto parts = split(settings.get(kReservation), "/");
    select("reservation-name", parts.back());
    select("reservation-affinity", "specific");
    if (parts.size() > 1) select("reservation-project", parts[parts[0] == "projects" ? 1 : 0]);
  }
  if (settings.has(kPlacementPolicy)) select("placement-policy-name", settings.get(kPlacementPolicy));
}

void put_on_slice(Value& pod_spec, const JobSpec& spec, const TpuSlice& slice) {
  k8s::select_nodes(pod_spec, "cloud.google.com/gke-tpu-accelerator", slice.node_label);
  k8s::select_nodes(pod_spec, "cloud.google.com/gke-tpu-topology", slice.topology);
  pod_spec.slot("tolerations").push(Map{{"key", kChips}, {"operator", "Exists"}, {"effect", "NoSchedule"}});
  auto& container = pod_spec.slot("containers").edit_items().at(0);
  for (const auto* side : {"requests", "limits"})
    container.slot("resources").slot(side).set(kChips, slice.chips_per_host);
  // Between hosts, for metrics, and between slices.
  for (const int port : spec.tpu->slices > 1 ? std::vector{8471, 8431, 8080} : std::vector{8471, 8431})
    container.slot("ports").push(Map{{"containerPort", port}});
  if (spec.framework == Framework::pytorch && container["env"].find("name", "PJRT_DEVICE").is_null()) {
    container.slot("env").push(Map{{"name", "PJRT_DEVICE"}, {"value", "TPU"}});
  }
}

void attach_node(Value& pod_template, const JobSpec& spec, const TpuSlice& slice) {
  pod_template.slot("metadata").slot("annotations").set("tf-version.cloud-tpus.google.com", tensorflow_version(spec));
  const auto resource = fmt::format("cloud-tpus.google.com/{}{}", spec.spot ? "preemptible-" : "", slice.generation);
  pod_template.slot("spec")
      .slot("containers")
      .edit_items()
      .at(0)
      .slot("resources")
      .slot("limits")
      .set(resource, slice.cores);
}

void adapt_to_slices(JobSpec& spec, const TpuSlice& slice, Notices& notices) {
  for (auto& [kind, role] : spec.roles) {
    if (std::exchange(role.size.machine_type, "").empty()) continue;
    notices.note(fmt::format("the program runs on the hosts of {}, so the machine type does not apply", slice.type));
  }
  if (!spec.tpu->tf_version.empty())
    notices.ignored("--tpu-tf-version is ignored: on a slice, the image brings TensorFlow and libtpu");
  if (spec.spot && slice.generation == "v3") notices.warn("v3 has no spot quota, so the job may never start");
  if (!k8s::has_one_pod_shape(spec))
    throw usage_error("every host of a TPU slice runs the same pod, and this job's roles differ");
  // One pod template serves all hosts, and an entrypoint cannot work out its role.
  if (spec.roles.size() > 1 && spec.program.is_entrypoint() && spec.success != SuccessRule::chief) {
    spec.roles.at(RoleKind::worker).replicas = replica_count(spec);
    spec.roles.erase(RoleKind::chief);
  }
}

}  // namespace

Job adapt(Job job, const SettingValues& settings, Notices& notices) {
  auto& spec = job.spec;
  if (!spec.tpu) return job;
  const auto slice = resolve_tpu(*spec.tpu);
  if (!uses_node(spec, settings)) {
    check_slices(spec, slice, settings);
    adapt_to_slices(spec, slice, notices);
    return job;
  }
  check_node(spec, slice);
  notices.warn(
      "Google ended support for TPU Nodes in April 2025, so a cluster may refuse this job; a slice such as --tpu "
      "v5litepod-8 is their successor");
  spec.roles.erase(std::next(spec.roles.begin()), spec.roles.end());
  spec.roles.begin()->second.replicas = 1;
  spec.spot = false;  // the TPU is preemptible, not the pod's node
  return job;
}

Plan render(const Job& job, const SettingValues& settings) {
  const auto& spec = job.spec;
  if (settings.get(k8s::kCloud, "gke") != "gke")
    throw usage_error("backend gke-tpu is for GKE, not --cloud " + settings.get(k8s::kCloud));
  auto on_gke = settings;
  on_gke.put(k8s::kCloud, "gke");
  const auto slice = spec.tpu ? resolve_tpu(*spec.tpu) : TpuSlice();
  const bool node = uses_node(spec, settings);
  k8s::BatchOptions options{.slices = spec.tpu ? spec.tpu->slices : 1, .adjust = [&](Value& pod_template) {
                              if (node) attach_node(pod_template, spec, slice);
                              if (spec.tpu && !node) put_on_slice(pod_template.slot("spec"), spec, slice);
                              choose_capacity(pod_template.slot("spec"), spec, settings);
                            }};
  if (spec.tpu && !node && slice.hosts() > 1) {  // keeps each Job's pods on one slice
    options.job_set_annotations = {{"alpha.jobset.sigs.k8s.io/exclusive-topology", "cloud.google.com/gke-nodepool"}};
  }
  Notices notices;
  auto plan = k8s::render_batch(adapt(job, settings, notices), on_gke, options);
  plan.notices.add_all(notices);
  return plan;
}

}  // namespace train::gke_tpu
