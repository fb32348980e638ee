"""The examples of docs/spark.md, in each of their languages."""

import os
from pathlib import Path

import pyspark

from tests.docs.blocks import blocks
from tests.spark.cluster import JARS
from tests.support.programs import ROOT, run

PAGE = ROOT / "docs/spark.md"
HOME = Path(pyspark.__file__).parent


def test_python_and_sql(spark, tmp_path):
    names = {"spark": spark, "path": str(tmp_path / "digits")}
    exec("".join(blocks(PAGE, "python spark")), names)
    (statements,) = blocks(PAGE, "sql spark")
    for statement in statements.replace("/data/digits", names["path"]).split(";")[:-1]:
        result = spark.sql(statement).collect()
    assert [row[1] for row in result] == [100] * 10


def test_java_and_scala(tmp_path):
    """The shell's JVM runs both, which saves starting another."""
    (java,) = blocks(PAGE, "java spark")
    (scala,) = blocks(PAGE, "scala spark")
    (tmp_path / "Page.java").write_text(
        "package page; import org.apache.spark.sql.*; public class Page {\n"
        f"public static void run(SparkSession spark, String path) {{ {java} }} }}"
    )
    run("javac", "-proc:none", "-cp", f"{HOME}/jars/*", "-d", tmp_path, tmp_path / "Page.java")
    script = f'val path = "out"\npage.Page.run(spark, path)\n{scala}\n'
    options = ["--master", "local", "--jars", JARS, "--driver-class-path", tmp_path]
    options += ["-c", "spark.ui.enabled=false", "--driver-java-options", "-XX:TieredStopAtLevel=1"]
    environment = {**os.environ, "SPARK_HOME": str(HOME), "SPARK_LOCAL_IP": "127.0.0.1"}
    done = run(
        HOME / "bin/spark-shell", *options, input=script.encode(), cwd=tmp_path, env=environment
    )
    assert b"Long = 1000" in done.stdout
