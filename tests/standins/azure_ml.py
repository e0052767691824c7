"""A strict stand-in for Azure ML's command jobs, assets and run history, which runs each job's command."""

import json
import re
import shutil

from standins.arm import GROUP, Arm, require
from standins.azure_files import ACCOUNT, KEY, ranged, sign
from standins.replicas import Run, addresses, ends_with, stamp
from support.server import Reply

WORKSPACE = GROUP + "Microsoft.MachineLearningServices/workspaces/space"
SCHEMA = "machinelearningservices-2026-05-01"
DEFINITIONS = {
    "jobs": "JobBaseProperties",
    "codes": "CodeVersionProperties",
    "environments": "EnvironmentVersionProperties",
    "datastores": "DatastoreProperties",
}
WAITING = ["NotStarted", "Queued", "Preparing", "Starting"]
# Microsoft's SDK, azure-ai-ml 1.4.0, accepts only these modes and this form of URI.
MODES = {"inputs": {"ReadOnlyMount", "Download", "Direct"}, "outputs": {"ReadWriteMount", "Upload", "Direct"}}
BUILT_IN_DATASTORES = {"workspaceblobstore": "azureml-blobstore", "workspaceartifactstore": "azureml"}
DATASTORE_URI = r"azureml://datastores/([^/]+)/paths/(.+)"


def check_limits(job):
    """https://learn.microsoft.com/azure/machine-learning/resource-limits-capacity"""
    for kind, most in {"tags": 50, "properties": 50, "inputs": 200, "outputs": 20}.items():
        require(len(job.get(kind, {})) <= most, 400, "UserError", f"too many {kind}")
    for key, value in [*job.get("tags", {}).items(), *job["properties"].items()]:
        require(len(key) <= 100 and len(value) <= 1000, 400, "UserError", f"{key} is too long")
    require(max(len(job["displayName"]), len(job["experimentName"])) <= 256, 400, "UserError", "a name is too long")


def check_data(job):
    for direction, modes in MODES.items():
        for name, data in job.get(direction, {}).items():
            require(data["mode"] in modes, 400, "UserError", f"{direction}.{name} cannot be {data['mode']}")
            require(re.fullmatch(DATASTORE_URI, data["uri"]), 400, "UserError", f"invalid URI {data['uri']}")


