"""Data goes into pods, and results come out, with no CSI driver and no storage key in the cluster."""

import base64
import json
import subprocess
import urllib.parse

import pytest
import yaml

from standins.azure_files import KEY
from support.cli import TIMEOUT, eventually
from support.scenario import cases, each_kind
from support.server import Reply
from support.stores import S3_KEYS, read_tree, tool, write_tree

pytestmark = [pytest.mark.cluster, pytest.mark.servers]

DATA = {"x.txt": b"1 2 3", "deep/a b+%#$'.txt": b"4 5", "-é.txt": b"6", "empty.txt": b""}
# Knows only open(). Its arguments are the folder of its data, and its exit code.
TRAINER = """
import os, pathlib, sys
rank = os.environ["TRAIN_RANK"]
total = sum(int(word) for path in pathlib.Path(sys.argv[1]).rglob("*.txt") for word in open(path).read().split())
os.makedirs("out/step 1", exist_ok=True)
with open(f"out/step 1/rank-{rank}.pt", "w") as file:
    file.write(str(total))
sys.exit(int(sys.argv[2]))
"""
CHECKPOINTS = {"out/step 1/rank-0.pt": b"21", "out/step 1/rank-1.pt": b"21"}
NEVER_STARTS = "--node-selector=train/test=no-node"


@pytest.fixture
def store(request):
    return request.getfixturevalue(request.param)


def each_store(*quick):
    return cases("store", ["s3", "blob", "gcs", "files"], quick, indirect=True)


def upload(train, uri, tree=DATA):
    write_tree(train, "data", tree)
    train("cp", "data", uri)


def download(train, uri):
    train("cp", uri, "back")
    return read_tree(train.cwd / "back")


def trainer_flags(store, train):
    train.write("trainer.py", TRAINER)
    return [
        "--script=trainer.py",
        f"--mount=source={store.uri}/data,path=/data,mode=copy",
        f"--job-dir={store.uri}/run",
        "--save-dir=out",
    ]


def grants_of(namespace):
    (secret,) = namespace.get("secrets")
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def values(grant, word):
    return [line.partition(" ")[2] for line in grant.splitlines() if line.partition(" ")[0] == word]


def status_of(*words):
    command = [tool("curl"), "-q", "-s", "-o/dev/null", "-w%{http_code}", *words]
    return int(subprocess.run(command, env={}, capture_output=True, timeout=TIMEOUT).stdout)


def post(grant, key):
    fields = [f"key={key}", *(field.replace(" ", "=", 1) for field in values(grant, "field"))]
    form = [word for field in fields for word in ("--form-string", field)]
    return status_of(*form, "-F", f"file=@{__file__}", *values(grant, "url"))


@each_store("s3", "blob")
def test_a_program_that_knows_only_open_trains_on_two_pods(kube, namespace, store):
    upload(kube, store.uri + "/data")
    flags = trainer_flags(store, kube)
    output = kube("submit", "fit", *flags, "--nodes=2", "--success=all", "--", store.uri + "/data", "0").stderr
    assert "warning" not in output
    assert "each replica copies 4 files" in output

    kube("wait", "fit")
    assert download(kube, store.uri + "/run") == CHECKPOINTS

    objects = json.dumps(namespace.get("jobs,pods,configmaps,services,secrets")) + str(grants_of(namespace))
    for key in (KEY, S3_KEYS["AWS_SECRET_ACCESS_KEY"], "PRIVATE KEY"):
        assert key not in objects


def test_a_failed_run_in_a_restricted_namespace_leaves_its_checkpoints(kube, namespace, s3):
    namespace.kubectl("label", "namespace", namespace.name, "pod-security.kubernetes.io/enforce=restricted")
    upload(kube, s3.uri + "/data")
    kube("submit", "fit", *trainer_flags(s3, kube), "--", "/data", "3")

    assert "code 3" in kube("wait", "fit", code=1).stderr
    assert download(kube, s3.uri + "/run") == {"out/step 1/rank-0.pt": b"21"}


