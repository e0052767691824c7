"""Vertex AI's tuning jobs, for the stand-in in vertex.py. It draws each trial's values at random, one trial at a time."""

import contextlib
import json
import random
import threading
import time

from standins.gcs import require
from standins.replicas import Run, ends_with, stamp

SCALES = ("UNIT_LINEAR_SCALE", "UNIT_LOG_SCALE", "UNIT_REVERSE_LOG_SCALE")
VALUE_SPECS = {
    "doubleValueSpec": (int, float),
    "integerValueSpec": str,
    "discreteValueSpec": (int, float),
    "categoricalValueSpec": str,
}
CONDITIONS = {
    "integerValueSpec": "parentIntValues",
    "discreteValueSpec": "parentDiscreteValues",
    "categoricalValueSpec": "parentCategoricalValues",
}
STUDY_KEYS = {"metrics", "parameters", "algorithm", "measurementSelectionType", "medianAutomatedStoppingSpec"}
TUNING_KEYS = ("studySpec", "trialJobSpec", "maxTrialCount", "parallelTrialCount", "maxFailedTrialCount")


def check_parameter(spec):
    [kind] = set(spec) & set(VALUE_SPECS)
    require(set(spec) <= {"parameterId", "scaleType", "conditionalParameterSpecs", kind}, 400, "Unknown name")
    require(spec.get("scaleType", SCALES[0]) in SCALES and " " not in spec["parameterId"], 400, "Invalid parameter")
    values = spec[kind].get("values") or [spec[kind]["minValue"], spec[kind]["maxValue"]]
    require(all(isinstance(value, VALUE_SPECS[kind]) for value in values), 400, "Invalid value")
    require(kind != "discreteValueSpec" or values == sorted(values), 400, "Values must be in increasing order")
    for child in spec.get("conditionalParameterSpecs", []):
        require(set(child) == {"parameterSpec", CONDITIONS.get(kind)}, 400, "Invalid condition")
        check_parameter(child["parameterSpec"])


def trial_job(body):
    """The CustomJob that each trial is."""
    return {**{key: value for key, value in body.items() if key not in TUNING_KEYS}, "jobSpec": body["trialJobSpec"]}


def check_study(body):
    require(set(body["studySpec"]) <= STUDY_KEYS, 400, "Unknown name")
    require(0 < body["parallelTrialCount"] <= body["maxTrialCount"], 400, "Invalid trial counts")
    require(body.get("maxFailedTrialCount", 0) <= body["maxTrialCount"], 400, "Invalid maxFailedTrialCount")
    machines = [pool["machineSpec"] for pool in body["trialJobSpec"]["workerPoolSpecs"] if pool]
    require("tpu" not in json.dumps(machines).lower(), 400, "Tuning jobs do not support TPUs")
    for spec in body["studySpec"]["parameters"]:
        check_parameter(spec)


def draw(specs):
    values = {}
    for spec in specs:
        [kind] = set(spec) & set(VALUE_SPECS)
        bounds = spec[kind]
        if "values" in bounds:
            value = random.choice(bounds["values"])
        elif kind == "integerValueSpec":
            value = random.randint(int(bounds["minValue"]), int(bounds["maxValue"]))
        else:
            value = random.uniform(bounds["minValue"], bounds["maxValue"])
        values[spec["parameterId"]] = value
        for child in spec.get("conditionalParameterSpecs", []):
            if str(value) in map(str, child[CONDITIONS[kind]]["values"]):
                values.update(draw([child["parameterSpec"]]))
    return values


class TuningJob:
    def __init__(self, body, folder, path, start_replicas):
        self.body, self.folder, self.path, self.start_replicas = body, folder, path, start_replicas
        self.trials, self.runs = [], []
        self.created, self.ended = time.time(), None
        self.cancelled = False
        threading.Thread(target=self.tune, daemon=True).start()

    @property
    def lines(self):
        return [line for run in list(self.runs) for line in run.lines]

    def cancel(self):
        self.cancelled = True
        for run in self.runs:
            run.stopped = run.code is None

    def tune(self):
        while len(self.trials) < self.body["maxTrialCount"] and not self.cancelled:
            self.run_trial(str(len(self.trials) + 1))
        self.ended = time.time()

    def run_trial(self, number):
        values = draw(self.body["studySpec"]["parameters"])
        # The service gives every number as a double.
        parameters = [
            {"parameterId": name, "value": value if isinstance(value, str) else float(value)}
            for name, value in values.items()
        ]
        trial = {"id": number, "state": "ACTIVE", "parameters": parameters, "startTime": stamp()}
        # In no order.
        self.trials.insert(random.randint(0, len(self.trials)), trial)
        run = Run(self.folder / number, self.path, ends_with("workerpool0-0"))
        reports = run.folder / "output.metrics"
        run.env.update(CLOUD_ML_TRIAL_ID=number, CLOUD_ML_HP_METRIC_FILE=str(reports))
        self.runs.append(run)
        self.start_replicas(trial_job(self.body), run, [f"--{name}={value}" for name, value in values.items()])
        run.stopped = self.cancelled
        run.wait()

        outcome = {"state": "INFEASIBLE", "infeasibleReason": "The trial reported no metric", "endTime": stamp()}
        metric = self.body["studySpec"]["metrics"][0]["metricId"]
        with contextlib.suppress(OSError, KeyError):
            last = json.loads(reports.read_text().splitlines()[-1])
            measurement = {
                "stepCount": last["global_step"],
                "metrics": [{"metricId": metric, "value": float(last[metric])}],
            }
            outcome = {"state": "SUCCEEDED", "finalMeasurement": measurement, "endTime": stamp()}
        trial.update(outcome)

    def show(self, name):
        running, ended = ("CANCELLING", "CANCELLED") if self.cancelled else ("RUNNING", "SUCCEEDED")
        times = {"createTime": stamp(self.created), "startTime": stamp(self.created)}
        if self.ended:
            times["endTime"] = stamp(self.ended)
        return {
            **self.body,
            "name": name,
            "state": "JOB_STATE_" + (ended if "endTime" in times else running),
            "trials": list(self.trials),
            **times,
        }
