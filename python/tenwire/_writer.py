"""Writing TFRecord files."""

import contextlib
import warnings
import weakref
from collections.abc import Callable, Mapping
from typing import Any, Self

from tenwire import _core
from tenwire._damage import OnDamage, reporter
from tenwire._files import FilePath, Writable, is_path, to_new_path, write_function
from tenwire._schema import SchemaLike, native_or_none


class RecordWriter:
    """Writes a TFRecord file, a set of shards or a stream, in a fixed amount of memory.

    The file appears at `close()`, or at the end of a `with` block, and not before. An exception
    inside the block removes what was written. Several threads may share a writer.

    Args:
        file: A path, or a binary file object, which is flushed but not closed.
        schema: Names the types of some keys, or of all.
        compression: "gzip", "zlib" or "none". By default it is gzip if the path, followed by
            `suffix`, ends in ".gz", and otherwise none.
        level: 0 compresses fast, on several threads. 1 to 9 are zlib's; 6 gives TensorFlow's file.
        threads: For level 0. By default one for each processor.
        shards: Deals the records out to this many files, named like `train-00003-of-00008`.
        shard_bytes: Instead, starts a new file rather than pass this size before compression.
        suffix: Ends the name of each shard.
        index: Also writes each file's index, as its name plus ".idx".
        overwrite: Replaces an existing file. Otherwise that is an error, at the start.
        sync: Waits at the end until the file is on the disk.
        append: Adds to an uncompressed file, or starts it. Records go to the file itself, and a
            failure or an abort cuts it back to the last `flush()`.
        cut_incomplete_tail: When appending, cuts off a last record that was only partly written,
            which is otherwise an error. True warns of it; a function is given the SkippedRange.
    """

    _open = False

    def __init__(
        self,
        file: FilePath | Writable,
        *,
        schema: SchemaLike | None = None,
        compression: str | None = None,
        level: int = 0,
        threads: int = 0,
        shards: int | None = None,
        shard_bytes: int | None = None,
        suffix: str = "",
        index: bool = False,
        overwrite: bool = False,
        sync: bool = True,
        append: bool = False,
        cut_incomplete_tail: OnDamage = False,
    ) -> None:
        codec = None if compression is None else str(compression or "none")
        encoding = {"compression": codec, "level": level, "threads": threads}
        layout = {
            "shards": shards or 0,
            "shard_bytes": shard_bytes or 0,
            "suffix": str(suffix or ""),
            "index": bool(index),
        }
        options: dict[str, object] = {
            **encoding,
            **layout,
            "overwrite": bool(overwrite),
            "sync": bool(sync),
        }
        native_schema = native_or_none(schema)
        self._path = to_new_path(file) if is_path(file) else None
        options["path"] = self._path
        self._owned = contextlib.ExitStack()
        if self._path and self._path.is_fifo() and not append and not any(layout.values()):
            # Python waits on the pipe, since only its waits end at Ctrl-C.
            file, self._path = self._owned.enter_context(self._path.open("wb", 0)), None
        self._appends = append
        if not append:
            _refuse({"cut_incomplete_tail": cut_incomplete_tail}, "needs append=True")
        if self._path is None:
            self._write = write_function(file)
            _refuse({**layout, "append": append}, "needs a path, not a file object")
            self._flush = getattr(file, "flush", lambda: None)
            own = weakref.proxy(self)  # The collector cannot see a cycle through native code.
            self._native = _core.Writer.stream(
                lambda data: own._write(data), lambda: own._flush(), options, native_schema
            )
        elif append:
            compressed = (codec or "none").lower() != "none" or level
            others = {**layout, "compression": compressed, "overwrite": overwrite}
            _refuse(others, "does not go with append=True")
            on_cut = reporter(cut_incomplete_tail)
            self._native = _core.Writer.append(self._path, bool(sync), on_cut, native_schema)
        else:
            self._native = _core.Writer.create(self._path, options, native_schema)
        self._open = True

    def write(self, record: object) -> None:
        """Write one record: bytes as they are, a dict as an Example, or an array as a TensorProto.

        Any flat buffer of bytes counts as bytes, an array of uint8 too, unless it is wrapped in
        `Tensor`. In a dict, None leaves the feature out, and unless the schema says otherwise:

        - text and bytes, or a list of them, are a bytes list;
        - bool and integers, up to rank 1, are an int64 list, but not uint64 or an array of uint8;
        - float32 up to rank 1, and Python's floats, are a float list, but a float above 2^24 that
          float32 would round is an error;
        - any other array, and a `Tensor`, is a serialized tensor.

        A key keeps one type for the life of the writer. A record that is refused is not written,
        and the writer goes on.
        """
        self._native.write(record)

    def write_sequence(self, context: Mapping[str, object], lists: Mapping[str, object]) -> None:
        """Write a SequenceExample, as all later dicts then are. `lists` have a value a step."""
        self._native.write_example(context, lists)

    def write_batch(self, columns: Mapping[str, object] | _core.ArrowBatch) -> None:
        """Write an Example for each row, far faster than one by one. It is refused whole or not.

        A column is an array whose first axis is the rows, a list of values, or a `Ragged`. A row
        that is None or masked leaves the feature out. A column from a Loader keeps the storage of
        its feature, as a list or as a tensor. So does a whole `ArrowBatch`, but not the Arrow
        arrays that are taken from it: for those, give the writer `schema=loader.schema`.
        """
        self._native.write_batch(columns)

    @property
    def records(self) -> int:
        """The number of records written so far."""
        return self._native.records()

    def flush(self) -> None:
        """Pass on all records so far, so that a reader of a log or of a stream sees them."""
        self._native.flush()

    def close(self) -> None:
        """Finish the file and give it its name. Does nothing the second time."""
        if self._open:
            self._open = False
            with self._owned:
                self._native.commit()

    def abort(self) -> None:
        """Remove what was written. Does nothing after `close()`."""
        if self._open and not self._native.inherited():
            self._open = False
            with self._owned:
                self._native.abort()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind is None:
            self.close()
        else:
            self.abort()

    def __reduce__(self) -> Any:
        raise TypeError("a RecordWriter cannot be pickled or copied; open one in each process")

    # At the interpreter's end, the module's names may be gone before the writer is.
    def __del__(self, warn: Callable[..., None] = warnings.warn) -> None:
        if not self._open or self._native.inherited():
            return
        try:
            outcome = self._keep()
        except (OSError, ValueError) as error:
            outcome = f"its records are lost: {error}"
        warn(f"a RecordWriter was dropped without close(); {outcome}", RuntimeWarning, source=self)

    def _keep(self) -> str:
        if self._path is None:
            self.abort()
            return "its stream is left unfinished"
        kept = self._native.keep()
        if self._appends or not kept.name:
            return f"its records went to {self._path}"
        return f"{self._path} was not published, and the records are in {kept}"


def _refuse(options: Mapping[str, object], reason: str) -> None:
    for name, value in options.items():
        if value:
            raise ValueError(f"{name} {reason}")
