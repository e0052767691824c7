"""Each benchmark yields what it measured, as a ratio within this run, and the bar for it."""

import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

from bench.claims import claim_copy
from bench.search import regret, suggestion, sweep
from bench.slurm import slurm_follow, slurm_submit
from bench.timing import seconds
from standins import arm
from support import stores
from support.api import add_idle_jobs
from support.cli import ROOT, Train, eventually, example
from support.cluster import PYTHON_IMAGE, Namespace, kubeconfig
from support.projects import SETUPTOOLS, serve_wheels, wheel, write_files

KUBECTL = shutil.which("kubectl")
FIRST_RELEASE = "2533eb4"


def faster(what, times, bar):
    ours, theirs = times
    return (
        what,
        f"{theirs / ours:.1f} times as fast ({ours * 1000:.1f} ms against {theirs * 1000:.0f} ms)",
        theirs / ours >= bar,
    )


def on_cluster(train, space):
    train.env["KUBECONFIG"] = str(kubeconfig())
    train.use_target("--backend=kubernetes", "-n", space.name, "--image", PYTHON_IMAGE)
    return [KUBECTL, "-n", space.name]


def dry_run(train):
    words = [
        "submit",
        "od",
        "--backend=kubeflow",
        "--cloud=aks",
        "--runtime-version=1.15",
        "--module-name=od.main",
        "--dry-run",
    ]
    words += ["--config", ROOT / "examples/object-detection/config.yaml"]
    yield faster(
        "Dry run of a nine-replica TFJob",
        seconds(
            train,
            train.argv(words),
            [KUBECTL, "create", "job", "j", "--image=i", "--dry-run=client", "-o=yaml"],
            runs=20,
            rounds=10,
        ),
        20,
    )
    kibibytes = train.measure(*words)[1]
    yield "Its memory", f"{kibibytes / 1024:.1f} MiB", kibibytes < 15 << 10


def submit(train):
    with Namespace() as space:
        kubectl = on_cluster(train, space)
        # No node fits, so that starting pods take no time from either side.
        words = ["submit", "j", "--nodes=2", "--cpu=900", *example("stdlib")]
        manifest = train.write("job.yaml", train(*words, "--dry-run").stdout)
        clear = shlex.join(train.argv(["delete", "j", "--ignore-missing"])) + "; sleep 0.5"
        yield faster(
            "Submit with code",
            seconds(train, train.argv(words), [*kubectl, "create", "-f", manifest], prepare=clear),
            3,
        )


def read(train):
    with Namespace() as space:
        kubectl = on_cluster(train, space)
        train("submit", "j", "--nodes=2", *example("stdlib"), "--wait")
        status = train.argv(["status", "j"])
        yield faster("status", seconds(train, status, [*kubectl, "get", "job", "j"], runs=10, rounds=5), 2)
        add_idle_jobs(train, space, 1999)
        time.sleep(5)
        yield faster("list of 2,000 jobs", seconds(train, train.argv(["list"]), [*kubectl, "get", "jobs"], runs=10), 2)


def inside(train):
    with Namespace() as space:
        kubectl = on_cluster(train, space)
        train("submit", "j", "--shell=echo started; sleep 1000")
        eventually(lambda: train.state("j") == "RUNNING")
        pod = space.get("pods")[0]["metadata"]["name"]
        ours, theirs = train.argv(["exec", "j", "--", "true"]), [*kubectl, "exec", pod, "--", "true"]
        yield faster("exec of `true`", seconds(train, ours, theirs, runs=10, rounds=5), 2)


def wait(train):
    with Namespace() as space:
        kubectl = on_cluster(train, space)
        delays = []
        for name in "abcde":
            train("submit", name, "--shell=sleep 1")
            ours = train.start("wait", name)
            subprocess.run(
                [*kubectl, "wait", f"job/{name}", "--for=condition=Complete"],
                env=train.env,
                check=True,
                capture_output=True,
            )
            ended = time.monotonic()
            assert ours.wait() == 0
            delays.append(time.monotonic() - ended)
        yield (
            "wait, after `kubectl wait` has seen the end",
            f"at most {max(delays) * 1000:.0f} ms in five jobs",
            max(delays) < 1,
        )


