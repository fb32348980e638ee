"""Spark changes no value silently, and reads no record silently as nulls."""

from pathlib import Path
from typing import Any

import pytest
import tensorflow as tf
from pyspark.sql import SparkSession

from tests.spark.cluster import example, feature, load, records, rows_of, save, write


def serialize_tensor(values: Any, dtype: str) -> bytes:
    return tf.io.serialize_tensor(tf.constant(values, dtype)).numpy()


@pytest.mark.parametrize(
    ("value", "options", "cause"),
    [
        ("123456789012D", {}, "float32 would round 123456789012 to 123456790528"),
        ("array(0.5D, -16777217D)", {}, "float32 would round -16777217"),
        ("123456789012BD", {}, "float32 would round 123456789012 .*exactDoubles"),
        (f"{2**60 + 1}BD", {}, f"float32 would round {2**60 + 1}"),
        (f"{2**53 + 1}BD", {"exactDoubles": True}, f"float64 would round {2**53 + 1}"),
    ],
)
def test_write_refuses_to_round_a_large_value(
    spark: SparkSession, tmp_path: Path, value: str, options: dict[str, Any], cause: str
) -> None:
    frame = spark.range(0, 2, 1, 1).selectExpr(f"if(id = 0, null, {value}) x")
    with pytest.raises(Exception, match=f'column "x" of type .*: {cause}'):
        save(frame, tmp_path / "out", **options)


def test_write_rounds_a_large_value_if_the_type_is_named(
    spark: SparkSession, tmp_path: Path
) -> None:
    frame = spark.sql(
        f"select float(123456789D) narrow, 123456789D named, {2**40}D d, {2**40}BD bd"
    )
    (record,) = records(save(frame, tmp_path / "out", **{"tensor.named": "float32[]"}))
    assert tf.train.Example.FromString(record) == example(
        narrow=[123456792.0],
        named=[serialize_tensor(123456792, "float32")],
        d=[2.0**40],
        bd=[2.0**40],
    )


def test_read_ignores_the_placeholder_of_a_null(spark: SparkSession, tmp_path: Path) -> None:
    path = write(
        tmp_path / "in", [example(i=[1], d=[0.5], t=[serialize_tensor(2, "int32")]), example()]
    )
    frame = load(spark, path, "i byte, d decimal(3, 1), t byte", **{"tensor.t": "int32[]"})
    assert rows_of(frame) == [{"i": 1, "d": 0.5, "t": 2}, {"i": None, "d": None, "t": None}]


def test_read_refuses_a_schema_that_matches_nothing(spark: SparkSession, tmp_path: Path) -> None:
    write(tmp_path / "in/a", [example(label=[1])])
    write(tmp_path / "in/b", [example(rare=[2])])
    with pytest.raises(Exception, match=r'matches nothing.*feature "label", feature "rare"'):
        load(spark, tmp_path / "in", "lable long")
    assert {row.rare for row in load(spark, tmp_path / "in", "rare long").collect()} == {None, 2}

    other = write(tmp_path / "other", [bytes.fromhex("09 9a9999999999b93f 2a01 61")])
    with pytest.raises(Exception, match="record 0: the record is another Protocol Buffers message"):
        load(spark, other, "x long").collect()

    lists = {"feature_list": {"x": tf.train.FeatureList(feature=[feature([1])])}}
    sequence = tf.train.SequenceExample(context=example(id=[1]).features, feature_lists=lists)
    with pytest.raises(Exception, match="this key is a feature list"):
        load(spark, write(tmp_path / "sequence", [sequence]), "id long, x long").collect()


@pytest.mark.parametrize(
    ("sampled", "late", "expected"),
    [
        ([1], [1, 2], "`x` array<bigint>"),
        ([b"a", b"b"], [b"\xff"], "`x` array<binary>"),
        (
            [serialize_tensor([[1, 2]], "int32")],
            [serialize_tensor([[1, 2, 3]], "int32")],
            r"`x` array<array<int>> and the option tensor.x=int32\[1, -1\]",
        ),
        ([1], [0.5], "no column type fits"),
    ],
    ids=["length", "binary", "shape", "kind"],
)
def test_inferred_schema_prints_the_column_that_fits(
    spark: SparkSession, tmp_path: Path, sampled: list[Any], late: list[Any], expected: str
) -> None:
    path = write(tmp_path / "in", [example(x=sampled)] * 4096 + [example(x=late)])
    with pytest.raises(Exception, match=f"record 4096: .*the schema was inferred.*{expected}"):
        load(spark, path, sampleRecords=10).collect()
