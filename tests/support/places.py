"""One set-up for each backend, for the conformance suite."""

import contextlib
import dataclasses
from typing import Callable, Optional

import pytest

from support.cluster import write_kubeconfig


@dataclasses.dataclass
class Place:
    backend: str
    # Makes the next commands log in wrongly. None where there is no login.
    spoil_login: Optional[Callable[[], None]] = None
    can_cancel: bool = True
    takes_secrets: bool = True
    # Whether a replica's end shows in the status while the job still runs.
    shows_replica_ends: bool = True
    # Removes the code of every job from the service, and leaves the jobs.
    lose_code: Callable[[], None] = lambda: None
    # A job dir that the backend can take.
    job_dir: str = "s3://results/run"


def remove_archives(*folders):
    for folder in folders:
        for archive in list(folder.rglob("*.tar.gz")):
            archive.unlink()


@contextlib.contextmanager
def local(request):
    train = request.getfixturevalue("local")
    yield Place("local", lose_code=lambda: remove_archives(train.home), job_dir=str(train.home / "run"))


def in_containers(request):
    request.getfixturevalue("podman")
    return local(request)


@contextlib.contextmanager
def on_cluster(request, backend, *flags):
    train = request.getfixturevalue("kube")
    train("target", "add", "lab", "--backend", backend, *flags)

    def spoil_login():
        train.env["KUBECONFIG"] = str(write_kubeconfig(train.home / "bad", {"token": "wrong-credential"}))

    def lose_code():
        request.getfixturevalue("namespace").kubectl("delete", "configmaps", "--selector=train/job")

    yield Place(backend, spoil_login, lose_code=lose_code)


def kubeflow(request):
    request.getfixturevalue("operators")
    return on_cluster(request, "kubeflow")


@contextlib.contextmanager
def on_slurm(request):
    site = request.getfixturevalue("slurm")
    yield Place(
        "slurm",
        site.spoil_login,
        lose_code=lambda: remove_archives(site.here(site.folder)),
        job_dir=f"slurm://{site.folder}/run",
    )


@contextlib.contextmanager
def stand_in(request, backend, wrong_login, **limits):
    server = request.getfixturevalue(backend.replace("-", "_"))

    def spoil_login():
        request.getfixturevalue("train").env.update(wrong_login)

    def lose_code():
        if backend == "ffdl":
            server.definitions.clear()
        elif backend == "vertex":
            request.getfixturevalue("gcs").objects.clear()
        else:
            remove_archives(server.folder, server.files.root)

    yield Place(backend, spoil_login, shows_replica_ends=False, lose_code=lose_code, **limits)


def on_stand_in(backend, wrong_login, **limits):
    return pytest.param(lambda request: stand_in(request, backend, wrong_login, **limits), id=backend)


WRONG_AZURE_LOGIN = {"AZURE_CLIENT_SECRET": "wrong-credential"}
PLACES = [
    pytest.param(local, id="local"),
    pytest.param(in_containers, id="containers", marks=pytest.mark.podman),
    pytest.param(lambda request: on_cluster(request, "kubernetes"), id="kubernetes", marks=pytest.mark.cluster),
    pytest.param(kubeflow, id="kubeflow", marks=pytest.mark.cluster),
    pytest.param(
        lambda request: on_cluster(request, "gke-tpu", "--cloud=gke"), id="gke-tpu", marks=pytest.mark.cluster
    ),
    pytest.param(on_slurm, id="slurm", marks=pytest.mark.slurm),
    on_stand_in(
        "ffdl", {"DLAAS_USERNAME": "other", "DLAAS_PASSWORD": "wrong-credential"}, can_cancel=False, takes_secrets=False
    ),
    on_stand_in("batch-ai", WRONG_AZURE_LOGIN, job_dir="https://acct.file.core.windows.net/share/run"),
    on_stand_in(
        "vertex", {"CLOUDSDK_AUTH_ACCESS_TOKEN": "wrong-credential"}, takes_secrets=False, job_dir="gs://bucket/run"
    ),
    on_stand_in(
        "azure-ml", WRONG_AZURE_LOGIN, takes_secrets=False, job_dir="https://acct.blob.core.windows.net/results/run"
    ),
]
