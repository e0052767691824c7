"""What the launcher does beside the program: soft breaks, kept logs, and copies in and out."""

import hashlib
import json
import os
import random
import signal
import subprocess
import time
import urllib.parse
from pathlib import Path
from urllib.parse import quote

import pytest

from standins.azure_files import ACCOUNT
from support.cli import eventually
from support.launcher import IMAGES, SOFT_BREAK, Replica, account_sas, finish, kept_logs, output_in, post_grant
from support.server import Reply, Server
from support.stores import read_tree, write_tree

in_every_shell = pytest.mark.parametrize("replica", ["dash", "bash", "busybox"], indirect=True)
with_both_tool_sets = pytest.mark.parametrize("replica", ["dash", "busybox"], indirect=True)
in_every_image = pytest.mark.parametrize("replica", IMAGES, indirect=True)
with_both_clients = pytest.mark.parametrize("replica", ["dash+python", "busybox+curl"], indirect=True)

NAMES = ["a b", "it's", 'q"q', "-dash", "100%41#?&+", "$HOME ${filename}", "x;y,z", "café ☃", "[1]{a,b}*", ".hidden"]
TREE = {
    **{f"sub dir/{name}": name.encode() for name in NAMES},
    "empty": b"",
    "new\nline": b"n",
    "deep/er/file": b"\0\xff",
}
NOISE = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def replica(request, train):
    created = Replica(train, getattr(request, "param", "dash+python"))
    yield created
    created.close()


def read_until(stream, ending):
    data = b""
    while not data.endswith(ending):
        piece = os.read(stream.fileno(), 1000)
        assert piece, data
        data += piece
    return data


def signal_process_1(unshare, number):
    os.kill(int(Path(f"/proc/{unshare.pid}/task/{unshare.pid}/children").read_text()), number)


def fetch(train, uri):
    train("cp", "-r", uri, "fetched")
    return train.cwd / "fetched"


@in_every_shell
def test_an_unfinished_line_gets_a_soft_break_on_its_own_stream(replica):
    process = replica.start(f"echo whole; printf '1%%\\r'; printf '2%%' >&2; {replica.wait_for('go')}; echo; exit 3")
    assert read_until(process.stdout, SOFT_BREAK) == b"whole\n1%\r" + SOFT_BREAK
    assert read_until(process.stderr, SOFT_BREAK) == b"2%" + SOFT_BREAK
    replica.release("go")
    assert finish(process, 3) == (b"\n", b"")
    assert not list(replica.work.glob(".train-*"))


