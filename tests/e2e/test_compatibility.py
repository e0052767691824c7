"""What a release took and stored still works. tests/release has the recordings; no test here reads a message."""

import os
from pathlib import Path

import pytest
import yaml

from standins.replicas import Run, ends_with
from support import pinned
from support.api import Api, path_of
from support.cli import BINARY, eventually
from support.places import PLACES


def each_recorded(file, names=list):
    """Runs a test for each entry of `file`, in each release."""
    rows = [
        pytest.param(release, name, id=f"{release.name}-{name}")
        for release in pinned.RELEASES
        for name in names(yaml.safe_load((release / file).read_text(encoding="utf-8")))
    ]
    return pytest.mark.parametrize(("release", "name"), rows)


@pytest.fixture(params=pinned.RELEASES, ids=lambda path: path.name)
def any_release(request):
    return request.param


def enter_project(train, release):
    pinned.write_project(train, pinned.load(train, release / "project.yaml"))


def as_recorded(found, recorded):
    """`found` without the fields that were added to the output after the release."""
    if isinstance(found, dict) and isinstance(recorded, dict):
        return {key: as_recorded(value, recorded[key]) for key, value in found.items() if key in recorded}
    if isinstance(found, list) and isinstance(recorded, list) and len(found) == len(recorded):
        return list(map(as_recorded, found, recorded))
    return found


def respelt(word, flags, short):
    """`--flag=value` as two words, and with the flag's short name if asked."""
    name, _, value = word[2:].partition("=")
    flag = flags.get(name, {"shape": "toggle"})
    if flag["shape"] == "optional value":
        return [word]
    first = f"-{flag['short']}" if short and "short" in flag else f"--{name}"
    return [first, value] if value else [first]


def test_every_command_takes_its_flags(train, any_release):
    """Each recorded line succeeded, and between them a command's lines hold each of its flags and choices."""
    enter_project(train, any_release)
    recorded = pinned.load(train, any_release / "commands.yaml")
    failures = []
    for command, entry in recorded["commands"].items():
        for line in map(str.split, entry["lines"]):
            forms = [[*command.split(), *line]]
            for prefix, short in zip(recorded["prefixes"], (False, True)):
                flags = [part for word in line for part in respelt(word, recorded["flags"], short)]
                forms.append([prefix, *command.split(), *flags])
            for words in forms:
                result = pinned.try_line(train, any_release, words + entry["ending"].split())
                if result.returncode != 0:
                    failures.append(f"{' '.join(words)}\n{result.stderr[-500:]}")
    assert not failures, "\n".join(failures[:10])


def test_every_job_has_the_same_digest(train, any_release):
    enter_project(train, any_release)
    recorded = pinned.load(train, any_release / "digests.yaml")
    found = {name: {**job, **pinned.identity_of(train, job["words"])} for name, job in recorded.items()}
    assert found == recorded


@each_recorded("jobs.yaml")
def test_a_job_file_opens_whole_as_the_same_job(train, release, name):
    enter_project(train, release)
    file = release / "jobs" / f"{name}.yaml"
    recorded = pinned.load(train, release / "jobs.yaml")[name]
    flags = recorded.pop("flags")
    assert train.spec("--config", file) == pinned.load(train, file)
    assert pinned.identity_of(train, ["submit", "--config", file, *flags]) == recorded


def test_target_files_resolve_as_before_also_after_a_change(train, any_release):
    enter_project(train, any_release)
    pinned.restore_targets(train, any_release)
    train.write(".train.yaml", pinned.read(train, any_release / "targets/project.train.yaml"))
    recorded = pinned.load(train, any_release / "targets/resolved.yaml")
    assert as_recorded(train.json("target", "list"), recorded["list"]) == recorded["list"]
    for new in ("one", "two"):
        for name, target in recorded["targets"].items():
            assert train.json("target", "show", name) == target["show"]
            assert train.spec("--target", name, "--shell=true") == target["job"]
        train("target", "add", new, "--backend=local")


@pytest.mark.parametrize("name", ["succeeded", "failed", "cancelled"])
def test_a_local_jobs_state_opens_whole(local, any_release, name):
    pinned.restore_local_job(local, any_release, name)
    shown = pinned.load(local, any_release / "local" / name / "shown.yaml")
    assert as_recorded(local.json("status", name), shown["status"]) == shown["status"]
    assert as_recorded(local.json("list"), [shown["status"]]) == [shown["status"]]
    assert local("logs", name).stdout == shown["logs"]
    local("wait", name, code=shown["wait"])
    local("delete", name)
    assert local.json("list") == []


