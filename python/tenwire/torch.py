"""A PyTorch dataset of batches. `import tenwire` does not import this module or PyTorch."""

import copy
import dataclasses
import multiprocessing
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from tenwire._files import Paths
from tenwire._loader import Loader, is_driven_by_for_statement
from tenwire._schema import Schema, SchemaLike

__all__ = ["Dataset"]


class Dataset(IterableDataset[Any]):
    """This rank's batches, as tensors. Pass it to a DataLoader with `batch_size=None`.

    The rank and the world size come from torch.distributed, or else from the environment variables
    RANK and WORLD_SIZE. Every rank gets the same number of batches, and their sequence is the same
    for any `num_workers`. Each pass is the next epoch. To checkpoint, use torchdata's
    StatefulDataLoader.

    Args:
        paths: As for Loader.
        schema: As for Loader.
        **options: Those of Loader, other than `position`. `shard` and `shards` replace the rank and
            the world size. Transforms receive NumPy arrays; those in their result become tensors.
    """

    def __init__(self, paths: Paths, schema: SchemaLike | None = None, **options: Any) -> None:
        if "position" in options:
            raise TypeError("Dataset takes no position; resume with torchdata's StatefulDataLoader")
        if ("shard" in options) != ("shards" in options):
            raise TypeError("pass both shard and shards, or neither")
        self._options = options
        self._rank: dict[str, Any] = {} if "shard" in options else _find_rank()
        self._loader = Loader(paths, schema, **(options | self._rank))
        self._epochs = _EpochTable()
        self._prepare_loader()

    @property
    def schema(self) -> Schema:
        """What is decoded."""
        return self._loader.schema

    def set_epoch(self, epoch: int) -> None:
        """Make the next pass start at `epoch`, in persistent workers too."""
        self._epochs.choose(epoch)

    def __len__(self) -> int:
        self._update_rank()
        return len(self._loader)

    def __bool__(self) -> bool:
        return True  # Rather than count the records.

    def __iter__(self) -> Iterator[Any]:
        self._update_rank()
        return _BatchIterator(self._loader, self._epochs)

    def __getstate__(self) -> dict[str, Any]:
        self._update_rank()  # A spawned worker has no process group.
        return dict(vars(self))

    def _update_rank(self) -> None:
        """Follow a process group that was initialized after this dataset was made."""
        if "shard" not in self._options and _has_process_group() and self._rank != _find_rank():
            self._rank = _find_rank()
            self._loader = self._loader.replace(**self._rank)
            self._prepare_loader()

    def _prepare_loader(self) -> None:
        """Count the records here if passes need that, so that the workers do not repeat it."""
        with self._loader._inspect({}) as native:
            native.prepare(_has_process_group())


class _PassStart(NamedTuple):
    epoch: int
    is_chosen: bool = False  # Whether set_epoch named the epoch.
    position: str = ""  # A restored position in that pass.


