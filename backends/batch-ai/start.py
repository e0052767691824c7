"""Gives one Batch AI process its place in a train job. It runs under Python 2 and 3.

    start.py TASK WORKERS [NAME=VALUE]... [LAUNCHER OPTION]... -- PROGRAM...

TASK is worker or ps under the TensorFlow toolkit, rank under PyTorch's, and alone otherwise. How the service splits
and unquotes a command line is not documented, so each word is percent-encoded, with a lone % for an empty one.
"""

import os
import re
import socket
import sys
import time


def decode(word):
    # type: (str) -> bytes
    raw = getattr(os, "fsencode", lambda text: text)(word)  # type: bytes
    return (
        b""
        if raw == b"%"
        else re.sub(b"%([0-9A-F]{2})", lambda match: bytes(bytearray([int(match.group(1), 16)])), raw)
    )


def first_host(rank):
    # type: (int) -> str
    """The PyTorch toolkit names no host, so rank 0 leaves its address in the folder that all nodes share."""
    path = os.path.join(os.environ["AZ_BATCHAI_SHARED_JOB_TEMP"], "train-first-host")
    if rank == 0:
        with open(path + ".new", "w") as file:
            file.write(socket.gethostbyname(socket.gethostname()))
        os.rename(path + ".new", path)
    while not os.path.exists(path):
        time.sleep(0.2)
    with open(path) as file:
        return file.read()


def place(task, workers):
    # type: (str, int) -> tuple[int, list[str]]
    """The rank, and the hosts in rank order. Evaluators are the last of the service's workers."""
    index = int(os.environ.get("AZ_BATCHAI_TASK_INDEX", "0"))
    if task == "rank":
        return index, [first_host(index) + ":2222"]
    hosts = os.environ.get("AZ_BATCHAI_WORKER_HOSTS", "")
    if task == "alone" or not hosts:
        return 0, ["127.0.0.1:2222"]
    servers = [host for host in os.environ.get("AZ_BATCHAI_PS_HOSTS", "").split(",") if host]
    rank = workers + index if task == "ps" else index if index < workers else index + len(servers)
    return rank, hosts.split(",")[:workers] + servers


def main():
    # type: () -> None
    rank, hosts = place(sys.argv[1], int(sys.argv[2]))
    words = [decode(word) for word in sys.argv[3:]]
    options = next(at for at, word in enumerate(words) if word.startswith(b"--"))
    launcher = os.path.join(os.path.dirname(os.path.abspath(__file__)), "launcher.sh")
    temp = os.environ.get("AZ_BATCHAI_JOB_TEMP", "/tmp")
    own = ["/bin/sh", launcher, "--rank", str(rank), "--hosts", ",".join(hosts)]
    os.environ.setdefault("TMPDIR", temp)
    os.dup2(1, 2)  # one file keeps a replica's lines in order
    os.execvp("env", [b"env"] + words[:options] + [word.encode() for word in own] + words[options:])


if __name__ == "__main__":
    main()
