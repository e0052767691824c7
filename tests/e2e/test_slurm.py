"""What is particular to Slurm, on a real cluster. test_conformance.py has the rest."""

import concurrent.futures
import json
import random
import re
import secrets
import shlex
import shutil
import subprocess

import pytest

from support.cli import AWKWARD, PRINT_ARGS, ROOT, assert_learned, eventually, example, printed
from support.cluster import framework_python
from support.slurm import as_admin, has_accounting, on_login_node

pytestmark = pytest.mark.slurm
SLEEP = ["--shell", "echo started; exec sleep 300"]
THROUGH_TCSH = pytest.mark.parametrize("slurm", ["noisy"], indirect=True)


def until_logged(train, text, count=1):
    eventually(lambda: train("logs", "j").stdout.count(text) >= count)


def until_forgotten(slurm):
    eventually(lambda: not slurm.jobs_in_queue(), seconds=150)


@pytest.mark.frameworks
def test_the_pytorch_example_trains_on_three_nodes(train, slurm):
    # The nodes see only the shared folder.
    python = framework_python("pytorch")
    slurm.make_folder()
    subprocess.run(["cp", "-al", python.parents[1], slurm.here(slurm.folder) / "torch"], check=True)
    flags = ["--nodes=3", "--framework=pytorch", f"--python={slurm.folder}/torch/bin/python", *example("pytorch")]
    assert_learned(train("submit", "j", *flags, "--stream-logs").stderr, 3)
    assert len({replica["node"] for replica in train.json("status", "j")["replicas"]}) == 3


@THROUGH_TCSH
def test_text_arrives_unchanged_through_tcsh_and_its_chatter(train, slurm):
    words = [*AWKWARD, "!!", "a\r\nb", "#SBATCH --nodes=9", "%j"]
    train.write("show.py", PRINT_ARGS + "; import time; time.sleep(300)")
    flags = ["--script=show.py", "--sbatch-option", 'comment=a "b" #c $d']
    assert "Quota" not in train("submit", "j", *flags, "--", *words).stderr
    until_logged(train, "ARGS")
    assert train("logs", "j").stdout == f"ARGS {json.dumps(words)}\n"
    assert slurm.jobs_in_queue("%u %D %k") == ['noisy 1 a "b" #c $d']
    assert train("exec", "j", "--", "python3", "-c", PRINT_ARGS, *words).stdout == f"ARGS {json.dumps(words)}\n"


def test_ten_equal_submits_at_once_make_one_job(train, slurm):
    with concurrent.futures.ThreadPoolExecutor(10) as pool:
        jobs = list(pool.map(lambda _: train.json("submit", "j", *SLEEP), range(10)))
    assert len(slurm.jobs_in_queue()) == 1
    assert {job["nativeId"] for job in jobs} == set(slurm.jobs_in_queue())


def test_a_lost_race_is_noticed_through_a_wrapper_that_hides_sbatchs_exit_code(train, slurm):
    slurm.install_train()
    wrappers = {
        "sbatch": 'PATH=${PATH#*:}; sbatch "$@" | cat',
        # Both submits have found the name free before either claims it.
        "mv": 'cd "${0%/*}"; echo >>arrived; until [ $(wc -l <arrived) = 2 ]; do sleep 0.1; done; /bin/mv "$@"',
    }
    for name, script in wrappers.items():
        wrapper = slurm.here(slurm.folder) / name
        wrapper.write_text(f"#!/bin/sh\n{script}\n")
        wrapper.chmod(0o755)
    submit = './train submit j --backend=slurm --slurm-dir="$PWD" --sbatch-option=hold --shell=$word >/dev/null 2>&1'
    race = f"for word in true false; do {{ {submit}; echo code $?; }} & done; wait"
    output = on_login_node("--login", f"cd '{slurm.folder}' && PATH=$PWD:$PATH && {race}")
    assert re.findall(r"code (\d+)", output).count("0") == len(slurm.jobs_in_queue()) == 1
    assert [path.name for path in slurm.job_folder("j").parent.iterdir()] == ["j"]


def test_a_submit_that_was_cut_off_is_finished_by_the_next(train, slurm):
    train("submit", "j", *SLEEP, "--sbatch-option=hold")
    (slurm.job_folder("j") / "id").unlink()
    assert [train.json("submit", "j", *SLEEP, "--sbatch-option=hold")["nativeId"]] == slurm.jobs_in_queue()


