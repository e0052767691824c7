"""Projects as people really keep them arrive whole."""

import subprocess

import pytest


def git(train, *words):
    subprocess.run(["git", *words], cwd=train.cwd, env=train.env, check=True, capture_output=True)


def test_git_decides_what_git_ignores(train):
    for path in ("a.py", "data/tracked.csv", "data/deep/tracked.csv", "data/big.csv", "kept.log", "b.log", "notes.txt"):
        train.write(path, "x")
    train.write(".gitignore", "data/\n*.log\n.env\n")
    train.write(".env", "KEY=1")
    git(train, "init")
    git(train, "add", "--force", "data/tracked.csv", "data/deep", "kept.log", ".env")
    train.write(".git/info/exclude", "notes.txt\n")

    listing = ["submit", "--dry-run=files", "--module-name=m", "--source=."]
    tracked_data = ["deep/tracked.csv", "tracked.csv"]
    expected = [".gitignore", "a.py", *(f"data/{name}" for name in tracked_data), "kept.log"]
    assert train(*listing).stdout.splitlines() == expected
    assert "cannot ask git" in train(*listing, env={"PATH": "/nonexistent"}).stderr


@pytest.mark.parametrize("where", ["local", pytest.param("kube", marks=pytest.mark.cluster)])
def test_a_job_can_save_into_a_folder_that_was_empty(train, request, where):
    request.getfixturevalue(where)
    train.write("fit.sh", "echo weights > saved/best/model && cat saved/best/model")
    (train.cwd / "saved/best").mkdir(parents=True)
    assert "weights" in train("submit", "j", "--source=.", "--script=fit.sh", "--stream-logs").stderr


def test_an_empty_folder_above_the_job_dir_does_not_make_the_next_submit_another_job(local):
    local.write("fit.sh", 'mkdir -p "$TRAIN_JOB_DIR"; date > "$TRAIN_JOB_DIR/model"')
    (local.cwd / "runs").mkdir()
    job = ["submit", "j", "--source=.", "--script=fit.sh", "--job-dir=runs/first", "--if-exists=retry", "--wait"]
    local(*job)
    assert "attached to it" in local(*job).stderr
