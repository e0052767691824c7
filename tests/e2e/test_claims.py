"""`cp`, `ls` and staging on PVCs, and job://."""

import contextlib
import os
import signal
import threading

import pytest

from support.claims import (
    BUSYBOX_IMAGE,
    SpoilingRelay,
    claim,
    digests,
    pod_with_claim,
    write_large_file,
    write_small_files,
)
from support.cli import TIMEOUT, eventually
from support.cluster import kubeconfig, kubectl

NAMES = ["two words", "it's", '"q"', "$(id)", "a\nb", "-rf", "café ☃", "a\\b", "*", "%s #", ".hidden", "..x", "d\n/e\n"]
GNU_IMAGE = "lab.test/gnu:1"

cluster = pytest.mark.cluster


@pytest.fixture
def volume(namespace, tmp_path):
    with claim(namespace, tmp_path / "volume") as folder:
        yield folder


@pytest.fixture
def relay(kube):
    with contextlib.closing(SpoilingRelay(kube)) as started:
        yield started


@contextlib.contextmanager
def paused_upload(kube, relay):
    """A copy that has sent a part of its file, and gets no further."""
    write_large_file(kube.cwd / "large", 20)
    has_begun, may_end = threading.Event(), threading.Event()

    def pause(_piece):
        has_begun.set()
        may_end.wait(TIMEOUT)

    relay.spoil = pause
    process = kube.start("cp", "large", "pvc://data/")
    try:
        assert has_begun.wait(TIMEOUT)
        yield process
    finally:
        may_end.set()


def helper_pod(namespace):
    [pod] = namespace.get("pods", "-l=train/pvc-access")
    return pod


def run_pod(namespace, pod):
    namespace.create(pod)
    namespace.kubectl("wait", f"pod/{pod['metadata']['name']}", "--for=condition=Ready", "--timeout=120s")


@cluster
@pytest.mark.parametrize("image", [BUSYBOX_IMAGE, GNU_IMAGE])
def test_any_files_go_onto_a_claim_and_back_and_a_repeat_skips_them(kube, namespace, volume, image):
    if image == GNU_IMAGE and not list(kubeconfig().parents[1].glob("images/*/bin/find")):
        pytest.skip(f"needs the image {GNU_IMAGE}")
    kube.flags = [f"--pvc-image={image}"]
    for name in [*NAMES, "long/" * 40 + "x"]:
        kube.write(f"in/{name}", name)
    kube.write("in/empty", "")
    write_large_file(kube.cwd / "in/it's\nlarge", 9)
    count = len(NAMES) + 3

    assert kube.json("cp", "in", "pvc://data/a b")["copied"] == count
    assert digests(volume / "a b") == digests(kube.cwd / "in")
    assert {path.stat().st_mode & 0o666 for path in volume.rglob("*")} == {0o666}

    kube.write("in/d\n/e\n", "same")
    assert kube.json("cp", "in", "pvc://data/a b") == {"copied": 1, "skipped": count - 1, "bytes": 4}
    kube("cp", "pvc://data/a b", "out")
    assert digests(kube.cwd / "out") == digests(kube.cwd / "in")
    assert {"name": "a\nb", "size": 3} in kube.json("ls", "pvc://data/a b")
    eventually(lambda: not namespace.get("pods,jobs"))


@cluster
@pytest.mark.memory
@pytest.mark.parametrize("mebibytes", [160, pytest.param(1024, marks=pytest.mark.slow)])
def test_a_large_file_and_5000_small_ones_need_little_memory(kube, volume, mebibytes):
    write_large_file(kube.cwd / "in/large", mebibytes)
    write_small_files(kube.cwd / "in", 5000)
    for words in (("in", "pvc://data"), ("pvc://data", "out")):
        assert kube.measure("cp", *words)[1] < 128 << 10
    assert digests(kube.cwd / "out") == digests(volume) == digests(kube.cwd / "in")


