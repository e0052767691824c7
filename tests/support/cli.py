"""Runs the real binary as a user would, in a home folder of the test's own."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("TRAIN_BINARY", ROOT / "build/train")).resolve()
SHARED = Path(os.environ.get("TRAIN_SHARED", ROOT.parent / "shared")).resolve()
AWKWARD = ["two words", "it's", '"q"', "$(HOME)", "$HOME", "$$", "$$(X)", "a\nb", "", "yes", "1e3", "café ☃", "`id`", "a\\b",
           "--", "*", "a;b&c", " ", "%s", "${{x}}"]  # fmt: skip
PRINT_ARGS = "import json, sys; print('ARGS', json.dumps(sys.argv[1:]))"


def shared(path):
    """Reference material that is not part of the project."""
    if not (SHARED / path).exists():
        pytest.skip(f"needs {path} under TRAIN_SHARED")
    return SHARED / path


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
    """The system's programs without the clouds' own, which would go out to their services."""
    tools = folder / "tools"
    if not tools.exists():
        tools.mkdir()
        for program in {path.name: path for top in ("/bin", "/usr/bin") for path in Path(top).iterdir()}.values():
            if program.name not in ("az", "aws", "gcloud"):
                (tools / program.name).symlink_to(program)
    return tools


class Train:
    def __init__(self, folder):
        self.cwd = folder / "work"
        self.home = folder / "home"
        for path in (self.cwd, self.home):
            path.mkdir(parents=True)
        tools = system_tools(folder.parent)
        self.env = {"HOME": str(self.home), "PATH": str(tools), "PIP_NO_INDEX": "1"}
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
            timeout=180,
        )
        assert code is None or result.returncode == code, f"exit {result.returncode}\n{result.stderr[-6000:]}"
        return result

    def start(self, *words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL, **options}
        self.started.append(subprocess.Popen(self.argv(words), cwd=self.cwd, env=self.env, text=True, **options))
        return self.started[-1]

    def measure(self, *words):
        """The result, and the most memory that the command held, in KiB."""
        result = subprocess.run(
            ["/usr/bin/time", "-f%M", *self.argv(words)], cwd=self.cwd, env=self.env, capture_output=True, text=True
        )
        assert result.returncode == 0, result.stderr[-6000:]
        return result, int(result.stderr.split()[-1])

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
            process.kill()
            process.wait()
        jobs = self.home / ".local/state/train/jobs"
        for record in jobs.glob("*/job.json"):
            if '"endTime": null' in record.read_text():
                name = json.loads(record.read_text())["name"]
                subprocess.run([BINARY, "delete", name, "--backend=local"], env=self.env, cwd="/", capture_output=True)
