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
    has_exit_codes: bool = True
    takes_secrets: bool = True


@contextlib.contextmanager
def local(request):
    request.getfixturevalue("local")
    yield Place("local")


@contextlib.contextmanager
def on_cluster(request, backend, *flags):
    train = request.getfixturevalue("kube")
    train("target", "add", "lab", "--backend", backend, *flags)

    def spoil_login():
        train.env["KUBECONFIG"] = str(write_kubeconfig(train.home / "bad", {"token": "wrong-credential"}))

    yield Place(backend, spoil_login)


def kubeflow(request):
    request.getfixturevalue("operators")
    return on_cluster(request, "kubeflow")


PLACES = [
    pytest.param(local, id="local"),
    pytest.param(lambda request: on_cluster(request, "kubernetes"), id="kubernetes", marks=pytest.mark.cluster),
    pytest.param(kubeflow, id="kubeflow", marks=pytest.mark.cluster),
    pytest.param(lambda request: on_cluster(request, "gke-tpu"), id="gke-tpu", marks=pytest.mark.cluster),
]