@cluster
@pytest.mark.servers
def test_files_go_between_a_bucket_and_claims(kube, namespace, volume, s3, tmp_path):
    write_small_files(kube.cwd / "in", 3)
    write_large_file(kube.cwd / "in/large", 9)
    kube("cp", "in", f"{s3.uri}/a")
    with claim(namespace, tmp_path / "other", "other") as other:
        kube("cp", f"{s3.uri}/a", "pvc://data")
        kube("cp", "pvc://data", "pvc://other/b")
        assert digests(other / "b") == digests(kube.cwd / "in")
        assert kube.json("cp", "pvc://other/b", f"{s3.uri}/a")["skipped"] == 4


@cluster
@pytest.mark.parametrize("fault", ["cut", "flip"])
def test_a_cut_or_corrupted_transfer_is_repeated(kube, volume, relay, fault):
    write_large_file(kube.cwd / "in/large", 9)
    for n in range(4):
        kube.write(f"in/{n}", os.urandom(900_000))
    faults_left = []

    def spoil(piece):
        try:
            faults_left.pop()
        except IndexError:
            return piece
        return None if fault == "cut" else piece[:4000] + bytes([piece[4000] ^ 1]) + piece[4001:]

    relay.spoil = spoil
    for words in (("in", "pvc://data"), ("in/large", "pvc://data/again"), ("pvc://data", "out")):
        faults_left += [1, 2]
        kube("cp", *words)
        assert not faults_left
    expected = digests(kube.cwd / "in")
    assert digests(kube.cwd / "out") == {**expected, "again": expected["large"]}


@cluster
def test_links_are_followed_only_within_the_volume_and_not_written_through(kube, volume):
    (volume / "run/step-2").mkdir(parents=True)
    (volume / "run/step-2/weights").write_text("w")
    (volume / "elsewhere").mkdir()
    links = {"latest": "/mnt/train/pvc/data/run/step-2", "passwd": "/etc/passwd", "loop": ".", "out": "../elsewhere"}
    for name, target in links.items():
        (volume / "run" / name).symlink_to(target)

    messages = kube("cp", "pvc://data/run", "got").stderr
    assert set(digests(kube.cwd / "got")) == {"step-2/weights", "latest/weights"}
    assert "run/passwd: a symbolic link that leads out of the volume" in messages
    assert "run/loop: a link to a folder above it" in messages

    kube.write("in/out/x", "x")
    kube.write("in/y", "y")
    assert "leads outside the destination" in kube.refused("cp", "in", "pvc://data/run", code=3)
    assert (volume / "run/y").exists()
    assert not list((volume / "elsewhere").iterdir())


@cluster
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_a_copy_that_is_stopped_leaves_nothing_behind(kube, namespace, volume, relay, how):
    with paused_upload(kube, relay) as process:
        assert kube.json("list") == []
        assert [path.name[:15] for path in volume.iterdir()] == [".train-partial-"]
        process.send_signal(how)
        process.wait()
    eventually(lambda: not namespace.get("pods,jobs"), 120)
    assert not list(volume.iterdir())


@cluster
def test_a_copy_survives_the_loss_of_its_pod(kube, namespace, volume, relay):
    with paused_upload(kube, relay) as process:
        relay.spoil = lambda piece: piece
        namespace.kubectl("delete", "pod", helper_pod(namespace)["metadata"]["name"])
    process.finish()
    assert digests(volume) == {"large": digests(kube.cwd)["large"]}


@cluster
def test_the_pod_joins_the_one_that_has_a_read_write_once_claim(kube, namespace, volume, relay):
    toleration = {"key": "team", "operator": "Exists", "effect": "NoExecute"}
    run_pod(namespace, pod_with_claim("holder", tolerations=[toleration], securityContext={"fsGroup": 77}))
    with paused_upload(kube, relay):
        [job] = namespace.get("jobs")
    spec = job["spec"]["template"]["spec"]
    assert spec["nodeName"] == "lab"
    assert toleration in spec["tolerations"]
    assert spec["securityContext"]["supplementalGroups"] == [77]
    assert "fsGroup" not in spec["securityContext"]
    assert spec["automountServiceAccountToken"] is False


