"""No value changes silently between Python and a record."""

import contextlib
import gzip
import io
import os
import pickle
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fsspec
import ml_dtypes
import numpy as np
import pytest
from PIL import Image

import tenwire
from tenwire import FeatureSpec, Ragged, Tensor
from tests.support.examples import message, rows, tensor
from tests.support.package import same_array
from tests.support.programs import ROOT, payloads

LARGE = 123456789.0  # float32 rounds it to 123456792.
BOXES = [[1.0, 2.0], [3.0, 4.0]]


def write_steps(*steps: Any, **options: Any) -> list[Any]:
    """Write each dict as a row and each list's dict as a batch. Return the values of `x`."""
    out = io.BytesIO()
    with tenwire.RecordWriter(out, **options) as writer:
        for step in steps:
            writer.write_batch(*step) if isinstance(step, list) else writer.write(step)
    return [row.get("x") for row in rows(out.getvalue())]


@pytest.mark.parametrize("first", [float("nan"), 0.5, np.float32(1)])
@pytest.mark.parametrize(
    "step",
    [
        {"x": LARGE},
        {"x": [0.5, -LARGE]},
        {"x": [np.float32(1), LARGE]},
        [{"x": [0.5, LARGE]}],
        [{"x": [None, [LARGE]]}],
    ],
)
def test_float32_guard_checks_every_row(first: object, step: Any) -> None:
    with pytest.raises(ValueError, match=r'"x": float32 cannot hold -?123456789\.0'):
        write_steps({"x": first}, step)
    stored = write_steps({"x": first}, step, schema={"x": FeatureSpec.variable("float32")})
    assert abs(stored[-1][-1]) == 123456792


def test_float32_guard_checks_steps_and_tensors() -> None:
    with pytest.raises(ValueError, match="float32 cannot hold"):
        tenwire.serialize_sequence_example({}, {"x": [0.5, LARGE]})
    with pytest.raises(ValueError, match="float32 cannot hold"):
        write_steps({"x": BOXES}, {"x": [[0.5, LARGE]]})
    assert write_steps({"x": 0.5}, {"x": 2.0**40}, {"x": float("inf")})[1:] == [[2**40], [np.inf]]


@pytest.mark.parametrize(
    ("dtype", "value"), [(np.float16, 1001.3), (ml_dtypes.bfloat16, 0.1), (np.complex64, LARGE)]
)
def test_only_a_schema_rounds_to_another_dtype(dtype: Any, value: float) -> None:
    with pytest.raises(ValueError, match=f"cannot hold {value}"):
        write_steps({"x": np.ones((), dtype)}, {"x": value})
    _, exact = write_steps({"x": np.ones((), dtype)}, {"x": 0.5})
    assert tenwire.parse_tensor(exact[0]) == dtype(0.5)
    (rounded,) = write_steps({"x": value}, schema={"x": FeatureSpec.tensor(dtype)})
    assert tenwire.parse_tensor(rounded[0]) == dtype(value)


@pytest.mark.parametrize("size", [(3, 2), (700, 600)])
def test_pillow_mask_is_written_as_zeros_and_ones(size: tuple[int, int]) -> None:
    image = Image.new("1", size, 1)
    image.putpixel((1, 0), 0)
    mask = np.asarray(image)
    assert mask.view(np.uint8).max() == 255
    for layout in (mask, mask.T):
        expected = layout.view(np.uint8) != 0
        stored = write_steps({"x": layout}, [{"x": layout[None]}], [{"x": [layout]}])
        for proto in [tenwire.serialize_tensor(layout), *(values[0] for values in stored)]:
            same_array(tensor(proto), expected)
    assert write_steps({"x": mask[0, :3]}) == [[1, 0, 1]]


REAL_DTYPES = [
    *["float16", "float32", "float64", "complex64", "complex128", "bfloat16", "float8_e5m2"],
    *["float8_e4m3fn", "float8_e4m3fnuz", "float8_e4m3b11fnuz", "float8_e5m2fnuz"],
]
INTEGER_DTYPES = ["int2", "int4", "int8", "int16", "int32", "int64", "uint8", "uint64"]


