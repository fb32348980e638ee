"""One rank of a DistributedDataParallel job that checkpoints each step, for test_dataset.py.

Arguments: the rank, the output directory, the pattern of the files, and the step at which to die.
"""

import json
import os
import signal
import sys
from pathlib import Path

import torch
import torch.distributed as dist
from torch.nn.parallel import DistributedDataParallel
from torchdata.stateful_dataloader import StatefulDataLoader

import tenwire.torch


def add_noise(batch, rng):
    return batch["id"], batch["x"] / 100 + rng.random(batch["x"].shape, "float32")


def train(rank, output_directory, pattern, fatal_step):
    store = output_directory / f"store-{fatal_step}"
    dist.init_process_group("gloo", init_method=store.as_uri(), rank=rank, world_size=2)
    torch.manual_seed(0)
    model = DistributedDataParallel(torch.nn.Linear(4, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    dataset = tenwire.torch.Dataset(
        pattern, batch_size=8, shuffle_seed=1, random_transform=add_noise
    )
    loader = StatefulDataLoader(
        dataset, batch_size=None, num_workers=2, multiprocessing_context="fork"
    )

    checkpoint_path = output_directory / f"checkpoint-{rank}"
    first_epoch, steps = 0, []
    if checkpoint_path.exists():
        first_epoch, steps, model_state, loader_state = torch.load(
            checkpoint_path, weights_only=False
        )
        model.load_state_dict(model_state)
        loader.load_state_dict(loader_state)
    for epoch in range(first_epoch, 3):
        for ids, points in loader:
            optimizer.zero_grad()
            (model(points) - 1).square().mean().backward()
            optimizer.step()
            steps.append([epoch, ids.tolist()])
            torch.save((epoch, steps, model.state_dict(), loader.state_dict()), checkpoint_path)
            if len(steps) == fatal_step:
                dist.barrier()
                os.killpg(0, signal.SIGKILL)
    print(json.dumps({"steps": steps, "weights": model.module.weight.tolist()}))
    dist.destroy_process_group()


if __name__ == "__main__":
    train(int(sys.argv[1]), Path(sys.argv[2]), sys.argv[3], int(sys.argv[4]))
