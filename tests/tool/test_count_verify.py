"""`tenwire count` and `verify`, and what all commands share."""

import pytest

from tests.support.programs import CORPUS, TOOL, manifest, refusal, run, tenwire

RECORDS = CORPUS / "records"
ROWS = manifest(RECORDS)
THREE = RECORDS / "none_three.tfrecord"


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["file"])
def test_the_corpus_is_counted_or_reported(row):
    name, path = row["file"], RECORDS / row["file"]
    misread = row["origin"] == "misread" or name.startswith("zlib_concatenated")
    if row["origin"] != "damaged" and not misread:
        assert tenwire("count", path) == f"{row['records']}\n".encode()
        assert tenwire("count", "-", input=path.read_bytes()) == f"{row['records']}\n".encode()
    if row["origin"] != "damaged" or misread or "_really_" in name or "zero_bytes" in name:
        done = run(TOOL, "verify", path)
        assert b": OK, " in done.stdout
        assert (b"TensorFlow may silently stop" in done.stderr) == misread
    else:
        assert f"{path}: record " in refusal("verify", path)
        if not name.startswith("none_flip_payload"):  # Counting looks at the headers alone.
            assert f"{path}: record " in refusal("count", path)


def test_several_files_are_counted_each_and_together():
    output = tenwire("count", "none_three.tfrecord", "none_one_empty.tfrecord", cwd=RECORDS)
    assert output == b"3\tnone_three.tfrecord\n1\tnone_one_empty.tfrecord\n4\ttotal\n"


def test_verify_goes_on_after_a_bad_file():
    files = ["none_flip_payload.tfrecord", "absent", "none_three.tfrecord"]
    done = run(TOOL, "verify", *files, status=1, cwd=RECORDS)
    assert done.stdout == b"none_three.tfrecord: OK, 3 records\n"
    damage, _, _, missing, summary = done.stderr.decode().splitlines()
    assert "payload checksum mismatch" in damage
    assert "absent: cannot open" in missing
    assert "2 of 3 files" in summary


def test_a_name_cannot_steer_the_terminal():
    assert "tenwire: é\\x1bc\\u009b\\x0a: cannot open" in refusal("count", "é\x1bc\x9b\n")


def test_a_result_that_cannot_be_printed_is_an_error():
    done = run("sh", "-c", '"$0" count "$1" >/dev/full', TOOL, THREE, status=1)
    assert b"standard output: cannot write" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Subcommands"),
        (["shrink"], "shrink"),
        (["write", "a.npy", "-o", "x", "--level", "6"], "a level needs a compression"),
        (["write", "a.npy", "-o", "x", "--compression", "snappy"], "snappy"),
        (["write", "a.npy", "-o", "x", "--shards", "0"], "--shards"),
        (["write", "a.npy", "-o", "x", "--shard-size", "0"], "--shard-size"),
        (["write", "a.npy", "-o", "x.gz", "--index"], "cannot have an index"),
        (["count"], "input is required"),
        (["write", "a.npy"], "--output is required"),
        (["encode", "a.npy", "b.npy", "-o", "x"], "input"),
        (["encode", "a.npy", "-o", "x", "--dtype", "float"], "the dtypes are float32"),
        (["decode", "a.pb", "-o", "x", "--max-fill-bytes", "-1"], "--max-fill-bytes"),
    ],
)
def test_bad_usage_exits_with_two(arguments, cause):
    assert cause in refusal(*arguments, status=2)


@pytest.mark.parametrize(
    "command", ["write", "encode", "decode", "count", "verify", "index", "repair"]
)
def test_help_has_an_example(command):
    assert f"Examples:\n  tenwire {command} ".encode() in tenwire(command, "--help")