@pytest.mark.parametrize(
    "spec",
    [
        *(FeatureSpec.tensor(name, 2, optional=True) for name in REAL_DTYPES + INTEGER_DTYPES),
        *(
            FeatureSpec.fixed(name, shape, optional=True)
            for name in ("i8", "f4")
            for shape in ((), 3)
        ),
    ],
    ids=lambda spec: f"{spec.form}-{spec.dtype}-{spec.shape}",
)
def test_data_under_the_mask_is_nan_or_the_minimum(spec: FeatureSpec) -> None:
    schema = {"x": spec}
    present = np.ones(spec.shape or (), getattr(ml_dtypes, spec.dtype, spec.dtype))
    records = [tenwire.serialize_example({"x": x}, schema) for x in (None, present)]
    records.append(bytes.fromhex("0a070a050a01781200"))  # "x" with no kind.
    column = tenwire.parse_batch(records, schema)["x"]
    assert column.mask[::2].all() and not column.mask[1].any()
    assert column.data[1].tobytes() == present.tobytes()
    if spec.dtype in REAL_DTYPES:
        assert np.isnan(column.data[::2]).all()
    else:
        assert (column.data[::2] == ml_dtypes.iinfo(column.dtype).min).all()


STORAGE_SCHEMA = {
    "grid": FeatureSpec.fixed("int64", (2, 2)),
    "names": FeatureSpec.fixed("string", (1, 2)),
    "box": FeatureSpec.fixed("float32", (1, 2), optional=True),
    "embedding": FeatureSpec.tensor("float32", 2),
    "count": FeatureSpec.tensor("int32", (), optional=True),
    "flags": FeatureSpec.tensor("bool", 2),
    "text": FeatureSpec.tensor("string", (), optional=True),
    "tokens": FeatureSpec.tensor("int64", -1),
    "frames": FeatureSpec.tensor("float32", 2, in_steps=True),
    "patches": FeatureSpec.fixed("int64", (1, 1), in_steps=True),
}


def create_storage_record(index: int) -> bytes:
    values = {
        "grid": np.full((2, 2), index),
        "names": [["a", "b"]],
        "embedding": [0.5, index],
        "flags": [True, False],
        "tokens": [7] * index,
        "frames": [[1.0, 2.0]] * index,
        "patches": [[[3]]] * index,
    }
    optional = {"box": [[1.0, 2.0]], "count": index, "text": "t"} if index % 2 else {}
    return tenwire.serialize_example(values | optional, STORAGE_SCHEMA)


@pytest.mark.parametrize("batch_size", [1, 3])
@pytest.mark.parametrize("copy", [dict, lambda batch: pickle.loads(pickle.dumps(batch))])
def test_loader_to_write_batch_keeps_storage(
    tmp_path: Path, batch_size: int, copy: Callable[[Any], Any]
) -> None:
    records = [create_storage_record(index) for index in range(5)]
    with tenwire.RecordWriter(tmp_path / "in", sync=False) as writer:
        for record in records:
            writer.write(record)
    out = io.BytesIO()
    with tenwire.RecordWriter(out) as writer:
        for batch in tenwire.Loader(tmp_path / "in", STORAGE_SCHEMA, batch_size=batch_size):
            writer.write_batch(copy(batch))
    assert list(payloads(out.getvalue())) == records


def test_storage_survives_row_selection_but_not_a_reduction() -> None:
    batch = tenwire.parse_batch(map(create_storage_record, range(3)), STORAGE_SCHEMA)
    ((stored,),) = write_steps([{"x": batch["embedding"][np.array([False, True, False])]}])
    same_array(tensor(stored), np.array([0.5, 1], "f4"))
    assert write_steps([{"x": batch["embedding"][:, 1]}]) == [[0], [1], [2]]


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", "u1", "O"])
@pytest.mark.parametrize("has_schema", [False, True])
def test_empty_list_takes_the_rank_of_its_key(dtype: str, has_schema: bool) -> None:
    boxes = np.full((2, 2), b"a", object) if dtype == "O" else np.array(BOXES, dtype)
    schema = {"x": FeatureSpec.tensor(boxes.dtype, (-1, 2), optional=True)} if has_schema else None
    empties = [
        {"x": []},
        [{"x": [[], []]}],
        [{"x": [(), None]}],
        [{"x": [[], boxes]}],
        [{"x": Ragged([], [0, 0])}],
    ]
    for first in ({"x": boxes}, [{"x": boxes[None]}]):
        stored = write_steps(first, *empties, schema=schema)
        shapes = [values and tensor(values[0]).shape for values in stored]
        assert shapes == [(2, 2), (0, 2), (0, 2), (0, 2), (0, 2), None, (0, 2), (2, 2), (0, 2)]


