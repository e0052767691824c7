"""A job that fails, or a name that is wrong, is reported with its cause, once, and in a readable order."""

import re
import subprocess

import pytest
import yaml

from support.cli import ROOT, TIMEOUT, eventually
from support.places import PLACES

# Its error is not in its text, which a message may quote.
FAILING_SETUP = ["--setup=echo no such $(echo package) >&2; exit 3", "--shell=true"]
BEFORE_START = "failed before the program started: "


@pytest.fixture(params=PLACES)
def place(request):
    with request.param(request) as chosen:
        yield chosen


@pytest.fixture(params=["local", pytest.param("kube", marks=pytest.mark.cluster)])
def here_or_on_cluster(request):
    return request.getfixturevalue(request.param)


def error_line(result):
    return next(line for line in result.stderr.splitlines() if line.startswith("error: "))


def test_a_failed_setup_is_reported_as_one(train, place):
    result = train("submit", "j", *FAILING_SETUP, "--wait", code=1)
    # Vertex's status is read without its logs.
    cause = "possibly in an install" if place.backend == "vertex" else BEFORE_START + "--setup exited with code 3"
    assert cause in error_line(result)
    # Batch AI prepares its nodes in a step of its own, which is no replica and so has no last lines.
    output = train("logs", "j").stdout if place.backend == "batch-ai" else result.stderr
    assert output.count("no such package") == 1
    assert cause in train.json("status", "j")["reason"]


def test_a_failed_install_is_named(local):
    local.write("requirements.txt", "no-such-package\n")
    result = local("submit", "j", "--requirements=requirements.txt", "--shell=true", "--stream-logs", code=1)
    assert re.search(BEFORE_START + "pip could not install -r .*requirements.txt", error_line(result))
    assert "pip could not install" in local.json("list")[0]["reason"]


def test_a_streamed_install_error_is_not_printed_again(here_or_on_cluster):
    result = here_or_on_cluster("submit", "j", "--nodes=2", *FAILING_SETUP, "--stream-logs", code=1)
    assert BEFORE_START in error_line(result)
    assert "no such package" in result.stderr
    assert "last lines" not in result.stderr


def test_the_last_lines_of_a_replica_that_was_not_streamed_are_shown(local):
    program = '--shell=[ "$RANK" = 1 ] || exec sleep 300; echo last words; exit 125'
    result = local("submit", "j", "--nodes=2", program, "--stream-logs", "--replica=chief", code=1)
    assert result.stderr.count("last words") == 1


def test_a_programs_own_125_is_not_blamed_on_an_install(here_or_on_cluster):
    program = "--shell=echo 'train: loss 0.3' >&2; exit 125"
    result = here_or_on_cluster("submit", "j", "--setup=true", program, "--wait", code=1)
    assert error_line(result) == "error: job j failed: chief-0 exited with code 125"


def launcher_causes():
    parts = sorted((ROOT / "core/launcher/parts").glob("*.sh"))
    return [cause for part in parts for cause in re.findall(r'tl_fail "([^"]+)"', part.read_text())]


def test_every_cause_that_the_launcher_gives_is_recognised(local):
    assert launcher_causes()
    for cause in launcher_causes():
        program = ['--shell=printf "train: %s\\n" "$1"; exit 125', "--", cause]
        assert BEFORE_START + cause in error_line(local("submit", "--wait", *program, code=1))


@pytest.mark.parametrize("flags", [["--stream-logs"], ["--wait"], ["--stream-logs", "--nodes=2"]], ids=" ".join)
def test_the_error_follows_the_traceback_and_stdout_keeps_its_fields(local, flags):
    local.write("crash.py", "raise KeyError('lr')")
    command = local.argv(["submit", "j", "--script=crash.py", *flags])
    options = {"cwd": local.cwd, "env": local.env, "text": True, "timeout": TIMEOUT}
    output = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options).stdout
    assert "jobId: j" in output
    assert "jobId" not in output[output.index("KeyError") : output.index("error: job j failed")]

    record = yaml.safe_load(local("wait", "j", "--stream-logs", code=1).stdout)
    assert sorted(record) == ["endTime", "jobId", "startTime", "state"]