def diagnosis(train):
    causes = {
        "--image=lab.test/missing:1": "cannot pull",
        "--secret=A=absent/key": "not found",
        "--mount=source=pvc://absent,path=/d": "PersistentVolumeClaim",
        "--mount=source=gs://b,path=/d": "cannot be mounted",
        "--k8s-service-account=absent": "cannot be created",
        "--cpu=900": "no node fits",
    }
    with Namespace() as space:
        on_cluster(train, space)
        delays = []
        for flag, cause in causes.items():
            start = time.monotonic()
            process = train.start("submit", "--shell=true", flag, "--wait", "--timeout=60")
            assert any(cause in line for line in process.stderr if line.startswith("job "))
            delays.append(time.monotonic() - start)
            process.kill()
        yield (
            "Naming why a job waits",
            f"median {statistics.median(delays):.1f} s, at most {max(delays):.1f} s of six causes",
            max(delays) < 15,
        )


def source_tree(folder, files):
    """Files of 10,000 bytes, cut from Python's own library. It is far larger than gzip's window, so its repeats help neither side."""
    text = b"".join(path.read_bytes() for path in sorted(Path(sysconfig.get_path("stdlib")).rglob("*.py")))
    for n in range(files):
        start = n * 10_000 % (len(text) - 10_000)
        (folder / f"{n // 100}").mkdir(parents=True, exist_ok=True)
        (folder / f"{n // 100}/{n}.py").write_bytes(text[start : start + 10_000])


def pack(train):
    source_tree(train.cwd / "src", 10_000)
    words = ["submit", "j", "--backend=local", "--source=src", "--shell=true"]
    yield faster(
        "Packing 100 MB in 10,000 files",
        seconds(train, train.argv([*words, "--dry-run"]), ["tar", "-czf", "src.tar.gz", "-C", "src", "."], runs=3),
        1.5,
    )
    train(*words, "--wait")
    ratio = (train.home / ".local/state/train/jobs/j/code.tar.gz").stat().st_size / (
        train.cwd / "src.tar.gz"
    ).stat().st_size
    yield "Its size", f"{ratio:.2f} times tar's", ratio <= 1.15


def copy(train):
    subprocess.run("mkdir large; head -c 1G /dev/urandom >large/file", shell=True, cwd=train.cwd, check=True)
    source_tree(train.cwd / "small", 5000)
    with stores.minio(train.home) as url:
        bucket, rclone = stores.new_bucket(url), stores.tool("rclone")
        train.env.update(stores.S3_KEYS, AWS_ENDPOINT_URL=url, **stores.rclone_env(url))
        for folder, what in (("large", "one 1 GiB file"), ("small", "5,000 small files")):
            ours, theirs = train.argv(["cp", folder, f"s3://{bucket}/x"]), [rclone, "copy", folder, f":s3:{bucket}/x"]
            yield faster(
                f"cp of {what}", seconds(train, ours, theirs, runs=3, prepare=f"{rclone} delete :s3:{bucket}; sync"), 1
            )


def tenfold(train, what, small, large):
    times = seconds(train, train.argv(small), train.argv(large), runs=3, rounds=3)
    ratios = [times[1] / times[0], train.measure(*large)[1] / train.measure(*small)[1]]
    return (
        f"Ten times the {what}",
        "{:.1f} times the time, {:.1f} times the memory".format(*ratios),
        max(ratios) <= 11,
    )


def growth(train):
    def replicas(scale):
        return ["submit", "--dry-run", "--backend=kubeflow", "--image=i", "--shell=x", f"--nodes={400 * scale}"]

    def files(scale):
        source_tree(train.cwd / f"src{scale}", 1000 * scale)
        return ["submit", "--dry-run", "--backend=local", f"--source=src{scale}", "--shell=x"]

    def log_lines(scale):
        train("submit", f"j{scale}", "--backend=local", f"--shell=seq {100_000 * scale}", "--wait")
        return ["logs", f"j{scale}", "--backend=local"]

    for make in (replicas, files, log_lines):
        yield tenfold(train, make.__name__.replace("_", " "), make(1), make(10))