def test_empty_list_may_come_first() -> None:
    for first in ({"x": []}, [{"x": [[]]}], [{"x": [None]}]):
        empty, (stored,) = write_steps(first, {"x": BOXES})
        assert empty is None
        same_array(tensor(stored), np.array(BOXES, "f4"))


def test_empty_step_takes_the_rank_of_its_feature_list() -> None:
    record = tenwire.serialize_sequence_example({}, {"x": [[], [], BOXES, []]})
    steps = message("SequenceExample", record).feature_lists.feature_list["x"].feature
    shapes = [tensor(step.bytes_list.value[0]).shape for step in steps]
    assert shapes == [(0, 2), (0, 2), (2, 2), (0, 2)]


def test_empty_array_changes_shape_only_if_it_must() -> None:
    for dtype, expected in [("f4", (0, 2)), ("f8", (0,))]:
        stored = write_steps({"x": np.array(BOXES, dtype)}, {"x": np.zeros(0, dtype)})
        assert tensor(stored[1][0]).shape == expected
    assert tensor(write_steps({"x": Tensor(1)}, {"x": []})[1][0]).shape == (0,)


def test_gz_path_is_compressed(tmp_path: Path) -> None:
    for name, options in [
        ("a.gz", {}),
        ("b", {"shards": 1, "suffix": ".gz"}),
        ("c.gz", {"compression": "none"}),
    ]:
        with tenwire.RecordWriter(tmp_path / name, sync=False, **options) as writer:
            writer.write(b"record")
    plain = (tmp_path / "c.gz").read_bytes()
    assert list(payloads(plain)) == [b"record"]
    for name in ("a.gz", "b-00000-of-00001.gz"):
        assert gzip.decompress((tmp_path / name).read_bytes()) == plain
    with pytest.raises(ValueError, match="means gzip"):
        tenwire.RecordWriter(tmp_path / "log.gz", append=True)


def test_gz_named_pipe_is_compressed(tmp_path: Path) -> None:
    os.mkfifo(path := tmp_path / "pipe.gz")
    received: list[bytes] = []
    reader = threading.Thread(target=lambda: received.append(path.read_bytes()), daemon=True)
    reader.start()
    with tenwire.RecordWriter(path) as writer:
        writer.write(b"record")
    reader.join(60)
    assert list(payloads(gzip.decompress(received[0]))) == [b"record"]


class ShortWriter:
    """A file object that is not an io.RawIOBase, and takes at most `limit` bytes per call."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.data = b""

    def write(self, data: bytes) -> int:
        self.data += data[: self.limit]
        return min(self.limit, len(data))


def test_short_write_is_continued() -> None:
    with tenwire.RecordWriter(file := ShortWriter(7)) as writer:
        writer.write(b"x" * 100)
    assert list(payloads(file.data)) == [b"x" * 100]
    with (
        pytest.raises(OSError, match=r"write\(\) returned 0"),
        tenwire.RecordWriter(ShortWriter(0)) as writer,
    ):
        writer.write(b"x")


@pytest.mark.parametrize("protocol", ["memory", "file"])
@pytest.mark.parametrize("fails", [False, True])
def test_documented_fsspec_pattern_publishes_only_on_success(
    tmp_path: Path, protocol: str, fails: bool
) -> None:
    (header,) = re.findall(
        r"^with .*RecordWriter\(file\).*:$", (ROOT / "docs/python.md").read_text(), re.M
    )
    fs, path = fsspec.url_to_fs(f"{protocol}://{tmp_path}/notes")
    body = "writer.write(bytes(1 << 20)); writer.flush(); 1 / (not fails)"
    with contextlib.suppress(ZeroDivisionError):
        exec(f"{header} {body}", {"fs": fs, "path": path, "tenwire": tenwire, "fails": fails})
    assert fs.exists(path) != fails
