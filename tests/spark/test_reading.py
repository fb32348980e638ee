"""Inference, splits, pruning and damage."""

import random
import shutil

import pytest
from pyspark.sql import functions

from tests.spark.cluster import (
    create_inactive_session,
    example,
    load,
    rows_of,
    save,
    types_of,
    write,
)
from tests.support.hostile import PAST_LIMITS
from tests.support.programs import frames

SPLIT_BYTES = "spark.sql.files.maxPartitionBytes"


def ids_of(frame):
    return sorted(row.id for row in frame.select("id").collect())


def plan_of(frame):
    return frame._jdf.queryExecution().executedPlan()


def test_the_schema_comes_from_all_files(spark, tmp_path):
    write(tmp_path / "a", [example(text=[b"a"], bytes=[b"a"], list=[1])])
    write(tmp_path / "b", [])
    write(tmp_path / "c", [example(bytes=[b"\xff"], list=[1, 2], late=[0.5])], "GZIP")
    (tmp_path / "a.idx").write_text("0 60\n")
    frame = load(spark, tmp_path)
    assert types_of(frame) == {
        "bytes": "binary",
        "late": "float",
        "list": "array<bigint>",
        "text": "string",
    }
    assert rows_of(frame) == [
        {"bytes": b"a", "late": None, "list": [1], "text": "a"},
        {"bytes": b"\xff", "late": 0.5, "list": [1, 2], "text": None},
    ]


def test_a_feature_that_the_sample_missed_is_not_dropped(spark, tmp_path):
    path = write(tmp_path / "in", [example(id=[1], x=[1])] * 10 + [example(id=[1], rare=[1])])
    frame = load(spark, path, sampleRecords=10)
    with pytest.raises(Exception, match=r'record 10: .*"rare".*sampleRecords'):
        frame.collect()
    assert ids_of(frame) == ids_of(load(spark, path, "id long")) == [1] * 11


def test_only_the_columns_and_partitions_of_a_query_are_read(spark, tmp_path):
    write(tmp_path / "day=1/in", [example(id=[7], other=[b"not a number"])])
    (tmp_path / "day=2").mkdir()
    (tmp_path / "day=2/in").write_text("not a record file")
    frame = load(spark, tmp_path, "id long, other long").where("day = 1")
    assert frame.count() == 1
    frame = frame.select("day", "id", functions.input_file_name().alias("file"))
    assert rows_of(frame) == [{"day": 1, "id": 7, "file": f"file://{tmp_path}/day=1/in"}]
    assert "ColumnarToRow" in plan_of(frame).toString()
    assert "BatchScan" in plan_of(frame).toString()


@pytest.mark.parametrize("version", ["", "tenwire"])
def test_rows_too_wide_for_generated_code(spark, tmp_path, setting, version):
    setting("spark.sql.sources.useV1SourceList", version)
    row = {f"x{i:03}": [i] for i in range(120)} | {"y": [b"a", b"b"]}
    write(tmp_path / "day=x/in", [example(**row)])
    expected = {key: value[0] for key, value in row.items()} | {"y": ["a", "b"], "day": "x"}
    assert rows_of(load(spark, tmp_path)) == [expected]


def test_each_record_is_read_once_though_payloads_hold_files(spark, tmp_path, setting):
    rng = random.Random(1)

    def payload(number):
        stored = frames([rng.randbytes(rng.randrange(200)) for _ in range(rng.choice([1, 9, 900]))])
        # Without its last checksum, a stored file's chain of headers joins the real one.
        kinds = [
            stored,
            stored[:-4],
            stored[: rng.randrange(len(stored))],
            bytes(rng.randrange(99)),
        ]
        return number.to_bytes(8, "little") if number % 5 == 0 else rng.choice(kinds)

    expected = [payload(number) for number in range(60)]
    setting(SPLIT_BYTES, 30_000)
    frame = load(spark, write(tmp_path / "in", expected), recordType="ByteArray")
    assert [row.byteArray for row in frame.collect()] == expected
    assert frame.rdd.getNumPartitions() > 10
    assert frame.limit(3).rdd.getNumPartitions() == 1


def test_a_large_file_is_split_by_default_but_not_a_compressed_one(spark, tmp_path):
    rng = random.Random(2)
    rows = [example(id=[number], x=[rng.randbytes(10_000)]) for number in range(1500)]
    for compression, tasks in ((None, 2), ("GZIP", 1)):
        frame = load(spark, write(tmp_path / f"{tasks}", rows, compression))
        assert (frame.rdd.getNumPartitions(), ids_of(frame)) == (tasks, list(range(1500)))


