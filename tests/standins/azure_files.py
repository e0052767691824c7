"""A strict stand-in for Azure Files. Each share is a folder, so that jobs can mount it."""

import base64
import hashlib
import hmac
import os
import re
import urllib.parse
import zlib
from xml.sax.saxutils import escape

from support.server import Reply, Server

ACCOUNT = "acct"
KEY = base64.b64encode(b"k" * 32).decode()
SIGNED = "content-encoding content-language content-length content-md5 content-type date if-modified-since if-match if-none-match if-unmodified-since range"
SMB_HEADERS = {f"x-ms-file-{name}" for name in ("permission", "attributes", "creation-time", "last-write-time")}


def sign(text):
    return base64.b64encode(hmac.digest(base64.b64decode(KEY), text.encode(), "sha256")).decode()


def shared_key(method, target, headers):
    path, _, query = target.partition("?")
    lines = [
        method,
        *(
            "" if (name, headers.get(name)) == ("content-length", "0") else headers.get(name, "")
            for name in SIGNED.split()
        ),
    ]
    lines += [f"{name}:{value}" for name, value in sorted(headers.items()) if name.startswith("x-ms-")]
    lines += [
        f"/{ACCOUNT}{path}",
        *(f"{name.lower()}:{value}" for name, value in sorted(urllib.parse.parse_qsl(query, keep_blank_values=True))),
    ]
    return f"SharedKey {ACCOUNT}:{sign(chr(10).join(lines))}"


def require(condition, status, code):
    if not condition:
        raise Reply(
            status, f"<Error><Code>{code}</Code><Message>refused</Message></Error>".encode(), {"x-ms-error-code": code}
        )


def ranged(data, wanted, headers=None):
    if not wanted:
        return Reply(200, data, headers)
    first, last = re.fullmatch(r"bytes=(\d+)-(\d*)", wanted).groups()
    require(int(first) < len(data), 416, "InvalidRange")
    return Reply(206, data[int(first) : int(last) + 1 if last else None], headers)


