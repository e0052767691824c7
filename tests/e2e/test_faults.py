"""A script can trust the exit code and the log, whatever the network and other submits do."""

import collections
import itertools
import json
import re
import signal
import sys

import pytest

from support.api import ApiProxy, add_idle_jobs
from support.cli import BINARY, ROOT, eventually, example
from support.cluster import admin_token
from support.server import Reply

cluster = pytest.mark.cluster
ON_BOTH = pytest.mark.parametrize("where", ["local", pytest.param("kube", marks=cluster)])
# The pauses spread the log over several requests, for the faults to meet. No assertion depends on their length.
COUNT = "import time\nfor n in range(100_000):\n    print('line', n)\n    n % 10_000 or time.sleep(0.5)\ntime.sleep(1)\nraise SystemExit(7)"


def cut_short(pieces, size):
    for piece in pieces:
        yield piece[:size]
        size -= len(piece)
        if size <= 0:
            raise OSError("cut")


class Chaos:
    """Each kind of request meets each fault in turn, and the token expires again and again."""

    def __init__(self, proxy, train):
        self.proxy, self.file = proxy, train.write("token", "token-0")
        self.counts = collections.defaultdict(itertools.count)
        self.seen = set()
        reply = '{"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": {"token": "%s"}}'
        script = f"print({reply!r} % open({str(self.file)!r}).read())"
        proxy.serve_to(
            train,
            {
                "exec": {
                    "apiVersion": "client.authentication.k8s.io/v1",
                    "command": sys.executable,
                    "args": ["-c", script],
                    "interactiveMode": "Never",
                }
            },
        )

    def __call__(self, request):
        streams = "watch" in request.query or request.path.endswith("/log")
        faults = (
            ["cut", "410" if "watch" in request.query else "cut", "500", "cut", "401", "429", *["cut"] * 10]
            if streams
            else ["lost", "429", "500", "401", "", ""]
        )
        turn = next(self.counts[request.method, request.path, streams])
        fault = faults[turn % len(faults)]
        self.seen.add(fault)
        if fault == "401":
            self.file.with_name("new").write_text(f"token-{len(self.proxy.requests)}")
            self.file.with_name("new").rename(self.file)
        if request.headers["authorization"] != "Bearer " + self.file.read_text():
            return Reply(401, {"message": "Unauthorized"})
        if fault == "410":
            return Reply(200, json.dumps({"type": "ERROR", "object": {"code": 410}}).encode() + b"\n")
        if fault.isdigit():
            return Reply(int(fault))
        request.headers["authorization"] = "Bearer " + admin_token()
        reply = self.proxy.handle(request)
        if fault == "cut" and not isinstance(reply.body, bytes):
            reply.body = cut_short(reply.body, 9_001 if "watch" in request.query else 100_001)
        return None if fault == "lost" else reply


@cluster
def test_through_a_hostile_proxy_there_is_one_job_and_every_line_comes_once(kube, namespace):
    kube.write("count.py", COUNT)
    with ApiProxy() as proxy:
        proxy.fault = chaos = Chaos(proxy, kube)
        output = kube("submit", "count", "--script=count.py", "--stream-logs", code=1).stderr
    assert chaos.seen >= {"lost", "cut", "401", "410", "429", "500"}
    assert [int(n) for n in re.findall(r"^line (\d+)$", output, re.MULTILINE)] == list(range(100_000))
    assert "chief-0 exited with code 7" in output
    assert len(namespace.get("jobs")) == 1


@cluster
def test_a_submit_killed_after_any_request_is_finished_by_the_same_command(kube, namespace):
    kube.env["TOKEN"] = "abcdef"
    job = ["--nodes=2", "--secret=TOKEN", *example("stdlib")]
    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        kube("submit", "job-0", *job)
        steps = len(proxy.requests)
        for step in range(1, steps + 1):

            def kill_after(request, step=step):
                reply = proxy.handle(request)
                if len(proxy.requests) == step:
                    eventually(lambda: len(kube.started) == step)
                    kube.started[-1].kill()
                return reply

            proxy.requests.clear()
            proxy.fault = kill_after
            assert kube.start("submit", f"job-{step}", *job).wait() == -9
            proxy.fault = None
            kube("submit", f"job-{step}", *job)
        for step in range(steps + 1):
            kube("wait", f"job-{step}")
    kinds = collections.Counter(
        item["kind"] for item in namespace.get("jobs,services,secrets,configmaps", "-l", "train/job")
    )
    assert kinds == dict.fromkeys(["Job", "Service", "Secret", "ConfigMap"], steps + 1)


@ON_BOTH
def test_ten_submits_at_once_give_one_job_also_when_they_replace_one(train, request, where):
    request.getfixturevalue(where)
    job = ["submit", "one", "--nodes=2", "--source", ROOT / "examples/stdlib", "--shell=exec sleep 300"]
    for rule in ("attach", "retry"):
        results = [
            (process.communicate()[1], process.returncode)
            for process in [train.start(*job, "--if-exists", rule) for _ in range(10)]
        ]
        assert [code for _, code in results] == [0] * 10, results
        assert sum("submitted job" in text for text, _ in results) == len(train.json("list")) == 1
        eventually(lambda: train.state("one") == "RUNNING")
        train("cancel", "one")


