"""What is in the jar, and how its native library loads."""

import os
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from tests.release.artifacts import (
    DIST,
    JAR,
    PLATFORMS,
    RUNTIMES,
    check_needs_only_the_system,
)
from tests.support.programs import ROOT, VERSION, run


def native(platform, folder):
    with zipfile.ZipFile(JAR) as jar:
        (name,) = [n for n in jar.namelist() if re.fullmatch(f"io/tenwire/native/{platform}/.+", n)]
        return Path(jar.extract(name, folder))


def round_trip(classes, *options, before=(), status=0):
    java = ["java", "--enable-native-access=ALL-UNNAMED", *options, "-cp", f"{JAR}:{classes}"]
    done = run(*before, *java, "RoundTrip", status=status)
    return (done.stdout + done.stderr).decode()


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_native_is_small_and_needs_only_the_system(platform, tmp_path):
    library = native(platform, tmp_path)
    assert library.stat().st_size < 3_000_000
    assert str(ROOT).encode() not in library.read_bytes()
    check_needs_only_the_system(library, platform)


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_native_exports_only_its_entry_point(platform, tmp_path):
    library = native(platform, tmp_path)
    if platform.startswith("windows"):
        table = (
            run("objdump", "-p", library).stdout.decode().split("[Ordinal/Name Pointer] Table\n")[1]
        )
        lines = table.split("\n\n")[0].splitlines()
    else:
        lines = run("nm", "-D", "--defined-only", library).stdout.decode().splitlines()
    assert [line.split()[-1] for line in lines] == ["JNI_OnLoad"]


def test_notices_sources_and_javadoc_are_shipped():
    notices = zipfile.Path(JAR, "META-INF/THIRD-PARTY-NOTICES.txt").read_text()
    for holder in (
        "Apache License",
        "Intel Corporation",
        "Mark Adler",
        "LLVM Exceptions",
        "mingw-w64",
    ):
        assert holder in notices
    assert zipfile.Path(DIST / f"{JAR.stem}-sources.jar", "io/tenwire/Tensor.java").exists()
    assert zipfile.Path(
        DIST / f"{JAR.stem}-javadoc.jar", "io.tenwire/io/tenwire/Tensor.html"
    ).exists()
    run("sha256sum", "--check", "SHA256SUMS", cwd=DIST)


@pytest.mark.parametrize("name", ["java.io.tmpdir", "tenwire.tmpdir"])
def test_it_unpacks_where_it_is_told_and_cleans_up(name, classes, tmp_path):
    os.utime(tmp_path, (0, 0))
    assert round_trip(classes, f"-D{name}={tmp_path}") == "OK"
    assert tmp_path.stat().st_mtime != 0
    assert not list(tmp_path.iterdir())


def test_an_external_library_needs_no_folder(classes, tmp_path):
    library = native("linux-x86_64", tmp_path)
    assert round_trip(classes, f"-Dtenwire.library={library}", "-Dtenwire.tmpdir=/absent") == "OK"


def test_a_library_of_another_release_is_refused(classes, tmp_path):
    library = native("linux-x86_64", tmp_path)
    other = "9" + VERSION[1:]
    library.write_bytes(
        library.read_bytes().replace(f"{VERSION}\0".encode(), f"{other}\0".encode())
    )
    message = round_trip(classes, f"-Dtenwire.library={library}", status=1)
    assert f"it is of release {other}, but this jar is {VERSION}" in message


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("-Dos.arch=riscv64", "no native library for linux-riscv64; .* -Dtenwire.library=FILE"),
        (
            "-Dos.arch=aarch64",
            "cannot load .* such as Linux without glibc, .* -Dtenwire.library=FILE",
        ),
        ("-Dtenwire.tmpdir=/absent", "in the folder /absent .* -Dtenwire.tmpdir=FOLDER"),
        ("-Dtenwire.library=/absent.so", "/absent.so.* named by -Dtenwire.library"),
    ],
)
def test_a_failure_says_what_to_do(option, advice, classes):
    assert re.search(f"UnsatisfiedLinkError: .*{advice}", round_trip(classes, option, status=1))


def test_a_noexec_folder_is_named_as_the_cause(classes, tmp_path):
    script = 'mount -t tmpfs -o noexec none "$0" && ! "$@" && echo "left: $(ls -A "$0")."'
    before = ["unshare", "-rm", "sh", "-c", script, tmp_path]
    message = round_trip(classes, f"-Djava.io.tmpdir={tmp_path}", before=before)
    assert f"{tmp_path} (noexec); name another with -Dtenwire.tmpdir=FOLDER" in message
    assert "left: ." in message


def test_two_class_loaders_at_once_and_again_after_unloading(classes):
    assert run("java", "-cp", classes, "ClassLoaders", JAR, classes).stdout == b"OK" * 4


@pytest.mark.parametrize("order", [("tenwire", "tensorflow"), ("tensorflow", "tenwire")])
def test_beside_tensorflow_java(order, classes):
    path = f"{JAR}:{classes}:{RUNTIMES}/jars/*"
    cache = f"-Dorg.bytedeco.javacpp.cachedir={RUNTIMES}/javacpp"
    assert run("java", cache, "-cp", path, "BesideTensorFlow", *order, *order).stdout == b"OK"


@pytest.mark.parametrize("as_module", [True, False])
def test_jvm_prints_no_warning_with_native_access_enabled(as_module, classes):
    if as_module:
        flags = [
            "-p",
            JAR,
            "--add-modules=io.tenwire",
            "--enable-native-access=io.tenwire",
            "-cp",
            classes,
        ]
    else:
        flags = ["--enable-native-access=ALL-UNNAMED", "-cp", f"{JAR}:{classes}"]
    done = run("java", *flags, "RoundTrip")
    assert (done.stdout, done.stderr) == (b"OK", b"")


def test_a_maven_project_runs_the_founding_job_with_the_jar_alone(tmp_path):
    project = shutil.copytree(ROOT / "examples/java", tmp_path / "project")
    maven = ["mvn", "-B", "-q", f"-Dmaven.repo.local={tmp_path / 'repository'}"]
    run(
        *maven,
        "install:install-file",
        f"-Dfile={JAR}",
        f"-DpomFile={JAR.with_suffix('.pom')}",
        cwd=tmp_path,
    )
    output = run(
        *maven, "compile", "exec:exec", "-Dtensors=1", f"-Drevision={VERSION}", cwd=project
    ).stdout
    assert b"read back 1 tensors, bit for bit" in output


def test_the_jar_for_spark_registers_itself_and_needs_no_parent():
    jar = DIST / f"tenwire-spark-{VERSION}.jar"
    service = "META-INF/services/org.apache.spark.sql.sources.DataSourceRegister"
    source = zipfile.Path(jar, service).read_text().strip()
    assert zipfile.Path(jar, source.replace(".", "/") + ".class").exists()
    assert "<parent>" not in jar.with_suffix(".pom").read_text()
