"""Files as people save them, and input or replies that are past every limit."""

import itertools
import json
import resource
import subprocess

import pytest
import yaml

from support.server import Reply, Server

KUBECONFIG = "current-context: c\ncontexts:\n- name: c\n  context: {cluster: k, user: u, namespace: mine}\nusers:\n- name: u\n  user: {token: made-up-token}\nclusters:\n- name: k\n  cluster: {server: '%s'}\n"
FILES = {
    "config": ("c", "trainingInput:\n  scaleTier: BASIC_GPU\n  args: [é, 2.10]\n", ["--config=c"]),
    "flags": ("f", "--nodes: 3\n--labels: {a: b}\n", ["--flags-file=f"]),
    "env": ("e", "A=é\nB='x y'\n", ["--env-file=e"]),
    "target": (".train.yaml", "default: t\ntargets:\n  t:\n    nodes: 2\n", []),
    "overlay": ("o", "priorityClassName: high\n", ["--overlay=o"]),
}
SAVED_AS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "comments": lambda text: ("# note\n\n" + text.replace("\n", "  # note\n")).encode(),
    "marker": lambda text: ("---\n" + text).encode(),
    "tabbed JSON, all quoted": lambda text: json.dumps(yaml.load(text, yaml.BaseLoader), indent="\t").encode(),
}


@pytest.mark.parametrize(
    ("kind", "form"),
    [pair for pair in itertools.product(FILES, SAVED_AS) if pair[0] != "env" or pair[1] in list(SAVED_AS)[:4]],
)
def test_a_file_reads_the_same_however_it_was_saved(train, kind, form):
    name, text, flags = FILES[kind]
    plain = train.spec("--image=i")
    train.write(name, text)
    clean = train.spec("--image=i", *flags)
    train.write(name, SAVED_AS[form](text))
    assert train.spec("--image=i", *flags) == clean != plain


@pytest.fixture
def api(train):
    with Server() as server:
        train.env.update(KUBECONFIG=str(train.write("kubeconfig", KUBECONFIG % server.url)), TRAIN_BACKEND="kubernetes")
        yield server


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_kubeconfig_reads_the_same_however_it_was_saved(train, api, form):
    api.fault = lambda request: Reply(200, {"items": []})
    train.write("kubeconfig", SAVED_AS[form](KUBECONFIG % api.url))
    assert train.json("list") == []
    assert "/namespaces/mine/" in api.requests[0].path


def test_enum_values_in_any_case_and_anchors(train):
    config = "x-gpu: &gpu {type: nvidia_tesla_T4, count: '2'}\ntrainingInput:\n  scaleTier: Custom\n  masterType: N1-Standard-8\n  masterConfig: {acceleratorConfig: {<<: *gpu}}"
    chief = train.spec("--image=i", "--config=-", stdin=config)["roles"]["chief"]
    assert chief == {
        "replicas": 1,
        "machineType": "n1-standard-8",
        "accelerator": {"type": "nvidia-tesla-t4", "count": 2},
    }


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--overlay", "spec:\n  a: 1\nspec:\n  b: 2\n", "f:3: duplicate key"),
        ("--flags-file", "--nodes: 2\n--job-dir: “gs://b”\n", "f:2: --job-dir: “gs://b” has a curly quote"),
        ("--flags-file", "--nodes: 2\n–image: i\n", "f:2: –image: '–image' starts with a long dash"),
        ("--flags-file", "--nodes: 2\n--job-dir:\n", "f:2: --job-dir: the value is missing"),
        ("--config", "trainingInput:\n  jobDir: “gs://b”\n", "f:2: jobDir: “gs://b” has a curly quote"),
        ("--config", "trainingInput:\n\u00a0\u00a0jobDir: x\n", "no-break space"),
        ("--flags-file", '--job-dir: "gs://b\\r"\n', "Windows line endings"),
        ("--config", "trainingInput:\n\tjobDir: x\n", "not tabs"),
        ("--config", "```yaml\ntrainingInput: {}\n```\n", "remove the ``` lines"),
        ("--config", "trainingInput:\n  jobDir:\u00a0x\n  region: r\n", "no-break space"),
    ],
)
def test_what_is_ambiguous_is_named_with_its_place(train, flag, text, message):
    train.write("f", text)
    assert message in train.refused("submit", "--dry-run=spec", "--image=i", flag, "f")


@pytest.mark.parametrize("saved_as", ["BOM", "CRLF", "PowerShell"])
@pytest.mark.parametrize(("name", "text"), [("a.sh", "#!/bin/bash\n[[ a ]] && echo é\n"), ("a.py", "print('é')\n")])
def test_a_script_from_windows_runs(local, name, text, saved_as):
    local.write(name, SAVED_AS[saved_as](text))
    assert "\né\n" in local("submit", "--script", name, "--stream-logs").stderr


@pytest.mark.parametrize("image", ["i:", "/i:1", "registry.example//i", "i@"])
def test_an_image_name_with_an_unset_part_is_refused(train, image):
    assert "unset" in train.refused("submit", "--dry-run=spec", "--image", image)


