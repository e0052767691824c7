"""What exec, port-forward and top have in common."""

import json
import os
import subprocess
import urllib.request

import pytest

from support.cli import TIMEOUT, eventually, printed
from support.cluster import NODE_ADDRESS, admin_token, write_kubeconfig
from support.inside import (
    CONTEXT,
    ECHO_SERVER,
    IDLE,
    context_in,
    echo,
    forward,
    start,
    until_logged,
    without_shell_variables,
)
from support.objects import ROLE, ROLE_BINDING
from support.scenario import each_kind
from support.server import Tunnel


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
