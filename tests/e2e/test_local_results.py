"""A local job's logs and outputs reach its job dir, and its data comes in, as on a cluster."""

import os
import re
import signal
import socket
import threading
import time
from pathlib import Path

import pytest

from support.cli import TIMEOUT, eventually, printed
from support.gates import await_files
from support.server import Reply
from support.stores import BIG, read_tree, write_tree

SOFT_BREAK = b"\x1f\x1e\n"
NOTE = b"\x1etrain: "
SECRET = "made-up-0123456789-secret"


@pytest.fixture
def job_dir(request, local):
    """In the store that the test is parametrized with, or else in a folder."""
    store = getattr(request, "param", "folder")
    return str(local.cwd / "results") if store == "folder" else request.getfixturevalue(store).uri + "/run"


def fetch(train, uri):
    folder = train.cwd.parent / f"fetched-{os.urandom(4).hex()}"
    train("cp", uri + "/", folder, code=None)
    return read_tree(folder)


def kept_logs(train, job_dir):
    """For each replica, each attempt's output and exit code. That is None if the log has no end."""
    attempts = {}
    for path, content in sorted(fetch(train, job_dir + "/.train/logs").items()):
        replica, attempt = re.fullmatch(r"[\w-]+/\w+/(\w+-\d+)/(\d+-\w+)/\d{6}\.log", path).groups()
        attempts.setdefault((replica, attempt), []).append(content)

    logs = {}
    for (replica, _), files in attempts.items():
        lines = [line + b"\n" for line in b"".join(files).split(b"\n")[:-1]]
        assert lines[0] == NOTE + b"format 1\n"
        output = b"".join(line for line in lines if not line.startswith(NOTE)).replace(SOFT_BREAK, b"")
        code = int(lines[-1].split()[-1]) if lines[-1].startswith(NOTE + b"end ") else None
        logs.setdefault(replica, []).append((output.decode(), code))
    return logs


def job_folder(train, name):
    return train.home / ".local/state/train/jobs" / name


def take_away(store):
    store.fault = lambda request: Reply(503)


def test_a_progress_bar_is_logged_while_it_runs_and_without_a_secret_that_it_splits(local):
    program = f"""
        printf '\\rstep 1 {SECRET[:9]}'; {await_files("go")}
        printf '{SECRET[9:]}\\rstep 2\\n'
    """
    local("submit", "a", "--shell", program, "--secret=TOKEN", env={"TOKEN": SECRET})
    log = job_folder(local, "a") / "log"
    eventually(lambda: log.read_bytes().endswith(b"\rstep 1 " + SOFT_BREAK))
    local.write("go", "")
    local("wait", "a")
    assert log.read_bytes().endswith(b" chief-0 ***\rstep 2\n")


@pytest.mark.parametrize("job_dir", ["folder", "s3", "blob", "gcs"], indirect=True)
def test_every_replicas_and_attempts_log_outlasts_a_crash_and_the_job(local, job_dir):
    program = f"""
        run=$(ls crashed* 2>/dev/null | wc -l)
        echo "run $run of $TRAIN_ROLE with $TOKEN"
        if [ $TRAIN_RANK = 0 ]; then touch printed$run; exec sleep {TIMEOUT}; fi
        until [ -e printed$run ]; do sleep 0.02; done
        touch crashed$run; printf 'no newline'; exit 7
    """
    flags = ["--nodes=2", "--max-restarts=1", "--ttl=1", "--secret=TOKEN", "--keep-logs", "--job-dir", job_dir]
    local("submit", "a", *flags, "--shell", program, env={"TOKEN": SECRET})
    eventually(lambda: local.json("list") == [])

    assert kept_logs(local, job_dir) == {
        "chief-0": [(f"run {run} of chief with ***\n", 143) for run in range(2)],
        "worker-0": [(f"run {run} of worker with ***\nno newline\n", 7) for run in range(2)],
    }


