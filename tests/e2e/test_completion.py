import re
import shlex
import subprocess

import pytest

from support.cli import BINARY, TIMEOUT

# Each shell's script, driven as that shell would drive it.
DRIVERS = {
    "bash": 'source <(train completion bash); COMP_WORDS=({split}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _train; printf "%s\\n" "${{COMPREPLY[@]}}"',
    "zsh": "compdef() {{ :; }}; compset() {{ :; }}; _files() {{ echo FILES; }}; compadd() {{ print -l -- $found; }}; source <(train completion zsh); words=({words}); CURRENT=$#words; _train",
    "fish": "train completion fish | source; complete -C {line}",
}


def complete(train, shell, line, prelude=""):
    env = {**train.env, "TRAIN_BACKEND": "", "PATH": f"{BINARY.parent}:{train.env['PATH']}"}
    words = ["train", *line.split(" ")]
    script = DRIVERS[shell].format(
        words=shlex.join(words),
        split=shlex.join(re.split(" |(?=[=:])|(?<=[=:])(?=.)", " ".join(words))),
        line=shlex.quote(" ".join(words)),
    )
    command = [shell, "-c", prelude + script]
    output = subprocess.run(command, env=env, cwd=train.cwd, capture_output=True, text=True, timeout=TIMEOUT).stdout
    return sorted(word.split("=")[-1] for word in output.split())


def offers_files(train, shell, line):
    if shell == "bash":
        return not complete(train, shell, line, prelude='compopt() { echo "$@"; }; ')
    return {"zsh": "FILES", "fish": "notes.txt"}[shell] in complete(train, shell, line)


@pytest.mark.parametrize("shell", DRIVERS)
def test_commands_flags_values_targets_and_jobs_are_completed(local, shell):
    local("target", "add", "vision", "--backend=local")
    for name in ("od_01", "run:1"):
        local("submit", name, "--shell=true", "--wait")
    contexts = "contexts: [{name: prod, context: {namespace: team}}, {name: test, context: {}}]"
    local.env["KUBECONFIG"] = str(local.write("kubeconfig", contexts))
    local.write("other", "contexts: [{name: far, context: {}}]")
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
        "logs --target vision od_01 --replica ": "chief-0",
        "list --context ": "prod test",
        "list --kubeconfig other --context ": "far",
        "list -n ": "team",
        "submit --gpu t": "t4:1",
        "target use v": "vision",
        "status --target vision ": "od_01 run:1",
        "cancel --target vision run:1 o": "od_01",
        "status --target vision run:": "1" if shell == "bash" else "run:1",
    }.items():
        assert complete(local, shell, line) == wanted.split(), line


@pytest.mark.parametrize("shell", DRIVERS)
def test_files_are_offered_only_where_a_file_can_stand(train, shell):
    train.write("notes.txt", "")
    for line in ("submit --script ", "submit --config=", "submit --shell=true -- ", "cp "):
        assert offers_files(train, shell, line), line
    for line in ("logs --replica ", "list -n ", "list --context ", "submit --gpu n", "submit --nodes=", "status "):
        assert not offers_files(train, shell, line), line


def test_a_script_from_an_earlier_release_gets_only_words(train):
    assert train("completion", "bash", "--", "submit", "--nodes", "").stdout == ""
