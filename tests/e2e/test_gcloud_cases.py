"""Compares the job that train reads from a gcloud line with the request that gcloud itself sent for it."""

import json
import re

import pytest
import yaml

from support.examples import run_case

REFUSED = {21: "workerCont", 32: "--master-image-uri and --runtime-version", 34: "--epochs"}
K80, P100 = "nvidia-tesla-k80", "nvidia-tesla-p100"
LEGACY_MACHINES = {
    "standard": ("n1-standard-4",),
    "large_model": ("n1-highmem-8",),
    "standard_gpu": ("n1-standard-8", K80, 1),
    "standard_p100": ("n1-standard-8", P100, 1),
    "complex_model_m_gpu": ("n1-standard-16", K80, 4),
}
TIERS = {
    "BASIC": {"masterType": "n1-standard-4"},
    "BASIC_GPU": {"masterType": "standard_gpu"},
    "BASIC_TPU": {"masterType": "n1-standard-4", "workerType": "cloud_tpu", "workerCount": 1},
    "STANDARD_1": {
        "masterType": "n1-highcpu-8",
        "workerType": "n1-highcpu-8",
        "workerCount": 4,
        "parameterServerType": "n1-standard-4",
        "parameterServerCount": 3,
    },
    "PREMIUM_1": {
        "masterType": "n1-highcpu-16",
        "workerType": "n1-highcpu-16",
        "workerCount": 19,
        "parameterServerType": "n1-highmem-8",
        "parameterServerCount": 11,
    },
}
ROLES = {"master": "chief", "worker": "worker", "parameterServer": "ps", "evaluator": "evaluator"}


def without_empty(fields):
    return {key: value for key, value in fields.items() if value}


def gpus(name, count):
    return {"type": name.lower().replace("_", "-"), "count": int(count)}


def disk(fields):
    return without_empty({"type": fields.get("bootDiskType"), "sizeGb": fields.get("bootDiskSizeGb")})


def roles_of(spec):
    """Each role with the job's settings filled in."""
    inherited = {key: spec.get(key) for key in ("image", "module", "command", "args", "env")}
    return {name: without_empty({**inherited, **role}) for name, role in spec["roles"].items()}


def check_ai_platform(spec, sent, number):
    wanted = {
        re.sub("_(.)", lambda match: match[1].upper(), key): value for key, value in sent["trainingInput"].items()
    }
    # test_gcloud_searches.py compares the searches.
    assert ("search" in spec) == bool(wanted.pop("hyperparameters", None))
    wanted.update(TIERS.get(wanted.pop("scaleTier", None), {}))
    assert (spec["name"], spec.get("labels")) == (sent["jobId"], sent.get("labels"))
    for key in ("region", "jobDir", "runtimeVersion", "pythonVersion"):
        assert spec.get(key) == wanted.pop(key, None)

    code = spec.get("code", {})
    uris = wanted.pop("packageUris", [])
    if "packagePath" in code:
        uris.pop()  # the archive that gcloud built
    assert len(code.get("packages", [])) == len(uris)
    for package, uri in zip(code.get("packages", []), uris):
        assert uri.endswith("<SHA256>/" + package.split("/")[-1]) if "<SHA256>" in uri else uri == package

    if wanted.get("workerType") == "cloud_tpu":
        tpu = wanted.pop("workerConfig", {})
        generation = tpu.get("acceleratorConfig", {"type": "TPU_V2"})["type"][-2:].lower()
        assert spec["tpu"] == without_empty({"type": f"{generation}-8", "tfVersion": tpu.get("tpuTfVersion")})
        del wanted["workerType"], wanted["workerCount"]
    common = {
        "module": wanted.pop("pythonModule", None),
        "args": wanted.pop("args", None),
        "image": wanted.get("masterConfig", {}).get("imageUri"),
    }
    if not common["image"]:
        assert spec["image"].startswith(f"tensorflow/tensorflow:{spec['runtimeVersion']}.")
        common["image"] = spec["image"]
    roles = {}
    for prefix, name in ROLES.items():
        config = wanted.pop(prefix + "Config", {})
        machine = wanted.pop(prefix + "Type", None)
        machine, *implied = LEGACY_MACHINES.get(machine, (machine,))
        attached = (
            [config["acceleratorConfig"][key] for key in ("type", "count")]
            if "acceleratorConfig" in config
            else implied
        )
        if replicas := int(wanted.pop(prefix + "Count", prefix == "master")):
            roles[name] = without_empty(
                {
                    **common,
                    "replicas": replicas,
                    "machineType": machine,
                    "accelerator": attached and gpus(*attached),
                    "image": config.get("imageUri", common["image"]),
                    "bootDisk": disk(config.get("diskConfig", {})),
                }
            )
    assert roles_of(spec) == roles

    if wanted.pop("useChiefInTfConfig", False):
        assert "tfMaster" not in spec
    else:
        assert spec.get("tfMaster", False) == (not spec.get("runtimeVersion", "1").startswith("2"))
    if "jobDir" in spec:
        assert spec.get("passJobDir", "module" in spec)
    google = {**wanted.pop("scheduling", {}), **wanted.pop("encryptionConfig", {}), **wanted}
    assert spec.get("maxRunTime") == {None: None, "7200s": "2h"}[google.pop("maxRunningTime", None)]
    if number == 15:  # gcloud drops the config's enableWebAccess
        google["enableWebAccess"] = True
    assert spec.get("google", {}) == without_empty(google)


