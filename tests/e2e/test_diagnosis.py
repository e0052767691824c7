"""A job that waits or fails says why."""

import json
import re

import pytest
import yaml

from standins.operators import install_crds
from support.api import ApiProxy
from support.cli import ROOT, assert_learned, eventually, example
from support.cluster import PYTHON_IMAGE, kubectl, write_kubeconfig
from support.server import Reply

pytestmark = pytest.mark.cluster


def reason_with(train, text, *flags):
    return eventually(lambda: text in (job := train.json("status", "j", *flags))["reason"] and job)


def set_quota(namespace, cpu):
    namespace.kubectl("create", "quota", "q", f"--hard=requests.cpu={cpu}")
    eventually(lambda: namespace.get("quota")[0]["status"].get("used"))


@pytest.mark.parametrize(
    ("flags", "cause", "advice"),
    [
        (["--image=lab.test/missing:1"], "cannot pull the image lab.test/missing:1", "--image-pull-secret"),
        (["--secret=A=absent/key"], 'secret "absent" not found', "create that Secret"),
        (["--mount=source=pvc://absent,path=/d"], "a PersistentVolumeClaim (PVC) is missing", "create that PVC"),
        (["--mount=source=gs://b,path=/d"], "gcsfuse.csi.storage.gke.io", "storage driver"),
        (["--k8s-service-account=absent"], "its pods cannot be created", "fix that setting"),
        (["--cpu=1"], "quota", "request fewer resources"),
        (["--backend=kubeflow"], "no operator has picked up", "controller"),
    ],
)
def test_a_cause_that_will_not_heal_is_named_and_ends_the_wait(kube, namespace, flags, cause, advice):
    if "--backend=kubeflow" in flags:
        install_crds()
    if cause == "quota":
        set_quota(namespace, "100m")
    backend = [flag for flag in flags if flag.startswith("--backend")]
    kube("submit", "j", "--shell=true", *flags)
    assert advice in reason_with(kube, cause, *backend)["advice"]
    assert cause in kube("wait", "j", "--start-timeout=5", *backend, code=1).stderr
    job = kube.json("status", "j", *backend)
    assert job["state"] == "FAILED"
    assert cause in job["reason"]
    assert not namespace.live_pods()


def test_a_job_that_no_node_fits_shows_both_sizes_and_goes_on_waiting(kube):
    kube("submit", "j", "--shell=true", "--cpu=900", "--gpu=1")
    job = reason_with(kube, "no node fits")
    assert re.search(
        r"requests 900 CPU, 1 nvidia.com/gpu; no node has more than \d+ CPU, 0 nvidia.com/gpu", job["reason"]
    )
    assert "the job is still running" in kube("wait", "j", "--timeout=1", code=124).stderr
    assert kube.state("j") == "QUEUED"
    assert "no node fits" in kube("wait", "j", "--start-timeout=1", code=1).stderr


def test_a_taint(kube, namespace):
    taint = {"key": "reserved", "effect": "NoSchedule"}
    namespace.create(
        {
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {"name": namespace.name, "labels": {"pool": namespace.name}},
            "spec": {"taints": [taint]},
        }
    )
    try:
        kube("submit", "j", "--shell=true", f"--node-selector=pool={namespace.name}")
        assert "tolerat" in reason_with(kube, "taint")["advice"]
    finally:
        kubectl("delete", "node", namespace.name)


def test_a_quota_that_is_in_use_lets_the_job_start_later(kube, namespace):
    set_quota(namespace, "100m")
    kube("submit", "other", "--shell=exec sleep 300", "--cpu=60m")
    eventually(namespace.live_pods)
    kube("submit", "j", "--shell=true", "--cpu=60m")
    assert "other pods have ended" in reason_with(kube, "quota")["advice"]
    kube("delete", "other")
    kube("wait", "j")


