"""`train run` and `train init`, in projects as people keep them."""

import json
import re
import shutil
import signal

import pytest
import yaml

from support.cli import AWKWARD, PRINT_ARGS, ROOT, assert_learned, printed
from support.projects import git

PYPROJECT = """\
[build-system]
requires = ["setuptools"]
build-backend = "setuptools.build_meta"

[project]
name = "demo"
version = "1.0"

[project.scripts]
demo-fit = "demo.cli:main"
"""
CLI = """\
import json, os, sys
from importlib.metadata import version

def main():
    with open(sys.argv[1] if sys.argv[1:] else "configs/base.json") as config:
        print("SEEN", json.dumps([int(os.environ["TRAIN_RANK"]), version("demo"), json.load(config)]))
"""
LOCAL_AND_PODS = pytest.mark.parametrize("where", ["local", pytest.param("kube", marks=pytest.mark.cluster)])


def write_src_project(train):
    train.write("pyproject.toml", PYPROJECT)
    train.write("src/demo/__init__.py", "")
    train.write("src/demo/cli.py", CLI)
    train.write("configs/base.json", '{"lr": 0.1}')
    for script in ("train.py", "experiments/sweep.py"):
        train.write(script, "from demo.cli import main\nmain()\n")
    git(train, "init")
    git(train, "add", ".")


def write_jobs(train, **jobs):
    train.write(".train.yaml", yaml.safe_dump({"apiVersion": "train/v1", "jobs": jobs}))


def submitted_name(messages):
    return re.search(r"submitted job (\S+)", messages)[1]


def sent_files(train, *words, **options):
    return train("run", "--dry-run=files", *words, **options).stdout.splitlines()


@LOCAL_AND_PODS
@pytest.mark.parametrize(
    ("folder", "words"),
    [
        (".", ["--", "python", "train.py"]),
        (".", ["--", "demo-fit"]),
        ("experiments", ["--", "python", "sweep.py", "../configs/base.json"]),
        ("experiments", ["sweep.py", "--", "../configs/base.json"]),
    ],
    ids=["root", "entry point", "subfolder", "script in a subfolder"],
)
def test_a_src_project_runs_at_the_first_try(train, request, where, folder, words):
    request.getfixturevalue(where)
    write_src_project(train)
    result = train("run", "--nodes=2", "--success=all", *words, cwd=train.cwd / folder)
    assert sorted(printed(result.stdout, "SEEN")) == [[rank, "1.0", {"lr": 0.1}] for rank in (0, 1)]


def test_stdout_has_only_the_logs_and_the_exit_code_is_the_result(local):
    local.write("fit.py", PRINT_ARGS)
    assert local("run", "fit.py", "--", *AWKWARD).stdout == f"ARGS {json.dumps(AWKWARD)}\n"

    failed = local("run", "--", "sh", "-c", "echo before; exit 7", code=1)
    assert failed.stdout == "before\n"
    assert "code 7" in failed.stderr

    with_record = local("run", "fit.py", "--format=json")
    assert json.loads(with_record.stdout)["state"] == "SUCCEEDED"
    assert "ARGS []" in with_record.stderr
    assert "ARGS" not in local("run", "fit.py", "--no-stream-logs").stdout


def test_each_run_is_a_new_job_but_a_dry_run_never_changes(local):
    local.write("Fit_It.py", "")
    names = {submitted_name(local("run", "Fit_It.py").stderr) for _ in range(2)}
    assert [bool(re.fullmatch("fit-it-[0-9a-f]{8}", name)) for name in names] == [True, True]
    assert submitted_name(local("run", "Fit_It.py", "--name=mine").stderr) == "mine"

    dry_run = ["run", "Fit_It.py", "--dry-run", "--backend=kubernetes", "--image=i"]
    assert local(*dry_run).stdout == local(*dry_run).stdout


def test_async_returns_at_once(local):
    write_jobs(local, nap={"shell": "sleep 300"}, detached={"shell": "sleep 300", "async": True})
    for words in (["nap", "--async"], ["nap", "--no-wait"], ["detached"]):
        name = yaml.safe_load(local("run", *words).stdout)["jobId"]
        assert local.state(name) in ("QUEUED", "PREPARING", "RUNNING")
    assert "cannot be combined" in local.refused("run", "nap", "--async", "--wait")


def test_ctrl_c_leaves_the_job_running_and_the_printed_command_cancels_it(train):
    write_jobs(train, nap={"shell": "sleep 300", "backend": "local"})
    process = train.start("run", "nap")
    process.read_until("is RUNNING")
    process.send_signal(signal.SIGINT)
    messages = process.finish(130)

    status = ["status", submitted_name(messages), "--backend=local"]
    assert train.json(*status)["state"] == "RUNNING"
    train(*re.search("`train (cancel .*?)`", messages)[1].split(), "--wait")
    assert train.json(*status)["state"] == "CANCELLED"


def test_without_a_backend_it_says_what_to_type(train):
    message = train.refused("run", "--", "true")
    assert "--backend local" in message
    assert "train init" in message


def test_a_job_starts_in_the_folder_of_its_file_and_gets_more_arguments(local):
    git(local, "init")
    local.write("args.py", PRINT_ARGS)
    local.write("deep/notes.txt", "")
    write_jobs(local, fit={"shell": 'python3 args.py "$@"', "args": ["--epochs", "3"]})
    result = local("run", "fit", "--", "--lr", "1", cwd=local.cwd / "deep")
    assert printed(result.stdout, "ARGS") == [["--epochs", "3", "--lr", "1"]]
    assert submitted_name(result.stderr).startswith("fit-")


