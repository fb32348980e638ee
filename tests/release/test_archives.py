"""The archives of the tool."""

import os
import shutil
import sys

import numpy as np
import pytest

from tests.release.artifacts import (
    DIST,
    PLATFORMS,
    WINE,
    check_needs_only_the_system,
    old_linux,
)
from tests.support.programs import ROOT, VERSION, run, tenwire

# `scripts/test_release.sh --quick` builds only the first archive.
each_platform = pytest.mark.parametrize(
    "platform",
    [
        PLATFORMS[0],
        *(pytest.param(name, marks=pytest.mark.whole_release) for name in PLATFORMS[1:]),
    ],
)
RUNNERS = dict(
    zip(PLATFORMS, [old_linux("x86_64", "-cpu", "qemu64"), old_linux("aarch64"), WINE], strict=True)
)


def unpack(platform, folder):
    name = f"tenwire-{VERSION}-{platform}"
    (archive,) = DIST.glob(f"{name}.*")
    shutil.unpack_archive(archive, folder)
    (tool,) = (folder / name).glob("tenwire*")
    return tool


@each_platform
def test_the_tool_needs_only_the_system_and_has_its_notices(platform, tmp_path):
    tool = unpack(platform, tmp_path)
    check_needs_only_the_system(tool, platform)
    notices = tool.with_name("THIRD-PARTY-NOTICES.txt").read_text()
    for name in ("Abseil", "CLI11", "libcsv", "libzip", "Protocol Buffers", "simdjson"):
        assert f"= {name}" in notices


@each_platform
@pytest.mark.usefixtures("wine")
def test_the_tool_writes_what_the_native_one_does(platform, tmp_path):
    tool = [*RUNNERS[platform], unpack(platform, tmp_path / "tool")]
    (tmp_path / "表.csv").write_text("name,ü,image\r\nCON,1.5,é.bin\r\n数,2,é.bin\r\n")
    (tmp_path / "é.bin").write_bytes(bytes(range(256)))
    np.savez_compressed(tmp_path / "数.npz", x=np.arange(60_000.0).reshape(3, -1))

    def same(*arguments, **options):
        output = run(*tool, *arguments, cwd=tmp_path, **options).stdout
        assert output == tenwire(*arguments, cwd=tmp_path, **options)
        return output

    same("write", "-o", "-", "*.npz")
    records = same("write", "-o", "-", "表.csv", "--type", "image=file")
    assert same("write", "-o", "-", "-", input=same("cat", "-", input=records)) == records
    for _ in range(2):
        run(
            *tool,
            "convert",
            "-",
            "-o",
            "出",
            "--shards",
            2,
            "--compression",
            "gzip",
            "--force",
            input=records,
            cwd=tmp_path,
        )
    same("schema", "出-*")
    same("verify", "出-*")
    same("convert", "出-*", "-o", "-", "--shuffle", 1)
    same("convert", "出-*", "-o", "-", "--shuffle", 1, "--memory", 1)  # Through temporary files.
    run(
        *tool,
        "extract",
        "出-*",
        "--feature",
        "image",
        "--name-feature",
        "name",
        "-o",
        "图",
        cwd=tmp_path,
    )
    assert sorted(path.name for path in (tmp_path / "图").iterdir()) == ["_CON.bin", "数.bin"]
    message = run(*tool, "cat", "无", cwd=tmp_path, status=1).stderr.decode()
    assert message == "tenwire: 无: cannot open: No such file or directory\n"
    assert not list(tmp_path.glob(".tenwire*"))


@pytest.mark.whole_release
def test_all_tests_of_the_tool_pass_with_the_one_for_this_machine(tmp_path):
    environment = {**os.environ, "TENWIRE_BUILD": str(unpack("linux-x86_64", tmp_path).parent)}
    run(sys.executable, "-m", "pytest", "tests/tool", cwd=ROOT, env=environment)
