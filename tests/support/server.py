"""The HTTP plumbing that stand-ins and proxies share."""

import contextlib
import dataclasses
import http.server
import json
import select
import socket
import threading
import traceback
import urllib.parse

from support.cli import TIMEOUT


@dataclasses.dataclass
class Request:
    method: str
    target: str
    headers: dict
    body: bytes

    @property
    def raw_path(self):
        return self.target.partition("?")[0]

    @property
    def path(self):
        return urllib.parse.unquote(self.raw_path)

    @property
    def query(self):
        return dict(urllib.parse.parse_qsl(self.target.partition("?")[2], keep_blank_values=True))

    def json(self):
        return json.loads(self.body)


class Reply(Exception):
    """Returned, or raised from deep inside. A body may be bytes, JSON data, or a generator of bytes."""

    def __init__(self, status=200, body=b"", headers=None, cut_after=None):
        self.status, self.body, self.headers, self.cut_after = status, body, headers or {}, cut_after


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def respond(self):
        length = int(self.headers.get("content-length", 0))
        request = Request(
            self.command,
            self.path,
            {name.lower(): value for name, value in self.headers.items()},
            self.rfile.read(length),
        )
        reply = self.server.owner.serve(request) if len(request.body) == length else None
        self.close_connection = reply is None or reply.cut_after is not None
        if reply is None:
            return
        body, headers = reply.body, dict(reply.headers)
        if isinstance(body, (dict, list)):
            body = json.dumps(body).encode()
            headers.setdefault("Content-Type", "application/json")
        headers.setdefault(
            *(("Content-Length", len(body)) if isinstance(body, bytes) else ("Transfer-Encoding", "chunked"))
        )
        self.send_response(reply.status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        if isinstance(body, bytes):
            self.wfile.write(body[: reply.cut_after])
            return
        for piece in body:
            self.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self.wfile.write(b"0\r\n\r\n")

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def do_CONNECT(self):
        self.server.owner.tunnel(self)


class Listener(http.server.ThreadingHTTPServer):
    request_queue_size = 256


class Server:
    """Serves `handle` while in a `with` block. None as a reply cuts the connection."""

    def __init__(self, host="127.0.0.1", tls=None):
        self.listener = Listener((host, 0), Handler)
        self.listener.owner = self
        if tls:
            self.listener.socket = tls.wrap_socket(
                self.listener.socket, server_side=True, do_handshake_on_connect=False
            )
        self.url = f"{'https' if tls else 'http'}://{host}:{self.listener.server_port}"
        self.requests = []
        self.bugs = []
        # Takes the place of `handle`, which it may call.
        self.fault = None

    def __enter__(self):
        threading.Thread(target=self.listener.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.listener.shutdown()
        self.listener.server_close()
        assert not self.bugs, self.bugs[0]

    def serve(self, request):
        self.requests.append(dataclasses.replace(request, body=request.body[:100_000]))
        try:
            return (self.fault or self.handle)(request)
        except Reply as reply:
            return reply
        except Exception:
            self.bugs.append(traceback.format_exc())
            return Reply(400, b"the stand-in failed")

    def handle(self, request):
        return Reply(404)


class Tunnel(Server):
    """An HTTP proxy that only connects, and notes where to."""

    def __init__(self):
        super().__init__()
        self.targets = []

    def tunnel(self, handler):
        self.targets.append(handler.path)
        host, port = handler.path.split(":")
        with socket.create_connection((host, int(port)), TIMEOUT) as far:
            handler.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            other = {far: handler.connection, handler.connection: far}
            while ready := select.select(list(other), [], [], TIMEOUT)[0]:
                data = ready[0].recv(65536)
                if not data:
                    break
                other[ready[0]].sendall(data)
        handler.close_connection = True