class AzureMl(Arm):
    """Containers and shares alike are the folders of `files`.

    Microsoft does not say whether a job can be deleted before it has ended, nor whether its name is free afterwards.
    This assumes neither.
    """

    versions = ("2026-05-01",)
    max_name_length = 255

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.resources[WORKSPACE] = {"properties": {"discoveryUrl": self.url + "/discovery"}}
        self.resources[WORKSPACE + "/computes/cluster"] = {}
        for name, container in BUILT_IN_DATASTORES.items():
            self.resources[f"{WORKSPACE}/datastores/{name}"] = {
                "properties": {
                    "datastoreType": "AzureBlob",
                    "accountName": ACCOUNT,
                    "containerName": container,
                    "credentials": {"credentialsType": "AccountKey"},
                }
            }
        self.deleted = set()
        self.frees_deleted_names = False

    def handle(self, request):
        if request.path == "/discovery":
            require("authorization" not in request.headers, 400, "BadRequest")
            return Reply(200, {"api": self.url})
        if not request.path.startswith("/uploads/"):
            return super().handle(request)
        if request.method != "PUT":
            return self.read_blob(request)
        require(
            request.query["sig"] == "made-up-upload" and request.headers["x-ms-blob-type"] == "BlockBlob",
            403,
            "AuthenticationFailed",
        )
        (self.folder / request.path[1:]).write_bytes(request.body)
        return Reply(201)

    def read_blob(self, request):
        """https://learn.microsoft.com/rest/api/storageservices/create-service-sas"""
        query, blob = request.query, request.path.removeprefix("/uploads/")
        fields = [query["sp"], "", query["se"], f"/blob/{ACCOUNT}/{blob}", "", "", "", query["sv"], query["sr"]]
        require(query["sig"] == sign("\n".join(fields + [""] * 7)), 403, "AuthenticationFailed")
        file = self.folder / request.path[1:]
        require(file.is_file(), 404, "BlobNotFound")
        return ranged(file.read_bytes(), request.headers.get("x-ms-range") or request.headers.get("range"))

    def put(self, request, path, body):
        kind, properties = path.removeprefix(WORKSPACE).split("/")[1], body["properties"]
        require(set(body) == {"properties"}, 400, "InvalidRequestContent")
        self.check(SCHEMA, DEFINITIONS[kind], properties)
        require(
            kind != "codes" or path not in self.resources,
            400,
            "UserError",
            "the location of a code version cannot be changed",
        )
        if kind == "datastores":
            require(re.fullmatch(r"[a-z0-9_]+", path.split("/")[-1]), 400, "UserError")
            require(
                properties["datastoreType"] == "AzureBlob" or properties["credentials"]["secrets"]["key"] == KEY,
                400,
                "UserError",
            )
        if kind == "jobs":
            assert path not in self.resources, "a second PUT changes the job"
            require(self.frees_deleted_names or path not in self.deleted, 400, "UserError", "the run already exists")
            check_limits(properties)
            check_data(properties)
            for key in ("codeId", "environmentId", "computeId"):
                require(properties.get(key, WORKSPACE) in self.resources, 400, "UserError", f"the {key} does not exist")
            if "identity" in properties:
                require(
                    self.tokens.valid.get(request.headers.get("x-azureml-token")) == "https://ml.azure.com",
                    400,
                    "UserError",
                )
            self.runs[path] = self.start(properties)
        self.resources[path] = body
        return Reply(201, self.show(path))

    def delete(self, path):
        require(self.runs[path].ended, 400, "UserError", "the job has not ended")
        self.deleted.add(path)
        return super().delete(path)

    def page(self, request, items):
        if tag := request.query.get("tag"):
            items = [item for item in items if tag in item["properties"].get("tags", {})]
        return super().page(request, items)

    def show(self, path):
        resource = {"id": path, "name": path.split("/")[-1], **self.resources[path]}
        if run := self.runs.get(path):
            studio = {"Studio": {"endpoint": "https://ml.azure.example/runs/" + resource["name"]}}
            artifacts = {
                "jobOutputType": "uri_folder",
                "uri": "azureml://datastores/workspaceartifactstore/ExperimentRun/dcid." + resource["name"],
            }
            resource["properties"] = {
                **resource["properties"],
                "status": run.state("Running", "Completed", "Failed", "Canceled"),
                "services": studio,
                "outputs": {**resource["properties"].get("outputs", {}), "default": artifacts},
            }
            resource["systemData"] = {"createdAt": stamp(run.created)}
        return resource

    def act(self, request, path, action):
        if action == "listSecrets":
            require(path in self.resources, 404, "ResourceNotFound")
            return Reply(200, {"secretsType": "AccountKey", "key": KEY})
        if action == "startPendingUpload":
            require(request.json() == {"pendingUploadType": "TemporaryBlobReference"}, 400, "UserError")
            folder = f"uploads/{next(self.numbers)}"
            (self.folder / folder).mkdir(parents=True)
            return Reply(
                200,
                {
                    "blobReferenceForConsumption": {
                        "blobUri": f"{self.url}/{folder}",
                        "credential": {"sasUri": f"{self.url}/{folder}?sig=made-up-upload"},
                    }
                },
            )
        require(action == "cancel" and path in self.runs, 404, "ResourceNotFound")
        self.runs[path].cancel("CancelRequested")
        return self.long_operation()

    def other(self, request):
        path = f"{WORKSPACE}/jobs/{re.fullmatch(f'/history/v1.0{WORKSPACE}/runs/(.*)/details', request.path)[1]}"
        require(path in self.runs and "api-version" not in request.query, 404, "NotFound")
        run = self.runs[path]
        details = {
            "startTimeUtc": run.started and stamp(run.started),
            "endTimeUtc": run.ended and stamp(run.ended),
            "logFiles": {name: self.log_link(path, name) for name in sorted(run.logs)},
        }
        return Reply(
            200, {**details, "error": run.code and {"error": {"code": "UserError", "message": "Execution failed."}}}
        )

    def mounted(self, job, match):
        store, rest = re.fullmatch(DATASTORE_URI, job[match[1]][match[2]]["uri"]).groups()
        facts = self.resources[f"{WORKSPACE}/datastores/{store}"]["properties"]
        require(
            facts["credentials"]["credentialsType"] != "None" or {"identity", "computeId"} & set(job),
            400,
            "UserError",
            "no identity",
        )
        container = facts.get("containerName") or facts.get("fileShareName") or facts["filesystem"]
        folder = self.files.root / container / rest.strip("/")
        if match[1] == "outputs":
            folder.mkdir(parents=True, exist_ok=True)
        return str(folder)

    def start(self, job):
        require(
            all(re.fullmatch(r"(in|out)puts\.\w+", name) for name in re.findall(r"\$\{\{(.*?)\}\}", job["command"])),
            400,
            "UserError",
            "unknown placeholder",
        )
        command = re.sub(r"\$\{\{(\w+)\.(\w+)\}\}", lambda match: self.mounted(job, match), job["command"])
        places = addresses(job["resources"]["instanceCount"])
        tasks = list(self.tasks(job.get("distribution"), places))
        run = Run(
            self.folder / f"job{next(self.numbers)}",
            self.path,
            ends_with(*(name for name, _, _ in tasks if not name.endswith("_ps.txt"))),
        )
        for node in range(len(places)):
            shutil.copytree(
                self.folder / self.resources[job["codeId"]]["properties"]["codeUri"].removeprefix(self.url + "/"),
                run.folder / str(node),
            )

        def launch():
            for name, node, env in tasks:
                variables = {**job["environmentVariables"], **env}
                run.start(name, ["bash", "-c", command], variables, places[node], run.folder / str(node))

        run.schedule(WAITING, launch, self.held, closing_phases=["Finalizing"])
        return run

    def tasks(self, distribution, places):
        if not distribution:
            yield "user_logs/std_log.txt", 0, {}
        elif distribution["distributionType"] == "PyTorch":
            each = distribution["processCountPerInstance"]
            for rank in range(each * len(places)):
                numbers = {
                    "MASTER_PORT": 6105,
                    "WORLD_SIZE": each * len(places),
                    "NODE_RANK": rank // each,
                    "RANK": rank,
                    "LOCAL_RANK": rank % each,
                }
                yield (
                    f"user_logs/std_log_process_{rank}.txt",
                    rank // each,
                    {"MASTER_ADDR": places[0], **{name: str(value) for name, value in numbers.items()}},
                )
        else:
            yield from self.tensorflow_tasks(distribution, places)

    def tensorflow_tasks(self, distribution, places):
        """Microsoft's sample has two workers and a server on two nodes, and its SDK's tests have these file names."""
        workers, servers = distribution["workerCount"], distribution["parameterServerCount"]
        require(max(workers, servers) <= len(places), 400, "UserError", "too few nodes")
        cluster = {"worker": [f"{place}:2222" for place in places[:workers]]}
        if servers:
            cluster["ps"] = [f"{place}:2223" for place in places[:servers]]
        for role, hosts in cluster.items():
            for node in range(len(hosts)):
                config = {"cluster": cluster, "task": {"type": role, "index": node}, "environment": "cloud"}
                yield f"user_logs/std_log_node_{node:02}_{role}.txt", node, {"TF_CONFIG": json.dumps(config, indent=2)}
