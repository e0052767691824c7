"""`train rerun`, and the record that it reads. test_conformance.py has what every backend does alike."""

import json
import secrets
import shutil

import pytest
import yaml

from support.cli import PRINT_ARGS, eventually, printed
from support.projects import commit_all, git

SIGNED_URL = "https://a.blob.core.windows.net/c/x?sv=1&sig=topsecret"


def planned_record(train, *words, command="submit"):
    manifest = train(command, "--backend=kubernetes", "--image=i", "--dry-run", *words).stdout
    return yaml.safe_load(next(yaml.safe_load_all(manifest))["metadata"]["annotations"]["train/record"])


def rerun_spec(train, *words):
    return yaml.safe_load(train("rerun", "--dry-run=spec", *words).stdout)


def test_a_project_runs_again_after_its_folder_is_deleted(local):
    local.write("project/pyproject.toml", "")
    local.write("project/sub/show.py", PRINT_ARGS + "; print('DATA', json.dumps(open('../data').read()))")
    local.write("project/data", "kept")
    local("run", "show.py", "--name=first", "--", "--lr", "0.1", cwd=local.cwd / "project/sub")
    shutil.rmtree(local.cwd / "project")

    elsewhere = {"HOME": str(local.cwd), "XDG_STATE_HOME": str(local.home / ".local/state"), "TRAIN_BACKEND": ""}
    output = local("rerun", "first", "--name=second", "--stream-logs", "--", "--lr", "0.3", env=elsewhere).stderr
    assert printed(output, "ARGS") == [["--lr", "0.1", "--lr", "0.3"]]
    assert printed(output, "DATA") == ["kept"]
    jobs = local.home / ".local/state/train/jobs"
    assert (jobs / "first/code.tar.gz").read_bytes() == (jobs / "second/code.tar.gz").read_bytes()


def test_git_is_dirty_only_if_the_code_differs_from_the_commit(train):
    train.write("src/a.py", "")
    commit = commit_all(train)
    job = ["--source", train.cwd / "src", "--script", train.cwd / "src/a.py"]
    train.write("results/not-sent", "")
    record = planned_record(train, *job)
    assert record["git"] == {"commit": commit, "branch": "work", "dirty": False}
    assert str(train.cwd) not in json.dumps(record)

    untracked = train.write("src/new/b.py", "")
    assert planned_record(train, *job)["git"]["dirty"]
    untracked.unlink()
    git(train, "checkout", "--detach")
    train.write("src/a.py", "changed")
    assert planned_record(train, *job)["git"] == {"commit": commit, "branch": None, "dirty": True}


def test_a_repositorys_configuration_starts_no_program(train):
    train.write("a.py", "one")
    train.write(".gitattributes", "*.py filter=own\n")
    commit_all(train)
    for key in ("filter.own.clean", "core.fsmonitor"):
        git(train, "config", key, f"touch {train.home}/ran; cat")
    git(train, "config", "filter.own.required", "true")
    train.write("a.py", "two")
    assert planned_record(train, "--script=a.py")["git"]["dirty"]
    assert not (train.home / "ran").exists()


def test_a_rerun_keeps_the_originals_git_and_has_its_own_submitter(local):
    local.write("a.py", "")
    commit = commit_all(local)
    local("submit", "first", "--script=a.py", "--wait")
    local.write("a.py", "changed")
    local("rerun", "first", "--name=second", "--wait")
    local.write("../home/.gitconfig", "[user]\n\tname = Ada\n\temail = ada@example.test\n")
    record = planned_record(local, "second", command="rerun")
    assert record["git"] == {"commit": commit, "branch": "work", "dirty": False}
    assert (record["submitter"], record["rerunOf"]) == ("ada@example.test", "second")


