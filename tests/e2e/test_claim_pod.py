"""The script of the pod that reaches a PVC, on pipes that behave as a container runtime's do when `train` is killed."""

import contextlib
import os
import shlex
import signal
import subprocess

import pytest

from support.cli import ROOT, TIMEOUT, eventually

SCRIPT = ROOT / "backends/common/kubernetes/claims/claim_pod.sh"
TOKEN = "the-token"
# More than a pipe holds.
LONG_REPLY = "dd if=/dev/zero bs=1024 count=1024 status=none | tr '\\0' x"


class Pod:
    """The script, with one connection."""

    def __init__(self, shell, folder):
        self.shell = shell.split()
        self.env = {"PATH": os.environ["PATH"], "TRAIN_SCRIPT": SCRIPT.read_text()}
        for name in ("TRAIN_VOLUME", "TRAIN_STATE"):
            (folder / name).mkdir()
            self.env[name] = str(folder / name)
        self.server = subprocess.Popen(
            self.argv(f"serve {TOKEN}"),
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )

    def argv(self, command):
        return [*self.shell, "-c", f'eval "$TRAIN_SCRIPT"; {command}']

    def is_connected(self):
        self.server.poll()  # Reaps it, as the runtime would.
        return subprocess.run(self.argv("is_connected"), env=self.env, timeout=TIMEOUT).returncode == 0

    def send(self, command, data=""):
        self.server.stdin.write(f"{TOKEN} {len(command)} {len(data)}\n{command}{data}".encode())
        self.server.stdin.flush()

    def ask(self, command, data=""):
        """The request's output, and its status with its errors."""
        self.send(command, data)
        reply = b""
        while not reply.endswith(f"\n{TOKEN}.".encode()):
            piece = self.server.stdout.read1()
            assert piece, reply
            reply += piece
        return reply.decode().removesuffix(f"\n{TOKEN}.").split(f"\n{TOKEN}\n")


@pytest.fixture(params=["dash", "bash", "busybox sh"])
def pod(request, tmp_path):
    started = Pod(request.param, tmp_path)
    with started.server:
        yield started
        with contextlib.suppress(ProcessLookupError):
            os.killpg(started.server.pid, signal.SIGKILL)


def test_requests_with_and_without_data_are_answered_in_turn(pod):
    text = "it's\n\n"
    assert pod.ask('receive "$data_size" | tee saved', text) == [text, "0 "]
    assert pod.ask("cat saved") == [text, "0 "]
    assert pod.ask("echo no >&2; exit 3") == ["", "3 no"]
    assert pod.ask(LONG_REPLY) == ["x" * (1 << 20), "0 "]
    assert pod.is_connected()


def test_the_data_of_a_failed_request_is_not_run(pod, tmp_path):
    command = f"touch {shlex.quote(str(tmp_path / 'ran'))}"
    assert pod.ask("exit 3", f"{TOKEN} {len(command)} 0\n{command}") == ["", "3 "]
    pod.server.stdin.close()
    pod.server.wait(TIMEOUT)
    assert not (tmp_path / "ran").exists()


def test_a_connection_that_never_asks_does_not_keep_the_pod(pod):
    assert pod.server.stderr.readline() == b"\n", "its first sign of life"
    assert not pod.is_connected()


@pytest.mark.parametrize("data", ["", "data"])
def test_a_reply_that_nobody_reads_does_not_keep_the_pod(pod, data):
    pod.send(f'receive "$data_size"; {LONG_REPLY}', data)
    eventually(pod.is_connected)
    pod.server.stdin.close()
    eventually(lambda: not pod.is_connected())
