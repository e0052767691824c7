#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {

TEST_CASE("a submit uses the Kubeflow API that is installed, and prefers the Training Operator") {
  struct Row {
    std::vector<k8s::Kind> installed;
    SettingList settings;
    std::string kind_or_error;
  };
  const std::vector<Row> rows{
      {{k8s::kTfJob}, {}, "TFJob"},
      {{k8s::kTrainJob}, {}, "TrainJob"},
      {{k8s::kTfJob, k8s::kTrainJob}, {}, "TFJob"},
      {{k8s::kTfJob, k8s::kTrainJob}, {{"kubeflow-api", "v2"}}, "TrainJob"},
      {{k8s::kPyTorchJob}, {}, "this cluster has no TFJob and no TrainJob"},
      {{k8s::kTrainJob}, {{"kubeflow-api", "v1"}}, "this cluster has no TFJob"},
      {{k8s::kTfJob}, {{"kubeflow-api", "v2"}}, "this cluster has no TrainJob"},
  };
  for (const auto& row : rows) {
    ScriptedCluster cluster("kubeflow", row.settings);
    for (const auto& kind : row.installed) cluster.install(kind);

    std::string kind;
    const auto error = refusal([&] { kind = cluster.plan(kPlainJob).plan.body["kind"].text(); });
    CHECK((kind.empty() ? cut(error, " | ").first : kind) == row.kind_or_error);
  }
}

TEST_CASE("the Trainer release is the newest whose fields the cluster knows") {
  struct Row {
    Strings unknown_fields;
    std::string release;
    std::string patch_field;
  };
  const std::vector<Row> rows{
      {{}, "2.3", "runtimePatches"},
      {{"terminationGracePeriodSeconds"}, "2.2", "runtimePatches"},
      {{"runtimePatches"}, "2.1", "podTemplateOverrides"},
      {{"runtimePatches", "podTemplateOverrides"}, "2.0", "podSpecOverrides"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.release);
    ScriptedCluster cluster("kubeflow");
    cluster.install(k8s::kTrainJob);
    for (const auto& field : row.unknown_fields) cluster.reject(field, 400, "unknown field " + field);

    CHECK(cluster.plan(kPlainJob + "gracePeriod: 5s").plan.body["spec"].has(row.patch_field));
    CHECK(contains(cluster.messages(), "in the form of --trainer-release " + row.release));
    CHECK(cluster.writes() == Strings{"dry-run TrainJob/a"});
  }
}

TEST_CASE("a rejection that no older release avoids is the submit's error") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {"runtimePatches", "the runtime does not exist"},
      {"runtimeRef", "unknown field runtimeRef"},
  };
  for (const auto& [field, message] : rows) {
    CAPTURE(message);
    ScriptedCluster cluster("kubeflow");
    cluster.install(k8s::kTrainJob);
    cluster.reject(field, 400, message);
    CHECK(contains(refusal([&] { cluster.plan(kPlainJob); }), message));
  }
}

TEST_CASE("--trainer-release saves the dry runs that find the release") {
  ScriptedCluster cluster("kubeflow", {{"trainer-release", "2.1"}});
  cluster.install(k8s::kTrainJob);
  CHECK(cluster.plan(kPlainJob).plan.body["spec"].has("podTemplateOverrides"));
  CHECK(cluster.writes().empty());
}

}  // namespace train
