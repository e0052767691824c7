"""exec, on this machine and in the test clusters."""

import json
import random
import re
import signal
import subprocess

import pytest

from support.cli import AWKWARD, PRINT_ARGS, TIMEOUT, eventually, printed
from support.inside import (
    IDLE,
    context_in,
    start,
    until_logged,
    without_shell_variables,
)
from support.tmux import Tmux

SECRET = "s3cr3t-of-the-job"
ODD_VALUE = "two\nlines 'single' \"double\" $HOME `id` \\ * \x01\x03\x1f café ☃\n"


def test_a_command_has_the_folder_and_every_variable_of_the_program(anywhere):
    flags = ["--setup=true", f"--env=ODD={ODD_VALUE}", "--secret=TOKEN"]
    log = start(anywhere, IDLE, *flags, replicas=2, env={"TOKEN": SECRET})
    programs = {context["RANK"]: {**context, "TOKEN": SECRET} for context in printed(log, "CONTEXT")}

    assert programs["0"]["ODD"] == ODD_VALUE
    assert without_shell_variables(context_in(anywhere)) == without_shell_variables(programs["0"])
    assert without_shell_variables(context_in(anywhere, "--replica=worker-0")) == without_shell_variables(programs["1"])
    assert SECRET not in anywhere("exec", "j", "--verbosity=debug", "--", "true").stderr


def test_streams_words_and_the_exit_code_pass_unchanged(anywhere):
    start(anywhere, IDLE)
    assert printed(anywhere("exec", "j", "--", "python3", "-c", PRINT_ARGS, *AWKWARD).stdout, "ARGS") == [AWKWARD]

    result = anywhere("exec", "j", "--", "sh", "-c", "echo out; echo err >&2; exit 42", code=42)
    assert (result.stdout, result.stderr) == ("out\n", "err\n")
    assert anywhere("exec", "j", stdin="echo rank $RANK; exit 3\n", code=3).stdout == "rank 0\n"

    data = random.randbytes(20 << 20)
    command = anywhere.argv(["exec", "j", "--", "cat"])
    copied = subprocess.run(command, env=anywhere.env, input=data, capture_output=True, check=True, timeout=TIMEOUT)
    assert copied.stdout == data

    assert "nosuch: command not found in chief-0" in anywhere.refused("exec", "j", "--", "nosuch", code=127)
    assert "sh -c 'ls -l'" in anywhere.refused("exec", "j", "--", "ls -l", code=127)
    assert "ermission denied" in anywhere.refused("exec", "j", "--", "/etc/passwd", code=126)


@pytest.mark.cluster
@pytest.mark.memory
def test_a_slow_reader_on_either_side_costs_no_memory(kube):
    start(kube, IDLE)
    train = "/usr/bin/time -f%M " + " ".join(kube.argv(["exec", "j", "--"]))
    for script in (
        f"{train} head -c 100000000 /dev/zero </dev/null | (sleep 1; wc -c)",
        f"head -c 100000000 /dev/zero | {train} sh -c 'sleep 1; wc -c'",
    ):
        process = kube.spawn(["sh", "-c", script])
        assert process.stdout.read().strip() == "100000000"
        assert int(process.finish()) < 50 << 10


@pytest.mark.cluster
@pytest.mark.parametrize("size", [1_000_000, 12_000_000])
def test_a_reader_that_pauses_for_longer_than_a_ping_gets_all_output(kube, size):
    start(kube, IDLE)
    train = " ".join(kube.argv(["exec", "j", "--"]))
    process = kube.spawn(["sh", "-c", f"{train} head -c {size} /dev/zero </dev/null | (sleep 7; wc -c)"])
    assert process.stdout.read().strip() == str(size)
    assert process.finish() == ""


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_command_does_not_outlast_train(anywhere, ending):
    start(anywhere, IDLE)
    process = anywhere.start("exec", "j", "--", "sh", "-c", "echo $$; exec sleep 1000")
    command = process.stdout.readline().strip()
    process.send_signal(ending)
    process.finish(128 + ending)
    eventually(lambda: anywhere("exec", "j", "--", "kill", "-0", command, code=None).returncode == 1)


