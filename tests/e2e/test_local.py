import os
from pathlib import Path

import pytest

from support.cli import assert_learned, eventually, example, printed
from support.cluster import framework_python


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def pids_in(train, name, count):
    return eventually(lambda: len(found := printed(train("logs", name).stdout, "PID")) == count and found)


def test_no_process_survives_the_jobs_end(local):
    program = "setsid sleep 300 & echo PID $!; (trap '' TERM; sleep 300) & echo PID $!; sleep 1"
    local("submit", "a", "--nodes=2", "--grace-period=1", "--shell", program, "--wait")
    assert not any(map(is_alive, pids_in(local, "a", 4)))


def test_a_job_whose_supervisor_was_killed_has_failed(local):
    local("submit", "a", "--shell", "echo PID $PPID; echo PID $$; sleep 300")
    supervisor, replica = pids_in(local, "a", 2)
    os.kill(supervisor, 9)
    assert "supervisor" in local("wait", "a", code=1).stderr
    assert not is_alive(replica)


def test_restarts_take_all_replicas_along(local):
    program = "echo run; [ $TRAIN_RANK = 1 ] || sleep 1; [ -e again ] || { sleep 0.3; touch again; exit 3; }"
    output = local("submit", "a", "--nodes=2", "--max-restarts=1", "--shell", program, "--stream-logs").stderr
    assert (output.count("[chief-0] run"), output.count("[worker-0] run")) == (2, 2)


def test_time_limits(local):
    assert "--max-run-time" in local("submit", "a", "--max-run-time=1", "--shell=sleep 300", "--wait", code=1).stderr
    local("submit", "b", "--ttl=1", "--shell=true", "--wait")
    eventually(lambda: [job["name"] for job in local.json("list")] == ["a"])


def test_pytorch_jobs_wait_for_every_rank(local):
    job = local.json("submit", "--nodes=2", "--framework=pytorch", "--shell=sleep $TRAIN_RANK", "--wait")
    assert [replica["exitCode"] for replica in job["replicas"]] == [0, 0]


def test_local_train_runs_in_place_and_in_the_foreground(train):
    train.write("trainer/__init__.py", "")
    train.write(
        "trainer/task.py",
        "import os, sys, time\nprint('TF', os.environ['TF_CONFIG']); open('made', 'w').write(str(sys.argv[1:])); time.sleep(2)",
    )
    result = train(
        "ai-platform",
        "local",
        "train",
        "--module-name=trainer.task",
        "--package-path=trainer",
        "--job-dir=out",
        "--distributed",
        "--",
        "-x",
    )
    configs = printed(result.stdout, "TF")
    assert sorted(config["task"]["type"] for config in configs) == ["chief", "ps", "ps", "worker", "worker"]
    assert (train.cwd / "made").read_text() == str(["-x", "--job-dir", str(train.cwd / "out")])


def test_vertex_words_make_a_new_job_each_time(local):
    for _ in range(2):
        local("ai", "custom-jobs", "create", "--display-name=again", "--command=true")
    assert len({job["name"] for job in local.json("list")}) == 2


def test_more_than_256_replicas_are_refused(local):
    assert "256" in local.refused("submit", "--nodes=257", "--shell=true")


def test_a_damaged_record_does_not_hide_the_others(local):
    for name in "ab":
        local("submit", name, "--shell=true", "--wait")
    (local.home / ".local/state/train/jobs/a/job.json").write_text("{")
    assert {job["name"]: job["state"] for job in local.json("list")} == {"a": "FAILED", "b": "SUCCEEDED"}


@pytest.mark.frameworks
@pytest.mark.parametrize("framework", ["tensorflow", "pytorch"])
def test_the_framework_examples_train(local, framework):
    python = framework_python(framework)
    result = local(
        "submit", "--framework", framework, "--nodes=2", "--python", python, *example(framework), "--stream-logs"
    )
    assert_learned(result.stderr, 2)


@pytest.mark.frameworks
def test_torchrun_starts_several_processes_on_each_replica(local):
    flags = ["--nodes=2", "--nproc-per-node=2", "--python", framework_python("pytorch"), *example("pytorch")]
    assert_learned(local("submit", *flags, "--stream-logs", "--", "--steps", "50").stderr, 4)


def test_a_jobs_results_are_no_part_of_its_code(local):
    local.write("run.sh", "mkdir -p $TRAIN_JOB_DIR; date +%N > $TRAIN_JOB_DIR/model")
    job = ["submit", "a", "--source=.", "--script=run.sh", "--job-dir=out", "--if-exists=retry", "--wait"]
    local(*job)
    assert "attached" in local(*job).stderr
