"""Builds and runs the code in the docs and in examples/.

The blocks of one language on a page run as one program, in order. A block whose fence has a second
word, such as `java tensorflow` or `sh manual`, is left out of that program. tests/spark runs
those that are marked `spark`.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest

from tests.docs.blocks import blocks
from tests.support.package import python_command
from tests.support.programs import BUILD, ROOT, java, run

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def pages_with(fence):
    pages = [page for page in PAGES if blocks(page, fence)]
    assert pages
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def nested(page, fence):
    """Join the blocks so that each sees the variables of those before it."""
    return "".join("{\n" + block for block in blocks(page, fence)) + "}" * len(blocks(page, fence))


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", prefix)
    return prefix


def build_and_run(project, installed):
    run(
        "cmake",
        "-G",
        "Ninja",
        "-S",
        project,
        "-B",
        project / "build",
        f"-DCMAKE_PREFIX_PATH={installed}",
    )
    run("cmake", "--build", project / "build")
    return run(project / "build/volumes", cwd=project).stdout


def test_the_cpp_example_builds_against_the_installed_package(installed, tmp_path):
    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    assert build_and_run(project, installed).count(b"float32 [64, 64, 64]") == 3
    assert run(installed / "bin/tenwire", "count", project / "volumes.tfrecord").stdout == b"3\n"


@pages_with("cpp")
def test_cpp_blocks(page, installed, tmp_path):
    project = shutil.copytree(ROOT / "examples/cpp", tmp_path / "project")
    headers = [
        f'#include "tenwire/{path.name}"\n' for path in (installed / "include/tenwire").iterdir()
    ]
    (project / "volumes.cc").write_text(
        "".join(headers)
        + "#include <iostream>\n#include <sstream>\nusing namespace tenwire;\n"
        + f"absl::Status Run() {{ {nested(page, 'cpp')} return absl::OkStatus(); }}\n"
        + "int main() { std::cout << Run(); }\n"
    )
    assert build_and_run(project, installed).endswith(b"OK")


@pages_with("java")
def test_java_blocks(page, tmp_path):
    source = tmp_path / "Page.java"
    source.write_text(
        "import io.tenwire.*; import java.io.*; import java.nio.*; import java.nio.file.*;\n"
        "import java.util.*;\n"
        "class Page { public static void main(String[] args) throws Exception {"
        + nested(page, "java")
        + 'System.out.print("OK"); } }'
    )
    assert java(source, cwd=tmp_path).endswith(b"OK")


@pages_with("python")
def test_python_blocks(page, tmp_path):
    script = "".join(blocks(page, "python")) + "print('OK', end='')"
    assert run(*python_command(script, imports="sys"), cwd=tmp_path).stdout.endswith(b"OK")


@pages_with("sh")
def test_shell_blocks(page, tmp_path):
    path = os.pathsep.join([str(BUILD), str(Path(sys.executable).parent), os.environ["PATH"]])
    script = "".join(blocks(page, "sh")) + "printf OK"
    done = run(
        "bash", "-euo", "pipefail", "-c", script, cwd=tmp_path, env={**os.environ, "PATH": path}
    )
    assert done.stdout.endswith(b"OK")


@pages_with("java tensorflow")
def test_tensorflow_java_blocks_are_the_code_that_the_soak_runs(page):
    (source,) = (ROOT / "java/benchmarks/src").rglob("ConcreteFunctionLoop.java")
    for block in blocks(page, "java tensorflow"):
        assert "".join(block.split()) in "".join(source.read_text().split())


def test_the_founding_job(tmp_path):
    output = java(ROOT / "examples/java/FoundingJob.java", 2, tmp_path).decode()
    assert "read back 2 tensors, bit for bit" in output
    for name in ("Tenwire", "plain write"):
        assert re.search(rf"(?m)^{name}: +1024 MiB in \d+ ms .*, with the sync in \d+ ms", output)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#: ]+)[)#]", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
