"""The release binary and its packages, and a build from a clone. .ci/full runs these, as root."""

import os
import re
import shutil
import ssl
import subprocess
import tempfile
from pathlib import Path

import pytest

from support.cli import BINARY, ROOT, TIMEOUT, assert_learned
from support.server import Reply, Server

pytestmark = pytest.mark.release
NOBODY = 65534


def run(*command, timeout=TIMEOUT, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=timeout, **options)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-2000:]
    return result.stdout + result.stderr


def test_the_binary_is_small_and_needs_only_libc():
    assert set(re.findall(r"NEEDED +(\w+)", run("objdump", "-p", BINARY))) <= {"libc", "libm", "ld"}
    assert BINARY.stat().st_size <= 12_000_000


@pytest.mark.parametrize(
    "bundle",
    ["ssl/certs/ca-certificates.crt", "pki/tls/certs/ca-bundle.crt", "ssl/ca-bundle.pem"],
    ids=["Debian", "Red Hat", "SUSE"],
)
def test_the_certificates_of_each_distribution_are_found(train, bundle):
    run(
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=lab",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
        "-keyout",
        "key",
        "-out",
        "crt",
        cwd=train.cwd,
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(train.cwd / "crt", train.cwd / "key")
    (train.cwd / "etc").mkdir()
    with Server(tls=tls) as server:
        server.fault = lambda request: Reply(200, {"items": [{"name": "seen"}]})
        command = ["unshare", "--mount", "sh", "-c", 'mount --bind etc /etc && exec "$0" ls gs://b', BINARY]
        options = {
            "cwd": train.cwd,
            "env": {"PATH": "/usr/bin", "HOME": str(train.home), "STORAGE_EMULATOR_HOST": server.url},
        }
        assert subprocess.run(command, capture_output=True, timeout=TIMEOUT, **options).returncode == 4
        train.write("etc/" + bundle, (train.cwd / "crt").read_text())
        assert run(*command, **options) == "seen\n"


def from_deb(folder):
    run("dpkg", "--extract", *BINARY.parent.glob("train_*.deb"), folder)
    return folder / "usr"


def from_tarball(folder):
    run("tar", "-C", folder, "--strip-components=1", "-xzf", *BINARY.parent.glob("train-*.tar.gz"))
    return folder


def from_clone(folder):
    clone = folder / "clone"
    run("git", "clone", f"file://{ROOT}", clone)
    # Unoptimised, as only the installing is in question.
    run("cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=None", cwd=clone)
    run("cmake", "--build", "build", cwd=clone, timeout=3600)
    run("cmake", "--install", "build", "--prefix", folder, cwd=clone)
    shutil.rmtree(clone)
    return folder


@pytest.mark.parametrize("install", [from_deb, from_tarball, from_clone])
def test_installed_elsewhere_it_runs_a_job_for_a_user_who_is_not_root(install):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        prefix = install(folder)
        home = shutil.copytree(ROOT / "examples/stdlib", folder / "home")
        folder.chmod(0o755)
        os.chown(home, NOBODY, NOBODY)
        as_user = {
            "user": NOBODY,
            "group": NOBODY,
            "extra_groups": [],
            "cwd": home,
            "env": {"HOME": str(home), "PATH": f"{prefix}/bin:/usr/bin:/bin"},
        }
        assert re.fullmatch(r"train \d+\.\d+\.\d+\n", run("train", "--version", **as_user))
        assert_learned(
            run(
                "train",
                "submit",
                "--backend=local",
                "--nodes=3",
                "--package-path=trainer",
                "--module-name=trainer.task",
                "--stream-logs",
                **as_user,
            ),
            3,
        )
        page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/train.1")
        assert "--scale-tier" in page
        assert "warning:" not in page
        for script in (
            "bash-completion/completions/train",
            "zsh/vendor-completions/_train",
            "fish/vendor_completions.d/train.fish",
        ):
            assert "completion" in (prefix / "share" / script).read_text()
