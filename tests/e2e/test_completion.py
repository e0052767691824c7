import re
import shlex
import subprocess

import pytest

from support.cli import BINARY, TIMEOUT

# Each shell's script, driven as that shell would drive it.
DRIVERS = {
    "bash": 'source <(train completion bash); COMP_WORDS=({split}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _train; printf "%s\\n" "${{COMPREPLY[@]}}"',
    "zsh": "compdef() {{ :; }}; compadd() {{ print -l -- $found; }}; source <(train completion zsh); words=({words}); CURRENT=$#words; _train",
    "fish": "train completion fish | source; complete -C {line}",
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_commands_flags_values_targets_and_jobs_are_completed(local, shell):
    local("target", "add", "vision", "--backend=local")
    for name in ("od_01", "run:1"):
        local("submit", name, "--shell=true", "--wait")
    env = {**local.env, "TRAIN_BACKEND": "", "PATH": f"{BINARY.parent}:{local.env['PATH']}"}
    for line, wanted in {
        "su": "submit",
        "ai custom-jobs cr": "create",
        "submit --module-n": "--module-name",
        "logs --fol": "--follow",
        "submit --no-chi": "--no-chief",
        "list -o j": "json",
        "submit --backend kubef": "kubeflow",
        "submit --dry-run=sp": "spec",
        "list --target ": "vision",
        "target use v": "vision",
        "status --target vision ": "od_01 run:1",
        "status --target vision run:": "1" if shell == "bash" else "run:1",
    }.items():
        words = ["train", *line.split(" ")]
        script = DRIVERS[shell].format(
            words=shlex.join(words),
            split=shlex.join(re.split(" |(?=[=:])|(?<=[=:])(?=.)", " ".join(words))),
            line=shlex.quote(" ".join(words)),
        )
        output = subprocess.run(
            [shell, "-c", script], env=env, cwd=local.cwd, capture_output=True, text=True, timeout=TIMEOUT
        ).stdout
        assert sorted(word.split("=")[-1] for word in output.split()) == wanted.split(), line
