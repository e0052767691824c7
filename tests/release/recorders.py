"""One function for each kind of thing that is pinned. record.py runs them in order, as later ones read earlier output."""

import itertools
import os
import re
import shlex
from pathlib import Path

import pytest
import yaml

from release import cases
from support import pinned
from support.api import ApiProxy
from support.cli import eventually

OUT = Path(os.environ["TRAIN_RECORD_TO"])


class Dumper(yaml.SafeDumper):
    def represent_str(self, text):
        style = "|" if "\n" in text else ">" if text.count(" --") > 5 else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style=style)

    def represent_list(self, items):
        is_short = all(isinstance(item, (str, int)) and len(str(item)) < 200 for item in items)
        return self.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=is_short)


Dumper.add_representer(str, Dumper.represent_str)
Dumper.add_representer(list, Dumper.represent_list)


@pytest.fixture(autouse=True)
def save(train):
    pinned.write_project(train, cases.PROJECT)

    def write(name, content):
        if not isinstance(content, str):
            content = yaml.dump(content, Dumper=Dumper, sort_keys=False, default_flow_style=None, width=116)
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_text(content.replace(str(train.cwd.parent), pinned.FOLDER), encoding="utf-8")

    return write


def record_digests(train, save):
    save("project.yaml", cases.PROJECT)
    jobs = cases.digest_jobs().items()
    save("digests.yaml", {name: {"words": words, **pinned.identity_of(train, words)} for name, words in jobs})


def record_job_files(train, save):
    identities = {}
    for name, line in cases.JOB_FILES.items():
        words = shlex.split(line)
        save(f"jobs/{name}.yaml", train("--dry-run=spec", *words).stdout)
        where = [word for word in words if word.startswith(("--backend=", "--cloud="))]
        identities[name] = {"flags": where, **pinned.identity_of(train, words)}
    save("jobs.yaml", identities)


def record_targets(train, save):
    for line in cases.TARGET_COMMANDS:
        train("target", *shlex.split(line))
    save("targets/config.yaml", (train.home / pinned.USER_TARGETS).read_text())
    save("targets/project.train.yaml", train.write(".train.yaml", cases.PROJECT_TARGETS).read_text())
    listed = train.json("target", "list")
    resolved = {
        name: {"show": train.json("target", "show", name), "job": train.spec("--target", name, "--shell=true")}
        for name in (target["name"] for target in listed)
    }
    save("targets/resolved.yaml", {"list": listed, "targets": resolved})


@pytest.mark.parametrize("name", cases.LOCAL_JOBS)
def record_local_state(local, save, name):
    local("submit", name, *shlex.split(cases.LOCAL_JOBS[name]))
    if name == "cancelled":
        eventually(lambda: pinned.lines_started(local, name))
        local("cancel", name)
    code = local("wait", name, code=None).returncode
    for file in ("job.json", "log"):
        save(f"local/{name}/{file}", (local.home / pinned.LOCAL_JOBS / name / file).read_text())
    shown = {"wait": code, "status": local.json("status", name), "logs": local("logs", name).stdout}
    save(f"local/{name}/shown.yaml", shown)


def completions(train, *words):
    return train("completion", "bash", "--", *words).stdout.split()


def find_commands(train, words=()):
    """Completion offers more words until a command is whole, and from then on flags of its own."""
    if words and "--flags-file" in completions(train, *words, "--"):
        return [words]
    return [command for word in completions(train, *words, "") for command in find_commands(train, (*words, word))]


def find_flags(train):
    flags = {}
    reference = train("help", "--format=markdown").stdout.partition("## Flags")[2]
    for short, name, rest in re.findall(r"^\| `(?:-(\w), )?--([-\w]+)(.*?)` \|", reference, re.MULTILINE):
        flag = flags[name] = {"shape": "toggle" if not rest else "optional value" if rest[0] == "[" else "value"}
        if short:
            flag["short"] = short
        if not rest:
            continue
        choices = [word.partition("=")[2] for word in completions(train, "submit", f"--{name}=")]
        if choices and name not in cases.EXAMPLES:
            flag["choices"] = choices
        else:
            flag["example"] = cases.EXAMPLES.get(name, cases.EXAMPLES.get(rest.strip(), "x"))
    return flags


