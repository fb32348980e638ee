"""TensorFlow's names for NumPy's dtypes."""

import importlib
from typing import Any

import numpy as np


def dtype_name(dtype: Any) -> str:
    """Return the name of a dtype of NumPy, TensorFlow or PyTorch, which need not be a valid one."""
    if type(dtype).__module__ == "torch":
        return str(dtype).removeprefix("torch.").removesuffix("_x2")  # Packed pairs of float4.
    try:
        known = np.dtype(dtype)
    except TypeError:
        return str(getattr(dtype, "name", dtype))
    if known.kind in "OSTU":
        return "string"
    if known.names and known.names[0].startswith("q") and len(known.names) == 1:
        quantized: str = known.names[0]
        if quantized[1:] in np.sctypeDict and known == numpy_dtype(quantized):
            return quantized
    return str(known) if known.names else known.name


def numpy_dtype(name: str) -> np.dtype[Any]:
    """Return the dtype for a valid name."""
    if name == "string":
        return np.dtype(object)
    if name.startswith("q"):
        return np.dtype([(name, name[1:])])
    if not name.startswith(("bfloat", "float8", "float4", "int4", "uint4", "int2", "uint2")):
        return np.dtype(name)
    try:
        package = importlib.import_module("ml_dtypes")
    except ModuleNotFoundError:
        message = f"NumPy has no {name}; `pip install ml_dtypes` adds it"
        raise ModuleNotFoundError(message, name="ml_dtypes") from None
    dtype: np.dtype[Any] = np.dtype(getattr(package, name))
    return dtype