def test_flags_beat_the_record_which_beats_the_target(local):
    local.write("a.py", "")
    flags = ["--backend=local", "--env=A=target", "--env=T=1", "--max-restarts=2", "--shell=x", "--args=a,b"]
    local.use_target(*flags, "--map=gs://t=gs://u")
    local("submit", "first", "--script=a.py", "--env=A=job", "--env=B=job", "--max-restarts=0", "--wait", "--", "c")
    local("target", "add", "lab", "--env=NEW=1", "--source=.")

    spec = rerun_spec(local, "first", "--env=B=flag", "--nodes=3", "--", "d")
    assert spec["env"] == {"A": "job", "B": "flag", "T": "1", "NEW": "1"}
    assert (spec["script"], spec["args"], spec["map"]) == ("a.py", ["c", "d"], {"gs://t": "gs://u"})
    assert spec["roles"]["worker"]["replicas"] == 2
    assert not {"maxRestarts", "code", "shell"} & spec.keys()
    assert rerun_spec(local, "first", "--args=e", "--", "f")["args"] == ["e", "f"]


@pytest.mark.parametrize("flag", ["--source=.", "--script=a.py", "--packages=a.whl", "--config=job.yaml"])
def test_new_code_is_refused(local, flag):
    assert f"does not take {flag.split('=')[0]}" in local.refused("rerun", "first", flag)


def test_a_secret_must_be_given_again(local):
    job = ["--shell=true $A", "--secret=TOKEN", f"--env=URL={SIGNED_URL}", "--wait", "--", SIGNED_URL]
    local("submit", "first", *job, env={"TOKEN": "very-secret"})
    assert "topsecret" not in (local.home / ".local/state/train/jobs/first/record.json").read_text()

    words = ["rerun", "first", "--wait"]
    for missing, flag in [("--args", "--args=a"), ("--env URL=", "--env=URL=b")]:
        assert missing in local.refused(*words)
        words.append(flag)
    assert "--secret TOKEN" in local.refused(*words)
    local(*words, env={"TOKEN": "very-secret"})


@pytest.mark.cluster
def test_a_services_record_cannot_take_a_secret_unasked(kube):
    kube.env["TOKEN"] = "very-secret"
    kube("submit", "first", "--shell=true", "--secret=TOKEN")
    assert "give --secret TOKEN" in kube.refused("rerun", "first")
    kube("rerun", "first", "--secret=TOKEN", "--wait")


def test_a_job_without_code_runs_in_its_folder_and_shares_its_job_dir(local):
    local("submit", "first", "--shell=echo ran >>here", "--job-dir=out", "--wait")
    output = local("rerun", "first", "--wait", cwd=local.home).stderr
    assert (local.cwd / "here").read_text() == "ran\nran\n"
    assert f"the job dir {local.cwd}/out is that of job first" in output


def test_a_job_with_only_remote_packages_has_no_folder_to_run_in_again(local, s3):
    local.write("empty-1.0.tar.gz", "")
    local("cp", "empty-1.0.tar.gz", s3.uri + "/")
    local("submit", "a", "--packages", s3.uri + "/empty-1.0.tar.gz", "--setup=exit 1", "--shell=true", "--wait", code=1)
    assert "sent no code" not in local("rerun", "a", "--strict", "--dry-run", cwd=local.home).stderr


def test_a_file_gets_the_paths_of_the_new_backend(train, vertex):
    train.write("show.py", "import json; print('FILE', json.dumps(open('paths.cfg').read()))")
    train.write("paths.cfg", 'data: "gs://old/x" # é\n')
    (train.home / "data").mkdir()
    job = ["--script=show.py", "--file=paths.cfg", "--map", f"gs://old={train.home}/data", "--stream-logs"]
    output = train("submit", "first", "--backend=local", *job, env={"TRAIN_TARGET": ""}).stderr
    assert printed(output, "FILE") == [f'data: "{train.home}/data/x" # é\n']
    (train.cwd / "paths.cfg").unlink()

    train("target", "add", "lab", "--map=gs://old=gs://bucket/new")
    output = train("rerun", "first", "--target=lab", "--name=second", "--stream-logs").stderr
    assert printed(output, "FILE") == ['data: "gs://bucket/new/x" # é\n']

    words = ["second", "--from=lab", "--backend=local", "--map=gs://old=gs://third", "--stream-logs"]
    output = train("rerun", *words, env={"TRAIN_TARGET": ""}).stderr
    assert printed(output, "FILE") == ['data: "gs://third/x" # é\n']


