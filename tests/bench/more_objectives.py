"""Further objectives, on which the sampler's constants were chosen beside the six in cases/search."""

import math
import sys

from support.cli import ROOT

sys.path.insert(0, str(ROOT / "tests/cases/search"))
import objectives
from objectives import Objective, box, categorical, discrete, double, integer, vector


def camel(point):
    x, y = vector(point)
    return (4 - 2.1 * x * x + x**4 / 3) * x * x + x * y + (4 * y * y - 4) * y * y


def ackley(point):
    x = [value - 1.3 for value in vector(point)]
    spread = math.sqrt(sum(value * value for value in x) / len(x))
    ripple = sum(math.cos(2 * math.pi * value) for value in x) / len(x)
    return 20 + math.e - 20 * math.exp(-0.2 * spread) - math.exp(ripple)


def styblinski(point):
    return sum(x**4 - 16 * x * x + 5 * x for x in vector(point)) / 2


def few_matter(point):
    """Five of its eight parameters hardly count."""
    x = vector(point)
    return (x[1] - 0.2) ** 2 + 2 * (x[4] - 0.85) ** 2 + (x[6] - x[1] - 0.5) ** 2 + 0.001 * sum(x)


def cliff(point):
    """Training diverges just above the best rate."""
    rate = math.log10(point["rate"] / (1 - point["momentum"]) / 0.3)
    return (
        2.3
        if rate > 0.4
        else 0.1 + 0.12 * rate**2 + 0.8 * (point["dropout"] - 0.15) ** 2 + 0.1 * (point["momentum"] - 0.9) ** 2
    )


def trees(point):
    floor = {"gbtree": 0.0, "dart": 0.02, "linear": 0.3}[point["booster"]]
    steps = math.log10(point["rate"] * point["rounds"] / 30)
    return (
        floor
        + 0.1 * steps**2
        + 0.004 * (point["depth"] - 9) ** 2
        + 0.01 * math.log10(point["rate"] / 0.05) ** 2
        + 0.2 * (point["share"] - 0.8) ** 2
    )


LOG = "UNIT_LOG_SCALE"
GIVEN = objectives.OBJECTIVES
MORE = {
    "camel": Objective([double("x1", -3, 2), double("x2", -1.2, 2)], camel, -1.031629, None),
    "ackley3": Objective(box(3, -5, 5), ackley, 0.0, None),
    "styblinski3": Objective(box(3, -5, 5), styblinski, -117.4985, None),
    "few_matter": Objective(box(8, 0, 1), few_matter, 0.00175, None),
    "cliff": Objective(
        [double("rate", 1e-5, 1, LOG), double("momentum", 0, 0.99), double("dropout", 0, 0.7)],
        cliff,
        0.1,
        None,
        noise=0.005,
    ),
    "trees": Objective(
        [
            categorical("booster", ["linear", "gbtree", "dart"]),
            double("rate", 1e-3, 1, LOG),
            integer("rounds", 10, 2000, LOG),
            integer("depth", 2, 12),
            discrete("share", [0.5, 0.6, 0.8, 1.0]),
        ],
        trees,
        0.0,
        None,
    ),
}
observe = objectives.observe
