"""What is sent, and how a replica receives it."""

import base64
import hashlib
import io
import os
import random
import shutil
import subprocess
import tarfile

import pytest

from support.cli import AWKWARD, PRINT_ARGS, TIMEOUT, printed
from support.examples import GCLOUD_CASES

ON_BOTH = pytest.mark.parametrize("where", ["local", pytest.param("kube", marks=pytest.mark.cluster)])
NOT_ROOT = "securityContext: {runAsUser: 12345, runAsGroup: 12345, runAsNonRoot: true}\ncontainers: [{securityContext: {readOnlyRootFilesystem: true}}]"


def files(train, *flags):
    return train("submit", "--dry-run=files", "--module-name=m", *flags).stdout.splitlines()


def archive(train, *flags):
    objects = train.render("--backend=kubernetes", "--image=i", "--module-name=m", *flags)
    return b"".join(base64.b64decode(part) for item in objects for part in item.get("binaryData", {}).values())


def test_a_folder_leaves_out_what_is_ignored_or_private(train):
    for path in (
        "a.py",
        "data/big",
        "sub/b.log",
        "sub/keep.log",
        ".git/HEAD",
        ".env",
        ".env.example",
        "id_rsa",
        "venv/pyvenv.cfg",
        "venv/x.py",
    ):
        train.write(path, "x")
    train.write(".gitignore", "data/\n*.log\n")
    train.write(".trainignore", "!keep.log\n!.env.example\n.*ignore\n")
    assert files(train, "--source=.") == [".env.example", "a.py", "sub/keep.log"]
    assert "big" in files(train, "--source=.", "--file=data/big")


def test_a_package_takes_its_sub_packages_and_with_a_project_its_siblings(train):
    for path in (
        "trainer/__init__.py",
        "trainer/sub/__init__.py",
        "trainer/vocab.txt",
        "util/__init__.py",
        "datasets/x.csv",
    ):
        train.write(path, "")
    package = ["trainer/__init__.py", "trainer/sub/__init__.py", "trainer/vocab.txt"]
    assert files(train, "--package-path=trainer") == package
    train.write("setup.py", "")
    assert files(train, "--package-path=trainer/") == ["setup.py", *package, "util/__init__.py"]


def test_the_archive_depends_only_on_names_and_contents(train):
    train.write("one/b.py", "b")
    train.write("one/a/c.py", "c")
    first = archive(train, "--source=one")
    shutil.copytree(train.cwd / "one", train.cwd / "two")
    os.utime(train.cwd / "two/b.py", (1, 1))
    (train.cwd / "two/b.py").chmod(0o600)
    assert archive(train, "--source=two") == first
    with tarfile.open(fileobj=io.BytesIO(first)) as tar:
        assert tar.getnames() == ["a/c.py", "b.py"]
    train.write("two/b.py", "changed")
    assert archive(train, "--source=two") != first


@ON_BOTH
def test_seven_mib_and_awkward_arguments_reach_a_user_who_is_not_root(train, request, where):
    request.getfixturevalue(where)
    data = random.Random(0).randbytes(7 << 20)
    train.write("src/blob", data)
    train.write(
        "src/run.py",
        PRINT_ARGS
        + "\nimport hashlib, os\nprint(hashlib.sha256(open('blob', 'rb').read()).hexdigest(), 'uid', os.getuid())",
    )
    flags = ["submit", "big", "--source=src", "--script=src/run.py", "--stream-logs"]
    if where == "kube":
        assert "--inline-code-limit" in train.refused(*flags)
        flags += ["--inline-code-limit=8Mi", "--overlay", train.write("overlay.yaml", NOT_ROOT)]
    output = train(*flags, "--", *AWKWARD).stderr
    assert printed(output, "ARGS") == [AWKWARD]
    assert f"{hashlib.sha256(data).hexdigest()} uid {12345 if where == 'kube' else os.getuid()}" in output


@ON_BOTH
def test_three_packages_install_with_no_network(train, request, where):
    request.getfixturevalue(where)
    packages = "dist/object_detection-0.1.tar.gz,slim/dist/slim-0.1.tar.gz,coco/pycocotools-2.0.tar.gz"
    flags = ["--overlay", train.write("overlay.yaml", NOT_ROOT)] if where == "kube" else []
    train(
        "submit",
        "od",
        "--packages",
        packages,
        "--module-name=object_detection.model_main",
        "--wait",
        *flags,
        cwd=GCLOUD_CASES / "01-object-detection",
    )
    assert train("logs", "od").stdout.count("installing") == 3


def test_a_project_is_installed_for_the_job_and_not_for_the_user(local):
    local.write(
        "setup.py", "from setuptools import setup\nsetup(name='only-for-job', version='3', packages=['trainer'])"
    )
    local.write("trainer/__init__.py", "")
    local.write("trainer/task.py", "from importlib.metadata import version\nprint('version', version('only-for-job'))")
    assert (
        "version 3" in local("submit", "--package-path=trainer", "--module-name=trainer.task", "--stream-logs").stderr
    )
    probe = "from importlib.metadata import version; version('only-for-job')"
    assert (
        subprocess.run(
            ["python3", "-c", probe], env=local.env, cwd="/", capture_output=True, timeout=TIMEOUT
        ).returncode
        == 1
    )


@pytest.mark.parametrize("shell", ["dash", "bash", "busybox sh"])
def test_the_launcher_runs_in_any_posix_shell_and_checks_the_code(train, shell):
    train.write("src/show.py", PRINT_ARGS + "; import os; print(os.environ['TF_CONFIG']); sys.exit(9)")
    code = train.write("code.tar.gz", archive(train, "--source=src"))
    objects = train.render("--backend=kubernetes", "--image=i", "--source=src", "--script=src/show.py")
    launcher = train.write("launcher.sh", next(item["data"]["launcher.sh"] for item in objects if "data" in item))

    def launch(digest):
        options = [
            "--roles",
            "chief:1,worker:2",
            "--rank",
            "2",
            "--hosts",
            "a:1,b:2,c:3",
            "--work",
            train.cwd / "w",
            "--code",
            code,
            "--digest",
            digest,
        ]
        command = [*shell.split(), launcher, *options, "--", "python3", "show.py", *AWKWARD]
        return subprocess.run(command, env=train.env, capture_output=True, text=True, timeout=TIMEOUT)

    result = launch(hashlib.sha256(code.read_bytes()).hexdigest())
    assert result.returncode == 9
    assert printed(result.stdout, "ARGS") == [AWKWARD]
    assert '{"cluster":{"chief":["a:1"],"worker":["b:2","c:3"]},"task":{"type":"worker","index":1}' in result.stdout
    assert "damaged" in launch("0" * 64).stderr
