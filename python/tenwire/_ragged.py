"""Columns whose rows differ in length."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from tenwire._values import Array, cast_numbers


class Ragged:
    """A column whose rows differ in length: row `i` is `values[offsets[i]:offsets[i + 1]]`.

    Attributes:
        values: All rows back to back. For a feature list whose steps differ too, another Ragged.
        offsets: Where each row starts, and where the last one ends.
        valid: None, or for each row whether it has the feature. A row that lacks it is None.
        shapes: None, or for tensors that differ in shape, a Ragged of each one's dimensions.
            `values` is then flat.
        steps: Whether each row is the steps of a SequenceExample's feature list.
    """

    __slots__ = ("offsets", "shapes", "steps", "valid", "values")

    def __init__(
        self,
        values: Any,
        offsets: Any,
        *,
        valid: Any = None,
        shapes: Ragged | None = None,
        steps: bool = False,
    ) -> None:
        self.values = values
        self.offsets: Array = np.asarray(offsets)
        self.valid: Array | None = None if valid is None else np.asarray(valid, bool)
        self.shapes = shapes
        self.steps = steps or isinstance(values, Ragged)
        if self.offsets.ndim != 1 or self.offsets.size == 0 or self.offsets.dtype.kind not in "iu":
            raise ValueError("the offsets must be integers, one more than there are rows")
        if self.valid is not None and self.valid.shape != (len(self),):
            raise ValueError(f"valid must have an entry for each of the {len(self)} rows")

    @property
    def lengths(self) -> Array:
        """The length of each row."""
        return np.diff(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: int) -> Any:
        row = range(len(self))[operator.index(index)]
        if self.valid is not None and not self.valid[row]:
            return None
        start, end = self.offsets[row : row + 2]
        if isinstance(self.values, Ragged):
            return [self.values[step] for step in range(start, end)]
        if self.shapes is None:
            return self.values[start:end]
        return self.values[start:end].reshape(self.shapes[row])

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def tolist(self) -> list[Any]:
        """Return the rows as nested lists."""

        def plain(row: Any) -> Any:
            if isinstance(row, list):
                return [plain(step) for step in row]
            return row.tolist() if hasattr(row, "tolist") else row

        return [plain(row) for row in self]

    def padded(self, fill: object = None) -> Array:
        """Return one array, with each row filled up to the longest; by default with 0 or b""."""
        if self.shapes is not None:
            raise ValueError("tensors that differ in shape must be padded one by one")
        inner = self.values
        values = inner.padded(fill) if isinstance(inner, Ragged) else np.asarray(inner)
        strings = values.dtype.kind in "OSTU"
        lengths = self.lengths
        used = np.arange(lengths.max(initial=0)) < lengths[:, None]
        padded = np.zeros(used.shape + values.shape[1:], object if strings else values.dtype)
        if strings:
            padded[...] = b"" if fill is None else fill
        elif fill is not None:
            padded[...] = cast_numbers(fill, values.dtype)
        padded[used] = values[self.offsets[0] : self.offsets[-1]]
        return padded

    def __repr__(self) -> str:
        return f"Ragged(values={self.values!r}, offsets={self.offsets!r})"


def assemble_ragged(
    values: Any, offsets: Array, valid: Array | None, shapes: Ragged | None, steps: bool
) -> Ragged:
    """Make one from parts that are known to agree."""
    ragged = Ragged.__new__(Ragged)
    ragged.values = values
    ragged.offsets = offsets
    ragged.valid = valid
    ragged.shapes = shapes
    ragged.steps = steps
    return ragged
