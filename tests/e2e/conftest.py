import contextlib
import json
import os
import tempfile
from pathlib import Path

import pytest

from standins import arm
from standins.azure_files import ACCOUNT, KEY, AzureFiles
from standins.azure_ml import AzureMl
from standins.batch_ai import BatchAi
from standins.ffdl import Ffdl
from standins.gcs import Gcs
from standins.operators import Operators
from standins.tokens import Tokens
from standins.vertex import Vertex
from support import stores
from support.cli import NEEDS_UPSTREAM, Train
from support.cluster import PYTHON_IMAGE, REAL_OPERATORS, Namespace, kubeconfig
from support.gates import Gates
from support.podman import Podman
from support.queues import Queue
from support.scenario import Replicas, Scenario
from support.slurm import SlurmSite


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
def podman(train):
    """The local backend with --container, as the default target."""
    engine = Podman(train, Path(tempfile.gettempdir()) / "train-test-podman")
    engine.add_missing_images()
    train.use_target("--backend=local", "--container", "--container-engine=podman", "--image", PYTHON_IMAGE)
    return engine


@pytest.fixture
def gates():
    with Gates() as server:
        yield server


@pytest.fixture
def namespace():
    with Namespace() as space:
        yield space


@pytest.fixture
def kube(train, namespace):
    """`train`, with a default target on the test cluster."""
    train.env["KUBECONFIG"] = str(kubeconfig())
    train.use_target(
        "--backend=kubernetes",
        # Another test labels the node as GKE's for a while.
        "--cloud=none",
        "-n",
        namespace.name,
        "--image",
        PYTHON_IMAGE,
        "--grace-period=20",
    )
    return train


@pytest.fixture
def slurm(request, train):
    """Gives `train` a default target on the Slurm cluster. A test may be parametrized with the ssh host."""
    with SlurmSite(train, getattr(request, "param", "login")) as site:
        yield site


@pytest.fixture(
    params=[
        "local",
        pytest.param("podman", marks=pytest.mark.podman),
        pytest.param("kube", marks=pytest.mark.cluster),
        pytest.param("slurm", marks=pytest.mark.slurm),
    ]
)
def anywhere(request, train):
    """`train`, with each default target whose replicas can be entered."""
    request.getfixturevalue(request.param)
    return train


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(call):
    report = (yield).get_result()
    # In CI everything is installed, so a skip would hide a test that no longer runs. Only upstream files may be absent.
    if (
        report.skipped
        and os.environ.get("TRAIN_TEST_NO_SKIPS")
        and not str(call.excinfo.value).startswith(NEEDS_UPSTREAM)
    ):
        report.outcome = "failed"


@pytest.fixture
def operators(namespace):
    """The stand-ins, or with TRAIN_TEST_OPERATORS=real the controllers that the cluster already runs."""
    stand_ins = Operators(namespace.name)
    with contextlib.nullcontext() if REAL_OPERATORS else stand_ins:
        yield stand_ins


@pytest.fixture
def job(request, train, namespace, operators):
    """A job of the kind that the test is parametrized with, not yet submitted."""
    with Replicas() as replicas:
        yield Scenario(request.param, train, namespace.name, replicas)


@pytest.fixture
def queue(request, job):
    """The Kueue queue that `job` is submitted to. None in a test that is parametrized to do without."""
    if not getattr(request, "param", True):
        yield None
        return
    with Queue(job.objects) as created:
        job.flags.append(f"--queue={created.name}")
        job.queue = created
        yield created


@pytest.fixture(scope="session")
def minio(tmp_path_factory):
    with stores.minio(tmp_path_factory.mktemp("minio")) as url:
        yield url


@pytest.fixture(scope="session")
def azurite(tmp_path_factory):
    with stores.azurite(tmp_path_factory.mktemp("azurite")) as url:
        yield url


@pytest.fixture
def tokens():
    with Tokens() as server:
        yield server


def serve_store(train, server, uri, env):
    with server:
        server.uri = uri
        train.env.update(env)
        yield server


@pytest.fixture
def s3(train, minio):
    relay = stores.Relay(minio)
    yield from serve_store(
        train, relay, f"s3://{stores.new_bucket(minio)}", {**stores.S3_KEYS, "AWS_ENDPOINT_URL": relay.url}
    )


@pytest.fixture
def blob(train, azurite):
    relay = stores.Relay(azurite)
    env = {
        "AZURE_STORAGE_CONNECTION_STRING": f"AccountName={ACCOUNT};AccountKey={KEY};BlobEndpoint={relay.url}/{ACCOUNT}"
    }
    yield from serve_store(
        train, relay, f"https://{ACCOUNT}.blob.core.windows.net/{stores.new_container(azurite)}", env
    )


@pytest.fixture
def files(train, tmp_path, tokens):
    server = AzureFiles(tmp_path / "files", tokens, host=stores.host())
    yield from serve_store(train, server, f"https://{ACCOUNT}.file.core.windows.net/share", server.env)


@pytest.fixture
def gcs(train, tokens):
    server = Gcs(tokens, host=stores.host())
    key = train.home / "google.json"
    key.write_text(json.dumps(tokens.service_account()))
    yield from serve_store(
        train, server, "gs://bucket", {"STORAGE_EMULATOR_HOST": server.url, "GOOGLE_APPLICATION_CREDENTIALS": str(key)}
    )


@pytest.fixture
def ffdl(train, tmp_path):
    with Ffdl(tmp_path / "ffdl", train.env["PATH"]) as server:
        train.env.update(server.env)
        train.use_target(
            "--backend=ffdl",
            "--image=i",
            "--job-dir=s3://results/out",
            "--storage-endpoint=http://s3.svc.cluster.local",
        )
        yield server


@pytest.fixture
def batch_ai(train, tmp_path, tokens, files):
    with BatchAi(tmp_path / "batch-ai", train.env["PATH"], tokens, files) as server:
        server.add_cluster()
        train.env.update(tokens.azure_env())
        train.use_target(
            "--backend=batch-ai",
            *arm.FLAGS,
            "--cluster=cluster",
            "--arm-endpoint",
            server.url,
            "--staging-bucket",
            files.uri + "/stage",
        )
        yield server


@pytest.fixture
def azure_ml(train, tmp_path, tokens, files):
    with AzureMl(tmp_path / "azure-ml", train.env["PATH"], tokens, files) as server:
        train.env.update(tokens.azure_env())
        train.use_target("--backend=azure-ml", *arm.FLAGS, "--image=i", "--arm-endpoint", server.url)
        yield server


@pytest.fixture
def vertex(train, tmp_path, tokens, gcs):
    with Vertex(tmp_path / "vertex", train.env["PATH"], tokens) as server:
        gcs.folder = server.folder / "gcs/bucket"
        train.env.update(server.env)
        train.use_target(
            "--backend=vertex", "--project=project", "--region=us-central1", "--image=i", "--staging-bucket", gcs.uri
        )
        yield server