def test_a_kueue_queue(kube, namespace):
    with ApiProxy() as proxy:

        def kueue(request):
            if request.path.startswith("/apis/kueue.x-k8s.io"):
                waiting = {"type": "QuotaReserved", "status": "False", "message": "insufficient quota for cpu"}
                return Reply(200, {"items": [{"metadata": {"name": "w"}, "status": {"conditions": [waiting]}}]})
            if request.method == "POST" and request.path.endswith("/jobs"):
                request.body = request.body.replace(b'"backoffLimit"', b'"suspend":true,"backoffLimit"')
                del request.headers["content-length"]
            return proxy.handle(request)

        proxy.fault = kueue
        proxy.serve_to(kube)
        kube("submit", "j", "--shell=true", "--queue=team")
        reason_with(kube, "Kueue queue team: insufficient quota for cpu")
        kube("cancel", "j")
        kube("wait", "j", code=5)
    assert any(request.method == "PATCH" and b'"parallelism":0' in request.body for request in proxy.requests)


def test_running_out_of_memory(kube):
    result = kube(
        "submit", "--memory=40Mi", "--command=python3,-c", "--wait", "--", "print('growing'); b'x' * 10**9", code=1
    )
    assert all(
        part in result.stderr for part in ("chief-0 ran out of memory at its limit of 40Mi", "growing", "--memory")
    )


def evict(namespace, job):
    pod = namespace.get("pods", "-l", f"train/job={job}")[0]["metadata"]["name"]
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
    kubectl("create", "--raw", f"/api/v1/namespaces/{namespace.name}/pods/{pod}/eviction", "-f-", stdin=eviction)


SAVES_AND_EXITS = """
import signal, sys, urllib.request
signal.signal(signal.SIGTERM, lambda *_: sys.exit(print('saved')))
print('up')
urllib.request.urlopen({!r})
"""


def test_an_evicted_spot_job_that_exits_0_is_run_again(kube, namespace, gates):
    program = ["--command=python3,-c", "--", SAVES_AND_EXITS.format(gates.address())]
    process = kube.start("submit", "j", "--spot", "--stream-logs", *program)
    assert "up\n" in process.stderr
    late = kube.start("wait", "j", "--start-timeout=0")
    assert "job j is RUNNING\n" in late.stderr
    evict(namespace, "j")
    assert "up\n" in process.stderr
    gates.open()
    assert process.wait() == late.wait() == 0


def test_a_program_under_a_shell_gets_its_sigterm(kube, gates):
    program = ['--shell=python3 -c "$1"; echo after', "--", SAVES_AND_EXITS.format(gates.address())]
    process = kube.start("submit", "j", "--stream-logs", *program)
    assert "up\n" in process.stderr
    kube("cancel", "j", "--timeout=60")
    assert "saved\n" in process.stderr


def test_a_job_that_runs_out_of_time_while_it_waits_says_so(kube):
    message = kube("submit", "--cpu=900", "--max-run-time=5", "--shell=true", "--wait", code=1).stderr
    assert re.search("failed: .*max-run-time.*no node fits", message)
    assert "RUNNING" not in message


def test_containers_from_an_overlay(kube):
    other = {"name": "other", "image": PYTHON_IMAGE, "command": ["sh", "-c", "echo no data; exit 6"]}
    kube.write("init", json.dumps({"initContainers": [other]}))
    for flag in ("--wait", "--stream-logs"):
        assert "no data\n" in kube("submit", "--overlay=init", "--shell=true", flag, code=1).stderr
    kube.write("side", json.dumps({"containers": [other]}))
    assert "cannot end while the container other" in kube("submit", "--overlay=side", "--shell=x", "--dry-run").stderr


def test_a_later_command_hides_the_jobs_secret(kube, namespace):
    secret = {"S": "made-up-value"}
    kube("submit", "j", "--secret=S", "--shell=echo is $S; exit 1", "--wait", env=secret, code=1)
    assert kube("logs", "j").stdout == "is ***\n"
    assert "is ***\n" in kube("status", "j").stderr
    log_in_with_role(kube, namespace, documented_role())
    assert kube("logs", "j", env=secret).stdout == "is ***\n"


