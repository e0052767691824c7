import json
import sys

import pytest

from support.cli import AWKWARD, BINARY, PRINT_ARGS, assert_learned, example, printed
from support.cluster import NODE_ADDRESS, PYTHON_IMAGE, admin_config, admin_token, kubeconfig, write_kubeconfig
from support.server import Tunnel

cluster = pytest.mark.cluster
SAVES_ON_SIGTERM = """
import signal, sys, time
def save(*_):
    print('saved', flush=True)
    time.sleep(1)
    sys.exit(0)
signal.signal(signal.SIGTERM, save)
print('ready', flush=True)
time.sleep(300)
"""


def test_the_manifest_has_good_defaults(train):
    flags = [
        "My_Job",
        "--backend=kubernetes",
        "--image=i",
        "--nodes=2",
        "--gpu=2",
        "--labels=team=a",
        *example("stdlib"),
    ]
    job, service, code = train.render(*flags)
    assert (job["spec"]["completionMode"], job["spec"]["completions"], job["spec"]["backoffLimit"]) == ("Indexed", 2, 0)
    assert (service["spec"]["clusterIP"], code["immutable"]) == ("None", True)
    template = job["spec"]["template"]
    assert template["metadata"]["labels"].items() >= {"team": "a", **service["spec"]["selector"]}.items()
    assert template["spec"]["containers"][0]["resources"] == {"limits": {"nvidia.com/gpu": 2}}
    assert "nvidia.com/gpu" in [toleration["key"] for toleration in template["spec"]["tolerations"]]
    assert {"name": "train-shm", "emptyDir": {"medium": "Memory"}} in template["spec"]["volumes"]
    assert train.json("submit", "--dry-run", *flags)["items"] == [job, service, code]


def test_with_nothing_to_do_there_is_no_launcher(train):
    [job] = train.render("--backend=kubernetes", "--image=i", "--", "x")
    container = job["spec"]["template"]["spec"]["containers"][0]
    assert (container.get("command"), container["args"]) == (None, ["x"])


def test_a_dry_run_leaves_out_secrets_unless_asked(train):
    flags = ["--backend=kubernetes", "--image=i", "--secret=TOKEN"]
    assert [item["kind"] for item in train.render(*flags)] == ["Job"]
    assert train.render(*flags, "--show-secrets", env={"TOKEN": "abcdef"})[1]["data"] == {"TOKEN": "YWJjZGVm"}


@cluster
@pytest.mark.frameworks
@pytest.mark.parametrize("framework", ["tensorflow", "pytorch"])
def test_the_framework_examples_train_on_two_pods(kube, framework):
    result = kube(
        "submit",
        "fit",
        "--framework",
        framework,
        f"--image=lab.test/{framework}:2",
        "--nodes=2",
        *example(framework),
        "--stream-logs",
    )
    assert_learned(result.stderr, 2)


@cluster
def test_arguments_survive_without_the_launcher(kube):
    result = kube("submit", "plain", "--command=python3", "--stream-logs", "--", "-c", PRINT_ARGS, *AWKWARD)
    assert printed(result.stderr, "ARGS") == [AWKWARD]


@cluster
def test_a_dry_run_can_be_created_by_kubectl_and_followed_by_train(kube, namespace):
    namespace.kubectl(
        "create", "-f-", stdin=kube("submit", "piped", "--nodes=2", *example("stdlib"), "--dry-run").stdout
    )
    assert_learned(kube("wait", "piped", "--stream-logs").stderr, 2)
    kube("delete", "piped")
    assert [item["metadata"]["name"] for item in namespace.get("jobs,services,configmaps,pods")] == ["kube-root-ca.crt"]


@cluster
def test_side_objects_go_with_the_job(kube, namespace):
    kube("submit", "own", "--nodes=2", "--secret=TOKEN", *example("stdlib"), env={"TOKEN": "abcdef"})
    others = namespace.get("services,configmaps,secrets", "-l", "train/job=own")
    assert sorted(item["kind"] for item in others) == ["ConfigMap", "Secret", "Service"]
    assert {item["metadata"]["ownerReferences"][0]["uid"] for item in others} == {
        namespace.get("jobs")[0]["metadata"]["uid"]
    }


@pytest.mark.parametrize("where", ["local", pytest.param("kube", marks=cluster)])
@pytest.mark.parametrize(
    "program",
    [
        ["--script=save.py"],
        ["--command=python3", "--args=^|^-c|" + SAVES_ON_SIGTERM],
        ["--file=save.py", "--shell=python3 save.py; true"],
    ],
    ids=["script", "command", "shell"],
)
def test_a_cancelled_python_program_gets_sigterm_without_the_grace_period_passing(train, request, where, program):
    request.getfixturevalue(where)
    train.write("save.py", SAVES_ON_SIGTERM)
    process = train.start("submit", "save", *program, "--grace-period=1h", "--stream-logs")
    assert "ready\n" in process.stderr
    train("cancel", "save")
    assert process.wait(timeout=120) == 5
    assert "saved" in process.stderr.read()


@cluster
def test_the_server_checks_fields_strictly(kube, namespace):
    kube("submit", "--shell=true", "--dry-run=server")
    overlay = kube.write("overlay.yaml", "hostNetwrk: true")
    for mode in (["--dry-run=server"], []):
        assert "hostNetwrk" in kube.refused("submit", "--shell=true", "--overlay", overlay, *mode, code=3)
    assert namespace.get("jobs") == []


