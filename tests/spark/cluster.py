"""Helpers for the tests of the Spark data source."""

from pathlib import Path

import tensorflow as tf

from tests.support.programs import JAR, ROOT, VERSION

JARS = f"{JAR},{ROOT}/java/tenwire-spark/target/tenwire-spark-{VERSION}.jar"


def create_inactive_session(spark):
    """Return a new session, and leave `spark` as the active session of the JVM's thread."""
    session = spark.newSession()
    spark._jvm.SparkSession.setActiveSession(spark._jsparkSession)
    return session


def save(frame, path, **options):
    frame.write.save(str(path), "tenwire", **options)
    return path


def load(spark, path, schema=None, **options):
    return spark.read.load(str(path), "tenwire", schema, **options)


def rows_of(frame):
    return [row.asDict() for row in frame.collect()]


def types_of(frame):
    return dict(frame.dtypes)


def parts(folder):
    return sorted(Path(folder).rglob("part-*"))


def records(folder, compression=""):
    """What TensorFlow reads from the files of a write."""
    dataset = tf.data.TFRecordDataset(list(map(str, parts(folder))), compression)
    return list(dataset.as_numpy_iterator())


def feature(values):
    kind = {bytes: "bytes_list", int: "int64_list", float: "float_list"}[type(values[0])]
    return tf.train.Feature(**{kind: {"value": values}})


def example(**lists):
    return tf.train.Example(features={"feature": {k: feature(v) for k, v in lists.items()}})


def write(path, items, compression=None):
    """Have TensorFlow write bytes or messages."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tf.io.TFRecordWriter(str(path), compression) as writer:
        for item in items:
            writer.write(item if isinstance(item, bytes) else item.SerializeToString())
    return path
