"""One suite for every store: real MinIO and Azurite, and stand-ins for Azure Files and Cloud Storage."""

import itertools
import json
import os
import pty
import select
import signal
import threading

import pytest

from standins.azure_files import ACCOUNT
from standins.tokens import FEDERATED_TOKEN, MSI_SECRET, REFRESH_TOKEN
from support.cli import TIMEOUT
from support.server import Reply, Server
from support.stores import BIG, S3_KEYS, create_in_azurite, rclone, read_tree, set_public_policy, write_tree

servers = pytest.mark.servers
TREE = {
    "empty": b"",
    "a b/c+d%20&e=#.txt": b"odd",
    "ü/☃'s (1).bin": b"\0\xff",
    "-dash": b"d",
    " lead": b"l",
    "deep/er/still/x": b"x",
    "big": BIG,
}


@pytest.fixture(params=[pytest.param("s3", marks=servers), pytest.param("blob", marks=servers), "files", "gcs"])
def store(request):
    return request.getfixturevalue(request.param)


def is_write(request):
    return request.method in ("PUT", "POST")


@pytest.mark.threads
def test_a_tree_goes_up_and_comes_down_and_is_not_sent_twice(train, store):
    write_tree(train, "in", TREE)
    assert train.json("cp", "in", store.uri + "/t")["copied"] == len(TREE)
    assert {entry["name"]: entry["size"] for entry in train.json("ls", "-r", store.uri + "/t")} == {
        name: len(data) for name, data in TREE.items()
    }
    assert train("ls", store.uri + "/t/deep").stdout == "er/\n"
    train("cp", store.uri + "/t", "out")
    assert read_tree(train.cwd / "out") == TREE

    store.requests.clear()
    assert (
        train.json("cp", "in", store.uri + "/t")["skipped"]
        == train.json("cp", store.uri + "/t/", "out")["skipped"]
        == len(TREE)
    )
    assert not any(map(is_write, store.requests))
    write_tree(train, "in", {"-dash": b"e", "big": BIG[:-1] + b"!"})
    assert (
        train.json("cp", "in", store.uri + "/t")["copied"] == train.json("cp", store.uri + "/t", "out")["copied"] == 2
    )
    assert read_tree(train.cwd / "out") == read_tree(train.cwd / "in")


def test_one_file_takes_the_name_given_or_goes_into_a_folder(train, store):
    train.write("f.txt", "1")
    for destination in ("/dir/", "/dir/other"):
        train("cp", "f.txt", store.uri + destination)
    assert train("ls", store.uri + "/dir").stdout == "f.txt\nother\n"
    train("cp", store.uri + "/dir/other", ".")
    assert (train.cwd / "other").read_text() == "1"
    assert "nothing at" in train.refused("cp", store.uri + "/di", "x", code=3)
    assert "nothing at" in train.refused("cp", "missing", store.uri)


def test_a_file_and_a_folder_never_get_one_name(train, store):
    write_tree(train, "in", {"a": b"1"})
    train.write("f", "2")
    train("cp", "in", store.uri + "/t")
    train("cp", "f", store.uri + "/t")
    assert train("ls", store.uri + "/t").stdout == "a\nf\n"
    assert "is a file" in train.refused("cp", "in", store.uri + "/t/f")


def test_a_copy_keeps_links_pipes_and_modes_at_its_destination(train):
    train.write("in/pipe", "new")
    real = train.write("real", "old")
    real.chmod(0o600)
    (train.cwd / "link").symlink_to("real")
    train("cp", "in/pipe", "link")
    assert (real.read_text(), real.stat().st_mode & 0o777) == ("new", 0o600)
    os.mkfifo(train.cwd / "pipe")
    assert "not a regular file" in train.refused("cp", "in/pipe", "pipe")
    assert "not a regular file" in train.refused("cp", "in", ".", code=74)
    assert (train.cwd / "pipe").is_fifo()
    assert (train.cwd / "link").is_symlink()


def test_what_a_folder_holds_beside_files_is_named(train):
    write_tree(train, "in", {"a": b"1"})
    (train.cwd / "in/model").symlink_to("missing")
    assert "left out in/model: a broken symbolic link" in train("cp", "in", "out").stderr


@pytest.mark.threads
def test_listings_go_on_over_pages(train, store):
    count = 5001 if "blob" in store.uri else 1001 if store.uri.startswith("s3") else 30
    # For the stand-ins, which are slow to fill.
    store.page_size = 7
    write_tree(train, "in", {f"{n:04}": b"" for n in range(count)})
    train("cp", "in", store.uri)
    store.requests.clear()
    assert train("ls", store.uri).stdout.split() == [f"{n:04}" for n in range(count)]
    assert len(store.requests) > 1


