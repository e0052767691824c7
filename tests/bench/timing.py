"""Times commands side by side, with hyperfine."""

import itertools
import json
import shlex
import statistics
import subprocess


def seconds(train, *commands, runs=20, prepare="true", rounds=1):
    """The median time of each command. They take turns for `rounds` rounds, so that a slow spell meets all of them."""
    report = train.home / "times.json"
    options = [
        "-N",
        "--warmup=1",
        f"--runs={runs}",
        "--prepare",
        shlex.join(["sh", "-c", prepare]),
        "--export-json",
        report,
    ]
    subprocess.run(
        ["hyperfine", *options, *(shlex.join(map(str, command)) for command in commands * rounds)],
        cwd=train.cwd,
        env=train.env,
        check=True,
        capture_output=True,
    )
    times = [result["times"] for result in json.loads(report.read_text())["results"]]
    return [statistics.median(itertools.chain(*times[n :: len(commands)])) for n in range(len(commands))]
