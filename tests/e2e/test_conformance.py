"""What every backend must do alike."""

import json
import shutil

import pytest

from support.cli import AWKWARD, PRINT_ARGS, assert_learned, eventually, example, printed
from support.places import PLACES

SLEEP = ["--shell", "echo started; sleep 300"]
CLOUD_CREDENTIALS = ["AWS_SECRET_ACCESS_KEY", "AZURE_CLIENT_SECRET", "CLOUDSDK_AUTH_ACCESS_TOKEN", "DLAAS_PASSWORD"]


@pytest.fixture(params=PLACES)
def place(request):
    with request.param(request) as chosen:
        yield chosen


def test_the_standard_library_example_trains_on_three_replicas(train, place):
    result = train("--format=json", "submit", "Line_fit 1", "--nodes=3", *example("stdlib"), "--stream-logs")
    assert_learned(result.stderr, 3)
    job = json.loads(result.stdout)
    assert (job["name"], job["jobId"], job["backend"], job["state"]) == (
        "Line_fit 1",
        "Line_fit 1",
        place.backend,
        "SUCCEEDED",
    )
    assert job["createTime"] <= job["startTime"] <= job["endTime"]
    assert [(replica["role"], replica["index"]) for replica in job["replicas"]] == [
        ("chief", 0),
        ("worker", 0),
        ("worker", 1),
    ]
    assert [listed["name"] for listed in train.json("list")] == ["Line_fit 1"]
    assert train("status", "Line_fit 1", "--format=value(state,nativeId)").stdout == f"SUCCEEDED\t{job['nativeId']}\n"


def test_awkward_arguments_and_variables_arrive_unchanged(train, place):
    train.write("show.py", PRINT_ARGS + "; import os; print('ENV', json.dumps(os.environ['ODD']))")
    value = "|".join(AWKWARD)
    result = train("submit", "odd", "--script=show.py", "--env", f"ODD={value}", "--stream-logs", "--", *AWKWARD)
    assert printed(result.stderr, "ARGS") == [AWKWARD]
    assert printed(result.stderr, "ENV") == [value]


def test_each_replica_knows_its_place(train, place, gates):
    train.write("show.py", f"import json, os; print('ENV', json.dumps(dict(os.environ))); os.system({gates.wait()!r})")
    process = train.start("submit", "who", "--nodes=3", "--script=show.py", "--stream-logs")
    process.read_until("] ENV ", count=3)
    gates.open()
    found = sorted(printed(process.finish(), "ENV"), key=lambda env: env["TRAIN_RANK"])
    places = [("chief", "0", "0"), ("worker", "0", "1"), ("worker", "1", "2")]
    assert [(env["TRAIN_ROLE"], env["TRAIN_INDEX"], env["TRAIN_RANK"]) for env in found] == places
    assert len({(env["MASTER_ADDR"], env["MASTER_PORT"]) for env in found}) == 1
    for env in found:
        assert (env["TRAIN_JOB_NAME"], env["TRAIN_WORLD_SIZE"], env["WORLD_SIZE"], env["RANK"]) == (
            "who",
            "3",
            "3",
            env["TRAIN_RANK"],
        )
        config = json.loads(env["TF_CONFIG"])
        assert config["task"] == {"type": env["TRAIN_ROLE"], "index": int(env["TRAIN_INDEX"])}
        assert {role: len(hosts) for role, hosts in config["cluster"].items()} == {"chief": 1, "worker": 2}


def test_a_repeat_attaches_and_another_job_is_refused(train, place):
    first = train.json("submit", "same", *SLEEP)
    again = train("--format=json", "submit", "same", *SLEEP)
    assert "attached" in again.stderr
    assert json.loads(again.stdout)["nativeId"] == first["nativeId"]
    for rule in ("attach", "retry", "replace"):
        assert "another job" in train.refused("submit", "same", *SLEEP, "--env=A=1", "--if-exists", rule, code=3)
    assert len(train.json("list")) == 1
    train("delete", "same")
    assert train.json("list") == []
    assert train.json("submit", "same", "--shell=true", "--wait")["state"] == "SUCCEEDED"


def test_an_ended_job_keeps_its_name_unless_asked(train, place):
    job = ["submit", "once", "--shell=true", "--wait"]
    train(*job)
    assert "already run" in train.refused(*job, code=3)
    assert "attached" in train(*job, "--if-exists=retry").stderr
    assert "replacing" in train(*job, "--if-exists=replace").stderr
    assert len(train.json("list")) == 1


def test_logs_are_kept_for_each_replica(train, place, gates):
    # On some backends the job ends with its chief, so the chief goes last.
    program = f'for n in 1 2 3; do echo "line $n of $TRAIN_ROLE"; done; [ $RANK = 1 ] || {gates.wait()}'
    train("submit", "talk", "--nodes=2", "--framework=pytorch", "--shell", program)
    eventually(lambda: "line 3 of worker" in train("logs", "talk").stdout)
    if place.shows_replica_ends:
        eventually(lambda: train.json("status", "talk")["replicas"][1]["state"] == "SUCCEEDED")
    gates.open()
    train("wait", "talk")
    lines = train("logs", "talk").stdout.splitlines()
    for role in ("chief", "worker"):
        assert [line for line in lines if line.startswith(f"[{role}-0] line")] == [
            f"[{role}-0] line {n} of {role}" for n in (1, 2, 3)
        ]
    assert train("logs", "talk", "--replica=worker-0", "--tail=1").stdout == "line 3 of worker\n"
    assert "no replica worker-5" in train.refused("logs", "talk", "--replica=worker-5")