@pytest.mark.parametrize("fault", ["429", "503", "lost reply", "cut body"])
@pytest.mark.threads
def test_a_copy_rides_out_faults(train, store, fault):
    failed = set()

    def first_try_fails(request):
        key = (
            request.method,
            request.target,
            *(request.headers.get(name) for name in ("range", "x-ms-range", "content-range")),
        )
        if key in failed:
            return store.handle(request)
        failed.add(key)
        if fault.isdigit():
            return Reply(int(fault))
        reply = store.handle(request)
        if fault == "cut body" and isinstance(reply.body, bytes):
            reply.cut_after = len(reply.body) // 2
        return reply if fault == "cut body" else None

    store.fault = first_try_fails
    write_tree(train, "in", {"big": BIG, "d/small": b"small"})
    train("cp", "in", store.uri)
    train("cp", store.uri, "out")
    assert read_tree(train.cwd / "out") == read_tree(train.cwd / "in")


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.threads
def test_an_interrupted_copy_leaves_no_partial_file_and_can_be_run_again(train, store, sign):
    train.write("in/big", BIG)
    for source, destination in (("in", store.uri), (store.uri, "out")):
        large, stalled, release = itertools.count(), threading.Event(), threading.Event()

        def stall(request, large=large, stalled=stalled, release=release):
            is_part = len(request.body) > 1 << 20 or (
                request.method == "GET" and ("range" in request.headers or "x-ms-range" in request.headers)
            )
            if is_part and next(large) > 0:
                stalled.set()
                release.wait(TIMEOUT)
                return None
            return store.handle(request)

        store.fault = stall
        process = train.start("cp", source, destination)
        assert stalled.wait(60)
        process.send_signal(sign)
        assert process.wait() == (130 if sign == signal.SIGINT else -9)
        store.fault = None
        release.set()
        assert (read_tree(train.cwd / "out") if destination == "out" else train("ls", store.uri).stdout) in ({}, "")
        train("cp", source, destination)
    assert read_tree(train.cwd / "out") == {"big": BIG}


@pytest.mark.parametrize("content", [b"small", BIG], ids=["small", "big"])
@pytest.mark.threads
def test_damage_on_the_way_down_is_found(train, store, content):
    train.write("f", content)
    train("cp", "f", store.uri)

    def flip(request):
        reply = store.handle(request)
        if reply.status == 206 and request.method == "GET":
            reply.body = bytes([reply.body[0] ^ 1]) + reply.body[1:]
        return reply

    store.fault = flip
    assert "checksum" in train.refused("cp", store.uri + "/f", "out/f", code=3)
    assert read_tree(train.cwd / "out") == {}


def test_wrong_credentials_are_exit_3(train, store, tokens):
    tokens.audience = lambda request: None
    env = {
        name: value.replace("a2tr", "a2ts").replace("made-up", "not-the")
        for name, value in train.env.items()
        if name.startswith(("AWS", "AZURE"))
    }
    message = train.refused("ls", store.uri, "--verbosity=debug", env=env, code=3)
    assert "a2ts" not in message
    assert "not-the" not in message


@servers
@pytest.mark.threads
def test_copies_between_stores(train, s3, gcs, files):
    write_tree(train, "in", TREE)
    places = ["in", s3.uri + "/x", gcs.uri + "/x", files.uri + "/x", s3.uri + "/y", "out"]
    for source, destination in zip(places, places[1:]):
        train("cp", source, destination)
    assert read_tree(train.cwd / "out") == TREE
    assert train.json("cp", gcs.uri + "/x", s3.uri + "/y")["copied"] == 0


@pytest.mark.threads
def test_an_objects_name_never_writes_outside_the_destination(train, gcs):
    for name in ("t/../../escaped", "t//etc/escaped", "t/link/escaped", "t/fine"):
        gcs.store(name, b"x")
    train.write("elsewhere/keep", "")
    (train.cwd / "a/out").mkdir(parents=True)
    (train.cwd / "a/out/link").symlink_to(train.cwd / "elsewhere")
    assert "3 names" in train.refused("cp", gcs.uri + "/t", "a/out", code=3)
    assert sorted(read_tree(train.cwd)) == ["a/out/fine", "elsewhere/keep"]


@servers
def test_a_folder_that_was_written_through_a_blob_mount_comes_down(train, blob, azurite):
    write_tree(train, "in", {"ckpt/deep/a": b"1", "empty file": b""})
    train("cp", "in", blob.uri + "/run")
    # What `mkdir` leaves behind in BlobFuse.
    marker = {"x-ms-blob-type": "BlockBlob", "x-ms-meta-hdi_isfolder": "true"}
    for folder in ("run", "run/ckpt", "run/ckpt/deep", "run/unused"):
        create_in_azurite(azurite, f"{blob.uri.split('/')[-1]}/{folder}", marker)

    assert train("ls", blob.uri + "/run").stdout == "ckpt/\nempty file\nunused/\n"
    train("cp", blob.uri + "/run", "out")
    assert read_tree(train.cwd / "out") == read_tree(train.cwd / "in")