@ON_BOTH
@pytest.mark.parametrize(("how", "code"), [("SIGHUP", 129), ("SIGINT", 130), ("SIGTERM", 143), ("pipe", 141)])
def test_a_wait_that_is_cut_short_leaves_the_job_unless_asked(train, request, where, how, code):
    request.getfixturevalue(where)
    for more, state in (([], "RUNNING"), (["--cancel-on-exit"], "CANCELLED")):
        process = train.start("submit", "talk", "--shell=while sleep 0.1; do echo tick; done", "--stream-logs", *more)
        assert "tick\n" in process.stderr
        if how == "pipe":
            process.stderr.close()
        else:
            process.send_signal(getattr(signal, how))
            assert ("is cancelled" if more else "the job is still running") in process.stderr.read()
        assert process.wait() == code
        eventually(lambda state=state: train.state("talk") == state)


@ON_BOTH
def test_logs_can_be_followed_and_chosen(train, request, where, gates):
    request.getfixturevalue(where)
    # The pause splits a line over two writes. Nothing shows when half a line has been read, so no event can replace it.
    program = f'echo early; {gates.wait()}; printf "la"; sleep 0.3; echo te; [ $RANK = 0 ] || printf unfinished'
    train("submit", "j", "--nodes=2", "--success=all", "--shell", program)
    follower = train.start("logs", "j", "--follow")
    early = follower.stdout.readline() + follower.stdout.readline()
    gates.open()
    followed = (early + follower.stdout.read()).splitlines()
    follower.finish()
    assert sorted(followed) == sorted(train("logs", "j").stdout.splitlines())
    assert sorted(followed) == [
        "[chief-0] early",
        "[chief-0] late",
        "[worker-0] early",
        "[worker-0] late",
        "[worker-0] unfinished",
    ]
    time, text = train("logs", "j", "--replica=chief-0", "--timestamps").stdout.splitlines()[1].split()
    assert train("logs", "j", "--replica=chief-0", "--since", time).stdout == text + "\n"
    assert train("ai-platform", "jobs", "stream-logs", "j", "--task-name=master-replica-0").stdout == "early\nlate\n"
    assert "state: SUCCEEDED" in train("ai", "custom-jobs", "describe", "j").stdout


@pytest.mark.parametrize("system", ["GitHub Actions", "GitLab CI"])
def test_the_manuals_ci_step_survives_a_retry_and_stops_when_cancelled(train, system):
    block = re.search(f"# {system}\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    step, clean_up = (
        " ".join(re.search(r"exec train.*?trainer.task", block, re.DOTALL)[0].split()),
        re.search(r"train cancel.*missing", block)[0],
    )
    train("target", "add", "ci", "--backend=local")
    train.write("trainer/__init__.py", "")
    train.write(
        "trainer/task.py",
        "import os, time\nprint('started')\nwhile not os.path.exists(os.environ['HOME'] + '/go'): time.sleep(0.05)",
    )
    train.env.update(TRAIN_TARGET="ci", JOB="nightly-1", PATH=f"{BINARY.parent}:{train.env['PATH']}")

    def run(command):
        return train.spawn(["sh", "-c", command])

    for sign, state in ((signal.SIGKILL, "RUNNING"), (signal.SIGTERM, "CANCELLED")):
        process = run(step)
        assert "started\n" in process.stderr
        process.send_signal(sign)
        process.wait()
        eventually(lambda state=state: train.state("nightly-1") == state)
    assert run(clean_up).wait() == 0
    train.write("../home/go", "")
    assert [run(step).wait(), run(step).wait()] == [0, 0]


@cluster
@pytest.mark.memory
def test_following_32_pods_takes_under_50_mib_and_no_polling(kube, gates):
    # On a busy node, containerd drops the last output of a container that exits at once.
    def end_when_all_is_read(process):
        process.read_until("] 5000\n", count=32)
        gates.open()

    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        job = ["submit", "--nodes=32", "--success=all", f"--shell=seq 5000; {gates.wait()}", "--stream-logs"]
        output, kibibytes = kube.measure(*job, meanwhile=end_when_all_is_read)
    assert output.count("] 5000\n") == 32
    assert kibibytes < 50 << 10
    reads = [each for each in proxy.requests if each.path.endswith(("/pods", "/jobs")) and each.method == "GET"]
    assert len([each for each in reads if "watch" not in each.query]) < 8


@cluster
def test_a_list_of_2000_jobs(kube, namespace):
    add_idle_jobs(kube, namespace, 2000)
    assert len(set(kube("list", "--format=value(name)").stdout.split())) == 2000
    assert [
        each["name"] for each in kube.json("list", "--filter=labels.odd=1 name~^j19", "--sort-by=~name", "--limit=2")
    ] == ["j1999", "j1997"]
