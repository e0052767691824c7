"""gcloud's two forms of search: the recorded cases, and Vertex AI's own tuning jobs."""

import json
import shutil

import pytest
import yaml

from support.cli import ROOT, eventually, printed
from support.trainers import write_bowl

CASES = {
    int(folder.name[:2]): folder
    for top in ("gcloud", "search")
    for folder in (ROOT / "tests/cases" / top).glob("[0-9]*")
}
PROJECT = {"CLOUDSDK_CORE_PROJECT": "demo-project"}


def case(number):
    return json.loads((CASES[number] / "argv.json").read_text())


def sent_by_gcloud(number):
    return json.loads((CASES[number] / "expected.json").read_text())


def vertex_body(train, number):
    return json.loads(train("--backend=vertex", "--dry-run", *case(number), cwd=CASES[number], env=PROJECT).stdout)


@pytest.mark.parametrize(("number", "like"), [(41, 41), (42, 42), (43, 47), (47, 47)])
def test_the_request_is_gclouds_but_for_trains_labels_and_variables(train, number, like):
    body = vertex_body(train, number)
    for key in ("train-job", "train-digest", "train-roles"):
        del body["labels"][key]
    for pool in body["trialJobSpec"]["workerPoolSpecs"]:
        task = pool.get("containerSpec") or pool["pythonPackageSpec"]
        assert all(variable["name"].startswith(("TRAIN_", "PYTHONUNBUFFERED")) for variable in task.pop("env"))
    assert body == {"labels": {}, **sent_by_gcloud(like)}


@pytest.mark.parametrize("number", [16, 45])
def test_hyperparameters_become_a_study(train, number):
    body, wanted = vertex_body(train, number), sent_by_gcloud(number)["trainingInput"]["hyperparameters"]
    study = body["studySpec"]
    assert (body["maxTrialCount"], body["parallelTrialCount"], body.get("maxFailedTrialCount")) == (
        wanted["maxTrials"],
        wanted["maxParallelTrials"],
        wanted.get("maxFailedTrials"),
    )
    assert study["metrics"] == [{"metricId": wanted["hyperparameterMetricTag"], "goal": wanted["goal"]}]
    assert (study.get("algorithm"), "medianAutomatedStoppingSpec" in study) == (
        wanted.get("algorithm"),
        "enableTrialEarlyStopping" in wanted,
    )
    assert len(study["parameters"]) == len(wanted["params"])
    for ours, theirs in zip(study["parameters"], wanted["params"]):
        assert (ours["parameterId"], ours.get("scaleType")) == (theirs["parameterName"], theirs.get("scaleType"))
        values = ours[theirs["type"].lower() + "ValueSpec"]
        if "values" in values:
            assert values["values"] == theirs[theirs["type"].lower() + "Values"]
        else:
            assert {key: float(bound) for key, bound in values.items()} == {
                key: theirs[key] for key in ("minValue", "maxValue")
            }


def program_and_search(train, number):
    """The case's search, with a program that runs here."""
    spec = yaml.safe_load(train("--dry-run=spec", *case(number), cwd=CASES[number], env=PROJECT).stdout)
    assert train.spec("--config=-", stdin=yaml.safe_dump(spec)) == spec
    train.write("job.json", json.dumps({"apiVersion": "train/v1", "search": spec["search"]}))
    return ["--config=job.json", *write_bowl(train)]


@pytest.mark.parametrize(("number", "count"), [(16, 12), (41, 12), (42, 30), (43, 12), (44, 4), (45, 36), (47, 12)])
def test_each_case_runs_its_trials(local, number, count):
    log = local("submit", "s", *program_and_search(local, number), "--stream-logs").stderr
    arguments = [tuple(seen[2]) for seen in printed(log, "TRIAL")]
    assert len(set(arguments)) == len(local.json("trials", "s")) == count
    if number == 42:
        for given in (dict(zip(words[::2], words[1::2])) for words in arguments):
            assert ("--momentum" in given, "--beta1" in given) == (
                given["--optimizer"] == "sgd",
                given["--optimizer"] != "sgd",
            )
            assert ("--units2" in given) == (given["--layers"] != "1")
    if number == 45:
        assert ("--depth", "2", "--l2", "0.00001", "--hidden-units", "128,64") in arguments


