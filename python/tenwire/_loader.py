"""Loading batches on several threads."""

import contextlib
import opcode
import os
import sys
import threading
import weakref
from collections.abc import Generator, Iterator, Mapping
from typing import Any, NamedTuple, Self

from tenwire import _core
from tenwire._damage import OnDamage, ignore_skipped_range, reporter
from tenwire._files import Paths, find_files
from tenwire._loader_run import LoaderRun, RandomTransform, Transform
from tenwire._schema import Schema, SchemaLike, to_schema, wrap

_END = object()


class _Progress(NamedTuple):
    position: str
    epoch: int
    peak_memory: int
    skipped_range_count: int


class Loader:
    """Turns record files into batches, on several threads and within a budget of memory.

    A batch is a dict of arrays whose first axis is the rows. Strings are bytes objects, a feature
    that varies in length is a `Ragged`, and an optional one is a masked array.

    Each iteration is a pass that starts at the epoch after the previous pass, even if `break` ended
    that one. `next(iter(loader))` is not a pass, and changes nothing. A loader can be pickled, and
    used after a fork. For PyTorch's DataLoader, use `tenwire.torch.Dataset`.

    Args:
        paths: A path, a pattern or several of those.
        schema: What to decode. By default it is inferred, as by Schema.infer.
        batch_size: A batch never spans two epochs, so the last of each may be short.
        drop_remainder: Drops those short batches.
        epochs: The number of epochs in a pass, or None for no end.
        workers: Threads that read, decode and transform. By default one for each processor, up to
            four. With 0, the caller does it all.
        shuffle_seed: Gives each epoch another order. Uncompressed files are shuffled exactly.
        shuffle_bytes: The shuffle buffer for compressed files. By default a quarter of the budget.
        shard: Loaders that differ only in this see each record once an epoch between them.
        shards: How many of those there are.
        equal_shards: Gives each shard the same number of batches, for which the records are counted
            once. If False, each shard gets an equal fraction of the files.
        memory_budget: Bytes for what was read and for the batches that you have not taken yet.
        transform: Is given each batch, on the workers, and returns what to yield instead. Its
            exception is raised in that batch's turn.
        random_transform: Runs after `transform`, and is also given a NumPy Generator that is seeded
            from `shuffle_seed`, the epoch, the shard and the batch.
        salvage: Skips corrupt records, which are otherwise a DataLossError. True warns of each
            range; a function is given each SkippedRange, on the iterating thread.
        position: Where the first pass resumes, as the attribute `position` gave it.
        arrow: Makes each batch an `ArrowBatch` instead of a dict.
        max_fill_bytes: As for parse_tensor, for a whole batch.
        max_record_bytes: The largest record to read. By default just under 2 GiB.
        allow_missing_shards: Whether a set of shard files may have gaps.
    """

    def __init__(
        self,
        paths: Paths,
        schema: SchemaLike | None = None,
        *,
        batch_size: int = 1,
        drop_remainder: bool = False,
        epochs: int | None = 1,
        workers: int | None = None,
        shuffle_seed: int | None = None,
        shuffle_bytes: int = 0,
        shard: int = 0,
        shards: int = 1,
        equal_shards: bool = True,
        memory_budget: int = 256 << 20,
        transform: Transform | None = None,
        random_transform: RandomTransform | None = None,
        salvage: OnDamage = False,
        position: str = "",
        arrow: bool = False,
        max_fill_bytes: int | None = None,
        max_record_bytes: int | None = None,
        allow_missing_shards: bool = False,
    ) -> None:
        self._paths = find_files(paths, allow_missing_shards)
        self._metadata: _core.LoaderMetadata | None = None
        self._configure(
            {
                "schema": schema,
                "batch_size": batch_size,
                "drop_remainder": drop_remainder,
                "epochs": epochs,
                "workers": workers,
                "shuffle_seed": shuffle_seed,
                "shuffle_bytes": shuffle_bytes,
                "shard": shard,
                "shards": shards,
                "equal_shards": equal_shards,
                "memory_budget": memory_budget,
                "transform": transform,
                "random_transform": random_transform,
                "salvage": salvage,
                "position": position,
                "arrow": arrow,
                "max_fill_bytes": max_fill_bytes,
                "max_record_bytes": max_record_bytes,
                "first_epoch": 0,
                "batch_stride": 1,
                "batch_offset": 0,
            }
        )

    def _configure(self, options: dict[str, Any]) -> None:
        """Validate `options`, and reset all state other than the paths and their metadata."""
        for name in ("transform", "random_transform"):
            if options[name] is not None and not callable(options[name]):
                raise TypeError(f"{name} must be a function, not {type(options[name]).__name__}")
        seed = options["shuffle_seed"]
        if isinstance(seed, bool) or (options["shuffle_bytes"] and seed is None):
            raise ValueError("to shuffle, give shuffle_seed a number")
        self._options = options
        self._process_id = os.getpid()
        self._reset_iterations()
        self._restore(str(options["position"] or ""), options["first_epoch"])
        if options["schema"] is None:
            report = reporter(options["salvage"]) and ignore_skipped_range  # A pass reports them.
            limit = options["max_record_bytes"]
            options["schema"] = wrap(_core.infer_schema(self._paths, None, None, limit, report))
        options["schema"] = to_schema(options["schema"])

    def _reset_iterations(self) -> None:
        self._runs: weakref.WeakSet[LoaderRun] = weakref.WeakSet()
        self._active_passes: dict[object, bool] = {}  # Whether a for statement drives each.
        self._preview: _Progress | None = None  # Of a live iterator that is not yet a pass.

    @contextlib.contextmanager
    def _inspect(self, start: Mapping[str, object]) -> Iterator[_core.LoaderRun]:
        """Yield a native loader at `start` that runs no threads, and keep the metadata it finds."""
        options = {**self._options, **start, "metadata": self._metadata}
        run = LoaderRun(self._paths, options, Schema.raw(), reporter(options["salvage"]))
        try:
            yield run.native
            self._metadata = run.native.metadata()
        finally:
            run.close()

    def _restore(self, position: str, first_epoch: int) -> None:
        """Make the next pass start at `position`, or at `first_epoch` if that is empty."""
        start = {"position": position, "first_epoch": first_epoch}
        with self._inspect(start) as native:
            self._progress = _Progress(*native.progress())
        self._next_start = start
        self._preview = None

    @property
    def schema(self) -> Schema:
        """What is decoded."""
        schema: Schema = self._options["schema"]
        return schema

    @property
    def position(self) -> str:
        """The point after the last batch, as text. After a one-epoch pass, the next epoch."""
        return (self._preview or self._progress).position

    @property
    def epoch(self) -> int:
        """The epoch of that batch, from 0. Before a batch, that of the next pass."""
        return (self._preview or self._progress).epoch

    @property
    def peak_memory(self) -> int:
        """The most bytes that counted against the budget at once in the latest pass."""
        return (self._preview or self._progress).peak_memory

    @property
    def skipped_range_count(self) -> int:
        """How many corrupt ranges `salvage` has skipped in the latest pass."""
        return (self._preview or self._progress).skipped_range_count

    def set_epoch(self, epoch: int) -> None:
        """Start the next pass at `epoch`. A restored position in that epoch still applies."""
        with self._inspect(self._next_start) as native:
            position = native.set_epoch(epoch)
        self._restore(position if self._next_start["position"] else "", epoch)
        self._options = {**self._options, **self._next_start}

    def state_dict(self) -> dict[str, str]:
        """Return `position` in the form of a PyTorch checkpoint."""
        return {"position": self.position}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next pass resume where `state_dict` was called."""
        position = state.get("position") if isinstance(state, Mapping) else None
        if not position or not isinstance(position, str):
            raise ValueError("state must be the result of Loader.state_dict(), with a 'position'")
        self._restore(position, 0)
        self._options = {**self._options, **self._next_start}

    def __len__(self) -> int:
        """The number of batches in a whole pass. The records are counted once."""
        if self._options["epochs"] is None:  # To list(), a TypeError means an unknown length.
            raise TypeError("a loader with epochs=None has no len()")
        with self._inspect(self._next_start) as native:
            return native.count_batches()

    def __bool__(self) -> bool:
        return True  # Rather than count the records.

    def replace(self, **changes: Any) -> Loader:
        """Return a loader of the same files, with some of the other arguments changed.

        It starts where this one did, or where `set_epoch` or `load_state_dict` last put it.
        """
        changes.pop("allow_missing_shards", None)  # The files have been found already.
        if unknown := changes.keys() - self._options.keys():
            raise TypeError(f"replace() got an unexpected keyword argument {min(unknown)!r}")
        loader = Loader.__new__(Loader)
        loader._paths = self._paths
        loader._metadata = self._metadata
        loader._configure({**self._options, **changes})
        return loader

    def __iter__(self) -> Generator[Any]:
        self._check_not_duplicated()
        start = self._next_start
        run = self._start_run(start)
        token = object()
        preview = None
        is_first_batch = True
        try:
            while True:
                if run.native.inherited():
                    run = self._start_run({**start, "position": run.native.progress()[0]})
                batch = run.native.next(_END)
                progress = _Progress(*run.native.progress())
                if is_first_batch:
                    self._metadata = run.native.metadata()
                    in_loop = any(self._active_passes.values())
                    starts_loop = not in_loop and is_driven_by_for_statement()
                if is_first_batch and batch is not _END and not starts_loop:
                    preview = progress  # It becomes a pass if a second batch is requested.
                    self._preview = None if in_loop else preview
                else:
                    self._active_passes[token] = starts_loop
                    self._progress, self._preview = progress, None
                    if self._next_start is start:  # Otherwise set_epoch or another pass moved it.
                        start = {"position": "", "first_epoch": run.native.next_pass_epoch()}
                        self._next_start = start
                if batch is _END:
                    return
                is_first_batch = False
                yield batch
                del batch  # It is the caller's to free.
        except ValueError:
            if run.closed_at_exit and threading.current_thread().daemon:
                raise SystemExit from None  # Ends the thread quietly.
            raise
        finally:
            self._active_passes.pop(token, None)
            if self._preview is preview:
                self._preview = None
            run.close()

    def _start_run(self, start: Mapping[str, object]) -> LoaderRun:
        options = {**self._options, **start, "metadata": self._metadata}
        callbacks = reporter(options["salvage"]), options["transform"], options["random_transform"]
        run = LoaderRun(self._paths, options, self.schema, *callbacks)
        self._runs.add(run)
        return run

    def _check_not_duplicated(self) -> None:
        torch_data = sys.modules.get("torch.utils.data")
        worker = torch_data and torch_data.get_worker_info()
        if not worker or self._process_id == os.getpid():
            return
        # The parent may have made one shard for each worker.
        shard, shards = self._options["shard"], self._options["shards"]
        if shards % worker.num_workers or shard % worker.num_workers != worker.id:
            raise RuntimeError(
                f"this Loader was made outside the DataLoader's {worker.num_workers} workers, so "
                "each would yield the same records; use tenwire.torch.Dataset, or call "
                "loader.replace(shard=..., shards=...) in the worker"
            )

    def close(self) -> None:
        """Stop the iterations that are under way. One also stops when it is dropped."""
        for run in list(self._runs):
            run.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        metadata = self._metadata and self._metadata.serialize()
        state = {**vars(self), "_runs": None, "_active_passes": None, "_metadata": metadata}
        if self._active_passes:  # The copy finishes that pass.
            state["_next_start"] = {"position": self._progress.position, "first_epoch": 0}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._metadata = state["_metadata"] and _core.LoaderMetadata.parse(state["_metadata"])
        self._reset_iterations()


def is_driven_by_for_statement() -> bool:
    """Return whether the user's code is advancing a for statement, rather than calling next().

    Only this tells `for batch in loader: break` from `next(iter(loader))`. Generators and
    iterators that wrap the loader, such as a progress bar or a DataLoader, are looked through.
    """
    generator_flag = 0x20  # inspect.CO_GENERATOR, without the time to import that module.
    frame = sys._getframe(1)
    while frame.f_back and (
        frame.f_code.co_flags & generator_flag
        or frame.f_code.co_name == "__next__"
        or frame.f_globals.get("__name__", "").startswith(("torch.", "torchdata."))
    ):
        frame = frame.f_back
    return frame.f_code.co_code[frame.f_lasti] == opcode.opmap["FOR_ITER"]