def test_jobs_are_known_after_slurm_has_forgotten_them(train, slurm):
    train("submit", "good", "--shell=echo all is well")
    train("submit", "bad", "--nodes=2", "--shell", '[ "$RANK" = 0 ] && exec sleep 300; echo last words; exit 7')
    train("submit", "j", *SLEEP)
    held = train.json("submit", "held", *SLEEP, "--sbatch-option=hold")["nativeId"]
    until_logged(train, "started")
    as_admin(f"scancel {held} {train.json('status', 'j')['nativeId']}")
    until_forgotten(slurm)

    # Of a job that never started, only accounting knows that it was cancelled.
    states = {
        "good": "SUCCEEDED",
        "bad": "FAILED",
        "j": "CANCELLED",
        "held": "CANCELLED" if has_accounting() else "FAILED",
    }
    assert {job["name"]: job["state"] for job in train.json("list")} == states
    assert "worker-0 exited with code 7" in train("status", "bad").stdout
    assert train("logs", "good").stdout == "all is well\n"
    assert "last words" in train("logs", "bad").stdout


def test_a_users_own_script_runs_with_the_real_srun(train, slurm):
    shutil.copytree(ROOT / "examples/stdlib", train.cwd, dirs_exist_ok=True)
    result = train("submit", "--config=job.sbatch", "--source=.", "--stream-logs", "--strict")
    assert_learned(result.stderr, 4)
    script = (slurm.job_folder("fit-line") / "job.sbatch").read_text()
    assert {"--nodes=2", "--ntasks-per-node=2", "--time=10:00"} <= set(
        re.findall("^#SBATCH (.*)", script, re.MULTILINE)
    )


def test_a_users_own_script_loads_modules_gets_its_signal_and_requeues_itself(train, slurm):
    script = """#!/bin/bash -eu
#SBATCH -J j -N 2 --signal=B:ALRM@60
module load null
echo "has $LOADEDMODULES on $SLURM_JOB_NUM_NODES"
[[ -z ${SLURM_RESTART_COUNT:-} ]] || exit 0
trap 'scontrol requeue "$SLURM_JOB_ID"; exit 0' ALRM
echo waiting
sleep 300 & wait
"""
    train.write("job.sbatch", script)
    job = train.json("submit", "--config=job.sbatch", "--nodes=1")["nativeId"]
    until_logged(train, "waiting")
    as_admin(f"scancel --batch --signal=ALRM {job}")
    assert train.json("wait", "j")["restarts"] == 1
    assert train("logs", "j").stdout.count("has null on 1") == 2


def test_a_job_of_another_cluster_with_the_same_home_is_left_alone(train, slurm):
    job = train.json("submit", "j", *SLEEP)["nativeId"]
    until_logged(train, "started")
    folder = slurm.job_folder("j")
    assert (folder / "cluster").read_text() == "lab\n"

    (folder / "cluster").write_text("other\n")
    (folder / "id").write_text("999999\n")
    assert "it is on the cluster other" in train("status", "j").stdout
    assert "is on the cluster other, and this is lab" in train.refused("cancel", "j", code=3)

    (folder / "cluster").write_text("lab\n")
    (folder / "id").write_text(f"{job}\n")
    assert train("status", "j", "--format=value(state,nativeId)").stdout == f"RUNNING\t{job}\n"


def test_each_role_gets_its_own_memory_and_the_timer_ends_with_the_job(train, slurm):
    roles = {"chief": {}, "worker": {"memory": "3Gi", "cpu": 2}}
    shell = '[ "$RANK" = 0 ] || scontrol show steps'
    train.write("job.yaml", json.dumps({"apiVersion": "train/v1", "name": "j", "shell": shell, "roles": roles}))
    log = train("submit", "--config=job.yaml", "--success=all", "--max-run-time=54321s", "--stream-logs").stderr
    assert "TRES=cpu=2,mem=3G,node=1" in log
    eventually(lambda: "sleep 54321" not in as_admin("ps -eo args"))


def test_roles_of_two_sizes_are_one_heterogeneous_job(train, slurm):
    roles = {
        "chief": {"accelerator": {"type": "t4", "count": 1}},
        "worker": {"replicas": 2, "accelerator": {"type": "a100", "count": 2}, "cpu": 2},
    }
    shell = 'echo SEES "[$RANK, \\"$(hostname)\\", \\"$MASTER_ADDR\\", \\"$CUDA_VISIBLE_DEVICES\\"]"; exec sleep 300'
    train.write("job.yaml", json.dumps({"apiVersion": "train/v1", "name": "j", "shell": shell, "roles": roles}))
    train("submit", "--config=job.yaml")
    until_logged(train, "SEES", 3)
    seen = sorted(printed(train("logs", "j").stdout, "SEES"))
    assert seen[0] == [0, "node4", "node4", "0"]
    assert [row[2:] for row in seen[1:]] == [["node4", "0,1"]] * 2
    assert len(slurm.jobs_in_queue()) == 2
    assert train("exec", "j", "--replica=worker-1", "--", "hostname").stdout.strip() == seen[2][1]
    train("cancel", "j", "--wait")
    assert train.state("j") == "CANCELLED"


