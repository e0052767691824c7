# Runs the program, and copies the metrics that it writes to files into the log. core/metrics/log_reports.hpp has the
# form of those lines.
#
#   collect.py FOLDERS PROGRAM [ARGUMENT]...
#
# FOLDERS, one to a line, are searched for event files.

import base64
import contextlib
import os
import signal
import struct
import subprocess
import sys
import tempfile
import threading
import time

HYPERTUNE_VARIABLE = "CLOUD_ML_HP_METRIC_FILE"
HEADER_SIZE, FOOTER_SIZE, LARGEST_SCALAR_RECORD = 12, 4, 65536
# A pipe keeps a write of up to 4096 bytes in one piece.
BATCH_SIZE = 2000
END_OF_PIPE = b"end\n"


def emit(record: bytes) -> None:
    with contextlib.suppress(OSError):
        os.write(1, b"\x1dtrain-metrics: " + record + b"\n")


class HypertuneFile:
    """Each report writes the file anew, with up to a hundred earlier ones."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.seen = set(self.lines())

    def lines(self) -> "list[bytes]":
        if os.path.isfile(self.path):
            with contextlib.suppress(OSError), open(self.path, "rb") as file:
                return file.read().splitlines()
        return []

    def copy_line(self, line: bytes) -> None:
        if line.endswith(b"}") and line not in self.seen:
            self.seen.add(line)
            emit(b"hypertune " + line)

    def copy(self) -> None:
        for line in self.lines():
            self.copy_line(line)


class EventFiles:
    """What they hold at the start is an earlier run's."""

    def __init__(self, folders: "list[str]") -> None:
        self.folders = folders
        self.offsets = {path: os.path.getsize(path) for path, _ in self.find()}

    def find(self) -> "list[tuple[str, str]]":
        return [
            (os.path.join(folder, name), "" if folder == top else os.path.relpath(folder, top))
            for top in self.folders
            for folder, _, names in os.walk(top)
            for name in sorted(names)
            if ".tfevents." in name and os.path.isfile(os.path.join(folder, name))
        ]

    def copy(self) -> None:
        for path, folder in self.find():
            with contextlib.suppress(OSError):
                self.copy_file(path, os.fsencode(folder).replace(b"\n", b" "))

    def copy_file(self, path: str, folder: bytes) -> None:
        offset, size, batches = self.offsets.get(path, 0), os.path.getsize(path), [b""]
        with open(path, "rb") as file:
            while offset + HEADER_SIZE <= size:
                file.seek(offset)
                header = file.read(HEADER_SIZE).ljust(HEADER_SIZE)
                length = struct.unpack_from("<Q", header)[0]
                if offset + HEADER_SIZE + length + FOOTER_SIZE > size:
                    break
                offset += HEADER_SIZE + length + FOOTER_SIZE
                if length > LARGEST_SCALAR_RECORD:
                    continue
                if len(batches[-1]) + length > BATCH_SIZE:
                    batches.append(b"")
                batches[-1] += header + file.read(length + FOOTER_SIZE)
        self.offsets[path] = offset
        for batch in filter(None, batches):
            emit(b"events " + base64.b64encode(batch) + b" " + folder)


def poll(source: "HypertuneFile | EventFiles", interval: float, ended: threading.Event) -> None:
    while not ended.wait(interval):
        start = time.monotonic()
        source.copy()
        # A mounted bucket is slow to search.
        ended.wait(20 * (time.monotonic() - start))
    source.copy()


def read_pipe(pipe: int, reports: HypertuneFile) -> None:
    with open(pipe, "rb") as file:
        for line in iter(file.readline, END_OF_PIPE):
            reports.copy_line(line.rstrip())


def run(program: "list[str]") -> int:
    child = subprocess.Popen(program, close_fds=False)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
        signal.signal(number, lambda received, _: child.send_signal(received))
    code = child.wait()
    return code if code >= 0 else 128 - code


def main(scratch: str) -> int:
    # A pipe loses no report, however soon the next one follows. A file that the user or the service names stays a file.
    pipe_path = os.path.join(scratch, "output.metrics")
    os.mkfifo(pipe_path)
    pipe = os.open(pipe_path, os.O_RDWR)
    if os.environ.get(HYPERTUNE_VARIABLE, "/dev/stdout") == "/dev/stdout":
        os.environ[HYPERTUNE_VARIABLE] = pipe_path

    reports = HypertuneFile(os.environ[HYPERTUNE_VARIABLE])
    folders = [folder for folder in sys.argv[1].split("\n") if folder]
    ended = threading.Event()
    pollers = [
        threading.Thread(target=read_pipe, args=(pipe, reports)),
        threading.Thread(target=poll, args=(reports, 0.05, ended)),
        threading.Thread(target=poll, args=(EventFiles(folders), 1, ended)),
    ]
    for poller in pollers:
        poller.start()
    try:
        return run(sys.argv[2:])
    except OSError as error:
        print("train: cannot run", sys.argv[2] + ":", error.strerror, file=sys.stderr)
        return 127 if isinstance(error, FileNotFoundError) else 126
    finally:
        ended.set()
        os.write(pipe, b"\n" + END_OF_PIPE)
        for poller in pollers:
            poller.join()


with tempfile.TemporaryDirectory() as temporary:
    status = main(temporary)
sys.exit(status)
