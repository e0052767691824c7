"""Runs the launcher by itself, with the few programs that an image might have."""

import base64
import datetime
import hashlib
import hmac
import json
import re
import shutil
import subprocess
import sys
import time
import urllib.parse

import pytest

from standins.azure_files import ACCOUNT, sign
from support.cli import TIMEOUT
from support.stores import S3_KEYS

SOFT_BREAK = b"\x1f\x1e\n"
TOOLS = "awk cat cp date dd du env find grep head ln md5sum mkdir mkfifo mktemp mv rm sed seq sleep sort stat tail tee tr uniq wc xargs"
# The shell, which also decides whose tools there are, and the program that makes requests.
IMAGES = ["dash+python", "bash+curl", "busybox+curl", "busybox+python"]
AS_PROCESS_1 = ["unshare", "--map-root-user", "--pid", "--kill-child", "--mount-proc"]


def script_with_every_part(train):
    flags = ["--job-dir=s3://b/job", "--keep-logs", "--save-dir=out", "--mount=source=s3://b/data,path=/data,mode=copy"]
    flags += ["--secret=TOKEN=secret/key", "--max-restarts=1", "--shell=true"]
    objects = train.render("--backend=kubernetes", "--image=i", *flags)
    return next(item["data"]["launcher.sh"] for item in objects if "launcher.sh" in item.get("data", {}))


class Replica:
    def __init__(self, train, image):
        self.folder = train.cwd
        self.work, self.job_dir, self.tools = (self.folder / name for name in ("work", "job", "bin"))
        for folder in (self.work, self.job_dir, self.tools):
            folder.mkdir()
        self.script = train.write("launcher.sh", script_with_every_part(train))
        self.instance = train.write("instance", "uid")
        self.env = {"PATH": str(self.tools), "TRAIN_RETRY_SECONDS": "30"}
        self.processes = []

        shell, _, client = image.partition("+")
        programs = {name: "busybox" if shell == "busybox" else name for name in TOOLS.split()}
        programs["sh"] = shell
        if client:
            programs.update({"python3": sys.executable} if client == "python" else {"curl": "curl"})
        for name, program in programs.items():
            (self.tools / name).symlink_to(shutil.which(program, path="/usr/bin:/bin"))

    def grant(self, *lines, name="grant", expires=None):
        path = self.folder / name
        path.write_text("\n".join(["train-grant 1", f"expires {expires or int(time.time()) + 3600}", *lines, "end\n"]))
        return f"file:{path}"

    def keeping_logs(self, results=None):
        return ["--results", results or self.job_dir, "--keep-logs", "j", "--instance-file", self.instance]

    def saving(self, results=None):
        return ["--results", results or self.job_dir, "--save-dir", "out", "--save-as", "out"]

    def start(self, program, *options, as_process_1=False, stderr=subprocess.PIPE):
        command = [self.tools / "sh", self.script, "--hosts", "h:1", "--work", self.work, *options]
        if as_process_1:
            if subprocess.run([*AS_PROCESS_1, "true"]).returncode:
                pytest.skip("needs user namespaces")
            command = [shutil.which("unshare"), *AS_PROCESS_1[1:], *command]
        command += ["--", "sh", "-c", program]
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        self.processes.append(subprocess.Popen(command, cwd=self.folder, env=self.env, **streams))
        return self.processes[-1]

    def run(self, program, *options, code=0, **settings):
        """Returns stdout and stderr."""
        return finish(self.start(program, *options, **settings), code)

    def wait_for(self, name):
        """A command for the program, which waits until the test calls `release`."""
        return f"until [ -e '{self.folder}/{name}' ] || [ ! -e '{self.script}' ]; do sleep 0.05; done"

    def release(self, name):
        (self.folder / name).touch()

    def close(self):
        self.script.unlink()
        for process in self.processes:
            process.kill()
            process.wait(TIMEOUT)


def finish(process, code=0):
    output, errors = process.communicate(timeout=TIMEOUT)
    assert process.returncode == code, errors
    return output, errors


def kept_logs(job_dir):
    """Each attempt's log, with its notes."""
    attempts = sorted(job_dir.glob(".train/logs/j/uid/chief-0/*"))
    return [b"".join(path.read_bytes() for path in sorted(attempt.glob("*.log"))) for attempt in attempts]


def output_in(log):
    return re.sub(rb"(?m)^\x1etrain: .*\n", b"", log).replace(SOFT_BREAK, b"")


def post_grant(s3, prefix):
    """https://docs.aws.amazon.com/AmazonS3/latest/API/sigv4-HTTPPOSTConstructPolicy.html"""
    bucket = s3.uri.removeprefix("s3://")
    now = datetime.datetime.now(datetime.timezone.utc)
    scope = [f"{now:%Y%m%d}", "us-east-1", "s3", "aws4_request"]
    fields = {
        "x-amz-algorithm": "AWS4-HMAC-SHA256",
        "x-amz-credential": "/".join([S3_KEYS["AWS_ACCESS_KEY_ID"], *scope]),
        "x-amz-date": f"{now:%Y%m%dT%H%M%SZ}",
    }
    conditions = [{"bucket": bucket}, ["starts-with", "$key", prefix], *({k: v} for k, v in fields.items())]
    policy = {"expiration": f"{now + datetime.timedelta(hours=1):%Y-%m-%dT%H:%M:%SZ}", "conditions": conditions}
    fields["policy"] = base64.b64encode(json.dumps(policy).encode()).decode()
    key = ("AWS4" + S3_KEYS["AWS_SECRET_ACCESS_KEY"]).encode()
    for text in [*scope, fields["policy"]]:
        key = hmac.digest(key, text.encode(), hashlib.sha256)
    fields["x-amz-signature"] = key.hex()
    lines = ["method post", f"url {s3.url}/{bucket}", f"prefix {urllib.parse.quote(prefix)}"]
    return lines + [f"field {name} {value}" for name, value in fields.items()]


def account_sas():
    """https://learn.microsoft.com/rest/api/storageservices/create-account-sas"""
    query = {"sp": "rwlc", "ss": "b", "srt": "sco", "se": "2099-01-01T00:00:00Z", "sv": "2019-12-12"}
    signed = [ACCOUNT, query["sp"], query["ss"], query["srt"], "", query["se"], "", "", query["sv"], ""]
    return urllib.parse.urlencode({**query, "sig": sign("\n".join(signed))})
