"""Spark's types against what TensorFlow writes and reads."""

import os
from decimal import Decimal
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import tensorflow as tf

from tests.spark.cluster import example, feature, load, records, rows_of, save, types_of, write
from tests.support.programs import manifest

PUBLIC = Path(os.environ["TENWIRE_PUBLIC_FILES"])


def serialize(values, dtype):
    return tf.io.serialize_tensor(tf.constant(values, dtype)).numpy()


def test_every_type_is_stored_as_spark_tfrecord_stores_it(spark, tmp_path):
    frame = spark.sql("""
        select * from values
          (true, -3Y, 4S, 5, -6L, 0.5F, 0.1D, 12.34BD, 'é', X'ff00', array(1, 2), array(0.25D),
           array('a', ''), array(1.5BD), null),
          (null, null, null, null, null, null, null, null, null, null, null, null, null, null, null)
        t(yes, byte, short, int, long, float, double, decimal, text, bytes, ints, doubles, texts,
          decimals, nothing)
    """).coalesce(1)
    expected = example(
        **{"yes": [1], "byte": [-3], "short": [4], "int": [5], "long": [-6], "float": [0.5]},
        **{"double": [0.1], "decimal": [12.34], "text": ["é".encode()], "bytes": [b"\xff\0"]},
        **{"ints": [1, 2], "doubles": [0.25], "texts": [b"a", b""], "decimals": [1.5]},
    )
    save(frame, tmp_path / "out")
    assert [*map(tf.train.Example.FromString, records(tmp_path / "out"))] == [expected, example()]

    first, second = rows_of(frame)
    theirs = write(tmp_path / "theirs", [expected, example()])
    back = rows_of(load(spark, theirs, frame.schema))
    assert back == [{**first, "double": float(np.float32(0.1))}, second]
    assert back[0]["decimal"] == Decimal("12.34")


def test_arrays_of_arrays_are_feature_lists(spark, tmp_path):
    frame = spark.sql("""
        select * from values (1L, array(array(1L, 2L), array(3L)), array(array('a'))),
                             (2L, array(), null) t(id, ids, words)
    """).coalesce(1)
    out = save(frame, tmp_path / "out", recordType="SequenceExample")
    first, second = map(tf.train.SequenceExample.FromString, records(out))
    assert first.context == example(id=[1]).features
    assert list(first.feature_lists.feature_list["ids"].feature) == [feature([1, 2]), feature([3])]
    assert list(first.feature_lists.feature_list["words"].feature) == [feature([b"a"])]
    assert dict(second.feature_lists.feature_list) == {"ids": tf.train.FeatureList()}
    assert rows_of(load(spark, out)) == rows_of(frame)
    assert rows_of(load(spark, out, recordType="Example")) == [{"id": 1}, {"id": 2}]


def test_whole_records(spark, tmp_path):
    frame = spark.sql("select * from values (X'00ff'), (X'') t(anything)").coalesce(1)
    out = save(frame, tmp_path / "bytes", recordType="ByteArray")
    assert records(out) == [b"\0\xff", b""]
    back = load(spark, out, recordType="ByteArray")
    assert (rows_of(back), back.count()) == ([{"byteArray": b"\0\xff"}, {"byteArray": b""}], 2)

    frame = spark.sql("select array(1F, 2F) x")
    out = save(
        frame, tmp_path / "tensors", recordType="TensorProto", **{"tensor.x": "float32[1,2]"}
    )
    assert records(out) == [serialize([[1, 2]], "float32")]
    assert rows_of(load(spark, out, recordType="TensorProto")) == [{"record": [1, 2]}]
    with pytest.raises(Exception, match="read them with recordType=TensorProto"):
        load(spark, out)


def test_tensor_columns(spark, tmp_path):
    # The declaration, the value in SQL, and what TensorFlow is to find.
    cases = {
        "flat": ("float32[2, 2]", "array(1F, 2F, 3F, 4F)", [[1, 2], [3, 4]]),
        "nested": ("uint8[2, 1]", "array(array(255), array(0))", [[255], [0]]),
        "Open": ("int16[-1, 2]", "array(-1, 2, 3, 4)", [[-1, 2], [3, 4]]),
        "deep": ("int64[-1, -1, -1]", "array(array(array(1L), array(2L)))", [[[1], [2]]]),
        "empty": ("int32[-1, 3]", "cast(array() as array<array<int>>)", np.zeros((0, 3))),
        "scalar": ("float64[]", "0.1D", 0.1),
        "truths": ("bool[2]", "array(true, false)", [True, False]),
        "large": ("uint32[1]", "array(4294967295L)", [2**32 - 1]),
        "larger": ("uint64[1]", "array(9223372036854775807L)", [2**63 - 1]),
        "words": ("string[1, 2]", "array('a', 'é')", [["a", "é"]]),
    }
    options = {f"tensor.{key}": case[0] for key, case in cases.items()}
    values = [f"if(id = 1, null, {case[1]}) {key}" for key, case in cases.items()]
    frame = spark.range(0, 3, 1, 1).selectExpr(*values)
    out = save(frame, tmp_path / "out", **options)
    expected = example(**{k: [serialize(v, t.split("[")[0])] for k, (t, _, v) in cases.items()})
    assert [*map(tf.train.Example.FromString, records(out))] == [expected, example(), expected]
    assert rows_of(load(spark, out, frame.schema, **options)) == rows_of(frame)

    inferred = load(spark, out)
    assert types_of(inferred)["nested"] == "array<smallint>"
    assert inferred.schema["flat"].metadata == {"tenwire.tensor": "float32[2, 2]"}
    assert records(save(inferred, tmp_path / "again")) == records(out)


