"""What recording a release (tests/release) and checking against it have in common."""

import json
import re
import shutil

import yaml

from support.cli import ROOT

RELEASES = sorted(path.parent for path in (ROOT / "tests/release").glob("*/commands.yaml"))
SERVICES = ["ffdl", "batch-ai", "vertex", "azure-ml"]
USER_TARGETS = ".config/train/config.yaml"
LOCAL_JOBS = ".local/state/train/jobs"
# Stands for the test's own folder, in every recorded file.
FOLDER = "/FOLDER"


def read(train, path):
    return path.read_text(encoding="utf-8").replace(FOLDER, str(train.cwd.parent))


def load(train, path):
    return yaml.safe_load(read(train, path))


def write_project(train, files):
    train.env["TOKEN"] = "made-up-secret"
    for name, text in files.items():
        train.write(name, text).chmod(0o755 if text.startswith("#!") else 0o644)


def restore_targets(train, release):
    train.write(train.home / USER_TARGETS, read(train, release / "targets/config.yaml"))


def restore_local_job(train, release, name):
    folder = train.home / LOCAL_JOBS / name
    shutil.rmtree(folder, ignore_errors=True)
    for file in ("job.json", "log"):
        train.write(folder / file, read(train, release / "local" / name / file))


def try_line(train, release, words):
    """Runs a line of commands.yaml. It may remove the job or target that it names, so both are put back first."""
    restore_targets(train, release)
    restore_local_job(train, release, "succeeded")
    return train(*words, code=None)


def identity_of(train, words):
    """The digest and the parts that a job is stored with. Vertex's labels have no room for the parts."""
    if "--backend=local" in words:
        # Its dry run shows neither.
        name = train.json(*words)["name"]
        [record] = (json.loads(path.read_text()) for path in (train.home / LOCAL_JOBS).glob("*/job.json"))
        train("delete", name, "--backend=local")
        return {"digest": record["digest"], "parts": record["parts"]}
    text = train("--dry-run", *words).stdout
    [digest] = set(re.findall(r"\bv1-[0-9a-f]{32}\b", text))
    parts = re.search(r"\bname:[0-9a-f]{4}(,[-\w]+:[0-9a-f]{4})*", text)
    return {"digest": digest, "parts": parts and parts[0]}


def lines_started(train, name):
    return sorted(line for line in train("logs", name).stdout.splitlines() if line.endswith("started"))
