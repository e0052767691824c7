"""Python projects and packages for a job to install."""

import os
import subprocess
import zipfile
from pathlib import Path

import pytest

from support.cli import TIMEOUT

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
PYTHON_TOOLS = CACHE / "train-ci/python-tools/bin"
SETUPTOOLS = '[build-system]\nrequires = ["setuptools"]\nbuild-backend = "setuptools.build_meta"\n'


def python_tool(name):
    if not (PYTHON_TOOLS / name).exists():
        pytest.skip(f"needs {name}, which .ci/install installs")
    return PYTHON_TOOLS / name


def put_on_path(train, program):
    """Adds one program to the PATH of `train`, without its neighbours."""
    folder = train.home / "bin"
    if not folder.exists():
        folder.mkdir()
        train.env["PATH"] = f"{folder}:{train.env['PATH']}"
    (folder / Path(program).name).symlink_to(program)


def run_tool(train, *words, cwd=None):
    result = subprocess.run(words, cwd=cwd or train.cwd, env=train.env, capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 0, result.stderr
    return result.stdout


def git(train, *words):
    return run_tool(train, "git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *words)


def commit_all(train):
    """Makes a repository with the one branch `work`, and returns its commit."""
    git(train, "init", "--initial-branch=work")
    git(train, "add", "--all")
    git(train, "commit", "--message=one")
    return git(train, "rev-parse", "HEAD").strip()


def write_files(train, files):
    for path, content in files.items():
        train.write(path, content)


def wheel(folder, name, version="1", requires=()):
    """A package with one module, whose VERSION is its version."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    record = f"{name}-{version}.dist-info"
    requirements = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    files = {
        f"{name}.py": f"VERSION = '{version}'\n",
        f"{record}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{requirements}",
        f"{record}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{record}/RECORD"] = "".join(f"{member},,\n" for member in [*files, f"{record}/RECORD"])
    with zipfile.ZipFile(path, "w") as archive:
        for member, text in files.items():
            archive.writestr(member, text)
    return path


def serve_wheels(train):
    """A folder of wheels that stands in for the package index."""
    folder = train.home / "wheels"
    folder.mkdir()
    train.env["PIP_FIND_LINKS"] = str(folder)
    return folder
