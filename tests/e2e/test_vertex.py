import json
import re
import time

import pytest

from standins.vertex import check_custom_job
from standins.vertex_machines import GPU_MACHINES, PLAIN_MACHINES
from support.cli import eventually, printed
from support.examples import object_detection, run_case, write_records
from support.server import Reply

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
        "submit",
        *VERTEX,
        "--image=i",
        "--flex-start",
        "--gpu=1",
        *mounts,
        "--",
        "/data/x",
        "gs://b/d/y",
        "/shared/z",
        "gs://c",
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
    vertex.logging.lateness = lambda number: 3 if number % 7 == 0 else 0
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
    [
        ("--region=us-central1-a", "is a zone"),
        ("--gpu=t4:3", "ask for 1, 2 or 4 of these GPUs"),
        ("--gpu=l4:16", "has 16 x nvidia-l4"),
        ("--gpu=t4:1 --cpu=32", "ask for 2 or 4 of these GPUs"),
        ("--gpu=v100:1 --cpu=16", "ask for 2, 4 or 8 of these GPUs"),
        ("--tpu=v4-8", "does not offer the TPU v4-8"),
        ("--tpu=v5p-8", "does not offer the TPU v5p-8"),
        ("--tpu=v5litepod-16 --spot", "no Spot VMs for a TPU Pod"),
        ("--master-machine-type=ct5lp-hightpu-4t", "ask for the TPU itself"),
        ("--master-machine-type=a5-highgpu-8g --gpu=8", "name their type"),
        ("--flex-start", "requires L4, A100"),
        ("--flex-start --gpu=t4:1", "requires L4, A100"),
        ("--mount=source=nfs://files.example/share,path=/data", "private IP address"),
    ],
)
def test_what_vertex_has_not_is_refused(train, flag, message):
    assert message in train.refused("submit", *VERTEX, "--image=i", *flag.split())


def test_enum_values_reach_vertex_in_its_own_case(train):
    machine = "{machineType: n1-standard-4, reservationAffinity: {reservationAffinityType: any_reservation}}"
    train.write("c", f"workerPoolSpecs: [{{machineSpec: {machine}, diskSpec: {{bootDiskType: PD-SSD}}}}]")
    [pool] = train.json("submit", *VERTEX, "--image=i", "--config=c")["jobSpec"]["workerPoolSpecs"]
    assert pool["machineSpec"]["reservationAffinity"] == {"reservationAffinityType": "ANY_RESERVATION"}
    assert pool["diskSpec"] == {"bootDiskType": "pd-ssd"}


LEGACY_MACHINES = [
    *("standard", "large_model", "complex_model_s", "complex_model_m", "complex_model_l"),
    *("standard_gpu", "complex_model_m_gpu", "complex_model_l_gpu", "standard_p100", "complex_model_m_p100"),
    *("standard_v100", "large_model_v100", "complex_model_m_v100", "complex_model_l_v100"),
]


@pytest.mark.parametrize(
    "flags",
    [
        *(f"--scale-tier={tier}" for tier in ("basic", "standard-1", "premium-1", "basic-gpu", "basic-tpu")),
        *(f"--master-machine-type={name}" for name in (*LEGACY_MACHINES, "n1-standard-2", "a3-edgegpu-8g")),
        *("--gpu=8", "--gpu=16", "--gpu=1 --cpu=32", "--gpu=1 --memory=120Gi", "--gpu=b200:8", "--gpu=rtx-pro-6000:1"),
        *("--cpu=100", "--memory=700Gi", "--gpu=2 --flex-start", "--tpu=v6e-8 --spot", "--tpu=tpu7x-16", "--tpu=v3-32"),
    ],
)
def test_train_chooses_only_shapes_that_vertex_offers(train, flags):
    check_custom_job(train.json("submit", *VERTEX, "--image=i", *flags.split()))


