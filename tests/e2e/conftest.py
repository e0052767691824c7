import os

import pytest

from standins.operators import Operators
from support.cli import Train
from support.cluster import PYTHON_IMAGE, Namespace, kubeconfig


@pytest.fixture
def train(tmp_path):
    runner = Train(tmp_path)
    yield runner
    runner.close()


@pytest.fixture
def local(train):
    train.env["TRAIN_BACKEND"] = "local"
    return train


@pytest.fixture
def namespace():
    space = Namespace()
    yield space
    space.close()


@pytest.fixture
def kube(train, namespace):
    """`train`, with a default target on the test cluster."""
    train.env["KUBECONFIG"] = str(kubeconfig())
    train(
        "target",
        "add",
        "lab",
        "--backend=kubernetes",
        "-n",
        namespace.name,
        "--image",
        PYTHON_IMAGE,
        "--grace-period=20",
    )
    train.env["TRAIN_TARGET"] = "lab"
    return train


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    report = (yield).get_result()
    # In CI everything is installed, so a skip would hide a test that no longer runs.
    if report.skipped and os.environ.get("TRAIN_TEST_NO_SKIPS"):
        report.outcome = "failed"


@pytest.fixture
def operators(namespace):
    with Operators(namespace.name) as running:
        yield running
