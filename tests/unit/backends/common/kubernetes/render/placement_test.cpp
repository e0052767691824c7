#include "unit/backends/common/kubernetes/render/manifests.hpp"

namespace train {
namespace {

std::string job_with_gpu(const std::string& type) {
  return kPlainJob + "roles: {chief: {accelerator: {type: " + type + ", count: 1}}}\n";
}

// The nodes that a pod may run on. Each line is one alternative, as "label=a|b label=c".
Strings allowed_nodes(const Value& pod_spec) {
  Strings selectors;
  for (const auto& [label, value] : pod_spec["nodeSelector"].members()) selectors.push_back(label + "=" + value.text());

  const auto& affinity = pod_spec["affinity"]["nodeAffinity"]["requiredDuringSchedulingIgnoredDuringExecution"];
  Strings alternatives;
  for (const auto& term : affinity["nodeSelectorTerms"].items()) {
    auto conditions = selectors;
    for (const auto& match : term["matchExpressions"].items()) {
      conditions.push_back(match["key"].text() + "=" + join(match["values"].texts(), "|"));
    }
    alternatives.push_back(join(conditions, " "));
  }
  if (alternatives.empty() && !selectors.empty()) alternatives.push_back(join(selectors, " "));
  return alternatives;
}

Strings tolerated_taints(const Value& pod_spec) {
  Strings keys;
  for (const auto& toleration : pod_spec["tolerations"].items()) keys.push_back(toleration["key"].text());
  return keys;
}

}  // namespace

TEST_CASE("a pod is placed by its cloud's own labels and taints") {
  struct Row {
    std::string job;
    SettingList settings;
    Strings nodes;
    Strings taints;
  };
  const std::string h100_types = "node.kubernetes.io/instance-type=p5.4xlarge|p5.48xlarge";
  const std::string h100_label = "eks.amazonaws.com/instance-gpu-name=h100";
  const std::vector<Row> rows{
      {kPlainJob, {{"cloud", "gke"}}, {}, {}},
      {job_with_gpu("t4"), {}, {}, {"nvidia.com/gpu"}},
      {job_with_gpu("t4"),
       {{"cloud", "gke"}},
       {"cloud.google.com/gke-accelerator=nvidia-tesla-t4"},
       {"nvidia.com/gpu"}},
      {job_with_gpu("h100"), {{"cloud", "eks"}}, {h100_types, h100_label}, {"nvidia.com/gpu"}},
      {job_with_gpu("t4"),
       {{"cloud", "aks"}},
       {"node.kubernetes.io/instance-type=Standard_NC4as_T4_v3|Standard_NC8as_T4_v3|Standard_NC16as_T4_v3|"
        "Standard_NC64as_T4_v3"},
       {"nvidia.com/gpu", "sku"}},
      {kPlainJob,
       {{"vm-size", "Standard_NC8as_T4_v3"}},
       {"node.kubernetes.io/instance-type=Standard_NC8as_T4_v3"},
       {"nvidia.com/gpu"}},
      {kPlainJob + "spot: true", {}, {}, {"kubernetes.azure.com/scalesetpriority", "cloud.google.com/gke-spot"}},
      {kPlainJob + "spot: true",
       {{"cloud", "gke"}, {"node-selector", "pool=a"}},
       {"cloud.google.com/gke-spot=true pool=a"},
       {"cloud.google.com/gke-spot"}},
      {job_with_gpu("h100") + "spot: true",
       {{"cloud", "eks"}},
       {h100_types + " eks.amazonaws.com/capacityType=SPOT", h100_types + " karpenter.sh/capacity-type=spot",
        h100_label + " eks.amazonaws.com/capacityType=SPOT", h100_label + " karpenter.sh/capacity-type=spot"},
       {"nvidia.com/gpu"}},
  };
  for (const auto& row : rows) {
    CAPTURE(row.job, row.settings);
    const auto pod_spec = pod_spec_in(render_job_file("kubernetes", row.job, row.settings).plan);
    CHECK(allowed_nodes(pod_spec) == row.nodes);
    CHECK(tolerated_taints(pod_spec) == row.taints);
  }
}

TEST_CASE("a placement that cannot be met is reported") {
  check_messages("kubernetes", "",
                 {
                     {job_with_gpu("t4"), {}, "the GPU type nvidia-tesla-t4 is ignored and any GPU will do"},
                     {job_with_gpu("l4"), {{"cloud", "aks"}}, "no Azure VM size is known with 1 x nvidia-l4"},
                     {kPlainJob + "spot: true", {}, "without --cloud, --spot allows spot nodes but does not require"},
                     {kPlainJob + "spot: true",
                      {{"cloud", "gke"}, {"node-selector", "cloud.google.com/gke-spot=false"}},
                      "the job asks for nodes whose cloud.google.com/gke-spot is both true and false"},
                 });
}

TEST_CASE("without a cloud, a node selector stands for the GPU type") {
  CHECK(dry_run_messages("kubernetes", job_with_gpu("t4"), {{"node-selector", "gpu=t4"}}).empty());
}

}  // namespace train
