"""exec, port-forward and top, on this machine and in the test clusters."""

import concurrent.futures
import json
import os
import random
import re
import signal
import socket
import subprocess
import urllib.request

import pytest

from support.cli import AWKWARD, PRINT_ARGS, TIMEOUT, eventually, printed
from support.cluster import NODE_ADDRESS, admin_token, write_kubeconfig
from support.objects import ROLE, ROLE_BINDING
from support.scenario import each_kind
from support.server import Tunnel
from support.tmux import Tmux

SECRET = "s3cr3t-of-the-job"
ODD_VALUE = "two\nlines 'single' \"double\" $HOME `id` \\ * \x01\x03\x1f café ☃\n"
CONTEXT = "import json, os; print('CONTEXT', json.dumps({'cwd': os.getcwd(), **os.environ}), flush=True)"
IDLE = f"{CONTEXT}\nimport time; time.sleep(1000)"
# Echoes what it is sent on each connection, and exits with 1 when that is "crash".
ECHO_SERVER = """
import os, socketserver, sys
class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(65536):
            if data == b"crash":
                os._exit(1)
            self.request.sendall(data)
class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 64
server = Server(("127.0.0.1", int(sys.argv[1])), Echo)
print("listening", flush=True)
server.serve_forever()
"""


@pytest.fixture(
    params=[
        "local",
        pytest.param("podman", marks=pytest.mark.podman),
        pytest.param("kube", marks=pytest.mark.cluster),
        pytest.param("slurm", marks=pytest.mark.slurm),
    ]
)
def anywhere(request, train):
    request.getfixturevalue(request.param)
    return train


def start(train, program, *flags, ready="CONTEXT", replicas=1, **options):
    """Submits the job j, and returns its log once each replica has printed `ready`."""
    train.write("src/main.py", program)
    shape = [f"--nodes={replicas}", "--framework=pytorch", "--grace-period=1"]
    train("submit", "j", "--script=src/main.py", *shape, *flags, **options)
    return until_logged(train, ready, replicas)


def until_logged(train, text, count=1):
    log = eventually(lambda: (log := train("logs", "j").stdout).count(text) >= count and log, TIMEOUT)
    eventually(lambda: train.state("j") == "RUNNING")
    return log


def context_in(train, *flags):
    return printed(train("exec", "j", *flags, "--", "python3", "-c", CONTEXT).stdout, "CONTEXT")[0]


def without_shell_variables(context):
    return {name: value for name, value in context.items() if not re.match("(_|SHLVL|OLDPWD)$|SLURM|TRAIN_TASK", name)}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def forward(train, *ports):
    """The process, and the local ports that it prints."""
    process = train.start("port-forward", "j", *ports)
    lines = [process.stdout.readline() for _ in ports]
    assert all(lines), process.stderr.read()
    return process, [int(re.search(r"127\.0\.0\.1:(\d+)", line)[1]) for line in lines]


def echo(port, data, host="127.0.0.1"):
    """As much of `data` as comes back."""
    with socket.create_connection((host, port), TIMEOUT) as client, concurrent.futures.ThreadPoolExecutor(1) as sender:
        sender.submit(client.sendall, data)
        try:
            return client.makefile("rb").read(len(data))
        except ConnectionResetError:
            return b""


# exec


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


def test_what_is_not_running_is_named(anywhere):
    program = f"{CONTEXT}\nimport time; time.sleep(1000 * (os.environ['RANK'] != '1'))"
    start(anywhere, program, "--success=all", replicas=3)
    eventually(lambda: anywhere.json("status", "j")["replicas"][1]["state"] == "SUCCEEDED")

    assert "it has chief-0, worker-0, worker-1" in anywhere.refused("exec", "j", "--replica=worker-7")
    assert "choose from worker-0, worker-1" in anywhere.refused("exec", "j", "--replica=worker")
    ended = anywhere.refused("exec", "j", "--replica=worker-0", code=3)
    assert "worker-0 of job j is not running: it is SUCCEEDED" in ended
    assert "chief-0, worker-1" in ended
    assert [row["cpu"] is None for row in anywhere.json("top", "j")] == [False, True, False]

    anywhere("cancel", "j", "--wait")
    for words in (["exec", "j"], ["top", "j"], ["port-forward", "j", "0:80"]):
        assert "job j is not running: it has ended as CANCELLED" in anywhere.refused(*words, code=3)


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


@pytest.mark.cluster
@each_kind("Job", "PyTorchJob")
def test_each_kind_needs_only_the_permissions_that_are_named(job):
    job.submit()
    job.until_running()
    second = ["--replica", job.replica_name(1)]
    for words, resource in (
        (["exec", "j"], "exec"),
        (["top", "j"], "exec"),
        (["port-forward", "j", "0:80"], "portforward"),
    ):
        refusal = job.run(*words, code=3).stderr
        assert f"your Role needs the verbs get and create on pods/{resource}" in refusal

    rule = {"apiGroups": [""], "resources": ["pods/exec", "pods/portforward"], "verbs": ["get", "create"]}
    job.objects.create(ROLE, "inside", rules=[rule])
    subjects = [{"kind": "ServiceAccount", "name": "user"}]
    job.objects.create(ROLE_BINDING, "inside", roleRef={"kind": "Role", "name": "inside"}, subjects=subjects)

    eventually(lambda: job.run("exec", "j", *second, "--", "sh", "-c", "echo $TRAIN_RANK", code=None).stdout == "1\n")
    assert [row["memoryLimit"] for row in json.loads(job.run("top", "j", "-ojson").stdout)] == [128 << 20] * 2
    job.run("exec", "j", "--", "sh", "-c", "echo served >/tmp/page; httpd -p 8000 -h /tmp")
    _, [port] = forward(job.train, "0:8000")
    assert urllib.request.urlopen(f"http://127.0.0.1:{port}/page", timeout=TIMEOUT).read() == b"served\n"


