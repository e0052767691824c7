"""top, on this machine and in the test clusters."""

import re

from support.inside import IDLE, start
from support.tmux import Tmux


def test_top_tells_a_busy_replica_from_an_idle_one(anywhere):
    # The work is done by a child, which must count too.
    program = """
import os, time
if os.environ["RANK"] == "1" and os.fork() == 0:
    ballast = b"x" * (100 << 20)
    print("ready", flush=True)
    while True:
        pass
if os.environ["RANK"] == "0":
    print("ready", flush=True)
time.sleep(1000)
"""
    start(anywhere, program, ready="ready", replicas=2)
    idle, busy = anywhere.json("top", "j")
    assert (idle["replica"], busy["replica"]) == ("chief-0", "worker-0")
    # On a machine that is busy itself, a replica gets only a share of a core.
    assert idle["cpu"] < 0.05 < busy["cpu"] < 1.2
    assert idle["memory"] < 100 << 20 < busy["memory"]

    with Tmux(anywhere) as tmux:
        tmux.type("train top j --replica worker")
        screen = tmux.until(lambda screen: re.search(r"worker-0 +RUNNING +\d\.\d\d +1\d\d\.\d MiB +-", screen))
        assert "chief-0" not in screen


def test_top_shows_the_gpus_that_a_replica_can_see(local):
    lines = ["0, GPU-aaaa, 97, 30000, 40960, NVIDIA A100-SXM4-40GB", "1, GPU-bbbb, [N/A], 4, 15360, Tesla T4"]
    local.write("bin/nvidia-smi", "#!/bin/sh\n" + "".join(f"echo '{line}'\n" for line in lines)).chmod(0o755)
    local.env["PATH"] = f"{local.cwd / 'bin'}:{local.env['PATH']}"
    start(local, IDLE, "--env=CUDA_VISIBLE_DEVICES=0")
    assert local.json("top", "j")[0]["gpus"] == [
        {
            "index": 0,
            "model": "NVIDIA A100-SXM4-40GB",
            "utilization": 97,
            "memory": 30000 << 20,
            "memoryTotal": 40 << 30,
        }
    ]