def test_an_empty_object_with_a_folders_name_is_not_a_file(train, gcs):
    for name, content in {"t/d": b"", "t/d-2": b"", "t/d/a": b"1"}.items():
        gcs.store(name, content)
    train("cp", gcs.uri + "/t", "out")
    assert read_tree(train.cwd / "out") == {"d-2": b"", "d/a": b"1"}


@servers
@pytest.mark.parametrize("actions", [["s3:PutObject"], ["s3:PutObject", "s3:GetObject"]], ids=["put", "put and get"])
def test_uploading_needs_no_permission_to_list_or_read(train, s3, minio, actions):
    write_tree(train, "in", {"a": b"1", "d/b": b"2"})
    set_public_policy(minio, s3.uri.removeprefix("s3://"), actions)
    anonymous = dict.fromkeys(S3_KEYS, "")

    assert "AccessDenied" in train.refused("ls", s3.uri, env=anonymous, code=3)
    train("cp", "in/a", s3.uri + "/one", env=anonymous)
    train("cp", "in", s3.uri + "/all", env=anonymous)
    assert train("ls", "-r", s3.uri).stdout.split() == ["all/a", "all/d/b", "one"]


def test_a_store_that_refuses_everything_is_reported_by_the_write(train, gcs):
    train.write("f", "1")
    gcs.fault = lambda request: Reply(403, {"error": {"message": "denied"}})
    assert "cannot write gs://bucket/f: denied" in train.refused("cp", "f", gcs.uri + "/f", code=3)


def test_a_folder_is_read_without_permission_for_its_own_name(train, gcs):
    gcs.store("t/a", b"1")
    gcs.fault = lambda request: Reply(403) if request.path.endswith(("/o/t", "/o/none")) else gcs.handle(request)
    train("cp", gcs.uri + "/t", "out")
    assert read_tree(train.cwd / "out") == {"a": b"1"}
    assert "HTTP 403" in train.refused("cp", gcs.uri + "/none", "out", code=3)


def test_code_is_staged_with_permission_only_to_write(train, vertex, gcs):
    gcs.fault = lambda request: Reply(403) if request.method == "GET" else gcs.handle(request)
    train.write("run.py", "print('staged and run')")
    assert "staged and run" in train("submit", "--script=run.py", "--stream-logs").stderr
    assert any(name.startswith("packages/") for name in gcs.objects)


@servers
def test_s3s_transient_errors_with_a_final_status_are_retried(train, s3):
    errors = {"PUT": (400, "RequestTimeout"), "POST": (200, "InternalError")}

    def fail_once_each(request):
        if "uploadId" not in request.query or request.method not in errors:
            return s3.handle(request)
        status, code = errors.pop(request.method, (500, "InternalError"))
        return Reply(status, f"<Error><Code>{code}</Code><Message>Try again.</Message></Error>".encode())

    s3.fault = fail_once_each
    train.write("f", BIG)
    train("cp", "f", s3.uri)
    assert not errors
    assert [entry["size"] for entry in train.json("ls", s3.uri)] == [len(BIG)]


def test_a_share_that_cannot_rename_is_written_directly(train, files):
    files.fault = lambda request: Reply(400) if request.query.get("comp") == "rename" else files.handle(request)
    train.write("f", "text")
    train("cp", "f", files.uri)
    assert read_tree(files.root) == {"share/f": b"text"}


@pytest.mark.parametrize("kind", ["files", "gcs"])
@pytest.mark.threads
def test_a_token_that_expires_is_renewed(train, request, tokens, kind):
    store = request.getfixturevalue(kind)
    train.env.update(
        tokens.azure_env(), AZURE_STORAGE_CONNECTION_STRING=f"AccountName={ACCOUNT};FileEndpoint={store.url}"
    )
    store.fault = lambda each: (len(store.requests) == 3 and tokens.valid.clear()) or store.handle(each)
    train.write("f", BIG)
    assert "token-" not in train("cp", "f", store.uri, "--verbosity=debug").stderr
    assert len(tokens.requests) >= 2


def fake_tool(train, name, output):
    train.write(f"bin/{name}", f"#!/bin/sh\necho '{output}'\n").chmod(0o755)
    return {"PATH": f"{train.cwd}/bin:{train.env['PATH']}"}


