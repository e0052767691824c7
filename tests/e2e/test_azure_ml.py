import pytest

from standins.arm import check_schema
from standins.azure_files import KEY
from standins.azure_ml import SCHEMA, WORKSPACE
from support.cli import assert_learned, example, printed
from support.examples import object_detection, write_records

BLOB = "https://acct.blob.core.windows.net/share"


@pytest.mark.parametrize("framework", ["none", "tensorflow", "pytorch", "jax"])
@pytest.mark.parametrize(
    "flags",
    [
        ["--cluster=c"],
        ["--nodes=2", "--gpu=2", "--spot", "--labels=a=b"],
        ["--scale-tier=standard-1", "--max-run-time=2h"],
    ],
)
def test_bodies_agree_with_microsofts_schema(train, azure_ml, framework, flags):
    data = [
        "--job-dir",
        BLOB + "/out",
        "--mount=source=https://acct.file.core.windows.net/s/in,path=/in,read-only=true",
    ]
    job = train.json("submit", "--dry-run", "--framework", framework, *flags, *data, *example("stdlib"))["properties"]
    check_schema(SCHEMA, "JobBaseProperties", job)
    assert [each["mode"] for key in ("inputs", "outputs") for each in job[key].values()] == [
        "ReadOnlyMount",
        "ReadWriteMount",
    ]
    assert job["command"].endswith('--job-dir "${{outputs.results_0}}"/out')


def test_the_schema_check_finds_a_misspelt_key():
    with pytest.raises(AssertionError, match="instanceTyp"):
        check_schema(
            SCHEMA,
            "JobBaseProperties",
            {"jobType": "Command", "command": "x", "environmentId": "e", "resources": {"instanceTyp": "x"}},
        )


@pytest.mark.parametrize(
    ("flags", "size"),
    [
        (["--scale-tier=basic"], "Standard_D4s_v3"),
        (["--scale-tier=basic-gpu"], "Standard_NC8as_T4_v3"),
        (["--master-machine-type=standard_v100"], "Standard_NC24ads_A100_v4"),
        (["--master-machine-type=a3-highgpu-8g"], "Standard_ND96isr_H100_v5"),
    ],
)
def test_googles_machines_become_todays_vm_sizes(train, azure_ml, flags, size):
    result = train("submit", "--dry-run", "--shell=x", *flags)
    assert f'"instanceType": "{size}"' in result.stdout
    assert f"runs as {size}" in result.stderr


def test_code_and_environment_are_registered_once(train, azure_ml):
    assert "https://ml.azure.example/runs/a" in train("submit", "a", *example("stdlib"), "--wait").stderr
    azure_ml.requests.clear()
    train("submit", "b", *example("stdlib"), "--cluster=cluster", "--wait")
    assert [request.path for request in azure_ml.requests if request.method != "GET"] == [WORKSPACE + "/jobs/b"]


def test_the_service_starts_each_pytorch_process(train, azure_ml):
    output = train(
        "submit", "--nodes=2", "--nproc-per-node=2", "--setup=echo prepared", *example("stdlib"), "--stream-logs"
    ).stderr
    assert_learned(output, 4)
    assert output.count("] prepared") == 2
    assert "[worker-0] rank 3 of 4" in output


def test_a_share_is_registered_only_with_leave_to_copy_its_key(train, azure_ml, files):
    job = ["submit", *example("stdlib"), "--job-dir", files.uri + "/out", "--wait", "--verbosity=debug"]
    assert "--copy-storage-key" in train.refused(*job, code=3)
    assert KEY not in train(*job, "--copy-storage-key").stderr
    train(*job)
    assert (files.root / "share/out/model.json").exists()


def test_an_ai_platform_command_runs_with_its_data_in_a_container(train, azure_ml, files):
    write_records(files.root / "share")
    flags = ["--target=lab", "--worker-count=2", "--parameter-server-count=1", f"--map=gs://my-bucket={BLOB}"]
    output = object_detection(
        train, *flags, "--file=pipeline.config=gs://my-bucket/od/pipeline.config", "--stream-logs"
    ).stderr
    [config] = printed(output, "[chief-0] TF")
    assert {role: len(hosts) for role, hosts in config["cluster"].items()} == {"master": 1, "worker": 2, "ps": 1}
    assert (files.root / "share/od/model/model").read_text() == "1+2"
