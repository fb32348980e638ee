"""Save modes, partitions, codecs, failures and memory."""

import os
import re
from pathlib import Path

import pytest
import tensorflow as tf
from pyspark import TaskContext
from pyspark.sql import functions

from tests.spark.cluster import create_inactive_session, load, parts, records, rows_of, save

CODECS = "org.apache.hadoop.io.compress."


def ids_in(folder, compression=""):
    spec = {"id": tf.io.FixedLenFeature([], tf.int64)}
    return sorted(tf.io.parse_example(records(folder, compression), spec)["id"].numpy())


def test_the_four_save_modes(spark, tmp_path):
    out = save(spark.range(1), tmp_path / "out")
    with pytest.raises(Exception, match="already exists"):
        save(spark.range(2), out)
    assert ids_in(save(spark.range(2), out, mode="ignore")) == [0]
    assert ids_in(save(spark.range(2), out, mode="append")) == [0, 0, 1]
    assert ids_in(save(spark.range(5, 7), out, mode="overwrite")) == [5, 6]
    assert not list(out.glob(".part-*"))


@pytest.mark.parametrize(
    ("options", "suffix", "compression"),
    [
        ({"codec": ""}, ".tfrecord", ""),
        ({"codec": CODECS + "GzipCodec"}, ".tfrecord.gz", "GZIP"),
        ({"codec": CODECS + "DefaultCodec"}, ".tfrecord.deflate", "ZLIB"),
        ({"COMPRESSION": "ZLIB", "level": 6}, ".tfrecord.deflate", "ZLIB"),
    ],
)
def test_codecs(spark, tmp_path, options, suffix, compression):
    out = save(spark.range(5000), tmp_path / "out", **options)
    assert [path.name.endswith(suffix) for path in parts(out)] == [True, True]
    assert ids_in(out, compression) == list(range(5000))
    assert load(spark, out, **options).count() == 5000


def test_partitions_are_written_and_found(spark, tmp_path):
    frame = spark.range(4).selectExpr(
        "id", "date_add(date'2024-01-01', int(id % 2)) day", "if(id < 3, 'a/b %', null) name"
    )
    out = save(frame, tmp_path / "out", partitionBy=["day", "name"])
    assert ids_in(out / "day=2024-01-02") == [1, 3]
    assert rows_of(load(spark, out).sort("id")) == rows_of(frame)


def test_files_are_not_overwritten_with_themselves(spark, tmp_path):
    out = save(spark.range(3), tmp_path / "out")
    with pytest.raises(Exception, match="would remove these files before they are read"):
        save(load(spark, out).where("id > 0"), out, mode="overwrite")
    assert ids_in(save(load(spark, out).localCheckpoint(), out, mode="overwrite")) == [0, 1, 2]


def test_inactive_session_validates_options_before_overwrite(spark, tmp_path):
    out = save(spark.range(3), tmp_path / "out")
    inactive_session = create_inactive_session(spark)
    with pytest.raises(Exception, match="the option compression must be"):
        save(inactive_session.range(1), out, mode="overwrite", compression="unknown")
    assert ids_in(out) == [0, 1, 2]


def test_a_frame_without_rows(spark, tmp_path):
    out = save(spark.range(1).where("id < 0"), tmp_path / "out", compression="gzip")
    assert records(out, "GZIP") == []
    assert load(spark, out, "id long").count() == 0
    with pytest.raises(Exception, match="UNABLE_TO_INFER_SCHEMA"):
        load(spark, out)


def test_a_task_that_fails_leaves_no_file(spark, tmp_path):
    def frame(attempts):
        @functions.udf(returnType="long", useArrow=False)
        def checked(number):
            if number == 4000 and TaskContext.get().attemptNumber() < attempts:
                (tmp_path / f"failed {list(tmp_path.rglob('part-00000*')) != []}").touch()
                raise RuntimeError("on purpose")
            return number

        return spark.range(10_000).select(checked("id").alias("id"))

    out = save(frame(1), tmp_path / "out")
    assert (tmp_path / "failed True").exists()  # Its file had been started by then.
    assert (len(parts(out)), ids_in(out)) == (2, list(range(10_000)))
    with pytest.raises(Exception, match="on purpose"):
        save(frame(9), out, mode="append")
    assert ids_in(out) == list(range(10_000))


def test_sql(spark, tmp_path):
    spark.sql(f"""
        create table rows (id long, x array<float>, day int) using tenwire partitioned by (day)
        options (compression 'gzip', `tensor.x` 'float32[1, 2]') location '{tmp_path}'
    """)
    spark.sql("insert into rows values (1, array(1, 2), 5), (2, null, 6)")
    expected = [{"id": 1, "x": [1, 2], "day": 5}, {"id": 2, "x": None, "day": 6}]
    assert ids_in(tmp_path, "GZIP") == [1, 2]
    spark.sql(f"create temporary view files using tenwire options (path '{tmp_path}')")
    for source in ("rows", "files", f"tenwire.`{tmp_path}`"):
        assert rows_of(spark.sql(f"select * from {source} order by id")) == expected


def executors_memory(spark):
    """The resident MiB of each executor of this cluster."""
    sizes = []
    for process in Path("/proc").glob("[0-9]*"):
        command = (process / "cmdline").read_bytes() if os.path.exists(process) else b""
        if b"ExecutorBackend" in command and spark.sparkContext.applicationId.encode() in command:
            sizes.append(int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]))
    assert len(sizes) == 2
    return [size / 1024 for size in sizes]


def test_native_memory_is_flat_over_200_tasks(spark, tmp_path, setting):
    setting("spark.sql.files.openCostInBytes", 2**30)  # A task for each file.

    def write_and_read(name, files):
        x = "array_repeat(float(rand()), 2048) x"
        frame = spark.range(0, 100 * files, 1, files).selectExpr("id", x)
        out = save(frame, tmp_path / name, compression="gzip", **{"tensor.x": "float32[32, 64]"})
        back = load(spark, out)
        assert back.rdd.getNumPartitions() == files
        assert back.selectExpr("sum(size(x))").first()[0] == 100 * files * 2048

    write_and_read("warm", 30)
    before = sum(executors_memory(spark))
    write_and_read("soak", 100)
    # A reader or a writer that leaked would be a megabyte for each task.
    assert sum(executors_memory(spark)) - before < 24
