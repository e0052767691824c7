"""Searches that really run."""

import html.parser
import json
import os
import random
import re
import signal
import time

import pytest

from support.cli import AWKWARD, PRINT_ARGS, eventually, example, printed
from support.cluster import framework_python
from support.places import PLACES
from support.trainers import KERAS, write_bowl

# The parameter's value is $2.
ECHO = ["--shell", 'echo "score=$2"', "--minimize=score"]
SLEEP = ["--shell", 'echo started "$@"; sleep 300']
HERE_AND_ON_A_CLUSTER = pytest.mark.parametrize(
    "runner", ["local", pytest.param("kube", marks=pytest.mark.cluster)], indirect=True
)


@pytest.fixture(params=PLACES)
def place(request):
    with request.param(request) as chosen:
        yield chosen


@pytest.fixture
def runner(request):
    return request.getfixturevalue(request.param)


def trials(train, name="s"):
    return train.json("trials", name)


def trial_jobs(train):
    return [job for job in train.json("list", "--show-trials") if "-trial-" in job["name"]]


def background_steerer(result):
    return int(re.search(r"process (\d+) steers", result.stderr)[1])


def test_a_search_passes_through_each_backend(train, place, request):
    flags = [*write_bowl(train), "--param=x=1,2,4", "--minimize=score", "--parallel=2", "--seed=1"]
    # These two have no storage in their targets that this machine can reach.
    if place.backend in ("ffdl", "azure-ml"):
        flags += ["--staging-bucket", request.getfixturevalue("files").uri + "/stage"]
    log = train("submit", "s", *flags, "--stream-logs").stderr
    assert sorted(seen[0] for seen in printed(log, "TRIAL")) == ["1", "2", "3"]
    assert [(trial["parameters"], trial["objective"], trial["step"]) for trial in trials(train)] == [
        ({"x": 2}, 0, 3),
        ({"x": 1}, 1, 3),
        ({"x": 4}, 4, 3),
    ]
    assert [(job["name"], job["state"]) for job in train.json("list")] == [("s", "SUCCEEDED")]
    assert len(trial_jobs(train)) == 3
    assert len(re.findall(r"^\[trial-\d\] TRIAL", train("logs", "s").stdout, re.MULTILINE)) == 3

    assert "has already run" in train.refused("submit", "s", *flags, code=3)
    train("delete", "s")
    assert train.json("list", "--show-trials") == []
    train("submit", "s", *flags, "--trials=1", "--wait")
    assert len(trials(train)) == 1


def test_a_search_tunes_the_standard_library_example(local):
    local(
        "submit",
        "s",
        *example("stdlib"),
        "--param=lr=log:0.002..0.9",
        "--minimize=loss",
        "--trials=10",
        "--max-failed-trials=10",
        "--wait",
        "--",
        "--steps=10",
    )
    found = trials(local)
    assert len({trial["parameters"]["lr"] for trial in found}) == 10
    assert found[0]["objective"] < 0.011
    assert local.json("status", "s")["search"]["best"] == found[0]


@pytest.mark.cluster
@pytest.mark.frameworks
def test_a_search_tunes_a_pytorch_job_of_two_pods(kube, namespace):
    flags = [*example("pytorch"), "--image=lab.test/pytorch:2", "--framework=pytorch", "--nodes=2"]
    log = kube(
        "submit", "s", *flags, "--param=lr=0.12,0.4", "--minimize=loss", "--stream-logs", "--", "--steps=20"
    ).stderr
    assert len(re.findall(r"\[trial-\d/(?:chief|worker)-0\] rank", log)) == 4
    assert [trial["step"] for trial in trials(kube)] == [20, 20]
    assert len([each for each in namespace.get("configmaps") if each.get("binaryData")]) == 1


@pytest.mark.frameworks
def test_a_search_tunes_keras_through_its_event_files_alone(local):
    local.write("fit.py", KERAS)
    flags = ["--script=fit.py", "--python", framework_python("tensorflow"), "--metrics-dir=logs", "--parallel=2"]
    log = local("submit", "s", *flags, "--param=lr=0.001,0.1", "--minimize=val_loss", "--stream-logs").stderr
    assert [[trial["parameters"]["lr"], trial["objective"]] for trial in trials(local)] == [
        pytest.approx(last) for last in sorted(printed(log, "LAST"), reverse=True)
    ]