def test_what_the_cluster_does_not_have_is_refused_and_leaves_nothing(train, slurm):
    assert "it has a100, t4" in train.refused("submit", "j", *SLEEP, "--gpu=h100:1", code=3)
    assert "so the job gets its a100" in train("submit", "j", *SLEEP, "--gpu=a100-80gb:1", "--dry-run=server").stderr
    for mode in ([], ["--dry-run=server"]):
        assert "nvalid partition" in train.refused("submit", "j", *SLEEP, "--partition=none", *mode, code=3)
    assert train("submit", "j", *SLEEP, "--dry-run=server").stdout.startswith("#!/bin/sh\n#SBATCH")
    assert train.json("list") == slurm.jobs_in_queue() == []


def test_a_folder_that_cannot_be_written_is_named_and_no_job_is_submitted(train, slurm):
    message = train.refused("submit", "j", *SLEEP, "--slurm-dir=/etc/x", code=3)
    assert message.endswith("Permission denied\n")
    assert "/etc/x" not in as_admin("squeue --noheader --states=all --format=%Z")


def test_a_job_that_waits_says_why(train, slurm):
    train("submit", "j", *SLEEP, "--partition=short", "--max-run-time=1h")
    eventually(lambda: "more time than its partition allows" in train("status", "j").stdout)
    train("cancel", "j", "--wait")
    assert train.state("j") == "CANCELLED"


@THROUGH_TCSH
def test_no_other_user_can_read_a_secret(train, slurm):
    secret = f"it's {random.getrandbits(64)}"
    train("submit", "j", "--secret=TOKEN", "--shell", 'echo "got ${#TOKEN}"; exec sleep 300', env={"TOKEN": secret})
    until_logged(train, f"got {len(secret)}")
    as_admin(f"chmod 755 ~noisy '{slurm.folder}'")

    digits = secret.split()[1]
    everywhere = "ps -eo args; scontrol show jobs; sacct --allusers -P -o ALL; cat /run/lab/spool/*/job*/* || true"
    assert digits not in as_admin(everywhere) + slurm.ssh_log.read_text()
    search = f"grep -rsl {digits} /run/lab/home/noisy || true"
    assert as_admin(search) != on_login_node("--login", search) == ""


def test_a_failure_restarts_every_replica(train, slurm):
    shell = 'echo "run $RANK"; [ "$RANK" = 1 ] && mkdir "$TRAIN_JOB_DIR/once" && exit 3; sleep 1'
    flags = ["--nodes=2", "--max-restarts=1", "--job-dir", f"{slurm.folder}/out", "--shell", shell]
    assert train.json("submit", "j", *flags, "--wait")["restarts"] == 1
    assert train("logs", "j").stdout.count("run 1") == 2


def test_a_requeued_job_goes_on_and_one_that_is_too_slow_fails(train, slurm):
    job = train.json("submit", "j", "--spot", *SLEEP)["nativeId"]
    until_logged(train, "started")
    as_admin(f"scontrol requeue {job}")
    eventually(lambda: "requeued" in train("status", "j").stdout)
    until_logged(train, "started", 2)
    assert train("status", "j", "--format=value(state,restarts)").stdout == "RUNNING\t1\n"

    assert "longer than --max-run-time" in train("submit", "slow", *SLEEP, "--max-run-time=2s", "--wait", code=1).stderr


def test_results_come_home_and_data_goes_there(train, slurm):
    data = random.randbytes(9 << 20)
    train.write("data/a b.bin", data)
    train("cp", "data/", f"slurm://{slurm.folder}/data/")
    flags = [
        f"--mount=source=slurm://{slurm.folder}/data,path=/data",
        "--job-dir",
        f"{slurm.folder}/out",
        "--save-dir=model",
    ]
    train("submit", "j", *flags, "--keep-logs", "--shell", 'cp "/data/a b.bin" model/; echo saved', "--wait")
    train("cp", "job://j/", "back/")
    assert (train.cwd / "back/model/a b.bin").read_bytes() == data

    train("delete", "j")
    assert train("logs", "j", f"--job-dir=slurm://{slurm.folder}/out").stdout == "saved\n"


def test_a_job_dir_may_be_in_the_home_there(train, slurm):
    in_home = slurm.folder.rsplit("/", 1)[1]
    job = train.json("submit", "j", f"--job-dir=slurm://~/{in_home}/out", '--shell=: >"$TRAIN_JOB_DIR/a"', "--wait")
    assert job["jobDir"] == f"slurm://{slurm.folder}/out"
    assert (slurm.here(slurm.folder) / "out/a").exists()
    assert "--timestamps has no effect" in train("logs", "j", "--timestamps").stderr


