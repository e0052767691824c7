"""Output that has not ended its line shows while the job runs."""

import re

from support.cli import eventually
from support.tmux import Tmux

BAR = """
import glob, os, sys, time
rank, step = os.environ["TRAIN_RANK"], 0
print("start", flush=True)
while not os.path.exists(sys.argv[1]):
    step += 1
    print(f"\\r\\x1b[32m訓練\\x1b[0m {rank} step {step} |{'#' * 50}|", end="", file=sys.stderr, flush=True)
    time.sleep(0.1)
print(f"\\r訓練 {rank} finished" + " " * 60, file=sys.stderr)
# The chief's end is the job's, so it waits for the last line of every other replica.
open(f"{sys.argv[1]}.{rank}", "w").close()
while len(glob.glob(f"{sys.argv[1]}.*")) < int(os.environ["TRAIN_WORLD_SIZE"]):
    time.sleep(0.05)
"""


def steps_on(screen):
    return [int(step) for step in re.findall(r"^\[\w+-0\] 訓練 \d step (\d+)", screen, re.MULTILINE)]


def test_each_replicas_bar_moves_under_its_prefix_also_after_a_resize(local):
    local.write("bar.py", BAR)
    stop = local.cwd / "stop"
    with Tmux(local) as tmux:
        tmux.type(f"train submit j --script bar.py --nodes 2 --stream-logs -- {stop}")
        first = steps_on(tmux.until(lambda screen: len(steps_on(screen)) == 2))
        tmux.resize(40, 40)
        screen = tmux.until(lambda screen: min(steps_on(screen), default=0) > max(first) + 15)
        assert len(steps_on(screen)) == 2, screen

        stop.touch()
        screen = tmux.until_shown("succeeded")
    assert "[chief-0] 訓練 0 finished" in screen
    assert "[worker-0] 訓練 1 finished" in screen
    assert "step" not in screen


def test_a_file_gets_few_frames_and_tail_counts_a_bar_as_one_line(local):
    local.write("bar.py", BAR)
    stop, out = local.cwd / "stop", local.cwd / "out"
    local("submit", "j", "--script=bar.py", "--", stop)
    with out.open("w") as file:
        follower = local.start("logs", "j", "--follow", stdout=file)
    eventually(lambda: "step" in out.read_text())
    eventually(lambda: re.search(r"step \d\d", local("logs", "j", "--tail=1").stdout))
    stop.touch()
    follower.finish()

    lines = out.read_bytes().decode().split("\n")
    assert lines[0] == "start"
    assert lines[-2:] == ["訓練 0 finished", ""]
    assert len(lines) < 8
    assert local("logs", "j", "--tail=2").stdout == "start\n訓練 0 finished\n"


def test_a_secret_that_is_printed_in_two_parts_never_shows(local, gates):
    local.env["KEY"] = "very-secret-value"
    program = f'printf "key %s" "${{KEY%-value}}"; {gates.wait()}; echo "-${{KEY##*-}} end"'
    local("submit", "j", "--secret=KEY", "--shell", program)
    out = local.cwd / "out"
    with out.open("w") as file:
        follower = local.start("logs", "j", "--follow", stdout=file)
    eventually(out.read_text)
    gates.open()
    follower.finish()
    assert out.read_text() == "key *** end\n"
