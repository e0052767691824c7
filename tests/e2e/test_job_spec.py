"""Flags, configs and the job file."""

import random

import pytest
import yaml

from support.cli import AWKWARD

JOB = ["--image=i", "--shell=true"]


def test_nodes_make_a_chief_and_workers_of_one_size(train):
    size = {"machineType": "n1-standard-8", "cpu": "2", "accelerator": {"type": "nvidia-tesla-t4", "count": 2}}
    flags = [*JOB, "--nodes=3", "--master-machine-type=n1-standard-8", "--cpu=2", "--gpu=t4:2"]
    assert train.spec(*flags)["roles"] == {"chief": {"replicas": 1, **size}, "worker": {"replicas": 2, **size}}
    assert train.spec(*flags, "--no-chief")["roles"] == {"worker": {"replicas": 3, **size}}


def test_parameter_servers_get_no_gpus(train):
    roles = train.spec(*JOB, "--scale-tier=standard-1", "--gpu=1")["roles"]
    assert {name: "accelerator" in role for name, role in roles.items()} == {"chief": True, "worker": True, "ps": False}


def test_a_flag_beats_the_config_which_beats_the_target(train):
    train(
        "target",
        "add",
        "t",
        "--backend=local",
        "--image=target",
        "--env=A=target",
        "--env=T=1",
        "--nodes=5",
        "--cpu=1",
        "--ttl=1d",
    )
    train.write(
        "job.yaml",
        "apiVersion: train/v1\nimage: config\nshell: x\nenv: {A: config, B: config}\nroles: {chief: {cpu: 2}}",
    )
    spec = train.spec("--target=t", "--env=B=flag", "--config=job.yaml")
    assert (spec["image"], spec["ttl"], spec["env"]) == ("config", "1d", {"A": "config", "B": "flag", "T": "1"})
    assert spec["roles"] == {"chief": {"replicas": 1, "cpu": "2"}}


def test_every_dialect_gives_the_same_job(train):
    common = ["same", "--module-name=a.b", "--image=i", "--job-dir=/out", "--backend=kubernetes", "--dry-run"]
    assert (
        len(
            {
                train(*words.split(), *common).stdout
                for words in ("submit", "beta ai-platform jobs submit training", "ml-engine jobs submit training")
            }
        )
        == 1
    )


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--image=i", "--module-name=a", "--shell=b"], "--module-name already says what to run"),
        (["--image=i", "--module-name=trainer/task.py"], "try --module-name trainer.task"),
        ([], "nothing to run"),
        ([*JOB, "--scale-tier=standrad-1"], "did you mean standard-1?"),
        ([*JOB, "--master-machine-type=n1-standrd-4"], "did you mean n1-standard-4?"),
        ([*JOB, "--nodes=10001"], "10000"),
        ([*JOB, "--env=NAME"], "--secret NAME"),
        ([*JOB, "--secret=A=hunter2"], "not a value"),
        ([*JOB, "--labels=Team=x"], "lower-case"),
        ([*JOB, "--kms-key=k"], "--kms-keyring is missing"),
        ([*JOB, "--memory=16"], "give a unit"),
        ([*JOB, "--config=missing.yaml"], "missing.yaml"),
        ([*JOB, "a", "b"], "unexpected word 'b'"),
        ([*JOB, "--worker-pool-spec=machine-typ=x"], "did you mean machine-type?"),
        ([*JOB, "a\x1b[2J"], "a\\x1b[2J"),
    ],
)
def test_bad_input_is_exit_2_with_its_cause(train, flags, message):
    assert message in train.refused("submit", "--dry-run=spec", *flags)


def test_a_config_error_has_its_file_and_line(train):
    train.write("c.yaml", "trainingInput:\n  scaleTier: CUSTOM\n  workerCont: 3\n")
    message = train.refused("submit", "--dry-run=spec", "--config=c.yaml")
    assert "c.yaml:3: workerCont: unknown key" in message
    assert "did you mean workerCount?" in message


def test_a_job_file_of_a_later_version_is_refused(train):
    assert "newer train" in train.refused(
        "submit", "--dry-run=spec", "--config=-", stdin="apiVersion: train/v2\nnovelty: 1"
    )


def test_no_backend_is_assumed(train):
    message = train.refused("submit", *JOB)
    assert "--backend local" in message
    assert "train init" in message


def test_an_ignored_setting_is_named_and_strict_refuses_it(train):
    flags = ["submit", *JOB, "--backend=kubernetes", "--dry-run", "--region=us-east1", "--python=p"]
    for message in (train(*flags).stderr, train.refused(*flags, "--strict")):
        assert "--region" in message
        assert "--python" in message
    assert "--kms-key" in train.refused(*flags, "--kms-key=projects/p/locations/l/keyRings/r/cryptoKeys/k")


def test_vertex_variables_are_expanded_as_there(train):
    env = [{"name": "A", "value": "1"}, {"name": "B", "value": "$(A) $$(A) $(C)"}]
    config = yaml.safe_dump({"workerPoolSpecs": [{"containerSpec": {"imageUri": "i", "env": env}}]})
    assert train.spec("--config=-", stdin=config)["env"] == {"A": "1", "B": "1 $(A) $(C)"}


