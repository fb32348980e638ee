import array
import ctypes
import gc
import mmap
import tracemalloc

import numpy as np
import pytest

import tenwire
from tests.support.examples import message, tensor
from tests.support.package import python, same_array

GRID = np.arange(24, dtype="f4").reshape(2, 3, 4)


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


@pytest.mark.parametrize(
    "view",
    [GRID.T, GRID[::-1, :, ::2], GRID[1, 2, 3], np.broadcast_to(GRID[0, 0], (5, 4)), GRID[:, :0]],
)
def test_any_strides(view):
    same_array(tensor(tenwire.serialize_tensor(view)), np.array(view, order="C"))


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (memoryview(GRID), GRID),
        (memoryview(GRID.T), GRID.T),
        (OnlyDlpack(GRID), GRID),
        (OnlyDlpack(GRID[:, ::2].T), GRID[:, ::2].T),
        (OnlyDlpack(GRID > 3), GRID > 3),
        (array.array("h", [1, -2]), np.array([1, -2], "i2")),
        (bytearray(b"ab"), np.array([97, 98], "u1")),
        ((ctypes.c_double * 2)(1, 2), np.array([1.0, 2.0])),
        (np.frombuffer(b"\0" + GRID.tobytes(), "f4", offset=1), GRID.ravel()),
        (np.ma.array([1, 2], mask=False), np.array([1, 2])),
        (np.array(["é", ""], np.dtypes.StringDType()), np.array(["é".encode(), b""], object)),
    ],
)
def test_buffers_and_dlpack(value, expected):
    same_array(tensor(tenwire.serialize_tensor(value)), expected.copy())


def test_parses_from_any_buffer_to_an_array_of_its_own():
    data = tenwire.serialize_tensor(GRID)
    mapped = mmap.mmap(-1, len(data))
    mapped.write(data)
    spread = np.repeat(np.frombuffer(data, "u1"), 2)
    changing = bytearray(data)
    for buffer in (changing, mapped, memoryview(b"x" + data)[1:], spread[::2]):
        parsed = tenwire.parse_tensor(buffer)
        changing[:] = bytes(len(data))
        same_array(parsed, GRID)
        assert parsed.flags.aligned and parsed.flags.writeable
    mapped.close()  # Fails if anything still holds it.


def test_input_is_not_copied():
    large = np.ones((1024, 2048), "f4")
    data = bytearray(tenwire.serialize_tensor(large))
    for convert, value in [
        (tenwire.serialize_tensor, large.T),
        (tenwire.serialize_tensor, memoryview(large)),
        (tenwire.parse_tensor, data),
    ]:
        tracemalloc.start()
        convert(value)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert large.nbytes <= peak < 1.1 * large.nbytes


def test_a_large_tensor_of_typed_values_outlives_its_input():
    proto = message("TensorProto")
    proto.dtype = 9
    proto.tensor_shape.dim.add(size=100_000)
    proto.int64_val.extend(range(100_000))
    parsed = tenwire.parse_tensor(proto.SerializeToString())[::2]
    gc.collect()
    same_array(parsed, np.arange(0, 100_000, 2))


def nested_in_itself():
    items = []
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ([[1], [1, 2]], "the lists at depth 1 differ in length"),
        ([[1], 2], "differ in length"),
        (["a", 1], "both strings and numbers"),
        (["a", np.int8(1)], "expected text or bytes in element 1"),
        (2**63, "out of the range of int64"),
        ([np.uint64(2**63)], "int64 cannot hold"),
        (1e300, "out of the range of float32"),
        (None, "NoneType is not"),
        ({1}, "set is not"),
        ("\ud800", "surrogates"),
        (np.zeros(1, "M8[s]"), "datetime64"),
        (np.zeros(1, "i4,i4"), "f0"),
        (np.ma.array([1, 2], mask=[0, 1]), "missing"),
        (np.broadcast_to(np.uint8(0), 2**31), "split"),
        (nested_in_itself(), "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and value.isascii() else "",
)
def test_names_what_is_wrong_with_a_value(value, cause):
    with pytest.raises(ValueError, match=cause):
        tenwire.serialize_tensor(value)


def test_checks_the_dtype_and_the_fill_limit():
    data = tenwire.serialize_tensor(GRID)
    for dtype in ("float32", "f4", np.float32, np.dtype(">f4")):
        same_array(tenwire.parse_tensor(data, dtype), GRID)
    with pytest.raises(ValueError, match=r"int8.*float32|float32.*int8"):
        tenwire.parse_tensor(data, np.int8)
    with pytest.raises(TypeError, match="found str"):
        tenwire.parse_tensor("text")
    proto = message("TensorProto")
    proto.dtype = 1
    proto.tensor_shape.dim.add(size=1000)
    assert tenwire.parse_tensor(proto.SerializeToString()).shape == (1000,)
    with pytest.raises(ValueError, match="limit"):
        tenwire.parse_tensor(proto.SerializeToString(), max_fill_bytes=100)


def test_without_ml_dtypes_says_what_to_install():
    code = """
        sys.modules["ml_dtypes"] = None
        tenwire.parse_tensor(bytes.fromhex("080e12002202803f"))
    """
    assert b"NumPy has no bfloat16; `pip install ml_dtypes`" in python(code, status=1).stderr


def test_imports_nothing_but_numpy():
    code = """
        names = {name.split(".")[0] for name in sys.modules} - set(sys.stdlib_module_names)
        names.discard("sitecustomize")  # Debian's.
        print(*sorted(name for name in names if name[0] != "_"), "numpy.ma" in sys.modules)
    """
    assert python(code).stdout.split() == [b"numpy", b"tenwire", b"False"]
