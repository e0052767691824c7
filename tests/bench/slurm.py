"""The slurm backend, on the cluster of tests/slurm."""

import re
import shutil
import time

from bench.timing import seconds
from support.cli import ROOT
from support.slurm import SlurmSite, as_admin, state_folder


def slurm_submit(train):
    with SlurmSite(train, "login") as site:
        # Without the wrapper that logs ssh's arguments. Neither job starts, so that the nodes take no CPU time.
        site.ssh.unlink()
        site.ssh.symlink_to(state_folder() / "bin/ssh")
        # A copy, since in a git checkout a submit also waits for `git status`.
        shutil.copytree(ROOT / "examples/stdlib/trainer", train.cwd / "trainer")
        ours = train.argv(["submit", "--package-path=trainer", "--module-name=trainer.task", "--sbatch-option=hold"])
        train(*ours[1:])
        as_admin(f"printf '#!/bin/sh\\ntrue\\n' >'{site.folder}/there.sbatch'")

        shared = ["-o", "ControlMaster=auto", "-o", f"ControlPath={train.home}/peer", "-o", "ControlPersist=30"]
        theirs = ["ssh", *shared, "login", f"sbatch --hold --chdir='{site.folder}' '{site.folder}/there.sbatch'"]
        ours_took, theirs_took = seconds(train, ours, theirs)
    figure = (
        f"{ours_took / theirs_took:.2f} times the time ({ours_took * 1000:.0f} ms against {theirs_took * 1000:.0f} ms)"
    )
    yield "A submit with code to Slurm, beside ssh HOST sbatch", figure, ours_took / theirs_took <= 1.5


def requests_of(user):
    return int(re.search(rf"^\s*{user} +\( *\d+\) count:(\d+)", as_admin("sdiag"), re.MULTILINE)[1])


def slurm_follow(train):
    with SlurmSite(train, "login") as site:
        follower = train.start("submit", "j", "--shell=echo started; exec sleep 300", "--stream-logs")
        follower.read_until("started")
        time.sleep(60)
        before = requests_of(site.user)
        time.sleep(60)
        count = requests_of(site.user) - before
        assert follower.poll() is None
        train.close()
    yield "Following a Slurm job", f"{count} requests to the controller in its second minute", count <= 6
