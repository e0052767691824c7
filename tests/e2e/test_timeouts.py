"""However a wait ends, it ends in time, with the right exit code, and the job's fate is told."""

import contextlib
import json
import os
import select
import signal
import socket
import threading
import time

import pytest

from support.api import ApiProxy
from support.cli import TIMEOUT, eventually
from support.server import Reply, Server

cluster = pytest.mark.cluster
FLOOD = "--shell=seq 200000; exec sleep 300"


def use_server(train, url, user=None):
    config = {
        "current-context": "c",
        "clusters": [{"name": "c", "cluster": {"server": url}}],
        "users": [{"name": "c", "user": user or {}}],
        "contexts": [{"name": "c", "context": {"cluster": "c", "user": "c"}}],
    }
    train.env.update(TRAIN_BACKEND="kubernetes", KUBECONFIG=str(train.write("kubeconfig", json.dumps(config))))


@pytest.fixture
def silence():
    """A function that keeps a server's handler from answering until the test is over."""
    over = threading.Event()
    yield lambda *_: over.wait(TIMEOUT) and None
    over.set()


@pytest.fixture
def unread_pipe():
    """The two ends of a pipe that nobody reads."""
    reader, writer = os.pipe()
    with open(reader, "rb", buffering=0) as reading, open(writer, "wb", buffering=0) as writing:
        yield reading, writing


def is_full(writer):
    return not select.select([], [writer], [], 0)[1]


def redirected(train, redirections, *words):
    return train.spawn(["sh", "-c", f'exec "$@" {redirections}', "sh", *train.argv(words)])


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("command", ["wait", "cancel", "logs", "submit --wait --image=i --shell=true"])
def test_a_timeout_covers_the_first_request_to_a_silent_server(train, scheme, command):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"{scheme}://127.0.0.1:{listener.getsockname()[1]}"
        use_server(train, url)
        assert "error: --timeout expired" in train.refused(*command.split(), "j", "--timeout=1", code=124)


@pytest.mark.parametrize("fault", ["stall", "trickle", "retry-after"])
def test_a_timeout_ends_a_reply_that_never_completes(train, silence, fault):
    def stall():
        yield b"{"
        silence()

    def trickle():
        while True:
            yield b" " * 100
            time.sleep(0.05)

    replies = {
        "stall": lambda _: Reply(200, stall()),
        "trickle": lambda _: Reply(200, trickle()),
        "retry-after": lambda _: Reply(429, headers={"Retry-After": 60}),
    }
    with Server() as server:
        server.fault = replies[fault]
        use_server(train, server.url)
        assert "if the job is still running" in train.refused("wait", "j", "--timeout=1", code=124)


def test_a_silent_server_gets_no_time_for_a_cancel_after_the_timeout(train, silence):
    with Server() as server:
        server.fault = silence
        use_server(train, server.url)
        errors = train.refused("wait", "j", "--timeout=1", "--cancel-on-exit", code=124)
    assert "could not be cancelled: the service does not answer" in errors


def test_a_read_that_meets_silence_is_sent_again_within_the_timeout(train, silence):
    with Server() as server:
        server.fault = lambda _: silence() if len(server.requests) == 1 else Reply(404)
        use_server(train, server.url)
        assert "there is no job j" in train("cancel", "j", "--ignore-missing", "--timeout=12").stderr


def test_a_timeout_stops_a_credential_plugin_and_its_children(train):
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", "sleep 600; true"]}
    with Server() as server:
        use_server(train, server.url.replace("http", "https"), {"exec": plugin})
        # A surviving `sleep` would keep stderr open.
        assert "--timeout expired while waiting for sh" in train.start("wait", "j", "--timeout=2").finish(124)


def test_a_timeout_of_zero_looks_once(local, gates):
    local("submit", "j", "--shell", gates.wait())
    assert local.json("wait", "j", "--timeout=0", code=124)["name"] == "j"
    gates.open()
    local("wait", "j")
    local("wait", "j", "--timeout=0")


def test_a_local_job_outlives_the_timeout_of_its_submit(local, gates):
    local("submit", "j", "--shell", gates.wait(), "--wait", "--timeout=2", code=124)
    gates.open()
    local("wait", "j")


@pytest.mark.parametrize(("flags", "state"), [([], "RUNNING"), (["--cancel-on-exit"], "CANCELLED")])
@pytest.mark.parametrize("way_out", ["timeout", "signal"])
def test_a_reader_that_has_stopped_holds_up_nothing(local, unread_pipe, way_out, flags, state):
    reader, writer = unread_pipe
    local("submit", "j", FLOOD)
    limit = ["--timeout=2"] if way_out == "timeout" else []
    process = local.start("wait", "j", "--stream-logs", "--verbosity=debug", *limit, *flags, stderr=writer)
    if way_out == "signal":
        eventually(lambda: is_full(writer))
        process.terminate()

    assert process.wait(TIMEOUT) == (124 if limit else 143)
    eventually(lambda: local.state("j") == state)
    writer.close()
    assert ("job j is cancelled" if flags else "the job is still running") in reader.read().decode()


def test_a_timeout_ends_a_write_to_a_terminal_that_takes_no_more(local):
    local("submit", "j", FLOOD)
    with contextlib.ExitStack() as stack:
        _, terminal = (stack.enter_context(open(end, "wb")) for end in os.openpty())
        process = local.start("wait", "j", "--stream-logs", "--timeout=1", stdout=terminal, stderr=terminal)
        assert process.wait(TIMEOUT) == 124


