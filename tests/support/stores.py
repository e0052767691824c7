"""Real MinIO and Azurite, and what a test needs to reach any store."""

import contextlib
import email.utils
import hashlib
import http.client
import json
import os
import random
import secrets
import shutil
import socket
import subprocess
import urllib.parse
from pathlib import Path

import pytest

from standins.azure_files import ACCOUNT, KEY, shared_key
from support.cli import TIMEOUT, eventually
from support.cluster import NODE_ADDRESS
from support.server import Reply, Server

TOOLS = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "train-ci"
S3_KEYS = {"AWS_ACCESS_KEY_ID": "labkey", "AWS_SECRET_ACCESS_KEY": "made-up-s3-secret"}
# A file of several parts in every store.
BIG = random.Random(0).randbytes((20 << 20) + 5)


def write_tree(train, folder, tree):
    for name, content in tree.items():
        train.write(f"{folder}/{name}", content)


def read_tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def host():
    """Where pods or Slurm's nodes too can reach a server, when there are any."""
    if "TRAIN_TEST_SLURM" in os.environ:
        return "10.245.0.254"
    return NODE_ADDRESS if "TRAIN_TEST_KUBECONFIG" in os.environ else "127.0.0.1"


def tool(name):
    found = shutil.which(name, path=f"{TOOLS}/tools/bin:{TOOLS}/azurite/node_modules/.bin:/usr/bin")
    return found or pytest.skip(f"needs {name}, which .ci/install brings")


def send(url, method, target, headers=None, body=None):
    with contextlib.closing(
        http.client.HTTPConnection(urllib.parse.urlsplit(url).netloc, timeout=TIMEOUT)
    ) as connection:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        headers = {
            name.title(): value
            for name, value in reply.getheaders()
            if name.lower() not in ("transfer-encoding", "connection")
        }
        return Reply(reply.status, reply.read(), headers)


@contextlib.contextmanager
def running(command, env, probe, folder):
    with socket.create_server((host(), 0)) as free:
        port = free.getsockname()[1]
    url = f"http://{host()}:{port}"
    process = subprocess.Popen(
        [word.format(port=port) for word in command],
        env={"PATH": os.environ["PATH"], "HOME": str(folder), **env},
        cwd=folder,
        stdout=subprocess.DEVNULL,
    )

    def is_up():
        assert process.poll() is None
        with contextlib.suppress(OSError):
            return send(url, "GET", probe).status < 500

    try:
        eventually(is_up)
        yield url
    finally:
        process.kill()
        process.wait(TIMEOUT)


def minio(folder):
    env = {
        "MINIO_ROOT_USER": S3_KEYS["AWS_ACCESS_KEY_ID"],
        "MINIO_ROOT_PASSWORD": S3_KEYS["AWS_SECRET_ACCESS_KEY"],
        "MINIO_UPDATE": "off",
        "MINIO_BROWSER": "off",
        "MINIO_CALLHOME_ENABLE": "off",
    }
    return running(
        [tool("minio"), "server", "--quiet", "--address", host() + ":{port}", "data"],
        env,
        "/minio/health/cluster",
        folder,
    )


def azurite(folder):
    command = [
        tool("azurite-blob"),
        "--blobHost",
        host(),
        "--blobPort",
        "{port}",
        "--inMemoryPersistence",
        "--disableTelemetry",
        "--silent",
    ]
    return running(command, {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}, "/", folder)


def rclone_env(url):
    settings = {
        "PROVIDER": "Minio",
        "ENDPOINT": url,
        "ACCESS_KEY_ID": S3_KEYS["AWS_ACCESS_KEY_ID"],
        "SECRET_ACCESS_KEY": S3_KEYS["AWS_SECRET_ACCESS_KEY"],
    }
    return {"RCLONE_CONFIG": "/dev/null", **{f"RCLONE_S3_{name}": value for name, value in settings.items()}}


def rclone(url, *words):
    return subprocess.run(
        [tool("rclone"), "-q", *map(str, words)],
        env=rclone_env(url),
        check=True,
        stdout=subprocess.PIPE,
        text=True,
        timeout=TIMEOUT,
    ).stdout


def new_bucket(url):
    name = "b" + secrets.token_hex(6)
    rclone(url, "mkdir", f":s3:{name}")
    return name


def set_public_policy(url, bucket, actions):
    """Lets anyone do `actions` in a bucket of MinIO's, and nothing else."""
    resources = [f"arn:aws:s3:::{bucket}/*"]
    statement = {"Effect": "Allow", "Principal": {"AWS": ["*"]}, "Action": actions, "Resource": resources}
    policy = json.dumps({"Version": "2012-10-17", "Statement": [statement]})
    signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", ":".join(S3_KEYS.values())]
    digest = "x-amz-content-sha256: " + hashlib.sha256(policy.encode()).hexdigest()
    request = ["--request", "PUT", "--header", digest, "--data-binary", policy, f"{url}/{bucket}?policy="]
    subprocess.run(
        [tool("curl"), "-q", "-sS", "--fail-with-body", *signing, *request], env={}, check=True, timeout=TIMEOUT
    )


def create_in_azurite(url, path, headers=None):
    target = f"/{ACCOUNT}/{path}"
    headers = {"x-ms-date": email.utils.formatdate(usegmt=True), "x-ms-version": "2021-12-02", **(headers or {})}
    assert send(url, "PUT", target, {**headers, "authorization": shared_key("PUT", target, headers)}).status == 201


def new_container(url):
    name = "c" + secrets.token_hex(6)
    create_in_azurite(url, f"{name}?restype=container")
    return name


class Relay(Server):
    """Passes requests on unchanged, so that a real server can be given faults."""

    def __init__(self, upstream):
        super().__init__(host())
        self.upstream = upstream

    def handle(self, request):
        return send(self.upstream, request.method, request.target, request.headers, request.body)
