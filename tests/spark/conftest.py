"""One cluster for all tests, with two executor JVMs. scripts/test_spark.sh says which Spark."""

import os
import sys

import pytest
from pyspark.sql import SparkSession

from tests.spark.cluster import JARS


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spark")
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    quick = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    settings = {
        "spark.master": "local-cluster[2,1,512]",
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": quick,
        "spark.executor.memory": "512m",
        # With the heap all there from the start, growth of the process is native.
        "spark.executor.extraJavaOptions": f"{quick} -Xms512m -XX:+AlwaysPreTouch",
        "spark.jars": JARS,
        "spark.local.dir": folder,
        "spark.scheduler.minRegisteredResourcesRatio": 1,
        "spark.sql.shuffle.partitions": 2,
        "spark.sql.warehouse.dir": folder / "warehouse",
        "spark.task.maxFailures": 2,
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
    }
    session = SparkSession.builder.config(
        map={k: str(v) for k, v in settings.items()}
    ).getOrCreate()
    session.sparkContext.setLogLevel("OFF")
    yield session
    session.stop()


@pytest.fixture
def setting(spark):
    """Changes Spark's settings for one test."""
    names = []
    yield lambda name, value: (names.append(name), spark.conf.set(name, value))
    for name in names:
        spark.conf.unset(name)