def test_streams_that_go_to_one_place_keep_their_order(replica):
    output, _ = replica.run("for n in $(seq 300); do echo $n; echo $n >&2; done", stderr=subprocess.STDOUT)
    assert output.replace(SOFT_BREAK, b"").split() == [b"%d" % (n // 2) for n in range(2, 602)]


@pytest.mark.parametrize("as_process_1", [False, True])
def test_a_child_that_holds_the_output_does_not_keep_the_launcher(replica, as_process_1):
    program = f"{replica.wait_for('never')} & echo last"
    process = replica.start(program, *replica.keeping_logs(), as_process_1=as_process_1)
    eventually(lambda: process.poll() == 0)
    assert read_until(process.stdout, b"\n") == b"last\n"
    assert kept_logs(replica.job_dir)[0].endswith(b"last\n\x1etrain: end 0\n")


def test_an_image_without_the_tools_runs_its_program_all_the_same(replica):
    (replica.tools / "mkfifo").unlink()
    output, errors = replica.run("printf ran; exit 4", *replica.keeping_logs(), code=4)
    assert (output, errors) == (
        b"ran",
        b"train: warning: the log is not kept in the job dir: the image has no mkfifo\n",
    )
    assert (
        replica.run("true", *replica.saving(), code=125)[1]
        == b"train: cannot use --save-dir: the image has no mkfifo\n"
    )


@in_every_shell
def test_any_bytes_pass_unchanged_and_are_kept(replica, train):
    data = NOISE + b"x" * 2_000_000 + b"\n\0\n\0\0a\0 made-up-token \xff\0b\n\0"
    train.write("data", data)
    replica.env["TOKEN"] = "made-up-token"
    output, _ = replica.run("cat data", *replica.keeping_logs(), "--mask", "TOKEN")
    assert output.replace(SOFT_BREAK, b"") == data
    [log] = kept_logs(replica.job_dir)
    assert log.startswith(b"\x1etrain: format 1\n\x1etrain: time ")
    assert output_in(log) == data.replace(b"made-up-token", b"***")


@with_both_tool_sets
@pytest.mark.slow
def test_a_flood_on_both_streams_is_kept_in_whole_lines_and_few_files(replica, train):
    lines = {
        name: [b"%s %097d" % (name, n) for n in range(count)] for name, count in {b"o": 400_000, b"e": 200_000}.items()
    }
    for name, content in lines.items():
        train.write(name.decode(), b"\n".join(content) + b"\n")
    replica.env["TOKEN"] = "made-up-token"
    replica.run("cat o & cat e >&2; wait", *replica.keeping_logs(), "--mask", "TOKEN")
    kept = output_in(kept_logs(replica.job_dir)[0]).splitlines()
    assert all([line for line in kept if line.startswith(name)] == content for name, content in lines.items())
    assert len(list(replica.job_dir.rglob("*.log"))) < 250


@with_both_tool_sets
def test_secrets_are_masked_before_they_are_written(replica):
    replica.env.update(TOKEN="p@ss/w.rd [x]\\&$*", KEY="first line\n  second line\r\n}", SHORT="true")
    program = f"""printf '%s\\n' "<$TOKEN>" "$KEY" "$SHORT" 'p%40ss%2Fw.rd+%5Bx%5D%5C%26%24%2A'
        printf 'so far p@ss/'; {replica.wait_for("go")}; printf '%s\\n' "${{TOKEN#*/}}"; printf p@"""
    process = replica.start(program, *replica.keeping_logs(), "--mask", "TOKEN", "--mask", "KEY", "--mask", "SHORT")
    eventually(lambda: b"so far" in b"".join(kept_logs(replica.job_dir)))
    replica.release("go")
    finish(process)
    assert output_in(kept_logs(replica.job_dir)[0]) == b"<***>\n***\n  ***\r\n}\ntrue\n***\nso far ***\np@"


@with_both_tool_sets
def test_a_secret_beyond_ascii_is_masked_in_every_spelling(replica, train):
    secret = "pässwört\t☃😀-99"
    spellings = [secret, json.dumps(secret)[1:-1], ascii(secret)[1:-1], repr(secret.encode())[2:-1], quote(secret)]
    replica.env["TOKEN"] = secret
    replica.run(f"cat {train.write('spellings', chr(10).join(spellings))}", *replica.keeping_logs(), "--mask", "TOKEN")
    assert output_in(kept_logs(replica.job_dir)[0]).split() == [b"***"] * len(spellings)


@in_every_shell
def test_each_restart_is_an_attempt_and_finds_its_saved_folder(replica):
    program = "echo run >>out/runs; cat out/runs; sleep 1000 & [ $(wc -l <out/runs) = 2 ]"
    replica.run(program, *replica.keeping_logs(), *replica.saving(), "--restarts", "1", as_process_1=True)
    first, second = kept_logs(replica.job_dir)
    assert sorted(output_in(first).splitlines()) == [b"run", b"train: the program exited with code 1; restart 1 of 1"]
    assert first.endswith(b"\x1etrain: end 1\n")
    assert output_in(second) == b"run\nrun\n"
    assert read_tree(replica.job_dir / "out") == {"runs": b"run\nrun\n"}


@in_every_shell
def test_what_a_shells_child_writes_after_sigterm_is_saved(replica):
    child = "trap 'sleep 0.5; echo saved | tee out/last; exit' TERM; echo up; while true; do sleep 0.1; done"
    process = replica.start(f'sh -c "{child}"; true', *replica.keeping_logs(), *replica.saving(), as_process_1=True)
    read_until(process.stdout, b"up\n")
    signal_process_1(process, signal.SIGTERM)
    assert finish(process, 143)[0] == b"saved\n"
    assert (replica.job_dir / "out/last").read_text() == "saved\n"
    [log] = kept_logs(replica.job_dir)
    assert b"saved\n" in log
    assert log.endswith(b"\x1etrain: end 143\n")


@with_both_tool_sets
def test_only_changed_files_that_are_closed_are_saved_while_the_program_runs(replica):
    replica.env["TRAIN_SAVE_SECONDS"] = "1"
    program = f"exec 3>out/open; echo half >&3; echo 1 >out/same; echo 1 >out/again; {replica.wait_for('go')}; echo 2 >out/again; echo rest >&3; exit 7"
    process = replica.start(program, *replica.saving())
    saved = replica.job_dir / "out"
    eventually(lambda: (saved / "same").exists() and (saved / "again").exists())
    assert not (saved / "open").exists()
    (saved / "same").write_text("not copied again")
    replica.release("go")
    finish(process, 7)
    assert read_tree(saved) == {"same": b"not copied again", "again": b"2\n", "open": b"half\nrest\n"}


def test_an_old_checkpoint_that_came_with_the_code_is_not_saved(replica, train):
    train.write("out/model", "old")
    _, errors = replica.run("true", *replica.saving())
    assert errors == b"train: warning: --save-dir out has no new files to save\n"
    replica.run("echo new >out/shard", *replica.saving())
    assert read_tree(replica.job_dir / "out") == {"shard": b"new\n"}


@with_both_tool_sets
def test_a_mounted_folder_is_copied_in_and_out(replica, train):
    tree = {**TREE, "back\\slash\\n": b"b", "ends\n": b"e"}
    write_tree(train, "source", tree)
    (train.cwd / "source/deep/link").symlink_to("nowhere")
    copying = ["--copy-from", train.cwd / "source", "--copy-to", train.cwd / "in"]
    _, errors = replica.run("cp -R in/. out", *copying, *replica.saving())
    assert read_tree(replica.job_dir / "out") == tree
    assert b"links that lead nowhere are not copied" in errors


@pytest.mark.servers
@in_every_image
def test_a_post_policy_saves_awkward_names_and_the_log(replica, train, s3):
    write_tree(train, "made", {**TREE, "large": NOISE})
    grant = replica.grant(*post_grant(s3, "a job/"), "max-bytes 2097152")
    _, errors = replica.run("cp -R made/. out; echo hello", *replica.keeping_logs(grant), *replica.saving(grant))
    assert b"large is too large for one upload, so it is saved as 2 files" in errors
    job_dir = fetch(train, f"{s3.uri}/a job")
    parts = {"large.part-00001-of-00002": NOISE[: 2 << 20], "large.part-00002-of-00002": NOISE[2 << 20 :]}
    assert read_tree(job_dir / "out") == {**TREE, **parts}
    assert output_in(kept_logs(job_dir)[0]) == b"hello\n" + errors


@pytest.mark.servers
@with_both_clients
def test_a_sas_saves_a_large_file_in_blocks(replica, train, blob):
    write_tree(train, "made", {**TREE, "large": NOISE})
    url = f"{blob.url}/{ACCOUNT}/{blob.uri.rsplit('/', 1)[1]}/job/"
    lines = ["method blob", f"url {url}", f"query {account_sas()}", "header x-ms-blob-type: BlockBlob"]
    replica.run("cp -R made/. out", *replica.saving(replica.grant(*lines, "max-bytes 1048576")))
    assert read_tree(fetch(train, f"{blob.uri}/job/out")) == {**TREE, "large": NOISE}


@pytest.mark.servers
@with_both_clients
def test_a_store_that_comes_back_gets_everything(replica, train, s3):
    s3.fault = lambda _: Reply(503)
    grant = replica.grant(*post_grant(s3, "job/"))
    process = replica.start("echo kept | tee out/file", *replica.keeping_logs(grant), *replica.saving(grant))
    read_until(process.stdout, b"kept\n")
    eventually(lambda: sum(b"job/out/file" in request.body for request in s3.requests) >= 2)
    s3.fault = None
    finish(process)
    job_dir = fetch(train, f"{s3.uri}/job")
    assert read_tree(job_dir / "out") == {"file": b"kept\n"}
    assert output_in(kept_logs(job_dir)[0]).startswith(b"kept\n")


def test_a_long_outage_costs_the_middle_of_the_log_and_says_so(replica):
    replica.env["TRAIN_LOG_BUFFER_BYTES"] = "700000"
    obstacle = replica.job_dir / ".train"
    obstacle.touch()
    unsent = replica.work / "unsent-logs"
    burst = f"seq 50000; until [ -e {unsent}/*/00000$n.log ]; do sleep 0.1; done"
    process = replica.start(
        f"for n in 1 2 3 4; do {burst}; done >&2; {replica.wait_for('go')}; echo last",
        *replica.keeping_logs(),
        stderr=subprocess.DEVNULL,
    )
    eventually(lambda: any(path.read_bytes().startswith(b"\x1etrain: gap ") for path in unsent.glob("*/*.log")))
    obstacle.unlink()
    replica.release("go")
    finish(process)
    [log] = kept_logs(replica.job_dir)
    assert b"\n\x1etrain: gap " in log
    assert output_in(log).startswith(b"1\n2\n")
    assert b"\nlast\n" in log


@with_both_clients
@pytest.mark.parametrize(("program", "code"), [("true", 125), ("exit 3", 3)])
def test_a_failure_to_save_names_its_cause_but_no_signature(replica, train, program, code):
    with Server() as store:
        store.fault = lambda _: Reply(403, b"<Error><Code>AuthenticationFailed</Code>sig=made-up</Error>")
        grant = replica.grant("method blob", f"url {store.url}/", "query sig=made-up", expires=86400)
        _, errors = replica.run(f"echo weights >out/model; {program}", *replica.saving(grant), code=code)
    assert errors.decode() == (
        "train: cannot save out to the job dir: the job's access to the store expired at 1970-01-02T00:00:00Z "
        "(the store answered HTTP 403 AuthenticationFailed for model)\n"
    )


@with_both_clients
def test_a_log_that_cannot_be_kept_does_not_fail_the_job(replica):
    replica.env["TRAIN_RETRY_SECONDS"] = "0"
    with Server() as store:
        store.fault = lambda _: None
        grant = replica.grant("method blob", f"url {store.url}/", "query sig=made-up")
        _, errors = replica.run("true", *replica.keeping_logs(grant))
    assert errors.startswith(b"train: warning: the end of the log is not kept in the job dir: ")
    assert b"made-up" not in errors
    assert replica.run("echo ran", *replica.keeping_logs("file:/absent")) == (b"ran\n", b"")


class Data(Server):
    """Serves `tree` under /data/, each file to the holder of its own signature."""

    def __init__(self, tree):
        super().__init__()
        self.tree = tree

    def grant_lines(self):
        lines = [f"url {self.url}/data/", "query sig="]
        for number, (name, content) in enumerate(self.tree.items()):
            checksum = hashlib.md5(content).hexdigest() if number % 2 == 0 else "-"
            lines.append(f"file {len(content)} {checksum} {urllib.parse.quote(name)} s{len(name)}")
        return lines

    def handle(self, request):
        name = request.path.removeprefix("/data/")
        if request.query["sig"] != f"s{len(name)}":
            return Reply(403)
        content = self.tree[name]
        if "range" not in request.headers:
            return Reply(200, content)
        start = int(request.headers["range"].removeprefix("bytes=").rstrip("-"))
        return Reply(206, content[start:], {"Content-Range": f"bytes {start}-{len(content) - 1}/{len(content)}"})


@in_every_image
def test_data_is_copied_in_once_though_downloads_break_or_are_damaged(replica, train):
    tree = {
        "damaged": b"right",
        "large": NOISE,
        **TREE,
        "back\\slash\\n": b"b",
        **{f"many/{n}": b"%d" % n for n in range(100)},
    }
    faults = {
        "/data/large": Reply(200, NOISE, cut_after=2_000_000),
        "/data/damaged": Reply(200, b"wrong"),
        "/data/empty": Reply(503),
    }
    with Data(tree) as store:
        replica.grant(*store.grant_lines(), name="list")
        faults["/list"] = Reply(200, (train.cwd / "list").read_bytes())
        store.fault = lambda request: faults.pop(request.path, None) or store.handle(request)
        options = ["--copy-from", replica.grant(f"list {store.url}/list?sig=x"), "--copy-to", train.cwd / "data"]
        output, _ = replica.run("env", *options)
        assert read_tree(train.cwd / "data") == tree
        assert b"sig=" not in output
        assert [request.headers.get("range") for request in store.requests if request.path == "/data/large"] == [
            None,
            "bytes=2000000-",
        ]

        store.requests.clear()
        replica.run("true", *options)
        assert not store.requests


@with_both_clients
def test_a_failure_to_copy_in_names_its_cause(replica, train):
    with Data({"file": b"data"}) as store:
        store.fault = lambda _: Reply(403)
        grant = replica.grant(*store.grant_lines(), expires=int(time.time()) - 1)
        output, errors = replica.run("echo ran", "--copy-from", grant, "--copy-to", "data", code=125)
    assert output == b""
    assert b"train: cannot copy data to data: the job's access to the store expired at " in errors
    assert errors.endswith(b"(the store answered HTTP 403 for file)\n")