class AzureFiles(Server):
    page_size = 5000

    def __init__(self, root, tokens=None, **options):
        super().__init__(**options)
        self.root, self.tokens = root, tokens
        self.md5 = {}
        (root / "share").mkdir(parents=True)
        self.env = {
            "AZURE_STORAGE_CONNECTION_STRING": f"AccountName={ACCOUNT};AccountKey={KEY};FileEndpoint={self.url}"
        }

    def authenticate(self, request):
        query, headers = request.query, request.headers
        if "sig" in query:
            # https://learn.microsoft.com/rest/api/storageservices/create-service-sas
            resource = "/" + request.path.split("/")[1] if query["sr"] == "s" else request.path
            text = f"{query['sp']}\n\n{query['se']}\n/file/{ACCOUNT}{resource}\n\n\n\n{query['sv']}" + "\n" * 5
            require(query["sig"] == sign(text), 403, "AuthenticationFailed")
            needed = "l" if query.get("comp") == "list" else {"PUT": "w", "DELETE": "d"}.get(request.method, "r")
            require(needed in query["sp"], 403, "AuthorizationPermissionMismatch")
        elif headers.get("authorization", "").startswith("Bearer"):
            require(self.tokens.grants(request, "https://storage.azure.com"), 401, "InvalidAuthenticationInfo")
            # https://learn.microsoft.com/azure/storage/files/authorize-oauth-rest
            first_version = "2024-11-04" if query.get("restype") == "share" else "2022-11-02"
            require(headers["x-ms-version"] >= first_version, 403, "AuthenticationFailed")
            require(headers.get("x-ms-file-request-intent") == "backup", 400, "MissingRequiredHeader")
        else:
            require(
                "x-ms-version" in headers
                and headers.get("authorization") == shared_key(request.method, request.target, headers),
                403,
                "AuthenticationFailed",
            )

    def handle(self, request):
        self.authenticate(request)
        query, path = request.query, self.root / request.path.lstrip("/")
        require(not re.search(r'["\\:|<>*?]|\.\./', request.path), 400, "InvalidResourceName")
        if query.get("restype") == "share":
            require(not path.exists(), 409, "ShareAlreadyExists")
            path.mkdir()
            return Reply(201)
        require((self.root / request.path.split("/")[1]).is_dir(), 404, "ShareNotFound")
        require(path.parent.is_dir(), 404, "ParentNotFound")
        if query.get("comp") == "list":
            return self.list(path, int(query.get("marker", 0)))
        if request.method == "PUT":
            return self.put(request, path)
        if query.get("restype") == "directory":
            require(path.is_dir(), 404, "ResourceNotFound")
            return Reply(200)
        require(path.is_file(), 404, "ResourceNotFound")
        if request.method == "DELETE":
            path.unlink()
            return Reply(202)
        data = path.read_bytes()
        headers = {"ETag": f'"0x{zlib.crc32(data):X}"'}
        if path in self.md5 and request.method == "HEAD":
            headers["Content-MD5"] = self.md5[path]
        return ranged(data, request.headers.get("x-ms-range") or request.headers.get("range"), headers)

    def list(self, folder, start):
        require(folder.is_dir(), 404, "ResourceNotFound")
        items = sorted(os.scandir(folder), key=lambda item: item.name)
        entries = "".join(
            f"<Directory><Name>{escape(item.name)}</Name></Directory>"
            if item.is_dir()
            else f"<File><Name>{escape(item.name)}</Name><Properties><Content-Length>{item.stat().st_size}</Content-Length></Properties></File>"
            for item in items[start : start + self.page_size]
        )
        marker = start + self.page_size if start + self.page_size < len(items) else ""
        return Reply(
            200,
            f"<EnumerationResults><Entries>{entries}</Entries><NextMarker>{marker}</NextMarker></EnumerationResults>".encode(),
        )

    def put(self, request, path):
        headers, operation = request.headers, request.query.get("comp")
        require(operation in ("range", "rename") or set(headers) >= SMB_HEADERS, 400, "MissingRequiredHeader")
        if request.query.get("restype") == "directory":
            require(not path.exists(), 409, "ResourceAlreadyExists")
            path.mkdir(exist_ok=True)
        elif operation is None:
            require(headers.get("x-ms-type") == "file" and not request.body, 400, "InvalidHeaderValue")
            path.write_bytes(bytes(int(headers["x-ms-content-length"])))
            self.md5.pop(path, None)
        elif operation == "rename":
            source = self.root / urllib.parse.unquote(
                urllib.parse.urlsplit(headers["x-ms-file-rename-source"]).path
            ).lstrip("/")
            require(source.is_file(), 404, "ResourceNotFound")
            require(
                headers.get("x-ms-file-rename-replace-if-exists") == "true" or not path.exists(),
                409,
                "ResourceAlreadyExists",
            )
            source.rename(path)
            self.md5[path] = self.md5.pop(source, "")
        elif operation == "properties":
            require(path.is_file(), 404, "ResourceNotFound")
            self.md5[path] = headers["x-ms-content-md5"]
        else:
            first, last = map(int, headers["x-ms-range"].removeprefix("bytes=").split("-"))
            require(path.is_file(), 404, "ResourceNotFound")
            require(len(request.body) <= 4 << 20, 413, "RequestBodyTooLarge")
            require(
                headers["x-ms-write"] == "update"
                and last - first + 1 == len(request.body)
                and last < path.stat().st_size,
                416,
                "InvalidRange",
            )
            md5 = base64.b64encode(hashlib.md5(request.body).digest()).decode()
            require(headers.get("content-md5", md5) == md5, 400, "Md5Mismatch")
            with path.open("r+b") as file:
                file.seek(first)
                file.write(request.body)
        return Reply(201)
