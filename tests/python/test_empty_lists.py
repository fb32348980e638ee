"""An empty list fits a key of any rank, for the writer, for inference and for the decoder."""

import io
from pathlib import Path
from typing import Any

import numpy as np
import pytest

import tenwire
from tenwire import FeatureSpec, Tensor
from tests.support.examples import rows

BOXES = np.ones((1, 4), np.float32)
EMPTY_LISTS = {
    "float_list": np.zeros(0, np.float32),
    "int64_list": np.zeros(0, np.int64),
    "bytes_list": np.zeros(0, object),
    "no_kind": [],
}


def serialize_values(*values: object) -> list[bytes]:
    return [tenwire.serialize_example({"id": 1, "x": value}) for value in values]


def write_records(path: Path, records: list[Any]) -> Path:
    """Write each list's dict as a batch, and anything else as one record."""
    with tenwire.RecordWriter(path, sync=False) as writer:
        for record in records:
            writer.write_batch(*record) if isinstance(record, list) else writer.write(record)
    return path


def get_shapes(column: Any) -> list[Any]:
    return [None if cell is None else cell.shape for cell in column]


def load_shapes(path: Path) -> list[Any]:
    (batch,) = tenwire.Loader(path, batch_size=100)
    return get_shapes(batch["x"])


@pytest.mark.parametrize("kind", EMPTY_LISTS)
@pytest.mark.parametrize(
    ("shape", "expected"), [((-1, 4), (0, 4)), ((-1, -1), (0, 0)), (None, (0,))]
)
def test_empty_list_decodes_as_zero_rows(kind: str, shape: Any, expected: Any) -> None:
    records = serialize_values(EMPTY_LISTS[kind], BOXES, EMPTY_LISTS[kind], None)
    schema = {"x": FeatureSpec.tensor("float32", shape, optional=True)}
    column = tenwire.parse_batch(records, schema)["x"]
    assert get_shapes(column)[:3] == [expected, (1, 4), expected]
    assert column[1].tolist() == BOXES.tolist()
    assert column.valid.tolist() == [True, True, True, False]


@pytest.mark.parametrize("kind", EMPTY_LISTS)
@pytest.mark.parametrize("shape", [(), (1, 4), (1, -1)])
def test_empty_list_is_refused_if_the_shape_requires_rows(kind: str, shape: Any) -> None:
    schema = {"x": FeatureSpec.tensor("float32", shape)}
    with pytest.raises(ValueError, match='"x": expected'):
        tenwire.parse_batch(serialize_values(EMPTY_LISTS[kind]), schema)


@pytest.mark.parametrize("kind", EMPTY_LISTS)
@pytest.mark.parametrize("boxes", [BOXES, np.full((1, 4), b"a", object)])
def test_inference_counts_an_empty_list_as_zero_rows(tmp_path: Path, kind: str, boxes: Any) -> None:
    empty = EMPTY_LISTS[kind]
    first = write_records(tmp_path / "first", serialize_values(empty, boxes))
    last = write_records(tmp_path / "last", serialize_values(boxes, empty))
    assert load_shapes(first) == [(0, 4), (1, 4)]
    assert load_shapes(last) == [(1, 4), (0, 4)]


@pytest.mark.parametrize("kind", EMPTY_LISTS)
def test_empty_step_decodes_as_zero_rows(tmp_path: Path, kind: str) -> None:
    records = [
        tenwire.serialize_sequence_example({}, {"x": [step]}) for step in (EMPTY_LISTS[kind], BOXES)
    ]
    (batch,) = tenwire.Loader(write_records(tmp_path / "out", records), batch_size=2)
    assert get_shapes(batch["x"].values) == [(0, 4), (1, 4)]


def test_inference_still_refuses_numbers_among_tensors(tmp_path: Path) -> None:
    path = write_records(tmp_path / "out", serialize_values(EMPTY_LISTS["float_list"], BOXES, 0.5))
    with pytest.raises(ValueError, match=r"float values in record 0.*bytes values in record 1"):
        load_shapes(path)


def test_no_kind_among_scalar_tensors_is_missing(tmp_path: Path) -> None:
    path = write_records(tmp_path / "out", serialize_values([], np.float64(1)))
    (batch,) = tenwire.Loader(path, batch_size=2)
    assert batch["x"].tolist() == [None, 1]


def test_empty_list_after_the_sample_suggests_a_variable_dimension(tmp_path: Path) -> None:
    full, empty = serialize_values(BOXES, EMPTY_LISTS["float_list"])
    path = write_records(tmp_path / "out", [full] * 10_000 + [empty])
    with pytest.raises(ValueError, match=r'FeatureSpec.tensor\("float32", \(-1, 4\)\)'):
        list(tenwire.Loader(path, batch_size=1000))


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "O"])
def test_empty_array_may_follow_a_tensor(tmp_path: Path, dtype: str) -> None:
    empty = np.zeros(0, dtype)
    records = [
        {"x": BOXES},
        {"x": empty},
        [{"x": [empty]}],
        [{"x": empty[None]}],
        [{"x": [empty, BOXES]}],
    ]
    assert load_shapes(write_records(tmp_path / "out", records)) == [(1, 4), *[(0, 4)] * 4, (1, 4)]
    vectors = [{"x": Tensor(BOXES[0])}, {"x": empty}]
    assert load_shapes(write_records(tmp_path / "vectors", vectors)) == [(4,), (0,)]


@pytest.mark.parametrize("kind", EMPTY_LISTS)
@pytest.mark.parametrize("second", [{"x": BOXES}, [{"x": BOXES[None]}]])
def test_empty_array_may_precede_a_tensor(tmp_path: Path, kind: str, second: Any) -> None:
    empty = EMPTY_LISTS[kind]
    assert load_shapes(write_records(tmp_path / "row", [{"x": empty}, second])) == [(0, 4), (1, 4)]
    if kind != "no_kind":
        path = write_records(tmp_path / "batch", [[{"x": [empty]}], second])
        assert load_shapes(path) == [(0, 4), (1, 4)]


def test_empty_array_still_sets_the_kind_of_later_lists() -> None:
    output = io.BytesIO()
    with tenwire.RecordWriter(output) as writer:
        with pytest.raises(ValueError, match='"y"'):
            writer.write({"x": EMPTY_LISTS["bytes_list"], "y": object()})
        writer.write({"x": EMPTY_LISTS["float_list"]})
        with pytest.raises(ValueError, match="as before"):
            writer.write({"x": b"a"})
        writer.write({"x": 1})
        with pytest.raises(ValueError, match="as before"):
            writer.write({"x": BOXES})
    empty, (number,) = (row["x"] for row in rows(output.getvalue()))
    assert (empty, number, type(number)) == ([], 1, float)
