"""What the native module calls in Python."""

from tenwire._columns import get_storage_mark, mark_storage, masked, take_apart
from tenwire._damage import DataLossError
from tenwire._dtypes import dtype_name, numpy_dtype
from tenwire._ragged import assemble_ragged
from tenwire._values import Tensor, cast_numbers, check_is_array, export_dlpack, to_array, to_steps

__all__ = [
    "DataLossError",
    "Tensor",
    "assemble_ragged",
    "cast_numbers",
    "check_is_array",
    "dtype_name",
    "export_dlpack",
    "get_storage_mark",
    "mark_storage",
    "masked",
    "numpy_dtype",
    "take_apart",
    "to_array",
    "to_steps",
]
