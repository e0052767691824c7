"""How good the Bayesian search's results are, and how long it takes to choose a point, beside Optuna's."""

import json
import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path

from bench.more_objectives import GIVEN, observe
from support.cli import ROOT, example
from support.cluster import PYTHON_IMAGE, Namespace, kubeconfig

SUGGEST = ROOT / "build/tests/train-suggest"
OPTUNA_PYTHON = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "train-ci/optuna/bin/python"
FLOOR = 0.001


def as_job_file(param):
    values = param.get("discreteValues") or param.get("categoricalValues")
    named = {"name": param["parameterName"], "type": param["type"].lower()}
    if values:
        return {**named, "values": values}
    scale = "log" if param["scaleType"] == "UNIT_LOG_SCALE" else "linear"
    return {**named, "min": param["minValue"], "max": param["maxValue"], "scale": scale}


def search(objective, seed, trials=40):
    """The regret of one search, and the seconds that each of its suggestions took."""
    params = [as_job_file(param) for param in objective.params]
    categories = {param["name"] for param in params if param["type"] == "categorical"}
    reports, times = [], []
    with subprocess.Popen([SUGGEST], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as sampler:
        print(
            json.dumps({"params": params, "minimize": "m", "trials": trials, "seed": seed}),
            file=sampler.stdin,
            flush=True,
        )
        for number in range(1, trials + 1):
            suggestion = json.loads(sampler.stdout.readline())
            point = {name: text if name in categories else float(text) for name, text in suggestion["point"].items()}
            reports.append((observe(objective, point, seed, number), point))
            times.append(suggestion["seconds"])
            print(reports[-1][0], file=sampler.stdin, flush=True)
    return objective.value(min(reports, key=lambda report: report[0])[1]) - objective.minimum, times


def median_regret(objective, seeds=range(20)):
    return statistics.median(search(objective, seed)[0] for seed in seeds)


def regret(_train):
    baseline = json.loads((ROOT / "tests/cases/search/baseline.json").read_text())["objectives"]
    ratios = []
    for name, objective in GIVEN.items():
        ours, tpe, gp = (
            median_regret(objective),
            baseline[name]["tpe_multivariate"]["median"],
            baseline[name]["gp"]["median"],
        )
        ratios.append(max(ours, FLOOR) / max(gp, FLOOR))
        yield (
            f"Median regret on {name}",
            f"{ours:.2g}; Optuna's multivariate TPE {tpe:.2g}, its GP {gp:.2g}",
            ours < tpe,
        )
    mean = statistics.geometric_mean(ratios)
    yield "Regret, as a geometric mean", f"{mean:.2f} times that of Optuna's GP", mean <= 1


OPTUNA_TIMES = """
import statistics, sys, time
import objectives, optuna

optuna.logging.set_verbosity(optuna.logging.ERROR)
objective, sides = objectives.OBJECTIVES["hartmann6"], [f"x{number}" for number in range(1, 7)]
study = optuna.create_study(sampler=optuna.samplers.RandomSampler(seed=0))
run = lambda trial: objective.value({side: trial.suggest_float(side, 0, 1) for side in sides})
for trials in map(int, sys.argv[1:]):
    study.sampler = optuna.samplers.RandomSampler(seed=trials)
    study.optimize(run, n_trials=trials - 10 - len(study.trials))
    study.sampler, times = optuna.samplers.GPSampler(seed=0), []
    for _ in range(10):
        start = time.perf_counter()
        study.optimize(run, n_trials=1)
        times.append(time.perf_counter() - start)
    print(statistics.median(times[5:]))
"""


def suggestion(_train):
    counts = (40, 300)
    command = [OPTUNA_PYTHON, "-B", "-W", "ignore", "-c", OPTUNA_TIMES, *map(str, counts)]
    times = subprocess.run(command, cwd=ROOT / "tests/cases/search", capture_output=True, text=True, check=True).stdout
    for count, theirs in zip(counts, map(float, times.split())):
        ours = statistics.median(search(GIVEN["hartmann6"], 0, count)[1][-5:])
        yield (
            f"One suggestion at {count} trials",
            f"{theirs / ours:.0f} times as fast as Optuna's GP ({ours * 1000:.1f} ms against {theirs * 1000:.0f} ms)",
            theirs / ours >= 5,
        )


def sweep(train):
    train.env["KUBECONFIG"] = str(kubeconfig())
    # No node fits, so that starting pods take no time from either side.
    flags = ["--backend=kubernetes", "--image", PYTHON_IMAGE, "--cpu=900", *example("stdlib")]

    def seconds(submit):
        with Namespace() as space:
            commands = submit(space.name)
            # Until the controllers have dealt with the last namespace.
            time.sleep(15)
            start = time.monotonic()
            for command in commands:
                subprocess.run(command, cwd=train.cwd, env=train.env, check=True, capture_output=True)
            took = time.monotonic() - start
            assert len(space.get("jobs")) == 100
            return took

    def with_train(space):
        return [train.argv(["submit", "s", "-n", space, *flags, "--param=steps=1..100"])]

    def with_kubectl(space):
        texts = [
            train("submit", f"j{n}", *flags, "-n", space, "--dry-run", "--", f"--steps={n}").stdout for n in range(100)
        ]
        return [
            [shutil.which("kubectl"), "create", "-f", train.write(f"j{n}.yaml", text)] for n, text in enumerate(texts)
        ]

    ours, theirs = (statistics.median(seconds(submit) for _ in range(3)) for submit in (with_train, with_kubectl))
    yield (
        "A sweep of 100 trials",
        f"{theirs / ours:.1f} times as fast ({ours:.2f} s against {theirs:.1f} s)",
        theirs / ours >= 5,
    )
