"""Fits a line to generated points. Each replica has its own points, and they average their gradients over sockets."""

import argparse
import json
import os
import random
import socket
import sys
import time
from pathlib import Path
from typing import TextIO

TRUE_WEIGHTS = [3.0, -2.0, 0.5]
Points = list[tuple[list[float], float]]


def connect(address: tuple[str, int]) -> socket.socket:
    """Replicas start in any order, so rank 0 may not listen, or even have a name, yet."""
    deadline = time.monotonic() + 300
    while True:
        try:
            return socket.create_connection(address)
        except OSError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.1)


class Peers:
    """Rank 0 collects a vector from every other rank, and sends back the mean."""

    def __init__(self) -> None:
        self.rank = int(os.environ.get("RANK", "0"))
        self.size = int(os.environ.get("WORLD_SIZE", "1"))
        self.links: list[TextIO] = []
        if self.size == 1:
            return
        host, port = os.environ["MASTER_ADDR"], int(os.environ["MASTER_PORT"])
        if self.rank > 0:
            self.links = [connect((host, port)).makefile("rw")]
            return
        with socket.create_server((host if host.startswith("127.") else "", port), backlog=self.size) as server:
            self.links = [server.accept()[0].makefile("rw") for _ in range(self.size - 1)]

    def mean(self, vector: list[float]) -> list[float]:
        if self.rank > 0:
            print(json.dumps(vector), file=self.links[0], flush=True)
            return list(json.loads(self.links[0].readline()))
        vectors = [vector] + [json.loads(link.readline()) for link in self.links]
        result = [sum(column) / self.size for column in zip(*vectors)]
        for link in self.links:
            print(json.dumps(result), file=link, flush=True)
        return result


def dot(left: list[float], right: list[float]) -> float:
    return sum(a * b for a, b in zip(left, right))


def generate(seed: int) -> Points:
    source = random.Random(seed)
    inputs = [[source.gauss(0, 1), source.gauss(0, 1), 1.0] for _ in range(200)]
    return [(x, dot(x, TRUE_WEIGHTS) + source.gauss(0, 0.1)) for x in inputs]


def loss_and_gradient(weights: list[float], points: Points) -> list[float]:
    errors = [dot(x, weights) - y for x, y in points]
    gradient = [2 * dot(errors, [x[i] for x, _ in points]) / len(points) for i in range(len(weights))]
    return [dot(errors, errors) / len(points), *gradient]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--lr", type=float, default=0.05, help="the learning rate")
    parser.add_argument("--job-dir", help="where the model is saved")
    options = parser.parse_args()

    peers = Peers()
    points = generate(seed=peers.rank)
    weights = [0.0] * len(TRUE_WEIGHTS)
    for step in range(options.steps):
        loss, *gradient = peers.mean(loss_and_gradient(weights, points))
        weights = [weight - options.lr * slope for weight, slope in zip(weights, gradient)]
        if peers.rank == 0 and step % 10 == 9:
            print(f"step={step + 1} loss={loss:.6f}")
    learned = [round(weight, 2) for weight in weights]
    # One write, so that the lines of a replica's processes do not run into each other.
    print(f"rank {peers.rank} of {peers.size} learned {learned}\n", end="", flush=True)
    peers.mean([0.0])  # the job ends with rank 0, so it waits for the others' last words
    if max(abs(found - true) for found, true in zip(weights, TRUE_WEIGHTS)) > 0.1:
        sys.exit("the model has not converged")
    if peers.rank == 0 and options.job_dir and "://" not in options.job_dir:
        Path(options.job_dir).mkdir(parents=True, exist_ok=True)
        Path(options.job_dir, "model.json").write_text(json.dumps(weights))


if __name__ == "__main__":
    main()
