#include "backends/common/kubernetes/render/transfers.hpp"

#include "unit/backends/common/kubernetes/render/manifests.hpp"
#include "unit/backends/common/kubernetes/service/scripted_cluster.hpp"

namespace train {
namespace {

const std::string kBlobJobDir = "https://acct.blob.core.windows.net/box/run";

Plan plan_with(const std::string& settings) { return render_job_file("kubernetes", kPlainJob + settings).plan; }

std::string command_in(const Plan& plan) { return join(container_in(plan)["command"].texts(), " "); }

Value launch_sources_in(const Plan& plan) {
  return pod_spec_in(plan)["volumes"].find("name", "train-launch")["projected"]["sources"];
}

bool has_driver_volume(const Plan& plan) { return contains(to_json(pod_spec_in(plan)["volumes"]), "\"csi\""); }

// Creates the job, with `grant` as if the submit had signed it. Returns its plan.
PlannedJob create_with_grant(ScriptedCluster& cluster, const std::string& settings, const std::string& grant) {
  auto planned = cluster.plan(kPlainJob + "jobDir: 's3://b/run'\n" + settings);
  planned.plan.secrets.at(0).slot("stringData").set("job-dir", grant);
  cluster.service().create(planned.job, planned.plan);
  return planned;
}

}  // namespace

TEST_CASE("a job dir is written as a folder if it is mounted, and otherwise through a grant") {
  const std::string grant = "file:/train/launch/job-dir";
  const StringMap location_of_job{
      {"jobDir: 's3://b/run'", grant},
      {"jobDir: 'gs://b/run'", grant},
      {"jobDir: '" + kBlobJobDir + "'", grant},
      {"jobDir: 'pvc://data/run'", "/mnt/train/pvc/data/run"},
      {"jobDir: /gcs/b/run", "/gcs/b/run"},
      {"jobDir: 's3://b/run'\nmounts: [{source: 's3://b', path: /b}]", "/b/run"},
      {"jobDir: 's3://b/run'\nmounts: [{source: 's3://b', path: /b, readOnly: true}]", grant},
      {"jobDir: 's3://b/run'\nmounts: [{source: 's3://b', path: /b, mode: copy}]", grant},
      {"jobDir: /v/run\noverlay: {containers: [{volumeMounts: [{name: v, mountPath: /v}]}]}", "/v/run"},
  };
  for (const auto& [job, location] : location_of_job) {
    CAPTURE(job);
    const auto plan = plan_with(job + "\nsaveDirs: [out]");
    CHECK(contains(command_in(plan), "--results " + location + " --save-dir out"));
    CHECK(plan.secrets.empty() == (location != grant));
  }
  CHECK_FALSE(has_driver_volume(plan_with("jobDir: '" + kBlobJobDir + "'\nsaveDirs: [out]")));
}

TEST_CASE("a copy needs no driver, and arguments that name its source lead to it") {
  const auto plan = plan_with(R"(
jobDir: s3://b/data/run
args: [s3://b/data/x, s3://b/other, gs://b/a.csv, gs://b/set.v2, gs://b/set.zarr, pvc://claim/d/y]
scratch: [{size: 1Ti, path: /big}]
mounts:
- {source: s3://b/data, path: /data, mode: copy}
- {source: gs://b/a.csv, path: /one, mode: copy}
- {source: gs://b/set.v2, path: /two, mode: copy}
- {source: gs://b/set.zarr/, path: /three, mode: copy}
- {source: pvc://claim/d, path: /big/d, mode: copy})");

  const auto container = container_in(plan);
  CHECK(container["args"].texts() ==
        Strings{"run", "/data/x", "s3://b/other", "/one/a.csv", "/two", "/three", "/big/d/y"});
  CHECK(container["env"].find("name", "TRAIN_JOB_DIR")["value"].text() == "s3://b/data/run");
  CHECK(contains(command_in(plan), "--copy-from file:/train/launch/copy-1 --copy-to /data"));
  CHECK(contains(command_in(plan), "--copy-from /mnt/train/pvc/claim/d --copy-to /big/d"));
  CHECK_FALSE(has_driver_volume(plan));

  const auto& mounts = container["volumeMounts"];
  CHECK(pod_spec_in(plan)["volumes"].find("name", mounts.find("mountPath", "/data")["name"].text()).has("emptyDir"));
  CHECK(mounts.find("mountPath", "/mnt/train/pvc/claim")["readOnly"].is_true());
  CHECK(mounts.find("mountPath", "/big/d").is_null());
  CHECK(plan.secret_slots.size() == 4);
}

TEST_CASE("a job whose logs cannot be kept is told so in one line, and rendered as if it had not asked") {
  const StringMap note_of_job{
      {kPlainJob, "the job has no job dir"},
      {kPlainJob + "jobDir: /tmp/out\n", "the job dir is on each replica's own disk"},
      {kPlainJob + "jobDir: 'hdfs://n/out'\n", "the job dir is in no store that train knows"},
      {kPlainJob + "jobDir: /d/out\nmounts: [{source: 'pvc://d', path: /d, readOnly: true}]\n",
       "the job dir is not in a mount"},
      {"name: a\nimage: img\njobDir: 's3://b/out'\n", "an image's own entrypoint"},
  };
  for (const auto& [job, note] : note_of_job) {
    CAPTURE(job);
    const auto without = render_job_file("kubernetes", job);
    const auto with = render_job_file("kubernetes", job + "keepLogs: true");
    CHECK(with.plan.body["spec"] == without.plan.body["spec"]);
    CHECK(with.messages.size() == without.messages.size() + 1);
    CHECK(contains(join(with.messages, "\n"), "logs are not kept: " + note));
  }
}

TEST_CASE("a folder that cannot be saved, or data that cannot be copied, is refused") {
  const std::string bucket = "command: [run]\njobDir: 's3://b/run'\n";
  check_messages(
      "kubernetes", "name: a\nimage: img\n",
      {{"command: [run]\nsaveDirs: [out]", {}, "--save-dir needs a job dir to save to"},
       {"command: [run]\njobDir: /tmp/x\nsaveDirs: [out]", {}, "the job dir is on each replica's own disk | give"},
       {"command: [run]\njobDir: /d/x\nsaveDirs: [out]\nmounts: [{source: 's3://b', path: /d, mode: copy}]",
        {},
        "nowhere to save to"},
       {"command: [run]\njobDir: 'pvc://d/x'\nsaveDirs: [/mnt]", {}, "would be copied into itself"},
       {bucket + "saveDirs: [out, /tmp/out]", {}, "would be saved to the same folder"},
       {bucket + "saveDirs: [.train/logs]", {}, ".train in the job dir is train's own"},
       {"jobDir: 's3://b/run'\nsaveDirs: [out]", {}, "--save-dir does not work with an image's own entrypoint"},
       {"mounts: [{source: 's3://b', path: /d, mode: copy}]", {}, "mode=copy does not work with an image's own"},
       {bucket + "mounts: [{source: /tmp, path: /d, mode: copy}]", {}, "put the data in a store with `train cp`"},
       {bucket, {}, "so open() cannot write there; --save-dir DIR copies a folder to it"}});
}

TEST_CASE("a pod waits for its grants, unless they are only for logs") {
  const std::string job = "jobDir: 's3://b/run'\nkeepLogs: true\nsecrets: [TOKEN=keys/token]\n";
  const auto for_logs = plan_with(job);
  CHECK(contains(command_in(for_logs), "--keep-logs a --instance-file /train/launch/instance --mask TOKEN"));
  CHECK(to_json(launch_sources_in(for_logs).items().back()) ==
        yaml_as_json("secret: {name: a-grants, optional: true}"));
  CHECK(contains(to_json(launch_sources_in(for_logs)), "metadata.labels['controller-uid']"));

  for (const auto* more : {"saveDirs: [out]", "mounts: [{source: 's3://b/d', path: /d, mode: copy}]"}) {
    CHECK(to_json(launch_sources_in(plan_with(job + more)).items().back()) == yaml_as_json("secret: {name: a-grants}"));
  }
}

TEST_CASE("a submit tells a JobSet's pods its UID, and an earlier job's is gone before they can start") {
  ScriptedCluster cluster("kubernetes", {{"workload", "jobset"}});
  cluster.install(k8s::kJobSet);
  cluster.add(k8s::kConfigMap, "a-instance",
              "{metadata: {labels: {app.kubernetes.io/managed-by: train, train/job: a}}, data: {instance: unknown}}");
  create_with_grant(cluster, "keepLogs: true", "grant");

  CHECK(join(cluster.writes(), ", ").starts_with("delete a-instance, create JobSet/a, create Secret/a-grants"));
  CHECK(cluster.stored(k8s::kConfigMap, "a-instance")["data"]["instance"].text() ==
        k8s::uid_of(cluster.stored(k8s::kJobSet, "a")));
}

TEST_CASE("a user who may not create Secrets loses the kept logs, but not the job") {
  ScriptedCluster cluster("kubernetes");
  cluster.forbid("create secrets");
  cluster.forbid("get secrets");

  SECTION("with logs alone") {
    create_with_grant(cluster, "keepLogs: true", "grant");
    CHECK_FALSE(cluster.stored(k8s::kJob, "a").is_null());
    CHECK(contains(cluster.messages(), "logs are not kept: cannot create Secret a-grants"));
  }
  SECTION("unless it has a folder to save") {
    CHECK(contains(refusal([&] { create_with_grant(cluster, "saveDirs: [out]", "grant"); }), "cannot create Secret"));
    CHECK(cluster.stored(k8s::kJob, "a").is_null());
  }
}

TEST_CASE("a repeated submit renews the grants, unless it could not sign") {
  ScriptedCluster cluster("kubernetes");
  auto planned = create_with_grant(cluster, "keepLogs: true", "first");
  const auto stored_after_repeat = [&](const std::string& grant) {
    planned.plan.secrets.at(0).slot("stringData").set("job-dir", grant);
    cluster.service().complete(cluster.service().status("a").value_or(JobStatus()), planned.job, planned.plan);
    return cluster.stored(k8s::kSecret, "a-grants")["stringData"]["job-dir"].text();
  };
  CHECK(stored_after_repeat("") == "first");
  CHECK(stored_after_repeat("second") == "second");
}

TEST_CASE("a job dir's mount can be left out only if it serves nothing but kept logs") {
  auto spec = spec_from_yaml(kPlainJob + "keepLogs: true\njobDir: /mnt/train/blob/acct/box/run");
  spec.mounts.push_back(automatic_mount(parse_uri(kBlobJobDir), /*read_only=*/false));
  const auto unmounted = k8s::without_job_dir_mount(spec).value_or(spec);
  CHECK(unmounted.job_dir == kBlobJobDir);
  CHECK(unmounted.mounts.empty());

  spec.args = {"--data=/mnt/train/blob/acct/box/data"};
  CHECK_FALSE(k8s::without_job_dir_mount(spec).has_value());
}

}  // namespace train
