"""`train cp` beside `kubectl cp`, onto a PVC and back.

A kubectl user needs a pod with the PVC too, so kubectl's side creates one, waits for it, and deletes it without
waiting, as train does. The time of `kubectl cp` alone, with that pod already running, is reported beside it.
"""

import json
import shutil
import statistics
import subprocess
import time

from support.claims import BUSYBOX_IMAGE, claim, pod_with_claim, write_large_file, write_small_files
from support.cli import eventually
from support.cluster import Namespace, kubeconfig

RUNS = 3


def timed(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def time_kubectl(space, words):
    """With and without its pod."""
    start = time.monotonic()
    space.kubectl("create", "-f-", stdin=json.dumps(pod_with_claim("copy")))
    space.kubectl("wait", "pod/copy", "--for=condition=Ready")
    alone = timed(lambda: space.kubectl("cp", *words))
    space.kubectl("delete", "pod/copy", "--wait=false")
    return time.monotonic() - start, alone


def compare_one_way(train, space, ours, theirs, target):
    """The median times of train, of kubectl with its pod, and of kubectl without."""

    def clear():
        eventually(lambda: not space.get("pods"))
        shutil.rmtree(target, ignore_errors=True)
        subprocess.run(["sync"], check=True)

    rows = []
    for _ in range(RUNS):
        clear()
        our_time = timed(lambda: train("cp", *ours))
        clear()
        rows.append((our_time, *time_kubectl(space, theirs)))
    return [statistics.median(column) for column in zip(*rows)]


def claim_copy(train):
    source, back = train.cwd / "in", train.cwd / "out"
    write_large_file(source / "large", 1024)
    write_small_files(source, 5000)
    # A file that was written in the last 35 seconds is read twice.
    time.sleep(36)
    with Namespace() as space, claim(space, train.cwd / "volume") as volume:
        train.env["KUBECONFIG"] = str(kubeconfig())
        train.use_target("--backend=kubernetes", "-n", space.name, "--image", BUSYBOX_IMAGE)
        ways = {
            "onto a PVC": ([source, "pvc://data/x"], [source, "copy:/data/x"], volume / "x"),
            "from a PVC": (["pvc://data/x", back], ["copy:/data/x", back], back),
        }
        for way, arguments in ways.items():
            ours, theirs, alone = compare_one_way(train, space, *arguments)
            yield (
                f"cp of 1 GiB and 5,000 small files {way}",
                f"{theirs / ours:.2f} times as fast ({ours:.1f} s against {theirs:.1f} s); "
                f"{alone / ours:.2f} times if kubectl's pod is already running ({alone:.1f} s)",
                theirs >= ours,
            )
