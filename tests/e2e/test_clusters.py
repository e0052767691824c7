"""Clusters as they come: restricted namespaces, old releases, OIDC logins, proxies, and CRDs without a controller."""

import base64
import json
import re
from urllib.parse import parse_qs

import pytest
import yaml

from standins.operators import install_crds
from support.api import ApiProxy
from support.cli import ROOT, assert_learned, example
from support.cluster import NODE_ADDRESS, admin_token, kubectl, write_kubeconfig
from support.server import Reply, Server, Tunnel

pytestmark = pytest.mark.cluster

USES_ITS_HOME = "python3 -c 'import getpass; getpass.getuser()' && touch ~/cache && echo user $(id -u)"


def set_pod_security(namespace, mode):
    kubectl("label", "namespace", namespace.name, f"pod-security.kubernetes.io/{mode}=restricted")


def log_in_with_least_role(kube, namespace):
    manual = (ROOT / "docs/ci.md").read_text()
    namespace.create(yaml.safe_load(re.search(r"```yaml\n(apiVersion: rbac.*?)```", manual, re.DOTALL)[1]))
    namespace.kubectl("create", "rolebinding", "train", "--role=train", f"--serviceaccount={namespace.name}:default")
    token = namespace.kubectl("create", "token", "default").strip()
    kube.env["KUBECONFIG"] = str(write_kubeconfig(kube.home / "limited", {"token": token}))


def checks(kube, *flags, code=0):
    return {check["subject"]: check["result"] for check in kube.json("doctor", *flags, code=code)}


def test_code_runs_in_a_restricted_namespace(kube, namespace):
    set_pod_security(namespace, "enforce")
    output = kube("submit", "fit", "--nodes=2", *example("stdlib"), "--stream-logs").stderr
    assert "enforces the restricted Pod Security Standard" in output
    assert_learned(output, 2)


def test_the_least_role_is_told_of_the_setting_for_a_restricted_namespace(kube, namespace):
    set_pod_security(namespace, "enforce")
    log_in_with_least_role(kube, namespace)
    assert "without --pod-security restricted" in kube("submit", "j", "--shell=true", "--dry-run=server").stderr
    assert checks(kube)["pod security"] == "unknown"

    setting = "--pod-security=restricted"
    assert "user 1000\n" in kube("submit", "j", setting, "--shell", USES_ITS_HOME, "--stream-logs").stderr
    found = checks(kube, setting, "--secret=A=keys/a")
    assert (found["pod security"], found["namespace"], found["secret"]) == ("ok", "unknown", "unknown")


def test_the_least_role_keeps_root_in_a_namespace_that_only_warns(kube, namespace):
    set_pod_security(namespace, "warn")
    log_in_with_least_role(kube, namespace)
    assert "user 0\n" in kube("submit", "j", "--shell", USES_ITS_HOME, "--stream-logs").stderr


def test_a_namespace_that_only_warns_keeps_the_images_user(kube, namespace):
    set_pod_security(namespace, "warn")
    result = kube("submit", "j", "--shell=true", "--dry-run=server")
    assert "runAsUser" not in result.stdout
    assert "--pod-security restricted" in result.stderr


def test_kubernetes_1_30_refuses_only_a_job_that_would_never_end(kube, namespace):
    with ApiProxy(hidden=["jobset.x-k8s.io"]) as proxy:
        proxy.fault = lambda request: (
            Reply(200, {"gitVersion": "v1.30.4"}) if request.path == "/version" else proxy.handle(request)
        )
        proxy.serve_to(kube)
        assert "install JobSet" in kube.refused("submit", "j", "--parameter-server-count=1", "--shell=true", code=3)
        kube("submit", "j", "--nodes=3", "--shell=true", "--dry-run=server")
    assert namespace.get("jobs") == []


class OidcProvider(Server):
    """Takes each refresh token once, from a client that names itself in the Authorization header."""

    def __init__(self):
        super().__init__()
        self.refresh_token = "first-refresh"

    def handle(self, request):
        if request.path == "/.well-known/openid-configuration":
            return Reply(200, {"token_endpoint": f"{self.url}/token"})
        if request.headers.get("authorization") != "Basic " + base64.b64encode(b"cli:client-secret").decode():
            return Reply(401, {"error": "invalid_client"})
        if parse_qs(request.body.decode()) != {"grant_type": ["refresh_token"], "refresh_token": [self.refresh_token]}:
            return Reply(400, {"error": "invalid_grant"})
        self.refresh_token = "second-refresh"
        return Reply(200, {"id_token": admin_token(), "refresh_token": self.refresh_token})


def test_commands_that_start_together_refresh_an_oidc_token_once(kube):
    claims = base64.urlsafe_b64encode(json.dumps({"exp": 1}).encode()).decode().rstrip("=")
    with OidcProvider() as provider:
        login = {
            "idp-issuer-url": provider.url,
            "client-id": "cli",
            "client-secret": "client-secret",
            "id-token": f"header.{claims}.signature",
            "refresh-token": "first-refresh",
        }
        config = write_kubeconfig(kube.home / "oidc", {"auth-provider": {"name": "oidc", "config": login}})
        config.chmod(0o640)
        commands = [kube.start("list", "--kubeconfig", config) for _ in range(3)]
        assert [command.wait(timeout=120) for command in commands] == [0, 0, 0]

    saved = yaml.safe_load(config.read_text())["users"][0]["user"]["auth-provider"]["config"]
    assert saved == {**login, "id-token": admin_token(), "refresh-token": "second-refresh"}
    assert config.stat().st_mode & 0o777 == 0o640


def test_no_proxy_is_matched_against_the_server_as_kubectl_does(kube):
    server = f"{NODE_ADDRESS}:6443"
    config = write_kubeconfig(
        kube.cwd / "config", {"token": admin_token()}, server=f"https://{server}", tls_server_name="kubernetes"
    )
    with Tunnel() as proxy:
        kube("list", "--kubeconfig", config, env={"HTTPS_PROXY": proxy.url, "NO_PROXY": server})
        kube("list", "--kubeconfig", config, env={"ALL_PROXY": proxy.url})
        assert proxy.targets == []


def test_doctor_does_not_take_a_crd_for_a_controller(kube, namespace):
    install_crds()
    found = checks(kube, "--backend=kubeflow", "--secret=A=absent/key", code=3)
    assert (found["operator"], found["secret"]) == ("failed", "failed")
    assert namespace.get("tfjobs") == []


@pytest.mark.usefixtures("operators")
def test_doctor_hears_from_a_controller_that_has_no_webhook(kube, namespace):
    for flag in ("--workload=jobset", "--backend=kubeflow"):
        assert checks(kube, flag)["operator"] == "ok"
    assert namespace.get("jobsets,tfjobs") == []
