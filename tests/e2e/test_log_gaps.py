"""A log is whole, or its gap is reported with the replica's name."""

import itertools
import re
import threading

import pytest

from support.api import ApiProxy
from support.cli import TIMEOUT, eventually
from support.server import Reply

cluster = pytest.mark.cluster
SECRET = "not-to-be-shown-5f2c"
# A secret every 28 bytes, so that one lies across any cut. All of it is too little for the node to rotate the log.
LONG_LINE = "import os, time; print(1); print((os.environ['TOKEN'] + ' 123456 ') * 330_000); print(2); time.sleep(1)"


def numbers(text):
    return [int(n) for n in re.findall(r"^(\d+)(?: x+)?$", text, re.MULTILINE)]


def is_log(request):
    return request.path.endswith("/log")


@cluster
def test_a_stream_that_falls_silent_does_not_hang_the_wait(kube, gates):
    done = threading.Event()

    def stalled(pieces):
        yield next(pieces)
        gates.open()
        done.wait(TIMEOUT)

    def stall_streams(request):
        reply = proxy.handle(request)
        if "follow" in request.query and reply.status == 200:
            reply.body = stalled(reply.body)
        return reply

    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        proxy.fault = stall_streams
        try:
            program = f"echo 1; {gates.wait()}; seq 2 100; sleep 1"
            output = kube("submit", "j", "--shell", program, "--stream-logs", "--timeout=100s").stderr
        finally:
            done.set()
    assert numbers(output) == list(range(1, 101))
    assert "missing" not in output


@cluster
@pytest.mark.parametrize("command", [["logs", "j"], ["wait", "j", "--stream-logs"]], ids=["logs", "wait"])
def test_a_passing_refusal_loses_no_line(kube, command):
    kube("submit", "j", "--shell=seq 100; sleep 1", "--wait")
    refusals = iter([404, 400, 503, 429, 404])

    def refuse_at_first(request):
        status = next(refusals, None) if is_log(request) else None
        return Reply(status, {"message": "not now"}) if status else proxy.handle(request)

    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        proxy.fault = refuse_at_first
        result = kube(*command)
    assert numbers(result.stdout + result.stderr) == list(range(1, 101))
    assert "missing" not in result.stderr


@cluster
def test_a_rotation_before_the_first_read_is_told_from_a_quiet_start(kube, gates):
    kube("submit", "quiet", "--shell=sleep 11; echo 1; sleep 1")
    kube("submit", "loud", "--shell", f"yes 1 {'x' * 1000} | head -n 12000; {gates.wait()}")
    eventually(lambda: "the start of the log of chief-0 may be missing" in kube("logs", "loud").stderr)
    gates.open()

    kube("wait", "quiet")
    quiet = kube("logs", "quiet")
    assert (quiet.stdout, quiet.stderr) == ("1\n", "")


def test_a_very_long_line_without_a_temporary_folder_is_printed_in_parts(local):
    local("submit", "j", "--shell=head -c 3000000 /dev/zero | tr '\\0' x; echo; echo after", "--wait")
    result = local("logs", "j", env={"TMPDIR": "/nonexistent"})
    assert result.stdout.replace("\n", "") == "x" * 3_000_000 + "after"
    assert result.stderr.count("very long lines are printed in parts") == 1


@cluster
def test_lines_that_a_rotation_takes_away_are_reported(kube, gates):
    # The last line comes more than ten seconds after the start, as it does in any job of a real length.
    flood = f"yes 1 {'x' * 1000} | head -n 12000"
    program = f"echo 0; {gates.wait()}; {flood}; sleep 11; {gates.wait('rotated')}; echo 2; sleep 1"
    requests = itertools.count()
    is_back = threading.Event()

    def cut_after_first_line(pieces):
        yield next(pieces)
        gates.open()
        raise OSError("cut")

    def be_away(request):
        if not is_log(request) or is_back.is_set():
            return proxy.handle(request)
        if next(requests) > 0:
            return Reply(503)
        reply = proxy.handle(request)
        reply.body = cut_after_first_line(reply.body)
        return reply

    with ApiProxy() as proxy:
        direct = {"KUBECONFIG": kube.env["KUBECONFIG"]}
        proxy.serve_to(kube)
        proxy.fault = be_away
        follower = kube.start("submit", "j", "--shell", program, "--stream-logs")
        follower.read_until("cannot read the log of chief-0")
        eventually(lambda: not kube("logs", "j", env=direct).stdout.startswith("0\n"))
        is_back.set()
        gates.open("rotated")
        output = follower.finish()
        later = kube("logs", "j")
    assert numbers(output)[-1] == 2
    assert "warning: part of the log of chief-0 may be missing" in output
    assert "the start of the log of chief-0 may be missing" in later.stderr


@cluster
def test_a_very_long_line_stays_whole_and_keeps_its_secrets(kube):
    kube.env["TOKEN"] = SECRET
    followed = kube("submit", "j", "--secret=TOKEN", "--stream-logs", "--command=python3", "--", "-c", LONG_LINE).stderr
    expected = f"1\n{'*** 123456 ' * 330_000}\n2\n"
    is_whole = expected in followed and kube("logs", "j").stdout == expected
    assert is_whole


def test_a_very_long_line_of_a_log_file_stays_whole(train, azure_ml):
    train("submit", "j", "--shell=echo first; head -c 9000000 /dev/zero | tr '\\0' x; echo; echo last", "--wait")
    lengths = [len(line) for line in train("logs", "j", "--tail=3").stdout.splitlines()]
    assert lengths == [5, 9_000_000, 4]


@pytest.mark.parametrize("service", ["azure_ml", "batch_ai", "ffdl"])
def test_the_status_of_a_failed_job_reads_only_the_end_of_its_log(train, request, service):
    server = request.getfixturevalue(service)
    program = f"yes {'x' * 200} | head -n 10000; sleep 0.5; exit 7"
    train("submit", "j", "--shell", program, "--wait", code=1)
    sizes = []

    def measure(request):
        reply = server.handle(request)
        sizes.append(len(str(reply.body)))
        return reply

    server.fault = measure
    assert "exited with code 7" in train.json("status", "j")["reason"]
    assert sum(sizes) < 500_000
