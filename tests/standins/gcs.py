"""A strict stand-in for Cloud Storage's JSON API, and its XML API's signed requests, with one bucket."""

import base64
import datetime
import hashlib
import itertools
import json
import re
import urllib.parse

from cryptography.exceptions import InvalidSignature

from standins.azure_files import ranged
from standins.tokens import verify_rs256
from support.server import Reply, Server

CHUNK = 256 << 10


def require(condition, status, message):
    if not condition:
        raise Reply(status, {"error": {"code": status, "message": message}})


def md5_of(data):
    return base64.b64encode(hashlib.md5(data).digest()).decode()


def require_in_xml(condition, status, code):
    if not condition:
        raise Reply(status, f"<Error><Code>{code}</Code><Message>refused</Message></Error>".encode())


def require_signature(signature, text):
    try:
        verify_rs256(bytes.fromhex(signature), text)
    except (InvalidSignature, ValueError):
        require_in_xml(False, 403, "SignatureDoesNotMatch")


def require_valid_now(signed_at, expiry):
    """No V4 signature lasts more than seven days."""
    require_in_xml(expiry - signed_at <= datetime.timedelta(days=7), 400, "InvalidArgument")
    require_in_xml(datetime.datetime.now(datetime.UTC) < expiry, 400, "ExpiredToken")


def form_parts(request):
    """The name, file name and content of each part of a multipart/form-data body."""
    match = re.fullmatch(r'multipart/form-data; *boundary="?([^"]+)"?', request.headers.get("content-type", ""))
    require_in_xml(match, 400, "InvalidArgument")
    _, *parts, end = (b"\r\n" + request.body).split(b"\r\n--" + match[1].encode())
    require_in_xml(parts and end.strip() == b"--", 400, "InvalidArgument")
    for part in parts:
        head, content = part.split(b"\r\n\r\n", 1)
        names = dict(re.findall(r'\b(name|filename)="([^"]*)"', head.decode()))
        yield names["name"].lower(), names.get("filename", ""), content


def check_conditions(conditions, form, size):
    """Each condition must hold, and each field but the signature, the policy and the file must have one."""
    covered = {"x-goog-signature", "policy"}
    for condition in conditions:
        if isinstance(condition, dict):
            ((name, value),) = condition.items()
            condition = ["eq", "$" + name, value]
        operator, first, second = condition
        if operator == "content-length-range":
            require_in_xml(first <= size <= second, 400, "InvalidPolicyDocument")
            continue
        name = first.removeprefix("$").lower()
        value = form.get(name, "")
        holds = value.startswith(second) if operator == "starts-with" else operator == "eq" and value == second
        require_in_xml(holds, 400, "InvalidPolicyDocument")
        covered.add(name)
    require_in_xml(set(form) <= covered, 400, "InvalidPolicyDocument")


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
        signature = query.pop("X-Goog-Signature")
        canonical = [
            request.method,
            request.raw_path,
            urllib.parse.urlencode(sorted(query.items()), quote_via=urllib.parse.quote),
            f"host:{request.headers['host']}\n",
            "host",
            "UNSIGNED-PAYLOAD",
        ]
        scope = query["X-Goog-Credential"].split("/", 1)[1]
        require_signature(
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
        signed_at = datetime.datetime.fromisoformat(query["X-Goog-Date"])
        require_valid_now(signed_at, signed_at + datetime.timedelta(seconds=int(query["X-Goog-Expires"])))
        name = request.path.removeprefix("/bucket/")
        require_in_xml(name in self.objects, 404, "NoSuchKey")
        return ranged(self.objects[name][0], request.headers.get("range"))

    def post_form(self, request):
        """https://cloud.google.com/storage/docs/xml-api/post-object-forms"""
        *fields, (last, file_name, data) = form_parts(request)
        form = {name: content.decode() for name, _, content in fields}
        require_in_xml(last == "file" and "key" in form, 400, "InvalidArgument")
        require_in_xml({"policy", "x-goog-credential", "x-goog-date"} <= set(form), 403, "AccessDenied")
        require_in_xml(form.get("x-goog-algorithm") == "GOOG4-RSA-SHA256", 400, "InvalidArgument")
        require_signature(form.get("x-goog-signature", ""), form["policy"])

        policy = json.loads(base64.b64decode(form["policy"]))
        require_valid_now(*map(datetime.datetime.fromisoformat, (form["x-goog-date"], policy["expiration"])))
        form["key"] = form["key"].replace("${filename}", file_name)
        require_in_xml(form.setdefault("bucket", "bucket") == "bucket", 400, "InvalidArgument")
        check_conditions(policy["conditions"], form, len(data))
        require_in_xml(not re.search("[\r\n]", form["key"]), 400, "InvalidArgument")
        self.store(form["key"], data)
        return Reply(204)

    def handle(self, request):
        query = request.query
        if "X-Goog-Signature" in query:
            return self.signed_read(request)
        if request.method == "POST" and request.path.rstrip("/") == "/bucket":
            return self.post_form(request)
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
