"""Between Python's forms of a column and the parts that the native module takes."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tenwire._ragged import Ragged
from tenwire._values import Array, Tensor, is_masked_array, to_array, to_steps

_STORAGE_KEY = "tenwire.storage"


class Parts(NamedTuple):
    """The fields of the C++ library's Column."""

    values: Any
    offsets: Array | None = None
    step_offsets: Array | None = None
    validity: Array | None = None
    shapes: Array | None = None
    shape_offsets: Array | None = None


def masked(values: Array, valid: Array | None) -> Array:
    """Mask the rows that are not valid."""
    mask = np.zeros(values.shape, bool)
    if valid is not None:
        mask[~valid] = True
    return np.ma.MaskedArray(values, mask)


def mark_storage(dtype: np.dtype[Any], is_tensor: bool, rank: int) -> np.dtype[Any]:
    """Return `dtype` with metadata that records how a decoded column of `rank` was stored.

    NumPy keeps the metadata when an array is indexed, masked, copied or pickled.
    """
    return np.dtype(dtype, metadata={_STORAGE_KEY: (is_tensor, rank)})


def get_storage_mark(column: object) -> bool | None:
    """Return the `is_tensor` of mark_storage, or None if there is none or the rank has changed."""
    while isinstance(column, Ragged):
        column = column.values
    if not isinstance(column, np.ndarray) or column.dtype.metadata is None:
        return None
    is_tensor, rank = column.dtype.metadata.get(_STORAGE_KEY, (None, None))
    return bool(is_tensor) if rank == column.ndim else None


def take_apart(column: Any, in_steps: bool) -> Parts:
    """Return the parts of a column. With `in_steps`, each row is the steps of a feature list."""
    if isinstance(column, Tensor):
        parts = take_apart(column.value, in_steps)
        return parts._replace(values=Tensor(parts.values))
    if isinstance(column, Ragged):
        return _of_ragged(column, in_steps)
    if is_masked_array(column):
        return _of_masked(column, in_steps)
    if isinstance(column, (list, tuple)):
        return _of_rows(column, in_steps)
    if hasattr(column, "__dlpack__") and not hasattr(column, "__arrow_c_array__"):
        array = column
    elif isinstance(column, (str, bytes, int, float)):
        return Parts(column)  # To be refused as a scalar.
    else:
        array = to_array(column, True)
    if isinstance(array, np.ndarray) and array.dtype == object and array.ndim == 1:
        return _of_rows(array.tolist(), in_steps)
    if not in_steps:
        return Parts(array)
    array = to_array(array, True)
    if array.ndim < 2:
        raise ValueError("expected an axis for the rows and one for the steps")
    rows, steps, *cell = array.shape
    return Parts(array.reshape(rows * steps, *cell), step_offsets=np.arange(rows + 1) * steps)


def _bits(valid: Any) -> Array | None:
    return None if valid is None or np.all(valid) else np.packbits(valid, bitorder="little")


def _offsets(lengths: Iterable[int]) -> Array:
    return np.fromiter(itertools.accumulate(lengths, initial=0), np.int64)


def _of_ragged(column: Ragged, in_steps: bool) -> Parts:
    offsets = np.asarray(column.offsets, np.int64)
    validity = _bits(column.valid)
    if column.steps or in_steps:
        steps = take_apart(column.values, False)
        if (
            steps.step_offsets is not None
            or steps.validity is not None
            or column.shapes is not None
        ):
            raise ValueError("a step cannot have steps of its own, or be missing")
        return steps._replace(step_offsets=offsets, validity=validity)
    if column.shapes is None:
        return Parts(column.values, offsets, validity=validity)
    shapes = (np.asarray(part, np.int64) for part in (column.shapes.values, column.shapes.offsets))
    return Parts(column.values, offsets, None, validity, *shapes)