def mounts(train):
    """A job file holds the mounts, since hyperfine takes a command as one argument, which is limited to 128 KiB."""
    share = "https://acct.file.core.windows.net/share{}"
    # Each backend that accepts thousands: its flags, a source to mount, and a path that is mounted automatically.
    backends = {
        "kubernetes": (["--image=i"], "pvc://data{}", "pvc://data{}"),
        "kubeflow": (["--image=i", "--framework=pytorch"], share, "/gcs/bucket{}"),
        "vertex": (["--image=i", "--project=p", "--region=r"], "gs://bucket{}", "nfs://10.0.0.1/export{}"),
        "batch-ai": (["--image=i", *arm.FLAGS, "--cluster=c", f"--job-dir={share.format('')}/out"], share, share),
        "ffdl": (["--image=i", "--storage-endpoint=http://s3.test"], "s3://bucket/folder{}", None),
        "local": ([], "data/{}", None),
    }
    for n in range(2000):
        (train.cwd / f"data/{n}").mkdir(parents=True)

    def job(backend, count, source, is_explicit):
        sources = [source.format(n) for n in range(count)]
        spec = {"apiVersion": "train/v1", "args": [f"{source}/x" for source in sources]}
        if is_explicit:
            spec["mounts"] = [{"source": source, "path": f"/data/{n}"} for n, source in enumerate(sources)]
            spec["args"] += [f"/data/{n}/y" for n in range(count)]
        config = train.write(f"job{count}.json", json.dumps(spec))
        return [
            "submit",
            "j",
            "--dry-run",
            f"--backend={backend}",
            *backends[backend][0],
            "--command=x",
            "--config",
            config,
        ]

    for backend, (_, explicit, automatic) in backends.items():
        for kind, source in (("explicit", explicit), ("automatic", automatic)):
            if source:
                small, large = (job(backend, count, source, kind == "explicit") for count in (200, 2000))
                yield tenfold(train, f"{kind} mounts on {backend}", small, large)


def install(train):
    wheels = serve_wheels(train)
    wheel(wheels, "helper")
    pyproject = SETUPTOOLS + "[project]\nname = 'app'\nversion = '1'\ndependencies = ['helper']"
    write_files(train, {"pyproject.toml": pyproject, "src/app/__init__.py": "", "fit.py": "import app"})
    job = train.argv(["run", "fit.py", "--backend=local"])

    repeated, plain = seconds(train, job, [*job, "--no-install"])
    yield (
        "A repeated job that installs its project",
        f"{repeated / plain:.1f} times the time of one that installs nothing ({repeated * 1000:.0f} ms)",
        repeated / plain <= 3,
    )

    forget = shlex.join(["rm", "-rf", str(train.home / ".local/state/train/environments")])
    four, one = seconds(train, [*job, "--nodes=4", "--success=all"], job, runs=5, prepare=forget)
    yield (
        "A first job of four replicas",
        f"{four / one:.2f} times the time of one replica ({four:.1f} s)",
        four / one <= 1.3,
    )


def build_seconds(commit, folder):
    """The CPU time of a cold examples/quickstart."""
    folder.mkdir()
    source = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x"], input=source, cwd=folder, check=True)
    before = os.times()
    env = {**os.environ, "CCACHE_DISABLE": "1", "XDG_STATE_HOME": str(folder / "state")}
    subprocess.run([folder / "examples/quickstart"], env=env, check=True, capture_output=True)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def build(train):
    ours, theirs = (build_seconds(commit, train.cwd / commit) for commit in ("HEAD", FIRST_RELEASE))
    yield (
        "A cold examples/quickstart",
        f"{ours / theirs:.2f} of the CPU time of commit {FIRST_RELEASE} ({ours:.0f} s against {theirs:.0f} s)",
        ours / theirs <= 0.6,
    )


def main():
    missed = 0
    # Those that leave the cluster busy come last.
    local = (dry_run, build, install, pack, growth, mounts, copy, regret, suggestion)
    on_kubernetes = (*local, claim_copy, inside, submit, wait, diagnosis, sweep, read)
    for benchmark in (slurm_submit, slurm_follow) if "TRAIN_TEST_SLURM" in os.environ else on_kubernetes:
        if sys.argv[1:] and benchmark.__name__ not in sys.argv[1:]:
            continue
        with tempfile.TemporaryDirectory() as folder:
            for what, figure, holds in benchmark(Train(Path(folder, "bench"))):
                print(f"{'ok    ' if holds else 'MISSED'}  {what}: {figure}", flush=True)
                missed += not holds
    return min(missed, 1)


if __name__ == "__main__":
    sys.exit(main())
