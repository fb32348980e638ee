"""The native loader of one pass, and its shutdown."""

import atexit
import contextlib
import sys
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from tenwire import _core
from tenwire._damage import Reporter
from tenwire._schema import Schema, native_of
from tenwire._sizes import measure_result

type Transform = Callable[[Any], Any]
type RandomTransform = Callable[[Any, np.random.Generator], Any]


class LoaderRun:
    """Owns a native loader, which starts its threads when the first batch is requested."""

    def __init__(
        self,
        paths: list[str],
        options: dict[str, Any],
        schema: Schema,
        report: Reporter | None,
        transform: Transform | None = None,
        random_transform: RandomTransform | None = None,
    ) -> None:
        self._report = report
        self._transform = transform
        self._random_transform = random_transform
        self._closed = False
        self.closed_at_exit = False
        # The garbage collector cannot see references from native code. A strong one to a callback
        # that leads back to its loader, as a method of the loader's owner does, would leak both.
        has_transform = transform is not None or random_transform is not None
        self.native = _core.LoaderRun(
            paths,
            options,
            native_of(schema),
            weakref.proxy(self) if has_transform else None,
            report and weakref.proxy(report),
        )
        _open_runs.add(self)

    def __call__(self, batch: object, seed: int) -> tuple[object, int | None]:
        """Transform a batch on a worker, and return the result with its size."""
        try:
            if self._transform is not None:
                batch = self._transform(batch)
            if self._random_transform is not None:
                batch = self._random_transform(batch, np.random.default_rng(seed))
        except StopIteration as stop:
            raise RuntimeError("the transform raised StopIteration") from stop
        return batch, measure_result(batch)

    def close(self) -> None:
        if self._closed or self.native.inherited():
            return
        self._closed = True
        if self.native.stop():
            self.native.close()
        elif not sys.is_finalizing():
            # A transform is still running, possibly this call. The caller need not wait for it.
            with contextlib.suppress(RuntimeError):  # No thread can start at exit.
                threading.Thread(target=self.native.close, daemon=True).start()


_open_runs: weakref.WeakSet[LoaderRun] = weakref.WeakSet()


@atexit.register
def _close_open_runs() -> None:
    for run in list(_open_runs):
        run.closed_at_exit = True
        run.close()
