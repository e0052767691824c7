# Does what `curl --silent --show-error --fail-early --config -` does, for the requests that requests.awk writes.
#
# It runs under Python 2 and 3. All text is bytes, since a file's name may be in any encoding.
# ruff: noqa: E402, SIM115, UP031, UP036

import sys

# The working directory may have a module that is named like one of these.
sys.path = [folder for folder in sys.path if folder]

import binascii
import os
import re
import ssl

if sys.version_info[0] >= 3:
    import urllib.request as urllib

    stdin, stdout = sys.stdin.buffer, sys.stdout.buffer
else:
    import urllib2 as urllib

    stdin, stdout = sys.stdin, sys.stdout

MYPY = False
if MYPY:
    from typing import Any

    Options = dict[bytes, list[bytes]]

CHUNK_BYTES = 256 * 1024


def unescape(text):
    # type: (bytes) -> bytes
    return re.sub(b"\\\\(.)", lambda match: {b"n": b"\n", b"r": b"\r"}.get(match.group(1), match.group(1)), text)


def native(text):
    # type: (bytes) -> str
    return str(text.decode("ascii"))


class Body:
    # A file between two strings. If the file is overwritten meanwhile, the request is broken off, and stores nothing.

    def __init__(self, path, head=b"", tail=b""):
        # type: (bytes, bytes, bytes) -> None
        self.file = open(path, "rb")
        self.before = os.fstat(self.file.fileno())
        self.left = self.before.st_size
        self.head, self.tail = head, tail

    def __len__(self):
        # type: () -> int
        return len(self.head) + self.left + len(self.tail)

    def read(self, _):
        # type: (int) -> bytes
        data = self.file.read(min(CHUNK_BYTES, self.left))
        now = os.fstat(self.file.fileno())
        is_overwritten = now.st_mtime != self.before.st_mtime and now.st_size <= self.before.st_size
        if is_overwritten or (self.left and not data):
            sys.exit("a file changed while it was being copied")
        self.left -= len(data)
        data, self.head = self.head + data, b""
        if not self.left:
            data, self.tail = data + self.tail, b""
        return data


def form_body(options, headers):
    # type: (Options, dict[str, str]) -> Body
    boundary = binascii.hexlify(os.urandom(16))
    headers["Content-Type"] = "multipart/form-data; boundary=" + native(boundary)
    start = b"--" + boundary + b'\r\nContent-Disposition: form-data; name="'
    head = b""
    for field in options[b"form-string"]:
        name, value = field.split(b"=", 1)
        head += start + name + b'"\r\n\r\n' + value + b"\r\n"
    path, file_name = options[b"form"][0][len('file=@"') :].rsplit(b'";', 1)
    head += start + b'file"; ' + file_name + b"\r\nContent-Type: application/octet-stream\r\n\r\n"
    return Body(unescape(path), head, b"\r\n--" + boundary + b"--\r\n")


def save(response, path):
    # type: (Any, bytes) -> None
    try:
        os.makedirs(os.path.dirname(path))
    except OSError:
        if not os.path.isdir(os.path.dirname(path)):
            raise
    with open(path, "ab" if response.code == 206 else "wb") as file:
        for chunk in iter(lambda: response.read(CHUNK_BYTES), b""):
            file.write(chunk)


def send(opener, options):
    # type: (urllib.OpenerDirector, Options) -> None
    headers = dict(native(header).split(": ", 1) for header in options.get(b"header", []))
    output = options.get(b"output", [b""])[0]
    body = options.get(b"data-binary", [None])[0]  # type: Any
    if b"form" in options:
        body = form_body(options, headers)
    if b"upload-file" in options:
        body = Body(options[b"upload-file"][0])
        headers["Content-Type"] = "application/octet-stream"
    if body is not None:
        headers["Content-Length"] = str(len(body))
    if b"continue-at" in options and os.path.exists(output):
        headers["Range"] = "bytes=%d-" % os.path.getsize(output)

    request = urllib.Request(native(options[b"url"][0]), body, headers)
    if b"request" in options:
        request.get_method = lambda: native(options[b"request"][0])  # type: ignore[method-assign]
    response = opener.open(request, timeout=int(options[b"speed-time"][0]))
    if output and response.code < 300:
        save(response, output)
    else:
        stdout.write(response.read(CHUNK_BYTES))
    response.close()
    stdout.write(options[b"write-out"][0].replace(b"%{http_code}", str(response.code).encode()))
    if b"fail" in options and response.code >= 400:
        sys.exit(1)


def main():
    # type: () -> None
    # With only these handlers, no redirect is followed and no status is an exception.
    opener = urllib.OpenerDirector()
    opener.add_handler(urllib.ProxyHandler())
    opener.add_handler(urllib.HTTPHandler())
    requests = stdin.read()
    if b'url = "https:' in requests:
        opener.add_handler(urllib.HTTPSHandler(context=ssl.create_default_context()))

    for request in filter(None, requests.split(b"\nnext\n")):
        options = {}  # type: Options
        for line in request.split(b"\n"):
            name, _, value = line.partition(b" = ")
            options.setdefault(name, []).append(unescape(value[1:-1]))
        send(opener, options)


try:
    main()
except Exception as error:
    sys.exit(str(getattr(error, "reason", error)))
