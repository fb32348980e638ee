"""Projects outside the checkout that use the library. tests/docs has the plain installed one."""

import shutil

from tests.release.artifacts import RUNTIMES, clone
from tests.support.programs import ROOT, run

FETCHING = """
cmake_minimum_required(VERSION 4.4)
project(volumes LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(tenwire GIT_REPOSITORY {url} GIT_TAG main)
FetchContent_MakeAvailable(tenwire)
add_executable(volumes volumes.cc)
target_link_libraries(volumes PRIVATE tenwire::tenwire)
"""
UNWANTED = ["benchmark", "CLI11", "GTest", "Java", "JNI", "Protobuf", "simdjson"]


def build(source, folder, *options):
    """Build without optimizing, which only saves time."""
    quick = ["-DCMAKE_BUILD_TYPE=None", "-DTENWIRE_WERROR=ON"]
    run("cmake", "-G", "Ninja", "-S", source, "-B", folder, *quick, *options)
    run("cmake", "--build", folder)


def build_and_run(project, *options):
    build(project, project / "build", *options)
    assert run(project / "build/volumes", cwd=project).stdout.count(b"float32 [64, 64, 64]") == 3


def test_fetchcontent_builds_the_library_alone_with_clang(tmp_path):
    origin = clone(tmp_path / "origin")
    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    (project / "CMakeLists.txt").write_text(FETCHING.format(url=origin.as_uri()))
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in UNWANTED]
    build_and_run(
        project, f"--toolchain={ROOT}/cmake/clang.cmake", "-DCMAKE_UNITY_BUILD=ON", *hidden
    )
    built = {path.name for path in (project / "build").rglob("*.dir")} - {"tenwire-populate.dir"}
    assert built == {"tenwire.dir", "volumes.dir"}
    run("cmake", "--install", project / "build", "--prefix", tmp_path / "installed")
    assert not (tmp_path / "installed").exists()


def test_a_shared_library_on_a_current_abseil_is_found_after_its_tree_has_moved(tmp_path):
    abseil = RUNTIMES / "abseil"
    found = f"-Dabsl_DIR={abseil}/lib/cmake/absl"
    build(
        ROOT,
        tmp_path / "build",
        found,
        "-DBUILD_SHARED_LIBS=ON",
        "-DCMAKE_UNITY_BUILD=ON",
        "-DTENWIRE_BUILD_TOOL=OFF",
        f"-DCMAKE_INSTALL_RPATH={abseil}/lib",
    )
    run("cmake", "--install", tmp_path / "build", "--prefix", tmp_path / "installed")
    shutil.rmtree(tmp_path / "build")
    prefix = (tmp_path / "installed").rename(tmp_path / "moved")
    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    build_and_run(project, found, f"-DCMAKE_PREFIX_PATH={prefix}")
    libraries = run("ldd", project / "build/volumes").stdout.decode()
    assert f"{prefix}/lib/libtenwire.so" in libraries
    assert f"{abseil}/lib/libabsl_status.so" in libraries
