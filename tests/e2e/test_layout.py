"""Checks the source against the rules of docs/architecture.md."""

import re

import pytest

from support.cli import ROOT

# From the bottom up. A file may include its own folder and those before it. Other files count as their nearest folder.
LAYERS = [
    "core/base",
    "core/os",
    "core/document",
    "core/http",
    "core/auth",
    "core/catalog",
    "core/spec",
    "core/storage",
    "core/python",
    "core/code",
    "core/launcher",
    "core/metrics",
    "core/search/model",
    "core/search",
    "core/backend",
    "core/submit",
    "core/steering",
    "backends/common",
    "backends/common/inside",
    "backends/common/native",
    "backends/common/azure",
    "backends/common/kubernetes/client",
    "backends/common/kubernetes/settings",
    "backends/common/kubernetes/labels",
    "backends/common/kubernetes/record",
    "backends/common/kubernetes/stored_code",
    "backends/common/kubernetes/render",
    "backends/common/kubernetes/native",
    "backends/common/kubernetes/status",
    "backends/common/kubernetes/logs",
    "backends/common/kubernetes/inside",
    "backends/common/kubernetes/claims",
    "backends/common/kubernetes/doctor",
    "backends/common/kubernetes",
    "backends/NAME",
    "backends/registry",
    "cli/output",
    "cli/flags",
    "cli/targets",
    "cli/job",
    "cli/gcloud",
    "cli/commands/common",
    "cli/commands",
    "cli/help",
    "cli",
]
BACKENDS = sorted(path.name for path in (ROOT / "backends").iterdir() if path.is_dir() and path.name != "common")

# Where a cloud or a service may be known by name outside backends/.
MAY_KNOW_SERVICES = ("core/catalog/", "core/auth/", "core/storage/", "cli/gcloud/")
SERVICE_WORDS = [
    "aip",
    "aks",
    "amz",
    "aws",
    "azure",
    "azureml",
    "batchai",
    "configmap",
    "eks",
    "ffdl",
    "gce",
    "gcs",
    "gke",
    "goog",
    "google",
    "jobset",
    "k8s",
    "kms",
    "kube",
    "kubeconfig",
    "kubeflow",
    "kubernetes",
    "kueue",
    "pod",
    "pods",
    "pvc",
    "s3",
    "slurm",
    "tfjob",
    "vertex",
]

TOKEN = re.compile(r"""//[^\n]*|/\*.*?\*/|R"(\w*)\(.*?\)\1"|"(?:\\.|[^"\\])*"|\w[\w']*|'(?:\\.|[^'\\])+'""", re.DOTALL)


def sources(*folders):
    found = [path for folder in folders for path in sorted((ROOT / folder).rglob("*.[ch]pp"))]
    assert found
    return [(str(path.relative_to(ROOT)), path.read_text()) for path in found]


def layer_of(path):
    parts = path.rsplit(".", 1)[0].split("/")
    if parts[0] == "backends" and parts[1] in BACKENDS:
        parts[1] = "NAME"
    prefixes = ("/".join(parts[:length]) for length in range(len(parts), 0, -1))
    return LAYERS.index(next(prefix for prefix in prefixes if prefix in LAYERS))


def may_include(path, header):
    if header.startswith("backends/") and header.split("/")[1] in BACKENDS:
        return path.split("/")[:2] == header.split("/")[:2]
    if path.startswith("cli/") and header.startswith("backends/"):
        return header == "backends/registry.hpp"
    if header == "backends/registry.hpp":
        return path.startswith("backends/") and not path.startswith("backends/common/")
    return layer_of(header) <= layer_of(path)


def code_tokens(text):
    """Identifiers and the literals that the code acts on: no comments, and no sentences for the user."""
    tokens = (match[0] for match in TOKEN.finditer(text))
    return [token for token in tokens if not token.startswith(("//", "/*")) and not re.search(r"\s", token)]


def service_concepts(text):
    """The tokens that name a service, as vertex_job_keys, kAzureKey, "/gcs/" or "batch-ai" do."""
    found = []
    for token in code_tokens(re.sub(r"#include .*", "", text)):
        words = [word.lower() for word in re.findall(r"[A-Z]+\d*s?(?![a-z])|[A-Z]?[a-z0-9]+", token)]
        pairs = [first + second for first, second in zip(words, words[1:])]
        if set(words + pairs) & set(SERVICE_WORDS) or token in [f'"{name}"' for name in BACKENDS]:
            found.append(token)
    return found


def test_no_include_runs_upward_or_into_another_backend():
    wrong = [
        f"{path} includes {header}"
        for path, text in sources("core", "backends", "cli")
        for header in re.findall(r'#include "(.*\.hpp)"', text)
        if not may_include(path, header)
    ]
    assert not wrong


@pytest.mark.parametrize(
    ("code", "leaks"),
    [
        ("Strings vertex_job_keys();", True),
        ("enum class Form { kubernetes_objects };", True),
        ("auto kAzureKey = 1'000;", True),
        ("bool isJobSet;", True),
        ('path.starts_with("/gcs/")', True),
        ('env["AIP_MODEL_DIR"]', True),
        ('name == "local"', True),
        ('error("this is a Kubernetes manifest");  // as on Vertex', False),
        ("int tripod = episodes;", False),
    ],
)
def test_the_check_for_concepts_finds_them(code, leaks):
    assert bool(service_concepts(code)) == leaks


def test_core_and_cli_hold_no_one_services_concepts():
    checked = [(path, text) for path, text in sources("core", "cli") if not path.startswith(MAY_KNOW_SERVICES)]
    assert not {path: service_concepts(text) for path, text in checked if service_concepts(text)}


@pytest.mark.parametrize("backend", BACKENDS)
def test_a_backend_has_the_same_four_parts(backend):
    assert {"settings", "render", "service", "backend"} <= {
        path.stem for path in (ROOT / "backends" / backend).iterdir()
    }


def test_rendering_reads_nothing_of_this_machine():
    readers = {"environment", "environment_or", "home_folder", "read_file", "read_text_file", "read_document"}
    readers |= {"path_exists", "is_file", "is_folder", "absolute_path", "gcloud_property", "random_hex"}
    rendering = [(path, text) for path, text in sources("backends") if re.search(r"/render[./]", path)]
    assert len(rendering) > len(BACKENDS)
    calls = {path: readers & set(re.findall(r"(?<![.\w])(\w+)\(", text)) for path, text in rendering}
    assert not {path: names for path, names in calls.items() if names}


def test_only_main_asks_for_the_real_clock_and_network():
    users = {
        path
        for path, text in sources("core", "backends", "cli")
        if {"real_clock", "make_curl_transport"} & set(code_tokens(text)) or re.search(r"_clock::now\(", text)
    }
    definitions = {f"core/{name}.{kind}pp" for name in ("os/real_clock", "http/curl_transport") for kind in "ch"}
    assert users - definitions == {"cli/main.cpp"}
