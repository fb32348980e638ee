"""Reading TFRecord files."""

import binascii
import operator
import os
import stat
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, Self, overload

from tenwire import _core
from tenwire._damage import DataLossError, OnDamage, Reporter, ignore_skipped_range, reporter
from tenwire._files import FilePath, InputStream, Paths, Readable, find_files, to_path
from tenwire._schema import Schema, SchemaLike, native_of, to_keys, wrap

_POLL_SECONDS = 0.05


class RecordReader:
    """The records of TFRecord files, as bytes. Both checksums of each are checked.

    Each iteration starts at the first record. `len()` counts them once, and uncompressed files can
    be indexed. A reader can be pickled, shared by threads, and used after a fork.

    Args:
        paths: A path, a pattern, several of those, or a binary file object, which is not closed.
            Compression is detected from the content.
        salvage: Passes over damage, which is otherwise a DataLossError. True warns of each loss; a
            function is given each SkippedRange.
        follow: For an uncompressed log that still grows: at its end, iteration waits for more.
        index: The index of the one file, if it is not at the file's name plus ".idx".
        max_record_bytes: The largest record to read. By default just under 2 GiB.
        allow_missing_shards: Whether a set of shards may have gaps.
    """

    def __init__(
        self,
        paths: Paths | Readable,
        *,
        salvage: OnDamage = False,
        follow: bool = False,
        index: FilePath | None = None,
        max_record_bytes: int | None = None,
        allow_missing_shards: bool = False,
    ) -> None:
        self._stream = InputStream(paths) if hasattr(paths, "read") else None
        self._paths = [] if self._stream else find_files(paths, allow_missing_shards)
        self._salvage = salvage
        self._follow = bool(follow)
        self._index_path = None if index is None else to_path(index)
        self._limit = max_record_bytes
        self._index: _core.Index | None = None
        self._length: int | None = None
        self._closed = False
        if self._paths and not _is_pipe(self._paths[0]):  # What is wrong with it is an error now.
            _core.Pass.of_files(self._paths[:1], self._limit, None, self._follow)

    def __iter__(self) -> Iterator[bytes]:
        for records in self._read(_core.Pass.read):
            yield from records

    def batches(
        self,
        batch_size: int,
        schema: SchemaLike | None = None,
        *,
        arrow: bool = False,
        max_fill_bytes: int | None = None,
    ) -> Iterator[Any]:
        """Decode batches on this thread, in the form that a Loader gives.

        Unlike a Loader, this reads file objects and pipes. Without a schema it infers
        one, for which the input must be readable twice.
        """
        native = native_of(self.infer_schema() if schema is None else schema)
        return self._read(lambda at: at.read_batch(native, batch_size, bool(arrow), max_fill_bytes))

    def infer_schema(
        self, *, keys: Iterable[str] | None = None, records: int | None = None
    ) -> Schema:
        """Infer the schema, as Schema.infer does."""
        if not self._repeatable():
            raise ValueError("this input can be read only once, so it needs a schema")
        selection = to_keys(keys)
        if self._stream:
            return wrap(self._open(self._quietly()).infer(records, selection))
        return wrap(
            _core.infer_schema(self._paths, records, selection, self._limit, self._quietly())
        )

    def __len__(self) -> int:
        # To list(), a TypeError means that the length is not known.
        if self._follow or not self._repeatable():
            raise TypeError("a pipe or a growing log has no len(); count its records as they come")
        if self._length is None:
            self._length = self._count()
        return self._length

    def __repr__(self) -> str:
        # Grain validates a checkpoint by this text, so it has no address and no directory.
        if self._stream:
            return f"<tenwire.RecordReader of {self._stream.name!r}>"
        names = [os.path.basename(path) for path in self._paths]
        checksum = binascii.crc32(os.fsencode("/".join(names)))
        more = f" and {len(names) - 1} more (names {checksum:08x})" if len(names) > 1 else ""
        return f"<tenwire.RecordReader of {names[0] if names else None!r}{more}>"

    def __bool__(self) -> bool:
        return True  # Rather than count the records.

    @overload
    def __getitem__(self, index: int) -> bytes: ...
    @overload
    def __getitem__(self, index: slice) -> list[bytes]: ...
    def __getitem__(self, index: int | slice) -> bytes | list[bytes]:
        records = self._index or self._open_index()
        if isinstance(index, slice):
            return records.read_many(range(records.size())[index])
        return records.read(_number(index, records.size()))

    def __getitems__(self, indices: Sequence[int]) -> list[bytes]:
        """Return several records in one call. PyTorch's DataLoader uses it."""
        records = self._index or self._open_index()
        size = records.size()
        return records.read_many([_number(index, size) for index in indices])

    def close(self) -> None:
        """Close the files that are open for indexing. An iteration closes its own when it ends."""
        self._closed = True
        self._index = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_index": None}

    def _check_open(self) -> None:
        if self._closed:
            raise ValueError("the reader was closed")

    @cached_property
    def _piped(self) -> bool:
        return any(map(_is_pipe, self._paths))

    def _repeatable(self) -> bool:
        return self._stream.repeatable if self._stream else not self._piped

    def _quietly(self) -> Reporter | None:
        return ignore_skipped_range if reporter(self._salvage) else None

    def _open(self, report: Reporter | None) -> _core.Pass:
        self._check_open()
        options = self._limit, report, self._follow
        if self._stream:
            return _core.Pass.of_stream(self._stream.read_function(), self._stream.name, *options)
        return _core.Pass.of_files(self._paths, *options)

    def _read[T](self, step: Callable[[_core.Pass], T]) -> Iterator[T]:
        if len(self._paths) == 1 and self._piped:
            yield from self._read_pipe(self._paths[0], step)
            return
        report = reporter(self._salvage)
        weak = report and weakref.proxy(report)  # The collector cannot see what native code holds.
        current = self._open(weak)
        while True:
            if current.inherited():
                current = self._reopen(current.records(), weak)
            if (item := step(current)) or item == {}:
                yield item
            elif self._follow:
                self._check_open()
                time.sleep(_POLL_SECONDS)
            else:
                return

    def _read_pipe[T](self, path: str, step: Callable[[_core.Pass], T]) -> Iterator[T]:
        """Let Python wait on the pipe, since only its waits end at Ctrl-C."""
        with open(path, "rb", buffering=0) as pipe:
            reader = RecordReader(pipe, salvage=self._salvage, max_record_bytes=self._limit)
            yield from reader._read(step)

    def _reopen(self, records: int, report: Reporter | None) -> _core.Pass:
        """Go on after a fork. The open file's position is still the parent's to move."""
        if self._stream or self._piped:
            raise RuntimeError(
                "an iteration over a file object or a pipe cannot go on after a fork"
            )
        current = self._open(report)
        current.skip_to(records)
        return current

    def _open_index(self) -> _core.Index:
        self._check_open()
        if self._stream or self._piped or self._quietly():
            raise TypeError("a file object, a pipe or a salvaging reader cannot be indexed")
        self._index = _core.Index(self._paths, self._index_path, self._limit)
        return self._index

    def _count(self) -> int:
        try:
            return (self._index or self._open_index()).size()
        except DataLossError:
            raise
        except TypeError, ValueError:  # Such as for compressed files, which are read through.
            current = self._open(self._quietly())
        current.skip_to(2**64 - 1)
        return current.records()


def _is_pipe(path: str) -> bool:
    return stat.S_IFMT(os.stat(path).st_mode) not in (stat.S_IFREG, stat.S_IFDIR)


def _number(index: int, size: int) -> int:
    number = operator.index(index)
    if not -size <= number < size:
        raise IndexError(f"there is no record {number} among {size}")
    return number % size