def test_help_has_examples_and_groups(train):
    short, whole = train("submit", "--help").stdout, train("submit", "--help-all").stdout
    assert all(part in short for part in ("Examples:", "What runs:"))
    assert len(short.splitlines()) <= 70
    assert all(part in whole for part in ("Examples:", "What runs:", "--scale-tier TIER", "--namespace NAME"))
    assert max(map(len, (short + whole).splitlines())) <= 100
    assert "submit" in train("--help").stdout
    assert "did you mean submit?" in train.refused("sumbit")


TRICKY = [*AWKWARD, "No", "on", "~", "null", "010", "0o7", "0x1F", "1_000", "12:30", "2001-01-01", ".inf", "<<", "=", ": ", " #", "- ",
          "\t", "\r", "\x85", "\u2028", "\ufeff", "\x1b", "\x7f", "&a", "*a", "!t", "|", ">", "%", "@", "---", "...", "{", "["]  # fmt: skip


def tricky_text(source):
    return "".join(source.choices(TRICKY, k=source.choice([1, 1, 2, 3])))


@pytest.mark.parametrize("seed", range(3))
def test_any_string_survives_our_yaml_for_a_yaml_1_1_reader(train, seed):
    source = random.Random(seed)
    texts = TRICKY + [tricky_text(source) for _ in range(1000)]
    assert train.spec("--image=i", "--", *texts)["args"] == texts


@pytest.mark.parametrize("seed", range(40))
def test_a_spec_written_and_read_back_renders_the_same_bytes(train, seed):
    source = random.Random(seed)
    train.write("pkg/__init__.py", "")
    train.write("run.py", "")
    choices = [
        ["--image=i", "--runtime-version=1.15", "--runtime-version=2.10", "--master-image-uri=m"],
        ["--module-name=pkg.task", "--script=run.py", "--command=a,b c", "--shell=x " + tricky_text(source)],
        *(
            [flag, None]
            for flag in (
                "--package-path=pkg",
                "--spot",
                "--max-restarts=2",
                "--max-run-time=90m",
                "--ttl=0",
                "--memory=1.5Gi",
                "--cpu=0.25",
                "--labels=a=1,b=",
                "--secret=S=s/k",
                "--job-dir=gs://b",
                "--no-pass-job-dir",
                "--success=all",
                "--queue=q",
                "--scratch=size=1Gi,path=/s",
                "--env=E=" + tricky_text(source),
                "--no-chief",
            )
        ),
        [
            "--nodes=3",
            "--scale-tier=standard-1",
            "--scale-tier=basic-gpu",
            "--worker-count=2",
            "--evaluator-count=1",
            None,
        ],
        ["--gpu=2", "--gpu=v100:1", "--gpu=0", None, None],
        ["--framework=pytorch", "--framework=jax", "--framework=none", None, None],
    ]
    flags = [flag for options in choices if (flag := source.choice(options))]
    args = ["--", *(tricky_text(source) for _ in range(3))]

    def both_ways(backend, flags, code=0):
        train.write("job.yaml", train("submit", "--dry-run=spec", "My job", *flags, *args).stdout)
        dry_run = ["submit", "--dry-run", "--backend", backend]
        return train(*dry_run, "My job", *flags, *args, code=code), train(*dry_run, "--config=job.yaml", code=code)

    not_local = [flag for flag in flags if flag.startswith(("--secret=", "--scratch="))]
    for backend, taken in (("kubernetes", flags), ("local", [flag for flag in flags if flag not in not_local])):
        direct, read_back = both_ways(backend, taken)
        assert read_back.stdout == direct.stdout != ""
    if not_local:
        for result in both_ways("local", flags, code=2):
            assert result.stdout == ""
            assert any(flag.partition("=")[0] in result.stderr for flag in not_local)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--job-dir=out"], "is on each replica's own disk"),
        (["--job-dir=gcs://b"], "no store that train knows"),
        (["--config=two.yaml", "--config=two.yaml"], "only the last --config"),
        (["--config=two.yaml"], "--image does not apply to the worker"),
        (["--config=two.yaml"], "the worker keeps the program"),
        (["--worker-machine-type=n1-standard-8"], "no count is given"),
        (["--package-path=pkg"], "did you mean --module-name pkg.task?"),
        (["--", "https://a.example/f?sig=abcdef"], "masked"),
        (["--backend=local", "--package-path=pkg", "--", "--in=two.yaml"], "which does not include two.yaml"),
        (["--backend=local", "--map=gs://b=a b", "--setup=ls gs://b"], "needs quotes"),
    ],
)
def test_a_likely_slip_gets_a_warning(train, flags, message):
    train.write("two.yaml", "apiVersion: train/v1\nroles: {chief: {}, worker: {image: other, shell: serve}}")
    for name in ("__init__", "task"):
        train.write(f"pkg/{name}.py", "")
    assert (
        message
        in train("submit", "--dry-run", "--backend=kubernetes", "--image=i", "--module-name=task", *flags).stderr
    )


def test_what_would_go_wrong_later_is_refused(train):
    dry = ["submit", "--dry-run", "--backend=kubernetes", *JOB]
    assert "did you mean gs://b/x?" in train.refused(*dry, "--job-dir=gs:/b/x")
    assert "keep one" in train.refused(*dry, "--nodes=3", "--worker-count=5")
    masked = train("submit", "--dry-run=spec", *JOB, "--", "https://a.example/f?sig=abcdef").stdout
    assert "--show-secrets" in train.refused(*dry, "--config=-", stdin=masked)
