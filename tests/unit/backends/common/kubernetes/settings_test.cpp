#include "backends/common/kubernetes/settings.hpp"

#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {

TEST_CASE("a malformed Kubernetes setting stops a submit, but not a status") {
  const std::vector<MessageCase> rows{
      {.settings = {{"node-selector", "pool"}}, .expected = "--node-selector: 'pool' is not KEY=VALUE"},
      {.settings = {{"node-selector", "pool=a b"}}, .expected = "--node-selector: 'pool=a b' is not KEY=VALUE"},
      {.settings = {{"inline-code-limit", "9Mi"}},
       .expected = "--inline-code-limit: it cannot exceed 8Mi, because ConfigMaps are stored in etcd"},
      {.settings = {{"new-share", "data,tier=hot"}},
       .expected = "--new-share: unknown key tier | write it like data,size=20Gi,account=acct"},
      {.settings = {{"new-share", "data,size=big"}},
       .expected = "--new-share: 'big' is not a size | write it like 512Mi, 16Gi or 2G"},
      {.settings = {{"new-share", "size=1Gi"}}, .expected = "--new-share: 'size=1Gi' names no valid PVC and account"},
  };
  for (const auto* backend : {"kubernetes", "kubeflow", "gke-tpu"}) {
    for (const auto& row : rows) {
      CAPTURE(backend, row.expected);
      CHECK(dry_run_messages(backend, kPlainJob, row.settings) == row.expected);

      ScriptedCluster cluster(backend, row.settings);
      CHECK_FALSE(cluster.service().status("a"));
    }
  }
}

TEST_CASE("the kubeconfig, the context and the namespace locate a job") {
  Strings locating;
  for (const auto* setting : k8s::settings_with({})) {
    if (setting->locates) locating.emplace_back(setting->name);
  }
  CHECK(locating == Strings{"kubeconfig", "context", "namespace"});
}

TEST_CASE("the last --node-selector for a label wins") {
  SettingValues values;
  for (const auto* selector : {"pool=a", "zone=1", "pool=b"}) values.put(k8s::kNodeSelector, selector);
  CHECK(k8s::parse_settings(values).node_selectors.get() == StringMap{{"pool", "b"}, {"zone", "1"}});
}

TEST_CASE("--cloud overrides the detected cloud, also when it says none") {
  const k8s::Facts on_aks{.cloud = k8s::Cloud::aks};
  SettingValues values;
  CHECK(k8s::cloud_of(k8s::parse_settings(values), on_aks) == k8s::Cloud::aks);

  values.put(k8s::kCloud, "none");
  CHECK(k8s::cloud_of(k8s::parse_settings(values), on_aks) == k8s::Cloud::none);
}

}  // namespace train
