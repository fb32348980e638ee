"""What a transform's result counts against a loader's budget."""

import sys
from collections.abc import Iterable, Mapping
from types import NoneType, SimpleNamespace
from typing import Any

import numpy as np

from tenwire import _core
from tenwire._ragged import Ragged

_SCALAR_TYPES = frozenset({NoneType, bool, bytearray, bytes, complex, float, int, str})
_MAX_DEPTH = 8


class _UnknownSizeError(Exception):
    """The value can hold memory that Python does not report, as a Pillow image does."""


def measure_result(value: object) -> int | None:
    """Return the bytes that `value` holds apart from those of its batch, or None if unknown."""
    try:
        return _measure(value, depth=0)
    except _UnknownSizeError:
        return None


def _measure(value: Any, depth: int) -> int:
    items: Iterable[object]
    if depth > _MAX_DEPTH:
        raise _UnknownSizeError
    if type(value) in _SCALAR_TYPES or type(value) is _core.ArrowBatch:
        return sys.getsizeof(value)
    if isinstance(value, np.ndarray):
        if value.dtype == object:
            return value.nbytes + _measure(value.ravel().tolist(), depth)
        while isinstance(value.base, np.ndarray):
            value = value.base
        if type(value.base) is _core.BatchMemory:
            return 0
        is_view_of_bytes = isinstance(value.base, (bytes, bytearray, memoryview))
        return _measure(value.base, depth + 1) if is_view_of_bytes else int(value.nbytes)
    if isinstance(value, memoryview):
        return _measure(value.obj, depth + 1)
    if isinstance(value, Ragged):
        items = (value.values, value.offsets)
    elif isinstance(value, Mapping):
        items = (*value, *value.values(), *getattr(value, "__dict__", {}).values())
    elif isinstance(value, (list, tuple, set, frozenset)):
        if set(map(type, value)) <= _SCALAR_TYPES:
            return sum(map(sys.getsizeof, value), sys.getsizeof(value))
        items = value
    elif isinstance(size := getattr(value, "nbytes", None), int):
        return size
    elif hasattr(value, "__dlpack__") and hasattr(getattr(value, "dtype", None), "size"):
        return int(np.prod(value.shape)) * int(value.dtype.size)  # TensorFlow's tensors.
    elif isinstance(value, SimpleNamespace):
        items = vars(value).values()
    elif fields := getattr(value, "__dataclass_fields__", None):
        items = [getattr(value, name, None) for name in fields]
    else:
        raise _UnknownSizeError
    return sum((_measure(item, depth + 1) for item in items), sys.getsizeof(value))