class _BatchIterator:
    """One pass in one process. StatefulDataLoader saves and restores its state."""

    def __init__(self, loader: Loader, epochs: _EpochTable) -> None:
        self._epochs = epochs
        self._epoch_count: int = loader._options["epochs"] or 1
        self._base_loader = loader
        self._options: dict[str, Any] = {}
        self._start: _PassStart | None = None  # Outside a worker, chosen at the first batch.
        self._worker = get_worker_info()
        if self._worker:
            self._start = epochs.claim(self._worker, self._epoch_count)
            self._options = {
                "batch_stride": self._worker.num_workers,
                "batch_offset": self._worker.id,
                "workers": loader._options["workers"] or 0,  # The processes work in parallel.
            }
        self._running: tuple[Loader, Iterator[Any]] | None = None
        self._position = ""
        self._request_count = 0
        self._has_ended = False

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        start = self._start = self._start or self._epochs.get_next_start()
        if self._running is None:
            options = {"first_epoch": start.epoch, "position": start.position, **self._options}
            loader = self._base_loader.replace(**options)
            self._running = loader, iter(loader)
            if not self._worker and is_driven_by_for_statement():
                self._request_count += 1
        self._request_count += 1
        if self._request_count == 2 and not self._worker:  # A bare next() is only a preview.
            self._epochs.advance(start.epoch + self._epoch_count)
        loader, batches = self._running
        try:
            batch = next(batches)
        except StopIteration:
            if self._request_count == 1 and not self._worker:
                self._epochs.advance(start.epoch + self._epoch_count)
            self._has_ended = True
            raise
        # Unlike the loader's position, this stays in the pass after its end: at a checkpoint, one
        # worker can have ended while another has a batch left.
        self._position = loader.position
        return _convert_to_tensors(batch)

    def state_dict(self) -> dict[str, Any]:
        start = self._start or self._epochs.get_next_start()
        position = self._position or start.position
        return {"position": position, "first_epoch": start.epoch, "has_ended": self._has_ended}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Resume the saved pass, unless set_epoch has chosen another epoch."""
        saved = _PassStart(state["first_epoch"], position=state["position"])
        saved_loader = self._base_loader.replace(first_epoch=saved.epoch, position=saved.position)
        start = self._start or self._epochs.get_next_start()
        resumes = not start.is_chosen or start.epoch == saved_loader.epoch
        after_saved = _PassStart(saved.epoch + self._epoch_count)
        # If the saved pass had ended, StatefulDataLoader discards this iterator and makes another.
        # A worker cannot tell, so a chosen epoch stays in effect for that other iterator.
        if self._worker:
            self._start = saved if resumes else start
            self._epochs.set_next_start(after_saved if resumes else start)
        elif resumes:
            self._epochs.set_next_start(after_saved if state["has_ended"] else saved)


class _EpochTable:
    """The epoch of the next pass, in memory that is shared with a DataLoader's workers.

    The first worker to start a pass logs the epoch under a key that identifies the pass, and then
    advances it. Later workers find it in the log. Each entry is one word, so no lock is required.
    """

    _MAX_WORKER_COUNT = 1024
    _LOG_LENGTH = 4  # Passes for each worker. A slow worker can be several passes behind.
    _MAX_EPOCH = 2**30 - 1
    _CHOSEN_BIT = 2**30
    _KEY_SHIFT = 31

    def __init__(self) -> None:
        # Row 0 starts with the next pass. Row i + 1 is the log of worker i, newest first.
        shape = (self._MAX_WORKER_COUNT + 1, self._LOG_LENGTH)
        self._words = torch.zeros(shape, dtype=torch.int64).share_memory_()
        self._position = ""  # Restored in this process, for the next pass.
        self._claim_count = 0  # Nonzero only in a worker's copy.

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._words.share_memory_()  # A plain pickle is a private copy.

    def get_next_start(self) -> _PassStart:
        return self._decode(int(self._words[0, 0]))._replace(position=self._position)

    def set_next_start(self, start: _PassStart) -> None:
        self._words[0, 0] = self._encode(start)
        self._position = start.position

    def choose(self, epoch: int) -> None:
        if not 0 <= epoch <= self._MAX_EPOCH:
            raise ValueError(f"epoch must be from 0 to {self._MAX_EPOCH}; got {epoch}")
        start = self.get_next_start()
        self.set_next_start(_PassStart(epoch, True, start.position if start.epoch == epoch else ""))

    def advance(self, end_epoch: int) -> None:
        self.set_next_start(_PassStart(max(end_epoch, self.get_next_start().epoch)))

    def claim(self, worker: Any, epoch_count: int) -> _PassStart:
        """Return the start of the pass that this worker is beginning."""
        # multiprocessing numbers the processes consecutively. That separates passes with one seed.
        number = re.search(r"\d+$", multiprocessing.current_process().name)
        first_number = int(number[0]) - worker.id if number else 0
        key = hash((worker.seed - worker.id, first_number, self._claim_count)) % (2**32 - 1) + 1
        start = self.get_next_start()._replace(position="")  # Must be read before the log.
        log = self._words.numpy()[1:].copy()
        matches = log[log >> self._KEY_SHIFT == key]
        if matches.size:
            start = self._decode(int(matches[0]))
        entry = key << self._KEY_SHIFT | self._encode(start)
        self._words.numpy()[worker.id + 1] = [entry, *log[worker.id, :-1]]
        self._claim_count += 1
        if not matches.size:
            self.set_next_start(_PassStart(start.epoch + epoch_count))
        return start

    def _encode(self, start: _PassStart) -> int:
        return start.epoch | self._CHOSEN_BIT * start.is_chosen

    def _decode(self, word: int) -> _PassStart:
        return _PassStart(word & self._MAX_EPOCH, bool(word & self._CHOSEN_BIT))


def _has_process_group() -> bool:
    return bool(torch.distributed.is_available() and torch.distributed.is_initialized())


def _find_rank() -> dict[str, int]:
    if _has_process_group():
        return {"shard": torch.distributed.get_rank(), "shards": torch.distributed.get_world_size()}
    if "RANK" in os.environ and "WORLD_SIZE" in os.environ:
        return {"shard": int(os.environ["RANK"]), "shards": int(os.environ["WORLD_SIZE"])}
    return {"shard": 0, "shards": 1}


def _convert_to_tensors(value: Any) -> Any:
    """Replace arrays with tensors that share their memory, where that loses nothing."""
    if type(value) is dict:
        return {key: _convert_to_tensors(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        items = map(_convert_to_tensors, value)
        return getattr(value, "_make", type(value))(items)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = copy.copy(value)
        for field in dataclasses.fields(value):
            object.__setattr__(value, field.name, _convert_to_tensors(getattr(value, field.name)))
    if not isinstance(value, np.ndarray):
        return value
    dtype = getattr(torch, value.dtype.name, None)
    if not isinstance(dtype, torch.dtype) or value.dtype.name.endswith(("int2", "int4")):
        return value
    if isinstance(value, np.ma.MaskedArray):
        if value.dtype.kind in "bu":  # No value of these types can mean a missing one.
            return value
        value = value.filled(np.iinfo(value.dtype).min if value.dtype.kind == "i" else np.nan)
    if min(value.strides, default=0) < 0 or not (value.dtype.isnative and value.flags.writeable):
        value = value.astype(value.dtype.newbyteorder("="), order="C")
    if value.dtype.type.__module__ == "numpy":
        return torch.from_numpy(value)
    return torch.from_numpy(value.view(f"u{value.itemsize}")).view(dtype)  # From ml_dtypes.
