"""Runs the tests of the jar and of the library on emulated systems."""

import re

import pytest

from tests.release.artifacts import JAR, PORTABLE, RUNTIMES, WINDOWS_JAVA, old_linux, qemu
from tests.support.programs import BUILD, CORPUS, run

ARM_ROOT = RUNTIMES / "aarch64-jdk"
ARM_JAVA = [*qemu("aarch64", ARM_ROOT), ARM_ROOT / "usr/lib/jvm/java-25-openjdk-arm64/bin/java"]
# This processor has nothing past SSE3: no AVX, and no CRC instruction.
OLD_JAVA = [*old_linux("x86_64", "-cpu", "qemu64"), RUNTIMES / "jdk/lib/jvm/bin/java"]


def junit(java, separator, classes, *selection):
    """Run tests of the jar, and return how many passed."""
    (launcher,) = RUNTIMES.glob("jars/junit-platform-console-standalone-*.jar")
    path = separator.join(map(str, [JAR, PORTABLE / "java/test-classes", launcher, classes]))
    flags = ["-Xmx4g", "-XX:TieredStopAtLevel=1", f"-Dtenwire.corpus={CORPUS}", "-cp", path]
    main = ["org.junit.platform.console.ConsoleLauncher", "execute", "--details=summary"]
    output = run("env", "LC_ALL=C.UTF-8", *java, *flags, *main, *selection, timeout=1200).stdout
    assert b"WARNING in native method" not in output
    return int(re.search(rb"(\d+) tests successful", output)[1])


def select(*names):
    return [f"--select-class=io.tenwire.{name}Test" for name in names]


@pytest.mark.usefixtures("wine")
def test_the_java_tests_of_files_under_wine(classes):
    selection = select("Dataset", "RecordReader", "RecordWriter", "Streams")
    assert junit([*WINDOWS_JAVA, "-Xcheck:jni"], ";", classes, *selection) > 100


@pytest.mark.whole_release
@pytest.mark.usefixtures("wine")
def test_all_java_tests_under_wine(classes, monkeypatch):
    # The soak tests start child JVMs, which require the same options.
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", " ".join(WINDOWS_JAVA[-2:]))
    assert junit([*WINDOWS_JAVA, "-Xcheck:jni"], ";", classes, "--select-package=io.tenwire") > 1400


@pytest.mark.usefixtures("wine")
def test_the_founding_job_under_wine_leaves_one_library_however_often_it_runs(classes, tmp_path):
    folder = tmp_path / "données"
    folder.mkdir()
    java = [*WINDOWS_JAVA, "-Xmx3g", f"-Dtenwire.tmpdir={folder}", "-cp", f"{JAR};{classes}"]
    assert run(*java, "RoundTrip").stdout == b"OK"
    (first,) = folder.iterdir()
    assert b"read back 2 tensors, bit for bit" in run(*java, "FoundingJob", 2, folder).stdout
    (second,) = folder.iterdir()
    assert first != second


@pytest.mark.parametrize(
    "java",
    [
        pytest.param(ARM_JAVA, id="aarch64"),
        pytest.param(OLD_JAVA, id="glibc 2.17, no AVX", marks=pytest.mark.whole_release),
    ],
)
def test_the_jar_under_qemu(java, classes):
    selection = select("Batch", "Dataset", "RecordReader", "TensorCorpus")
    if java is OLD_JAVA:  # Its root has no UTF-8 locale, so Java cannot name those files.
        selection.append("--exclude-methodname=.*ForeignNames.*")
    assert junit(java, ":", classes, *selection) > 1000


def gtest(*command, only="*"):
    """Run C++ tests, other than those that measure memory, which is then QEMU's."""
    left_out = "Large.*:Soak.*:*Mebibytes*"
    output = run(
        *command, "--gtest_brief=1", f"--gtest_filter={only}-{left_out}", timeout=2400
    ).stdout
    return int(re.search(rb"PASSED  \] (\d+) tests", output)[1])


def test_the_code_that_chooses_instructions_without_avx():
    only = "Copy.*:PackedVarints.*:*Corpus.*:StridedView.*:BatchDecoder.*:BatchEncoder.*"
    assert gtest("qemu-x86_64", "-cpu", "Nehalem", BUILD / "tests/tenwire_test", only=only) > 25


@pytest.mark.whole_release
@pytest.mark.parametrize(("processor", "model"), [("aarch64", "neoverse-n1"), ("x86_64", "qemu64")])
def test_the_cpp_tests_under_qemu(processor, model):
    tests = PORTABLE / f"linux-{processor}/tenwire/tests/tenwire_test"
    assert gtest(*old_linux(processor, "-cpu", model), tests) > 200
