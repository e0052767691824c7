"""A running job for exec, port-forward and top to reach, and ways to reach it."""

import concurrent.futures
import re
import socket

from support.cli import TIMEOUT, eventually, printed

CONTEXT = "import json, os; print('CONTEXT', json.dumps({'cwd': os.getcwd(), **os.environ}), flush=True)"
IDLE = f"{CONTEXT}\nimport time; time.sleep(1000)"
# Echoes what it is sent on each connection, and exits with 1 when that is "crash".
ECHO_SERVER = """
import os, socketserver, sys
class Echo(socketserver.BaseRequestHandler):
    def handle(self):
        while data := self.request.recv(65536):
            if data == b"crash":
                os._exit(1)
            self.request.sendall(data)
class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    request_queue_size = 64
server = Server(("127.0.0.1", int(sys.argv[1])), Echo)
print("listening", flush=True)
server.serve_forever()
"""


def start(train, program, *flags, ready="CONTEXT", replicas=1, **options):
    """Submits the job j, and returns its log once each replica has printed `ready`."""
    train.write("src/main.py", program)
    shape = [f"--nodes={replicas}", "--framework=pytorch", "--grace-period=1"]
    train("submit", "j", "--script=src/main.py", *shape, *flags, **options)
    return until_logged(train, ready, replicas)


def until_logged(train, text, count=1):
    log = eventually(lambda: (log := train("logs", "j").stdout).count(text) >= count and log, TIMEOUT)
    eventually(lambda: train.state("j") == "RUNNING")
    return log


def context_in(train, *flags):
    return printed(train("exec", "j", *flags, "--", "python3", "-c", CONTEXT).stdout, "CONTEXT")[0]


def without_shell_variables(context):
    return {name: value for name, value in context.items() if not re.match("(_|SHLVL|OLDPWD)$|SLURM|TRAIN_TASK", name)}


def forward(train, *ports):
    """The process, and the local ports that it prints."""
    process = train.start("port-forward", "j", *ports)
    lines = [process.stdout.readline() for _ in ports]
    assert all(lines), process.stderr.read()
    return process, [int(re.search(r"127\.0\.0\.1:(\d+)", line)[1]) for line in lines]


def echo(port, data, host="127.0.0.1"):
    """As much of `data` as comes back."""
    with socket.create_connection((host, port), TIMEOUT) as client, concurrent.futures.ThreadPoolExecutor(1) as sender:
        sender.submit(client.sendall, data)
        try:
            return client.makefile("rb").read(len(data))
        except ConnectionResetError:
            return b""
