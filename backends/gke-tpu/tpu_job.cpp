#include "backends/gke-tpu/tpu_job.hpp"

#include <fmt/format.h>

#include <iterator>

#include "backends/common/kubernetes/render/layout.hpp"
#include "core/base/error.hpp"
#include "core/spec/replicas.hpp"

namespace train::gke_tpu {
namespace {

bool gke_has_nodes_for(const TpuSlice& slice) { return !slice.node_label.empty(); }

// A v2 exists only as a TPU Node, but only a job that names its TensorFlow version is written for one.
TpuApi default_api(const TpuChoice& tpu) {
  const bool is_for_tpu_node = !gke_has_nodes_for(tpu.slice) && !tpu.tensorflow_version.empty();
  return is_for_tpu_node ? TpuApi::node : TpuApi::slice;
}

void check_tpu_node(const TpuChoice& tpu) {
  const bool is_v2_or_v3 = tpu.slice.generation == "v2" || tpu.slice.generation == "v3";
  if (!is_v2_or_v3 || tpu.slice_count > 1) {
    throw usage_error("a TPU Node supports only a single v2 or v3 TPU", "leave out --tpu-api node");
  }
  if (tpu.tensorflow_version.empty()) {
    throw usage_error("a TPU Node needs the version of the image's TensorFlow", "give --tpu-tf-version, such as 1.15");
  }
}

void check_slices(const TpuChoice& tpu, const Settings& settings) {
  const auto& slice = tpu.slice;
  if (!gke_has_nodes_for(slice)) {
    throw usage_error(fmt::format("GKE has no nodes for {}", slice.type),
                      "choose a later type such as v5litepod-8, or give --tpu-api node and --tpu-tf-version");
  }

  const bool supports_multislice = slice.hosts() != 1 && slice.generation != "v3";
  if (tpu.slice_count > 1 && !supports_multislice) {
    throw usage_error(fmt::format("{} cannot be one of several slices", slice.type),
                      "--num-slices requires a multi-host type of v4 or later");
  }

  const bool needs_placement_policy = slice.generation == "tpu7x" && slice.hosts() > 1;
  if (needs_placement_policy && settings.placement_policy.empty()) {
    throw usage_error(slice.type + " needs --placement-policy",
                      "create a workload policy of this topology with gcloud, and give its name");
  }
}

void fit_to_slices(JobSpec& spec, const TpuSlice& slice, Notices& notices) {
  for (auto& [kind, role] : spec.roles) {
    if (role.size.machine_type.empty()) continue;
    role.size.machine_type.clear();
    notices.note(fmt::format("the program runs on the hosts of {}, so the machine type does not apply", slice.type));
  }
  if (spec.tpu && !spec.tpu->tf_version.empty()) {
    notices.ignored("--tpu-tf-version is ignored: on a slice, the image provides TensorFlow and libtpu");
  }
  if (spec.spot && slice.generation == "v3") notices.warn("v3 has no spot quota, so the job may never start");

  if (!k8s::has_one_pod_shape(spec)) {
    throw usage_error("every host of a TPU slice runs the same pod, and this job's roles differ");
  }

  // One pod template serves all hosts, and an entrypoint cannot work out its role. So all of them become workers.
  const bool drops_chief = spec.roles.size() > 1 && spec.program.is_entrypoint() && spec.success != SuccessRule::chief;
  if (drops_chief) {
    spec.roles.at(RoleKind::worker).replicas = replica_count(spec);
    spec.roles.erase(RoleKind::chief);
  }
}

void fit_to_tpu_node(JobSpec& spec, Notices& notices) {
  notices.warn(
      "Google ended support for TPU Nodes in April 2025, so a cluster may refuse this job; use a slice such as --tpu "
      "v5litepod-8 instead");

  // One pod drives the whole TPU.
  const auto& first_role = name_of(spec.roles.begin()->first);
  if (!k8s::has_one_pod_shape(spec)) {
    notices.ignored(fmt::format(
        "one pod drives a TPU Node, so only the {} runs, and the other roles' sizes, images and programs are ignored",
        first_role));
  } else if (replica_count(spec) > 1) {
    notices.note(fmt::format("one pod drives a TPU Node, so the job has one {} rather than {} replicas", first_role,
                             replica_count(spec)));
  }
  keep_first_replica(spec);
  // --spot makes the TPU preemptible, not the pod's node.
  spec.spot = false;
}

}  // namespace

std::optional<TpuChoice> choose_tpu(const JobSpec& spec, const Settings& settings) {
  if (!spec.tpu) return std::nullopt;
  const Tpu& asked = *spec.tpu;

  TpuChoice tpu;
  tpu.slice = resolve_tpu(asked);
  tpu.slice_count = asked.slices;
  tpu.tensorflow_version = asked.tf_version.empty() ? spec.runtime_version : asked.tf_version;
  tpu.api = settings.api.value_or(default_api(tpu));

  if (tpu.api == TpuApi::node) {
    check_tpu_node(tpu);
  } else {
    check_slices(tpu, settings);
  }
  return tpu;
}

void fit_replicas_to_tpu(JobSpec& spec, const TpuChoice& tpu, Notices& notices) {
  if (tpu.api == TpuApi::node) {
    fit_to_tpu_node(spec, notices);
  } else {
    fit_to_slices(spec, tpu.slice, notices);
  }
}

}  // namespace train::gke_tpu
