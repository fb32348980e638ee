"""The values that the native module leaves to NumPy to convert."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tenwire import _core
from tenwire._tabular import NULL_ELEMENTS_MESSAGE, convert_tabular

type Array = np.ndarray[Any, np.dtype[Any]]
_STRINGS = (str, bytes, bytearray, memoryview)
_FLOAT4_OVERFLOW_THRESHOLD = 7  # The maximum, 6, plus half a unit in the last place.
_FLOAT32_INTEGER_LIMIT = 2**24  # Above it, float32 skips integers.


class Tensor:
    """Marks a value, or a column, to be stored as serialized tensors even if a list would do."""

    __slots__ = ("value",)

    def __init__(self, value: object) -> None:
        self.value = value

    def __repr__(self) -> str:
        return f"Tensor({self.value!r})"


def is_masked_array(value: object) -> bool:
    """Tell without importing numpy.ma, which is slow."""
    return "numpy.ma" in sys.modules and isinstance(value, np.ma.MaskedArray)


def check_is_array(record: Any) -> None:
    """Refuse what would be a tensor only by accident, such as text or a number."""
    if isinstance(record, (str, int, float, list, tuple, type(None))):
        advice = "; encode text, and wrap other values in tenwire.Tensor"
    elif hasattr(record, "SerializeToString"):
        advice = "; pass its SerializeToString()"
    elif _is_of_tensorflow(record) and record.shape == () and record.dtype.name == "string":
        advice = "; pass its numpy()"
    else:
        return
    raise TypeError(f"a record is bytes, a dict or an array, not {type(record).__name__}{advice}")


def export_dlpack(value: Any) -> object:
    """Return the DLPack capsule of `value`, or None if the producer cannot export it."""
    if hasattr(value, "resolve_neg"):
        # PyTorch conjugates and negates by a flag, which DLPack would drop.
        value = value.detach().resolve_conj().resolve_neg()
    elif getattr(getattr(value, "dtype", None), "name", None) in ("string", "resource", "variant"):
        return None  # TensorFlow's __dlpack__ aborts the process for these dtypes.
    elif hasattr(value, "null_count") or hasattr(getattr(value, "type", None), "extension_name"):
        return None  # An Arrow array or tensor, which convert_tabular checks.
    try:
        try:
            # Only a versioned capsule says whether sub-byte elements are packed or padded.
            return value.__dlpack__(max_version=(1, 1))
        except BufferError, TypeError:
            return value.__dlpack__()
    except Exception:  # Each producer has its own class. The caller falls back to numpy.asarray.
        return None


def _is_of_tensorflow(value: object) -> bool:
    return type(value).__module__.startswith("tensorflow.") and hasattr(value, "numpy")


def _lacks_elements(value: Any) -> bool:
    """NumPy would put NaN in their place, and so make reals of the other integers."""
    if is_masked_array(value):
        return bool(np.ma.is_masked(value))
    if hasattr(value, "hasnans"):  # Of pandas.
        return not isinstance(value.dtype, np.dtype) and bool(value.hasnans)
    return bool(getattr(value, "null_count", 0))  # Of other implementations of Arrow.


def to_array(
    value: Any, for_feature: bool, by_dlpack: bool = True, has_spec: bool = False
) -> Array:
    """Convert anything but a plain array, and plain lists of Python's own numbers or strings."""
    if isinstance(value, (list, tuple, range)):
        return _from_lists(value, for_feature, has_spec)
    if (tabular := convert_tabular(value)) is not None:
        return tabular
    if _lacks_elements(value):
        raise ValueError(NULL_ELEMENTS_MESSAGE)
    dlpack_only = hasattr(value, "__dlpack__") and not hasattr(value, "__array__")
    # PyTorch's own conversion refuses bfloat16, float4 and gradients.
    if by_dlpack and (dlpack_only or hasattr(value, "resolve_neg")):
        return _core.parse_tensor(_core.serialize_tensor(value))
    if _is_of_tensorflow(value) and value.shape == ():
        scalar = value.numpy()  # Its own conversion fails on bfloat16, and drops final zeros.
        return np.array(scalar, object if isinstance(scalar, bytes) else None)
    array = np.asarray(value)
    if array.dtype == object and array.ndim == 0 and array[()] is value:
        raise ValueError(f"{type(value).__name__} is not a number, text, bytes, a list or an array")
    return array


