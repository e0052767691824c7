"""Fits a line to generated points with DistributedDataParallel, which finds its peers in RANK and MASTER_ADDR."""

import argparse
import sys
from pathlib import Path

import torch
import torch.distributed as dist

TRUE_WEIGHTS = torch.tensor([[3.0, -2.0, 0.5]])


def say(line: str) -> None:
    """One write, so that the lines of a replica's processes do not run into each other."""
    print(line + "\n", end="", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--lr", type=float, default=0.05, help="the learning rate")
    parser.add_argument("--job-dir", help="where the model is saved")
    options = parser.parse_args()

    dist.init_process_group("gloo")
    rank = dist.get_rank()
    torch.manual_seed(rank)
    inputs = torch.randn(200, 3)
    targets = inputs @ TRUE_WEIGHTS.T + 0.1 * torch.randn(200, 1)
    line = torch.nn.Linear(3, 1, bias=False)
    model = torch.nn.parallel.DistributedDataParallel(line)
    optimizer = torch.optim.SGD(model.parameters(), lr=options.lr)

    for step in range(options.steps):
        optimizer.zero_grad()
        loss = torch.nn.functional.mse_loss(model(inputs), targets)
        loss.backward()  # averages the gradients over the ranks
        optimizer.step()
        if rank == 0 and step % 10 == 9:
            say(f"step={step + 1} loss={loss.item():.6f}")
    learned = [round(weight, 2) for weight in line.weight[0].tolist()]
    say(f"rank {rank} of {dist.get_world_size()} learned {learned}")
    dist.barrier()
    dist.destroy_process_group()
    if (line.weight - TRUE_WEIGHTS).abs().max() > 0.1:
        sys.exit("the model has not converged")
    if rank == 0 and options.job_dir and "://" not in options.job_dir:
        Path(options.job_dir).mkdir(parents=True, exist_ok=True)
        torch.save(line.state_dict(), Path(options.job_dir, "model.pt"))


if __name__ == "__main__":
    main()
