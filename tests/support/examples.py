"""Runs the scripts of examples/, and recorded gcloud command lines."""

import io
import json
import re
import shutil
import socket
import subprocess
import tarfile

import pytest
import yaml

from support.cli import BINARY, ROOT, TIMEOUT, shared
from support.stores import TOOLS

GCLOUD_CASES = ROOT / "tests/cases/gcloud"
MODEL_MAIN = """
import argparse, glob, os, re
parser = argparse.ArgumentParser()
for flag in ('--model_dir', '--pipeline_config_path', '--job-dir'):
    parser.add_argument(flag)
options = parser.parse_args()
print('TF', os.environ['TF_CONFIG'])
pattern = re.search('input_path: "(.*)"', open(options.pipeline_config_path).read())[1]
os.makedirs(options.model_dir, exist_ok=True)
if os.environ['TRAIN_RANK'] == '0':
    open(options.model_dir + '/model', 'w').write('+'.join(open(path).read() for path in sorted(glob.glob(pattern))))
"""


def run_example(train, path, *words, **env):
    """Runs a script of examples/, with the binary under test as its `train`."""
    env = {**train.env, "PATH": f"{BINARY.parent}:{train.env['PATH']}", **env}
    result = subprocess.run(
        [ROOT / "examples" / path, *words], cwd=train.cwd, env=env, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert result.returncode == 0, result.stderr
    return result


def run_azure_ml_sdk(train, *words):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("the SDK runs only where there is no network but loopback: tests/offline tests/pytest -m az")
    packages = sorted(TOOLS.glob("pydash/lib/python*/site-packages"))
    if not packages:
        pytest.skip("needs pydash and Microsoft's SDK, which .ci/install brings")
    env = {"HOME": str(train.home), "PYTHONPATH": str(packages[0]), "AZUREML_SDKV2_TELEMETRY_OPTOUT": "true"}
    command = ["/usr/bin/python3", ROOT / "tests/support/azure_ml_sdk.py", *words]
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def manifests_in(document):
    """The Kubernetes objects that a reference text shows."""
    [file] = shared("background").glob(document + "_*")
    return [
        yaml.safe_load(text)
        for text in re.findall(
            r"^apiVersion:.*\n(?:(?:kind:|metadata:|spec:| |$).*\n)+", file.read_text(), re.MULTILINE
        )
    ]


def run_case(train, number, *more, code=0):
    [folder] = GCLOUD_CASES.glob(f"{number:02}-*")
    env = json.loads((folder / "env.json").read_text()) if (folder / "env.json").exists() else {}
    words = json.loads((folder / "argv.json").read_text())
    return folder, train(*more, *words, cwd=folder, env={"CLOUDSDK_CORE_PROJECT": "demo-project", **env}, code=code)


def package(train, name, modules):
    """A source archive that pip can install."""
    path = train.cwd / f"{name}-1.tar.gz"
    sources = {
        "setup.py": f"from setuptools import setup; setup(name='{name}', version='1', packages=['{name}'])",
        f"{name}/__init__.py": "",
    }
    with tarfile.open(path, "w:gz") as tar:
        for member, text in {**sources, **{f"{name}/{module}.py": text for module, text in modules.items()}}.items():
            info = tarfile.TarInfo(f"{name}-1/{member}")
            info.size, info.mtime = len(text), 10**9
            tar.addfile(info, io.BytesIO(text.encode()))
    return path


def object_detection(train, *flags):
    """Runs examples/object-detection, with a small program in the place of the real one."""
    shutil.copytree(ROOT / "examples/object-detection", train.cwd, dirs_exist_ok=True)
    packages = {
        "OBJ_DET": package(train, "object_detection", {"model_main": MODEL_MAIN}),
        "SLIM": package(train, "slim", {}),
        "PYCOCOTOOLS": package(train, "coco", {}),
    }
    return run_example(train, "object-detection/submit", *flags, **packages)


def write_records(bucket):
    (bucket / "data").mkdir(parents=True)
    for n in "12":
        (bucket / f"data/train-{n}.record").write_text(n)
