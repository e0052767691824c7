import json

import pytest

from standins.vertex import check_custom_job
from support.cli import printed
from support.examples import object_detection, run_case, write_records

VERTEX = ["--backend=vertex", "--dry-run"]


def without_ours(body):
    """Leaves out train's labels and variables."""
    body["labels"] = {key: value for key, value in body["labels"].items() if not key.startswith("train-")}
    for pool in filter(None, body["jobSpec"]["workerPoolSpecs"]):
        task = pool.get("containerSpec") or pool["pythonPackageSpec"]
        task["env"] = [
            each for each in task["env"] if not each["name"].startswith("TRAIN_") and each["name"] != "PYTHONUNBUFFERED"
        ]
        if not task["env"]:
            del task["env"]
    return {key: value for key, value in body.items() if value}


@pytest.mark.parametrize("number", range(22, 29))
def test_a_vertex_command_gives_the_body_that_gcloud_sent(train, number):
    folder, result = run_case(train, number, *VERTEX)
    assert without_ours(json.loads(result.stdout)) == json.loads((folder / "expected.json").read_text())


@pytest.mark.parametrize("number", [*range(1, 16), *range(17, 21), 29, 30, 31, 33, 35, 36, 37, 38, 39, 40])
def test_every_other_command_gives_a_valid_custom_job(train, number):
    check_custom_job(json.loads(run_case(train, number, *VERTEX)[1].stdout))


@pytest.mark.parametrize(
    ("flags", "machine"),
    [
        ([], {"machineType": "n1-standard-4"}),
        (["--cpu=6", "--memory=40Gi"], {"machineType": "n1-highmem-8"}),
        (
            ["--gpu=a100:2"],
            {"machineType": "a2-highgpu-2g", "acceleratorType": "NVIDIA_TESLA_A100", "acceleratorCount": 2},
        ),
        (
            ["--scale-tier=basic-gpu"],
            {"machineType": "n1-standard-8", "acceleratorType": "NVIDIA_TESLA_T4", "acceleratorCount": 1},
        ),
        (["--tpu=v5litepod-16"], {"machineType": "ct5lp-hightpu-4t", "tpuTopology": "4x4"}),
        (["--scale-tier=basic-tpu"], {"machineType": "cloud-tpu", "acceleratorType": "TPU_V2", "acceleratorCount": 8}),
    ],
)
def test_machines(train, flags, machine):
    [pool] = train.json("submit", *VERTEX, "--image=i", *flags)["jobSpec"]["workerPoolSpecs"]
    assert (pool["machineSpec"], pool["replicaCount"]) == (machine, "1")


def test_mounts_and_capacity(train):
    mounts = ["--mount=source=gs://b/d,path=/data", "--mount=source=nfs://10.0.0.2/export,path=/shared"]
    spec = train.json(
        "submit", *VERTEX, "--image=i", "--flex-start", *mounts, "--", "/data/x", "gs://b/d/y", "/shared/z", "gs://c"
    )["jobSpec"]
    [pool] = spec["workerPoolSpecs"]
    assert pool["containerSpec"]["args"] == ["/gcs/b/d/x", "/gcs/b/d/y", "/mnt/nfs/shared/z", "gs://c"]
    assert pool["nfsMounts"] == [{"server": "10.0.0.2", "path": "/export", "mountPoint": "shared"}]
    assert spec["scheduling"] == {"strategy": "FLEX_START"}


def test_an_ai_platform_command_runs_with_the_roles_that_it_expects(train, vertex):
    write_records(vertex.folder / "gcs/bucket")
    flags = [
        "--target=lab",
        "--worker-count=2",
        "--parameter-server-count=1",
        "--map=gs://my-bucket=gs://bucket",
        "--mount=source=gs://bucket,path=/b",
    ]
    train.write(
        "pipeline", f'input_path: "{vertex.folder}/gcs/bucket/data/*"'
    )  # the stand-in can move /gcs only in arguments
    output = object_detection(
        train, *flags, "--file=pipeline=gs://my-bucket/od/pipeline.config", "--stream-logs"
    ).stderr
    [config] = printed(output, "[chief-0] TF")
    assert (config["task"]["type"], {role: len(hosts) for role, hosts in config["cluster"].items()}) == (
        "master",
        {"master": 1, "worker": 2, "ps": 1},
    )
    assert (vertex.folder / "gcs/bucket/od/model/model").read_text() == "1+2"


def test_log_entries_that_arrive_late_are_neither_lost_nor_repeated(train, vertex, gates):
    vertex.lateness = lambda number: 3 if number % 7 == 0 else 0
    process = train.start("submit", f"--shell=seq 100; {gates.wait()}; seq 101 200", "--stream-logs")
    # By now the reader has gone past entries that are still to arrive.
    process.read_until("100\n")
    gates.open()
    output = process.finish()
    assert sorted(int(line) for line in output.splitlines() if line.isdigit()) == list(range(1, 201))


def test_a_create_whose_reply_is_lost_makes_one_job(train, vertex):
    def lose_reply(request):
        reply = vertex.handle(request)
        return None if request.method == "POST" else reply

    vertex.fault = lose_reply
    for count, words in enumerate((["submit", "a"], ["ai", "custom-jobs", "create", "--display-name=b"]), 1):
        train(*words, "--shell=sleep 300")
        assert len(vertex.jobs) == count


def test_gclouds_configuration_and_job_numbers_work(train, vertex):
    train("submit", "a", "--shell=true")
    train.write("../home/.config/gcloud/active_config", "work")
    train.write(
        "../home/.config/gcloud/configurations/config_work", "[core]\nproject = project\n[ai]\nregion = us-central1\n"
    )
    [number] = vertex.jobs
    assert (
        "name: a\n"
        in train("ai", "custom-jobs", "describe", number, "--backend=vertex", env={"TRAIN_TARGET": ""}).stdout
    )


@pytest.mark.parametrize(
    ("flag", "message"),
    [("--region=us-central1-a", "is a zone"), ("--gpu=t4:3", "has 3 GPUs"), ("--gpu=l4:16", "has 16 x nvidia-l4")],
)
def test_what_vertex_has_not_is_refused(train, flag, message):
    assert message in train.refused("submit", *VERTEX, "--image=i", flag)


def test_enum_values_reach_vertex_in_its_own_case(train):
    machine = "{machineType: n1-standard-4, reservationAffinity: {reservationAffinityType: any_reservation}}"
    train.write("c", f"workerPoolSpecs: [{{machineSpec: {machine}, diskSpec: {{bootDiskType: PD-SSD}}}}]")
    [pool] = train.json("submit", *VERTEX, "--image=i", "--config=c")["jobSpec"]["workerPoolSpecs"]
    assert pool["machineSpec"]["reservationAffinity"] == {"reservationAffinityType": "ANY_RESERVATION"}
    assert pool["diskSpec"] == {"bootDiskType": "pd-ssd"}