def test_every_machine_that_vertex_offers_is_sent_as_it_is_named(train):
    for name in [*PLAIN_MACHINES, *GPU_MACHINES]:
        result = train("submit", "j", *VERTEX, "--image=i", "--master-machine-type", name)
        body = json.loads(result.stdout)
        check_custom_job(body)
        assert (body["jobSpec"]["workerPoolSpecs"][0]["machineSpec"]["machineType"], result.stderr) == (name, "")


def test_an_unknown_machine_goes_to_vertex_and_needs_a_size_elsewhere(train):
    job = ["submit", "--image=i", "--master-machine-type=c9-standard-8", "--nodes=2", "--dry-run"]
    result = train(*job, "--backend=vertex")
    pools = json.loads(result.stdout)["jobSpec"]["workerPoolSpecs"]
    assert [pool["machineSpec"] for pool in pools] == [{"machineType": "c9-standard-8"}] * 2
    assert "does not know the machine type c9-standard-8" in result.stderr

    assert "give its size with --cpu, --memory" in train.refused(*job, "--backend=kubernetes")
    assert "30Gi" in train(*job, "--backend=kubernetes", "--cpu=8", "--memory=30Gi").stdout


@pytest.mark.parametrize("container_first", [False, True])
@pytest.mark.parametrize("in_config", [False, True])
@pytest.mark.parametrize("command", [["serve"], []])
def test_a_container_pool_gets_no_packages(train, container_first, in_config, command):
    package = {"executorImageUri": "e", "packageUris": ["gs://b/p.tar.gz"], "pythonModule": "p.task"}
    container = {"imageUri": "c", "command": command} if command else {"imageUri": "c"}
    tasks = [{"pythonPackageSpec": package}, {"containerSpec": container}]
    keys = ["executor-image-uri=e,python-module=p.task", "container-image-uri=c"]
    if container_first:
        tasks.reverse()
        keys.reverse()
    train.write("c.json", json.dumps({"workerPoolSpecs": tasks}))
    flags = [
        *(f"--worker-pool-spec={each}" for each in keys),
        "--python-package-uris=gs://b/p.tar.gz",
        *(f"--command={word}" for word in command),
    ]

    body = train.json("ai", "custom-jobs", "create", *VERTEX, *(["--config=c.json"] if in_config else flags))
    common = {"machineSpec": {"machineType": "n1-standard-4"}, "replicaCount": "1"}
    assert without_ours(body)["jobSpec"]["workerPoolSpecs"] == [{**common, **task} for task in tasks]


def test_the_python_inside_the_launcher_keeps_its_indentation(train):
    body = train.json("submit", *VERTEX, "--image=i", "--module-name=p.task", "--packages=gs://b/p.tar.gz")
    script = body["jobSpec"]["workerPoolSpecs"][0]["containerSpec"]["command"][2]
    programs = [text.replace("'\\''", "'") for text in re.findall(r" -c '((?:[^']|'\\'')*)'", script)]
    assert any("\n " in program for program in programs)
    for program in programs:
        compile(program, "launcher", "exec")


def test_dollars_and_empty_variables_reach_the_program(train, vertex):
    flags = ["--env=EMPTY=", "--env=PRICE=a$$b'$(A)", "--env=A=1", "--env=B=$(A)", "--stream-logs"]
    shell = '--shell=printf "<%s>" "${EMPTY-unset}" "$PRICE" "$B" "$@"; echo; test $$ -gt 0'
    output = train("submit", *flags, shell, "--", "$$", "$(A)", "$$(A)", "it's", "").stderr
    assert "<><a$$b'$(A)><$(A)><$$><$(A)><$$(A)><it's><>\n" in output


def test_an_empty_variable_that_cannot_be_set_is_reported(train):
    result = train("submit", *VERTEX, "--image=i", "--env=A=")
    check_custom_job(json.loads(result.stdout))
    assert "Vertex refuses an empty variable, so A is not set" in result.stderr


def test_code_in_a_multi_region_bucket_gets_a_warning(train, vertex, gcs):
    train.env["CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE"] = train.env.pop("STORAGE_EMULATOR_HOST") + "/"
    train.write("run.sh", "true")
    assert "only regional" not in train("submit", "--script=run.sh").stderr

    bucket = Reply(200, {"locationType": "multi-region"})
    gcs.fault = lambda request: bucket if request.path == "/storage/v1/b/bucket" else gcs.handle(request)
    assert "gs://bucket, a multi-region bucket" in train("submit", "--script=run.sh").stderr