def test_tensors_that_vary_are_inferred_as_nested(spark, tmp_path):
    arrays = [np.arange(6).reshape(2, 3), np.zeros((2, 0)), np.ones((1, 1))]
    path = write(tmp_path / "in", [example(x=[serialize(array, "int32")]) for array in arrays])
    assert rows_of(load(spark, path)) == [{"x": array.tolist()} for array in arrays]


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_all_halves_and_the_ties_between_them(spark, tmp_path, dtype):
    name = np.dtype(dtype).name
    halves = np.arange(2**16, dtype=np.uint16).view(dtype)
    finite = np.sort(halves[np.isfinite(halves.astype("f4"))].astype("f8"))
    ties = ((finite[1:] + finite[:-1]) / 2).astype("f4")
    floats = np.concatenate([ties, np.nextafter(ties, 0), [np.inf, -np.inf, np.nan]], dtype="f4")
    row = example(half=[serialize(halves, name)], full=[serialize(floats, "float32")])
    frame = load(spark, write(tmp_path / "in", [row]))
    out = save(
        frame, tmp_path / "out", **{"tensor.half": "float32[-1]", "tensor.full": f"{name}[-1]"}
    )
    stored = tf.train.Example.FromString(*records(out)).features.feature
    widened = tf.io.parse_tensor(stored["half"].bytes_list.value[0], "float32").numpy()
    assert np.array_equal(widened, halves.astype("f4"), equal_nan=True)
    assert stored["full"].bytes_list.value == [serialize(floats.astype(dtype), name)]


def test_write_rounds_a_double_to_float16_once(spark, tmp_path):
    value = 1 + 2**-11 + 2**-40  # As a float32 this is a tie, which would round down to 1.
    frame = spark.sql(f"select array({value!r}D) x")
    out = save(frame, tmp_path / "out", **{"tensor.x": "float16[1]"})
    assert rows_of(load(spark, out)) == [{"x": [1 + 2**-10]}]


def test_doubles_can_be_stored_exactly(spark, tmp_path):
    frame = spark.sql("select array(0.1D, 1e300D) list, 1700000001.5D time, array(array(0.1D)) x")
    out = save(frame, tmp_path / "out", exactDoubles=True)
    stored = tf.train.SequenceExample.FromString(*records(out))
    assert stored.context.feature["time"] == feature([serialize(1700000001.5, "float64")])
    assert rows_of(load(spark, out)) == rows_of(frame)
    assert rows_of(load(spark, out, frame.schema, exactDoubles=True)) == rows_of(frame)


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        ("1e300D", {}, "1.0E300 is out of the range of float32"),
        ("array(1L, null)", {}, "an array has a null"),
        ("array(256)", {"tensor.x": "uint8[1]"}, "256 is out of the range of uint8"),
        ("array(7e4F)", {"tensor.x": "float16[1]"}, "70000.0 is out of the range of float16"),
        ("array(1, 2, 3)", {"tensor.x": "int32[-1, 2]"}, "an array of 3 elements does not fit"),
        ("array(array(1), array())", {"tensor.x": "int32[-1, -1]"}, "expected 1 elements along"),
        ("cast(null as binary)", {"recordType": "ByteArray"}, "it is the whole record"),
    ],
)
def test_a_value_that_would_change_is_not_written(spark, tmp_path, value, options, cause):
    with pytest.raises(Exception, match=f'column "x" of type .*: {cause}'):
        save(spark.sql(f"select {value} x").repartition(1), tmp_path / "out", **options)
    assert not list(tmp_path.rglob("part-*"))


