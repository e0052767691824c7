"""The local backend keeps a job's true result, and leaves nothing behind, when this machine gets in its way."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from support.cli import TIMEOUT, eventually, printed
from support.gates import await_files


def jobs_folder(train):
    return Path(train.env.get("XDG_STATE_HOME", train.home / ".local/state")) / "train/jobs"


def stored_state(train, name):
    """Without running train, which would enforce a --ttl."""
    return json.loads((jobs_folder(train) / name / "job.json").read_text())["state"]


def stat_fields(pid):
    return Path(f"/proc/{pid}/stat").read_text().rsplit(")", 1)[1].split()


def is_running(pid):
    try:
        return stat_fields(pid)[0] != "Z"
    except OSError:
        return False


def own_processes(train, name):
    """The supervisor and the guardian of a job that prints SUPERVISOR $PPID."""
    supervisor = eventually(lambda: printed(train("logs", name).stdout, "SUPERVISOR"))[0]
    return {"supervisor": supervisor, "guardian": int(stat_fields(supervisor)[1])}


def kill_at_once(pids):
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
    eventually(lambda: not any(map(is_running, pids)))


def start_job_with_children(train, name):
    program = f"""
        sleep {TIMEOUT} & echo CHILD $!
        setsid sleep {TIMEOUT} & echo CHILD $!
        (setsid env -i sh -c 'echo CHILD $$; exec sleep {TIMEOUT} <&- >&- 2>&-' &)
        echo SUPERVISOR $PPID
        {await_files("finish")}
    """
    train("submit", name, "--grace-period=1", "--shell", program)
    return eventually(lambda: len(found := printed(train("logs", name).stdout, "CHILD")) == 3 and found)


@pytest.mark.parametrize("command", [["status", "a"], ["cancel", "a"], ["delete", "a"], ["list"]], ids=lambda c: c[0])
def test_the_next_command_kills_what_a_killed_guardian_and_supervisor_left(local, command):
    children = start_job_with_children(local, "a")
    others = start_job_with_children(local, "b")
    kill_at_once(own_processes(local, "a").values())
    assert all(map(is_running, children))

    local(*command)
    assert not any(map(is_running, children))
    assert all(map(is_running, others))


@pytest.mark.parametrize(("victim", "code"), [("guardian", 0), ("supervisor", 1)])
def test_no_process_survives_the_killing_of_one_of_the_two(local, victim, code):
    children = start_job_with_children(local, "a")
    kill_at_once([own_processes(local, "a")[victim]])
    local.write("finish", "")
    local("wait", "a", code=code)
    assert not any(map(is_running, children))


def test_looking_at_a_copy_of_the_state_leaves_the_job_alone(local):
    children = start_job_with_children(local, "a")
    shutil.copytree(jobs_folder(local), local.cwd / "copy/train/jobs", ignore=shutil.ignore_patterns("control"))
    assert local.json("status", "a", env={"XDG_STATE_HOME": str(local.cwd / "copy")})["state"] == "FAILED"
    assert all(map(is_running, children))


def test_a_success_stands_if_the_supervisor_is_killed_while_it_stops_the_rest(local):
    program = f"""
        (trap '' TERM; touch deaf; sleep {TIMEOUT}) &
        echo SUPERVISOR $PPID
        {await_files("deaf")}
    """
    local("submit", "a", f"--grace-period={TIMEOUT}", "--shell", program)
    eventually(lambda: local.json("status", "a")["replicas"][0]["exitCode"] == 0)
    kill_at_once(own_processes(local, "a").values())
    local("wait", "a")


def test_repeated_signals_to_the_supervisor_stop_the_job_in_good_order(local):
    program = """
        trap 'touch stopping' TERM
        echo SUPERVISOR $PPID
        until [ -e finish ]; do sleep 0.02; done
        echo saved
    """
    local("submit", "a", f"--grace-period={TIMEOUT}", "--shell", program)
    supervisor = own_processes(local, "a")["supervisor"]
    os.kill(supervisor, signal.SIGTERM)
    eventually((local.cwd / "stopping").exists)
    os.kill(supervisor, signal.SIGTERM)
    local.write("finish", "")
    assert "saved" in local("wait", "a", "--stream-logs", code=5).stderr


@pytest.mark.parametrize("remover", ["nobody", "ttl", "delete", "replace"])
def test_a_slow_reader_gets_the_whole_log_and_the_result(local, remover):
    program = f"seq 100000; {await_files('go')}; seq 100001 150000"
    ttl = ["--ttl=1s"] if remover in ("nobody", "ttl") else []
    waiter = local.start("submit", "a", *ttl, "--stream-logs", "--shell", program)
    # Its pipe is too small for the rest of the first lines.
    waiter.read_until("20000\n")
    local.write("go", "")
    eventually(lambda: stored_state(local, "a") == "SUCCEEDED")

    if remover == "nobody":
        expiry = time.time() + 1
        eventually(lambda: time.time() > expiry)
    elif remover == "ttl":
        eventually(lambda: local.json("list") == [])
    elif remover == "delete":
        local("delete", "a")
    else:
        local("submit", "a", "--if-exists=replace", "--shell=false", "--wait", code=1)

    lines = [line for line in waiter.finish().splitlines() if line.isdigit()]
    assert lines == [str(number) for number in range(1, 150001)]
    local("delete", "a", "--ignore-missing")
    assert not list(jobs_folder(local).iterdir())


def test_racing_replaces_each_get_the_result_and_the_log(local):
    words = ["submit", "a", "--if-exists=replace", "--stream-logs", "--command=echo,done"]
    for _ in range(8):
        for submit in [local.start(*words) for _ in range(12)]:
            assert "done" in submit.finish().splitlines()
    assert [path.name for path in jobs_folder(local).iterdir()] == ["a"]


def test_a_wait_for_a_lock_ends_with_a_signal(local):
    local("submit", "a", "--shell=true", "--wait")
    folder = os.open(jobs_folder(local), os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        submit = local.start("submit", "a", "--if-exists=replace", "--shell=false")
        submit.read_until("replacing")
        submit.terminate()
        submit.finish(143)
    finally:
        os.close(folder)
    assert local.state("a") == "SUCCEEDED"


@pytest.mark.parametrize(
    "command", [["list"], ["delete", "a", "--ignore-missing"], ["submit", "--shell=true"]], ids=lambda c: c[0]
)
def test_the_draft_of_a_submit_is_removed_once_that_is_killed(local, gates, command):
    submit = local.start("submit", "a", "--shell=true", "--packages", gates.address("slow-1.0.tar.gz"))
    eventually(lambda: gates.arrivals)
    local(*command)
    assert len(list(jobs_folder(local).glob(".*"))) == 1

    submit.kill()
    submit.wait()
    local(*command)
    assert not list(jobs_folder(local).glob(".*"))


def test_arguments_that_no_process_can_be_given_are_refused(local):
    local.write("job.yaml", json.dumps({**local.spec("a", "--command=true"), "args": ["x" * 100_000] * 30}))
    command = ["sh", "-c", 'ulimit -s 8192 && exec "$@"', "sh", *local.argv(["submit", "--config=job.yaml"])]
    assert "arguments and environment variables take 2.9 MiB" in local.spawn(command).finish(2)
    assert local.json("list") == []


def test_very_long_lines_come_back_whole_and_without_secrets(local):
    secret = "s3cr3t-0123456789-abcdefghij"
    program = """
