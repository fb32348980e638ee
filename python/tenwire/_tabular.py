"""Columns and tables of Arrow, Polars and pandas as NumPy arrays, exactly or not at all.

`numpy.asarray` would replace nested nulls with NaN, promote the fields of a struct to one dtype,
and drop the shape and the permutation of an Arrow tensor.
"""

import itertools
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

type _Array = np.ndarray[Any, np.dtype[Any]]

NULL_ELEMENTS_MESSAGE = "some of the elements are missing, which a tensor cannot say"


def convert_tabular(value: Any) -> _Array | None:
    """Return a column or a table as an array, or None if `value` is neither."""
    # A library that was not imported has no instances.
    if arrow := sys.modules.get("pyarrow"):
        if isinstance(value, arrow.ChunkedArray):
            return _convert_arrow(value.combine_chunks())
        if isinstance(value, arrow.Array):
            return _convert_arrow(value)
        if isinstance(value, (arrow.ListScalar, arrow.ExtensionScalar)):
            return _convert_arrow_scalar(value)
        if isinstance(value, (arrow.Table, arrow.RecordBatch)):
            return _stack_columns(value.columns)
    if polars := sys.modules.get("polars"):
        if isinstance(value, polars.Series):
            return _convert_polars(value)
        if isinstance(value, polars.DataFrame):
            return _stack_columns(value.get_columns())
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.Series) and isinstance(value.dtype, pandas.ArrowDtype):
            return convert_tabular(value.array.__arrow_array__())
        if isinstance(value, pandas.DataFrame):
            return _convert_pandas_table(value)
    return None


def _convert_pandas_table(table: Any) -> _Array:
    dtypes = set(table.dtypes)
    if len(dtypes) <= 1 and all(isinstance(dtype, np.dtype) for dtype in dtypes):
        return np.asarray(table)
    columns = [column for _, column in table.items()]
    if any(not isinstance(column.dtype, np.dtype) and column.hasnans for column in columns):
        raise ValueError(NULL_ELEMENTS_MESSAGE)
    return _stack_columns(columns)


def _create_type_error(library: str, column_type: object) -> ValueError:
    return ValueError(
        f"the {library} type {column_type} cannot be stored exactly; cast it to numbers, strings or"
        " lists of them, and pass each field of a struct as its own feature"
    )


def _split_rows(values: _Array, lengths: _Array) -> _Array:
    """Return an array of objects, each the next `lengths[row]` items of `values`."""
    offsets = itertools.accumulate(lengths.tolist(), initial=0)
    rows = (values[start:end] for start, end in itertools.pairwise(offsets))
    return np.fromiter(
        map(_stack_lists, rows) if _has_lists(values) else rows, object, len(lengths)
    )


def _has_lists(values: _Array) -> bool:
    """Return whether `values` was converted from a column of variable-length lists."""
    return (
        values.dtype == object
        and values.size > 0
        and isinstance(values[0], (list, np.ndarray))
        and values.ndim == 1
    )


def _stack_lists(lists: _Array) -> Any:
    """Return the inner lists of one row as one array, or as Python lists if they have no dtype."""
    shapes = list(dict.fromkeys(map(np.shape, lists)))
    if len(shapes) > 1:
        raise ValueError(
            f"the inner lists of a row differ in length, with shapes {list(shapes[0])} and"
            f" {list(shapes[1])}, so the row is not a tensor; pad them to one length"
        )
    items = lists.tolist()
    return np.stack(items) if items and isinstance(items[0], np.ndarray) else items


def _split_fixed_rows(values: _Array, row_count: int, list_size: int) -> _Array:
    if _has_lists(values):
        return _split_rows(values, np.full(row_count, list_size))
    return values.reshape(row_count, list_size, *values.shape[1:])


def _create_empty_lists(row_count: int) -> _Array:
    """Return rows of Python's empty list, which has neither a dtype nor a rank."""
    return np.fromiter(([] for _ in range(row_count)), object, row_count)