def check_vertex(spec, sent):
    wanted = sent["jobSpec"]
    assert (spec["name"], spec.get("labels")) == (sent["displayName"], sent.get("labels"))
    roles = {}
    for name, pool in zip(ROLES.values(), wanted.pop("workerPoolSpecs")):
        if not pool:
            continue
        task = pool.get("containerSpec") or pool["pythonPackageSpec"]
        machine = pool["machineSpec"]
        assert spec.get("code", {}).get("packages") == task.get("packageUris")
        roles[name] = without_empty(
            {
                "replicas": int(pool["replicaCount"]),
                "machineType": machine["machineType"],
                "bootDisk": disk(pool.get("diskSpec", {})),
                "accelerator": "acceleratorType" in machine
                and gpus(machine["acceleratorType"], machine["acceleratorCount"]),
                "image": task.get("imageUri") or task["executorImageUri"],
                "module": task.get("pythonModule"),
                "command": task.get("command"),
                "args": task.get("args"),
                "env": {variable["name"]: variable["value"] for variable in task.get("env", [])},
            }
        )
    assert roles_of(spec) == roles
    assert spec.get("jobDir") == wanted.pop("baseOutputDirectory", {}).get("outputUriPrefix")
    google = {**wanted.pop("scheduling", {}), **sent.get("encryptionSpec", {}), **wanted}
    assert spec.get("spot", False) == (google.pop("strategy", None) == "SPOT")
    assert spec.get("maxRunTime") == {None: None, "86400s": "1d", "600s": "10m"}[google.pop("timeout", None)]
    assert spec.get("google", {}) == google


@pytest.mark.parametrize("number", [n for n in [*range(1, 29), 39, 40] if n not in REFUSED])
def test_the_job_agrees_with_what_gcloud_sent(train, number):
    folder, result = run_case(train, number, "--dry-run=spec")
    spec, sent = yaml.safe_load(result.stdout), json.loads((folder / "expected.json").read_text())
    if "jobSpec" in sent:
        check_vertex(spec, sent)
        assert f"/locations/{spec['region']}/" in (folder / "observed.json").read_text()
    else:
        check_ai_platform(spec, sent, number)
    assert train.spec("--config=-", stdin=result.stdout) == spec


@pytest.mark.parametrize("number", REFUSED)
def test_a_mistake_is_refused_by_name(train, number):
    assert REFUSED[number] in run_case(train, number, "--dry-run=spec", code=2)[1].stderr


@pytest.mark.parametrize(
    ("number", "check"),
    [
        (29, lambda spec: spec["module"] == "trainer.task"),
        (
            30,
            lambda spec: (
                spec["jobDir"].startswith("gs://") and spec["code"] == {"packages": ["dist/trainer-0.1.tar.gz"]}
            ),
        ),
        (31, lambda spec: spec["region"] == "us-central1"),
        (33, lambda spec: spec["roles"]["worker"] == {"replicas": 2, "machineType": "n1-standard-4"}),
        (35, lambda spec: spec["runtimeVersion"] == "2.10"),
        (36, lambda spec: spec["roles"] == {"chief": {"replicas": 1, "machineType": "n1-highmem-8"}}),
        (37, lambda spec: spec["args"] == ["--epochs", "10", "--patience", "10"]),
        (38, lambda spec: spec["roles"] == {"chief": {"replicas": 1}}),
    ],
)
def test_a_line_with_a_clear_meaning_is_accepted_although_gcloud_refuses_it(train, number, check):
    assert check(yaml.safe_load(run_case(train, number, "--dry-run=spec")[1].stdout))


@pytest.mark.parametrize(
    ("number", "word"),
    [(15, "dropped"), (19, "--packages"), (27, "--command"), (27, "--python-package-uris"), (28, "pools")],
)
def test_what_gcloud_drops_in_silence_is_named(train, number, word):
    assert word in run_case(train, number, "--dry-run=spec")[1].stderr