@cluster
def test_jobs_of_others_are_left_alone(kube, namespace):
    namespace.kubectl("create", "job", "theirs", f"--image={PYTHON_IMAGE}", "--", "true")
    assert "not part of this job" in kube.refused("submit", "theirs", "--shell=true", code=3)
    kube("delete", "theirs", code=3)
    assert kube.json("list") == []
    assert len(namespace.get("jobs")) == 1


def exec_plugin(train, status):
    reply = json.dumps({"apiVersion": "client.authentication.k8s.io/v1", "kind": "ExecCredential", "status": status})
    script = f"import os; assert 'ExecCredential' in os.environ['KUBERNETES_EXEC_INFO'] and os.environ['MINE'] == '1'; print({reply!r})"
    return {
        "exec": {
            "apiVersion": "client.authentication.k8s.io/v1",
            "command": sys.executable,
            "args": [str(train.write("plugin.py", script))],
            "env": [{"name": "MINE", "value": "1"}],
            "interactiveMode": "Never",
        }
    }


@cluster
@pytest.mark.parametrize("login", ["token", "token file", "certificate files", "plugin token", "plugin certificate"])
def test_logins(kube, login):
    state = kubeconfig().parent
    user = {
        "token": lambda: {"token": admin_token()},
        "token file": lambda: {"tokenFile": kube.write("token", admin_token() + "\n").name},
        "certificate files": lambda: {
            "client-certificate": str(state / "admin.crt"),
            "client-key": str(state / "admin.key"),
        },
        "plugin token": lambda: exec_plugin(kube, {"token": admin_token()}),
        "plugin certificate": lambda: exec_plugin(
            kube,
            {
                "clientCertificateData": (state / "admin.crt").read_text(),
                "clientKeyData": (state / "admin.key").read_text(),
            },
        ),
    }[login]()
    result = kube("list", "--kubeconfig", write_kubeconfig(kube.cwd / "config", user), "--verbosity=debug", cwd="/")
    assert "no jobs" in result.stderr
    assert admin_token() not in result.stderr


@cluster
def test_kubeconfigs_are_merged_and_the_first_wins(kube):
    first = {
        "current-context": "mine",
        "contexts": [{"name": "mine", "context": {"cluster": "lab", "user": "admin"}}],
        "users": [{"name": "admin", "user": {"token": "wrong"}}],
    }
    files = [str(kube.write("first", json.dumps(first))), "/missing", str(kubeconfig())]
    kube("list", env={"KUBECONFIG": ":".join(files)}, code=3)
    kube("list", "--context=mine", env={"KUBECONFIG": ":".join(reversed(files))})
    assert "mine" in kube.refused("list", "--context=mien", env={"KUBECONFIG": ":".join(files)})


@cluster
def test_a_server_that_the_ca_does_not_vouch_for_is_refused(kube):
    user = admin_config()["users"][0]["user"]
    assert "certificate" in kube.refused(
        "list", "--kubeconfig", write_kubeconfig(kube.cwd / "a", user, certificate_authority_data=None), code=4
    )
    kube(
        "list",
        "--kubeconfig",
        write_kubeconfig(kube.cwd / "b", user, certificate_authority_data=None, insecure_skip_tls_verify=True),
    )
    kube("list", "--kubeconfig", write_kubeconfig(kube.cwd / "c", user, tls_server_name="kubernetes"))
    kube("list", "--kubeconfig", write_kubeconfig(kube.cwd / "d", user, tls_server_name="other"), code=4)


@cluster
def test_a_proxy_is_used(kube):
    with Tunnel() as proxy:
        config = write_kubeconfig(kube.cwd / "a", {"token": admin_token()}, proxy_url=proxy.url)
        kube("list", "--kubeconfig", config)
        assert proxy.targets == ["127.0.0.1:6443"]
        config = write_kubeconfig(kube.cwd / "b", {"token": admin_token()}, server=f"https://{NODE_ADDRESS}:6443")
        kube("list", "--kubeconfig", config, env={"HTTPS_PROXY": proxy.url})
        assert proxy.targets[1:] == [f"{NODE_ADDRESS}:6443"]


@cluster
def test_inside_a_pod_its_service_account_logs_in(kube, namespace):
    namespace.kubectl(
        "create", "rolebinding", "view", "--clusterrole=view", f"--serviceaccount={namespace.name}:default"
    )
    # The pod borrows this machine's binary and libraries. The test cluster has no kube-proxy, so the server's own address is given.
    overlay = kube.write(
        "overlay.yaml",
        "volumes: [{name: host, hostPath: {path: /}}]\ncontainers: [{volumeMounts: [{name: host, mountPath: /host, readOnly: true}]}]",
    )
    libraries = "/host/usr/lib/x86_64-linux-gnu"
    command = f"{libraries}/ld-linux-x86-64.so.2 --library-path {libraries} /host{BINARY} list --backend kubernetes --format 'value(name)'"
    variables = [f"--env=KUBERNETES_SERVICE_HOST={NODE_ADDRESS}", "--env=KUBERNETES_SERVICE_PORT=6443"]
    kube("submit", "inside", "--shell", command, "--overlay", overlay, *variables, "--wait")
    assert kube("logs", "inside").stdout == "inside\n"
