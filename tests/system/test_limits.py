"""The limits of docs/format.md through each interface, and how time and memory grow below them."""

import os
import re
import resource
import subprocess
from pathlib import Path

import numpy as np
import pytest

from tests.support.hostile import PAST_LIMITS, PAST_MEMORY
from tests.support.package import python, python_command
from tests.support.programs import TOOL, java, refusal, tenwire

JAVA = Path(__file__).with_name("Limits.java")
LOAD = """
    import time
    for path in sys.argv[1:]:
        start = time.process_time()
        try:
            list(tenwire.Loader(path, batch_size=256))
        except (ValueError, MemoryError) as error:
            print(time.process_time() - start, repr(error))
"""


def limit(which, most):
    return {"preexec_fn": lambda: resource.setrlimit(which, (most, most))}


# This counts all private memory, and unlike the address space, not what a JVM only reserves.
CAPPED = limit(resource.RLIMIT_DATA, 1 << 30)
FEW_DESCRIPTORS = limit(resource.RLIMIT_NOFILE, 1024)


def usage(command, **options):
    """The seconds of processor time and the peak KiB of a command, and its status."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([str(word) for word in command], **quiet, **options) as process:
        _, status, used = os.wait4(process.pid, 0)
    return used.ru_utime + used.ru_stime, used.ru_maxrss, os.waitstatus_to_exitcode(status)


def saved(folder, contents):
    for number, data in enumerate(contents):
        (folder / str(number)).write_bytes(data)
    return [folder / str(number) for number in range(len(contents))]


def load_in_python(files):
    return python(LOAD, *files, **CAPPED).stdout.decode().splitlines()


def load_in_java(files):
    return java(JAVA, "load", *files, heap="256m", **CAPPED).decode().splitlines()


@pytest.mark.parametrize("load", [load_in_python, load_in_java])
def test_a_loader_refuses_within_a_second_and_survives_a_lack_of_memory(load, tmp_path):
    contents, causes = zip(*PAST_LIMITS.values(), strict=True)
    lines = load(saved(tmp_path, [*contents, *PAST_MEMORY.values()]))
    assert len(lines) == len(PAST_LIMITS) + len(PAST_MEMORY)
    for line, cause in zip(lines, causes, strict=False):
        assert cause in line
        assert float(line.split()[0]) < 1
    assert all(re.search("(?i)out of memory", line) for line in lines[len(causes) :])


@pytest.mark.parametrize("name", ["gzip bomb", "false length", "huge proto"])
def test_the_tool_refuses_within_a_second(name, tmp_path):
    data, cause = PAST_LIMITS[name]
    command = ["extract", *saved(tmp_path, [data]), "--feature", "x", "-o", tmp_path / "x.npy"]
    assert cause in refusal(*command, **CAPPED)
    assert usage([TOOL, *command], **CAPPED)[0] < 1


@pytest.mark.parametrize("name", PAST_MEMORY)
def test_the_tool_survives_a_lack_of_memory(name, tmp_path):
    (file,) = saved(tmp_path, [PAST_MEMORY[name]])
    message = refusal("extract", file, "--feature", "x", "-o", tmp_path / "x.npy", **CAPPED)
    assert "out of memory" in message
    assert list(tmp_path.iterdir()) == [file]


def test_the_tool_shows_tiny_protos_without_filling_them(tmp_path):
    (file,) = saved(tmp_path, [PAST_LIMITS["tiny protos"][0]])
    for command in ("cat", "schema", "verify"):
        seconds, _, status = usage([TOOL, command, file], **CAPPED)
        assert (status, seconds < 1) == (0, True), command


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("tenwire.serialize_tensor(np.broadcast_to(np.uint8(1), 2**31))", "too large"),
        (
            "tenwire.parse_tensor(b'\\x08\\x01\\x12\\xfc\\x07' + b'\\x12\\x02\\x08\\x01' * 255)",
            "254",
        ),
        ("tenwire.parse_example(b'\\x7b' * 101 + b'\\x7c' * 101)", "nest more than 100"),
        ("tenwire.RecordWriter('out', shards=100_000)", "99,?999"),
        ("tenwire.Loader('/dev/null', workers=1025)", "1,?024"),
    ],
)
def test_the_other_limits(call, cause, tmp_path):
    assert re.search(
        f"ValueError: .*{cause}", python(call, status=1, cwd=tmp_path, **CAPPED).stderr.decode()
    )


def test_java_takes_records_of_more_than_2_gib_in_one_call():
    assert b"record 0: not a valid Example" in java(JAVA, "large")


def test_ten_thousand_shards_need_few_descriptors(tmp_path):
    options = {"cwd": tmp_path, **FEW_DESCRIPTORS}
    assert java(JAVA, "shards", **options).split()[0] == b"20000"
    tenwire(
        "convert", "out-*", "-o", "again", "--shards", 10_000, "--index", "--no-sync", **options
    )
    code = """
        loader = tenwire.Loader("again-*", shuffle_seed=1, batch_size=99)
        print(sum(len(batch["id"]) for batch in loader))
        with tenwire.RecordWriter("zip", shards=10_000, compression="gzip", sync=False) as writer:
            writer.write_batch({"id": np.arange(20_000)})
        print(len(tenwire.RecordReader("zip-*")))
    """
    assert python(code, **options).stdout.split() == [b"20000"] * 2


ROUND_TRIP = """
    rows, features, shards = map(int, sys.argv[1:])
    with tenwire.RecordWriter("out", shards=shards, sync=False, overwrite=True) as writer:
        writer.write({f"key {key}": 1 for key in range(features)})
        writer.write_batch({f"key {key}": np.arange(rows) for key in range(features)})
    assert len(list(tenwire.RecordReader("out-*"))) == rows + 1
    for seed in (None, 1):
        loader = tenwire.Loader("out-*", batch_size=64, shuffle_seed=seed)
        assert sum(len(batch["key 0"]) for batch in loader) == rows + 1
"""


@pytest.mark.parametrize(
    ("usual", "tenfold"),
    [
        ((50_000, 4, 1), (500_000, 4, 1)),
        ((20, 2000, 1), (20, 20_000, 1)),
        ((500, 1, 500), (5000, 1, 5000)),
    ],
    ids=["records", "features", "files and shards"],
)
def test_ten_times_the_input_takes_about_ten_times_as_much(usual, tenfold, tmp_path):
    """What grew with the square would take a hundred times as much."""

    def cost(sizes):
        folder = tmp_path / str(sizes)
        folder.mkdir()
        commands = [python_command(ROUND_TRIP, *sizes)] + [
            [TOOL, *words.split()]
            for words in (
                "schema out-*",
                "cat out-*",
                f"convert out-* -o new --no-sync --shuffle 1 --shards {sizes[2]}",
            )
        ]
        return np.array([usage(command, cwd=folder) for command in commands])

    small, large = cost(usual), cost(tenfold)
    assert not small[:, 2].any() and not large[:, 2].any()
    assert (large[:, 0] < 25 * small[:, 0] + 0.1).all(), (small, large)
    assert (large[:, 1] < 11 * small[:, 1]).all(), (small, large)