def refused_in_256_mib(train, *words, code):
    result = subprocess.run(
        train.argv(words),
        cwd=train.cwd,
        env=train.env,
        capture_output=True,
        text=True,
        timeout=120,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20)),
    )
    assert result.returncode == code, result.stderr[:500]
    return result.stderr


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20))
TOO_MUCH = {
    "size": ("#" * (5 << 20), "4 MiB"),
    "brackets": ("a: " + "[" * (3 << 20), "64 levels"),
    "braces": ("{a: " * (1 << 19), "64 levels"),
    "dashes": ("- " * (1 << 20), "64 levels"),
    "JSON depth": ("[" * (3 << 20), "64 levels"),
    "one line": ("[" + "a," * (2 << 19) + "]", "100000 nodes"),
    "lines": ("- a\n" * 500_000, "100000 nodes"),
    "aliases": (BOMB, "100000 nodes"),
    "long aliases": (f"a: &a {'x' * (3 << 20)}\nb: [{'*a,' * 1000}]", "aliases"),
    "nested anchors": (
        "a: " + "".join(f"&a{n} [" for n in range(60)) + "x" * (3 << 20) + "," + "y," * 90_000 + "]" * 60,
        "limit",
    ),
}


@pytest.mark.parametrize("kind", TOO_MUCH)
@pytest.mark.memory
def test_a_file_past_a_limit_is_refused_by_name(train, kind):
    text, limit = TOO_MUCH[kind]
    assert limit in refused_in_256_mib(train, "submit", "--dry-run=spec", "--config", train.write("big", text), code=2)


@pytest.mark.memory
def test_an_endless_file_and_a_loop_of_links(train):
    assert "4 MiB" in refused_in_256_mib(train, "submit", "--dry-run=spec", "--config=/dev/zero", code=2)
    train.write("src/a/file", "")
    (train.cwd / "src/a/up").symlink_to("..")
    assert "loop" in refused_in_256_mib(train, "submit", "--dry-run=files", "--source=src", code=2)
    assert "loop" in refused_in_256_mib(train, "cp", "src", "out", code=2)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (lambda count: Reply(200, itertools.repeat(b" " * 65536)), "32.0 MiB"),
        (lambda count: Reply(200, b'{"items": [' + b"0," * (15 << 20) + b"0]}"), "nodes"),
        (lambda count: Reply(200, b'{"items": [' + b'{"a":{}},' * (3 << 20) + b"0]}"), "nodes"),
        (lambda count: Reply(200, b"[" * (1 << 20)), "64 levels"),
        (lambda count: Reply(200, {"items": [], "metadata": {"continue": str(count)}}), "does not end"),
    ],
    ids=["endless", "huge", "huge maps", "deep", "pages"],
)
@pytest.mark.memory
def test_a_reply_past_a_limit_is_refused(train, api, reply, message):
    api.fault = lambda request: reply(len(api.requests))
    assert message in refused_in_256_mib(train, "list", code=4)


@pytest.mark.parametrize(("tokens", "message"), [(itertools.cycle("ab"), "repeat"), (itertools.count(), "20000 pages")])
@pytest.mark.memory
def test_a_listing_that_does_not_end_is_refused(train, tokens, message):
    with Server() as store:
        store.fault = lambda request: Reply(200, {"nextPageToken": str(next(tokens))})
        train.env["STORAGE_EMULATOR_HOST"] = store.url
        assert message in refused_in_256_mib(train, "ls", "gs://b/", code=4)


def test_credentials_do_not_follow_a_redirect(train, api):
    with Server() as other:
        api.fault = lambda request: Reply(307, headers={"Location": other.url + request.target})
        assert "redirect" in train.refused("list", code=3)
    assert other.requests == []


def test_control_characters_from_a_service_are_spelt_out(train, api):
    evil = "a\x1b]0;title\x07\x9b2J\rb"
    api.fault = lambda request: Reply(403, {"message": evil}, {"Warning": '299 - "\x1b[2J"'})
    outputs = [train.refused("status", "x", code=3)]
    job = {
        "metadata": {
            "name": "x",
            "labels": {"app.kubernetes.io/managed-by": "train"},
            "annotations": {"train/name": evil},
        }
    }
    api.fault = lambda request: Reply(200, {"items": [job] * request.path.endswith("/jobs")})
    outputs += [
        train("list", "--format", form).stdout for form in ("table", "json", "yaml", "value(name)", "csv(name)")
    ]
    for output in outputs:
        assert "title" in output
        assert not set(output) & set("\x1b\x07\x9b")


@pytest.mark.parametrize(
    ("flag", "text"),
    [
        ("--overlay", "metadata:\n  annotations:\n    title:\u00a0first run\n"),
        ("--config", "apiVersion: train/v1\noverlay:\n  nodeSelector:\n    pool:\u00a0a\n"),
    ],
)
def test_a_no_break_space_in_an_overlay_is_refused(train, flag, text):
    train.write("f", text)
    assert "no-break space" in train.refused("submit", "--dry-run=spec", "--image=i", flag, "f")
