"""A strict stand-in for Cloud Storage's JSON API, with one bucket."""

import base64
import hashlib
import itertools
import json
import re
import urllib.parse

from standins.azure_files import ranged
from standins.tokens import verify_rs256
from support.server import Reply, Server

CHUNK = 256 << 10


def require(condition, status, message):
    if not condition:
        raise Reply(status, {"error": {"code": status, "message": message}})


def md5_of(data):
    return base64.b64encode(hashlib.md5(data).digest()).decode()


class Gcs(Server):
    page_size = 1000

    def __init__(self, tokens, folder=None, **options):
        """With `folder`, objects also appear there, as a mounted bucket shows them."""
        super().__init__(**options)
        self.tokens, self.folder = tokens, folder
        self.objects, self.sessions = {}, {}
        self.numbers = itertools.count(1)

    def store(self, name, data, md5=None):
        require(md5 in (None, md5_of(data)), 400, "Provided MD5 hash doesn't match calculated MD5 hash")
        self.objects[name] = (
            data,
            {"name": name, "size": str(len(data)), "md5Hash": md5_of(data), "generation": str(next(self.numbers))},
        )
        if self.folder:
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)
        return Reply(200, self.objects[name][1])

    def signed_read(self, request):
        query = request.query
        signature = bytes.fromhex(query.pop("X-Goog-Signature"))
        canonical = [
            "GET",
            request.raw_path,
            urllib.parse.urlencode(sorted(query.items()), quote_via=urllib.parse.quote),
            f"host:{request.headers['host']}\n",
            "host",
            "UNSIGNED-PAYLOAD",
        ]
        scope = query["X-Goog-Credential"].split("/", 1)[1]
        verify_rs256(
            signature,
            "\n".join(
                [
                    "GOOG4-RSA-SHA256",
                    query["X-Goog-Date"],
                    scope,
                    hashlib.sha256("\n".join(canonical).encode()).hexdigest(),
                ]
            ),
        )
        return Reply(200, self.objects[request.path.removeprefix("/bucket/")][0])

    def handle(self, request):
        query = request.query
        if "X-Goog-Signature" in query:
            return self.signed_read(request)
        require(self.tokens.grants(request, "google"), 401, "Invalid Credentials")
        if "upload_id" in query:
            return self.resume(request, *self.sessions[query["upload_id"]])
        match = re.fullmatch(r"(/upload)?/storage/v1/b/bucket/o(?:/([^/]+))?", request.raw_path)
        require(match, 404, "The specified bucket does not exist.")
        if match[1]:
            return self.upload(request)
        if not match[2]:
            return self.list(query)
        data, facts = self.objects.get(urllib.parse.unquote(match[2]), (None, {}))
        require(facts and query.get("generation") in (None, facts["generation"]), 404, "No such object")
        return ranged(data, request.headers.get("range")) if query.get("alt") == "media" else Reply(200, facts)

    def list(self, query):
        prefix, start = query.get("prefix", ""), int(query.get("pageToken", 0))
        names = [name for name in self.objects if name.startswith(prefix)]
        if "delimiter" in query:
            names = [prefix + "".join(name[len(prefix) :].partition("/")[:2]) for name in names]
        names = sorted(set(names))
        end = start + self.page_size
        page = names[start:end]
        prefixes = [name for name in page if "delimiter" in query and name[len(prefix) :].endswith("/")]
        reply = {"items": [self.objects[name][1] for name in page if name not in prefixes], "prefixes": prefixes}
        return Reply(200, {**reply, **({"nextPageToken": str(end)} if end < len(names) else {})})

    def upload(self, request):
        if request.query["uploadType"] == "resumable":
            number = str(next(self.numbers))
            self.sessions[number] = (request.query["name"], bytearray())
            return Reply(200, headers={"Location": f"{self.url}/upload?upload_id={number}"})
        boundary = request.headers["content-type"].removeprefix("multipart/related; boundary=").encode()
        _, facts, data, end = (b"\r\n" + request.body).split(b"\r\n--" + boundary)
        require(end.strip() == b"--", 400, "Malformed multipart body")
        facts = json.loads(facts.split(b"\r\n\r\n", 1)[1])
        return self.store(facts["name"], data.split(b"\r\n\r\n", 1)[1], facts.get("md5Hash"))

    def resume(self, request, name, data):
        first, last, total = map(
            int, re.fullmatch(r"bytes (\d+)-(\d+)/(\d+)", request.headers["content-range"]).groups()
        )
        require(
            first <= len(data)
            and last - first + 1 == len(request.body)
            and (last + 1 == total or len(request.body) % CHUNK == 0),
            400,
            "Invalid range",
        )
        # The real service too may keep only a part of what it was sent.
        data[first:] = request.body[: 20 * CHUNK]
        if len(data) < total:
            return Reply(308, headers={"Range": f"bytes=0-{len(data) - 1}"})
        return self.store(name, bytes(data), request.headers["x-goog-hash"].removeprefix("md5="))
