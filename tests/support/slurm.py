"""A folder of a test's own on the Slurm cluster of tests/slurm, reached over ssh as a user who is not root."""

import contextlib
import os
import secrets
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from support.cli import ROOT, TIMEOUT

USERS = {"login": "lab", "noisy": "noisy"}
# What the nodes call the cluster's state folder.
STATE_ON_NODES = "/run/lab"


def state_folder():
    path = os.environ.get("TRAIN_TEST_SLURM")
    return Path(path) if path else pytest.skip("needs the Slurm cluster: tests/slurm run tests/pytest")


def has_accounting():
    return "--accounting" in (state_folder() / "options").read_text()


def on_login_node(mode, text):
    command = [ROOT / "tests/slurm", "run", mode, "sh", "-c", text]
    environment = {"TEST_SLURM_HOME": str(state_folder().parent), "PATH": os.defpath + ":/usr/sbin"}
    result = subprocess.run(command, cwd="/", env=environment, capture_output=True, text=True, timeout=TIMEOUT)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def as_admin(text):
    return on_login_node("--admin", text)


class SlurmSite:
    def __init__(self, train, host):
        self.train = train
        self.host = host
        self.user = USERS[host]
        self.folder = f"{STATE_ON_NODES}/home/{self.user}/test {secrets.token_hex(4)}"
        self.ssh = train.home / "bin/ssh"
        self.ssh_log = train.home / "ssh.log"

    def here(self, path):
        """Where this machine sees a path of the cluster."""
        return state_folder() / Path(path).relative_to(STATE_ON_NODES)

    def job_folder(self, name):
        return self.here(self.folder) / "jobs" / name

    def make_folder(self):
        as_admin(f"install -d -o {self.user} {shlex.quote(self.folder)}")

    def install_train(self):
        """Puts the binary in the folder, for commands on the login node."""
        self.make_folder()
        shutil.copy(self.train.binary, self.here(self.folder) / "train")

    def use_ssh_options(self, *options):
        real = [str(state_folder() / "bin/ssh"), *options]
        log = f'printf "%s\\n" "$@" >>{shlex.quote(str(self.ssh_log))}'
        self.ssh.parent.mkdir(exist_ok=True)
        self.ssh.write_text(f'#!/bin/sh\n{log}\nexec {shlex.join(real)} "$@"\n')
        self.ssh.chmod(0o755)

    def drop_connection(self):
        """Ends the connection that this test's commands share."""
        for option in {line for line in self.ssh_log.read_text().splitlines() if line.startswith("ControlPath=")}:
            command = [state_folder() / "bin/ssh", "-o", option, "-O", "exit", self.host]
            subprocess.run(command, capture_output=True, timeout=TIMEOUT)

    def spoil_login(self):
        self.drop_connection()
        self.use_ssh_options("-l", "nobody")

    def jobs_in_queue(self, fields="%i"):
        """Those of this test that Slurm knows, ended or not."""
        lines = as_admin(f"squeue --noheader --states=all --format='%Z|{fields}'").splitlines()
        return [line.split("|", 1)[1] for line in lines if line.startswith(self.folder)]

    def __enter__(self):
        self.ssh_log.touch()
        self.use_ssh_options()
        self.train.env["PATH"] = f"{self.ssh.parent}:{self.train.env['PATH']}"
        self.train.use_target("--backend=slurm", "--ssh", self.host, "--slurm-dir", self.folder)
        return self

    def __exit__(self, *error):
        if ids := self.jobs_in_queue():
            as_admin("scancel --quiet " + shlex.join(ids))
        self.drop_connection()
        with contextlib.suppress(OSError):
            shutil.rmtree(self.here(self.folder))