@pytest.mark.cluster
def test_all_three_go_through_an_http_proxy_with_a_token(kube):
    start(kube, ECHO_SERVER, "--args=8000", ready="listening")
    server = f"{NODE_ADDRESS}:6443"
    with Tunnel() as proxy:
        config = write_kubeconfig(kube.home / "proxied", {"token": admin_token()}, server=f"https://{server}")
        kube.env.update(KUBECONFIG=str(config), HTTPS_PROXY=proxy.url)
        assert kube("exec", "j", "--", "cat", stdin="through").stdout == "through"
        assert kube.json("top", "j")[0]["memory"] > 0
        process, [port] = forward(kube, "0:8000")
        earlier_count = len(proxy.targets)
        assert echo(port, b"through") == b"through"
        assert proxy.targets[earlier_count:].count(server) >= 1
        process.close()


# port-forward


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


# top


def test_top_tells_a_busy_replica_from_an_idle_one(anywhere):
    # The work is done by a child, which must count too.
    program = """
import os, time
if os.environ["RANK"] == "1" and os.fork() == 0:
    ballast = b"x" * (100 << 20)
    print("ready", flush=True)
    while True:
        pass
if os.environ["RANK"] == "0":
    print("ready", flush=True)
time.sleep(1000)
"""
    start(anywhere, program, ready="ready", replicas=2)
    idle, busy = anywhere.json("top", "j")
    assert (idle["replica"], busy["replica"]) == ("chief-0", "worker-0")
    # On a machine that is busy itself, a replica gets only a share of a core.
    assert idle["cpu"] < 0.05 < busy["cpu"] < 1.2
    assert idle["memory"] < 100 << 20 < busy["memory"]

    with Tmux(anywhere) as tmux:
        tmux.type("train top j --replica worker")
        screen = tmux.until(lambda screen: re.search(r"worker-0 +RUNNING +\d\.\d\d +1\d\d\.\d MiB +-", screen))
        assert "chief-0" not in screen


def test_top_shows_the_gpus_that_a_replica_can_see(local):
    lines = ["0, GPU-aaaa, 97, 30000, 40960, NVIDIA A100-SXM4-40GB", "1, GPU-bbbb, [N/A], 4, 15360, Tesla T4"]
    local.write("bin/nvidia-smi", "#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines)).chmod(0o755)
    local.env["PATH"] = f"{local.cwd / 'bin'}:{local.env['PATH']}"
    start(local, IDLE, "--env=CUDA_VISIBLE_DEVICES=0")
    assert local.json("top", "j")[0]["gpus"] == [
        {
            "index": 0,
            "model": "NVIDIA A100-SXM4-40GB",
            "utilization": 97,
            "memory": 30000 << 20,
            "memoryTotal": 40 << 30,
        }
    ]


# All three


@pytest.mark.parametrize("backend", ["vertex", "azure-ml", "batch-ai", "ffdl"])
def test_a_managed_service_refuses_by_name(train, backend):
    for words in (["exec", "j"], ["top", "j"], ["port-forward", "j", "80"]):
        assert f"backend {backend} does not support `train {words[0]}`" in train.refused(*words, "--backend", backend)


def test_jobs_and_replicas_are_completed_and_ports_are_not_files(local):
    start(local, IDLE, replicas=2)

    def complete(*words):
        return local("completion", "bash", "--", *words, env={"TRAIN_COMPLETION_DIRECTIVES": "1"}).stdout.split()

    assert complete("port") == [":no-files", "port-forward"]
    for command in ("exec", "port-forward", "top"):
        assert complete(command, "") == [":no-files", "j"]
        assert complete(command, "j", "--replica", "") == [":no-files", "chief-0", "worker-0"]
    assert complete("port-forward", "j", "") == complete("port-forward", "j", "80", "") == [":no-files"]


@pytest.mark.release
@pytest.mark.parametrize("anywhere", ["local", pytest.param("kube", marks=pytest.mark.cluster)], indirect=True)
def test_a_job_of_the_last_release_can_be_entered(anywhere):
    if "TRAIN_RELEASED_BINARY" not in os.environ:
        pytest.skip("needs TRAIN_RELEASED_BINARY")
    anywhere.write("main.py", IDLE)
    words = ["submit", "j", "--script=main.py", "--nodes=2", "--framework=pytorch", "--grace-period=1"]
    subprocess.run([os.environ["TRAIN_RELEASED_BINARY"], *words], cwd=anywhere.cwd, env=anywhere.env, check=True)
    programs = {context["RANK"]: context for context in printed(until_logged(anywhere, "CONTEXT", 2), "CONTEXT")}
    assert without_shell_variables(context_in(anywhere, "--replica=worker-0")) == without_shell_variables(programs["1"])
    assert all(row["memory"] > 0 for row in anywhere.json("top", "j"))
