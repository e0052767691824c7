"""train's request for a job, beside the one that Microsoft's own SDK builds for the same job."""

import json
import re

import pytest
import yaml

from standins.azure_ml import WORKSPACE
from support.cli import ROOT
from support.examples import run_azure_ml_sdk

pytestmark = pytest.mark.az

BLOB = "https://acct.blob.core.windows.net"
STORES = "azureml://datastores/train_blob_acct_"
ONE_NODE = {"instance_count": 1, "shm_size": "16g"}
# train's flags, and what the same job has in Microsoft's YAML:
# https://learn.microsoft.com/azure/machine-learning/reference-yaml-job-command
JOBS = {
    "single": (
        ["--cluster=cpu", "--labels=team=vision", "--env=SEED=1", "--experiment=nightly", "--max-run-time=2h"],
        {
            "compute": f"azureml:{WORKSPACE}/computes/cpu",
            "tags": {"team": "vision"},
            "environment_variables": {"SEED": "1"},
            "experiment_name": "nightly",
            "limits": {"timeout": 7200},
            "resources": ONE_NODE,
        },
    ),
    "pytorch": (
        ["--framework=pytorch", "--nodes=2", "--nproc-per-node=4", "--vm-size=Standard_NC64as_T4_v3", "--spot"],
        {
            "distribution": {"type": "pytorch", "process_count_per_instance": 4},
            "resources": {**ONE_NODE, "instance_count": 2, "instance_type": "Standard_NC64as_T4_v3"},
        },
    ),
    "tensorflow": (
        ["--cluster=cpu", "--framework=tensorflow", "--worker-count=2", "--parameter-server-count=2"],
        {
            "compute": f"azureml:{WORKSPACE}/computes/cpu",
            "distribution": {"type": "tensorflow", "worker_count": 3, "parameter_server_count": 2},
            "resources": {**ONE_NODE, "instance_count": 3},
        },
    ),
    "data": (
        [
            f"--mount=source={BLOB}/sets/images,path=/images,read-only=true",
            f"--mount=source={BLOB}/cache,path=/cache",
            f"--job-dir={BLOB}/results/run",
            "--",
            "/images",
            "/cache",
            f"{BLOB}/sets/labels/train.csv",
        ],
        {
            "inputs": {"data_0": {"type": "uri_folder", "path": STORES + "sets/paths/images/", "mode": "ro_mount"}},
            "outputs": {
                "data_1": {"type": "uri_folder", "path": STORES + "cache/paths//", "mode": "rw_mount"},
                "results_0": {"type": "uri_folder", "path": STORES + "results/paths/run/", "mode": "rw_mount"},
                "data_2": {"type": "uri_folder", "path": STORES + "sets/paths/labels/", "mode": "rw_mount"},
            },
            "identity": {"type": "user_identity"},
            "resources": ONE_NODE,
        },
    ),
}


def job_file(name, fields, ours):
    """Only what train makes up by itself is taken from its request: the launcher's command, its assets and metadata."""
    return {
        "type": "command",
        "name": name,
        "display_name": name,
        "experiment_name": "train",
        "command": ours["command"],
        "code": "azureml:" + ours["codeId"],
        "environment": "azureml:" + ours["environmentId"],
        "properties": ours["properties"],
        # This version of the SDK knows no serverless jobs.
        "compute": "azureml:any",
        **fields,
        "environment_variables": {
            "PYTHONUNBUFFERED": "1",
            "TRAIN_JOB_NAME": name,
            **fields.get("environment_variables", {}),
        },
    }


def leaves(value, path=()):
    """Each field by its dotted path. An empty map has none."""
    if not isinstance(value, dict):
        return {".".join(path): value}
    return {name: leaf for key, item in value.items() for name, leaf in leaves(item, (*path, key)).items()}


def documented_differences():
    """The rows of the manual's table: a field, train's value and the SDK's. None stands for a field that is absent."""
    section = (ROOT / "docs/backends/azure-ml.md").read_text().split("## Compared with Microsoft's SDK")[1]
    rows = re.findall(r"^\| `(\S+)` \| (?:`(\S+)`|Absent) \| (?:`(\S+)`|Absent) \|", section, re.MULTILINE)
    return {(field, ours or None, theirs or None) for field, ours, theirs in rows}


def test_requests_differ_from_the_sdks_exactly_as_the_manual_says(train, azure_ml):
    train.write("task.py", "")
    bodies, files = [], []
    for name, (flags, fields) in JOBS.items():
        bodies.append(train.json("submit", name, "--dry-run", "--script=task.py", *flags))
        files.append(train.write(f"{name}.yaml", yaml.safe_dump(job_file(name, fields, bodies[-1]["properties"]))))

    differences = set()
    for our_body, their_body in zip(bodies, run_azure_ml_sdk(train, *files)):
        assert our_body.keys() == their_body.keys()
        ours, theirs = leaves(our_body["properties"]), leaves(their_body["properties"])
        for field in ours.keys() | theirs.keys():
            values = [ours.get(field), theirs.get(field)]
            if values[0] != values[1]:
                differences.add((field, *(None if each is None else json.dumps(each).strip('"') for each in values)))
    assert differences == documented_differences()