def test_start_timeout_stops_a_pending_job(train, vertex):
    vertex.has_capacity = False
    result = train("submit", "j", "--shell=true", "--wait", "--start-timeout=1s", "--timeout=30s", code=1)
    assert "could not start: --start-timeout expired" in result.stderr
    assert train.state("j") == "CANCELLED"


def test_a_cause_that_is_set_after_the_end_is_reported(train, vertex):
    vertex.error_delay = 3
    assert "chief-0 exited with code 7" in train("submit", "--shell=exit 7", "--wait", code=1).stderr


def test_jobs_are_listed_across_pages(train, vertex):
    vertex.max_page_size = 2
    for name in "abc":
        train("submit", name, "--shell=true")
    assert sorted(job["name"] for job in train.json("list")) == ["a", "b", "c"]


def numbers_in(output):
    return [int(line) for line in output.splitlines() if line.isdigit()]


def test_empty_pages_do_not_end_a_log(train, vertex):
    vertex.logging.empty_pages = 2
    train("submit", "j", "--shell=seq 10", "--wait")
    assert numbers_in(train("logs", "j", "--tail=2").stdout) == [9, 10]
    assert numbers_in(train("logs", "j").stdout) == list(range(1, 11))


def test_the_tail_of_a_long_log_takes_at_most_three_requests(train, vertex):
    train("submit", "j", "--nodes=2", "--shell=sleep 300")
    eventually(lambda: train.state("j") == "RUNNING")
    [job] = vertex.jobs.values()
    start = time.time() - 10
    tasks = ["service"] * 10 + ["workerpool1-0"] * 4990 + ["workerpool0-0"] * 5000
    job.run.lines += [(start + n / 1000, task, b"%d\n" % n) for n, task in enumerate(tasks)]

    def tail(*flags):
        reads = len(vertex.logging.reads)
        output = train("logs", "j", "--tail=5", *flags, code=None).stdout
        assert len(vertex.logging.reads) - reads <= 3
        return [int(line.split()[-1]) for line in output.splitlines()]

    expected = [*range(5, 10), *range(4995, 5000), *range(9995, 10000)]
    assert tail() == expected
    assert tail("--replica=worker-0") == list(range(4995, 5000))
    train("cancel", "j")
    eventually(lambda: train.state("j") == "CANCELLED")
    assert tail("--follow") == expected


@pytest.mark.parametrize("code", [0, 1])
def test_an_unreadable_log_does_not_replace_the_result(train, vertex, code):
    denied = Reply(403, {"error": {"message": "Permission denied"}})
    vertex.fault = lambda request: denied if "entries" in request.path else vertex.handle(request)
    result = train("submit", "j", f"--shell=exit {code}", "--stream-logs", code=code)
    assert "cannot read the logs: Permission denied (HTTP 403); the log of chief-0 may be incomplete" in result.stderr
    assert "Logs Viewer" in train.refused("logs", "j", code=3)


def test_the_lines_before_a_log_error_are_printed(train, vertex):
    train("submit", "j", "--shell=seq 1500", "--wait")
    vertex.fault = lambda request: Reply(400) if b"pageToken" in request.body else vertex.handle(request)
    assert numbers_in(train("logs", "j", code=3).stdout) == list(range(1, 1001))
    assert numbers_in(train("logs", "j", "--tail=1200", code=3).stdout) == list(range(501, 1501))


@pytest.mark.slow
def test_a_long_log_is_followed_within_the_quota(train, vertex):
    output = train.cwd / "output"
    with output.open("w") as file:
        follower = train.start("submit", "--shell=seq 70000", "--stream-logs", stderr=file)
    assert follower.wait(timeout=300) == 0
    assert numbers_in(output.read_text()) == list(range(1, 70001))
    assert vertex.logging.refusals == 0
