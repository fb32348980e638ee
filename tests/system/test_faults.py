"""A kill or a full disk at each system call of an overwriting `tenwire write`, through strace."""

import itertools
import subprocess

import numpy as np
import pytest

from tests.support.arrays import npy
from tests.support.programs import TOOL, run, tenwire

CALLS = [
    "mkdir",
    "openat",
    "write",
    "fallocate",
    "ftruncate",
    "fsync",
    "close",
    "rename",
    "renameat2",
]
SETS = {
    "one file": ([], []),
    "four shards over eight": (["--shards", 8], ["--shards", 4, "--index"]),
    "compressed shards": (["--shards", 2], ["--shard-size", "1MB", "--compression", "gzip"]),
}


def files(folder, pattern="s*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern)}


def write(folder, flags, value):
    folder.mkdir()
    tenwire(
        "write", "-o", folder / "s", "--split", "-", *flags, input=npy(np.full((8, 40_000), value))
    )
    return files(folder)


def interrupted_writes(tmp_path, name, fault):
    """Yield the exit status and the folder after each fault, with the old and new files."""
    old_flags, new_flags = SETS[name]
    old, new = write(tmp_path / "old", old_flags, 1), write(tmp_path / "new", new_flags, 2)
    source = tmp_path / "x.npy"
    source.write_bytes(npy(np.full((8, 40_000), 2)))
    for call in CALLS:
        for number in itertools.count(1):
            folder, log = tmp_path / f"{call}{number}", tmp_path / "log"
            write(folder, [*old_flags, "--no-sync"], 1)
            trace = [
                "strace",
                "-o",
                log,
                f"--trace={call}",
                f"--inject={call}:{fault}:when={number}",
            ]
            command = [
                *trace,
                TOOL,
                "write",
                "-o",
                folder / "s",
                "--force",
                "--split",
                source,
                *new_flags,
            ]
            status = subprocess.run([str(word) for word in command], capture_output=True).returncode
            if "INJECTED" not in log.read_text() and "SIGKILL" not in log.read_text():
                assert (status, files(folder)) == (0, new)
                break
            yield status, folder, old, new


@pytest.mark.parametrize("name", SETS)
def test_a_kill_leaves_one_set_whole_or_plainly_incomplete_and_recoverable(name, tmp_path):
    seen = set()
    for _, folder, old, new in interrupted_writes(tmp_path, name, "signal=KILL"):
        left = files(folder)
        seen.add("old" if left == old else "new" if left == new else "part")
        if left in (old, new):
            continue
        # The two cases of the table in docs/records.md.
        if files(folder, ".tenwire-*/new/s-00000-*").keys() >= {min(new)}:
            assert left | files(folder, ".tenwire-*/old/*") == old
            assert files(folder, ".tenwire-*/new/*") == new
        else:
            assert left | files(folder, ".tenwire-*/new/*") == new
            assert files(folder, ".tenwire-*/old/*") == old
        if any(not file.endswith(".idx") for file in new.keys() - left.keys()):
            run(TOOL, "count", folder / "s-*", status=1)
    assert seen == ({"old", "new"} if name == "one file" else {"old", "part", "new"})


@pytest.mark.parametrize("name", SETS)
def test_a_full_disk_leaves_the_old_files(name, tmp_path):
    failures = 0
    for status, folder, old, new in interrupted_writes(tmp_path, name, "error=ENOSPC"):
        # Only the folder's sync follows the rename of a single file, which cannot be taken back.
        published = status == 0 or (name == "one file" and files(folder) == new)
        assert files(folder) == (new if published else old), folder.name
        failures += not published
    assert failures > 10