def test_another_placement_is_another_job(kube):
    kube("submit", "j", "--shell=true", "--node-selector=pool=typo")
    assert "differs in --node-selector" in kube.refused("submit", "j", "--shell=true", "--node-selector=pool=b", code=3)
    flags = ["--dry-run", "--shell=true", "--cloud=gke", "--spot", "--node-selector=cloud.google.com/gke-spot=false"]
    assert "both true and false" in kube.refused("submit", *flags)


def test_a_spot_job_survives_an_eviction_and_another_does_not(kube, namespace, gates):
    for name, flags in (("spot", ["--spot"]), ("plain", [])):
        kube("submit", name, f"--shell=exec {gates.wait(name)}", *flags)
        eventually(lambda name=name: gates.arrivals[name] and kube.state(name) == "RUNNING")
        evict(namespace, name)
    assert "evicted" in kube("wait", "plain", code=1).stderr
    eventually(lambda: gates.arrivals["spot"] == 2)
    gates.open("spot")
    kube("wait", "spot")


def test_time_limits_and_restarts(kube, namespace):
    kube("submit", "slow", "--shell=trap '' TERM; sleep 3000", "--max-run-time=5", "--grace-period=1")
    kube("submit", "brief", *example("stdlib"), "--ttl=1")
    assert (
        kube("submit", "again", "--shell=echo try; exit 3", "--max-restarts=1", "--stream-logs", code=1).stderr.count(
            "try\n"
        )
        == 2
    )
    assert "--max-run-time" in kube("wait", "slow", code=1).stderr
    eventually(lambda: not namespace.get("jobs,configmaps", "-l", "train/job=brief"))


def log_in_with_role(kube, namespace, role):
    namespace.create(role)
    namespace.kubectl("create", "rolebinding", "train", "--role=train", f"--serviceaccount={namespace.name}:default")
    token = namespace.kubectl("create", "token", "default").strip()
    kube.env["KUBECONFIG"] = str(write_kubeconfig(kube.home / "limited", {"token": token}))


def documented_role():
    return yaml.safe_load(
        re.search(r"```yaml\n(apiVersion: rbac.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)[1]
    )


def test_the_manuals_role_is_enough(kube, namespace):
    log_in_with_role(kube, namespace, documented_role())
    kube("doctor")
    assert_learned(kube("submit", "fit", "--nodes=2", *example("stdlib"), "--stream-logs").stderr, 2)
    kube("submit", "j", "--shell=true", "--cpu=900")
    assert "no node has more" not in reason_with(kube, "no node fits")["reason"]
    kube("cancel", "j")
    kube("wait", "j", code=5)
    assert len(kube.json("list")) == 2
    kube("delete", "fit")
    assert not namespace.get("all,configmaps", "-l", "train/job=fit")


def test_doctor_gives_the_fix_for_each_failure(kube, namespace):
    def failures(*flags, code=3):
        return {
            each["subject"]: each["detail"] + " " + each["fix"]
            for each in kube.json("doctor", *flags, code=code)
            if each["result"] != "ok"
        }

    found = failures("--map=gs://b=https://acct.blob.core.windows.net/c", "--storage-secret=key", "--gpu=1")
    assert "--enable-blob-driver" in found["storage driver"]
    assert "azurestorageaccountname=acct" in found["storage secret"]
    assert "device plugin" in found["GPUs"]
    found = failures("--cpu=900", "--scratch=size=1Gi,path=/s")
    assert "--cpu" in found["size"]
    assert "StorageClass" in found["scratch"]
    assert "--namespace" in failures("--namespace=absent")["namespace"]
    with ApiProxy(hidden=["kubeflow.org", "trainer.kubeflow.org"]) as proxy:
        proxy.serve_to(kube)
        assert "--backend kubernetes" in failures("--backend=kubeflow")["operator"]
        proxy.serve_to(kube, {"token": "wrong"})
        assert "log in again" in failures()["login"]
    assert "connection" in failures(code=4)
    role = documented_role()
    log_in_with_role(kube, namespace, {**role, "rules": role["rules"][:-1]})
    assert "get pods/log" in kube("doctor", code=3).stdout
