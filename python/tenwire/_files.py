"""The paths and file objects that callers pass."""

import errno
import io
import numbers
import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Protocol

from tenwire import _core

type FilePath = str | bytes | os.PathLike[str]
type Paths = FilePath | Iterable[FilePath]


class Readable(Protocol):
    """A file object that is open to read bytes."""

    def read(self, size: int, /) -> bytes: ...


class Writable(Protocol):
    """A file object that is open to write bytes."""

    def write(self, data: bytes, /) -> object: ...


def is_path(value: object) -> bool:
    """Say whether it is a path. The files of fsspec pose as paths, but are open already."""
    return isinstance(value, (str, bytes, os.PathLike)) and not hasattr(value, "closed")


def _check_path(text: str) -> None:
    if not text or "\0" in text:
        raise ValueError("the path is empty, or has a zero byte")
    if "://" in text and not os.path.lexists(text.partition("://")[0] + ":"):
        raise ValueError(f"{text!r} is a URL; pass a file object, such as one from fsspec")


def to_path(path: Any) -> Path:
    """Return it as an absolute path, which stays right if the working folder changes."""
    _check_path(text := os.fsdecode(path))
    return Path(text).absolute()


def to_new_path(path: Any) -> Path:
    """Likewise for a file to write. A Path would drop the final slash that names a folder."""
    if os.fsdecode(path).endswith(os.sep):
        raise IsADirectoryError(errno.EISDIR, "expected the name of a file", path)
    return to_path(path)


def find_files(paths: Any, allow_missing_shards: bool) -> list[str]:
    """Expand a path, a pattern or several."""
    if hasattr(paths, "read"):
        raise TypeError("expected paths; only a RecordReader reads a file object")
    patterns = [os.fsdecode(path) for path in ([paths] if is_path(paths) else paths)]
    for pattern in patterns:
        _check_path(pattern)
    # Found as they were given, since the working folder's own name may look like a pattern.
    found = _core.find_files(patterns, allow_missing_shards)
    folder = "" if all(map(os.path.isabs, patterns)) else os.getcwd()
    return [os.path.join(folder, os.fsdecode(path)) for path in found]


def _check_binary(file: object, method: str) -> None:
    if not hasattr(file, method):
        raise TypeError(f"expected a path or a file object, but found {type(file).__name__}")
    if isinstance(file, io.TextIOBase):
        raise TypeError('the file is open for text; open it with "b" in the mode')


def _not_ready() -> OSError:
    return BlockingIOError(errno.EAGAIN, "the file does not block, and is not ready")


def write_function(file: Any) -> Callable[[bytes], None]:
    """Return a function that writes all of its argument, which `file.write` need not."""
    _check_binary(file, "write")

    def write(data: bytes) -> None:
        while data:
            count = file.write(data)
            if count is None and isinstance(file, io.RawIOBase):
                raise _not_ready()
            if isinstance(count, bool) or not isinstance(count, numbers.Integral):
                return  # An object that returns no byte count has written all of `data`.
            if int(count) <= 0:
                raise OSError(
                    errno.EIO, f"the file's write() returned {count} for {len(data)} bytes"
                )
            data = data[int(count) :]

    return write


class InputStream:
    """A file object to make passes over, each from where it stood at first."""

    def __init__(self, file: Any) -> None:
        _check_binary(file, "read")
        self._file = file
        self._start = file.tell() if hasattr(file, "seekable") and file.seekable() else None
        self._used = False
        self._lock = threading.Lock()
        name = getattr(file, "name", None) or getattr(file, "path", None)
        self.name = ascii(name)[1:-1] if isinstance(name, str) else "the file object"

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_lock": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=threading.Lock())

    @property
    def repeatable(self) -> bool:
        """Whether there can be more than one pass."""
        return self._start is not None

    def read_function(self) -> Callable[[int], bytes]:
        """Start a pass. Passes may be interleaved."""
        if self._used and not self.repeatable:
            raise ValueError(f"{self.name} cannot seek, so it can be read only once")
        self._used = True
        file, position = self._file, self._start
        # A pipe must not be waited on for more than it has.
        read_some = getattr(file, "read1", file.read) if position is None else file.read

        def read(size: int) -> bytes:
            nonlocal position
            with self._lock:
                if position is not None and file.tell() != position:
                    file.seek(position)
                data: bytes | None = read_some(size)
            if data is None:
                raise _not_ready()
            if position is not None:
                position += len(data)
            return data

        return read
