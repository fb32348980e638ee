"""`schema`, `convert`, and `verify` as JSON."""

import json
import resource

import pytest

from tests.support.programs import frames, payloads, refusal, tenwire

LINES = (
    b'{"id": 1, "ids": [1, 2], "name": "a", "m": [[1.5, 2]],'
    b' "jpg": {"$base64": "/9j/"}, "\\u001b": 1}\n'
    b'{"$context": {"id": 2, "ids": [], "m": [[1, 2], [3, 4]]}, "$lists": {"t": [0.5, 1]}}\n'
)
NUMBERED = [b"%d" % i * (1 + i % 200) for i in range(20_000)]


def test_schema_shows_a_table_and_json(tmp_path):
    tenwire("write", "-o", tmp_path / "x.gz", "-", input=LINES)
    assert tenwire("schema", tmp_path / "x.gz").decode() == (
        "files:       1\ncompression: gzip\nrecord type: SequenceExample\nrecords:     2\n\n"
        "feature  kind   present  values        content\n"
        "\\x1b     int64  1/2      1\n"
        "id       int64  2/2      1\n"
        "ids      int64  2/2      0 to 2\n"
        "jpg      bytes  1/2      1             JPEG, 3 bytes\n"
        "m        bytes  2/2      1             tensor of float32 [?, 2]\n"
        "name     bytes  1/2      1             text, 1 bytes\n"
        "t        float  1/2      2 steps of 1\n"
    )
    whole = json.loads(tenwire("schema", tmp_path / "x.gz", "--json"))
    assert (whole["record_type"], whole["compression"], whole["sampled"]) == (
        "SequenceExample",
        "gzip",
        False,
    )
    assert whole["features"][4] == {
        "key": "m",
        "kind": "bytes",
        "records": 2,
        "length": {"min": 1, "max": 1},
        "content": "tensor",
        "bytes": {"min": 22, "max": 30},
        "dtype": "float32",
        "shape": [None, 2],
    }
    assert json.loads(tenwire("schema", tmp_path / "x.gz", "--json", "--sample", 1))["sampled"]


def convert(records, *flags):
    return payloads(tenwire("convert", "-", "-o", "-", *flags, input=frames(records)))


def test_convert_splits_merges_and_recompresses(tmp_path):
    (tmp_path / "all").write_bytes(frames(NUMBERED))
    tenwire("convert", "all", "-o", "part", "--shard-size", "1MiB", "--suffix", ".gz", cwd=tmp_path)
    assert len(list(tmp_path.glob("part-*.gz"))) > 5
    assert payloads(tenwire("convert", "part-*", "-o", "-", cwd=tmp_path)) == NUMBERED
    assert (
        payloads(tenwire("convert", "part-*", "-o", "-", "--skip", 9000, "-n", "010", cwd=tmp_path))
        == NUMBERED[9000:9010]
    )
    assert "also an input" in refusal(
        "convert", "part-*", "-o", "part", "--shards", 2, "--suffix", ".gz", "-f", cwd=tmp_path
    )
    assert "record 1 at byte" in refusal(
        "convert", "-", "-o", "x", input=frames(NUMBERED[:2])[:-1], cwd=tmp_path
    )
    assert not (tmp_path / "x").exists()


def test_a_shuffle_depends_only_on_its_seed():
    shuffled = convert(NUMBERED, "--shuffle", 1)
    assert sorted(shuffled) == sorted(NUMBERED)
    assert 400 < len(set(shuffled[:2000]) & set(NUMBERED[-5000:])) < 600
    assert convert(NUMBERED, "--shuffle", 1, "--memory", "50KB") == shuffled
    assert convert(NUMBERED, "--shuffle", 1, "--skip", 100, "--limit", 50) == shuffled[100:150]
    assert convert(NUMBERED, "--shuffle", 2) != shuffled
    assert sorted(convert(NUMBERED[:50], "--shuffle", 1, "--memory", 1)) == sorted(NUMBERED[:50])


@pytest.mark.capped
def test_memory_is_flat(tmp_path):
    """Each input is several times the memory that the tool may have."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (48 << 20, 48 << 20))

    with (tmp_path / "in.csv").open("w") as table:
        table.write("id,text\n")
        table.writelines(f"{i},{'x' * 500}\n" for i in range(300_000))
    options = {"cwd": tmp_path, "preexec_fn": cap}
    tenwire("write", "-o", "a", "--no-sync", "in.csv", **options)
    tenwire("convert", "a", "-o", "b", "--no-sync", "--shuffle", 1, "--memory", "16MiB", **options)
    tenwire("extract", "b", "--feature", "text", "-o", "c.npy", "--no-sync", **options)
    tenwire("write", "-o", "d", "--no-sync", "text=c.npy", **options)
    tenwire("write", "-o", "e", "--no-sync", "-", input=tenwire("cat", "d", **options), **options)
    assert tenwire("count", "e", **options) == b"300000\n"
    for path in tmp_path.iterdir():
        path.unlink()


def test_verify_reports_every_fault_as_json(tmp_path):
    damaged = bytearray(frames([b"x" * 84] * 5))
    damaged[120] ^= 1
    damaged[350] ^= 1
    (tmp_path / "bad").write_bytes(damaged)
    (tmp_path / "good").write_bytes(frames([b""]))
    lines = tenwire(
        "verify",
        "--json",
        "bad",
        "good",
        "absent",
        "-",
        input=bytes(damaged),
        cwd=tmp_path,
        status=1,
    )
    bad, good, absent, piped = map(json.loads, lines.splitlines())
    for report in (bad, piped):
        assert (report["ok"], report["records"]) == (False, 3)
        assert [(fault["offset"], fault["size"]) for fault in report["faults"]] == [
            (100, 100),
            (300, 100),
        ]
    assert (good["file"], good["ok"], good["records"], good["error"]) == ("good", True, 1, None)
    assert "cannot open" in absent["error"]