def test_a_trial_sees_what_it_saw_on_ai_platform(local):
    flags = [
        *write_bowl(local),
        "--job-dir=out",
        "--pass-job-dir",
        "--param=x=1,2",
        "--param=opt=a b",
        "--minimize=score",
    ]
    log = local("submit", "s", *flags, "--algorithm=grid", "--stream-logs", "--", "--epochs", "3").stderr
    number, job_dir, others, tf_config = printed(log, "TRIAL")[1]
    assert (number, job_dir, others) == ("2", str(local.cwd / "out/2"), ["--epochs", "3", "--opt", "a b"])
    assert json.loads(tf_config)["task"] == {"type": "chief", "index": 0, "trial": "2"}


def test_awkward_values_stay_text_in_arguments_and_in_the_report(local):
    values = [*AWKWARD, "<script>alert(1)</script>", "{name}"]
    search = {
        "params": [{"name": "<b>", "type": "categorical", "values": values}],
        "paramFormat": "{name}={value}",
        "maximize": "m",
        "algorithm": "grid",
        "parallel": 4,
    }
    local.write("job.json", json.dumps({"apiVersion": "train/v1", "script": "show.py", "search": search}))
    local.write("show.py", PRINT_ARGS + "; print('m=1')")
    log = local("submit", "s", "--config=job.json", "--stream-logs").stderr
    assert sorted(printed(log, "] ARGS")) == sorted([f"<b>={value}"] for value in values)

    local("trials", "s", "--report=page.html")
    tags, texts = set(), []
    parser = html.parser.HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((local.cwd / "page.html").read_text())
    assert "svg" in tags
    assert "script" not in tags
    assert {"<b>", "<script>alert(1)</script>", "café ☃"} <= set(texts)


def test_a_missing_metric_fails_the_search_soon_and_names_those_seen(local):
    result = local(
        "submit", "s", "--shell", 'echo "val_los=$2 acc=1"', "--param=x=0.0..1", "--minimize=val_loss", "--wait", code=1
    )
    assert "it reported no val_loss, only acc, val_los; did you mean val_los?" in result.stderr
    assert [trial["state"] for trial in trials(local)] == ["FAILED"] * 3


def test_nan_fails_a_trial_and_failures_have_a_limit(local):
    flags = [*ECHO, "--param=x=1,nan,2,inf,3", "--algorithm=grid", "--wait"]
    local("submit", "s", *flags)
    assert [trial["objective"] for trial in trials(local)] == [1, 2, 3, None, None]
    assert "its score was nan" in local("submit", "t", *flags, "--max-failed-trials=1", code=1).stderr
    assert len(trials(local, "t")) == 2


def test_a_sweep_runs_every_combination_and_fails_if_one_did(local):
    local("submit", "s", "--shell", '[ "$2$4" != 1b ]', "--param=n=1..2", "--param=k=a,b", "--wait", code=1)
    assert [(*trial["parameters"].values(), trial["state"][0]) for trial in trials(local)] == [
        (1, "a", "S"),
        (1, "b", "F"),
        (2, "a", "S"),
        (2, "b", "S"),
    ]


def test_the_same_seed_gives_the_same_trials(local):
    def points(name, seed):
        local("submit", name, *ECHO, "--param=x=-1.0..1", "--trials=7", f"--seed={seed}", "--wait")
        return {trial["trial"]: trial["parameters"] for trial in trials(local, name)}

    assert points("a", 1) == points("b", 1) != points("c", 2)


def test_a_trial_that_is_worse_than_the_median_is_stopped(local):
    text = 'for step in 1 2 3; do echo "score=$2"; done; [ "$2" != 9 ] || sleep 300'
    local(
        "submit",
        "s",
        "--shell",
        text,
        "--minimize=score",
        "--param=x=1,2,3,9,0",
        "--algorithm=grid",
        "--early-stopping",
        "--wait",
    )
    assert [(trial["objective"], trial["stoppedEarly"]) for trial in trials(local)] == [
        (0, False),
        (1, False),
        (2, False),
        (3, False),
        (9, True),
    ]
    eventually(lambda: local.state("s-trial-4") == "CANCELLED")


def test_a_resumed_search_tries_only_what_is_left(local):
    flags = [*ECHO, "--param=x=1..5", "--wait"]
    local("submit", "first", *flags, "--trials=3")
    assert "only 2 combinations" in local("submit", "s", *flags, "--resume-search=first", "--trials=4").stderr
    assert sorted(trial["objective"] for trial in trials(local, "first") + trials(local)) == [1, 2, 3, 4, 5]
    assert "no search gone to resume" in local.refused("submit", "t", *flags, "--resume-search=gone", code=3)


