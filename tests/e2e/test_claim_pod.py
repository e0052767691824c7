"""The script of the pod that reaches a PVC, on pipes that behave as a container runtime's do when `train` is killed."""

import os
import subprocess
import time

import pytest

from support.cli import ROOT, TIMEOUT, Process, eventually

SCRIPT = ROOT / "backends/common/kubernetes/claims/claim_pod.sh"
TOKEN = "the-token"
# More than a pipe holds.
LONG_REPLY = "dd if=/dev/zero bs=1024 count=1024 status=none | tr '\\0' x"


def request_for(command, data=""):
    return f"{TOKEN} {len(command)} {len(data)}\n{command}{data}"


class Pod:
    """The script, with one connection."""

    def __init__(self, shell, folder):
        self.shell = shell.split()
        self.env = {"PATH": os.environ["PATH"], "TRAIN_SCRIPT": SCRIPT.read_text()}
        for name in ("TRAIN_VOLUME", "TRAIN_STATE"):
            (folder / name).mkdir()
            self.env[name] = str(folder / name)
        self.server = Process(self.argv(f"serve {TOKEN}"), env=self.env, stdin=subprocess.PIPE)

    def argv(self, command):
        return [*self.shell, "-c", f'eval "$TRAIN_SCRIPT"; {command}']

    def is_connected(self):
        self.server.poll()  # Reaps it, as the runtime would.
        return subprocess.run(self.argv("is_connected"), env=self.env, timeout=TIMEOUT).returncode == 0

    def send(self, text):
        self.server.stdin.write(text)
        self.server.stdin.flush()

    def reply(self):
        """A request's output, and its status with its errors."""
        text = ""
        while not text.endswith(f"\n{TOKEN}."):
            piece = os.read(self.server.stdout.fileno(), 1 << 16)
            assert piece, text
            text += piece.decode()
        return text.removesuffix(f"\n{TOKEN}.").split(f"\n{TOKEN}\n")

    def ask(self, command, data=""):
        self.send(request_for(command, data))
        return self.reply()


@pytest.fixture(params=["dash", "bash", "busybox sh"])
def pod(request, tmp_path):
    started = Pod(request.param, tmp_path)
    with started.server:
        yield started
        started.server.close()


def test_requests_with_and_without_data_are_answered_in_turn(pod):
    text = "it's\n\n"
    assert pod.ask('receive "$data_size" | tee saved', text) == [text, "0 "]
    assert pod.ask("cat saved") == [text, "0 "]
    assert pod.ask("echo no >&2; exit 3") == ["", "3 no"]
    assert pod.ask(LONG_REPLY) == ["x" * (1 << 20), "0 "]
    assert pod.is_connected()


def test_a_request_may_arrive_in_pieces_while_the_last_one_ends(pod):
    second = request_for("printf 2")
    pod.send(request_for("sleep 0.2; printf 1") + second[:5])
    assert pod.reply() == ["1", "0 "]
    time.sleep(0.2)
    pod.send(second[5:])
    assert pod.reply() == ["2", "0 "]


def test_the_data_of_a_failed_request_is_not_run(pod):
    assert pod.ask("exit 3", request_for("echo ran")) == ["", "3 "]
    pod.server.stdin.close()
    assert pod.server.stdout.read() == ""


def test_an_unusable_dd_gives_an_empty_reply_before_the_end(pod):
    argv = pod.argv(f"dd() {{ return 1; }}; serve {TOKEN}; echo end")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True, "timeout": TIMEOUT}
    result = subprocess.run(argv, env=pod.env, input=request_for("greet"), **options)
    assert result.stdout == f"\n{TOKEN}\n0 \n{TOKEN}.end\n"


def test_a_connection_that_never_asks_does_not_keep_the_pod(pod):
    assert pod.server.stderr.readline() == "\n", "its first sign of life"
    assert not pod.is_connected()


@pytest.mark.parametrize("data", ["", "data"])
def test_a_reply_that_nobody_reads_does_not_keep_the_pod(pod, data):
    pod.send(request_for(f'receive "$data_size"; {LONG_REPLY}', data))
    eventually(pod.is_connected)
    pod.server.stdin.close()
    eventually(lambda: not pod.is_connected())
