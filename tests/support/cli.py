"""Runs the real binary as a user would, in a home folder of the test's own."""

import contextlib
import json
import os
import signal
import subprocess
import threading
import time
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TRAIN_BINARY", ROOT / "build/train")).resolve()
SHARED = Path(os.environ.get("TRAIN_SHARED", ROOT.parent / "shared")).resolve()
# Other people's schemas and documents, which may not be copied into the repository.
UPSTREAM = ("background", "cases/batch-ai", "cases/ffdl", "contracts/crds", "contracts/specs/azure-arm")
NEEDS_UPSTREAM = "needs the upstream files"
AWKWARD = ["two words", "it's", '"q"', "$(HOME)", "$HOME", "$$", "$$(X)", "a\nb", "", "yes", "1e3", "café ☃", "`id`", "a\\b",
           "--", "*", "a;b&c", " ", "%s", "${{x}}"]  # fmt: skip
PRINT_ARGS = "import json, sys; print('ARGS', json.dumps(sys.argv[1:]))"
SANITIZER_OPTIONS = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
# Seconds. Far more than anything needs on a busy machine: it only turns a hang into a failure.
TIMEOUT = 180


def shared(folder):
    """A folder of upstream files. Without it the test skips, which even TRAIN_TEST_NO_SKIPS allows."""
    assert folder in UPSTREAM, f"{folder} is not upstream's, so it belongs in the repository"
    if not (SHARED / folder).exists():
        pytest.skip(f"{NEEDS_UPSTREAM} {folder} under TRAIN_SHARED")
    return SHARED / folder


def eventually(check, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "the awaited state never came"
        time.sleep(0.1)
    return result


def printed(text, word):
    """The JSON that follows `word` on each line that has it."""
    return [json.loads(line.split(word + " ", 1)[1]) for line in text.split("\n") if word + " " in line]


def example(name):
    return ["--package-path", ROOT / "examples" / name / "trainer", "--module-name", "trainer.task"]


def assert_learned(text, ranks):
    """Ranks have different data, so equal weights show that they exchanged gradients."""
    models = printed(text, "learned")
    assert len(models) == ranks, text
    assert all(model == models[0] for model in models)
    assert models[0] == pytest.approx([3, -2, 0.5], abs=0.1)
    assert f"of {ranks} learned" in text


def system_tools(folder):
    """The system's programs without the clouds' own and Docker's, which would go out to their services."""
    tools = folder / "tools"
    if not tools.exists():
        tools.mkdir()
        for program in {path.name: path for top in ("/bin", "/usr/bin") for path in Path(top).iterdir()}.values():
            if program.name not in ("az", "aws", "docker", "gcloud"):
                (tools / program.name).symlink_to(program)
    return tools


class Process(subprocess.Popen):
    """A command in the background. It is killed when its time is up, so no wait for it or read from it can hang."""

    def __init__(self, argv, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
        super().__init__(argv, text=True, start_new_session=True, **options)
        self.timed_out = False
        self.output = ""
        self.watchdog = threading.Timer(2 * TIMEOUT, self.time_out)
        self.watchdog.daemon = True
        self.watchdog.start()

    def time_out(self):
        self.timed_out = self.poll() is None
        self.kill_group()

    def kill_group(self):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)

    def read_until(self, text, count=1):
        """Reads stderr up to the line in which `text` comes for the `count`th time, counting from here."""
        lines = []
        while count > 0:
            lines.append(self.stderr.readline())
            assert lines[-1], f"no {text!r} before the end of:\n{(self.output + ''.join(lines))[-6000:]}"
            count -= lines[-1].count(text)
        self.output += "".join(lines)

    def finish(self, code=0):
        """Waits for the exit, and returns the whole of stderr."""
        self.output += self.stderr.read()
        assert self.wait() == code, f"exit {self.returncode}\n{self.output[-6000:]}"
        return self.output

    def close(self):
        self.watchdog.cancel()
        self.kill_group()
        self.wait(TIMEOUT)


class Train:
    def __init__(self, folder):
        self.cwd = folder / "work"
        self.home = folder / "home"
        for path in (self.cwd, self.home):
            path.mkdir(parents=True)
        tools = system_tools(folder.parent)
        self.env = {"HOME": str(self.home), "PATH": str(tools), "PIP_NO_INDEX": "1"}
        self.env.update({name: os.environ[name] for name in SANITIZER_OPTIONS if name in os.environ})
        self.binary = BINARY
        self.flags = []
        self.started = []

    def argv(self, words):
        return [str(word) for word in (self.binary, *self.flags, *words)]

    def __call__(self, *words, code=0, env=None, stdin="", cwd=None):
        result = subprocess.run(
            self.argv(words),
            cwd=cwd or self.cwd,
            env={**self.env, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TIMEOUT,
        )
        assert code is None or result.returncode == code, f"exit {result.returncode}\n{result.stderr[-6000:]}"
        return result

    def start(self, *words, **options):
        return self.spawn(self.argv(words), **options)

    def spawn(self, argv, **options):
        self.started.append(Process(argv, cwd=self.cwd, env=self.env, **options))
        return self.started[-1]

    def measure(self, *words, meanwhile=lambda process: None):
        """The command's stderr, and the most memory that it held, in KiB."""
        process = self.spawn(["/usr/bin/time", "-f%M", *self.argv(words)], stdout=subprocess.DEVNULL)
        meanwhile(process)
        output = process.finish()
        return output, int(output.split()[-1])

    def refused(self, *words, code=2, **options):
        result = self(*words, code=code, **options)
        assert result.stdout == ""
        return result.stderr

    def json(self, *words, **options):
        return json.loads(self("--format=json", *words, **options).stdout)

    def spec(self, *words, **options):
        return yaml.safe_load(self("submit", "--dry-run=spec", *words, **options).stdout)

    def render(self, *words, **options):
        return list(yaml.safe_load_all(self("submit", "--dry-run", *words, **options).stdout))

    def use_target(self, *flags):
        self("target", "add", "lab", *flags)
        self.env["TRAIN_TARGET"] = "lab"

    def state(self, name):
        return self.json("status", name)["state"]

    def write(self, path, content):
        file = self.cwd / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def close(self):
        for process in self.started:
            process.close()
        jobs = self.home / ".local/state/train/jobs"
        for record in jobs.glob("*/job.json"):
            if '"endTime": null' in record.read_text():
                name = json.loads(record.read_text())["name"]
                command = [BINARY, "delete", name, "--backend=local"]
                subprocess.run(command, env=self.env, cwd="/", capture_output=True, timeout=TIMEOUT)
        assert not [process.args for process in self.started if process.timed_out]
