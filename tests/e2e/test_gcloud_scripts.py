"""What scripts and programs that were written for gcloud and Google's services rely on."""

import json
import re

import pytest
import yaml

from standins.vertex import check_custom_job
from support.cli import eventually, printed

JOBS = ["ai-platform", "jobs"]
CUSTOM_JOBS = ["ai", "custom-jobs"]
POOL = "--worker-pool-spec=machine-type=n1-standard-4,container-image-uri=i"
REDUCTION_POOL = (
    "--worker-pool-spec=machine-type=n1-highcpu-16,replica-count=4,"
    "container-image-uri=us-docker.pkg.dev/vertex-ai-restricted/training/reductionserver:latest"
)
TIME = r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d"
LOG_TIME = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d [+-]\d{4}"


@pytest.fixture(params=["local", "vertex"])
def gcloud(request, train):
    """`train`, with a default target that has gcloud-output."""
    if request.param == "vertex":
        request.getfixturevalue("vertex")
        train.use_target("--gcloud-output")
    else:
        train.use_target("--backend=local", "--gcloud-output")
    return train


def test_an_ai_platform_script_polls_a_job(gcloud):
    submitted = gcloud(*JOBS, "submit", "training", "j", "--shell=echo hello; exit 7", "--labels=lr=0.001")
    assert yaml.safe_load(submitted.stdout)["jobId"] == "j"
    assert "Job [j] submitted successfully." in submitted.stderr

    def lines_with_state():
        return [line for line in gcloud(*JOBS, "describe", "j").stdout.splitlines() if "state" in line]

    eventually(lambda: lines_with_state() == ["state: FAILED"])
    job = gcloud.json(*JOBS, "describe", "j")
    assert list(job) == ["createTime", "endTime", "errorMessage", "jobId", "labels", "startTime", "state"]
    assert (job["errorMessage"], job["labels"]) == ("chief-0 exited with code 7", {"lr": "0.001"})

    table = gcloud(*JOBS, "list", "--filter=labels.lr=0.001 AND createTime>-P1D").stdout
    assert re.fullmatch(rf"JOB_ID +STATUS +CREATED\nj +FAILED +{TIME}\n", table)
    assert gcloud(*JOBS, "list", "--filter=state=RUNNING").stderr == "Listed 0 items.\n"
    assert re.search(rf"^INFO\t{LOG_TIME}\tmaster-replica-0\t\thello$", gcloud(*JOBS, "stream-logs", "j").stdout, re.M)


def test_a_vertex_script_follows_a_job_by_its_resource_name(gcloud):
    create = [*CUSTOM_JOBS, "create", "--display-name=my job", "--shell=echo hello; exec sleep 300"]
    created = gcloud(*create, "--format=value(name)")
    name = created.stdout.strip()
    assert re.fullmatch(r"projects/[^/]+/locations/[^/]+/customJobs/\d+", name)
    assert f"CustomJob [{name}] is submitted successfully." in created.stderr
    assert gcloud(*create).stdout == ""

    def state(job):
        return gcloud(*CUSTOM_JOBS, "describe", job, "--format=value(state)").stdout

    number = name.split("/")[-1]
    eventually(lambda: state(name) == "JOB_STATE_RUNNING\n")
    assert state(number) == "JOB_STATE_RUNNING\n"
    eventually(lambda: "hello" in gcloud("logs", name).stdout)

    assert f"Request to cancel CustomJob [{name}] has been sent." in gcloud(*CUSTOM_JOBS, "cancel", name).stderr
    eventually(lambda: state(name) == "JOB_STATE_CANCELLED\n")
    logs = gcloud(*CUSTOM_JOBS, "stream-logs", name).stdout
    assert re.search(rf"^INFO\t{LOG_TIME}\tworkerpool0-0\thello$", logs, re.M)

    assert len(list(yaml.safe_load_all(gcloud(*CUSTOM_JOBS, "list").stdout))) == 2
    cancelled = ["--filter=state=JOB_STATE_CANCELLED", "--format=value(name.basename(),displayName,error.code)"]
    assert gcloud(*CUSTOM_JOBS, "list", *cancelled).stdout == f"{number}\tmy job\t1\n"
    assert "there is no job" in gcloud.refused(*CUSTOM_JOBS, "describe", name + "9", code=3)


def test_a_resource_name_says_the_region(train, vertex):
    name = train.json("submit", "a", "--shell=true")["nativeId"]
    assert train.json(*CUSTOM_JOBS, "describe", name, "--region=europe-west4")["name"] == "a"


def test_the_output_changes_only_with_the_flag_and_gclouds_words(local):
    local("submit", "j", "--shell=true", "--wait")
    own = local.json("status", "j")

    plain = local(*CUSTOM_JOBS, "describe", "j", "--format=json")
    assert json.loads(plain.stdout) == own
    assert "--gcloud-output" in plain.stderr
    assert "state" not in plain.stderr
    assert local(*CUSTOM_JOBS, "describe", "j", "--no-gcloud-output").stderr == ""

    native = local("status", "j", "--gcloud-output", "--format=json")
    assert json.loads(native.stdout) == own
    assert "--gcloud-output has no effect here" in native.stderr