def test_one_failing_worker_fails_the_job(train, place, gates):
    program = gates.wait_for_all(3) + '; [ "$TRAIN_RANK" = 2 ] || exec sleep 300; echo last words; exit 7'
    result = train("--format=json", "submit", "bad", "--nodes=3", "--shell", program, "--wait", code=1)
    job = json.loads(result.stdout)
    assert job["state"] == "FAILED"
    assert "worker-1 exited with code 7" in result.stderr
    assert "last words" in result.stderr
    assert [replica["exitCode"] for replica in job["replicas"]] == [None, None, 7]
    assert train.state("bad") == "FAILED"
    assert "last words" in train("logs", "bad").stdout
    train("wait", "bad", code=1)


def test_cancel_stops_the_job_and_keeps_its_record(train, place):
    train("submit", "long", "--nodes=2", *SLEEP)
    eventually(lambda: train.state("long") == "RUNNING")
    if not place.can_cancel:
        assert "train delete" in train.refused("cancel", "long")
        return
    train("cancel", "long")
    assert train.json("wait", "long", code=5)["state"] == "CANCELLED"
    assert "already ended" in train("cancel", "long").stderr
    assert [job["state"] for job in train.json("list")] == ["CANCELLED"]


def test_a_missing_job_is_exit_3(train, place):
    for command in ("status", "logs", "wait", "cancel", "delete"):
        assert "no job nothing" in train.refused(command, "nothing", code=3)
    for command in ("cancel", "delete"):
        train(command, "nothing", "--ignore-missing")


def test_bad_credentials_are_exit_3(train, place):
    if not place.spoil_login:
        # With no login of its own, the backend must neither use nor show those of the clouds.
        train.env.update(dict.fromkeys(CLOUD_CREDENTIALS, "wrong-credential"))
        assert train.json("list") == []
        result = train("submit", "x", "--shell=echo ran", "--stream-logs", "--verbosity=debug")
        assert "ran" in result.stderr.splitlines()
        assert "wrong-credential" not in result.stdout + result.stderr
        assert [(job["name"], job["state"]) for job in train.json("list")] == [("x", "SUCCEEDED")]
        return
    place.spoil_login()
    for words in (["list"], ["submit", "x", "--shell=true"]):
        assert "wrong-credential" not in train.refused(*words, "--verbosity=debug", code=3)


def test_secrets_reach_the_job_and_no_output(train, place):
    train.env["TOKEN"] = "very-secret-value"
    job = ["submit", "hush", "--secret=TOKEN", "--shell", 'echo "length ${#TOKEN}: $TOKEN"', "--verbosity=debug"]
    if not place.takes_secrets:
        assert "--secret" in train.refused(*job)
        return
    results = [
        train(*job, "--dry-run"),
        train(*job, "--dry-run=spec"),
        train(*job, "--stream-logs"),
        train("status", "hush", "-o", "yaml"),
    ]
    assert "length 17: ***" in results[2].stderr
    for result in results:
        assert "very-secret-value" not in result.stdout + result.stderr
        assert "dmVyeS1zZWNyZXQtdmFsdWU" not in result.stdout + result.stderr


def test_a_dry_run_is_repeatable_and_creates_nothing(train, place):
    job = ["submit", "dry", "--nodes=2", *example("stdlib"), "--dry-run"]
    assert train(*job).stdout == train(*job).stdout != ""
    assert train.json("list") == []


def test_a_signature_in_an_argument_is_never_shown(train, place):
    result = train(
        "submit", "--dry-run", "--shell=x", "--", "https://a.blob.core.windows.net/c/x?sv=1&sig=top%2Bsecret"
    )
    assert "Bsecret" not in result.stdout + result.stderr


def test_a_rerun_has_the_same_code_and_one_more_argument_until_the_code_is_gone(train, place):
    train.write("project/show.py", PRINT_ARGS + "; print('DATA', json.dumps(open('data $1.txt').read()))")
    train.write("project/data $1.txt", "é\n")
    job = ["--source", train.cwd / "project", "--script", train.cwd / "project/show.py"]
    train("submit", "first", *job, "--wait", "--", *AWKWARD)
    shutil.rmtree(train.cwd / "project")

    result = train("--format=json", "rerun", "first", "--stream-logs", "--", "--lr", "0.3")
    assert printed(result.stderr, "ARGS") == [[*AWKWARD, "--lr", "0.3"]]
    assert printed(result.stderr, "DATA") == ["é\n"]
    second = json.loads(result.stdout)["name"]
    assert second.startswith("first-")
    assert train("rerun", second, "--dry-run=files").stdout == "data $1.txt\nshow.py\n"

    place.lose_code()
    assert "the code of job first is gone" in train.refused("rerun", "first", code=3)
    assert len(train.json("list")) == 2


def test_the_record_is_that_of_the_first_submit(train, place):
    job = ["submit", "kept", *SLEEP, "--env=A=b", "--job-dir", place.job_dir]
    train(*job, env={"TRAIN_SUBMITTER": "ada"})
    assert "attached" in train(*job, env={"TRAIN_SUBMITTER": "bob"}).stderr
    status = train.json("status", "kept")
    assert (status["submitter"], status["jobDir"]) == ("ada", place.job_dir)
    assert status["spec"] == train.spec(*job[1:])
    assert not status.get("git")
    assert [listed["submitter"] for listed in train.json("list")] == ["ada"]
