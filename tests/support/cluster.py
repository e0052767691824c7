"""A namespace of the test cluster, through kubectl."""

import contextlib
import fcntl
import json
import os
import secrets
import subprocess
import time
from pathlib import Path

import pytest
import yaml

from support.cli import TIMEOUT, eventually

PYTHON_IMAGE = "lab.test/python:3"
NODE_ADDRESS = "10.244.0.1"
# Whether the cluster runs Kubeflow's, JobSet's and Kueue's own controllers, in place of the stand-ins.
REAL_OPERATORS = os.environ.get("TRAIN_TEST_OPERATORS") == "real"


def kubeconfig():
    """Only the cluster that tests/cluster made is ever used, never the developer's own."""
    path = os.environ.get("TRAIN_TEST_KUBECONFIG")
    if not path:
        pytest.skip("needs the test cluster: tests/cluster run tests/pytest")
    return Path(path)


def kubectl(*words, stdin=None, check=True):
    text = stdin if stdin is None or isinstance(stdin, str) else json.dumps(stdin)
    result = subprocess.run(
        ["kubectl", f"--kubeconfig={kubeconfig()}", *map(str, words)],
        input=text,
        capture_output=True,
        text=True,
        timeout=TIMEOUT,
    )
    assert not check or result.returncode == 0, result.stderr
    return result.stdout


def admin_config():
    return yaml.safe_load(kubeconfig().read_text())


def write_kubeconfig(path, user, **cluster):
    """The test cluster's kubeconfig, with another login and other settings for the server."""
    config = admin_config()
    config["users"][0]["user"] = user
    settings = config["clusters"][0]["cluster"]
    settings.update({key.replace("_", "-"): value for key, value in cluster.items()})
    config["clusters"][0]["cluster"] = {key: value for key, value in settings.items() if value is not None}
    path.write_text(yaml.safe_dump(config))
    return path


def admin_token():
    return (kubeconfig().parent / "tokens.csv").read_text().split(",")[0]


@contextlib.contextmanager
def cluster_lock(name):
    """Keeps out the other test processes that use this cluster. Gives a file that lasts as long as the cluster does."""
    with open(kubeconfig().parent / name, "a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


TPU_LABELS = {
    "cloud.google.com/gke-tpu-accelerator": "tpu-v5-lite-podslice",
    "cloud.google.com/gke-tpu-topology": "4x4",
    "cloud.google.com/gke-nodepool": "slice",
}


def add_tpus():
    """Makes the node pass for a pool with all four hosts of a v5litepod-16."""
    chips = {"status": {"capacity": {"google.com/tpu": "16"}}}
    kubectl("patch", "node", "lab", "--subresource=status", "--type=merge", "-p", json.dumps(chips))
    kubectl("label", "node", "lab", *(f"{key}={value}" for key, value in TPU_LABELS.items()))


def remove_tpus():
    kubectl("label", "node", "lab", *(f"{key}-" for key in TPU_LABELS))


@contextlib.contextmanager
def turn_with_tpus():
    """One test at a time may call `add_tpus`. It finds none, even after a run that was killed."""
    with cluster_lock("tpu"):
        remove_tpus()
        try:
            yield
        finally:
            remove_tpus()


class Namespace:
    def __init__(self):
        self.name = "t" + secrets.token_hex(4)
        kubectl("create", "namespace", self.name)
        eventually(lambda: self.get("serviceaccounts"))

    def kubectl(self, *words, **options):
        return kubectl("-n", self.name, *words, **options)

    def get(self, kinds, *words):
        return json.loads(self.kubectl("get", kinds, "-o=json", *words))["items"]

    def until_jobs_settle(self):
        """The Job controller acts a second after each change, and would replace a pod that a cancel had just detached."""
        eventually(lambda: all(job["status"].get("ready") == job["spec"]["parallelism"] for job in self.get("jobs")))
        time.sleep(2)

    def create(self, *objects):
        self.kubectl("create", "-f-", stdin={"apiVersion": "v1", "kind": "List", "items": objects})

    def live_pods(self):
        return [pod for pod in self.get("pods") if pod["status"]["phase"] not in ("Succeeded", "Failed")]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        kubectl("delete", "namespace", self.name, "--wait=false")


def images_folder():
    """Where tests/cluster keeps the images that it has built, whether or not it is running."""
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("CLUSTER_HOME") or Path(cache) / "train-cluster") / "images"


def framework_python(framework, library=None):
    """The Python inside one of the cluster's images, which also runs on this machine. It must have `library`."""
    package = library or {"tensorflow": "tensorflow", "pytorch": "torch"}[framework]
    for site in images_folder().glob(f"*/lib/python3.*/site-packages/{package}"):
        return site.parents[3] / "bin/python"
    return pytest.skip(f"needs the image lab.test/{framework}:2")
