"""Compression, shards, `tenwire index` and `tenwire repair`."""

import gzip
import zlib

import numpy as np
import pytest

from tests.support.arrays import npy
from tests.support.programs import CORPUS, TOOL, payloads, refusal, run, tenwire

RECORDS = CORPUS / "records"
ROWS = npy(np.arange(3000).reshape(1000, 3))


def write(*flags, **options):
    return tenwire("write", "--split", "-", *flags, input=ROWS, **options)


@pytest.mark.parametrize("level", [[], ["--level", 9], ["--threads", 3]])
def test_compression(level, tmp_path):
    plain = write("-o", "-")
    assert gzip.decompress(write("-o", "-", "--compression", "GZIP", *level)) == plain
    assert zlib.decompress(write("-o", "-", "--compression", "zlib", *level)) == plain
    write("-o", tmp_path / "x.gz", *level)
    assert gzip.decompress((tmp_path / "x.gz").read_bytes()) == plain


def test_four_shards_replace_eight_only_by_force(tmp_path):
    write("-o", "s", "--shards", 8, "--index", cwd=tmp_path)
    assert "--force" in refusal("write", "-o", "s", "--shards", 4, "-", input=ROWS, cwd=tmp_path)
    write("-o", "s", "--shards", 4, "--force", cwd=tmp_path)
    names = sorted(path.name for path in tmp_path.iterdir())
    assert names == [f"s-0000{i}-of-00004" for i in range(4)]
    assert tenwire("count", "s-*", cwd=tmp_path).endswith(b"\n1000\ttotal\n")


def test_a_missing_shard_is_noticed_in_a_pattern_and_in_its_expansion(tmp_path):
    write("-o", "s", "--shard-size", "20kB", "--index", cwd=tmp_path)
    assert max(path.stat().st_size for path in tmp_path.iterdir()) <= 20_000
    assert tenwire("count", *sorted(tmp_path.iterdir())).endswith(b"\n1000\ttotal\n")
    (tmp_path / "s-00001-of-00003").unlink()
    (tmp_path / "s-00002-of-00003.idx").unlink()
    for inputs in (["s-*"], sorted(tmp_path.iterdir())):
        assert "--allow-missing-shards" in refusal("verify", *inputs, cwd=tmp_path)
        assert tenwire("verify", *inputs, "--allow-missing-shards", cwd=tmp_path).count(b"OK") == 2
    assert "no file matches" in refusal("count", "t-*", cwd=tmp_path)


def test_index(tmp_path):
    write("-o", "x", cwd=tmp_path)
    tenwire("index", "x", cwd=tmp_path)
    size = (tmp_path / "x").stat().st_size // 1000
    expected = "".join(f"{i * size} {size}\n" for i in range(1000))
    assert (tmp_path / "x.idx").read_text() == expected
    assert tenwire("index", "x", "-o", "-", cwd=tmp_path).decode() == expected
    assert "--force" in refusal("index", "x", cwd=tmp_path)
    for name, cause in (("gzip_three", "convert it"), ("none_cut_in_payload", "cut short")):
        assert cause in refusal("index", RECORDS / f"{name}.tfrecord", "-o", tmp_path / "y")
    assert not (tmp_path / "y").exists()


def test_repair_and_verify_name_each_damaged_range(tmp_path):
    file = bytearray(write("-o", "-"))
    records, size = payloads(bytes(file)), len(file) // 1000
    file[10 * size + 2] ^= 1
    file[500 * size + 20] ^= 1
    (tmp_path / "x").write_bytes(file[:-1])
    done = run(TOOL, "repair", "x", "-o", "-", cwd=tmp_path)
    assert payloads(done.stdout) == records[:10] + records[11:500] + records[501:-1]
    for report in (done.stderr.decode(), refusal("verify", "x", cwd=tmp_path)):
        assert all(f"bytes at byte {number * size}: " in report for number in (10, 500, 999))
    assert "also an input" in refusal("repair", "x*", "-o", "x", "--force", cwd=tmp_path)


def test_repair_does_not_replace_the_set_it_reads(tmp_path):
    write("-o", "s", "--shards", 4, cwd=tmp_path)
    command = ["repair", "s-00001-of-00004", "-o", "s", "--shards", 4, "--force"]
    assert "also an input" in refusal(*command, cwd=tmp_path)


def test_repair_converts_and_joins_streams():
    whole = (RECORDS / "none_concatenated.tfrecord").read_bytes()
    assert tenwire("repair", RECORDS / "zlib_concatenated.tfrecord", "-o", "-") == whole
    saved = tenwire("repair", RECORDS / "gzip_stream_no_trailer.tfrecord", "-o", "-")
    assert saved == (RECORDS / "none_three.tfrecord").read_bytes()