@cluster
def test_a_restricted_namespace_with_a_quota_can_be_reached(kube, namespace, volume):
    kubectl("label", "namespace", namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    namespace.kubectl("create", "quota", "q", "--hard=limits.cpu=500m,limits.memory=1Gi,requests.cpu=500m")
    eventually(lambda: namespace.get("quota")[0]["status"].get("used"))
    kube("cp", kube.write("f", "text"), "pvc://data/")
    assert (volume / "f").stat().st_uid == 1000

    (volume / "closed").mkdir(mode=0o755)
    message = kube.refused("cp", "f", "pvc://data/closed/", code=3)
    assert "Permission denied" in message
    assert "--pvc-user" in message


@cluster
def test_it_says_why_a_claim_cannot_be_reached(kube, namespace, volume, tmp_path):
    assert "did you mean data" in kube.refused("ls", "pvc://dat", code=3).replace("'", "")
    assert "cannot pull the image lab.test/no:1" in kube.refused("ls", "pvc://data", "--image=lab.test/no:1", code=3)
    assert "there is nothing at pvc://data/x" in kube.refused("ls", "pvc://data/x", code=3)
    assert "cannot hold '..'" in kube.refused("ls", "pvc://data/../x")
    with claim(namespace, tmp_path / "fixed", "fixed", "ReadOnlyMany"):
        assert "ReadOnlyMany" in kube.refused("cp", kube.write("f", ""), "pvc://fixed", code=3)
    with claim(namespace, tmp_path / "own", "own", "ReadWriteOncePod"):
        namespace.create(pod_with_claim("holder", "own", nodeName="lab"))
        assert "ReadWriteOncePod, and the pod holder is using it" in kube.refused("ls", "pvc://own", code=3)
    eventually(lambda: not namespace.get("jobs"))


@cluster
def test_with_no_backend_a_claim_is_in_the_current_context(train, namespace, volume):
    train.env["KUBECONFIG"] = str(kubeconfig())
    (volume / "f").touch()
    assert "--pvc-image" in train.refused("ls", "pvc://data", "-n", namespace.name)
    assert train("ls", "pvc://data", "-n", namespace.name, "--pvc-image", BUSYBOX_IMAGE).stdout == "f\n"


@cluster
def test_large_code_is_staged_on_the_claim_and_results_come_back(kube, volume):
    kube.write("src/blob", os.urandom(3 << 20))
    flags = ["--source=src", "--job-dir=pvc://data/run", "--wait"]
    kube("submit", "j", *flags, "--shell=wc -c <blob >/mnt/train/pvc/data/run/size")
    assert len(list(volume.glob("run/packages/*.tar.gz"))) == 1
    kube("cp", "job://j/size", ".")
    assert int((kube.cwd / "size").read_text()) == 3 << 20


def test_a_job_uri_is_a_path_in_the_job_dir(local, tmp_path):
    job_dir = tmp_path / "job dir"
    local("submit", "j", "--job-dir", job_dir, "--shell=true", "--wait")
    local("cp", local.write("model", "m"), "job://j/ckpt/")
    local("cp", "model", "job://j/.train/note")
    assert (job_dir / "ckpt/model").read_text() == "m"
    assert local("ls", "job://j/ckpt").stdout == "model\n"

    local("cp", "job://j", "all")
    assert set(digests(local.cwd / "all")) == {"ckpt/model"}
    local("cp", "job://j/.train", "own")
    assert "note" in digests(local.cwd / "own")

    assert "there is no job k" in local.refused("ls", "job://k/", code=3)
    assert "must stay inside the job dir" in local.refused("ls", "job://j/../x")
    assert "works only with `train cp`" in local.refused("submit", "--shell=true", "--job-dir=job://j/x")


def test_without_a_job_dir_a_local_job_uri_is_in_the_working_folder(local):
    local.write("src/a", "")
    local("submit", "j", "--source=src", "--shell=mkdir out; echo 1 >out/x", "--wait")
    local("cp", "job://j/out", "got")
    assert (local.cwd / "got/x").read_text() == "1\n"
