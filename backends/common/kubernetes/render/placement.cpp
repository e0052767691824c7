#include "backends/common/kubernetes/render/placement.hpp"

#include <fmt/format.h>

#include "backends/common/azure/vm_sizes.hpp"
#include "backends/common/kubernetes/settings.hpp"
#include "core/base/error.hpp"
#include "core/catalog/accelerators.hpp"

namespace train::k8s {
namespace {

constexpr const char* kInstanceType = "node.kubernetes.io/instance-type";
constexpr const char* kRequired = "requiredDuringSchedulingIgnoredDuringExecution";

struct Match {
  std::string label;
  Strings values;
};
// A node must meet one of these.
using Choices = std::vector<Match>;

Choices aks_gpu_nodes(const Accelerator& gpus, Notices& notices) {
  Strings sizes;
  for (const auto& size : azure_sizes()) {
    // Azure has the 40 GB A100 only in eights, and the 80 GB one does all that it does.
    const bool model =
        size.gpus.type == gpus.type || (gpus.type == "nvidia-tesla-a100" && size.gpus.type == "nvidia-a100-80gb");
    if (model && size.gpus.count >= gpus.count) sizes.push_back(size.name);
  }
  if (sizes.empty()) {
    throw usage_error(fmt::format("no Azure VM size is known with {} x {}", gpus.count, gpus.type),
                      "give --vm-size, choose another GPU type, or map this one in the target's `accelerators`");
  }
  notices.note(fmt::format("{} on AKS means the VM sizes {}", gpus.type, join(sizes, ", ")));
  return {{kInstanceType, sizes}};
}

Choices eks_gpu_nodes(const Accelerator& gpus) {
  static const StringMap kInstances{
      {"t4", "g4dn.xlarge g4dn.2xlarge g4dn.4xlarge g4dn.8xlarge g4dn.12xlarge g4dn.16xlarge g4dn.metal"},
      {"l4", "g6.xlarge g6.2xlarge g6.4xlarge g6.8xlarge g6.12xlarge g6.16xlarge g6.24xlarge g6.48xlarge"},
      {"v100", "p3.2xlarge p3.8xlarge p3.16xlarge p3dn.24xlarge"},
      {"a100", "p4d.24xlarge p4de.24xlarge"},
      {"h100", "p5.4xlarge p5.48xlarge"},
      {"h200", "p5e.48xlarge p5en.48xlarge"}};
  const auto model = split(gpu_model(gpus.type), "-")[0];
  Choices choices{{"eks.amazonaws.com/instance-gpu-name", {model}}};
  if (kInstances.contains(model)) choices.insert(choices.begin(), {kInstanceType, split(kInstances.at(model), " ")});
  return choices;
}

Choices gpu_nodes(const Accelerator& gpus, const std::string& cloud, Notices& notices) {
  if (cloud == "gke") return {{"cloud.google.com/gke-accelerator", {gpus.type}}};
  if (cloud == "aks") return aks_gpu_nodes(gpus, notices);
  if (cloud == "eks") return eks_gpu_nodes(gpus);
  notices.ignored(fmt::format(
      "the GPU type {} is ignored and any GPU will do; give --cloud or --node-selector to choose", gpus.type));
  return {};
}

Choices spot_nodes(const std::string& cloud, Notices& notices) {
  if (cloud == "gke") return {{"cloud.google.com/gke-spot", {"true"}}};
  if (cloud == "aks")
    return {{"kubernetes.azure.com/scalesetpriority", {"spot"}}, {"kubernetes.azure.com/priority", {"spot"}}};
  if (cloud == "eks") return {{"eks.amazonaws.com/capacityType", {"SPOT"}}, {"karpenter.sh/capacity-type", {"spot"}}};
  notices.warn("without --cloud, --spot allows spot nodes but does not require them");
  return {};
}

void require(Value& pod_spec, const Choices& choices) {
  if (choices.empty()) return;
  if (choices.size() == 1 && choices[0].values.size() == 1) {
    select_nodes(pod_spec, choices[0].label, choices[0].values[0]);
    return;
  }
  auto& terms = pod_spec.slot("affinity").slot("nodeAffinity").slot(kRequired).slot("nodeSelectorTerms");
  List combined;
  for (const auto& term : terms.empty() ? List(1) : terms.items()) {
    for (const auto& match : choices) {
      combined.emplace_back(term)
          .slot("matchExpressions")
          .push(Map{{"key", match.label}, {"operator", "In"}, {"values", match.values}});
    }
  }
  terms = combined;
}

void tolerate(Value& pod_spec, std::string_view key, std::string_view value) {
  Value toleration = Map{{"key", key}, {"operator", value.empty() ? "Exists" : "Equal"}};
  toleration.set_if("value", value);
  toleration.set("effect", "NoSchedule");
  pod_spec.slot("tolerations").push(toleration);
}

}  // namespace

void select_nodes(Value& pod_spec, const std::string& label, const std::string& value) {
  auto& chosen = pod_spec.slot("nodeSelector").slot(label);
  if (!chosen.is_null() && chosen.text() != value)
    throw usage_error(fmt::format("the job asks for nodes whose {} is both {} and {}", label, chosen.text(), value),
                      "check --node-selector, also in the target");
  chosen = value;
}

void place_pod(Value& pod_spec, const Accelerator& gpus, bool spot, const std::string& cloud,
               const SettingValues& settings, Notices& notices) {
  const bool unknown = cloud.empty() || cloud == "none";
  check_azure_size(settings.get(kVmSize), gpus, false, notices);
  // A replica with no GPU goes to the GPU pool too, if --vm-size names one of the N series.
  if (gpus.count > 0 || settings.get(kVmSize).starts_with("Standard_N")) {
    tolerate(pod_spec, kGpuResource, "");
    if (cloud == "aks") tolerate(pod_spec, "sku", "gpu");
    const bool chosen_by_user = settings.has(kVmSize) || (unknown && settings.has(kNodeSelector));
    if (!gpus.type.empty() && !chosen_by_user) require(pod_spec, gpu_nodes(gpus, cloud, notices));
  }
  if (settings.has(kVmSize)) require(pod_spec, {{kInstanceType, {settings.get(kVmSize)}}});
  if (spot) {
    if (cloud == "aks" || unknown) tolerate(pod_spec, "kubernetes.azure.com/scalesetpriority", "spot");
    if (cloud == "gke" || unknown) tolerate(pod_spec, "cloud.google.com/gke-spot", "true");
    require(pod_spec, spot_nodes(cloud, notices));
  }
  StringMap selectors;  // the command line's value beats the target's
  for (const auto& selector : settings.all(kNodeSelector)) {
    const auto pair = split_once(selector, "=");
    if (!pair || !only_alnum_or(pair->first, "-_./") || !only_alnum_or(pair->second, "-_."))
      throw usage_error(fmt::format("--node-selector: '{}' is not KEY=VALUE", selector));
    selectors[pair->first] = pair->second;
  }
  for (const auto& [label, value] : selectors) select_nodes(pod_spec, label, value);
}

void flatten_affinity(Value& pod_spec, Notices& notices) {
  const auto term = pod_spec["affinity"]["nodeAffinity"][kRequired]["nodeSelectorTerms"].first();
  for (const auto& match : term["matchExpressions"].items()) {
    pod_spec.slot("nodeSelector").set(match["key"].text(), match["values"].first());
    notices.warn(fmt::format("this kind of job takes no node affinity, so only nodes with {}={} will do",
                             match["key"].text(), match["values"].first().text()));
  }
  pod_spec.erase("affinity");
}

}  // namespace train::k8s
