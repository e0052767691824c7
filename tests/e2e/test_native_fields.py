"""No field of a native file is dropped in silence: each one that upstream's schema allows is tried, one at a time."""

import copy
import itertools
import json

import pytest
import yaml

from support.cli import shared
from support.examples import run_azure_ml_sdk

# What a server writes, and what only tells one entry of a list from another.
MEAN_NOTHING = {"status", "uid", "manager", "time"}
POD = {"spec": {"containers": [{"name": "node", "image": "i", "command": ["x"]}]}}


def load_crd(name):
    text = (shared("contracts/crds") / f"{name}.yaml").read_text()
    return yaml.load(text, yaml.CSafeLoader)["spec"]["versions"][0]["schema"]["openAPIV3Schema"]


def resolve(schema, definitions):
    """ARM's schemas wrap each type in a reference, or in a choice between it and a template's expression."""
    while choice := schema.get("oneOf") or schema.get("anyOf") or ("$ref" in schema and [schema]):
        first = choice[0]
        schema = definitions[first["$ref"].split("/")[-1]] if "$ref" in first else first
    return schema


def samples(schema, definitions):
    """Values with no optional part. A field is heeded if one of them is."""
    schema = resolve(schema, definitions)
    if "enum" in schema:
        return schema["enum"]
    if schema.get("type") == "array":
        return [[item] for item in samples(schema["items"], definitions)]
    if "properties" in schema:
        keys = schema.get("required", [])
        choices = itertools.product(*(samples(schema["properties"][key], definitions) for key in keys))
        return [dict(zip(keys, values)) for values in itertools.islice(choices, 2)]
    if schema.get("type") == "object":
        values = schema.get("additionalProperties")
        return [{"key": value} for value in samples(values if isinstance(values, dict) else {}, definitions)]
    return {"boolean": [True, False], "integer": [3], "number": [3]}.get(schema.get("type"), ["sample"])


class Walk:
    def __init__(self, train, flags, document, definitions, stop_at):
        self.train, self.flags, self.definitions, self.stop_at = train, flags, definitions, stop_at
        self.document = copy.deepcopy(document)
        self.tried, self.unheeded = 0, []
        self.usual_warnings = self.outcome()[2]

    def outcome(self):
        words = ["submit", "--config=-", "--dry-run=spec", *self.flags]
        result = self.train(*words, stdin=json.dumps(self.document), code=None)
        assert result.returncode in (0, 2), result.stderr
        return result.returncode, result.stdout, {line for line in result.stderr.splitlines() if "warning" in line}

    def is_reported(self, outcome):
        return outcome[0] == 2 or outcome[2] - self.usual_warnings

    def visit(self, schema, node, path):
        """`node` is part of the document. A refusal or a warning for it also covers all that it may hold."""
        schema = resolve(schema, self.definitions)
        if isinstance(node, list):
            return self.visit(schema["items"], node[0], path)
        before = self.outcome()
        if not isinstance(node, dict) or self.is_reported(before) or node is self.stop_at(self.document):
            return None
        if isinstance(schema.get("additionalProperties"), dict) and "properties" not in schema:
            return self.visit(schema["additionalProperties"], next(iter(node.values())), path)

        for key, part in schema.get("properties", {}).items():
            if key in node:
                self.visit(part, node[key], [*path, key])
            elif key not in MEAN_NOTHING:
                self.add(part, node, [*path, key], before)
        return None

    def add(self, schema, node, path, before):
        self.tried += 1
        key, outcomes = path[-1], []
        for node[key] in samples(schema, self.definitions):
            outcomes.append(self.outcome())
        last = node[key][0] if isinstance(node[key], list) else node[key]
        is_empty = isinstance(last, dict) and last.keys() <= MEAN_NOTHING
        if not is_empty and all(outcome == before for outcome in outcomes):
            self.unheeded.append(".".join(path))
        if isinstance(node[key], (dict, list)):
            self.visit(schema, node[key], path)
        del node[key]


def check(train, backend, schema, document, definitions=None, stop_at=lambda document: None):
    walk = Walk(train, ["--backend", backend], document, definitions, stop_at)
    assert walk.outcome()[0] == 0
    walk.visit(schema, walk.document, [])
    assert walk.tried > 10
    assert not walk.unheeded


def kubernetes_object(version, kind, spec):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "j"}, "spec": spec}


@pytest.mark.parametrize("backend", ["kubeflow", "local"])
@pytest.mark.parametrize(
    ("kind", "key"), [("TFJob", "tf"), ("PyTorchJob", "pytorch"), ("JAXJob", "jax"), ("XGBoostJob", "xgb")]
)
def test_an_operators_job(train, backend, kind, key):
    key += "ReplicaSpecs"
    job = kubernetes_object("kubeflow.org/v1", kind, {key: {"Worker": {"template": POD}}})
    schema = load_crd(f"kubeflow.org_{kind.lower()}s")
    # Every kind reads its pods in the same way, which the Job's test covers.
    check(train, backend, schema, job, stop_at=lambda document: document["spec"][key]["Worker"]["template"])


@pytest.mark.parametrize("backend", ["kubernetes", "local"])
def test_a_job_with_its_pods(train, backend):
    job_set = load_crd("jobset.x-k8s.io_jobsets")["properties"]["spec"]["properties"]
    job = kubernetes_object("batch/v1", "Job", {"template": POD})
    check(train, backend, job_set["replicatedJobs"]["items"]["properties"]["template"], job)


@pytest.mark.parametrize("backend", ["kubernetes", "local"])
def test_a_job_set(train, backend):
    jobs = [{"name": "a", "template": {"spec": {"template": POD}}}]
    job = kubernetes_object("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": jobs})
    schema = load_crd("jobset.x-k8s.io_jobsets")
    check(
        train,
        backend,
        schema,
        job,
        stop_at=lambda document: document["spec"]["replicatedJobs"][0]["template"]["spec"]["template"],
    )


@pytest.mark.parametrize("backend", ["kubeflow", "local"])
def test_a_train_job(train, backend):
    spec = {"runtimeRef": {"name": "torch-distributed"}, "trainer": {"image": "i", "command": ["x"]}}
    job = kubernetes_object("trainer.kubeflow.org/v1alpha1", "TrainJob", spec)
    check(train, backend, load_crd("trainer.kubeflow.org_trainjobs"), job)


@pytest.mark.parametrize("backend", ["batch-ai", "kubernetes"])
@pytest.mark.parametrize("version", ["2017-09-01-preview", "2018-05-01"])
def test_a_batch_ai_job_with_each_toolkit(train, backend, version):
    definitions = json.loads((shared("contracts/specs/azure-arm") / f"batchai-{version}.json").read_text())[
        "definitions"
    ]
    properties = definitions["JobBaseProperties"]["properties"]
    toolkits = [key for key in properties if key.endswith("Settings") and key != "containerSettings"]
    for toolkit in set(toolkits) - {"horovodSettings", "customMpiSettings"}:
        settings = {"commandLine": "x"} if toolkit == "customToolkitSettings" else {"pythonScriptFilePath": "x.py"}
        job = {"properties": {"nodeCount": 1, toolkit: settings}}
        check(train, backend, {"properties": {"properties": definitions["JobBaseProperties"]}}, job, definitions)


@pytest.mark.az
@pytest.mark.parametrize("backend", ["azure-ml", "kubernetes"])
def test_an_azure_ml_job(train, backend):
    schema = run_azure_ml_sdk(train, "--schema")
    check(train, backend, schema, {"type": "command", "command": "x", "environment": {"image": "i"}})
