"""Arrays and .npy files for the tests."""

import io
import json
import warnings

import numpy as np


def npy(array, version=None):
    """Return the bytes of the .npy file that NumPy writes for an array."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        np.lib.format.write_array(file, array, version)
    return file.getvalue()


def npy_with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text.encode() + data


def header(descr, shape, fortran=False):
    return npy_with_header(repr({"descr": descr, "fortran_order": fortran, "shape": shape}))


def layouts(array):
    """Return the same array in both memory orders and both byte orders."""
    swapped = array.byteswap().view(array.dtype.newbyteorder(">"))
    return [np.array(each, order=order) for each in (array, swapped) for order in "CF"]


def random_array(rng, dtype, shape):
    """Return an array of random bits, or of random text of mixed lengths."""
    dtype, count = np.dtype(dtype), int(np.prod(shape))
    if dtype.kind == "b":
        return rng.integers(0, 2, shape).astype(bool)
    if dtype.kind in "SU":
        letters = list("a\0\xe9\u65e5\U0001f600" if dtype.kind == "U" else "ab\0")
        words = [
            "".join(letters[i] for i in rng.integers(0, len(letters), rng.integers(6)))
            for _ in range(count)
        ]
        return np.array(words, dtype).reshape(shape)
    return np.frombuffer(rng.bytes(count * dtype.itemsize), dtype).reshape(shape)


def safetensors(entries):
    header, data = {"__metadata__": {"format": "pt"}}, b""
    for key, (dtype, array) in entries.items():
        header[key] = {
            "dtype": dtype,
            "shape": array.shape,
            "data_offsets": [len(data), len(data) + array.nbytes],
        }
        data += array.tobytes()
    text = json.dumps(header).encode() + b"  "
    return len(text).to_bytes(8, "little") + text + data
