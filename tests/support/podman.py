"""Debian's Podman, with a store of the tests' own. Its images are made here, so nothing is pulled."""

import fcntl
import hashlib
import io
import os
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

from support.cli import TIMEOUT
from support.cluster import images_folder

PYTHON_IMAGE = "lab.test/python:3"
# Busybox. Its user is not root, and its entrypoint prints its arguments and some of its variables.
OWN_IMAGE = "localhost/own:1"
ENTRYPOINT = """#!/bin/sh
echo "in $PWD as $TRAIN_ROLE-$TRAIN_INDEX, rank $RANK of $WORLD_SIZE:" "$@"
if [ -n "$TRAIN_JOB_DIR" ]; then echo model >"$TRAIN_JOB_DIR/model-$RANK"; fi
"""
NOBODY = 65534


def own_image_files():
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:

        def add(name, data=b"", **fields):
            member = tarfile.TarInfo(name)
            for field, value in {"size": len(data), "mode": 0o755, **fields}.items():
                setattr(member, field, value)
            tar.addfile(member, io.BytesIO(data))

        for folder in ("bin", "app", "tmp"):
            add(folder, type=tarfile.DIRTYPE)
        add("bin/busybox", Path("/bin/busybox").read_bytes())
        add("start", ENTRYPOINT.encode())
        for tool in set(subprocess.check_output(["/bin/busybox", "--list"], text=True).split()) - {"busybox"}:
            add(f"bin/{tool}", type=tarfile.SYMTYPE, linkname="busybox")
    return archive.getvalue()


class Podman:
    """Sets `train` up to run containers from the store in `folder`. `as_user` goes before each command."""

    def __init__(self, train, folder, driver="overlay", as_user=()):
        if not shutil.which("podman") or os.geteuid() != 0:
            pytest.skip("needs root, and the package podman")
        self.train = train
        self.folder = folder
        self.as_user = list(as_user)
        settings = train.home / "storage.conf"
        settings.write_text(
            f'[storage]\ndriver = "{driver}"\ngraphroot = "{folder}/store"\nrunroot = "{folder}/run"\n'
            f'[storage.options.vfs]\nignore_chown_errors = "true"\n'
        )
        # Podman's own limits are higher than a CI machine may allow, and crun refuses a mix of cgroup versions.
        limits = train.home / "containers.conf"
        limits.write_text(
            '[containers]\ndefault_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]\n[engine]\nruntime = "runc"\n'
        )
        train.env.update(CONTAINERS_STORAGE_CONF=str(settings), CONTAINERS_CONF=str(limits), TRAIN_BACKEND="local")

    def __call__(self, *words, stdin=b"", check=True):
        command = [*self.as_user, "podman", *words]
        options = {"env": self.train.env, "cwd": "/", "capture_output": True, "timeout": TIMEOUT}
        result = subprocess.run(command, input=stdin, **options)
        assert result.returncode == 0 or not check, result.stderr
        return result.stdout.decode().split()

    def add_own_image(self):
        changes = ['ENTRYPOINT ["/start"]', 'CMD ["by default"]', "WORKDIR /app", "USER 1234", "ENV PATH=/bin"]
        self("import", *[f"--change={change}" for change in changes], "-", OWN_IMAGE, stdin=own_image_files())

    def add_missing_images(self):
        name = hashlib.sha256(f"{PYTHON_IMAGE} python=3.11 pip setuptools wheel\n".encode()).hexdigest()[:12]
        archive = images_folder() / f"{name}.tar"
        if not archive.exists():
            pytest.skip(f"needs the image {PYTHON_IMAGE}, which `tests/cluster up` builds")
        self.folder.mkdir(parents=True, exist_ok=True)
        with open(self.folder / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not self("images", "--quiet", OWN_IMAGE):
                self("load", "--input", archive)
                self.add_own_image()

    def containers_of(self, instance):
        return self("ps", "--all", "--quiet", f"--filter=label=train/instance={instance}")