@pytest.mark.parametrize(("program_code", "code"), [(0, 0), (7, 1)])
def test_a_job_that_ends_behind_a_stopped_reader_gives_its_own_exit_code(local, unread_pipe, gates, program_code, code):
    reader, writer = unread_pipe
    local("submit", "j", f"--shell=seq 50000; {gates.wait()}; exit {program_code}")
    eventually(lambda: gates.arrivals["gate"])
    process = local.start("wait", "j", "--stream-logs", "--timeout=5", stdout=writer, stderr=writer)
    eventually(lambda: is_full(writer))
    gates.open()

    assert process.wait(TIMEOUT) == code
    writer.close()
    warning = "\nwarning: --timeout expired after job j had ended; the log of chief-0 may be incomplete\n"
    assert warning in reader.read().decode()


def test_following_a_log_that_is_cut_short_is_a_timeout(local, unread_pipe):
    local("submit", "j", "--shell=seq 50000", "--wait")
    local.start("logs", "j", "--follow", "--timeout=1", stdout=unread_pipe[1]).finish(124)


@pytest.mark.parametrize(("flags", "state"), [([], "RUNNING"), (["--cancel-on-exit"], "CANCELLED")])
def test_a_full_disk_under_the_logs_cancels_the_job_if_asked(local, flags, state):
    assert redirected(local, "2>/dev/full", "submit", "j", FLOOD, "--stream-logs", *flags).wait() == 74
    eventually(lambda: local.state("j") == state)


@pytest.mark.parametrize("closed", ["<&-", ">&-", "2>&-", "<&- >&-", ">&- 2>&-", "<&- 2>&-", "<&- >&- 2>&-"])
def test_closed_standard_descriptors_do_not_change_a_jobs_result(local, closed):
    local.write("a.py", "print('out')")
    # --gpu gives a warning while the code is being packed.
    assert redirected(local, closed, "submit", "j", "--script=a.py", "--gpu=1", "--stream-logs").wait() == 0
    assert redirected(local, closed, "submit", "k", "--script=a.py").wait() == 0
    local("wait", "k")


def test_a_dry_run_into_a_closed_stdout_fails(local):
    local.write("a.py", "")
    assert "cannot write the output" in redirected(local, ">&-", "submit", "--dry-run", "--script=a.py").finish(74)


@pytest.mark.parametrize("flags", [[], ["--cancel-on-exit"]], ids=["left", "cancelled"])
def test_a_lasting_401_says_what_became_of_the_job(train, vertex, flags):
    process = train.start("submit", "j", "--shell=exec sleep 300", "--wait", *flags)
    process.read_until("job j is RUNNING")
    vertex.fault = lambda _: Reply(401)
    assert ("could not be cancelled" if flags else "the job is still running") in process.finish(3)
    vertex.fault = None
    train("cancel", "j")


@pytest.mark.parametrize("flags", [[], ["--cancel-on-exit"]], ids=["left", "cancelled"])
def test_a_signal_before_the_reply_to_a_create_says_what_became_of_the_job(train, vertex, silence, flags):
    created = threading.Event()

    def keep_reply(request):
        reply = vertex.handle(request)
        if request.method != "POST" or not request.path.endswith("/customJobs"):
            return reply
        created.set()
        return silence()

    vertex.fault = keep_reply
    process = train.start("submit", "j", "--shell=exec sleep 300", "--wait", *flags)
    assert created.wait(TIMEOUT)
    process.send_signal(signal.SIGINT)
    assert ("job j is cancelled" if flags else "job j may have been created") in process.finish(130)
    eventually(lambda: train.state("j") == ("CANCELLED" if flags else "RUNNING"))
    train("cancel", "j")


@pytest.mark.parametrize("number", [signal.SIGUSR1, signal.SIGUSR2])
def test_a_rare_signal_cancels_the_job_and_still_ends_the_process(local, number):
    process = local.start("submit", "j", "--shell=exec sleep 300", "--wait", "--cancel-on-exit")
    process.read_until("job j is RUNNING")
    process.send_signal(number)
    assert "job j is cancelled" in process.finish(-number)


def test_a_timeout_ends_the_wait_for_a_named_pipe(local):
    os.mkfifo(local.cwd / "pipe")
    local.refused("submit", "j", "--shell=true", "--env-file=pipe", "--wait", "--timeout=1", code=124)


def test_a_second_hangup_does_not_stop_the_cancel(train, vertex, silence):
    def hang_up_again(request):
        if not request.path.endswith(":cancel"):
            return vertex.handle(request)
        vertex.fault = None
        process.send_signal(signal.SIGHUP)
        return silence()

    process = train.start("submit", "j", "--shell=exec sleep 300", "--wait", "--cancel-on-exit")
    process.read_until("job j is RUNNING")
    vertex.fault = hang_up_again
    process.send_signal(signal.SIGHUP)
    assert "job j is cancelled" in process.finish(129)
    eventually(lambda: train.state("j") == "CANCELLED")


@cluster
def test_a_silent_log_does_not_turn_a_result_into_a_timeout(kube, silence):
    kube("submit", "j", "--shell=echo out", "--wait")
    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        proxy.fault = lambda request: silence() if request.path.endswith("/log") else proxy.handle(request)
        result = kube("wait", "j", "--stream-logs", "--timeout=4")
    assert "the log of chief-0 may be incomplete" in result.stderr
    assert "state: SUCCEEDED" in result.stdout