import os, sys
for _ in range(200):
    sys.stdout.write((os.environ['TRAIN_RANK'] + 'é?eos_token=2 ' + os.environ['TOKEN']) * 500)
print()
print('next')
"""
    local.write("long.py", program)
    flags = ["--nodes=2", "--framework=pytorch", "--script=long.py", "--secret=TOKEN", "--wait"]
    local("submit", "a", *flags, env={"TOKEN": secret})

    expected = []
    for rank, replica in enumerate(["chief-0", "worker-0"]):
        expected += [f"[{replica}] " + f"{rank}é?eos_token=2 ***" * 100_000, f"[{replica}] next"]
    for tail in ([], ["--tail=2"]):
        is_whole = sorted(local("logs", "a", *tail).stdout.splitlines()) == sorted(expected)  # too long to print
        assert is_whole
    stored = (jobs_folder(local) / "a/log").read_text()
    assert not [part for part in (secret[:4], secret[-4:]) if part in stored]


@pytest.mark.memory
def test_an_endless_line_takes_little_memory(local):
    program = f"head -c 100M /dev/zero | tr '\\0' x; echo; grep VmHWM /proc/$PPID/status >{local.cwd}/peak"
    local("submit", "a", "--shell", program, "--wait")
    assert int((local.cwd / "peak").read_text().split()[1]) < 64 * 1024
    assert local.measure("logs", "a")[1] < 64 * 1024
    local("delete", "a")


def test_a_file_size_limit_costs_lines_and_not_the_result(local):
    submit = local.argv(["submit", "a", "--stream-logs", "--shell=seq 50000"])
    output = local.spawn(["sh", "-c", 'ulimit -f 200 && exec "$@"', "sh", *submit]).finish()
    shown = sum(line.isdigit() for line in output.splitlines())
    assert f"the log of chief-0 is missing {50000 - shown} lines, which could not be written: File too large" in output


class SmallDisk:
    def __init__(self, path):
        self.filler = path / "filler"

    def fill(self):
        subprocess.run(["cp", "/dev/zero", self.filler], capture_output=True, timeout=TIMEOUT)
        assert shutil.disk_usage(self.filler).free == 0

    def free(self, size):
        os.truncate(self.filler, max(0, self.filler.stat().st_size - size))


@pytest.fixture
def disk(local):
    """Puts the state on a tmpfs, which lasts as long as the mount namespace of one process. It requires root."""
    folder = local.cwd.parent / "disk"
    folder.mkdir()
    script = f'mount -t tmpfs -o size=512k disk "$0" && echo mounted >&2 && exec sleep {2 * TIMEOUT}'
    holder = local.spawn(["unshare", "--mount", "sh", "-c", script, folder])
    holder.read_until("mounted")
    local.env["XDG_STATE_HOME"] = f"/proc/{holder.pid}/root{folder}"
    yield SmallDisk(Path(local.env["XDG_STATE_HOME"]))
    local("delete", "a", "--ignore-missing")


@pytest.mark.cluster
@pytest.mark.parametrize(("exit_code", "code", "result"), [(0, 0, "succeeded"), (7, 1, "chief-0 exited with code 7")])
def test_a_job_that_ends_on_a_full_disk_has_its_own_result(local, disk, exit_code, code, result):
    local("submit", "a", "--shell", f"touch started; {await_files('go')}; exit {exit_code}")
    eventually((local.cwd / "started").exists)
    disk.fill()
    local.write("go", "")
    assert result in local("wait", "a", code=code).stderr


@pytest.mark.cluster
def test_a_job_is_cancelled_and_deleted_on_a_full_disk(local, disk):
    local("submit", "a", "--shell", f"touch started; sleep {TIMEOUT}")
    eventually((local.cwd / "started").exists)
    disk.fill()
    local("cancel", "a", "--wait")
    assert local.state("a") == "CANCELLED"
    local("delete", "a")
    assert not list(jobs_folder(local).iterdir())


@pytest.mark.cluster
def test_lines_that_a_full_disk_loses_are_reported_and_logging_resumes(local, disk):
    program = f"""
        touch started$TRAIN_RANK
        {await_files("full")}
        if [ $TRAIN_RANK = 1 ]; then echo lost; fi
        {await_files("free")}
        echo kept
    """
    local("submit", "a", "--nodes=2", "--framework=pytorch", "--shell", program)
    eventually(lambda: len(list(local.cwd.glob("started*"))) == 2)
    disk.fill()
    local.write("full", "")
    eventually(lambda: "the log of worker-0 is missing 1 line so far" in local("logs", "a").stderr)
    disk.filler.unlink()
    local.write("free", "")
    local("wait", "a")

    logs = local("logs", "a")
    assert sorted(logs.stdout.splitlines()) == ["[chief-0] kept", "[worker-0] kept"]
    assert "worker-0 is missing 1 line, which could not be written: No space left on device" in logs.stderr
    assert "chief-0" not in logs.stderr


@pytest.mark.cluster
def test_a_submit_to_a_nearly_full_disk_either_runs_or_leaves_nothing(local, disk):
    disk.fill()
    while (submit := local("submit", "a", "--shell=echo hello", "--wait", code=None)).returncode == 74:
        assert "No space left on device" in submit.stderr
        assert not list(jobs_folder(local).iterdir())
        disk.free(4096)
    assert submit.returncode == 0, submit.stderr


@pytest.mark.cluster
def test_code_that_does_not_fit_on_the_disk_fails_for_that_reason(local, disk):
    local.write("src/zeros", bytes(1_000_000))
    error = local("submit", "a", "--source=src", "--command=true", "--wait", code=1).stderr.splitlines()[-1]
    assert f"failed before the program started: the disk of {jobs_folder(local)}/a is full" in error
