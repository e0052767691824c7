"""A strict stand-in for FfDL's REST API, which runs each job's command as FfDL's learners do."""

import email
import io
import json
import re
import secrets
import zipfile

import yaml

from standins.replicas import Run, addresses
from support.server import Reply, Server
from support.stores import S3_KEYS

KEYS = {
    "name",
    "description",
    "version",
    "cpus",
    "gpus",
    "gpu_type",
    "learners",
    "memory",
    "storage",
    "data_stores",
    "framework",
    "evaluation_metrics",
}


def require(condition, status, message):
    if not condition:
        raise Reply(status, {"code": status, "error": message})


def mebibytes(text):
    """What a learner gets. FfDL refuses no spelling."""
    match = re.fullmatch(r"(\d+) *(MB|MiB|GB|GiB)", str(text), re.IGNORECASE)
    return (
        round(int(match[1]) * {"mb": 1, "mib": 1.048576, "gb": 1000, "gib": 1073.741824}[match[2].lower()])
        if match
        else 512
    )


class Ffdl(Server):
    def __init__(self, folder, path, buckets=("data", "results")):
        super().__init__()
        self.folder, self.path = folder, path
        self.models = {}
        # Each model's zip.
        self.definitions = {}
        # A job stays in a phase, such as PENDING, for as long as that is in here.
        self.held = set()
        for bucket in buckets:
            (folder / "buckets" / bucket).mkdir(parents=True)
        self.env = {
            "DLAAS_URL": self.url + "/prefix",
            "DLAAS_USERNAME": "me",
            "DLAAS_PASSWORD": "made-up-password",
            **S3_KEYS,
        }

    def __exit__(self, *error):
        self.held.clear()
        for _, run in self.models.values():
            run.stop()
        super().__exit__(*error)

    def held_jobs(self):
        return [(key, body, run) for key, (body, run) in self.models.items()]

    def hold_job(self, key, body, run):
        self.models[key] = (body, run)

    def handle(self, request):
        require(
            "authorization" in request.headers and request.headers.get("x-watson-userinfo") == "bluemix-instance-id=me",
            401,
            "not authorised",
        )
        require(request.query.get("version"), 422, "version in query is required")
        kind, _, rest = request.path.removeprefix("/prefix/v1/").partition("/")
        name = rest.split("/")[0]
        if not name:
            return (
                self.create(request)
                if request.method == "POST"
                else Reply(200, {"models": [self.show(each) for each in reversed(list(self.models))]})
            )
        require(name in self.models, 404, "not found")
        if kind == "logs":
            return Reply(200, {"models": self.log_page(self.models[name][1], request.query)})
        if rest.endswith("/definition"):
            # The trainer only logs a failure to read the zip from its own store, and sends no bytes.
            return Reply(200, self.definitions.get(name, b""))
        assert request.method != "PATCH", "a halt stops nothing"
        if request.method == "DELETE":
            self.models.pop(name)[1].stop()
            return Reply(200, {"model_id": name})
        return Reply(200, self.show(name))

    def log_page(self, run, query):
        """As metrics/service/service_impl.go searches for it."""
        lines = [
            {"line": text.decode(), "meta": {"rindex": n, "time": int(time * 1000)}}
            for n, (time, _, text) in enumerate(run.lines, 1)
        ]
        position, size, since = (
            int(query.get("pos", 0)),
            int(query.get("pagesize", 10)),
            int(query.get("since_time", 0)),
        )
        if position > 0 and not since:
            # This search sets no size, so Elasticsearch's default applies.
            return lines[position - 1 :][: min(size, 10)]
        assert position >= 0, "counting from the end is not modelled"
        require(position + size <= 10_000, 500, "Result window is too large")
        return [line for line in lines if line["meta"]["time"] > since][position : position + size]

    def show(self, name):
        manifest, run = self.models[name]
        status = {
            "status": run.state("PROCESSING", "COMPLETED", "FAILED", "HALTED"),
            "submitted": str(int(run.created * 1000)),
        }
        if run.ended:
            status.update(
                completed=str(int(run.ended * 1000)),
                **({"error_code": "C201", "status_message": str(run.code)} if run.code else {}),
            )
        return {
            "model_id": name,
            "training": {"training_status": status},
            **{key: manifest[key] for key in ("name", "description", "data_stores")},
        }

    def create(self, request):
        form = email.message_from_bytes(
            f"Content-Type: {request.headers['content-type']}\r\n\r\n".encode() + request.body
        )
        parts = {
            part.get_param("name", header="content-disposition"): part.get_payload(decode=True)
            for part in form.get_payload()
            if part.get_filename()
        }
        require(
            0 < len(parts["model_definition"]) + len(parts["manifest"]) < 4 << 20,
            400,
            "grpc: received message larger than max",
        )
        manifest = yaml.safe_load(parts["manifest"])
        assert set(manifest) <= KEYS, "FfDL would drop a key in silence"
        assert mebibytes(manifest["memory"]) != 512 and manifest["cpus"] > 0
        [store] = manifest["data_stores"]
        connection = store["connection"]
        assert connection["auth_url"], "FfDL's trainer would exit"
        require(
            [connection["user_name"], connection["password"]] == list(S3_KEYS.values()),
            400,
            "Data store authentication information not correct",
        )
        data, results = (
            self.folder / "buckets" / store.get(key, {"container": "results"})["container"]
            for key in ("training_data", "training_results")
        )
        require(data.is_dir() and results.is_dir(), 400, "the bucket does not exist")
        name = "training-" + secrets.token_hex(4)
        self.models[name] = (manifest, self.start(name, manifest, parts["model_definition"], data, results))
        self.definitions[name] = parts["model_definition"]
        return Reply(201, {"model_id": name})

    def start(self, name, manifest, archive, data, results):
        run = Run(self.folder / name, self.path, lambda codes: next(iter(codes.values()), None))
        model = run.folder / "model-code"
        with zipfile.ZipFile(io.BytesIO(archive)) as files:
            files.extractall(model)
        (results / name).mkdir()
        # The text passes through FfDL's trainer, and then a Kubernetes variable.
        command = re.sub(r"\$\((HOME|X)\)", "expanded", manifest["framework"]["command"].replace("\n", " ")).replace(
            "$$", "$"
        )
        prefix, places = "learner-" + name, addresses(manifest["learners"])
        env = {
            "DATA_DIR": data,
            "RESULT_DIR": results / name,
            "RESULT_BUCKET_DIR": results,
            "MODEL_DIR": model,
            "NUM_LEARNERS": str(len(places)),
            "LEARNER_NAME_PREFIX": prefix,
            "TRAINING_COMMAND": command,
            "STAND_IN_HOSTS": json.dumps({f"{prefix}-{n}.{prefix}": place for n, place in enumerate(places)}),
        }

        def launch():
            for n, place in enumerate(places):
                run.start(
                    n, ["bash", "-c", 'eval "$TRAINING_COMMAND 2>&1"'], {**env, "LEARNER_ID": str(n + 1)}, place, model
                )

        run.schedule(["NOT_STARTED", "PENDING", "DOWNLOADING"], launch, self.held, closing_phases=["STORING"])
        return run