def test_an_unchanged_config_resumes_and_is_described_as_ai_platform_did(local):
    shutil.copy(CASES[46] / "tune.yaml", local.cwd)
    local.write(
        "first.yaml", (local.cwd / "tune.yaml").read_text().replace("resumePreviousJobId: tune_1", "maxTrials: 3")
    )
    submit = ["ai-platform", "jobs", "submit", "training", *write_bowl(local), "--job-dir=out", "--wait"]
    local(*submit, "tune_1", "--config=first.yaml", "--param=x=3,2,5", "--algorithm=random")
    local(*submit, "tune_2", "--config=tune.yaml")

    output = local.json("ai-platform", "jobs", "describe", "tune_1", "--gcloud-output")["trainingOutput"]
    assert (output["completedTrialCount"], output["hyperparameterMetricTag"]) == ("3", "training/hptuning/metric")
    objectives = [trial["finalMetric"]["objectiveValue"] for trial in output["trials"]]
    assert objectives == sorted(objectives, reverse=True)
    best = output["trials"][0]
    assert (best["finalMetric"]["trainingStep"], objectives[0]) == ("3", (int(best["hyperparameters"]["x"]) - 2) ** 2)
    assert len(local.json("trials", "tune_2")) == 1


STUDY = """
maxTrialCount: 3
studySpec:
  metrics: [{metricId: score, goal: MINIMIZE}]
  parameters: [{parameterId: x, integerValueSpec: {minValue: 0, maxValue: 9}}]
trialJobSpec: {}
"""


@pytest.mark.parametrize("backend", ["local", "vertex"])
def test_the_hp_tuning_jobs_commands(train, backend, request):
    server = request.getfixturevalue(backend)
    train.write("study.yaml", STUDY)
    train("submit", "other", "--shell=true")

    def tuning(*words):
        return train("ai", "hp-tuning-jobs", *words, "--gcloud-output")

    name = tuning(
        "create", "--display-name=s", "--config=study.yaml", *write_bowl(train), "--format=value(name)"
    ).stdout.strip()
    assert "/hyperparameterTuningJobs/" in name
    assert tuning("stream-logs", name).stdout.count("TRIAL") == 3
    job = yaml.safe_load(tuning("describe", name.split("/")[-1]).stdout)
    assert (job["state"], [trial["id"] for trial in job["trials"]]) == ("JOB_STATE_SUCCEEDED", ["1", "2", "3"])
    for trial in job["trials"]:
        assert trial["finalMeasurement"]["metrics"] == [
            {"metricId": "score", "value": (trial["parameters"][0]["value"] - 2) ** 2}
        ]
    assert tuning("list", "--format=value(displayName)").stdout == "s\n"
    assert train("ai", "custom-jobs", "list", "--format=value(name)").stdout == "other\n"
    if backend == "vertex":
        assert (len(server.tuning_jobs), len(server.jobs)) == (1, 1)

    tuning("create", "--display-name=slow", "--config=study.yaml", "--shell", 'sleep 300 # "$@"')
    tuning("cancel", "slow")
    eventually(lambda: train.state("slow") == "CANCELLED")
    train("delete", "slow", "s")
    assert tuning("list").stdout == ""


def test_each_trial_of_a_tuning_job_has_its_own_job_dir(train, vertex):
    flags = [
        *write_bowl(train),
        "--job-dir=gs://bucket/run/",
        "--pass-job-dir",
        "--param=x=1..9",
        "--minimize=score",
        "--trials=2",
    ]
    log = train("submit", "s", *flags, "--stream-logs", "--", "$$").stderr
    assert [seen[:3] for seen in printed(log, "TRIAL")] == [[n, f"gs://bucket/run/{n}", ["$$"]] for n in "12"]
    assert len(vertex.tuning_jobs) == 1
    assert all(isinstance(trial["parameters"]["x"], int) for trial in train.json("trials", "s"))