def spellings(name, flag):
    if flag["shape"] == "toggle":
        return [f"--{name}", f"--no-{name}"]
    bare = [f"--{name}"] if flag["shape"] == "optional value" else []
    return bare + [f"--{name}={value}" for value in flag.get("choices") or [flag["example"]]]


def ending_of(command):
    """What follows the flags, so that the command succeeds without leaving this machine."""
    return {
        "submit": "--image=i --dry-run=spec",
        "training": "--image=i --dry-run=spec j",
        "create": "--image=i --dry-run=spec --display-name=j",
        "train": "--module-name=trainer.task --dry-run=spec",
        "cp": "task.py copy.py",
        "ls": "trainer",
        "completion": "bash",
        "list": "",
        "doctor": "",
    }.get(command[-1], "laptop" if command[0] == "target" else "succeeded")


def pack(words, works):
    """Few lines that between them hold each word in a command that succeeds, and the words that fit in none."""
    lines, refused = [], []
    for word in words:
        name = word[2:].partition("=")[0]
        if word in ("--help", "--version"):  # beside these, any flag might pass
            assert works([word])
            lines.insert(0, [word])
            continue
        needs = [flags.split() for start, flags in cases.COMPANIONS.items() if name.startswith(start)]
        open_lines = [line for line in lines if line not in (["--help"], ["--version"])]
        for more, line in itertools.product([[], *needs], [*open_lines, []]):
            added = [each for each in dict.fromkeys([*more, word]) if each not in line]
            if works(line + added):
                if not line:
                    lines.append(line)
                line.extend(added)
                break
        else:
            refused.append(word)
    return [" ".join(line) for line in lines], refused


def record_commands(train, save):
    flags = find_flags(train)
    commands, seen = {}, []
    for command in find_commands(train):
        ending = ending_of(command)
        names = [word[2:] for word in completions(train, *command, "--")]

        def works(line, command=command, ending=ending):
            return pinned.try_line(train, OUT, [*command, *line, *ending.split()]).returncode == 0

        assert works([]), command
        lines, refused = pack([word for name in names for word in spellings(name, flags[name])], works)
        # An alias with the same lines as an earlier command shares them, through a YAML anchor.
        seen.append(lines)
        entry = {"lines": seen[seen.index(lines)], "ending": ending, "refused": " ".join(refused)}
        commands[" ".join(command)] = entry
    prefixes = [word for word in ("alpha", "beta") if train(word, "target", "list", code=None).returncode == 0]
    save("commands.yaml", {"prefixes": prefixes, "flags": flags, "commands": commands})


def await_running(train, name):
    eventually(lambda: train.state(name) == "RUNNING" and len(pinned.lines_started(train, name)) == 2)
    status = train.json("status", name)
    return {
        "status": {key: status[key] for key in ("name", "jobId", "backend", "state", "labels")},
        "replicas": [[replica["role"], replica["index"]] for replica in status["replicas"]],
        "logs": pinned.lines_started(train, name),
    }


def record_kubernetes_job(kube, namespace, save):
    words = [*cases.RUNNING_JOB, "--secret=TOKEN"]
    with ApiProxy() as proxy:
        proxy.serve_to(kube)
        kube(*words)
        objects = [request.json() for request in proxy.requests if request.method == "POST"]
        shown = await_running(kube, words[1])
    for item in objects:
        del item["metadata"]["namespace"]
        for owner in item["metadata"].get("ownerReferences", []):
            del owner["uid"]
    assert namespace.name not in str(objects)
    save("services/kubernetes.yaml", {"words": words, **shown, "objects": objects})


def trimmed(value, key=""):
    """Leaves out the launcher's text and the storage keys, which no service gives back to train."""
    if isinstance(value, dict):
        return {name: trimmed(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [trimmed(inner) for inner in value]
    return "(left out)" if key in ("accountKey", "user_name", "password") or len(str(value)) > 1000 else value


@pytest.mark.parametrize("backend", pinned.SERVICES)
def record_service_job(train, save, request, backend):
    service = request.getfixturevalue(backend.replace("-", "_"))
    train(*cases.RUNNING_JOB)
    shown = await_running(train, cases.RUNNING_JOB[1])
    [(key, body, run)] = service.held_jobs()
    output = {name: run.output(name).decode() for name, process in run.processes.items() if process.poll() is None}
    held = {"key": key, "body": trimmed(body), "output": output}
    save(f"services/{backend}.yaml", {"words": cases.RUNNING_JOB, **shown, **held})
