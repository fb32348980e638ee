"""Columns on their way in and out, and to Arrow."""

import gc
import io
import pickle
import weakref

import numpy as np
import pyarrow as pa
import pytest

import tenwire
from tenwire import FeatureSpec, Ragged, Tensor
from tests.support.examples import rows, same
from tests.support.package import same_array, write_ids

SCHEMA = {
    "id": FeatureSpec.fixed("int64"),
    "box": FeatureSpec.fixed("float32", 2, optional=True),
    "name": FeatureSpec.fixed("string"),
    "words": FeatureSpec.variable("string"),
    "grid": FeatureSpec.tensor("bool", (1, 2)),
    "image": FeatureSpec.tensor("uint8", (-1, -1)),
    "frames": FeatureSpec.fixed("float32", 2, in_steps=True),
    "phones": FeatureSpec.variable("int64", in_steps=True),
}
TABLE = {
    "id": [1, 2, 3],
    "box": [[0.5, 1.0], None, [2.0, 3.0]],
    "name": [b"a", b"", b"ccc"],
    "words": [[b"x", b"yy"], [], None],
    "grid": [[[True, False]], [[False, False]], [[False, True]]],
    "image": [np.ones((1, 2), "u1"), np.zeros((3, 1), "u1"), np.ones((0, 4), "u1")],
    "frames": [[[1.0, 2.0]], [], [[3.0, 4.0], [5.0, 6.0]]],
    "phones": [[[1], [2, 3]], None, [[]]],
}
RECORDS = [
    tenwire.serialize_example(dict(zip(TABLE, row, strict=True)), SCHEMA)
    for row in zip(*TABLE.values(), strict=True)
]


def file_of(columns, **options):
    out = io.BytesIO()
    with tenwire.RecordWriter(out, **options) as writer:
        writer.write_batch(columns)
    return out.getvalue()


def test_every_form_of_column_is_decoded():
    batch = tenwire.parse_batch(RECORDS, SCHEMA)
    assert type(batch) is dict and list(batch) == list(SCHEMA)
    for key in TABLE.keys() - {"box", "image"}:
        assert batch[key].tolist() == TABLE[key]
    assert batch["box"].tolist() == [[0.5, 1.0], [None, None], [2.0, 3.0]]
    for actual, expected in zip(batch["image"], TABLE["image"], strict=True):
        same_array(actual, expected)
    assert batch["words"].padded().tolist() == [[b"x", b"yy"], [b"", b""], [b"", b""]]
    assert batch["phones"].padded(-1).tolist() == [
        [[1, -1], [2, 3]],
        [[-1] * 2] * 2,
        [[-1] * 2] * 2,
    ]
    assert pickle.loads(pickle.dumps(batch))["phones"][-1][0].tolist() == []


@pytest.mark.parametrize("columns", [TABLE, tenwire.parse_batch(RECORDS, SCHEMA)])
def test_columns_give_the_records_of_their_rows(columns):
    assert list(tenwire.RecordReader(io.BytesIO(file_of(columns, schema=SCHEMA)))) == RECORDS


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.arange(4, dtype="i1").reshape(2, 2).T, [[0, 2], [1, 3]]),
        ([0.5, None], [[0.5], None]),
        (np.array(["a", None], object), [[b"a"], None]),
        (np.array(["é", "b"]), [["é".encode()], [b"b"]]),
        ([np.array([1, 2]), []], [[1, 2], []]),
        ([None, np.float32(1)], [None, [1.0]]),
        ([[], [1, 2.5]], [[], [1.0, 2.5]]),
        ([None, None], [None, None]),
        (np.ma.array([1, 2], mask=[1, 0]), [None, [2]]),
        (Ragged([1, 2, 3], [0, 1, 3]), [[1], [2, 3]]),
        (pa.array([[1], [2, 3]]), [[1], [2, 3]]),
        (pa.array(["a", "b"]), [[b"a"], [b"b"]]),
    ],
)
def test_without_a_schema(column, expected):
    wanted = [{"id": [i]} | ({} if x is None else {"x": x}) for i, x in enumerate(expected)]
    same(rows(file_of({"id": [0, 1], "x": column})), wanted)


def test_tensor_marks_a_column_or_its_cells():
    expected = [{"x": [tenwire.serialize_tensor(np.int64(number))]} for number in (1, 2)]
    assert rows(file_of({"x": Tensor(np.array([1, 2]))})) == expected
    assert rows(file_of({"x": [Tensor(1), Tensor(2)]})) == expected


@pytest.mark.parametrize(
    ("column", "cause"),
    [
        ([1, 2, 3], "expected 2 rows"),
        (7, "scalar"),
        ([1.7e9 + 1, 0.5], "numpy.float64"),
        ([np.ones(1, "f4"), np.ones(2)], "some rows are float32 and others float64"),
        (np.ma.array([[1, 2], [3, 4]], mask=[[0, 0], [0, 1]]), "row 1 is only partly masked"),
        (Ragged([1], [0, 1, 5]), "offsets must ascend"),
        (pa.array([1, None]), "missing"),
    ],
)
def test_a_bad_column_is_named(column, cause):
    for convert in [file_of] if isinstance(column, list) else [file_of, tenwire.to_arrow]:
        with pytest.raises(ValueError, match=f'feature "x": .*{cause}'):
            convert({"a": np.arange(2), "x": column})


def test_arrays_stay_as_they_were_while_memory_is_reused(tmp_path):
    loader = tenwire.Loader(write_ids(tmp_path / "a", 4000, 200), batch_size=100)
    kept = [batch["x"] for number, batch in enumerate(loader) if number % 3 == 0]
    for number, x in enumerate(kept):
        assert x.flags.aligned and x.flags.writeable
        assert (x == np.arange(100)[:, None] + 300 * number).all()


def test_a_small_column_does_not_keep_a_large_batch(tmp_path):
    (batch,) = tenwire.Loader(write_ids(tmp_path / "a", 100, 1000), batch_size=100)
    assert batch["id"].flags.owndata and not batch["x"].flags.owndata


@pytest.mark.parametrize("direct", [True, False])
def test_arrow_gets_every_form(direct):
    batch = tenwire.parse_batch(RECORDS, SCHEMA, arrow=direct)
    table = pa.record_batch(batch if direct else tenwire.to_arrow(batch))
    del batch
    gc.collect()
    table.validate(full=True)
    images = [{"data": x.ravel().tolist(), "shape": list(x.shape)} for x in TABLE["image"]]
    assert table.to_pydict() == {**TABLE, "image": images}


def test_arrow_shares_the_memory_and_gives_it_back():
    x = np.ones((5, 3), "f4")
    alive = weakref.ref(x)
    column = pa.record_batch(tenwire.to_arrow({"x": x, "y": x.T[0, ::-1]})).column("x")
    assert column.values.buffers()[1].address == x.ctypes.data
    tenwire.to_arrow({"x": x}).__arrow_c_array__()  # Never imported.
    del x
    assert alive() is not None
    del column
    assert alive() is None
    direct = tenwire.parse_batch(RECORDS, SCHEMA, arrow=True)
    first, second = (pa.record_batch(direct).column("name").buffers()[2] for _ in range(2))
    assert first.address == second.address
