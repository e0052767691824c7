"""What `status` and `list` tell of a job on a cluster, so that nobody needs kubectl for it."""

import pytest

from support.cli import eventually

pytestmark = pytest.mark.cluster


def test_status_shows_each_replicas_pod_node_and_last_output(kube, namespace):
    kube("submit", "j", "--nodes=2", '--shell=[ "$RANK" = 1 ] && echo hello; sleep 300')
    eventually(lambda: kube.state("j") == "RUNNING" and "hello" in kube("logs", "j").stdout)

    silent, talking = kube.json("status", "j")["replicas"]
    pods = {pod["metadata"]["name"]: pod for pod in namespace.get("pods")}
    assert {silent["nativeId"], talking["nativeId"]} == set(pods)
    assert "hello" in namespace.kubectl("logs", talking["nativeId"])
    assert talking["node"] == pods[talking["nativeId"]]["spec"]["nodeName"]
    assert (
        talking["lastOutputTime"][:19]
        == namespace.kubectl("logs", "--timestamps", "--tail=1", talking["nativeId"])[:19]
    )

    row = next(line for line in kube("status", "j").stdout.splitlines() if line.startswith("worker-0"))
    assert row.split() == ["worker-0", "RUNNING", "-", talking["nativeId"], talking["node"], talking["lastOutputTime"]]


def test_list_shows_the_cause_of_each_failure(kube):
    kube.write("a.py", "")
    kube("submit", "crash", "--shell=exit 7", "--max-restarts=1")
    kube("submit", "memory", "--memory=40Mi", "--command=python3,-c", "--", "b'x' * 10**9")
    kube("submit", "install", "--script=a.py", "--setup=exit 3")
    kube("wait", "crash", "memory", "install", code=1)

    jobs = {job["name"]: job for job in kube.json("list")}
    assert jobs["crash"]["reason"] == "chief-0 exited with code 7"
    assert jobs["crash"]["restarts"] == kube.json("status", "crash")["restarts"] == 1
    assert "ran out of memory at its limit of 40Mi" in jobs["memory"]["reason"]
    assert "failed before the program started: " in jobs["install"]["reason"]