def _of_masked(column: Any, in_steps: bool) -> Parts:
    mask: Any = np.ma.getmaskarray(column)
    mask = mask[mask.dtype.names[0]] if mask.dtype.names else mask
    cell_axes = tuple(range(1, mask.ndim))
    missing = np.atleast_1d(mask.any(cell_axes))
    if (partly := np.flatnonzero(missing & ~mask.all(cell_axes))).size:
        raise ValueError(f"row {partly[0]} is only partly masked; use a tenwire.Ragged")
    values = column.data
    if missing.any():  # What is under the mask need not be valid.
        values = values.copy()
        values[missing] = values[np.argmin(missing)] if not missing.all() else _blank(values.dtype)
    return take_apart(values, in_steps)._replace(validity=_bits(~missing))


def _blank(dtype: np.dtype[Any]) -> object:
    return b"" if dtype.kind == "O" else np.zeros((), dtype)


def _of_rows(rows: Sequence[Any], in_steps: bool) -> Parts:
    valid = [row is not None for row in rows] if type(None) in set(map(type, rows)) else None
    if not in_steps:
        return _of_cells(rows, valid)._replace(validity=_bits(valid))
    steps = [() if row is None else to_steps(row) for row in rows]
    parts = _of_cells(list(itertools.chain.from_iterable(steps)), None)
    return parts._replace(step_offsets=_offsets(map(len, steps)), validity=_bits(valid))


def _of_cells(cells: Sequence[Any], valid: Sequence[bool] | None) -> Parts:
    types = set(map(type, cells)) - {type(None)}
    if types == {Tensor}:
        parts = _of_cells([cell and cell.value for cell in cells], valid)
        return parts._replace(values=Tensor(parts.values))
    present = cells if valid is None else list(itertools.compress(cells, valid))
    if not present or types <= {list, tuple}:
        if len(present) < len(cells) or len(set(map(len, cells))) > 1:
            lengths = (0 if cell is None else len(cell) for cell in cells)
            return Parts(list(itertools.chain.from_iterable(present)), _offsets(lengths))
        return Parts(cells)
    if any(
        hasattr(kind, "__len__") and not issubclass(kind, (str, bytes, bytearray, memoryview))
        for kind in types
    ):
        return _of_arrays(cells)
    return Parts(cells if valid is None else [present[0] if c is None else c for c in cells])


def _is_empty_list(cell: object) -> bool:
    return isinstance(cell, (list, tuple, range)) and not cell


def _of_arrays(cells: Sequence[Any]) -> Parts:
    given = [None if cell is None else to_array(cell, True) for cell in cells]
    # An empty list has no dtype of its own, and an array of shape [0] takes that of the other rows.
    typed = [a for a, c in zip(given, cells, strict=True) if a is not None and (a.size or a is c)]
    typed = [array for array in typed if array.shape != (0,)] or typed
    like = (typed or [a for a in given if a is not None])[0]
    for other in typed:
        if other.dtype != like.dtype and not {other.dtype.kind, like.dtype.kind} <= set("OSTU"):
            raise ValueError(f"some rows are {like.dtype} and others {other.dtype}")
    if all(a is None or a.ndim == 0 for a in given):
        return Parts(np.stack([like if a is None else a for a in given]))
    empty = np.zeros((0, *like.shape[1:]), like.dtype)
    arrays = [
        empty if a is None or (a.size == 0 and a.dtype != like.dtype) or _is_empty_list(cell) else a
        for a, cell in zip(given, cells, strict=True)
    ]
    fitted = [empty if array.shape == (0,) else array for array in arrays]
    if all(array.ndim and array.shape[1:] == like.shape[1:] for array in fitted):
        return Parts(np.concatenate(fitted), _offsets(map(len, fitted)))
    return Parts(
        np.concatenate([array.ravel() for array in arrays]),
        _offsets(array.size for array in arrays),
        shapes=np.array([size for array in arrays for size in array.shape], np.int64),
        shape_offsets=_offsets(array.ndim for array in arrays),
    )