def test_a_missing_job_names_the_places_that_were_searched(train, vertex):
    error = train.refused("rerun", "nothing", code=3)
    assert "no job nothing on backend vertex (target lab) or on backend local" in error
    assert "did you mean lab" in train.refused("rerun", "nothing", "--from=lap")


def test_a_job_with_no_record_or_other_code_is_refused(local):
    local.write("a.py", "")
    local("submit", "first", "--script=a.py", "--wait")
    folder = local.home / ".local/state/train/jobs/first"
    (folder / "code.tar.gz").write_bytes(b"other")
    assert "has changed" in local.refused("rerun", "first", code=3)

    (folder / "record.json").unlink()
    stored = json.loads((folder / "job.json").read_text())
    del stored["submitter"]
    (folder / "job.json").write_text(json.dumps(stored))
    assert "it has no record" in local.refused("rerun", "first", code=3)


def test_a_spec_too_large_for_the_service_is_left_out_of_the_record(train, azure_ml):
    output = train("submit", "large", "--shell=true $A", "--strict", "--", secrets.token_hex(50_000)).stderr
    assert "no room for this job's spec" in output
    assert "no room for its spec" in train.refused("rerun", "large", code=3)

    train("submit", "long", "--shell=true $A", "--", "word " * 10_000, secrets.token_hex(2000))
    assert rerun_spec(train, "long")["args"][0] == "word " * 10_000


@pytest.mark.cluster
def test_a_cluster_job_runs_again_from_another_home_and_on_this_machine(kube, namespace):
    kube.write("project/show.py", PRINT_ARGS + "; print('SIZE', len(open('blob', 'rb').read()))")
    kube.write("project/blob", secrets.token_bytes(1_500_000))
    job = ["--source=project", "--script=project/show.py", "--node-selector=kubernetes.io/os=linux"]
    kube("submit", "first", *job, "--wait")
    shutil.rmtree(kube.cwd / "project")

    other_home = {"HOME": str(kube.cwd), "TRAIN_TARGET": ""}
    words = [
        "first",
        "--backend=kubernetes",
        "-n",
        namespace.name,
        "--name=second",
        "--stream-logs",
        "--",
        "--lr",
        "0.3",
    ]
    output = kube("rerun", *words, env=other_home).stderr
    assert (printed(output, "ARGS"), printed(output, "SIZE")) == ([["--lr", "0.3"]], [1_500_000])
    for job in namespace.get("jobs"):
        assert job["spec"]["template"]["spec"]["nodeSelector"] == {"kubernetes.io/os": "linux"}

    output = kube("rerun", "second", "--from=lab", "--backend=local", "--stream-logs", env={"TRAIN_TARGET": ""}).stderr
    assert printed(output, "SIZE") == [1_500_000]


@pytest.mark.cluster
def test_a_cancelled_kubeflow_job_runs_again(kube, namespace, operators):
    kube("target", "add", "lab", "--backend=kubeflow")
    kube.write("a.py", "import sys, time; print('started'); time.sleep(0 if sys.argv[1:] else 300)")
    kube("submit", "first", "--script=a.py", "--framework=pytorch", "--kubeflow-api=v2", "--grace-period=1")
    eventually(lambda: kube.state("first") == "RUNNING")
    kube("cancel", "first")
    assert "started" in kube("rerun", "first", "--name=second", "--stream-logs", "--", "quick").stderr
    kube("delete", "first")
    assert namespace.get("configmaps", "--selector=train/job=first") == []


@pytest.mark.cluster
def test_an_edited_record_reads_no_file_of_this_machine(kube, namespace):
    script = kube.write("a.py", "")
    kube("submit", "first", "--script=a.py")
    [job] = namespace.get("jobs")
    record = yaml.safe_load(job["metadata"]["annotations"]["train/record"])

    def rerun_with(changes):
        namespace.kubectl("annotate", "job/first", "--overwrite", "train/record=" + json.dumps({**record, **changes}))
        return kube("rerun", "first", "--dry-run", code=None).stderr

    private = kube.write("private", "")
    assert "names no store" in rerun_with({"code": {**record["code"], "location": str(script)}})
    for code in ({"files": [{"path": str(private)}]}, {"packages": [str(private)]}):
        assert "the job's code does not have" in rerun_with({"spec": {**record["spec"], "code": code}})