@pytest.mark.parametrize(
    ("good", "bad", "column", "options", "cause"),
    [
        ([1], [1, 2], "long", {}, "expected 1 int64 value, but found 2"),
        ([1, 2], [3, 2**31], "array<int>", {}, "2147483648 is out of its range"),
        ([1.0], [1000.0], "decimal(4, 2)", {}, "1000.0 is out of its range"),
        (["é".encode()], [b"\xff"], "string", {}, "not UTF-8"),
        (
            [serialize([1], "uint64")],
            [serialize([2**63], "uint64")],
            "array<long>",
            {"tensor.x": "uint64[1]"},
            "9223372036854775808 is out of its range",
        ),
        (
            [serialize([1], "int8")],
            [serialize([1, 2], "int8")],
            "array<byte>",
            {"tensor.x": "int8[1]"},
            r"expected int8\[1\], but found the shape \[2\]",
        ),
    ],
)
def test_a_value_that_would_change_is_not_read(spark, tmp_path, good, bad, column, options, cause):
    path = write(tmp_path / "in", [example(x=good)] * 5000 + [example(x=bad)])
    with pytest.raises(Exception, match=f'in: record 5000: .*"x".*{cause}'):
        load(spark, path, f"x {column}", **options).collect()


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        ("current_date()", {}, 'column "x" of type date'),
        ("map(1, 2)", {}, 'column "x" of type map<int,int>'),
        ("array(struct(1 a))", {}, 'column "x" of type array<struct'),
        ("array(array(array(1)))", {}, "declare it with the option tensor.x"),
        ("array(array(1))", {"recordType": "Example"}, "needs recordType=SequenceExample"),
        ("1", {"recordType": "ByteArray"}, "needs a binary column"),
        ("1", {"recordType": "Rows"}, 'option recordType must be one of .*, not "Rows"'),
        ("1", {"codec": "org.apache.hadoop.io.compress.BZip2Codec"}, "option codec .*BZip2Codec"),
        ("1", {"codec": "gzip", "compression": "zlib"}, "codec and compression disagree"),
        ("1", {"level": 10}, "option level must be a number from 0 to 9"),
        ("1", {"exactDoubles": "yes"}, "option exactDoubles"),
        ("1", {"tensor.y": "int32[]"}, "option tensor.y names no column"),
        ("1", {"tensor.x": "int32"}, "tensor.x must be a dtype and a shape"),
        ("1", {"tensor.x": "complex64[]"}, "the dtype complex64 is none of"),
        ("1", {"tensor.x": "float32[]"}, r"it cannot hold float32\[\]"),
        ("array(1)", {"tensor.x": "int32[-1, -1]"}, "needs an array for each axis"),
    ],
)
def test_planning_refuses_by_name_and_keeps_the_old_files(spark, tmp_path, value, options, cause):
    old = write(tmp_path / "out/part-0", [example(x=[1])])
    frame = spark.sql(f"select {value} x")
    with pytest.raises(Exception, match=cause):
        save(frame, old.parent, mode="overwrite", **options)
    assert old.exists()
    with pytest.raises(Exception, match=cause):
        load(spark, old.parent, frame.schema, **options)


@pytest.mark.parametrize(
    "file",
    [row for row in manifest(PUBLIC) if row["kind"] in ("example", "sequence_example")],
    ids=lambda row: row["file"],
)
def test_files_of_other_projects_come_back_as_they_were(spark, tmp_path, file):
    def parse(items):
        """Spark has one null for a feature that is missing and for one that has no kind."""
        messages = list(map(tf.train.SequenceExample.FromString, items))
        for features in (message.context.feature for message in messages):
            for key in [key for key in features if not features[key].WhichOneof("kind")]:
                del features[key]
        return [(dict(m.context.feature), dict(m.feature_lists.feature_list)) for m in messages]

    path = str(PUBLIC / file["file"])
    theirs = tf.data.TFRecordDataset(path, file["compression"].upper().replace("NONE", ""))
    ours = parse(records(save(load(spark, path), tmp_path / "out")))
    assert len(ours) == int(file["records"])
    assert ours == parse(theirs.as_numpy_iterator())


def test_an_array_reads_a_feature_list_of_single_values(spark, tmp_path):
    def sequence(*steps):
        lists = {"x": tf.train.FeatureList(feature=map(feature, steps))}
        return tf.train.SequenceExample(feature_lists={"feature_list": lists})

    def read(*rows):
        path = write(tmp_path / str(len(rows)), rows)
        return [
            row.x
            for row in load(spark, path, "x array<int>", recordType="SequenceExample").collect()
        ]

    assert read(sequence([5], [6]), example(x=[1, 2]), example()) == [[5, 6], [1, 2], None]
    with pytest.raises(Exception, match="expected 1 int64 value, but found 2"):
        read(sequence([5, 6]))


def test_metadata_alone_rounds_nothing(spark, tmp_path):
    halves = load(spark, write(tmp_path / "in", [example(x=[serialize([1], "float16")])]))
    both = halves.union(spark.sql("select array(1001.3F) x")).coalesce(1)
    with pytest.raises(Exception, match=r"its metadata says float16\[1\], which would round 1001"):
        save(both, tmp_path / "rounded")
    stored = records(save(both, tmp_path / "lists", **{"tensor.x": "none"}))
    assert [*map(tf.train.Example.FromString, stored)] == [example(x=[1.0]), example(x=[1001.3])]
    assert types_of(load(spark, tmp_path / "in", **{"tensor.x": "none"})) == {"x": "binary"}


def test_an_insert_leaves_a_table_of_tensors_readable(spark, tmp_path):
    tensors = load(spark, write(tmp_path / "in", [example(x=[serialize([1], "float32")])]))
    tensors.write.saveAsTable("tensors", "tenwire")
    spark.sql("select array(2F) x").write.insertInto("tensors")
    assert rows_of(spark.table("tensors").sort("x")) == [{"x": [1]}, {"x": [2]}]
