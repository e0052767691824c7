"""Whatever ends a job, its whole log can be read afterwards, with no client attached meanwhile."""

import time

import pytest

from support.claims import BUSYBOX_IMAGE, claim
from support.cli import eventually

cluster = pytest.mark.cluster


def until_ended(train, name="j"):
    eventually(lambda: train.state(name) in ("SUCCEEDED", "FAILED", "CANCELLED"), 150)


def lines_of(train, *flags):
    result = train("logs", "j", *flags)
    assert "missing" not in result.stderr
    return result.stdout.splitlines()


def saving_program(gates):
    """Runs until SIGTERM, after which each rank takes its own time."""
    on_stop = "sleep $((TRAIN_RANK * 3)); echo saved $TRAIN_RANK; exit 0"
    return f"trap '{on_stop}' TERM; echo up $TRAIN_RANK; {gates.wait('up')}; sleep 3000 & wait"


def start(train, gates, *flags, replicas=2):
    gates.open("up")
    train("submit", "j", f"--nodes={replicas}", "--cpu=10m", "--shell", saving_program(gates), *flags)
    eventually(lambda: gates.arrivals["up"] >= replicas, 120)
    eventually(lambda: train.state("j") not in ("QUEUED", "PREPARING"))


BOTH_SAVED = ["[chief-0] saved 0", "[chief-0] up 0", "[worker-0] saved 1", "[worker-0] up 1"]


def test_the_logs_of_a_deleted_job_need_no_backend(local):
    local.write("README", "")
    for word in ("old", "new"):
        flags = ["--name=j", "--job-dir=out", "--max-restarts=1", f"--shell=echo {word}; exit 3"]
        local("run", *flags, code=1)
        assert local("logs", "j", "--attempt=2").stdout == f"{word}\n"
        local("delete", "j")
        time.sleep(1)  # kept logs are dated in whole seconds
    assert "--job-dir" in local.refused("logs", "j", code=3)

    del local.env["TRAIN_BACKEND"]
    result = local("logs", "j", "--job-dir=out")
    assert result.stdout == "new\nnew\n"
    assert "attempt 2 of chief-0" in result.stderr
    assert "1 older one" in result.stderr
    assert local("logs", "j", "--job-dir=out", "--attempt=1").stdout == "new\n"
    assert "no attempt 3" in local.refused("logs", "j", "--job-dir=out", "--attempt=3")
    assert "no logs of job other" in local.refused("logs", "other", "--job-dir=out", code=3)


def test_the_job_dir_of_a_present_job_does_not_give_an_earlier_ones_log(local):
    local("submit", "j", "--job-dir=out", "--keep-logs", "--shell=echo old", "--wait")
    local("delete", "j")
    local("submit", "j", "--job-dir=out", "--shell=echo new", "--wait")
    assert local("logs", "j", "--job-dir=out/").stdout == "new\n"
    assert "only 1 attempt" in local("logs", "j", "--attempt=5").stderr

    local("submit", "j", "--job-dir=other", "--shell=echo other", "--wait", "--if-exists=replace")
    earlier = local("logs", "j", "--job-dir=out")
    assert (earlier.stdout, "an earlier job" in earlier.stderr) == ("old\n", True)


def test_run_keeps_no_logs_when_told_not_to(local):
    local("run", "--job-dir=out", "--no-keep-logs", "--shell=echo hello")
    assert not (local.cwd / "out/.train").exists()


@cluster
def test_a_cancel_leaves_the_logs_without_the_flag(kube, namespace, gates):
    start(kube, gates)
    namespace.until_jobs_settle()
    kube("cancel", "j")
    until_ended(kube)
    assert kube.state("j") == "CANCELLED"
    assert sorted(lines_of(kube)) == BOTH_SAVED
    assert gates.arrivals["up"] == 2

    kube("delete", "j")
    assert not namespace.get("pods")