def test_a_shell_has_a_terminal_with_ctrl_c_and_resizing(anywhere):
    start(anywhere, IDLE, replicas=2)
    with Tmux(anywhere, columns=100, rows=40) as tmux:
        tmux.type("mode=$(stty -g); train exec j -- stty size")
        tmux.until_shown("40 100")
        tmux.until_prompt()

        tmux.type("train exec j --replica worker-0")
        tmux.until_prompt("j/worker-0 $")
        tmux.type('echo "rank=$RANK term=${TERM%%-*}"')
        tmux.until(lambda screen: re.search("rank=1 term=(tmux|screen)", screen))

        tmux.type("sh -c 'echo sleep$RANK; sleep 1000'")
        tmux.until_shown("sleep1")
        tmux.press("C-c")
        tmux.until_prompt("j/worker-0 $")

        tmux.resize(columns=90, rows=30)
        tmux.until(lambda screen: "30 90" in screen, meanwhile=lambda: tmux.type("stty size"))

        tmux.type("exit 7")
        tmux.until_prompt()
        tmux.type('echo "code $?"; train exec j -- sh -c "stty raw; kill -9 \\$\\$"')
        tmux.until_shown("code 7")
        tmux.until_shown("the command was killed")
        tmux.until_prompt()
        tmux.type('[ "$mode" = "$(stty -g)" ] && echo "mode is $((1 + 1)) the same"')
        tmux.until_shown("mode is 2 the same")


def test_a_replica_that_still_installs_can_be_entered(anywhere):
    start(anywhere, IDLE, "--setup=echo installing; sleep 1000", ready="installing", replicas=2)
    context = context_in(anywhere, "--replica=worker-0")
    assert context["RANK"] == "1"
    assert context["cwd"].endswith("/code")


def test_a_program_that_erases_its_variables_can_still_be_entered(anywhere):
    # As setproctitle does. The kernel's record of the process says where they are.
    erase = """
import ctypes
first, last = map(int, open("/proc/self/stat").read().rsplit(") ", 1)[1].split()[47:49])
ctypes.memset(first, 0, last - first)
"""
    log = start(anywhere, erase + IDLE)
    result = anywhere("exec", "j", "--", "pwd")
    assert result.stdout.strip() == printed(log, "CONTEXT")[0]["cwd"]
    assert "SPT_NOENV" in result.stderr


@pytest.mark.cluster
def test_a_pod_that_waits_says_why(kube):
    kube("submit", "j", "--shell=true", "--cpu=900")
    eventually(lambda: "no node fits" in kube.refused("exec", "j", code=3))


@pytest.mark.cluster
def test_a_pod_with_no_launcher_and_then_no_shell_can_be_entered(kube, namespace):
    program = "import os; os.chdir('/tmp')\n" + IDLE
    shape = ["--nodes=2", "--no-chief", "--framework=pytorch", "--grace-period=1"]
    kube("submit", "j", *shape, "--command=python3", "--", "-c", program)
    until_logged(kube, "CONTEXT", 2)
    assert all(pod["spec"]["shareProcessNamespace"] for pod in namespace.get("pods"))
    context = context_in(kube, "--replica=worker-1")
    assert (context["RANK"], context["cwd"]) == ("1", "/tmp")

    kube("exec", "j", "--", "rm", "/bin/sh")
    assert context_in(kube)["RANK"] == "0"
    assert kube("exec", "j", "--", "cat", stdin="all of it").stdout == "all of it"
    assert "there is no shell in worker-0" in kube.refused("exec", "j", code=127)
    assert "nosuch: command not found" in kube.refused("exec", "j", "--", "nosuch", code=127)

    top = kube("top", "j")
    assert "cannot measure worker-0: its image has no shell" in top.stderr
    assert re.search(r"worker-1 +RUNNING +\d", top.stdout)


@pytest.mark.cluster
def test_a_launcher_that_shares_its_processes_with_a_sidecar_is_found(kube):
    sidecar = {"name": "side", "image": "lab.test/python:3", "restartPolicy": "Always"}
    sidecar["env"] = [{"name": "TRAIN_RANK", "value": "9"}]
    overlay = kube.write(
        "overlay.yaml", json.dumps({"spec": {"shareProcessNamespace": True, "initContainers": [sidecar]}})
    )
    log = start(kube, IDLE, "--overlay", overlay)
    assert without_shell_variables(context_in(kube)) == without_shell_variables(printed(log, "CONTEXT")[0])
