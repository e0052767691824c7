"""The launcher in real containers whose images have little in them."""

import pytest

from support.cli import TIMEOUT, eventually
from support.launcher import output_in
from support.stores import read_tree

pytestmark = [pytest.mark.cluster, pytest.mark.servers]

# BusyBox and curl, and no Python.
CURL_IMAGE = "lab.test/curl:1"


def test_a_cancelled_job_with_only_curl_keeps_its_files_and_its_masked_log(kube, s3):
    kube.write("data/a b.txt", "input\n")
    kube("cp", "-r", "data", f"{s3.uri}/data")
    program = "trap 'cp /data/* out; echo bye; exit' TERM; echo \"token $TOKEN\"; while true; do sleep 0.1; done"
    flags = [f"--mount=source={s3.uri}/data,path=/data,mode=copy", f"--job-dir={s3.uri}/job", "--save-dir=out"]
    flags += ["--keep-logs", "--secret=TOKEN", f"--image={CURL_IMAGE}", f"--shell={program}"]
    kube("submit", "j", *flags, env={"TOKEN": "made-up-token"})

    def fetch_log():
        kube("cp", "-r", f"{s3.uri}/job", "job", code=None)
        return b"".join(path.read_bytes() for path in sorted(kube.cwd.glob("job/.train/logs/j/*/chief-0/*/*.log")))

    eventually(lambda: "token" in kube("logs", "j", code=None).stdout, TIMEOUT)
    kube("cancel", "j", "--wait")
    eventually(lambda: fetch_log().endswith(b"\x1etrain: end 143\n"))
    assert {b"token ***", b"bye"} <= set(output_in(fetch_log()).splitlines())
    assert read_tree(kube.cwd / "job/out") == {"a b.txt": b"input\n"}