def test_large_code_is_sent_once(train, slurm):
    train.write("src/ballast", random.randbytes(1 << 20))
    train.write("src/run.sh", "wc -c <ballast")
    for name in ("j", "k"):
        assert "1048576" in train("submit", name, "--source=src", "--script=src/run.sh", "--stream-logs").stderr
    assert (slurm.job_folder("j") / "code.tar.gz").samefile(slurm.job_folder("k") / "code.tar.gz")


def test_following_outlasts_a_dropped_connection(train, slurm, gates):
    process = train.start("submit", "j", "--shell", f"echo before; {gates.wait()}; echo after", "--stream-logs")
    process.read_until("before")
    slurm.drop_connection()
    gates.open()
    assert re.findall("before|after", process.finish()) == ["before", "after"]


@pytest.mark.parametrize("shared_by", ["train", "the user's configuration"])
def test_commands_log_in_once_and_a_mistake_needs_no_login(train, slurm, shared_by):
    logins = train.write("logins", "")
    options = ["PermitLocalCommand=yes", f"LocalCommand=echo login >>{shlex.quote(str(logins))}"]
    if shared_by != "train":
        options += ["ControlMaster=auto", f"ControlPath=/tmp/test-ssh-{secrets.token_hex(4)}", "ControlPersist=10"]
    slurm.use_ssh_options(*(f"-o{option}" for option in options))

    assert "missing.py" in train.refused("submit", "j", "--script=missing.py")
    assert logins.read_text() == ""
    train("submit", "j", *SLEEP, "--sbatch-option=hold")
    assert train.state("j") == "QUEUED"
    assert logins.read_text() == "login\n"


def test_a_start_up_file_may_read_the_input(train, slurm):
    slurm.ssh.write_text(slurm.ssh.read_text().replace("\nexec ", "\ntimeout 0.3 cat >/dev/null\nexec "))
    assert train.json("list") == []


def test_a_forced_command_may_show_the_original_in_a_variable(train, slurm):
    # What sshd does for a ForceCommand that checks a second factor, and then runs the user's command.
    real = slurm.ssh.rename(slurm.ssh.with_name("real-ssh"))
    slurm.ssh.write_text(f"""#!/bin/bash
exec {real} "${{@:1:$#-1}}" "export SSH_ORIGINAL_COMMAND=${{!#@Q}} mark=mine; ${{!#}}"
""")
    slurm.ssh.chmod(0o755)
    assert [train.json("submit", "j", *SLEEP, "--sbatch-option=hold")["nativeId"]] == slurm.jobs_in_queue()
    assert train.state("j") == "QUEUED"


def test_an_ssh_that_cannot_start_does_not_hide_a_mistake(train, slurm):
    slurm.ssh.write_text("#!/no/such/shell\n")
    assert "missing.py" in train.refused("submit", "j", "--script=missing.py")
    assert "cannot start" in train.refused("submit", "j", *SLEEP, code=74)


def test_a_job_gets_the_users_umask_and_its_folder_is_private(train, slurm):
    assert "umask 0022" in train("submit", "j", "--shell=echo umask $(umask)", "--stream-logs").stderr
    assert slurm.job_folder("j").stat().st_mode & 0o777 == 0o700


def test_doctor_names_what_is_wrong(train, slurm):
    assert re.search(r"ok +gpus +a100, t4", train("doctor").stdout)
    assert "the partitions are main, short, urgent" in train("doctor", "--partition=none", code=None).stdout
    assert "no variable is expanded" in train("doctor", "--slurm-dir=$SCRATCH/x", code=2).stdout
    assert "you cannot write to /etc/x" in train("doctor", "--slurm-dir=/etc/x", code=None).stdout


def test_on_the_login_node_no_ssh_is_needed(train, slurm):
    slurm.install_train()
    command = "./train submit j --backend=slurm --slurm-dir=\"$PWD\" --shell='echo on $(hostname)' --stream-logs 2>&1"
    assert "on node" in on_login_node("--login", f"cd '{slurm.folder}' && SBATCH_PARTITION=short {command}")
    assert train.state("j") == "SUCCEEDED"


def test_variables_on_the_login_node_neither_hide_nor_change_a_job(train, slurm):
    slurm.install_train()
    variables = "SBATCH_ARRAY_INX=0-3 SQUEUE_PARTITION=urgent SCANCEL_PARTITION=urgent SINFO_PARTITION=none"

    def there(words):
        command = f'./train {words} --backend=slurm --slurm-dir="$PWD"'
        return on_login_node("--login", f"cd '{slurm.folder}' && {variables} {command}")

    there("submit j --shell=true --gpu=t4:1 --sbatch-option=hold")
    state, job = there("status j --format='value(state,nativeId)'").split()
    assert (state, [job]) == ("QUEUED", slurm.jobs_in_queue())
    there("cancel j")
    assert slurm.jobs_in_queue("%T") == ["CANCELLED"]
