"""A strict stand-in for Vertex AI's jobs and Cloud Logging, which runs each replica's container command."""

import dataclasses
import ipaddress
import itertools
import json
import re
import threading
import time

from standins.cloud_logging import CloudLogging
from standins.gcs import require
from standins.replicas import Run, addresses, ends_with, stamp
from standins.vertex_machines import check_machine, is_tpu_pod
from standins.vertex_tuning import TuningJob, check_study, trial_job
from support.server import Reply, Server

JOBS = "/v1/projects/project/locations/us-central1/customJobs"
TUNING_JOBS = JOBS.replace("customJobs", "hyperparameterTuningJobs")
# How long a job stays in each of QUEUED, PENDING and CANCELLING.
STEP_SECONDS = 0.1
MAX_PAGE_SIZE = 100
TASK = {"args": [str], "env": [{"name": str, "value": str}]}
POOL = {
    "replicaCount": str,
    "machineSpec": {"machineType": str, "acceleratorType": str, "acceleratorCount": int, "tpuTopology": str},
    "diskSpec": {"bootDiskType": str, "bootDiskSizeGb": int},
    "nfsMounts": [{"server": str, "path": str, "mountPoint": str}],
    "containerSpec": {"imageUri": str, "command": [str], **TASK},
    "pythonPackageSpec": {"executorImageUri": str, "packageUris": [str], "pythonModule": str, **TASK},
}
SCHEDULING = {
    "timeout": str,
    "strategy": str,
    "maxWaitDuration": str,
    "restartJobOnWorkerRestart": bool,
    "disableRetries": bool,
}
JOB_SPEC = {
    "workerPoolSpecs": [POOL],
    "baseOutputDirectory": {"outputUriPrefix": str},
    "scheduling": SCHEDULING,
    "serviceAccount": str,
    "network": str,
    "persistentResourceId": str,
    "enableWebAccess": bool,
    "enableDashboardAccess": bool,
}
CUSTOM_JOB = {"displayName": str, "labels": dict, "encryptionSpec": {"kmsKeyName": str}, "jobSpec": JOB_SPEC}


def check_shape(value, shape):
    if isinstance(shape, dict):
        for key, inner in value.items():
            require(key in shape, 400, f'Unknown name "{key}"')
            check_shape(inner, shape[key])
    elif isinstance(shape, list):
        for item in value:
            check_shape(item, shape[0])
    else:
        require(type(value) is shape, 400, f"Invalid value {value!r}")


def check_custom_job(job):
    check_shape(job, CUSTOM_JOB)
    require(0 < len(job["displayName"]) <= 128, 400, "Invalid display name")
    for key, value in job["labels"].items():
        require(
            re.fullmatch(r"[a-z][-_a-z0-9]{0,62}", key) and re.fullmatch(r"[-_a-z0-9]{0,63}", value),
            400,
            "Invalid label",
        )
    pools = job["jobSpec"]["workerPoolSpecs"]
    require(
        len(pools) <= 4 and pools[0]["replicaCount"] == "1",
        400,
        "Replica count for master worker pool should be exactly one",
    )
    for pool in filter(None, pools):
        [task] = (pool[key] for key in ("containerSpec", "pythonPackageSpec") if key in pool)
        check_machine(pool["machineSpec"])
        require(all(variable["value"] for variable in task.get("env", [])), 400, "Required field is not set")
        for mount in pool.get("nfsMounts", []):
            has_network = "network" in job["jobSpec"]
            require(has_network and is_private_address(mount["server"]), 400, "Invalid NFS mount")
    check_scheduling(job["jobSpec"].get("scheduling", {}), [pool["machineSpec"] for pool in pools if pool])


def is_private_address(text):
    try:
        return ipaddress.ip_address(text).is_private
    except ValueError:
        return False


def check_scheduling(scheduling, machines):
    strategy = scheduling.get("strategy")
    require("maxWaitDuration" not in scheduling or strategy == "FLEX_START", 400, "Invalid scheduling")
    require(strategy != "SPOT" or not any(map(is_tpu_pod, machines)), 400, "Spot VMs are not supported for TPU Pods")
    if strategy == "FLEX_START":
        has_gpus = re.search("L4|A100|H100|H200|_B200", machines[0].get("acceleratorType", ""))
        require(has_gpus and all(machine == machines[0] for machine in machines), 400, "Invalid flex start machines")
        require(int(scheduling.get("timeout", "0s")[:-1]) <= 7 * 86400, 400, "Invalid flex start timeout")