def test_azure_logins(train, files, tokens):
    train.env["AZURE_STORAGE_CONNECTION_STRING"] = f"AccountName={ACCOUNT};FileEndpoint={files.url}"
    train.env["AZURE_POD_IDENTITY_AUTHORITY_HOST"] = tokens.url
    train("ls", files.uri, code=3)
    assert tokens.requests == []
    train("ls", files.uri, "--instance-metadata")
    train("ls", files.uri, env={"MSI_ENDPOINT": tokens.url + "/MSI/auth", "MSI_SECRET": MSI_SECRET})
    train(
        "ls",
        files.uri,
        env={
            **tokens.azure_env(),
            "AZURE_CLIENT_SECRET": "",
            "AZURE_FEDERATED_TOKEN_FILE": train.write("jwt", FEDERATED_TOKEN),
        },
    )
    train(
        "ls",
        files.uri,
        env=fake_tool(train, "az", json.dumps({"accessToken": tokens.issue("https://storage.azure.com")})),
    )


def test_google_logins(train, gcs, tokens):
    del train.env["GOOGLE_APPLICATION_CREDENTIALS"], train.env["STORAGE_EMULATOR_HOST"]
    train.env.update(
        CLOUDSDK_API_ENDPOINT_OVERRIDES_STORAGE=gcs.url + "/storage/v1/",
        GCE_METADATA_HOST=tokens.url.removeprefix("http://"),
    )
    train("ls", gcs.uri, code=3)
    assert tokens.requests == []
    train("ls", gcs.uri, "--instance-metadata")
    train("ls", gcs.uri, env={"CLOUDSDK_AUTH_ACCESS_TOKEN": tokens.issue("google")})
    train("ls", gcs.uri, env=fake_tool(train, "gcloud", tokens.issue("google")))
    user = {
        "type": "authorized_user",
        "client_id": "c",
        "client_secret": "s",
        "refresh_token": REFRESH_TOKEN,
        "token_uri": tokens.url,
    }
    acting = {"service_account_impersonation_url": tokens.url + "/a:generateAccessToken"}
    external = {
        "type": "external_account",
        "token_url": tokens.url,
        "credential_source": {"file": str(train.write("jwt", FEDERATED_TOKEN))},
        **acting,
    }
    for credentials in (user, external, {"type": "impersonated_service_account", "source_credentials": user, **acting}):
        train.write("gcloud/application_default_credentials.json", json.dumps(credentials))
        train("ls", gcs.uri, env={"CLOUDSDK_CONFIG": train.cwd / "gcloud"})


@servers
def test_aws_logins(train, s3):
    key, secret = (train.env.pop(name) for name in S3_KEYS)
    keys = {"AccessKeyId": key, "SecretAccessKey": secret}
    with Server() as service:
        train.env.update(AWS_EC2_METADATA_SERVICE_ENDPOINT=service.url, AWS_ENDPOINT_URL_STS=service.url)
        assert "no AWS credentials" in train.refused("ls", s3.uri, code=3)
        assert service.requests == []
        service.fault = lambda request: Reply(200, keys if request.path.endswith("/role") else b"role")
        train("ls", s3.uri, "--instance-metadata")
        fields = "".join(f"<{name}>{value}</{name}>" for name, value in keys.items())
        service.fault = lambda request: Reply(
            200,
            f"<R><AssumeRoleWithWebIdentityResult><Credentials>{fields}</Credentials></AssumeRoleWithWebIdentityResult></R>".encode(),
        )
        train(
            "ls",
            s3.uri,
            env={"AWS_ROLE_ARN": "arn", "AWS_WEB_IDENTITY_TOKEN_FILE": train.write("jwt", FEDERATED_TOKEN)},
        )
    train.write("../home/.aws/credentials", f"[work]\naws_access_key_id = {key}\naws_secret_access_key = {secret}\n")
    train.write("../home/.aws/config", f"[profile tool]\ncredential_process = echo '{json.dumps(keys)}'\n")
    for profile in ("work", "tool"):
        train("ls", s3.uri, env={"AWS_PROFILE": profile})
    train("ls", s3.uri, env={"AWS_DEFAULT_PROFILE": "work"})


def test_progress_shows_only_on_a_terminal(train):
    train.write("in/f", "x")
    ours, theirs = pty.openpty()
    assert train.start("cp", "in", "a", stderr=theirs).wait() == 0
    assert select.select([ours], [], [], TIMEOUT)[0]
    assert b"[####" in os.read(ours, 4096)
    assert train("cp", "in", "b").stderr == "copied 1 file (1 B)\n"


@servers
@pytest.mark.memory
def test_a_gibibyte_is_copied_in_under_128_mib(train, s3, minio):
    train.env["AWS_ENDPOINT_URL"] = minio
    with (train.cwd / "huge").open("wb") as file:
        file.truncate(1 << 30)
    for source, destination in (("huge", s3.uri), (s3.uri + "/huge", "back")):
        assert train.measure("cp", source, destination)[1] < 128 << 10
    assert (train.cwd / "back").stat().st_size == 1 << 30
    (train.cwd / "back").unlink()
    rclone(minio, "purge", s3.uri.replace("s3://", ":s3:"))
