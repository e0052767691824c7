"""A copy loses nothing: not to overlapping folders, to a file that changes, to folder markers or to odd names."""

import itertools
import mmap
import os
import threading

import pytest

from support.stores import BIG, create_in_azurite, read_tree, write_tree

servers = pytest.mark.servers
S3, BLOB = pytest.param("s3", marks=servers), pytest.param("blob", marks=servers)
NESTED = {"a/f": b"inner", "a/a/f": b"innermost"}


@pytest.fixture(params=[S3, BLOB, "files", "gcs"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=[BLOB, "gcs"])
def bucket(request):
    """A store with `add_empty(name)`. MinIO is not among them, since it hides a folder behind an object of its name."""
    store = request.getfixturevalue(request.param)
    if request.param == "gcs":
        store.add_empty = lambda name: store.store(name, b"")
    else:
        container = store.uri.split("/")[-1]
        headers = {"x-ms-blob-type": "BlockBlob"}
        store.add_empty = lambda name: create_in_azurite(store.upstream, f"{container}/{name}", headers)
    return store


@pytest.mark.parametrize("destination", ["data", "data/a/..", "link"])
def test_a_local_copy_never_overwrites_its_source(train, destination):
    write_tree(train, "data", NESTED)
    (train.cwd / "link").symlink_to("data")
    assert "would overwrite the source file data/a/f" in train.refused("cp", "data/a", destination)
    assert read_tree(train.cwd / "data") == NESTED


def test_a_copy_within_a_store_never_overwrites_its_source(train, store):
    write_tree(train, "in", NESTED)
    train("cp", "in", store.uri + "/data")
    other_spelling = store.uri.replace("s3:", "S3:").replace(".file.", ".FILE.").replace(".blob.", ".dfs.")

    store.requests.clear()
    assert "would overwrite the source file" in train.refused("cp", store.uri + "/data/a", other_spelling + "//data/")
    assert train.json("cp", store.uri + "/data", other_spelling + "/data")["skipped"] == 2
    assert {request.method for request in store.requests} <= {"GET", "HEAD"}

    train("cp", store.uri + "/data/a/a", other_spelling + "/data")
    train("cp", store.uri + "/data", "out")
    assert read_tree(train.cwd / "out") == {**NESTED, "f": b"innermost"}


@pytest.mark.parametrize("writer", ["keeps the time", "maps the file"])
@pytest.mark.threads
def test_a_file_that_is_saved_again_during_its_upload_does_not_arrive(train, store, writer):
    # More parts than are read at once.
    size = 48 << 20
    path = train.write("ckpt", b"A" * size)
    with path.open("r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        # Only the first write to each page is stamped.
        mapped[:] = b"A" * size
        status, lock, saved = path.stat(), threading.Lock(), threading.Event()

        def save_at_the_first_part(request):
            with lock:
                if len(request.body) > 1 << 20 and not saved.is_set():
                    saved.set()
                    if writer == "maps the file":
                        mapped[:] = b"B" * size
                    else:
                        os.pwrite(file.fileno(), b"B" * size, 0)
                        os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
            return store.handle(request)

        store.fault = save_at_the_first_part
        assert "ckpt changed while it was being read" in train.refused("cp", "ckpt", store.uri, code=74)
    assert train("ls", store.uri).stdout == ""


@pytest.mark.threads
def test_an_object_that_is_replaced_during_its_download_does_not_arrive(train, store):
    write_tree(train, "in", {"old": BIG, "new": BIG[::-1]})
    train("cp", "in/old", store.uri + "/run/ckpt")
    ranges, lock = itertools.count(), threading.Lock()

    def replace_after_the_first_range(request):
        if request.method == "GET" and {"range", "x-ms-range"} & set(request.headers):
            with lock:
                if next(ranges) == 1:
                    train("cp", "in/new", store.uri + "/run/ckpt")
                return store.handle(request)
        reply = store.handle(request)
        # Files that were written through a mount have no checksum to give them away.
        reply.headers.pop("Content-MD5", None)
        return reply

    store.fault = replace_after_the_first_range
    assert "run/ckpt changed while it was being read" in train.refused("cp", store.uri + "/run", "out", code=3)
    assert read_tree(train.cwd / "out") == {}
    train("cp", store.uri + "/run", "out")
    assert read_tree(train.cwd / "out") == {"ckpt": BIG[::-1]}


def test_code_that_is_saved_again_while_it_is_packed_is_not_sent_as_a_mix(train):
    size = 32 << 20
    path = train.write("src/weights", bytes(size))
    stop = threading.Event()

    def keep_numbering_both_ends():
        with path.open("r+b") as file:
            number = 0
            while not stop.wait(0.001):
                number += 1
                for offset in (0, size - 8):
                    os.pwrite(file.fileno(), number.to_bytes(8, "big"), offset)

    saver = threading.Thread(target=keep_numbering_both_ends)
    saver.start()
    try:
        job = ["--backend=local", "--source=src", "--command=cp", "--wait", "--", "weights", train.cwd / "sent"]
        result = train("submit", *job, code=None)
    finally:
        stop.set()
        saver.join()

    # On a busy machine, the saver may get no turn during the packing.
    if result.returncode == 0:
        sent = (train.cwd / "sent").read_bytes()
        assert int.from_bytes(sent[:8], "big") - int.from_bytes(sent[-8:], "big") in (0, 1)
    else:
        assert (result.returncode, "weights changed while it was being packed" in result.stderr) == (74, True)


@pytest.mark.parametrize("marker", ["run/model", "run/model/", "run/model_%24folder%24"])
def test_a_folder_with_a_marker_is_listed_read_and_written_as_a_folder(train, bucket, marker):
    write_tree(train, "in", {"weights": b"w"})
    train("cp", "in", bucket.uri + "/run/model")
    bucket.add_empty(marker if "https" in bucket.uri else marker.replace("%24", "$"))

    assert train("ls", bucket.uri + "/run").stdout == "model/\n"
    assert train("ls", bucket.uri + "/run/model").stdout == "weights\n"
    assert "warning" not in train("cp", bucket.uri + "/run/model", "one").stderr
    train("cp", bucket.uri + "/run", "all")
    assert read_tree(train.cwd / "one") == {"weights": b"w"}
    assert read_tree(train.cwd / "all") == {"model/weights": b"w"}
    assert train.json("cp", "in", bucket.uri + "/run/model")["skipped"] == 1


@pytest.mark.parametrize("kind", [BLOB, "files", "gcs"])
def test_an_empty_folder_exists_and_takes_a_file(train, request, kind):
    store = request.getfixturevalue(kind)
    if kind == "blob":
        marker = {"x-ms-blob-type": "BlockBlob", "x-ms-meta-hdi_isfolder": "true"}
        create_in_azurite(store.upstream, store.uri.split("/")[-1] + "/empty", marker)
    elif kind == "files":
        (store.root / "share/empty").mkdir()
    else:
        store.store("empty/", b"")

    assert train("ls", store.uri + "/empty").stdout == ""
    train.write("f", "1")
    train("cp", "f", store.uri + "/empty")
    assert train("ls", "-r", store.uri).stdout == "empty/f\n"


def test_an_object_that_is_also_a_folder_is_reported_and_can_be_had(train, gcs):
    for name, content in {"run/model": b"card", "run/model/weights": b"w", "run/z": b"z"}.items():
        gcs.store(name, content)

    message = train.refused("cp", gcs.uri + "/run", "out", code=3)
    assert "'model' cannot be written under out" in message
    assert "both a file and a folder" in message
    assert "both a file and a folder" in train("cp", gcs.uri + "/run/model", "out/card").stderr
    assert read_tree(train.cwd / "out") == {"card": b"card", "model/weights": b"w", "z": b"z"}


def test_a_users_file_with_the_prefix_of_unfinished_ones_is_copied(train, files):
    write_tree(train, "in", {".train-partial-notes": b"mine", ".train-partial-0123456789ab": b"half"})
    assert "left out in/.train-partial-0123456789ab" in train("cp", "in", files.uri).stderr
    train("cp", files.uri, "out")
    assert read_tree(train.cwd / "out") == {".train-partial-notes": b"mine"}


def test_a_uri_without_its_slashes_is_not_a_local_folder(train):
    train.write("f", "1")
    assert "did you mean gs://bkt/x?" in train.refused("cp", "f", "gs:bkt/x")
    assert os.listdir(train.cwd) == ["f"]


def test_a_name_that_the_destination_cannot_hold_stops_no_other_file(train, gcs, files):
    for name in ("a", "n" * 300, "what?", "z"):
        gcs.store(f"run/{name}", b"x")

    assert "too long" in train.refused("cp", gcs.uri + "/run", "out", code=74)
    assert sorted(read_tree(train.cwd / "out")) == ["a", "what?", "z"]
    message = train.refused("cp", gcs.uri + "/run", files.uri, code=3)
    assert "too long" in message
    assert "left out 'what?'" in message
    assert train("ls", files.uri).stdout == "a\nz\n"