@pytest.mark.parametrize("ending", ["cancel", "delete", "time limit"])
def test_a_stopped_jobs_last_words_and_files_are_kept(local, s3, ending):
    program = "trap 'echo last words; echo weights >ckpt/last; exit 9' TERM; touch ready; while :; do sleep 0.05; done"
    limit = ["--max-run-time=3"] if ending == "time limit" else []
    local("submit", "a", "--keep-logs", "--save-dir=ckpt", "--job-dir", s3.uri, *limit, "--shell", program)
    eventually((local.cwd / "ready").exists)
    if ending != "time limit":
        local(ending, "a")
    if ending != "delete":
        local("wait", "a", code=5 if ending == "cancel" else 1)

    assert kept_logs(local, s3.uri) == {"chief-0": [("last words\n", 9)]}
    assert fetch(local, s3.uri + "/ckpt") == {"last": b"weights\n"}


def test_60_mb_of_output_are_kept_whole(local, s3):
    program = "seq -f %0999g 50000; head -c 10000000 /dev/zero | tr '\\0' x; echo"
    local("submit", "a", "--keep-logs", "--job-dir", s3.uri, "--shell", program, "--wait")
    local("delete", "a")

    expected = "".join(f"{number:0999}\n" for number in range(1, 50001)) + "x" * 10_000_000 + "\n"
    eventually(lambda: kept_logs(local, s3.uri) == {"chief-0": [(expected, 0)]})


def test_logs_and_outputs_are_kept_after_the_supervisor_is_killed(local, job_dir):
    program = f"echo weights >ckpt/last; echo SUPERVISOR $PPID; sleep {TIMEOUT}"
    local("submit", "a", "--keep-logs", "--save-dir=ckpt", "--job-dir", job_dir, "--shell", program)
    [supervisor] = eventually(lambda: printed(local("logs", "a").stdout, "SUPERVISOR"))
    os.kill(supervisor, signal.SIGKILL)
    local("wait", "a", code=1)

    assert fetch(local, job_dir + "/ckpt") == {"last": b"weights\n"}
    eventually(lambda: kept_logs(local, job_dir) == {"chief-0": [(f"SUPERVISOR {supervisor}\n", None)]})


def test_a_job_ends_while_its_store_is_away_and_its_log_follows(local, s3):
    take_away(s3)
    result = local("submit", "a", "--keep-logs", "--job-dir", s3.uri, "--shell=echo hello", "--stream-logs")
    assert "retrying in the background" in result.stderr
    local("delete", "a")

    s3.fault = None
    eventually(lambda: kept_logs(local, s3.uri) == {"chief-0": [("hello\n", 0)]})


def test_a_store_that_refuses_the_log_is_named_and_the_job_succeeds(local, s3):
    s3.fault = lambda request: Reply(403)
    result = local("submit", "a", "--keep-logs", "--job-dir", s3.uri, "--shell=true", "--stream-logs")
    assert f"warning: cannot keep the logs in {s3.uri}: " in result.stderr


def test_the_connection_of_a_submit_is_not_used_by_the_job(local, s3):
    local.write("empty-1.0.tar.gz", "")
    local("cp", "empty-1.0.tar.gz", s3.uri + "/")
    flags = ["--packages", s3.uri + "/empty-1.0.tar.gz", "--setup=echo early; exit 1", "--keep-logs"]
    local("submit", "a", *flags, "--job-dir", s3.uri, "--shell=true", "--wait", code=1)
    [(output, code)] = kept_logs(local, s3.uri)["chief-0"]
    assert (output.splitlines()[0], code) == ("early", 125)


def test_a_job_with_only_remote_packages_has_its_own_folder_as_its_job_dir(local, s3):
    local.write("empty-1.0.tar.gz", "")
    local("cp", "empty-1.0.tar.gz", s3.uri + "/")
    flags = ["--packages", s3.uri + "/empty-1.0.tar.gz", "--setup=pwd; exit 1"]
    local("submit", "a", *flags, "--shell=true", "--wait", code=1)
    assert local.json("status", "a")["jobDir"] == local("logs", "a").stdout.splitlines()[0]


def test_only_an_explicit_request_for_kept_logs_mentions_a_missing_job_dir(local):
    assert local("submit", "a", "--keep-logs", "--shell=true", "--wait").stderr.count("no job dir") == 1
    local.write("task.py", "")
    assert "job dir" not in local("run", "task.py").stderr