def attach_follow_and_stop(train, words, logs, can_cancel=True):
    """`words` is the submit that made the one job there is."""
    name = words[1]
    eventually(lambda: train.state(name) == "RUNNING")
    before = train.json("status", name)
    attached = train.json(*words)
    assert (attached["nativeId"], attached["createTime"]) == (before["nativeId"], before["createTime"])
    train.refused(*words, "--env=ANOTHER=job", code=3)
    assert [job["name"] for job in train.json("list")] == [name]

    output = train.cwd.parent / "followed"
    with output.open("w") as file:
        follower = train.start("logs", name, "--follow", stdout=file)
    waiter = train.start("wait", name)
    eventually(lambda: set(logs) <= set(output.read_text().splitlines()))
    assert pinned.lines_started(train, name) == logs
    assert (follower.poll(), waiter.poll()) == (None, None)
    if can_cancel:
        train("cancel", name)
        assert (follower.wait(timeout=120), waiter.wait(timeout=120)) == (0, 5)
        assert train.state(name) == "CANCELLED"
    train("delete", name)
    assert train.json("list") == []


def check_recorded_job(train, recorded, **limits):
    name = recorded["words"][1]
    eventually(lambda: train.state(name) == "RUNNING")
    status = train.json("status", name)
    assert as_recorded(status, recorded["status"]) == recorded["status"]
    assert [[replica["role"], replica["index"]] for replica in status["replicas"]] == recorded["replicas"]
    attach_follow_and_stop(train, recorded["words"], recorded["logs"], **limits)


@pytest.mark.cluster
def test_a_job_from_recorded_manifests_is_attached_to_followed_and_cancelled(kube, namespace, any_release):
    enter_project(kube, any_release)
    recorded = pinned.load(kube, any_release / "services/kubernetes.yaml")
    api = Api()
    job, *companions = recorded["objects"]
    uid = api("POST", path_of(job, namespace.name), job)["metadata"]["uid"]
    for item in companions:
        item["metadata"]["ownerReferences"][0]["uid"] = uid
        api("POST", path_of(item, namespace.name), item)
    check_recorded_job(kube, recorded)
    eventually(lambda: not namespace.get("jobs,pods,services,secrets,configmaps", "-l", "train/job"))


@pytest.mark.parametrize("backend", pinned.SERVICES)
def test_a_job_that_a_service_holds_is_attached_to_followed_and_cancelled(train, request, any_release, backend):
    service = request.getfixturevalue(backend.replace("-", "_"))
    enter_project(train, any_release)
    recorded = pinned.load(train, any_release / f"services/{backend}.yaml")
    run = Run(service.folder / "recorded", service.path, ends_with(*recorded["output"]))
    for name, text in recorded["output"].items():
        run.start(name, ["sh", "-c", 'printf %s "$0"; exec sleep 300', text], {}, "127.0.0.1")
    run.supervise()
    service.hold_job(recorded["key"], recorded["body"], run)
    check_recorded_job(train, recorded, can_cancel=backend != "ffdl")


@pytest.mark.release
@pytest.mark.parametrize("make_place", [place for place in PLACES if place.id not in ("slurm", "containers")])
def test_a_job_that_the_release_submits_is_attached_to_followed_and_cancelled(train, request, make_place):
    if not os.environ.get("TRAIN_RELEASED_BINARY"):
        pytest.skip("needs a binary of the last release in TRAIN_RELEASED_BINARY")
    train.binary = Path(os.environ["TRAIN_RELEASED_BINARY"]).resolve()
    train.write("run.sh", "echo started; exec sleep 300")
    words = ["submit", "Old_1 é", "--nodes=2", "--script=run.sh", "--labels=team=vision"]
    with make_place(request) as place:
        if place.takes_secrets:
            train.env["TOKEN"] = "made-up-secret"
            words.append("--secret=TOKEN")
        train(*words)
        train.binary = BINARY
        attach_follow_and_stop(train, words, ["[chief-0] started", "[worker-0] started"], place.can_cancel)
