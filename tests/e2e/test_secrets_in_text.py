"""Secrets stay hidden in logs, job files and errors, and all other text stays as it is."""

import json

import pytest

from support.server import Reply, Server

PRINTS_ITS_KEY = """
import json, os, shlex, urllib.parse
key = os.environ["KEY"]
for form in (str, repr, ascii, str.encode, json.dumps, shlex.quote, urllib.parse.quote, urllib.parse.quote_plus):
    print("is", form(key))
print("is", json.dumps(repr({"KEY": key}), ensure_ascii=False).replace("/", "\\\\/"))
"""
KEY = "MARKERc2VjcmV0/a2V5+IG1hdGVyaWFs"


@pytest.mark.parametrize(
    "secret",
    [
        'it\'s "MARKER" \\ é/\U0001f511',
        json.dumps({"private_key": "-----BEGIN KEY-----\nMARKERMARKER\n-----END KEY-----\n"}),
        'first "MARKER"\r\nsecond\tMARKER\n',
    ],
)
def test_a_secret_is_hidden_however_the_program_escapes_it(local, secret):
    local.write("a.py", PRINTS_ITS_KEY)
    shown = local("submit", "j", "--script=a.py", "--secret=KEY", "--stream-logs", env={"KEY": secret}).stderr
    stored = local("logs", "j").stdout
    assert "MARKER" not in shown + stored
    assert sum(line.startswith("is ") and "***" in line for line in stored.splitlines()) == 9


def test_text_that_holds_no_secret_is_logged_and_listed_as_it_is(local):
    text = "which one?eos_token=2&pad_token=0"
    local("submit", "j", "--wait", "--command=echo", "--", text)
    assert local("logs", "j").stdout == text + "\n"

    local.write("data/f?sig=abcdefgh", "")
    assert [entry["name"] for entry in local.json("ls", "data")] == ["f?sig=abcdefgh"]


def test_an_argument_does_not_become_a_secret(train):
    spec = train.spec("--image=python:3.12", "--", "--prompt=Why? stop_token=python")
    assert (spec["image"], spec["args"]) == ("python:3.12", ["--prompt=Why? stop_token=python"])


@pytest.mark.parametrize(
    "words",
    [
        ["--", "https://h/d?token=MARKER123"],
        ["--", "postgres://me:MARKER22@db/x"],
        ["--secret=KEY", "--", f"--key={KEY}"],
        ["--secret=KEY", f"--env=COPY={KEY}"],
        [f"--env=AWS_SECRET_ACCESS_KEY={KEY}"],
        ["--map=https://a.blob.core.windows.net/c?sv=1&sig=MARKER123=/data"],
    ],
)
@pytest.mark.parametrize("form", ["yaml", "json"])
def test_a_job_file_with_a_masked_secret_is_refused(train, words, form):
    train.env.update(KEY=KEY, AWS_SECRET_ACCESS_KEY=KEY)
    write = ["submit", "j", "--dry-run=spec", "--image=i", "--format", form]
    masked = train(*write, *words).stdout
    assert "MARKER" not in masked
    assert "--show-secrets" in train.refused("submit", "--dry-run=spec", "--config=-", stdin=masked)

    whole = train(*write, "--show-secrets", *words).stdout
    assert train(*write, "--show-secrets", "--config=-", stdin=whole).stdout == whole


def test_a_job_file_may_hold_the_users_own_asterisks(train):
    written = train("submit", "j", "--dry-run=spec", "--image=i", "--env=RULE=***", "--", "--separator=***").stdout
    again = train("submit", "--dry-run=spec", "--config=-", stdin=written)
    assert (again.stdout, again.stderr) == (written, "")


def test_a_mask_that_may_be_a_secret_of_an_unmarked_job_file_is_warned_of(train):
    job = "{apiVersion: train/v1, name: j, image: i, secrets: [KEY], args: ['--key=***']}"
    assert "--show-secrets" in train("submit", "--dry-run=spec", "--config=-", stdin=job).stderr


JOB = "apiVersion: train/v1\n"


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--env-file=f", f"KEY=\n{KEY}==\n"),
        (f"--env={KEY}==", ""),
        ("--env=postgres://me:MARKER@db/x?ssl=true", ""),
        ("--env=“KEY=MARKER”", ""),
        (f"--secret={KEY}", ""),
        ("--secret=ghp_MARKER16C7e42F292c", ""),
        ("--config=f", f"{JOB}secrets: [{KEY}]"),
        ("--config=f", f"{JOB}{KEY}: x"),
        ("--config=f", f"{JOB}env: {{KEY: “MARKER”}}"),
        ("--config=f", f'{JOB}env: {{KEY: "MARKER\\0"}}'),
        ("--kubeconfig=f", "users:\n- user:\n    password: !MARKER\n"),
        ("--kubeconfig=f", "users:\n- user:\n    password: *MARKER\n"),
        ("--kubeconfig=f", "%YAML MARKER\n---\n"),
        ("--kubeconfig=f", f"{KEY}: 1\n{KEY}: 2\n"),
        ("--kubeconfig=f", '{"users": [{"user": {"token": "MARKER" "MARKER"}}'),
    ],
)
def test_an_error_does_not_quote_what_may_be_a_key(train, flag, text):
    train.write("f", text)
    backend = "kubernetes" if flag.startswith("--kubeconfig") else "local"
    error = train.refused("submit", "j", "--backend", backend, "--image=i", "--command=true", flag)
    assert "MARKER" not in error


def test_an_excerpt_of_a_reply_does_not_end_in_half_a_secret(train):
    with Server() as store:
        store.fault = lambda request: Reply(400, b"." * 285 + KEY.encode())
        train.env.update(AWS_ENDPOINT_URL=store.url, AWS_ACCESS_KEY_ID="id", AWS_SECRET_ACCESS_KEY=KEY)
        error = train.refused("ls", "s3://bucket/", code=3)
    assert "...***" in error
    assert "MARKER" not in error