def test_kept_logs_are_not_sent_as_a_later_jobs_code(local):
    local.write("task.py", "")
    local("submit", "a", "--keep-logs", "--job-dir=.", "--shell=true", "--wait")
    assert (local.cwd / ".train/logs/a").is_dir()
    assert ".train" not in local("run", "task.py", "--dry-run=files").stdout


TRAINER = """
import os, sys
numbers = [int(open(os.path.join(sys.argv[1], name)).read()) for name in ("one", "in folder/ä #2")]
assert os.path.getsize(os.path.join(os.environ["DATA"], "big")) > 20 << 20
with open("ckpt/shard-" + os.environ["TRAIN_RANK"], "w") as file:
    file.write(str(sum(numbers)))
open(os.path.join(sys.argv[1], "done" + os.environ["TRAIN_RANK"]), "w").close()
"""


@pytest.mark.parametrize("job_dir", ["folder", "s3", "blob", "gcs"], indirect=True)
@pytest.mark.parametrize("code", [0, 1], ids=["success", "failure"])
def test_a_program_that_knows_only_open_gets_its_data_and_saves_its_checkpoints(local, job_dir, code):
    data = {"one": b"1", "in folder/ä #2": b"2", "big": BIG}
    write_tree(local, "data", data)
    local("cp", "data", job_dir + "-data")
    local.write("code/task.py", TRAINER)
    program = f"python3 task.py /data && {await_files('/data/done0', '/data/done1')} && exit {code}"
    flags = ["--source=code", "--nodes=2", "--env=DATA=/data", "--save-dir=ckpt", "--job-dir", job_dir]
    mount = f"--mount=source={job_dir}-data,path=/data,mode=copy"
    local("submit", "a", *flags, mount, "--shell", program, "--wait", code=code)

    assert fetch(local, job_dir) == {"ckpt/shard-0": b"3", "ckpt/shard-1": b"3"}
    assert fetch(local, job_dir + "-data").keys() == data.keys()
    state = b"".join(read_tree(job_folder(local, "a")).values())
    keys = [
        local.env.get("AWS_SECRET_ACCESS_KEY"),
        *re.findall("AccountKey=([^;]+)", local.env.get("AZURE_STORAGE_CONNECTION_STRING", "")),
    ]
    assert not [key for key in keys if key and key.encode() in state]


def test_one_file_is_copied_into_the_folder_and_a_sent_file_can_name_it(local):
    local.write("table.csv", "rows")
    local.write("config.txt", "/data/table.csv\n")
    flags = ["--mount=source=table.csv,path=/data,mode=copy", "--file=config.txt"]
    local("submit", "a", *flags, "--shell", 'cat "$(cat config.txt)"', "--wait")
    assert local("logs", "a").stdout == "rows\n"


def test_a_job_is_preparing_while_its_data_is_copied_and_can_be_cancelled(local, s3):
    released = threading.Event()
    s3.fault = lambda request: released.wait(TIMEOUT) and None
    local("submit", "a", f"--mount=source={s3.uri}/data,path=/data,mode=copy", "--shell=touch ran")
    eventually(lambda: s3.requests)
    job = local.json("status", "a")
    assert (job["state"], job["reason"]) == ("PREPARING", f"copying {s3.uri}/data to /data")

    local("cancel", "a", "--wait")
    released.set()
    assert local.state("a") == "CANCELLED"
    assert not (local.cwd / "ran").exists()


def test_data_that_cannot_be_copied_fails_the_job_with_the_cause(local, s3):
    mount = f"--mount=source={s3.uri}/typo,path=/data,mode=copy"
    error = local("submit", "a", mount, "--shell=true", "--wait", code=1).stderr
    assert f"cannot copy {s3.uri}/typo to /data: there is nothing at {s3.uri}/typo" in error


def test_a_folder_is_saved_while_the_job_runs_in_spite_of_a_file_that_keeps_changing(local, job_dir):
    program = "echo weights >out/model; until [ -e finish ]; do echo line >>out/events; done; echo end >out/events"
    flags = ["--save-dir", local.cwd / "out", "--env=TRAIN_SAVE_SECONDS=1", "--job-dir", job_dir]
    local("submit", "a", *flags, "--shell", program)
    eventually(Path(job_dir, "out/model").exists)
    local.write("finish", "")
    local("wait", "a")

    assert fetch(local, job_dir) == {"out/model": b"weights\n", "out/events": b"end\n"}
    assert local("logs", "a").stdout == ""


