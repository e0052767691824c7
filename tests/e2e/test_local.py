import os
from pathlib import Path

import pytest

from support.cli import assert_learned, eventually, example, printed
from support.cluster import framework_python
from support.gates import await_files


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


def pids_in(train, name, count):
    return eventually(lambda: len(found := printed(train("logs", name).stdout, "PID")) == count and found)


def test_no_process_survives_the_jobs_end(local):
    program = f"""
        setsid sh -c 'touch detached$TRAIN_RANK; exec sleep 300' & echo PID $!
        (trap '' TERM; touch deaf$TRAIN_RANK; sleep 300) & echo PID $!
        touch printed$TRAIN_RANK
        {await_files("detached0", "detached1", "deaf0", "deaf1", "printed0", "printed1")}
    """
    local("submit", "a", "--nodes=2", "--grace-period=1", "--shell", program, "--wait")
    assert not any(map(is_alive, pids_in(local, "a", 4)))


def test_a_job_whose_supervisor_was_killed_has_failed(local):
    local("submit", "a", "--shell", "echo PID $PPID; echo PID $$; sleep 300")
    supervisor, replica = pids_in(local, "a", 2)
    os.kill(supervisor, 9)
    assert "supervisor" in local("wait", "a", code=1).stderr
    assert not is_alive(replica)


def test_restarts_take_all_replicas_along(local):
    program = f"""
        echo run
        if [ -e failed ]; then touch second$TRAIN_RANK; exec {await_files("second0", "second1")}; fi
        if [ $TRAIN_RANK = 0 ]; then touch first0; exec sleep 300; fi
        {await_files("first0")}; touch failed; exit 3
    """
    output = local("submit", "a", "--nodes=2", "--max-restarts=1", "--shell", program, "--stream-logs").stderr
    assert (output.count("[chief-0] run"), output.count("[worker-0] run")) == (2, 2)


def test_time_limits(local):
    assert "--max-run-time" in local("submit", "a", "--max-run-time=1", "--shell=sleep 300", "--wait", code=1).stderr
    local("submit", "b", "--ttl=1", "--shell=true", "--wait")
    eventually(lambda: [job["name"] for job in local.json("list")] == ["a"])


def test_pytorch_jobs_wait_for_every_rank(local):
    local("submit", "a", "--nodes=2", "--framework=pytorch", f"--shell=[ $TRAIN_RANK = 0 ] || {await_files('go')}")
    eventually(lambda: local.json("status", "a")["replicas"][0]["exitCode"] == 0)
    assert local.state("a") == "RUNNING"
    local.write("go", "")
    job = local.json("wait", "a")
    assert [replica["exitCode"] for replica in job["replicas"]] == [0, 0]


def test_local_train_runs_in_place_and_in_the_foreground(train):
    train.write("trainer/__init__.py", "")
    all_printed = await_files(*(f"printed{rank}" for rank in range(5)))
    program = f"""
import os, sys
print('TF', os.environ['TF_CONFIG'])
with open('made', 'w') as file:
    file.write(str(sys.argv[1:]))
os.system('touch printed$TRAIN_RANK; ' + {all_printed!r})
"""
    train.write("trainer/task.py", program)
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