def test_an_unknown_gcloud_command_is_named(train):
    assert "unknown command 'update'" in train.refused(*CUSTOM_JOBS, "update", "--no-such-flag=i")


@pytest.mark.parametrize(
    ("words", "chief", "worker"),
    [
        ([*CUSTOM_JOBS, "create", "--display-name=j", POOL, POOL + ",replica-count=2"], "workerpool0", "workerpool1"),
        ([*JOBS, "submit", "training", "j", "--master-image-uri=i", "--worker-count=2"], "master", "worker"),
    ],
)
def test_every_replica_reads_its_place_in_cluster_spec(local, words, chief, worker):
    output = local(*words, '--shell=echo SPEC "$CLUSTER_SPEC"', "--success=all", "--stream-logs").stderr
    specs = printed(output, "SPEC")
    tasks = sorted((spec["task"]["type"], spec["task"]["index"]) for spec in specs)
    assert tasks == [(chief, 0), (worker, 0), (worker, 1)]
    for spec in specs:
        assert {pool: len(hosts) for pool, hosts in spec["cluster"].items()} == {chief: 1, worker: 2}


def test_an_images_own_entrypoint_gets_cluster_spec(train):
    manifest = train(*CUSTOM_JOBS, "create", POOL, POOL, "--backend=kubernetes", "--dry-run").stdout
    assert re.search(r"name: CLUSTER_SPEC\n +value: .*workerpool0.*workerpool1", manifest)


def test_a_gcs_path_reaches_the_bucket_on_each_kind_of_backend(train):
    train.write("bucket/a.txt", "text of a\n")
    job = ["submit", "--image=i", "--command=cat", "--args=/gcs/corpus/a.txt", "--job-dir=/gcs/corpus/out"]

    assert "text of a" in train(*job, "--backend=local", "--map=gs://corpus=bucket", "--stream-logs").stderr
    assert "cannot mount gs://corpus at /gcs/corpus" in train(*job, "--backend=local", "--dry-run").stderr

    on_cluster = train(*job, "--backend=kubernetes", "--cloud=gke", "--dry-run")
    for text in ("mountPath: /gcs/corpus\n", "bucketName: corpus\n", "/gcs/corpus/a.txt"):
        assert text in on_cluster.stdout
    assert "own disk" not in on_cluster.stderr

    on_vertex = train(*job, "--backend=vertex", "--master-machine-type=n1-standard-4", "--dry-run")
    [pool] = json.loads(on_vertex.stdout)["jobSpec"]["workerPoolSpecs"]
    assert (pool["containerSpec"]["args"], on_vertex.stderr) == (["/gcs/corpus/a.txt"], "")


def test_reduction_servers_are_left_out_on_another_backend(local):
    job = [*CUSTOM_JOBS, "create", POOL, POOL, REDUCTION_POOL, "--framework=pytorch", "--shell=echo SIZE $WORLD_SIZE"]
    output = local(*job, "--stream-logs").stderr
    assert printed(output, "SIZE") == [2, 2]
    assert "has no reduction servers" in output
    assert "has no reduction servers" in local.refused(*job, "--strict")


def test_reduction_servers_go_with_a_python_package_on_vertex(train):
    package = {"executorImageUri": "i", "packageUris": ["gs://b/p.tar.gz"], "pythonModule": "p.task"}
    reducers = {"containerSpec": {"imageUri": "r.example/training/reductionserver:latest"}, "replicaCount": 2}
    train.write("c.json", json.dumps({"workerPoolSpecs": [{"pythonPackageSpec": package}] * 2 + [reducers]}))

    body = train.json(*CUSTOM_JOBS, "create", "--config=c.json", "--backend=vertex", "--dry-run")
    check_custom_job(body)
    pools = body["jobSpec"]["workerPoolSpecs"]
    assert {"name": "TRAIN_WORLD_SIZE", "value": "2"} in pools[0]["pythonPackageSpec"]["env"]
    assert pools[2]["containerSpec"] == reducers["containerSpec"]


def test_a_relative_output_on_this_machine_is_announced(local):
    local.write("run.sh", 'mkdir -p "$2"; echo model >"$2/model"')
    job = ["submit", "--script=run.sh", "--wait"]

    [folder] = re.findall(
        r"outputs is relative, so it is written to (.*)", local(*job, "--", "--out", "outputs/").stderr
    )
    assert (local.cwd / folder / "model").read_text() == "model\n"
    assert "relative" not in local(*job, "--", "--out", local.cwd / "outputs").stderr
    assert f"the job dir is {local.cwd}/results\n" in local(*job, "--job-dir=results", "--", "--in", "x").stderr