@cluster
@pytest.mark.parametrize("replicas", [1, 2])
def test_max_run_time_leaves_the_logs_without_the_flag(kube, gates, replicas):
    start(kube, gates, "--max-run-time=25s", replicas=replicas)
    until_ended(kube)
    assert "--max-run-time" in kube.json("status", "j")["reason"]
    assert "--max-run-time" in kube.json("list")[0]["reason"]
    assert sorted(lines_of(kube, "--prefix")) == BOTH_SAVED[: 2 * replicas]


@cluster
@pytest.mark.servers
@pytest.mark.parametrize("store", ["s3", "blob"])
def test_after_a_workers_crash_and_the_deletion_by_ttl(kube, namespace, gates, store, request):
    job_dir = request.getfixturevalue(store).uri + "/run"
    program = f"echo up $TRAIN_RANK; {gates.wait_for_all(2)}; [ $TRAIN_RANK = 0 ] || exit 7; sleep 3000"
    flags = ["--keep-logs", "--job-dir", job_dir, "--no-pass-job-dir", "--ttl=1"]
    kube("submit", "j", "--nodes=2", "--cpu=10m", "--shell", program, *flags)
    eventually(lambda: not namespace.get("jobs,pods"), 150)

    kube.env["KUBECONFIG"] = "/dev/null"
    lines = lines_of(kube, "--job-dir", job_dir)
    assert [line for line in sorted(lines) if "] up" in line] == ["[chief-0] up 0", "[worker-0] up 1"]


@cluster
def test_a_claim_keeps_the_logs_of_a_crash_and_of_a_deleted_job(kube, namespace, gates, tmp_path):
    program = f"echo up $TRAIN_RANK; {gates.wait_for_all(2)}; [ $TRAIN_RANK = 0 ] || exit 7; sleep 3000"
    both = ["[chief-0] up 0", "[worker-0] up 1"]
    image = f"--pvc-image={BUSYBOX_IMAGE}"
    with claim(namespace, tmp_path / "volume"):
        flags = ["--keep-logs", "--job-dir=pvc://data/run", "--no-pass-job-dir"]
        kube("submit", "j", "--nodes=2", "--cpu=10m", "--shell", program, *flags)
        until_ended(kube)
        # No image is named here: the job's own reaches the claim.
        assert [line for line in sorted(lines_of(kube)) if "] up" in line] == both

        kube("delete", "j")
        assert [line for line in sorted(lines_of(kube, "--job-dir=pvc://data/run", image)) if "] up" in line] == both


@cluster
@pytest.mark.servers
def test_after_an_eviction_a_restart_and_a_cancel(kube, namespace, gates, s3):
    start(kube, gates, "--keep-logs", f"--job-dir={s3.uri}/run", "--max-restarts=1", replicas=1)
    namespace.kubectl("delete", "pods", "--all")
    eventually(lambda: gates.arrivals["up"] == 2 and kube.state("j") == "RUNNING", 120)
    assert lines_of(kube) == ["up 0", "saved 0", "up 0"]

    follower = kube.start("logs", "j", "--follow")
    follower.read_until("attempt 2 of chief-0")
    kube("cancel", "j")
    assert follower.stdout.read().splitlines() == ["up 0", "saved 0"] * 2
    assert lines_of(kube) == ["up 0", "saved 0"] * 2
    assert lines_of(kube, "--attempt=1", "--tail=1") == ["saved 0"]


@cluster
@pytest.mark.servers
@pytest.mark.slow
def test_60_megabytes_outlast_the_nodes_rotation(kube, s3):
    program = (
        "import time\nfor n in range(600_000):\n print(f'{n:099}', flush=n % 1000 == 0)\n n % 50_000 or time.sleep(2)\n"
    )
    kube.write("flood.py", program)
    kube("submit", "j", "--script=flood.py", "--keep-logs", f"--job-dir={s3.uri}/run")
    until_ended(kube)
    assert [int(line) for line in lines_of(kube) if not line.startswith("train: ")] == list(range(600_000))
    assert kube.measure("logs", "j")[1] < 96 * 1024
