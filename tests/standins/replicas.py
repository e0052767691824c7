"""Really runs the processes of a job, for the stand-ins of services."""

import contextlib
import os
import secrets
import signal
import subprocess
import threading
import time
from datetime import datetime, timezone

from support.cli import TIMEOUT, eventually

# Jobs of different tests use the same host names and ports at once, so each process gets a loopback address of its own.
SITE_CUSTOMIZE = """
import json, os, socket
hosts, own = json.loads(os.environ["STAND_IN_HOSTS"]), os.environ["STAND_IN_ADDRESS"]
look_up, bind = socket.getaddrinfo, socket.socket.bind
socket.getaddrinfo = lambda host, *rest, **options: look_up(hosts.get(host, host), *rest, **options)
socket.gethostbyname = lambda host: own
socket.socket.bind = lambda self, address: bind(self, (own, address[1]))
"""


def stamp(seconds=None):
    return datetime.fromtimestamp(seconds or time.time(), timezone.utc).strftime("%Y-%m-%dT%H:%M:%S.%fZ")


def addresses(count):
    network = f"127.{1 + secrets.randbelow(250)}.{secrets.randbelow(250)}"
    return [f"{network}.{n + 1}" for n in range(count)]


class Run:
    """`judge` takes the exit codes so far, by name, and returns the job's exit code once it has one."""

    def __init__(self, folder, path, judge):
        self.folder, self.judge = folder, judge
        (folder / "site").mkdir(parents=True)
        (folder / "site/sitecustomize.py").write_text(SITE_CUSTOMIZE)
        self.env = {
            "PATH": path,
            "HOME": str(folder),
            "TMPDIR": str(folder),
            "PIP_NO_INDEX": "1",
            "PYTHONPATH": str(folder / "site"),
            "STAND_IN_HOSTS": "{}",
        }
        self.processes, self.codes = {}, {}
        # Time, process name, text.
        self.lines = []
        self.created, self.ended = time.time(), None
        self.code, self.stopped = None, False
        self.readers = []

    def start(self, name, command, env, address, cwd=None):
        env = {**self.env, "STAND_IN_ADDRESS": address, **env}
        process = subprocess.Popen(
            command,
            env=env,
            cwd=cwd or self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.processes[name] = process
        self.readers.append(
            threading.Thread(target=lambda: [self.lines.append((time.time(), name, line)) for line in process.stdout])
        )
        self.readers[-1].start()
        return process

    def supervise(self):
        threading.Thread(target=self.wait, daemon=True).start()

    def wait(self):
        while self.code is None and not self.stopped:
            time.sleep(0.05)
            self.codes.update(
                {name: process.returncode for name, process in self.processes.items() if process.poll() is not None}
            )
            self.code = self.judge(self.codes)
        for process in self.processes.values():
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        for reader in self.readers:
            reader.join(TIMEOUT)
        self.ended = time.time()

    def stop(self):
        self.stopped = self.code is None
        eventually(lambda: self.ended)

    def state(self, running, succeeded, failed, stopped):
        return running if not self.ended else stopped if self.code is None else failed if self.code else succeeded

    def output(self, name):
        return b"".join(text for _, owner, text in self.lines if owner == name)


def ends_with(*names):
    """Any failure ends the job, and so does the success of all of `names`."""
    return lambda codes: next(filter(None, codes.values()), 0 if all(name in codes for name in names) else None)