def _from_lists(lists: Sequence[Any], for_feature: bool, has_spec: bool) -> Array:
    dtypes: dict[np.dtype[Any], None] = {}  # Of the leaves that have one, in order.
    own: list[Any] = []  # Python's numbers.
    typed_integers: list[Any] = []  # The scalars and arrays of an integer dtype.
    exact = for_feature  # Otherwise, TensorFlow goes by the dtypes of its own tensors alone.

    def plain(item: Any) -> Any:
        nonlocal exact
        if isinstance(item, (list, tuple, range)):
            return list(map(plain, item))
        if isinstance(item, (np.generic, *_STRINGS)):
            dtypes.setdefault(item.dtype if isinstance(item, np.generic) else np.dtype(object))
            if isinstance(item, np.integer):
                typed_integers.append(item)
        elif isinstance(item, (int, float, complex)):
            own.append(item)
            if isinstance(item, float) and not for_feature:
                dtypes.setdefault(np.dtype(np.float32))
        else:
            exact = exact or _is_of_tensorflow(item)
            item = to_array(item, for_feature)
            dtypes.setdefault(item.dtype)
            if item.dtype.kind in "iu":
                typed_integers.append(item)
            return item if item.ndim else item[()]
        return item

    leaves = plain(lists)
    if any(dtype.kind in "OSTU" for dtype in dtypes):
        return np.array(leaves, object)  # NumPy would spell out numbers, and drop final zeros.
    array = np.array(leaves)
    reals = [dtype for dtype in dtypes if dtype.kind not in "biu"]
    if array.dtype.kind == "f" and array.size and not reals and float not in map(type, own):
        raise ValueError("no one type of integer holds all of these")
    if exact and dtypes:
        # Python's numbers follow the others, as they do in NumPy.
        wanted = np.result_type(*dtypes)
        if wanted.kind == "b" or (array.dtype.kind in "fc" and wanted.kind in "iu"):
            wanted = array.dtype
    elif array.dtype.kind == "c":
        wanted = np.dtype(np.complex128)
    elif array.dtype.kind in "iu" and not for_feature:
        small = array.size == 0 or (array.min() >= -(2**31) and array.max() < 2**31)
        wanted = np.dtype(np.int32 if small else np.int64)
    else:
        wanted = reals[0] if reals else array.dtype  # TensorFlow goes by the first real number.
    cast_numbers(own, wanted, may_round=has_spec or not for_feature)
    if typed_integers and wanted.kind not in "biumM":  # `array` may have rounded them already.
        cast_numbers([value for item in typed_integers for value in item.ravel().tolist()], wanted)
    return array if array.dtype == wanted else cast_numbers(array, wanted)


def cast_numbers(numbers: Any, dtype: np.dtype[Any], may_round: bool = True) -> Array:
    """Convert to a new array. Reals may be rounded; any other change of value is an error.

    Without `may_round`, a real may only be rounded as to float32, and only up to 2^24.
    """
    given = numbers if isinstance(numbers, np.ndarray) else np.array(numbers, object)
    try:
        with np.errstate(all="ignore"):
            cast = given.astype(dtype, order="C")
            if "float" in dtype.name or dtype.kind == "c":
                fits = np.isfinite(cast) == np.isfinite(given.astype(np.complex128))
                if dtype.name == "float4_e2m1fn":  # It has no infinity, so an overflow saturates.
                    fits &= abs(given.astype(np.complex128)) < _FLOAT4_OVERFLOW_THRESHOLD
                if given.dtype == object:
                    pairs = zip(
                        given.flat, cast.astype(np.complex128).ravel().tolist(), strict=True
                    )
                    fits &= all(old == new for old, new in pairs if isinstance(old, int))
            else:
                fits = cast.view(dtype[0] if dtype.names else dtype).astype(object) == given
    except OverflowError, TypeError:
        fits = np.False_
    if not np.all(fits):
        raise ValueError(f"{dtype.names[0] if dtype.names else dtype} cannot hold these numbers")
    if not may_round and given.size and ("float" in dtype.name or dtype.kind == "c"):
        _check_rounding(given, cast)
    return cast


def _check_rounding(given: Array, cast: Array) -> None:
    exact, stored = (a.astype(np.complex128).ravel().view(np.float64) for a in (given, cast))
    with np.errstate(all="ignore"):
        is_allowed = (abs(exact) <= _FLOAT32_INTEGER_LIMIT) & (stored == exact.astype(np.float32))
    changed = exact[(stored != exact) & ~is_allowed & ~np.isnan(exact)]
    if changed.size:
        raise ValueError(
            f"{cast.dtype} cannot hold {changed[0].item()!r}; convert it with NumPy, or name the"
            " type in a schema to round it"
        )


def to_steps(steps: Any) -> tuple[object, ...]:
    """Return the value of each step of a feature list."""
    if isinstance(steps, Tensor):
        return tuple(map(Tensor, to_steps(steps.value)))
    if (
        isinstance(steps, _STRINGS)
        or not isinstance(steps, Iterable)
        or getattr(steps, "ndim", 1) == 0
    ):
        raise ValueError(f"expected a value for each step, but found {type(steps).__name__}")
    return tuple(steps)
