"""`tenwire write`. Its records are compared with `encode`, which is checked against the corpus."""

import os
import subprocess

import numpy as np
import pytest

from tests.support.arrays import header, layouts, npy, random_array
from tests.support.programs import TOOL, payloads, refusal, run, tenwire


def encode(array):
    return tenwire("encode", "-", "-o", "-", input=npy(array))


def sparse_npy(path, shape):
    """Make a float32 file of zeros that takes no room on the disk."""
    path.write_bytes(header("<f4", shape))
    os.truncate(path, path.stat().st_size + 4 * int(np.prod(shape)))
    return path


def test_a_record_for_each_array(tmp_path):
    arrays = [np.arange(6).reshape(2, 3), np.array(1.5), np.array(["a", "b"]), np.zeros((0, 4))]
    (tmp_path / "[a,b].npy").write_bytes(npy(arrays[0]))
    (tmp_path / "saved twice.npy").write_bytes(npy(arrays[1]) + npy(arrays[2]))
    inputs = ["[a,b].npy", "saved twice.npy", "-"]
    done = run(TOOL, "write", "-o", "out", *inputs, input=npy(arrays[3]), cwd=tmp_path)
    assert done.stdout == b""
    assert done.stderr.startswith(b"tenwire: wrote 4 records (")
    assert payloads((tmp_path / "out").read_bytes()) == [encode(array) for array in arrays]


@pytest.mark.parametrize("dtype", ["u1", "f4", "c16", "S5", "U5"])
@pytest.mark.parametrize("shape", [(5,), (4, 3, 2), (3, 0), (0, 3), (3, 200, 90)])
def test_split_gives_a_record_for_each_slice(dtype, shape):
    array = random_array(np.random.default_rng(1), dtype, shape)
    expected = [encode(array[i, ...]) for i in range(len(array))]
    for saved in layouts(array):
        assert payloads(tenwire("write", "-o", "-", "--split", "-", input=npy(saved))) == expected


def test_split_keeps_the_order_across_blocks():
    array = np.arange(20_001 * 250, dtype="i4").reshape(-1, 250)
    for saved in layouts(array):
        records = payloads(tenwire("write", "-o", "-", "--split", "-", input=npy(saved)))
        assert b"".join(record[-1000:] for record in records) == array.tobytes()


def test_a_tiny_file_cannot_ask_for_endless_records():
    assert "empty rows" in refusal(
        "write", "-o", "-", "--split", "-", input=header("f4", (10**15, 0))
    )


def test_a_scalar_cannot_be_split():
    assert "no first axis" in refusal("write", "-o", "-", "--split", "-", input=npy(np.array(1)))


@pytest.mark.capped
@pytest.mark.parametrize(
    ("shape", "flags", "records"),
    [((512, 512, 512), [], 1), ((5, 2**27), ["--split"], 5), ((2**22, 160), ["--split"], 2**22)],
)
def test_a_file_larger_than_memory_streams(shape, flags, records, tmp_path):
    capped = ["prlimit", f"--as={64 << 20}", TOOL]
    command = [*capped, "write", "-o", "-", *flags, sparse_npy(tmp_path / "x.npy", shape)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
        assert int(run(*capped, "count", "-", stdin=writer.stdout, input=None).stdout) == records
    assert writer.returncode == 0


def test_two_gibibytes_are_refused_with_the_way_out(tmp_path):
    message = refusal("write", "-o", tmp_path / "out", sparse_npy(tmp_path / "x.npy", (2, 2**28)))
    assert "x.npy: the tensor float32 [2, 268435456] is too large" in message
    assert "--split" in message
    assert [path.name for path in tmp_path.iterdir()] == ["x.npy"]


def test_an_existing_file_is_replaced_only_by_force_and_success(tmp_path):
    out, good = tmp_path / "out", npy(np.zeros(2))
    out.write_bytes(b"old")
    assert "--force" in refusal("write", "-o", out, "-", input=good)
    assert "absent.npy" in refusal("write", "-o", out, "--force", "-", "absent.npy", input=good)
    assert "also an input" in refusal("write", "-o", out, "--force", out)
    assert out.read_bytes() == b"old"
    tenwire("write", "-o", out, "--force", "-", input=good)
    assert payloads(out.read_bytes()) == [encode(np.zeros(2))]
    assert list(tmp_path.iterdir()) == [out]


def test_a_full_disk_leaves_no_file(tmp_path):
    command = ["prlimit", "--fsize=100000", TOOL, "write", "-o", tmp_path / "out", "-"]
    done = run(*command, input=npy(np.zeros(100_000)), status=1)
    assert b"out: cannot write: File too large" in done.stderr
    assert not list(tmp_path.iterdir())
