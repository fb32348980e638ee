"""A DLPack producer for the types and layouts that no installed library exports."""

import ctypes
from collections.abc import Sequence

import numpy as np

TYPE_CODES = {"int2": 0, "int4": 0, "uint2": 1, "uint4": 1, "float4_e2m1fn": 17}
IS_SUBBYTE_TYPE_PADDED = 1 << 2
Deleter = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
create_capsule = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p
)(("PyCapsule_New", ctypes.pythonapi))


class DLTensor(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device_type", ctypes.c_int32),
        ("device_id", ctypes.c_int32),
        ("ndim", ctypes.c_int32),
        ("code", ctypes.c_uint8),
        ("bits", ctypes.c_uint8),
        ("lanes", ctypes.c_uint16),
        ("shape", ctypes.POINTER(ctypes.c_int64)),
        ("strides", ctypes.POINTER(ctypes.c_int64)),
        ("byte_offset", ctypes.c_uint64),
    )


class DLManagedTensor(ctypes.Structure):
    _fields_ = (("tensor", DLTensor), ("context", ctypes.c_void_p), ("deleter", Deleter))


class DLManagedTensorVersioned(ctypes.Structure):
    _fields_ = (
        ("major_version", ctypes.c_uint32),
        ("minor_version", ctypes.c_uint32),
        ("context", ctypes.c_void_p),
        ("deleter", Deleter),
        ("flags", ctypes.c_uint64),
        ("tensor", DLTensor),
    )


class Producer:
    """Exports the memory of `data`. With `major_version=None` it has no versioned capsule."""

    def __init__(
        self,
        data: np.ndarray,
        code: int,
        bits: int,
        shape: Sequence[int],
        *,
        strides: Sequence[int] | None = None,
        lanes: int = 1,
        byte_offset: int = 0,
        flags: int = 0,
        major_version: int | None = 1,
        device_type: int = 1,
    ) -> None:
        self.deleter_call_count = 0
        self._data = data
        self._major_version = major_version
        sizes = ctypes.c_int64 * len(shape)
        tensor = DLTensor(data.ctypes.data, device_type, 0, len(shape), code, bits, lanes)
        tensor.shape = sizes(*shape)
        tensor.strides = None if strides is None else sizes(*strides)
        tensor.byte_offset = byte_offset
        deleter = Deleter(self._count_deleter_call)
        self._unversioned = DLManagedTensor(tensor, None, deleter)
        self._versioned = DLManagedTensorVersioned(
            major_version or 0, 1, None, deleter, flags, tensor
        )

    def _count_deleter_call(self, _address: int) -> None:
        self.deleter_call_count += 1

    def __dlpack__(self, *, max_version: tuple[int, int] | None = None) -> object:
        if max_version is None:
            return create_capsule(ctypes.addressof(self._unversioned), b"dltensor", None)
        if self._major_version is None:
            raise TypeError("unexpected keyword argument 'max_version'")
        return create_capsule(ctypes.addressof(self._versioned), b"dltensor_versioned", None)