def test_a_job_is_not_running_for_the_reason_that_it_fails(local, gates):
    survivor = f"trap 'touch {local.cwd}/stopping' TERM; touch {local.cwd}/up; {gates.wait()} & wait; wait"
    crasher = f"until [ -e {local.cwd}/up ]; do sleep 0.1; done; exit 7"
    local("submit", "j", "--nodes=2", f'--shell=if [ "$RANK" = 0 ]; then {survivor}; else {crasher}; fi')
    eventually((local.cwd / "stopping").exists)
    job = local.json("status", "j")
    assert (job["state"], job["reason"]) == ("RUNNING", "")

    gates.open()
    local("wait", "j", code=1)
    assert re.search(r"chief-0 +STOPPED", local("status", "j").stdout)
    assert local.json("status", "j")["replicas"][0]["state"] == "CANCELLED"


def test_a_restart_is_mentioned_only_while_the_job_runs(local, gates):
    program = f"--shell=if mkdir {local.cwd}/first; then exit 1; fi; {gates.wait()}"
    local("submit", "j", "--max-restarts=2", program)
    eventually(lambda: local.json("status", "j")["reason"] == "restarted after a failure (1 of 2)")
    gates.open()
    assert local.json("wait", "j")["reason"] == ""


def test_a_job_that_has_ended_is_not_called_running(here_or_on_cluster):
    here_or_on_cluster("submit", "j", "--shell=echo done", "--wait")
    assert here_or_on_cluster("wait", "j", "--stream-logs").stderr == "done\njob j succeeded\n"


def test_a_cancel_keeps_the_start_time(here_or_on_cluster):
    train = here_or_on_cluster
    train("submit", "j", "--shell=exec sleep 300")
    started = eventually(lambda: (job := train.json("status", "j"))["state"] == "RUNNING" and job["startTime"])
    train("cancel", "j", "--wait")
    assert train.json("status", "j")["startTime"] == train.json("list")[0]["startTime"] == started
    assert re.search(r"chief-0 +CANCELLED", train("status", "j").stdout)


def test_a_misspelt_job_name_is_answered_with_the_right_one(local):
    local("submit", "crash", "--shell=true", "--wait")
    for command in ("status", "logs", "wait", "cancel", "delete"):
        assert "did you mean crash?" in local.refused(command, "crsh", code=3)
    assert "did you mean" not in local.refused("status", "other", code=3)


@pytest.mark.cluster
def test_a_namespace_that_does_not_exist_draws_a_warning(kube):
    warning = "warning: the namespace nosuch does not exist"
    assert warning in kube("list", "-n", "nosuch").stderr
    assert warning in kube.refused("status", "j", "-n", "nosuch", code=3)
    assert kube("list").stderr == "no jobs\n"


@pytest.mark.cluster
def test_a_stuck_job_that_train_stops_is_not_called_cancelling(kube):
    result = kube("submit", "j", "--shell=true", "--secret=A=absent/key", "--wait", "--start-timeout=3", code=1)
    assert "stopping job j, because it could not start" in result.stderr
    assert "CANCEL" not in result.stderr + kube("status", "j").stdout


def test_a_manifest_in_place_of_a_job_file_is_not_sent_from_one_flag_to_another(train):
    train.write("job.yaml", "apiVersion: kubeflow.org/v1\nkind: PyTorchJob\nspec: {}\n")
    submit = ["submit", "--dry-run", "--backend=kubernetes", "--image=i"]
    assert "job.yaml:1: the key metadata is missing" in train.refused(*submit, "--config=job.yaml")
    assert "a whole PyTorchJob manifest" in train.refused(*submit, "--overlay=job.yaml")


def test_the_hint_for_nodes_in_a_job_file_can_be_pasted(train):
    start = "apiVersion: train/v1\nimage: i\n"
    train.write("job.yaml", start + "nodes: 3\n")
    message = train.refused("submit", "--dry-run=spec", "--config=job.yaml")
    train.write("job.yaml", start + re.search("write `(.*)`", message)[1])
    assert train.spec("--config=job.yaml") == train.spec("--image=i", "--nodes=3")


@pytest.mark.servers
def test_cp_gives_the_reason_for_which_a_bucket_is_refused(train, s3):
    train.write("data", "x")
    for words in (["data", "s3://ds/v1"], ["s3://ds/v1", "copy"]):
        assert "InvalidBucketName" in train.refused("cp", *words, code=3)


def test_a_dry_run_says_what_goes_with_the_job(train):
    result = train("submit", "j", "--dry-run", "--backend=kubernetes", "--image=i", "--nodes=2", "--shell=true")
    assert "make sure that deleting the job deletes Service/j, ConfigMap/j-code-" in result.stderr
