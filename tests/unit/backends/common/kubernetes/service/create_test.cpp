#include "core/document/json.hpp"
#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

// It owns the Secret a-secrets and the Service a.
const std::string kJobWithOwnedObjects = kPlainJob + "secrets: [TOKEN]\nroles: {worker: {replicas: 2}}";

bool create_in(ScriptedCluster& cluster, const std::string& job_file) {
  const auto planned = cluster.plan(job_file);
  return cluster.service().create(planned.job, planned.plan).has_value();
}

// An object with job a's labels.
std::string leftover_owned_by(const std::string& owners) {
  return "metadata: {labels: {app.kubernetes.io/managed-by: train, train/job: a}, ownerReferences: [" + owners + "]}";
}

}  // namespace

TEST_CASE("shared objects are created first, then the job, then what it owns") {
  ScriptedCluster cluster("kubernetes", {{"new-share", "data"}});
  CHECK(create_in(cluster, kJobWithOwnedObjects));

  CHECK(cluster.writes() == Strings{"create StorageClass/train-azure-files", "create PersistentVolumeClaim/data",
                                    "create Job/a", "create Secret/a-secrets", "create Service/a"});
  CHECK(to_json(cluster.stored(k8s::kService, "a")["metadata"]["ownerReferences"]) ==
        yaml_as_json("[{apiVersion: batch/v1, kind: Job, name: a, uid: uid-3}]"));
  CHECK_FALSE(cluster.stored(k8s::kPvc, "data")["metadata"].has("ownerReferences"));
  CHECK(contains(cluster.messages(), "created the PersistentVolumeClaim data, which stays when the job is deleted"));
}

TEST_CASE("creating a job twice creates nothing the second time") {
  ScriptedCluster cluster("kubernetes", {{"new-share", "data"}});
  REQUIRE(create_in(cluster, kJobWithOwnedObjects));
  const auto writes = cluster.writes();

  CHECK_FALSE(create_in(cluster, kJobWithOwnedObjects));
  CHECK(cluster.writes() == writes);
}

TEST_CASE("someone else's Job of the same name is left alone") {
  ScriptedCluster cluster("kubernetes");
  cluster.add(k8s::kJob, "a");
  CHECK(refusal([&] { create_in(cluster, kPlainJob); }) ==
        "the Job a exists, and is not part of this job | choose another name for the job");
  CHECK(cluster.writes().empty());
}

TEST_CASE("an object that has an owned object's name is reused, replaced or respected") {
  struct Row {
    const k8s::Kind* kind;
    std::string name;
    std::string existing;
    Strings writes_after_job;
    std::string error = "no error";
  };
  const std::string taken = "the Secret a-secrets exists, and is not part of this job";
  const Strings replaced{"delete a-secrets", "create Secret/a-secrets", "create Service/a"};
  const std::vector<Row> rows{
      {&k8s::kService, "a", leftover_owned_by(""), {"create Secret/a-secrets"}},
      {&k8s::kSecret, "a-secrets", leftover_owned_by(""), replaced},
      {&k8s::kSecret, "a-secrets", leftover_owned_by("{kind: Job, name: a, uid: earlier}"), replaced},
      {&k8s::kSecret, "a-secrets", leftover_owned_by("{kind: TFJob, name: a, uid: running}"), {"delete a"}, taken},
      {&k8s::kSecret, "a-secrets", "{}", {"delete a"}, taken},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name, row.existing);
    ScriptedCluster cluster("kubernetes");
    cluster.add(k8s::kTfJob, "a", "metadata: {uid: running}");
    cluster.add(*row.kind, row.name, row.existing);

    CHECK(cut(refusal([&] { create_in(cluster, kJobWithOwnedObjects); }), " | ").first == row.error);
    Strings expected{"create Job/a"};
    append(expected, row.writes_after_job);
    CHECK(cluster.writes() == expected);
  }
}

TEST_CASE("an outage after the job is created leaves the job in place") {
  ScriptedCluster cluster("kubernetes");
  cluster.reject("clusterIP", 503, "etcd is down");

  CHECK(contains(refusal([&] { create_in(cluster, kJobWithOwnedObjects); }), "etcd is down"));
  CHECK(cluster.writes() == Strings{"create Job/a", "create Secret/a-secrets"});
}

TEST_CASE("completing a submit creates the owned objects that the job lacks") {
  ScriptedCluster cluster("kubernetes");
  const auto planned = cluster.plan(kJobWithOwnedObjects);
  auto cut_short = planned.plan;
  cut_short.owned.clear();
  const auto status = cluster.service().create(planned.job, cut_short);
  REQUIRE(status);

  cluster.service().complete(status.value_or(JobStatus()), planned.job, planned.plan);
  CHECK(cluster.writes() == Strings{"create Job/a", "create Secret/a-secrets", "create Service/a"});
}

TEST_CASE("a submit that a release with another launcher left unfinished is completed") {
  const bool same_options = GENERATE(true, false);
  ScriptedCluster cluster("kubernetes");
  const auto planned = cluster.plan("{name: a, image: i, shell: 'x; y'}");
  const auto& own_name = planned.plan.owned.at(0)["metadata"]["name"].text();

  auto older_job = replace_all(to_json(planned.plan.body), own_name, "a-code-01234567-0");
  if (!same_options) older_job = replace_all(older_job, "--roles", "--other-option");
  const auto status = cluster.service().create(planned.job, {.body = parse_json(older_job).value()}).value();

  cluster.service().complete(status, planned.job, planned.plan);
  CHECK(contains(cluster.writes(), "create ConfigMap/a-code-01234567-0") == same_options);
  CHECK_FALSE(contains(cluster.writes(), "create ConfigMap/" + own_name));
}

TEST_CASE("a StorageClass that the user may not create stops the submit only if it is known to be missing") {
  ScriptedCluster cluster("kubernetes", {{"new-share", "data"}});
  cluster.forbid("create storageclasses");
  const auto error = refusal([&] { create_in(cluster, kPlainJob); });
  CHECK(contains(error, "have an administrator create:\napiVersion: storage.k8s.io/v1\nkind: StorageClass"));
  CHECK(cluster.writes().empty());

  cluster.forbid("get storageclasses");
  CHECK(create_in(cluster, kPlainJob));
  CHECK(contains(cluster.messages(), "you may not check that the StorageClass train-azure-files exists"));
}

}  // namespace train