@cases("store", ["s3", "gcs"], ["s3", "gcs"], indirect=True)
def test_a_post_policy_and_presigned_urls_reach_only_what_the_job_names(kube, namespace, store):
    upload(kube, store.uri + "/data")
    kube("cp", "data/x.txt", store.uri + "/other.txt")
    kube("submit", "fit", *trainer_flags(store, kube), NEVER_STARTS)
    grants = grants_of(namespace)

    assert post(grants["job-dir"], "run/a") == 204
    for outside in ("run2/a", "data/x.txt", "a"):
        assert post(grants["job-dir"], outside) in (400, 403)

    (folder,), (query,) = values(grants["copy-1"], "url"), values(grants["copy-1"], "query")
    signatures = {name: signature for _, _, name, signature in map(str.split, values(grants["copy-1"], "file"))}
    assert set(map(urllib.parse.unquote, signatures)) == set(DATA)
    for name, signature in signatures.items():
        assert status_of(f"{folder}{name}?{query}{signature}") == 200
    signed = f"?{query}{signatures['x.txt']}"
    assert status_of(folder.removesuffix("data/") + "other.txt" + signed) == 403
    assert status_of("-T", __file__, folder + "x.txt" + signed) == 403


def test_a_sas_for_writing_cannot_read_list_or_delete(kube, namespace, blob):
    upload(kube, blob.uri + "/data")
    kube("submit", "fit", *trainer_flags(blob, kube), NEVER_STARTS)
    grant = grants_of(namespace)["job-dir"]
    (folder,), (query,) = values(grant, "url"), values(grant, "query")
    headers = [f"-H{header}" for header in values(grant, "header")]

    assert status_of(*headers, "-T", __file__, f"{folder}a?{query}") == 201
    container = folder.removesuffix("/run/")
    assert status_of(f"{container}/data/x.txt?{query}") == 403
    assert status_of(f"{container}?restype=container&comp=list&{query}") == 403
    assert status_of("-XDELETE", f"{container}/data/x.txt?{query}") == 403


def test_a_store_that_is_away_for_a_while_delays_the_copies_but_fails_nothing(kube, s3):
    upload(kube, s3.uri + "/data")
    failures = {"GET": 2, "POST": 2}

    def fail_at_first(request):
        is_from_pod = request.method == "POST" or "X-Amz-Signature" in request.query
        if not is_from_pod or failures[request.method] <= 0:
            return s3.handle(request)
        failures[request.method] -= 1
        return Reply(503) if failures[request.method] else None

    s3.fault = fail_at_first
    kube("submit", "fit", *trainer_flags(s3, kube), "--wait", "--", "/data", "0")
    assert max(failures.values()) <= 0
    assert download(kube, s3.uri + "/run") == {"out/step 1/rank-0.pt": b"21"}


def test_a_final_failure_to_save_fails_the_job_with_that_reason(kube, s3):
    denied = Reply(403, b"<Error><Code>AccessDenied</Code><Message>Access Denied.</Message></Error>")
    s3.fault = lambda request: denied if request.method == "POST" else s3.handle(request)
    kube("submit", "fit", "--shell=echo 1 >/out/f", f"--job-dir={s3.uri}/run", "--save-dir=/out")

    output = kube("wait", "fit", code=1).stderr
    assert "cannot save /out to the job dir" in output
    assert "X-Amz" not in output


def test_a_submit_refuses_what_would_fail_only_in_the_pod(kube, namespace, s3):
    upload(kube, s3.uri + "/set.zarr")
    submit = ["submit", "fit", "--command=ls"]
    saving = [*submit, "--save-dir=out"]
    no_keys = {"AWS_ACCESS_KEY_ID": ""}

    def copying(source, path="/data"):
        return [*submit, f"--mount=source={s3.uri}/{source},path={path},mode=copy"]

    assert f"there is nothing at {s3.uri}/typo" in kube.refused(*copying("typo"), code=3)
    assert "give as the path the folder" in kube.refused(*copying("set.zarr/x.txt", "/data/x.txt"))
    assert f"write source={s3.uri}/set.zarr/" in kube.refused(*copying("set.zarr"), "--", s3.uri + "/set.zarr")
    assert "NoSuchBucket" in kube.refused(*saving, "--job-dir=s3://typo/run", code=3)
    saving.append(f"--job-dir={s3.uri}/run")
    assert "set AWS_ACCESS_KEY_ID" in kube.refused(*saving, env=no_keys, code=3)
    assert "SignatureDoesNotMatch" in kube.refused(*saving, env={"AWS_SECRET_ACCESS_KEY": "mistyped"}, code=3)
    assert namespace.get("jobs,secrets") == []


def test_a_submit_warns_of_access_that_expires_too_soon_and_renews_it(kube, namespace, s3):
    submit = ["submit", "fit", "--shell=true", f"--job-dir={s3.uri}/run", "--save-dir=out", "--max-run-time=9d"]
    assert f"warning: access to {s3.uri}/run may expire before the job ends" in kube(*submit, NEVER_STARTS).stderr
    (first,) = namespace.get("secrets")

    assert "attached to it" in kube(*submit, NEVER_STARTS).stderr
    (second,) = namespace.get("secrets")
    assert second["metadata"]["uid"] != first["metadata"]["uid"]
    assert second["metadata"]["ownerReferences"] == first["metadata"]["ownerReferences"]


