"""`wait`, `cancel` and `delete` with several names or a filter, and `list --mine`."""

import pytest

from support.places import PLACES

SLEEP = "--shell=sleep 300"


@pytest.fixture(params=PLACES)
def place(request):
    with request.param(request) as chosen:
        yield chosen


def states(jobs):
    return {job["name"]: job["state"] for job in jobs}


def test_a_group_of_jobs_is_awaited_cancelled_and_deleted(train, place):
    train("submit", "good", "--shell=true", "--labels=sweep=a")
    train("submit", "bad", "--shell=exit 7", "--labels=sweep=a")
    train("submit", "slow", SLEEP, "--labels=sweep=b")
    train("submit", "theirs", SLEEP, "--labels=sweep=b", env={"TRAIN_SUBMITTER": "someone-else"})

    assert states(train.json("wait", "--filter=labels.sweep=a", code=1)) == {"good": "SUCCEEDED", "bad": "FAILED"}
    assert set(states(train.json("list", "--mine"))) == {"good", "bad", "slow"}
    assert "someone-else" in train("list").stdout

    if place.can_cancel:
        assert states(train.json("cancel", "--mine", "--filter=labels.sweep=b", "--wait")) == {"slow": "CANCELLED"}
        train("wait", "good", "slow", code=5)
    train("delete", "good", "bad", "slow")
    assert states(train.json("list"))["theirs"] in ("QUEUED", "PREPARING", "RUNNING")
    train("delete", "--filter=name=theirs")
    assert train.json("list") == []


def test_numbers_are_sorted_as_numbers(local):
    for name, epochs in {"e9": "9", "e100": "100", "half": "9.5", "e10": "10"}.items():
        local("submit", name, "--shell=true", f"--labels=epochs={epochs}", "--wait")
    assert list(states(local.json("list", "--sort-by=labels.epochs"))) == ["e9", "half", "e10", "e100"]
    assert list(states(local.json("list", "--sort-by=~labels.epochs", "--limit=1"))) == ["e100"]


def test_a_missing_name_does_not_keep_the_others_from_being_cancelled(train, local):
    for name in "ab":
        train("submit", name, SLEEP)
    assert "there is no job nosuch" in train.refused("wait", "a", "nosuch", code=3)

    result = train("cancel", "a", "nosuch", "b", "a", "--wait", code=3)
    assert result.stderr.splitlines()[-1] == "error: could not cancel nosuch"
    assert states(train.json("list")) == {"a": "CANCELLED", "b": "CANCELLED"}
    train("delete", "a", "nosuch", "b", "--ignore-missing")
    assert train.json("list") == []


def test_cancel_on_exit_reaches_the_jobs_after_a_missing_name(train, local):
    for name in "ab":
        train("submit", name, SLEEP)
    train("wait", "a", "nosuch", "b", "--cancel-on-exit", code=3)
    assert states(train.json("wait", "a", "b", code=5)) == {"a": "CANCELLED", "b": "CANCELLED"}


@pytest.mark.parametrize("field", ["git.branch", "spec.image", "replicas.node"])
def test_a_filter_on_a_field_that_a_listing_lacks_deletes_nothing(train, local, field):
    train("submit", "a", "--shell=true", "--wait")
    assert field.split(".")[0] in train.refused("delete", f"--filter=NOT {field}=x")
    assert states(train.json("list")) == {"a": "SUCCEEDED"}


@pytest.mark.parametrize("cancels", [False, True])
def test_a_wait_for_several_that_times_out(train, local, cancels):
    train("submit", "done", "--shell=true", "--wait")
    for name in "ab":
        train("submit", name, SLEEP)
    result = train("wait", "done", "a", "b", "--timeout=2s", *["--cancel-on-exit"] * cancels, code=124)
    assert "before a, b had ended" in result.stderr
    if cancels:
        assert states(train.json("wait", "a", "b", code=5)) == {"a": "CANCELLED", "b": "CANCELLED"}
    else:
        assert "still running: a, b" in result.stderr
        assert train.state("a") == "RUNNING"


def test_no_slip_deletes_every_job(train, local):
    train("submit", "kept", "--shell=true", "--wait")
    train.write(
        "../home/.config/train/config.yaml",
        "apiVersion: train/v1\ntargets: {wide: {backend: local, filter: name=kept}}",
    )
    for words, complaint in [
        ([], "NAME is missing"),
        (["--target=wide"], "NAME is missing"),
        (["--filter", " "], "is a shell variable unset?"),
        (["--no-mine"], "NAME is missing"),
        (["kept", "--filter=state=FAILED"], "give only one of the two"),
        (["--filter=stat=SUCCEEDED"], "state"),
        (["kept", ""], "name"),
    ]:
        assert complaint in train.refused("delete", *words), words
    assert "no job matches" in train("delete", "--filter=state=FAILED").stderr
    assert "no job matches" in train.refused("wait", "--filter=state=FAILED", code=3)
    assert train.state("kept") == "SUCCEEDED"
