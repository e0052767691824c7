"""The API server, with the upstream CRDs and strict validation, accepts what train renders, and each pod in it."""

import itertools

import pytest

from standins.operators import check_webhook_rules, install_crds, train_job_pod
from support.api import Api, path_of
from support.cli import example
from support.tpus import TPU_TYPES

pytestmark = pytest.mark.cluster
NAMES = ["a", "Ünï code_9", "9" * 128, "x" * 40, "yes"]
EXTRAS = [
    [],
    ["--gpu=t4:2", "--spot", "--cloud=aks"],
    ["--gpu=a100:8", "--spot", "--cloud=eks", "--queue=q", "--ttl=1d"],
    [
        "--gpu=l4:1",
        "--cloud=gke",
        "--max-restarts=2",
        "--max-run-time=1h",
        "--scratch=size=1Gi,path=/s",
        "--secret=A=s/k",
        "--labels=a=1",
    ],
]
ROLES = [["--nodes=1"], ["--nodes=12"], ["--nodes=2", "--no-chief"]]
TF_ROLES = [["--scale-tier=premium-1"], ["--nodes=2", "--evaluator-count=1", "--parameter-server-count=1"]]


def pod_templates(value):
    if isinstance(value, dict) and value.get("kind") == "TrainJob":
        yield train_job_pod(value)
    elif isinstance(value, dict) and "containers" in value.get("spec", {}):
        yield value
    elif isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from pod_templates(inner)


@pytest.fixture
def accepted(train, namespace):
    api = Api()
    names = itertools.cycle(NAMES)

    def check(*flags):
        objects = train.render(next(names), "--image=i", *flags)
        if objects[0]["kind"] != "Job":
            install_crds()
        check_webhook_rules(objects[0])
        pods = [
            {"apiVersion": "v1", "kind": "Pod", "spec": pod["spec"], "metadata": {**pod["metadata"], "name": "p"}}
            for pod in pod_templates(objects[0])
        ]
        assert pods
        for item in objects + pods:
            api("POST", path_of(item, namespace.name) + "?dryRun=All&fieldValidation=Strict", item)

    return check


@pytest.mark.parametrize("backend", ["kubernetes", "kubeflow", "kubeflow --kubeflow-api=v2"])
@pytest.mark.parametrize("framework", ["none", "tensorflow", "pytorch", "jax", "xgboost"])
def test_frameworks_roles_and_machines(accepted, backend, framework):
    roles = ROLES + TF_ROLES * (framework == "tensorflow" and "v2" not in backend)
    for role, extra in itertools.product(roles, EXTRAS):
        accepted("--backend", *backend.split(), "--framework", framework, *role, *extra, *example("stdlib"))
    accepted("--backend", *backend.split(), "--framework", framework, "--nodes=3", "--no-chief")


def test_every_tpu_type(accepted):
    more = itertools.cycle([[], ["--spot"], ["--max-restarts=1"], ["--reservation=p/r"]])
    for name, *_ in TPU_TYPES:
        accepted(
            "--backend=gke-tpu",
            "--cloud=gke",
            "--tpu",
            name,
            "--placement-policy=p",
            "--framework=jax",
            "--shell=x",
            *next(more),
        )
    accepted("--backend=gke-tpu", "--cloud=gke", "--tpu=v6e-16", "--num-slices=12", "--shell=x")
    accepted("--backend=gke-tpu", "--cloud=gke", "--tpu=v2-8", "--tpu-tf-version=1.15")
