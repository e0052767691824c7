"""The slurm backend, on the cluster of tests/slurm."""

import re
import shutil
import time

from bench.timing import seconds
from support.cli import ROOT
from support.projects import commit_all
from support.slurm import SlurmSite, as_admin, state_folder


def beside_sbatch(where, train, ours, theirs):
    ours_took, theirs_took = seconds(train, ours, theirs, runs=5, rounds=40)
    ratio = ours_took / theirs_took
    figure = f"{ratio:.2f} times the time ({ours_took * 1000:.0f} ms against {theirs_took * 1000:.0f} ms)"
    return f"A submit with code to Slurm {where}, beside ssh HOST sbatch", figure, ratio <= 1.5


def slurm_submit(train):
    with SlurmSite(train, "login") as site:
        # Without the wrapper that logs ssh's arguments. Neither job starts, so that the nodes take no CPU time.
        site.ssh.unlink()
        site.ssh.symlink_to(state_folder() / "bin/ssh")
        shutil.copytree(ROOT / "examples/stdlib/trainer", train.cwd / "trainer")
        ours = train.argv(["submit", "--package-path=trainer", "--module-name=trainer.task", "--sbatch-option=hold"])
        train(*ours[1:])
        as_admin(f"printf '#!/bin/sh\\ntrue\\n' >'{site.folder}/there.sbatch'")

        shared = ["-o", "ControlMaster=auto", "-o", f"ControlPath={train.home}/peer", "-o", "ControlPersist=30"]
        theirs = ["ssh", *shared, "login", f"sbatch --hold --chdir='{site.folder}' '{site.folder}/there.sbatch'"]
        yield beside_sbatch("outside git", train, ours, theirs)
        # There a submit also records the commit, and whether there are changes.
        commit_all(train)
        yield beside_sbatch("in a git checkout", train, ours, theirs)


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
