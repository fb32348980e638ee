"""Feeds a PyTorch DataLoader with 2 workers, in two ways. Takes a directory for its data."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

import tenwire
import tenwire.torch

ROWS = 10_000


class Rows(Dataset[dict[str, Any]]):
    """Single rows by index, for PyTorch's own samplers."""

    def __init__(self, pattern: Path) -> None:
        self.reader = tenwire.RecordReader(pattern)
        self.schema = self.reader.infer_schema()

    def __len__(self) -> int:
        return len(self.reader)

    def __getitem__(self, index: int) -> dict[str, Any]:
        return tenwire.parse_example(self.reader[index], self.schema)


def print_row_counts(name: str, batches: DataLoader[Any]) -> None:
    ids = torch.cat([batch["id"] for batch in batches])
    print(f"{name}: {len(ids)} rows, {len(ids.unique())} different")


def main(directory: Path) -> None:
    with tenwire.RecordWriter(directory / "train", shards=3) as writer:
        writer.write_batch({"id": np.arange(ROWS), "image": torch.rand(ROWS, 8, 8)})
    pattern = directory / "train-*"

    # Whole batches are the faster way, and also work for compressed files.
    dataset = tenwire.torch.Dataset(pattern, batch_size=256, shuffle_seed=1)
    batches = DataLoader(dataset, batch_size=None, num_workers=2, persistent_workers=True)
    for epoch in range(2):
        print_row_counts(f"epoch {epoch}", batches)
    print_row_counts("by index", DataLoader(Rows(pattern), 256, shuffle=True, num_workers=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