def test_a_search_is_replaced_only_by_one_that_can_start(local):
    flags = ["submit", "s", *ECHO, "--param=x=3.9,3.10,4", "--algorithm=grid", "--if-exists=replace", "--wait"]
    local(*flags, "--trials=2")
    local.refused(*flags, "--resume-search=gone", code=3)
    assert local("trials", "s", "--format=value(parameters.x)").stdout.split() == ["3.10", "3.9"]
    assert "has no trial-3" in local.refused("logs", "s", "--replica=trial-3")

    assert "which this one resumed, did better: 3.1" in local(*flags, "--resume-search=s").stderr
    assert [trial["objective"] for trial in trials(local)] == [4]


@HERE_AND_ON_A_CLUSTER
def test_steerers_that_race_and_are_killed_still_make_each_trial_once(runner):
    train, count = runner, 12
    flags = [*write_bowl(train), "--param=x=0.0..5", "--minimize=score", f"--trials={count}", "--parallel=3"]
    os.kill(background_steerer(train("submit", "s", *flags)), signal.SIGKILL)
    eventually(lambda: "nobody is steering" in train.json("status", "s")["reason"])
    (train.cwd / "code/bowl.py").unlink()

    for _ in range(15):
        steerers = [train.start("wait", "s") for _ in range(2)]
        for steerer in steerers:
            time.sleep(random.uniform(0.005, 0.15))
            steerer.kill_group()
    for steerer in [train.start("wait", "s") for _ in range(2)]:
        steerer.finish()

    found = trials(train)
    assert sorted(trial["trial"] for trial in found) == list(range(1, count + 1))
    assert len(trial_jobs(train)) == len({trial["parameters"]["x"] for trial in found}) == count
    assert [trial["objective"] for trial in found] == [
        pytest.approx((trial["parameters"]["x"] - 2) ** 2) for trial in found
    ]


@HERE_AND_ON_A_CLUSTER
def test_cancel_leaves_no_trial_running(runner):
    waiting = runner.start("submit", "s", *SLEEP, "--param=x=1..9", "--parallel=2", "--stream-logs")
    waiting.read_until("started", count=2)
    assert "s-trial-1" in runner.refused("exec", "s", "--", "true")
    runner("cancel", "s", "--wait")
    waiting.finish(5)
    assert [job["state"] for job in trial_jobs(runner)] == ["CANCELLED"] * 2
    assert runner.state("s") == "CANCELLED"


def test_an_interrupted_wait_leaves_a_steerer_behind(local, gates):
    waiting = local.start(
        "submit", "s", "--shell", f'echo "started $2"; {gates.wait()}', "--param=x=1..3", "--stream-logs"
    )
    waiting.read_until("started")
    waiting.send_signal(signal.SIGINT)
    assert "steers the search in the background" in waiting.finish(130)
    gates.open()
    eventually(lambda: local.state("s") == "SUCCEEDED")


@HERE_AND_ON_A_CLUSTER
def test_results_and_code_outlive_the_trials_jobs(runner):
    runner("submit", "s", *write_bowl(runner), "--param=x=1,2", "--minimize=score", "--parallel=2", "--wait")
    before = trials(runner)
    runner("rerun", "s-trial-1", "--name=one", "--wait")
    runner("delete", "s-trial-1", "s-trial-2")
    assert trials(runner) == before
    assert len(runner.json("metrics", "s")) == 6

    runner("rerun", "s", "--name=again", "--param=x=3", "--wait")
    assert [trial["objective"] for trial in trials(runner, "again")] == [1]


@pytest.mark.cluster
def test_a_search_whose_trials_cannot_start_says_why_and_leaves_nothing_when_deleted(kube, namespace):
    kube("submit", "s", *ECHO, "--param=x=1..9", "--secret=A=absent/key")
    eventually(lambda: "absent" in kube.json("status", "s")["reason"])
    kube("delete", "s")
    eventually(lambda: [each["metadata"]["name"] for each in namespace.get("configmaps")] in ([], ["kube-root-ca.crt"]))


def test_a_job_that_only_has_a_trials_name_is_left_alone(local):
    local("submit", "s-trial-1", *SLEEP)
    assert "is not a trial of search s" in local.refused("submit", "s", *ECHO, "--param=x=1,2", code=3)
    assert [(job["name"], job["state"]) for job in local.json("list")] == [("s-trial-1", "RUNNING")]
