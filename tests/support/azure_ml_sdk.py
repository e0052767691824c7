"""Prints the request bodies that Microsoft's SDK builds for the job files that are named as arguments.

With --schema it prints the keys that such a file may have instead.

It sends nothing. It is a program of its own because the SDK needs pydash on its path, and is slow to import.
"""

import json
import sys

from azure.ai.ml import load_job
from azure.ai.ml._schema.job.command_job import CommandJobSchema
from azure.ai.ml._utils._storage_utils import AzureMLDatastorePathUri


def request_body(path):
    job = load_job(path)._to_job()
    for data in [*job.inputs.values(), *job.outputs.values()]:
        # Raises for a URI that the SDK could not download from.
        AzureMLDatastorePathUri(data.path)
    return job._to_rest_object().serialize()


def as_json_schema(schema):
    def describe(field):
        if hasattr(field, "nested"):
            return as_json_schema(field.nested)
        return {"type": {"Integer": "integer", "Dict": "object"}.get(type(field).__name__, "string")}

    written = {key: field for key, field in schema._declared_fields.items() if not field.dump_only}
    return {"properties": {key: describe(field) for key, field in written.items()}}


if __name__ == "__main__":
    if sys.argv[1:] == ["--schema"]:
        print(json.dumps(as_json_schema(CommandJobSchema)))
    else:
        print(json.dumps([request_body(path) for path in sys.argv[1:]]))