def test_tiny_local_files_share_few_tasks_unless_their_cost_is_set(spark, tmp_path, setting):
    for number in range(640):
        write(tmp_path / f"{number}", [example(id=[number])])
    frame = load(spark, tmp_path, "id long")
    assert frame.rdd.getNumPartitions() <= 4 * 2
    assert ids_of(frame) == list(range(640))
    setting("spark.sql.files.openCostInBytes", 4 << 20)
    assert load(spark, tmp_path, "id long").rdd.getNumPartitions() == 640 // 32


@pytest.mark.parametrize("place", [3, 14], ids=["header", "payload"])
def test_damage_is_an_error_unless_it_is_salvaged_and_counted(spark, tmp_path, setting, place):
    path = write(tmp_path / "in", [example(id=[number]) for number in range(1000, 2000)])
    data = bytearray(path.read_bytes())
    size = len(data) // 1000
    data[700 * size + place] ^= 1
    path.write_bytes(data)
    setting(SPLIT_BYTES, 10_000)
    with pytest.raises(Exception, match=f"in: record 700 at byte {700 * size}: .*checksum"):
        load(spark, path, "id long").collect()

    intact = [number for number in range(1000, 2000) if number != 1700]
    frame = load(spark, path, ignoreCorruptFiles=True)
    assert [row.id for row in frame.collect()] == intact
    assert plan_of(frame).collectLeaves().head().metrics().apply("skippedBytes").value() == size
    setting("spark.sql.files.ignoreCorruptFiles", True)
    assert ids_of(spark.sql(f"select * from tenwire.`{path}`")) == intact


def test_files_that_change_after_they_were_listed(spark, tmp_path):
    for name in "ab":
        write(tmp_path / name, [example(id=[1])] * 2)
    strict, lenient = load(spark, tmp_path), load(spark, tmp_path, ignoreMissingFiles=True)
    (tmp_path / "b").unlink()
    assert lenient.count() == 2
    write(tmp_path / "b", [example(id=[1])])
    with pytest.raises(Exception, match="b: the file has become shorter"):
        strict.collect()


def test_several_paths_and_another_file_system(spark, tmp_path):
    mount = {"fs.viewfs.mounttable.test.link./data": tmp_path.as_uri()}
    mount["fs.viewfs.impl.disable.cache"] = "true"
    save(spark.range(3), "viewfs://test/data/a", **mount)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    paths = ["viewfs://test/data/a", "viewfs://test/data/b/part-*"]
    assert ids_of(spark.read.load(paths, "tenwire", **mount)) == [0, 0, 1, 1, 2, 2]


def test_a_filter_that_only_python_can_run_is_applied(spark, tmp_path):
    out = save(spark.range(6).selectExpr("id", "id % 3 k"), tmp_path / "out", partitionBy="k")
    is_one = functions.udf(lambda k: k == 1, "boolean", useArrow=False)
    assert ids_of(load(spark, out).where("k < 2").where(is_one("k"))) == [1, 4]


def test_a_join_prunes_partitions_and_a_union_reads_once(spark, tmp_path):
    write(tmp_path / "day=2024-01-01/in", [example(id=[7])])
    (tmp_path / "day=2024-01-02").mkdir()
    (tmp_path / "day=2024-01-02/in").write_text("not a record file")
    frame = load(spark, tmp_path, "id long")
    days = spark.range(2).selectExpr("date_add(date'2024-01-01', int(id)) day", "id n")
    assert ids_of(frame.join(functions.broadcast(days.where("n = 0")), "day")) == [7]

    counts = frame.where("day = '2024-01-01'").groupBy("id").count()
    both = counts.union(counts)
    assert len(both.collect()) == 2
    assert "ReusedExchange" in plan_of(both).toString()


def test_salvaging_does_not_hide_a_record_that_does_not_fit(spark, tmp_path, setting):
    path = write(tmp_path / "in", [example(id=[1]), example(id=[1, 2])])
    for older in ("", "tenwire"):
        setting("spark.sql.sources.useV1SourceList", older)
        with pytest.raises(Exception, match="expected 1 int64 value, but found 2"):
            load(spark, path, "id long", ignoreCorruptFiles=True).collect()


@pytest.mark.parametrize("name", ["gzip bomb", "tiny protos"])
def test_input_past_a_limit_is_refused(spark, tmp_path, name):
    data, cause = PAST_LIMITS[name]
    (tmp_path / "in").write_bytes(data)
    with pytest.raises(Exception, match=cause):
        load(spark, tmp_path / "in").collect()


def test_inactive_session_reads_with_its_own_settings(spark, tmp_path):
    path = write(tmp_path / "in", [example(id=[1]), example(id=[2])])
    path.write_bytes(path.read_bytes()[:-1])
    inactive_session = create_inactive_session(spark)
    inactive_session.conf.set("spark.sql.files.ignoreCorruptFiles", "true")
    assert ids_of(load(inactive_session, path)) == [1]
