"""local --container, with Podman. The tests that use `anywhere`, and test_conformance.py, run there too."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import AWKWARD, PRINT_ARGS, ROOT, Train, assert_learned, eventually, example, printed
from support.podman import NOBODY, OWN_IMAGE, PYTHON_IMAGE, Podman

real = pytest.mark.podman
IN_BUSYBOX = ["--image", OWN_IMAGE]
# It ignores SIGTERM, and leaves a child in a session of its own.
STUBBORN = "trap '' TERM; setsid sleep 30{0} & echo started; sleep 30{0}"


def job_folder(train):
    return train.home / ".local/state/train/jobs/j"


def instance_of(train):
    return json.loads((job_folder(train) / "job.json").read_text())["instance"]


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1].split()[1])


def command_lines():
    return subprocess.check_output(["ps", "-eww", "-o", "args"], text=True, errors="replace")


@real
def test_the_example_trains_in_three_containers(train, podman):
    flags = ["--nodes=3", *example("stdlib"), "--job-dir=out", "--stream-logs", "--strict"]
    assert_learned(train("submit", "j", *flags).stderr, 3)
    assert list((train.cwd / "out").iterdir())
    assert podman.containers_of(instance_of(train)) == []


@real
def test_an_images_own_entrypoint_gets_its_folder_rank_and_arguments(train, podman):
    flags = [*IN_BUSYBOX, "--nodes=2", "--framework=pytorch", "--stream-logs"]
    log = train("submit", "j", *flags, "--", "--rm", "a b").stderr
    assert "[chief-0] in /app as chief-0, rank 0 of 2: --rm a b" in log
    assert "[worker-0] in /app as worker-0, rank 1 of 2: --rm a b" in log
    assert "rank 0 of 1: by default" in train("submit", "k", *IN_BUSYBOX, "--stream-logs").stderr


@real
def test_text_arrives_unchanged_and_a_secret_is_on_no_command_line(train, podman):
    program = f"{PRINT_ARGS}; import os, time; print('ENV', json.dumps(dict(os.environ))); time.sleep(300)"
    train.write("show.py", program)
    train.env.update(TOKEN=f"secret-of-{os.getpid()}", NOT_GIVEN="1")
    flags = ["--script=show.py", "--secret=TOKEN", "--env=ODD=a\n'b\"", "--env=HOME=/nowhere"]
    train("submit", "j", *flags, "--", *AWKWARD)
    log = eventually(lambda: "ENV" in (log := train("logs", "j").stdout) and log)

    assert printed(log, "ARGS") == [AWKWARD]
    [variables] = printed(log, "ENV")
    assert [variables.get(name) for name in ("TOKEN", "ODD", "HOME", "NOT_GIVEN")] == [
        "***",
        "a\n'b\"",
        "/nowhere",
        None,
    ]
    assert train.env["TOKEN"] not in command_lines()


@real
def test_mounts_are_at_their_own_paths_and_results_come_home(train, podman):
    train.write('odd, "name": here/a.txt', "data\n")
    train.write("copied/b.txt", "copy\n")
    train.write("results/.keep", "")
    mounts = ['^|^source=odd, "name": here|path=/data|read-only=true', "source=results,path=/out"]
    mounts.append("source=copied,path=/copy,mode=copy")
    shell = (
        "cat /data/a.txt /copy/b.txt >/out/run/seen; touch /data/x || echo 1 >ckpt/relative; echo 2 >/var/m/absolute"
    )
    flags = [*(f"--mount={mount}" for mount in mounts), "--save-dir=ckpt", "--save-dir=/var/m", "--job-dir=/out/run"]
    train("submit", "j", *IN_BUSYBOX, *flags, "--shell", shell, "--stream-logs", "--strict")

    train("cp", "job://j/", "back/")
    files = {
        str(path.relative_to(train.cwd / "back")): path.read_text()
        for path in (train.cwd / "back").rglob("*")
        if path.is_file()
    }
    assert files == {"seen": "data\ncopy\n", "ckpt/relative": "1\n", "m/absolute": "2\n"}
    assert (train.cwd / "results/run/seen").exists()


@real
@pytest.mark.parametrize("ending", ["failure", "cancel", "time", "supervisor", "both"])
def test_no_container_survives_its_job(train, podman, gates, ending):
    mark = str(os.getpid())
    shell = STUBBORN.format(mark)
    flags = ["--max-run-time=15s"] if ending == "time" else []
    if ending == "failure":
        shell = f'if [ "$RANK" = 1 ]; then echo started; {gates.wait()}; exit 7; fi; {shell}'
    train("submit", "j", "--nodes=2", "--grace-period=1", *flags, "--shell", shell)
    instance = instance_of(train)
    eventually(lambda: train("logs", "j").stdout.count("started") == 2)

    if ending == "failure":
        gates.open()
    elif ending == "cancel":
        assert len(podman.containers_of(instance)) == 2
        train("cancel", "j")
    elif ending in ("supervisor", "both"):
        supervisor = parent_of(train.json("status", "j")["replicas"][0]["nativeId"])
        if ending == "both":
            os.kill(parent_of(supervisor), signal.SIGKILL)
        os.kill(supervisor, signal.SIGKILL)
    if ending == "supervisor":
        # With no command of train's to help.
        eventually(lambda: not podman.containers_of(instance))

    result = train("wait", "j", code=None)
    assert train.state("j") == ("CANCELLED" if ending == "cancel" else "FAILED")
    assert ending != "failure" or "worker-0 exited with code 7" in result.stderr
    assert podman.containers_of(instance) == []
    assert f"sleep 30{mark}" not in command_lines()


@real
def test_a_stopped_program_gets_to_save_and_a_failed_one_restarts(train, podman):
    shell = """cd "$TRAIN_JOB_DIR"; mkdir once && exit 3; trap 'echo saved >last; exit' TERM; echo started; sleep 300 & wait"""
    train("submit", "j", *IN_BUSYBOX, "--job-dir=out", "--max-restarts=1", "--shell", shell)
    eventually(lambda: "\nstarted" in train("logs", "j").stdout)
    train("cancel", "j", "--wait")
    assert train.json("status", "j")["restarts"] == 1
    assert (train.cwd / "out/last").read_text() == "saved\n"


@real
def test_without_root_the_results_belong_to_the_user():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        train = Train(folder / "user")
        as_nobody = ["setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        podman = Podman(train, train.home, driver="vfs", as_user=as_nobody)
        train.env.update(XDG_RUNTIME_DIR=str(train.home))
        train.flags = [*as_nobody[1:], shutil.copy(train.binary, folder / "train")]
        train.binary = shutil.which("setpriv")
        subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", folder / "user"], check=True)
        try:
            podman.add_own_image()
            train(
                "submit",
                "j",
                "--container",
                *IN_BUSYBOX,
                "--nodes=2",
                "--success=all",
                "--job-dir=out",
                "--stream-logs",
            )
            assert [path.stat().st_uid for path in (train.cwd / "out").iterdir()] == [NOBODY] * 2
            assert podman.containers_of(instance_of(train)) == []
        finally:
            # It ends the process that holds the user's namespace.
            podman("system", "migrate", check=False)


@real
def test_gclouds_local_run_works_unchanged(train, podman):
    show = "import os; print('KEY', open(os.environ['GOOGLE_APPLICATION_CREDENTIALS']).read()); import helper"
    train.write("project/trainer/task.py", f"{PRINT_ARGS}; {show}")
    train.write("project/helper.py", "raise SystemExit(0)")
    train.write("key.json", "{}")
    command = ["ai", "custom-jobs", "local-run", f"--executor-image-uri={PYTHON_IMAGE}", "--local-package-path=project"]
    for program in ("--python-module=trainer.task", "--script=trainer/task.py"):
        result = train(*command, program, "--service-account-key-file=key.json", "--", "--lr", "0.1")
        assert result.stdout == 'ARGS ["--lr", "0.1"]\nKEY {}\n'


@real
def test_a_hand_written_pytorchjob_runs_in_its_image(train, podman):
    container = {"name": "pytorch", "image": OWN_IMAGE, "args": ["from the file"]}
    replica = {"replicas": 1, "template": {"spec": {"containers": [container]}}}
    job = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "metadata": {"name": "j"}}
    train.write(
        "job.yaml", json.dumps({**job, "spec": {"pytorchReplicaSpecs": {"Master": replica, "Worker": replica}}})
    )
    assert "rank 1 of 2: from the file" in train("submit", "--config=job.yaml", "--stream-logs").stderr


@real
def test_a_rerun_is_in_a_container_too(local, podman):
    del local.env["TRAIN_TARGET"]
    local("submit", "j", "--container", *IN_BUSYBOX, "--shell=pwd", "--wait")
    assert "/app\n" in local("rerun", "j", "--stream-logs", cwd=ROOT / "docs").stderr


@real
def test_what_goes_wrong_is_named(train, podman):
    assert "cannot pull the image localhost:1/none" in train.refused("submit", "j", "--image=localhost:1/none", code=3)
    assert train.json("list") == []
    log = train("submit", "j", *IN_BUSYBOX, "--gpu=1", "--stream-logs", code=1).stderr
    assert "nvidia.com/gpu=all" in log
    assert "podman" in train("doctor").stdout


def test_with_neither_docker_nor_podman_it_says_so(local):
    flags = ["submit", "j", "--container", *IN_BUSYBOX]
    nothing = {"PATH": str(local.home)}
    assert "needs Docker or Podman, and neither is installed" in local.refused(*flags, env=nothing)
    assert "neither is installed" in local("doctor", "--container", env=nothing, code=None).stdout
    assert f"image: {OWN_IMAGE}" in local(*flags, "--dry-run", env=nothing).stdout.replace('"', "")

    (local.home / "docker").symlink_to("/bin/false")
    assert "docker is installed, but cannot run containers" in local.refused(*flags, env=nothing, code=3)
    assert "needs an image" in local.refused("submit", "j", "--container", "--shell=true")


def test_a_path_that_the_container_will_not_see_draws_a_warning(local):
    data = local.write("data/a.csv", "")
    flags = ["submit", "j", "--container", *IN_BUSYBOX, "--dry-run"]
    assert f"the container does not see {data}" in local(*flags, "--", f"--data={data}").stderr
    assert "does not see" not in local(*flags, f"--mount=source=data,path={data.parent}", "--", data).stderr


def test_local_run_takes_gclouds_gpu_switch_and_lists(local):
    local.write("fit.py", "")
    command = ["ai", "custom-jobs", "local-run", "--executor-image-uri=img"]
    plan = local(*command, "--gpu", "--script", "fit.py", "--requirements=a==1,b", "--dry-run", "--", "--gpu").stdout
    assert all(text in plan for text in ("gpus: all", "a==1", "- b", "--gpu"))
    assert "gpus" not in local(*command, "--script=fit.py", "--dry-run").stdout
    assert "give --python-module or --script" in local.refused(*command)
    assert "only `train ai custom-jobs local-run`" in local.refused("submit", "j", "--python-module=m")
