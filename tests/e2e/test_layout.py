"""Checks the source against the layers of docs/architecture.md."""

import re

from support.cli import ROOT

CORE = {
    "base": [],
    "spec": [],
    "code": ["spec"],
    "net": [],
    "storage": ["spec", "net"],
    "job": ["spec", "code", "net", "storage"],
}
SHARED_BACKEND_PARTS = ["k8s", "arm"]


def sources(folder):
    found = list((ROOT / folder).rglob("*.[ch]pp"))
    assert found
    return [(path.relative_to(ROOT), path.read_text()) for path in found]


def allowed_includes(path):
    top, folder = path.parts[:2]
    if top == "core":
        return [f"core/{name}/" for name in ("base", folder, *CORE[folder])]
    if top == "backends":
        return ["core/", "backends/registry.hpp", *(f"backends/{name}/" for name in (folder, *SHARED_BACKEND_PARTS))]
    return ["core/", "cli/", "backends/registry.hpp"]


def test_each_folder_includes_only_what_lies_below_it():
    for path, text in sources("core") + sources("backends") + sources("cli"):
        for header in re.findall(r'#include "(.*\.hpp)"', text):
            assert header.startswith(tuple(allowed_includes(path))), f"{path} includes {header}"


def test_nothing_outside_backends_knows_a_backend_by_name(train):
    names = re.findall(r"^  (\S+)", train("--help").stdout.split("Backends:")[1].split("\n\n")[0], re.MULTILINE)
    assert "local" in names
    for path, text in sources("core") + sources("cli"):
        assert not [name for name in names if f'"{name}"' in text], path
