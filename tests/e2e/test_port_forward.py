"""port-forward, on this machine and in the test clusters."""

import concurrent.futures
import random
import signal
import socket
import subprocess
import urllib.request

import pytest

from support.cli import TIMEOUT, eventually
from support.inside import (
    ECHO_SERVER,
    IDLE,
    echo,
    forward,
    start,
    until_logged,
)
from support.tmux import Tmux


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_many_large_connections_are_served_at_once_on_loopback_alone(anywhere):
    served, closed = free_port(), free_port()
    start(anywhere, ECHO_SERVER, f"--args={served}", ready="listening")
    process, [port, closed_port] = forward(anywhere, f"0:{served}", f":{closed}")

    listening = subprocess.check_output(["ss", "-Hltn", f"sport = {port}"], text=True)
    addresses = {line.split()[3].rsplit(":", 1)[0] for line in listening.splitlines()}
    assert {"127.0.0.1"} <= addresses <= {"127.0.0.1", "[::1]"}
    if "[::1]" in addresses:
        assert echo(port, b"six", host="::1") == b"six"

    assert [echo(closed_port, b"anyone?") for _ in range(3)] == [b""] * 3
    process.read_until(f"nothing listens on port {closed} of chief-0 yet")

    bodies = [random.randbytes(size) for size in [30 << 20] + [100_000] * 20]
    with socket.create_connection(("127.0.0.1", port)), concurrent.futures.ThreadPoolExecutor(len(bodies)) as clients:
        assert list(clients.map(lambda body: echo(port, body) == body, bodies)) == [True] * len(bodies)

        assert f"port {port} is already in use" in anywhere.refused("port-forward", "j", f"{port}:{served}", code=74)
        process.send_signal(signal.SIGINT)
        assert process.finish(130).count("nothing listens") == 1
    assert anywhere.state("j") == "RUNNING"


def test_forwarding_outlasts_a_restart_and_ends_with_the_job(anywhere):
    served = free_port()
    start(anywhere, ECHO_SERVER, f"--args={served}", "--max-restarts=1", ready="listening")
    process, [port] = forward(anywhere, f"0:{served}")
    assert echo(port, b"first") == b"first"
    assert echo(port, b"crash") == b""
    eventually(lambda: echo(port, b"second") == b"second", TIMEOUT)

    anywhere("cancel", "j")
    assert "job j has ended as CANCELLED" in process.finish()


def test_a_port_of_this_machine_needs_no_forwarding(local):
    start(local, IDLE)
    assert "http://127.0.0.1:6006 needs no forwarding" in local("port-forward", "j", "6006").stdout
    assert "both LOCAL and REMOTE" in local.refused("port-forward", "j", "8001:8002", "8002:8001")
    assert "given twice" in local.refused("port-forward", "j", "8001:1", "8001:2")


@pytest.mark.cluster
@pytest.mark.frameworks
def test_tensorboard_in_a_pod_is_served_to_a_terminal(kube):
    kube("submit", "j", "--image=lab.test/tensorflow:2", "--grace-period=1", "--shell=tensorboard --logdir /tmp; true")
    until_logged(kube, "http://localhost:6006")
    port = free_port()
    with Tmux(kube) as tmux:
        tmux.type(f"train port-forward j {port}:6006")
        tmux.until_shown(f"forwarding http://127.0.0.1:{port} to port 6006 of chief-0")
        for path, text in {"": b"TensorBoard", "data/environment": b"/tmp", "index.js": b"tb-webapp"}.items():
            assert text in urllib.request.urlopen(f"http://localhost:{port}/{path}", timeout=TIMEOUT).read()
        tmux.press("C-c")
        tmux.until_prompt()
