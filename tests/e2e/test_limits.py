"""Numbers that overflow, and jobs too large for 256 MiB, are refused by the limit that they pass."""

import json
import resource
import subprocess

import pytest

KUBERNETES = ["--backend=kubernetes", "--image=i", "--dry-run"]


def submit_within(train, mebibytes, *words):
    return subprocess.run(
        train.argv(["submit", "j", *words]),
        cwd=train.cwd,
        env=train.env,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20)),
    )


def variables(count, value="", prefix="V"):
    return "".join(f"{prefix}{number}={value}\n" for number in range(count))


@pytest.mark.parametrize(
    ("flags", "limit"),
    [
        ("--tpu=tpu-v9-slice --tpu-topology=1024x1024x1024 --num-slices=16", "4294967296 hosts"),
        ("--tpu=tpu-v9-slice --tpu-topology=1024x1024x1024 --num-slices=8", "limit of 10000 replicas"),
        ("--backend=ffdl --job-dir=s3://b --memory=9223372036854775806", "limit of 256Ti"),
        ("--memory=99999999999Ti", "8 EiB"),
        ("--cpu=9223372036854775", "limit of 100000"),
        ("--ttl=99999999999999999999d", "68 years"),
    ],
)
def test_a_number_that_would_overflow_is_refused(train, flags, limit):
    assert limit in train.refused("submit", "j", "--dry-run=spec", "--image=i", *flags.split())


LONG = "x" * 100_000
TOO_LARGE = {
    "blank lines": (lambda: {"f": "\n" * (4 << 20)}, ["--env-file=f"], "1000000 lines"),
    "variables": (lambda: {"f": variables(400_000)}, ["--env-file=f"], "100000 variables"),
    "many env files": (
        lambda: {name: variables(40, LONG, name) for name in "ab"},
        ["--env-file=a", "--env-file=b"],
        "6 MiB",
    ),
    "aliases": (
        lambda: {"f": f"apiVersion: train/v1\nx-a: &a {LONG}\nargs: [{'*a,' * 600}]"},
        ["--config=f"],
        "16 MiB",
    ),
    "a template for each pod": (
        lambda: {"f": variables(10, LONG)},
        ["--env-file=f", "--workload=jobset", "--nodes=33"],
        "3 MiB",
    ),
    "labels": (
        lambda: {"f": json.dumps({"--labels": variables(50_001, prefix="v").replace("\n", ",")})},
        ["--flags-file=f"],
        "50000 labels",
    ),
    "list items": (lambda: {"f": json.dumps({"--args": "," * 4_000_000})}, ["--flags-file=f"], "250000 items"),
    "a flags file many times": (
        lambda: {"f": json.dumps({"--args": "," * 200_000})},
        ["--flags-file=f"] * 100,
        "500000 values",
    ),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
@pytest.mark.memory
def test_a_job_too_large_for_256_mib_is_refused(train, kind):
    files, flags, limit = TOO_LARGE[kind]
    for name, text in files().items():
        train.write(name, text)
    result = submit_within(train, 256, *KUBERNETES, *flags)
    assert result.returncode == 2, result.stderr
    assert limit in result.stderr


@pytest.mark.memory
def test_running_out_of_memory_while_a_document_is_copied_is_no_crash(train):
    def fits(mebibytes, *words):
        return submit_within(train, mebibytes, *KUBERNETES, *words).returncode == 0

    least = next(size for size in range(32, 257, 4) if fits(size))
    # Each alias is a copy, and these take nearly all of the memory that the command uses.
    train.write("f", f"x-a: &a [[{LONG}]]\nspec: {{x: [{'*a,' * 150}]}}")
    results = [submit_within(train, least + extra, *KUBERNETES, "--overlay=f") for extra in (4, 8, 12)]
    assert [result.returncode for result in results] == [74] * 3