def test_a_save_dir_in_a_mount_is_found_where_the_program_writes(local, job_dir):
    local.write("disk/input", "")
    flags = ["--mount", f"source=disk,path={local.cwd}/mounted", f"--save-dir={local.cwd}/mounted/out"]
    local("submit", "a", *flags, "--job-dir", job_dir, "--shell", f"touch {local.cwd}/mounted/out/model", "--wait")
    assert fetch(local, job_dir) == {"out/model": b""}


def test_each_attempts_files_are_saved_before_the_restart(local, job_dir):
    local.write("code/run.sh", "touch ckpt/$$; exit 1")
    flags = ["--source=code", "--script=run.sh", "--max-restarts=1", "--save-dir=ckpt", "--job-dir", job_dir]
    local("submit", "a", *flags, "--wait", code=1)
    assert len(fetch(local, job_dir)) == 2


def test_a_job_ends_only_once_it_is_saved(local, s3):
    take_away(s3)
    local("submit", "a", "--save-dir=out", "--job-dir", s3.uri, "--shell=echo weights >out/model")
    eventually(lambda: "cannot save out to the job dir" in local("logs", "a").stdout)
    job = local.json("status", "a")
    assert (job["state"], job["reason"]) == ("RUNNING", f"saving its output to {s3.uri}")

    s3.fault = None
    local("wait", "a")
    assert fetch(local, s3.uri) == {"out/model": b"weights\n"}


@pytest.mark.parametrize(("code", "start"), [(0, ""), (7, "chief-0 exited with code 7; ")])
def test_a_final_failure_to_save_fails_the_job_with_that_reason(local, s3, code, start):
    s3.fault = lambda request: Reply(403)
    program = f"touch out/model; exit {code}"
    local("submit", "a", "--save-dir=out", "--job-dir", s3.uri, "--shell", program, "--wait", code=1)
    assert local.json("list")[0]["reason"].startswith(start + "cannot save out to the job dir: ")


def test_status_and_logs_tell_the_attempts_apart(local):
    program = "echo PID $$; if [ ! -e failed ]; then touch failed; exit 3; fi"
    local("submit", "a", "--max-restarts=2", "--shell", program, "--wait")
    pids = printed(local("logs", "a").stdout, "PID")
    assert [printed(local("logs", "a", f"--attempt={number}").stdout, "PID") for number in (1, 2)] == [
        pids[:1],
        pids[1:],
    ]

    job = local.json("status", "a")
    [replica] = job["replicas"]
    assert (job["restarts"], replica["nativeId"], replica["node"]) == (1, str(pids[1]), socket.gethostname())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--shell=exit 3"], "chief-0 exited with code 3"),
        (["--shell=ulimit -c 0; kill -ILL $$"], "SIGILL"),
        (["--shell=true", "--setup=false"], "chief-0 failed before the program started: --setup"),
        ([f"--shell=sleep {TIMEOUT}", "--max-run-time=1"], "it ran longer than --max-run-time 1s"),
    ],
)
def test_list_names_the_cause_of_a_failure(local, flags, cause):
    local("submit", "a", *flags, "--wait", code=1)
    assert cause in local.json("list")[0]["reason"]


@pytest.mark.parametrize("code", [["--source=."], []], ids=["sent", "in place"])
def test_an_old_checkpoint_in_the_project_does_not_replace_the_job_dirs(local, code):
    local.write("out/model", "old")
    job_dir = local.home / "results"
    (job_dir / "out").mkdir(parents=True)
    (job_dir / "out/model").write_text("newer")
    time.sleep(0.05)
    local("submit", "j", *code, "--save-dir=out", f"--job-dir={job_dir}", "--shell=cp -p out/model out/copy", "--wait")
    assert {path.name: path.read_text() for path in (job_dir / "out").iterdir()} == {"model": "newer", "copy": "old"}
