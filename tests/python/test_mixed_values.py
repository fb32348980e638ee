"""Lists and columns that mix kinds of values, or lack some."""

import numpy as np
import pyarrow as pa
import pytest
from ml_dtypes import bfloat16

import tenwire
from tenwire import FeatureSpec, Ragged
from tests.support.examples import rows, tensor
from tests.support.package import same_array


def written(tmp_path, *steps, **options):
    """Write each dict as a row, and each list's dict as a batch. Returns the values of `x`."""
    with tenwire.RecordWriter(tmp_path / "out", sync=False, **options) as writer:
        for step in steps:
            writer.write_batch(*step) if isinstance(step, list) else writer.write(step)
    return [row.get("x") for row in rows((tmp_path / "out").read_bytes())]


@pytest.mark.parametrize("values", [[np.float32(0.5), 2], [0.5, np.float32(2)], [0.5, np.int8(2)]])
def test_pythons_numbers_and_numpys_make_a_float_list(tmp_path, values):
    assert written(tmp_path, {"x": values}, [{"x": values}]) == [[0.5, 2], [0.5], [2]]


def test_a_float64_among_them_makes_a_tensor(tmp_path):
    ((stored,),) = written(tmp_path, {"x": [0.1, np.float64(0.2), 3]})
    same_array(tensor(stored), np.array([0.1, 0.2, 3]))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (0.5, [0.5, 1700000001]),
        (np.float64(1), 2**60 + 1),
        (np.float64(1), [0.5, 2**60 + 1]),
        (np.float16(1), 2049),
        (np.ones(2, bfloat16), [257, 1]),
        (None, [np.float32(1), 1700000001]),
        (None, [np.float64(1), 2**60 + 1]),
    ],
)
def test_an_integer_is_not_rounded(tmp_path, first, second):
    with pytest.raises(ValueError, match=r"cannot hold|would be rounded"):
        written(tmp_path, {"x": first}, {"x": second})


def test_unless_a_schema_says(tmp_path):
    schema = {"x": FeatureSpec.variable("float32")}
    assert written(tmp_path, {"x": [0.5, 1700000001]}, schema=schema) == [[0.5, 1700000000]]


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        (pa.array([[2**60 + 1, None], [3, 4]]), "missing"),
        (pa.chunked_array([[[1, None]]]), "missing"),
        ([[np.ma.array([1, 2], mask=[0, 1])]], "missing"),
        ([[1, None]], "NoneType is not a number"),
    ],
)
def test_a_missing_element_is_refused(tmp_path, column, cause):
    with pytest.raises(ValueError, match=cause):
        written(tmp_path, [{"x": column}])


@pytest.mark.parametrize("dtype", ["f4", "i8", "u1"])
def test_a_batch_may_lack_a_tensor_in_every_row(tmp_path, dtype):
    stored = written(tmp_path, [{"x": np.zeros((1, 2, 2), dtype)}], [{"x": [None, None]}])
    assert stored[1:] == [None, None]


@pytest.mark.parametrize("values", [np.array([1, 1e300]), np.array([1, None])])
def test_what_is_masked_is_not_looked_at(tmp_path, values):
    schema = {"x": FeatureSpec.fixed("float32", optional=np.True_)}
    assert written(tmp_path, [{"x": np.ma.array(values, mask=[0, 1])}], schema=schema) == [
        [1],
        None,
    ]


def test_padding_keeps_its_fill():
    padded = Ragged(np.array(["a", "b", "c"]), [0, 2, 3]).padded("<pad>")
    assert padded.tolist() == [["a", "b"], ["c", "<pad>"]]
    with pytest.raises(ValueError, match="int64 cannot hold"):
        Ragged(np.arange(3), [0, 2, 3]).padded(0.5)


def test_arrow_drops_and_rounds_nothing():
    with pytest.raises(TypeError, match="'x' is a list"):
        tenwire.to_arrow({"x": [0.1]})
    with pytest.raises(ValueError, match="no values"):
        tenwire.to_arrow({"x": np.array([None]), "y": np.ones(1)})


@pytest.mark.parametrize("real", [np.float64(0.5), np.float32(0.5), np.complex64(1)])
def test_numpy_integer_among_reals_is_not_rounded(real):
    integer = np.int64(2**53 + 1)
    for values in ([real, integer], [np.array([real]), np.array([integer])]):
        with pytest.raises(ValueError, match="cannot hold these numbers"):
            tenwire.serialize_example({"x": values})
    record = tenwire.serialize_example({"x": [real, np.int64(2**53)]})
    assert tenwire.parse_tensor(tenwire.parse_example(record)["x"]).tolist() == [real, 2**53]