def test_a_job_runs_for_a_user_who_cannot_sign_for_its_logs(kube, namespace, s3):
    flags = ["--shell=echo hello", f"--job-dir={s3.uri}/run", "--keep-logs", "--strict", "--stream-logs"]
    output = kube("submit", "fit", *flags, env={"AWS_ACCESS_KEY_ID": ""}).stderr

    assert output.count("logs are not kept") == 1
    assert "hello" in output
    assert "warning" not in output
    assert namespace.get("secrets") == s3.requests == []


def test_a_dry_run_asks_no_store_and_runs_through_kubectl(kube, namespace, s3):
    flags = ["--shell=echo hello", f"--job-dir={s3.uri}/run", "--keep-logs"]
    manifests = kube("submit", "fit", *flags, "--dry-run").stdout
    copying = [f"--mount=source={s3.uri}/data,path=/data,mode=copy", "--dry-run", "--show-secrets"]
    assert "<expiring access to read" in kube("submit", "fit", *flags, *copying).stdout
    assert s3.requests == []

    namespace.create(*yaml.safe_load_all(manifests))
    kube("wait", "fit")


def test_logs_are_kept_in_a_container_that_the_cluster_cannot_mount(kube, blob):
    output = kube("submit", "fit", "--shell=echo hello", f"--job-dir={blob.uri}/run", "--keep-logs", "--wait").stderr
    assert "this cluster has no blob.csi.azure.com, so the job dir is not mounted" in output
    assert "cannot start" not in output
    assert b"hello" in b"".join(download(kube, blob.uri + "/run/.train/logs/fit").values())


def test_one_file_is_copied_in_and_out_under_a_prefix_with_odd_characters(kube, s3):
    folder = f"{s3.uri}/é $x+y"
    upload(kube, folder + "/data")
    copy = f"--mount=source={folder}/data/x.txt,path=/in,mode=copy"
    kube("submit", "fit", copy, "--shell=cp /in/x.txt /out", f"--job-dir={folder}/run", "--save-dir=/out", "--wait")
    assert download(kube, folder + "/run") == {"out/x.txt": DATA["x.txt"]}


@each_kind("Job", "PyTorchJob")
def test_every_kind_of_job_keeps_its_logs_under_its_uid(job, namespace, s3):
    job.submit(f"--job-dir={s3.uri}/run", "--keep-logs", login="admin")
    (created,) = namespace.get(job.kind)
    eventually(lambda: len(job.replicas.starts) == 2)
    for rank in (1, 0):
        job.replicas.exit(rank, 0)
    job.wait()

    folder = f"{s3.uri}/run/.train/logs/j/{created['metadata']['uid']}"
    assert b"last words of 0" in b"".join(download(job.train, folder).values())


@each_kind("Job")
def test_a_role_without_secrets_still_runs_a_job_that_would_keep_logs(job, s3):
    job.submit(f"--job-dir={s3.uri}/run", "--keep-logs")
    assert "logs are not kept: cannot create Secret j-grants" in job.notices
    for rank in (1, 0):
        job.replicas.exit(rank, 0, every_time=True)
    job.wait()


def test_a_list_of_files_that_no_secret_can_hold_is_staged(kube, namespace, gcs):
    # Long names, so that few files are enough.
    for number in range(400):
        gcs.store("data/" + f"{'é' * 120}/" * 3 + str(number), b"")
    submit = ["submit", "fit", "--shell=true", f"--mount=source={gcs.uri}/data,path=/data,mode=copy", NEVER_STARTS]
    assert "give --staging-bucket or --job-dir" in kube.refused(*submit)

    kube(*submit, f"--staging-bucket={gcs.uri}/stage")
    (url,) = values(grants_of(namespace)["copy-1"], "list")
    assert status_of(url) == 200
    (staged,) = [data for name, (data, _) in gcs.objects.items() if name.startswith("stage/.train/lists/")]
    assert len(values(staged.decode(), "file")) == 400


@pytest.mark.matrix
def test_twenty_thousand_files_are_copied_into_a_pod(kube, s3):
    upload(kube, s3.uri + "/data", {f"{number % 20}/{number}.txt": b"1" for number in range(20_000)})
    kube("submit", "fit", *trainer_flags(s3, kube), "--", "/data", "0")
    kube("wait", "fit")
    assert download(kube, s3.uri + "/run/out") == {"step 1/rank-0.pt": b"20000"}
