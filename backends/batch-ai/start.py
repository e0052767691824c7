# Finds one Batch AI process's rank in a train job, and becomes its launcher. It runs under Python 2 and 3.
#
#   start.py TASK WORKERS [NAME=VALUE]... [LAUNCHER OPTION]... -- PROGRAM...
#
# TASK is "worker" or "ps" under the TensorFlow toolkit, "rank" under PyTorch's, and "alone" for a single replica.
# WORKERS counts the chief and the workers. The service does not document how it splits and unquotes a command line,
# so each later word is percent-encoded, with a lone % for an empty one.

import os
import re
import socket
import sys
import time

TENSORFLOW_PORT = 2222


def decode_escape(match):
    # type: (re.Match[bytes]) -> bytes
    # Python 2 has no bytes([n]).
    return bytes(bytearray([int(match.group(1), 16)]))


def decode_word(word):
    # type: (str) -> bytes
    if word == "%":
        return b""
    # Python 2's arguments are bytes already.
    raw = word if isinstance(word, bytes) else os.fsencode(word)
    return re.sub(b"%([0-9A-F]{2})", decode_escape, raw)


def with_port(host):
    # type: (str) -> str
    return host + ":" + str(TENSORFLOW_PORT)


# The PyTorch toolkit names no host, so rank 0 leaves its address in the folder that all nodes share.
def address_of_rank_zero(own_rank):
    # type: (int) -> str
    path = os.path.join(os.environ["AZ_BATCHAI_SHARED_JOB_TEMP"], "train-first-host")
    if own_rank == 0:
        # Renamed when complete, so that no rank reads half an address.
        with open(path + ".new", "w") as file:
            file.write(socket.gethostbyname(socket.gethostname()))
        os.rename(path + ".new", path)

    while not os.path.exists(path):
        time.sleep(0.2)
    with open(path) as file:
        return file.read()


def hosts_in(variable):
    # type: (str) -> list[str]
    return [host for host in os.environ.get(variable, "").split(",") if host]


# Returns the rank, and the hosts in rank order: workers, then parameter servers.
def find_rank_and_hosts(task, worker_count):
    # type: (str, int) -> tuple[int, list[str]]
    index = int(os.environ.get("AZ_BATCHAI_TASK_INDEX", "0"))
    if task == "rank":
        return index, [with_port(address_of_rank_zero(index))]

    workers = hosts_in("AZ_BATCHAI_WORKER_HOSTS")
    if task == "alone" or not workers:
        return 0, [with_port("127.0.0.1")]

    parameter_servers = hosts_in("AZ_BATCHAI_PS_HOSTS")
    hosts = workers[:worker_count] + parameter_servers
    if task == "ps":
        return worker_count + index, hosts
    if index < worker_count:
        return index, hosts
    # An evaluator is one of the service's last workers, but ranks after the parameter servers.
    return index + len(parameter_servers), hosts


def main():
    # type: () -> None
    rank, hosts = find_rank_and_hosts(task=sys.argv[1], worker_count=int(sys.argv[2]))
    script = os.path.join(os.path.dirname(os.path.abspath(__file__)), "launcher.sh")
    launcher = [word.encode() for word in ("/bin/sh", script, "--rank", str(rank), "--hosts", ",".join(hosts))]

    words = [decode_word(word) for word in sys.argv[3:]]
    first_option = next(position for position, word in enumerate(words) if word.startswith(b"--"))
    assignments = words[:first_option]
    options_and_program = words[first_option:]

    os.environ.setdefault("TMPDIR", os.environ.get("AZ_BATCHAI_JOB_TEMP", "/tmp"))
    # The service keeps stdout and stderr in two files. One keeps a replica's lines in order.
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    os.execvp("env", [b"env"] + assignments + launcher + options_and_program)


if __name__ == "__main__":
    main()
