"""What stand-ins on Azure Resource Manager share: tokens, errors, long operations, paging and Microsoft's schemas."""

import functools
import itertools
import json
import re
import urllib.parse
import warnings

import jsonschema

from standins.azure_files import ranged
from support.cli import NEEDS_UPSTREAM, SHARED, shared
from support.server import Reply, Server

GROUP = "/subscriptions/sub/resourceGroups/group/providers/"
FLAGS = ["--subscription=sub", "--resource-group=group", "--workspace=space"]
SCHEMAS = "contracts/specs/azure-arm"


def require(condition, status, code, message="refused"):
    if not condition:
        raise Reply(status, {"error": {"code": code, "message": message}})


@functools.cache
def definitions(name):
    # As published, "additionalProperties": false beside allOf refuses valid bodies. unknown_keys does its work.
    return json.loads(
        (shared(SCHEMAS) / f"{name}.json").read_text(),
        object_hook=lambda node: {k: v for k, v in node.items() if (k, v) != ("additionalProperties", False)},
    )


def validator(schema, node):
    resolver = jsonschema.RefResolver(
        "",
        schema,
        store={
            "https://schema.management.azure.com/schemas/common/definitions.json": definitions("common-definitions")
        },
    )
    return jsonschema.Draft4Validator(node, resolver)


def forms(schema, node, value):
    """`node`, and every definition below it that applies to `value`."""
    if node.get("$ref", "").startswith("#"):
        node = schema["definitions"][node["$ref"].split("/")[-1]]
    yield node
    for inner in [*node.get("allOf", []), *node.get("oneOf", [])]:
        if validator(schema, inner).is_valid(value):
            yield from forms(schema, inner, value)


def unknown_keys(schema, nodes, value):
    nodes = [form for node in nodes for form in forms(schema, node, value)]
    if isinstance(value, list):
        for item in value:
            yield from unknown_keys(schema, [node["items"] for node in nodes if "items" in node], item)
    for key, item in value.items() if isinstance(value, dict) else ():
        known = list(
            filter(None, (node.get("properties", {}).get(key, node.get("additionalProperties")) for node in nodes))
        )
        yield from unknown_keys(schema, known, item) if known else [key]


def check_schema(name, definition, value):
    schema, node = definitions(name), {"$ref": f"#/definitions/{definition}"}
    validator(schema, node).validate(value)
    unknown = list(unknown_keys(schema, [node], value))
    assert not unknown, unknown


class Arm(Server):
    """Subclasses say what a PUT starts, and how a resource reads."""

    # A service may end a page anywhere, so one that documents no size gets a small one.
    page_size = 2
    max_name_length = 64

    def __init__(self, folder, path, tokens, files, **options):
        super().__init__(**options)
        self.folder, self.path, self.tokens, self.files = folder, path, tokens, files
        self.resources, self.runs, self.operations = {}, {}, {}
        self.numbers = itertools.count()
        self.missing_schemas = set()
        # A job stays in a phase, such as queued, for as long as that is in here.
        self.held = set()

    def __exit__(self, *error):
        self.held.clear()
        for run in self.runs.values():
            run.stop()
        # A warning, not a skip: the rest of the test has run, and pytest lists the tests that each warning came from.
        for name in sorted(self.missing_schemas):
            warnings.warn(f"skipped the schema check of requests: {NEEDS_UPSTREAM} {SCHEMAS}/{name}.json", stacklevel=1)
        super().__exit__(*error)

    def held_jobs(self):
        return [(path, self.resources[path], run) for path, run in self.runs.items()]

    def hold_job(self, path, body, run):
        self.resources[path], self.runs[path] = body, run

    def check(self, name, definition, value):
        if (SHARED / SCHEMAS).exists():
            check_schema(name, definition, value)
        else:
            self.missing_schemas.add(name)

    @staticmethod
    def log_range(data, wanted):
        reply = ranged(data, wanted, {})
        if wanted:
            first = int(wanted.removeprefix("bytes=").partition("-")[0])
            reply.headers["Content-Range"] = f"bytes {first}-{first + len(reply.body) - 1}/{len(data)}"
        return reply

    def handle(self, request):
        if request.path.startswith("/logs/"):
            require("authorization" not in request.headers and request.query["sig"], 403, "AuthenticationFailed")
            return self.log_range(
                self.runs[request.query["job"]].output(request.path[6:]), request.headers.get("range")
            )
        require(self.tokens.grants(request, self.url), 401, "ExpiredAuthenticationToken")
        if request.path in self.operations:
            return Reply(200, {"status": next(self.operations[request.path])}, {"Retry-After": 0})
        if not request.path.startswith("/subscriptions/"):
            return self.other(request)
        require(request.query.get("api-version") in self.versions, 400, "InvalidApiVersionParameter")
        require(request.path.startswith(GROUP), 404, "ResourceGroupNotFound")
        path = request.path
        if request.method == "PUT":
            name = path.split("/")[-1]
            require(re.fullmatch(r"[-\w]+", name) and len(name) <= self.max_name_length, 400, "InvalidName")
            return self.put(request, path, request.json() if request.body else {})
        if request.method == "POST":
            return self.act(request, *path.rsplit("/", 1))
        if path.count("/") % 2:
            return self.page(
                request, [self.show(each) for each in list(self.resources) if each.rpartition("/")[0] == path]
            )
        require(path in self.resources, 404, "ResourceNotFound")
        if request.method == "GET":
            return Reply(200, self.show(path))
        return self.delete(path)

    def delete(self, path):
        self.runs[path].stop()
        del self.resources[path], self.runs[path]
        return self.long_operation()

    def page(self, request, items):
        start = int(request.query.get("skip", 0))
        end = start + min(self.page_size, int(request.query.get("maxresults", self.page_size)))
        page = {"value": items[start:end]}
        if end < len(items):
            page["nextLink"] = f"{self.url}{request.raw_path}?{urllib.parse.urlencode({**request.query, 'skip': end})}"
        return Reply(200, page)

    def long_operation(self):
        path = f"/operations/{next(self.numbers)}"
        self.operations[path] = itertools.chain(["InProgress"], itertools.repeat("Succeeded"))
        return Reply(
            202, headers={"Azure-AsyncOperation": self.url + path, "Location": self.url + "/wrong", "Retry-After": 0}
        )

    def log_link(self, job, name):
        return f"{self.url}/logs/{name}?job={job}&sig=made-up"

    def other(self, request):
        return Reply(404)