def expand(text, env):
    """As Kubernetes does, on which the service runs: $$ is $, and $(NAME) is that variable if there is one."""
    return re.sub(r"\$\$|\$\(([^)]*)\)", lambda match: env.get(match[1], match[0]) if match[0] != "$$" else "$", text)


def expanded(variables):
    env = {}
    for variable in variables:
        env[variable["name"]] = expand(variable["value"], env)
    return env


@dataclasses.dataclass
class Job:
    body: dict
    run: Run
    # The state until it ends or is cancelled.
    phase: str = "QUEUED"
    cancelled: threading.Event = dataclasses.field(default_factory=threading.Event)
    # The error is set some time after the end, so the first reply that says FAILED never has it.
    was_seen_failed: bool = False

    def state(self):
        unfinished = "CANCELLING" if self.cancelled.is_set() else self.phase
        return self.run.state(unfinished, "SUCCEEDED", "FAILED", "CANCELLED")

    def cancel(self):
        self.cancelled.set()
        threading.Timer(STEP_SECONDS, self.run.stop).start()


class Vertex(Server):
    def __init__(self, folder, path, tokens):
        """The folder's gcs/ stands for /gcs."""
        super().__init__()
        self.folder, self.path, self.tokens = folder, path, tokens
        self.jobs, self.tuning_jobs = {}, {}
        self.numbers = itertools.count(10**18)
        self.logging = CloudLogging(self.lines_by_job)
        # Without it, jobs stay PENDING.
        self.has_capacity = True
        # The service takes about a minute.
        self.error_delay = 0
        # The service may return fewer jobs than were asked for.
        self.max_page_size = MAX_PAGE_SIZE
        self.env = {f"CLOUDSDK_API_ENDPOINT_OVERRIDES_{api}": self.url + "/" for api in ("AIPLATFORM", "LOGGING")}

    def __exit__(self, *error):
        for job in self.jobs.values():
            job.cancelled.set()
            job.run.stop()
        for job in self.tuning_jobs.values():
            job.cancel()
        super().__exit__(*error)

    def lines_by_job(self):
        runs = {**{number: job.run for number, job in list(self.jobs.items())}, **self.tuning_jobs}
        return {number: run.lines for number, run in runs.items()}

    def held_jobs(self):
        return [(key, job.body, job.run) for key, job in self.jobs.items()]

    def hold_job(self, key, body, run):
        self.jobs[key] = Job(body, run, phase="RUNNING")

    def handle(self, request):
        require(self.tokens.grants(request, "google"), 401, "Request had invalid authentication credentials")
        if request.path == "/v2/entries:list":
            return self.logging.list_entries(request.json())
        if request.path.startswith(TUNING_JOBS):
            return self.handle_tuning(request)
        require(request.path.startswith(JOBS), 403, "Permission denied on the project")
        number, _, action = request.path[len(JOBS) + 1 :].partition(":")
        if not number:
            return (
                self.create(request.json())
                if request.method == "POST"
                else self.list(request.query, "customJobs", self.jobs, self.show)
            )
        require(number in self.jobs, 404, "The CustomJob does not exist")
        run = self.jobs[number].run
        if action == "cancel":
            require(not run.ended, 400, "The CustomJob is in a terminal state")
            self.jobs[number].cancel()
        elif request.method == "DELETE":
            require(run.ended, 400, "The CustomJob is running and cannot be deleted")
            del self.jobs[number]
        return Reply(200, self.show(number) if request.method == "GET" else {})

    def handle_tuning(self, request):
        def show(number):
            return self.tuning_jobs[number].show(
                f"projects/123/locations/us-central1/hyperparameterTuningJobs/{number}"
            )

        number, _, action = request.path[len(TUNING_JOBS) + 1 :].partition(":")
        if not number and request.method == "GET":
            return self.list(request.query, "hyperparameterTuningJobs", self.tuning_jobs, show)
        if not number:
            check_custom_job(trial_job(request.json()))
            check_study(request.json())
            number = str(next(self.numbers))
            self.tuning_jobs[number] = TuningJob(request.json(), self.folder / number, self.path, self.start_replicas)
        require(number in self.tuning_jobs, 404, "The HyperparameterTuningJob does not exist")
        job = self.tuning_jobs[number]
        if action == "cancel":
            require(not job.ended, 400, "The job is in a terminal state")
            job.cancel()
        elif request.method == "DELETE":
            require(job.ended, 400, "The job is running and cannot be deleted")
            del self.tuning_jobs[number]
        return Reply(200, {} if action or request.method == "DELETE" else show(number))

    def list(self, query, collection, stored, show):
        label = re.fullmatch(r"labels\.([-\w]+)=([-\w]+)", query["filter"]).groups() if "filter" in query else None
        jobs = [job for job in map(show, reversed(list(stored))) if not label or label in job["labels"].items()]
        start = int(query.get("pageToken", 0))
        end = start + min(int(query.get("pageSize", MAX_PAGE_SIZE)), self.max_page_size)
        return Reply(200, {collection: jobs[start:end], **({"nextPageToken": str(end)} if end < len(jobs) else {})})

    def show(self, number):
        job = self.jobs[number]
        run, state = job.run, job.state()
        shown = {
            **job.body,
            "name": f"projects/123/locations/us-central1/customJobs/{number}",
            "createTime": stamp(run.created),
            "state": "JOB_STATE_" + state,
        }
        # The guide's sample replies have a start time from PENDING on.
        if job.phase != "QUEUED":
            shown["startTime"] = stamp(run.created)
        if state in ("SUCCEEDED", "FAILED", "CANCELLED"):
            shown["endTime"] = stamp(run.ended)
        if state == "CANCELLED":
            shown["error"] = {"code": 1, "message": "CANCELED"}
        if state == "FAILED" and job.was_seen_failed and time.time() >= run.ended + self.error_delay:
            name, code = next((name, code) for name, code in run.codes.items() if code)
            message = f"The replica {name} exited with a non-zero status of {code}. Termination reason: Error."
            shown["error"] = {"code": 3, "message": message}
        job.was_seen_failed = state == "FAILED"
        return shown

    def create(self, body):
        check_custom_job(body)
        number = str(next(self.numbers))
        job = Job(body, Run(self.folder / number, self.path, ends_with("workerpool0-0")))
        self.jobs[number] = job
        reply = Reply(200, self.show(number))
        threading.Thread(target=self.provision, args=(job,), daemon=True).start()
        return reply

    def provision(self, job):
        try:
            if job.cancelled.wait(STEP_SECONDS):
                return
            job.phase = "PENDING"
            while not job.cancelled.wait(STEP_SECONDS):
                if self.has_capacity:
                    self.start_replicas(job.body, job.run)
                    job.phase = "RUNNING"
                    return
        except Exception as error:
            self.bugs.append(repr(error))
            job.run.stopped = True
        finally:
            job.run.supervise()

    def start_replicas(self, job, run, parameters=()):
        pools = job["jobSpec"]["workerPoolSpecs"]
        replicas = [
            (kind, role, index)
            for kind, role in enumerate(["chief", "worker", "ps", "evaluator"][: len(pools)])
            for index in range(int(pools[kind].get("replicaCount", 0)))
        ]
        places, cluster = addresses(len(replicas)), {}
        for (_, role, _), place in zip(replicas, places):
            if role != "evaluator":
                cluster.setdefault(role, []).append(f"{place}:2222")
        for (kind, role, index), place in zip(replicas, places):
            task = pools[kind]["containerSpec"]
            env = expanded(task.get("env", []))
            if len(replicas) > 1:
                env["TF_CONFIG"] = json.dumps(
                    {
                        "cluster": cluster,
                        "environment": "cloud",
                        "task": {"type": role, "index": index},
                        "job": {"display_name": job["displayName"]},
                    }
                )
            words = [expand(word, env) for word in [*task["command"], *task.get("args", []), *parameters]]
            command = [word.replace("/gcs/", f"{self.folder}/gcs/") for word in words]
            run.start(f"workerpool{kind}-{index}", command, env, place)
