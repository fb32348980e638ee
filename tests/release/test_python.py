"""The wheels, and the Python package built from source, each in a new environment."""

import os
import sys
import zipfile

import pytest

from tests.release.artifacts import DIST, check_needs_only_the_system, clone
from tests.support.programs import ROOT, VERSION, run

PYTHONS = os.environ["TENWIRE_PYTHONS"].splitlines()  # The interpreter of each supported version.
each_python = pytest.mark.parametrize("python", PYTHONS, ids=os.path.basename)
CLEAN = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
ROUND_TRIP = """
import tenwire
with tenwire.RecordWriter("out", compression="gzip") as writer:
    writer.write({"x": [[1, 2]]})
print(tenwire.__version__, [batch["x"].tolist() for batch in tenwire.Loader("out")])
"""


def find_wheel(python):
    abi = (
        run(python, "-c", "import sys; print('cp%d%d' % sys.version_info[:2])")
        .stdout.decode()
        .strip()
    )
    return DIST / f"tenwire-{VERSION}-{abi}-{abi}-manylinux2014_x86_64.whl"


def run_pip_install(python, *arguments, **options):
    run(
        sys.executable, "-m", "pip", "--python", python, "install", *arguments, env=CLEAN, **options
    )


def install(directory, *requirements, base_python=sys.executable):
    """Install into a new environment, check that it works, and return its interpreter."""
    run(base_python, "-m", "venv", "--without-pip", directory / "venv")
    python = directory / "venv/bin/python"
    run_pip_install(python, "--no-compile", *requirements, cwd=directory)
    packages = {path.name.split("-")[0] for path in directory.glob("venv/lib/*/*/*.dist-info")}
    assert packages == {"numpy", "tenwire"}
    output = run(python, "-c", ROUND_TRIP, cwd=directory, env=CLEAN).stdout.decode()
    assert output == f"{VERSION} [[[[1, 2]]]]\n"
    return python


def test_each_supported_python_has_one_wheel():
    assert len(PYTHONS) > 1
    assert sorted(DIST.glob("*.whl")) == sorted(map(find_wheel, PYTHONS))


@each_python
def test_the_wheel_needs_only_the_system_and_has_its_stubs_and_notices(python, tmp_path):
    zipfile.ZipFile(find_wheel(python)).extractall(tmp_path)
    (module,) = tmp_path.glob("tenwire/_core.*.so")
    check_needs_only_the_system(module, "linux-x86_64")
    exported = run("nm", "-D", "--defined-only", "--format=just-symbols", module).stdout.split()
    assert exported == [b"PyInit__core"]
    assert {"py.typed", "_core.pyi"} <= {path.name for path in module.parent.iterdir()}
    notices = module.with_name("THIRD-PARTY-NOTICES.txt").read_text()
    for name in ("Abseil", "ISA-L", "nanobind", "robin-map", "zlib"):
        assert f"= {name}" in notices


@each_python
def test_the_wheel_passes_the_tests_of_the_package(python, tmp_path):
    python = install(tmp_path, find_wheel(python), base_python=python)
    run_pip_install(python, "--no-compile", "-r", ROOT / "tests/requirements.txt")
    pytest = [python, "-m", "pytest", "-o", "pythonpath=.", "-k", "not soak"]
    run(*pytest, "tests/python", "tests/compatibility", cwd=ROOT, env=CLEAN)


def test_the_wheel_works_with_the_oldest_numpy(tmp_path):
    install(tmp_path, find_wheel(sys.executable), "numpy==2.3.2")


@pytest.mark.whole_release
def test_pip_installs_from_git(tmp_path):
    unoptimized = "--config-settings=cmake.build-type=None"  # It only saves time.
    install(tmp_path, unoptimized, f"git+{clone(tmp_path / 'origin').as_uri()}")


@pytest.mark.whole_release
def test_pip_installs_from_a_folder(tmp_path):
    install(tmp_path, ROOT)