def test_a_job_wins_over_a_file_of_its_name(local):
    local.write("fit", "#!/bin/sh\necho file\n")
    write_jobs(local, fit={"command": ["echo", "job"]})
    result = local("run", "fit")
    assert result.stdout == "job\n"
    assert "use ./fit" in result.stderr
    assert local("run", "./fit").stdout == "file\n"


def test_a_linked_worktree_is_a_project_of_its_own(train):
    train.write("sub/a.py", "")
    git(train, "init")
    git(train, "add", ".")
    git(train, "commit", "-mfirst")
    git(train, "worktree", "add", "trees/b")
    train.write("trees/b/new.py", "")
    assert sent_files(train, "a.py", cwd=train.cwd / "trees/b/sub") == ["new.py", "sub/a.py"]


def test_outside_git_a_subfolder_finds_the_project_and_its_jobs_again(train):
    train.write("sub/train.py", "print('ran')")
    train("init")
    result = train("run", "train", cwd=train.cwd / "sub")
    assert result.stdout == "ran\n"
    assert train.json("status", submitted_name(result.stderr), cwd=train.cwd / "sub")["state"] == "SUCCEEDED"
    offered = train("completion", "bash", "--", "status", "", cwd=train.cwd / "sub").stdout.split()
    assert offered == [submitted_name(result.stderr)]
    assert "no backend" in train.refused("submit", "--shell=true", cwd=train.cwd / "sub")


def test_a_home_folder_is_not_sent_by_accident(local):
    for path in ("a.py", "diary.txt", ".git/HEAD", "work/b.py"):
        local.write(f"../home/{path}", "")
    assert sent_files(local, "a.py", cwd=local.home) == ["a.py"]
    assert sent_files(local, "--", "ls", cwd=local.home / "work") == ["b.py"]
    assert "diary.txt" in sent_files(local, "--source=.", "--", "ls", cwd=local.home)
    for folder in (local.home, "/"):
        assert "--source" in local.refused("run", "--dry-run", "--", "ls", cwd=folder)
    assert "not a project" in local.refused("init", cwd=local.home)


def test_a_command_runs_in_an_empty_folder(local):
    assert local("run", "--", "echo", "hello").stdout == "hello\n"


def test_a_script_outside_the_project_is_sent_with_it(local):
    local.write("sub/data.txt", "read")
    git(local, "init")
    script = local.write("../other/look.py", "print(open('data.txt').read())")
    result = local("run", script, cwd=local.cwd / "sub")
    assert result.stdout == "read\n"
    assert "outside the project" in result.stderr


def test_a_printed_job_file_runs_the_same_job(local):
    git(local, "init")
    local.write("sub/a.py", "")
    run = ["run", "--name=n", "--dry-run"]
    file = local.write("../job.yaml", local(*run, "--dry-run=spec", "a.py", cwd=local.cwd / "sub").stdout)
    assert local(*run, file, cwd=local.cwd / "sub").stdout == local(*run, "a.py", cwd=local.cwd / "sub").stdout
    assert local(*run, "-", stdin=file.read_text(), cwd=local.cwd / "sub").stdout


@pytest.mark.parametrize(
    "settings",
    [
        {"script": "../outside.py"},
        {"script": "link/outside.py"},
        {"source": ".."},
        {"env-file": "~/.env"},
        {"work-dir": ".."},
        {"secret": "TOKEN"},
        {"config": "job.yaml"},
        {"python": "./python"},
        {"kubeconfig": "k"},
        {"account": "a@example.com"},
        {"arm-endpoint": "http://127.0.0.1"},
        {"show-secrets": True},
        {"verbosity": "none"},
        {"no-user-output-enabled": True},
        {"format": "none"},
    ],
    ids=str,
)
def test_a_job_says_what_runs_and_no_more(local, settings):
    (local.cwd / "link").symlink_to(local.home)
    write_jobs(local, bad={"module-name": "m", **settings}, good={"shell": "true", "setup": "true"})
    assert re.search(r"\.train\.yaml:\d+: .* may not set", local.refused("run", "bad", "--dry-run"))
    local("run", "good", "--dry-run")


def test_what_init_writes_works_at_once(train):
    write_src_project(train)
    assert "train run" in train("init", cwd=train.cwd / "experiments").stderr
    text = (train.cwd / ".train.yaml").read_text()
    assert yaml.safe_load(text)["jobs"] == {"demo-fit": {"command": ["demo-fit"]}, "train": {"script": "train.py"}}
    for job in ("train", "demo-fit"):
        assert printed(train("run", job).stdout, "SEEN") == [[0, "1.0", {"lr": 0.1}]]

    assert "already exists" in train.refused("init")
    train("target", "add", "local", "--env=A=1")
    assert (train.cwd / ".train.yaml").read_text() == text


def test_init_runs_a_package_as_a_module(train):
    shutil.copytree(ROOT / "examples/stdlib/trainer", train.cwd / "trainer")
    train("init")
    assert_learned(train("run", "task", "--nodes=2").stdout, 2)


def test_init_with_nothing_to_find_still_gives_a_target(train):
    assert "no jobs" in train("init").stderr
    assert train("run", "--", "echo", "hello").stdout == "hello\n"


def test_init_keeps_the_users_default_target(train):
    train("target", "add", "lab", "--backend=kubernetes", "--image=i")
    train("target", "use", "lab")
    assert "lab stays the default" in train("init").stderr
    assert "kind: Job" in train("run", "--dry-run", "--", "true").stdout


def test_init_does_not_write_through_a_link(train):
    (train.cwd / ".train.yaml").symlink_to(train.home / "absent")
    assert "already exists" in train.refused("init")
    assert not (train.home / "absent").exists()