def _convert_arrow_scalar(scalar: Any) -> _Array:
    arrow = sys.modules["pyarrow"]
    if not scalar.is_valid:
        raise ValueError(NULL_ELEMENTS_MESSAGE)
    if isinstance(scalar, arrow.ExtensionScalar):
        array = scalar.type.wrap_array(arrow.repeat(scalar.value, 1))
        return np.asarray(_convert_arrow(array)[0])
    values = _convert_arrow(scalar.values)
    return np.asarray(_stack_lists(values)) if _has_lists(values) else values


def _convert_arrow(array: Any) -> _Array:
    arrow = sys.modules["pyarrow"]
    types, column_type = arrow.types, array.type
    if array.null_count:
        raise ValueError(NULL_ELEMENTS_MESSAGE)
    if isinstance(column_type, arrow.FixedShapeTensorType):
        # `shape` is that of the memory, and logical axis i is its axis `permutation[i]`.
        tensors = _convert_arrow(array.storage).reshape(len(array), *column_type.shape)
        permutation = column_type.permutation or range(tensors.ndim - 1)
        return tensors.transpose(0, *(axis + 1 for axis in permutation))
    if isinstance(column_type, arrow.BaseExtensionType):
        storage = _convert_arrow(array.storage)
        return storage != 0 if isinstance(column_type, arrow.Bool8Type) else storage
    if types.is_dictionary(column_type):
        return _convert_arrow(array.dictionary_decode())
    if types.is_run_end_encoded(column_type):
        start, length = array.find_physical_offset(), array.find_physical_length()
        ends = np.minimum(
            array.run_ends.to_numpy()[start : start + length] - array.offset, len(array)
        )
        values = _convert_arrow(array.values.slice(start, length))
        return np.repeat(values, np.diff(ends, prepend=0), axis=0)
    if types.is_fixed_size_list(column_type):
        return _split_fixed_rows(_convert_arrow(array.flatten()), len(array), column_type.list_size)
    is_list = types.is_list, types.is_large_list, types.is_list_view, types.is_large_list_view
    if any(predicate(column_type) for predicate in is_list):
        values = _convert_arrow(array.flatten())
        if types.is_null(column_type.value_type):
            return _create_empty_lists(len(array))
        return _split_rows(values, array.value_lengths().to_numpy())
    if (
        types.is_nested(column_type)
        or types.is_decimal(column_type)
        or types.is_temporal(column_type)
    ):
        raise _create_type_error("Arrow", column_type)
    return np.asarray(array.to_numpy(zero_copy_only=False))


def _convert_polars(series: Any) -> _Array:
    polars = sys.modules["polars"]
    dtype = series.dtype
    if series.null_count():
        raise ValueError(NULL_ELEMENTS_MESSAGE)
    if dtype == polars.Array:
        items = (
            series.arr.explode() if len(series) and dtype.size else polars.Series(dtype=dtype.inner)
        )
        return _split_fixed_rows(_convert_polars(items), len(series), dtype.size)
    if dtype == polars.List:
        lengths = series.list.len()
        # Depending on the version of Polars, an empty list explodes to a null.
        values = _convert_polars(series.filter(lengths > 0).explode())
        if dtype.inner == polars.Null:
            return _create_empty_lists(len(series))
        return _split_rows(values, lengths.to_numpy())
    is_number = dtype.is_float() or (dtype.is_integer() and "128" not in str(dtype))
    others = "Boolean", "String", "Binary", "Categorical", "Enum", "Object", "Null"
    if not is_number and dtype.base_type().__name__ not in others:
        raise _create_type_error("Polars", dtype)
    return np.asarray(series.to_numpy())


def _stack_columns(columns: Sequence[Any]) -> _Array:
    """Return a table as `[rows, columns]`, if one dtype holds every value exactly."""
    arrays = [np.asarray(c) if (array := convert_tabular(c)) is None else array for c in columns]
    table = np.stack(arrays, axis=1)
    for index, array in enumerate(arrays):
        if array.dtype.kind not in "iu" or table.dtype.kind not in "fc":
            continue
        with np.errstate(invalid="ignore"):
            is_exact = np.array_equal(table[:, index].real.astype(array.dtype), array)
        if not is_exact:
            raise ValueError(
                f"column {index} of the table is {array.dtype}, and {table.dtype} would round it;"
                " pass each column as its own feature"
            )
    return table
