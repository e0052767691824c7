"""Times commands side by side, with hyperfine."""

import json
import shlex
import subprocess


def seconds(train, *commands, runs=20, prepare="true"):
    """The median time of each command."""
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
        ["hyperfine", *options, *(shlex.join(map(str, command)) for command in commands)],
        cwd=train.cwd,
        env=train.env,
        check=True,
        capture_output=True,
    )
    return [result["median"] for result in json.loads(report.read_text())["results"]]
