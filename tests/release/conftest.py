import subprocess

import pytest

from tests.release.artifacts import JAR, RUNTIMES, WINE
from tests.support.programs import ROOT, run


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    """The folder of the compiled programs beside this file, and of the founding job."""
    folder = tmp_path_factory.mktemp("classes")
    sources = [*(ROOT / "tests/release").glob("*.java"), ROOT / "examples/java/FoundingJob.java"]
    flags = ["-Xlint:all,-processing,-path,-classfile", "-Werror"]
    run("javac", *flags, "-cp", f"{JAR}:{RUNTIMES}/jars/*", "-d", folder, *sources)
    return folder


@pytest.fixture(scope="session")
def wine():
    """Start Wine's services apart. Started by a test, they would hold its pipes open."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "timeout": 300}
    (RUNTIMES / "wine").mkdir(exist_ok=True)
    subprocess.run([*WINE[:-1], "wineserver", "--persistent"], check=True, **quiet)
    subprocess.run([*WINE, "wineboot"], check=True, **quiet)
    yield
    subprocess.run([*WINE[:-1], "wineserver", "--kill"], check=True, **quiet)
