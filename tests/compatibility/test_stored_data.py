"""Files and loader positions that earlier releases stored must stay readable.

Each directory here is named after the release that wrote it. Never edit or regenerate one. Every
dataset in it holds the same 120 Examples: `id` counts from 0, and `x` is a float64 tensor of shape
[2, 3] that counts from 6 * id. Each line of positions.jsonl has a loader's `pattern` and `options`,
a `position` that it returned, and the `remaining_ids` that it yielded after that position.
"""

import io
import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

import tenwire
from tests.support import programs
from tests.support.examples import rows, tensor
from tests.support.package import ids_of, same_array

ROOT = Path(__file__).parent
# Listed, not discovered, so that missing data is a failure.
POSITION_COUNTS = {"0.1.0": 20}
FILE_COUNTS = {"plain": 1, "gzip": 1, "zlib": 1, "shards-*": 3, "gzip_shards-*": 4}
INDEXED_FILES = ["plain", *(f"shards-{shard:05}-of-00003" for shard in range(3))]
RECORD_COUNT = 120
EXPECTED_X = np.arange(RECORD_COUNT * 6, dtype=np.float64).reshape(RECORD_COUNT, 2, 3)


@pytest.fixture(params=POSITION_COUNTS)
def release_directory(request: pytest.FixtureRequest) -> Path:
    return ROOT / request.param


def list_record_files(directory: Path, pattern: str) -> list[Path]:
    paths = sorted(path for path in directory.glob(pattern) if path.suffix != ".idx")
    assert len(paths) == FILE_COUNTS[pattern]
    return paths


def read_uncompressed(path: Path) -> bytes:
    """Return the framed records of a file, without using Tenwire."""
    data = path.read_bytes()
    if path.name.startswith("gzip"):
        return zlib.decompress(data, wbits=16 + zlib.MAX_WBITS)
    return zlib.decompress(data) if path.name.startswith("zlib") else data


def read_expected_ids(paths: list[Path]) -> list[int]:
    return [row["id"][0] for path in paths for row in rows(read_uncompressed(path))]


def test_every_stored_file_is_covered(release_directory: Path) -> None:
    assert {path.name for path in ROOT.glob("[0-9]*")} == POSITION_COUNTS.keys()
    expected = {"positions.jsonl", *(f"{name}.idx" for name in INDEXED_FILES)}
    for pattern in FILE_COUNTS:
        expected.update(path.name for path in list_record_files(release_directory, pattern))
    assert {path.name for path in release_directory.iterdir()} == expected


@pytest.mark.parametrize("pattern", FILE_COUNTS)
def test_stored_data_is_intact(release_directory: Path, pattern: str) -> None:
    paths = list_record_files(release_directory, pattern)
    assert sorted(read_expected_ids(paths)) == list(range(RECORD_COUNT))
    for data in map(read_uncompressed, paths):
        assert programs.frames(programs.payloads(data)) == data  # Recomputes the checksums.
        for row in rows(data):
            assert row.keys() == {"id", "x"}
            same_array(tensor(row["x"][0]), EXPECTED_X[row["id"][0]])


@pytest.mark.parametrize("pattern", FILE_COUNTS)
def test_package_reads_every_record(release_directory: Path, pattern: str) -> None:
    paths = list_record_files(release_directory, pattern)
    for path in paths:
        assert list(tenwire.RecordReader(path)) == programs.payloads(read_uncompressed(path))
    expected_ids = read_expected_ids(paths)
    (batch,) = tenwire.Loader(release_directory / pattern, batch_size=RECORD_COUNT + 1)
    assert batch.keys() == {"id", "x"}
    assert batch["id"].tolist() == expected_ids
    same_array(batch["x"], EXPECTED_X[expected_ids])


@pytest.mark.parametrize("pattern", FILE_COUNTS)
def test_tool_reads_every_record(release_directory: Path, pattern: str) -> None:
    paths = list_record_files(release_directory, pattern)
    dataset = release_directory / pattern
    programs.tenwire("verify", dataset)
    expected_bytes = b"".join(map(read_uncompressed, paths))
    assert programs.tenwire("convert", dataset, "-o", "-") == expected_bytes
    expected_ids = read_expected_ids(paths)
    lines = programs.tenwire("cat", dataset).splitlines()
    assert [json.loads(line)["id"] for line in lines] == expected_ids
    extracted = programs.tenwire("extract", dataset, "--feature", "x", "-o", "-")
    same_array(np.load(io.BytesIO(extracted)), EXPECTED_X[expected_ids])


@pytest.mark.parametrize("name", INDEXED_FILES)
def test_index_gives_random_access(release_directory: Path, name: str, tmp_path: Path) -> None:
    path, index_path = release_directory / name, release_directory / f"{name}.idx"
    expected = programs.payloads(path.read_bytes())
    assert tenwire.RecordReader(path)[::-1] == expected[::-1]
    assert programs.tenwire("index", path, "-o", "-") == index_path.read_bytes()

    # A scan of the headers stops at a corrupt one, so only the index locates the later records.
    corrupt_data = bytearray(path.read_bytes())
    corrupt_data[8] ^= 1  # The length checksum of record 0.
    corrupt_path = tmp_path / "records"
    corrupt_path.write_bytes(corrupt_data)
    with pytest.raises(tenwire.DataLossError):
        tenwire.RecordReader(corrupt_path)[1]
    shutil.copyfile(index_path, tmp_path / "records.idx")
    assert tenwire.RecordReader(corrupt_path)[:0:-1] == expected[:0:-1]


@pytest.mark.parametrize("worker_count", [0, 3])
def test_every_position_resumes(release_directory: Path, worker_count: int) -> None:
    lines = (release_directory / "positions.jsonl").read_text().splitlines()
    assert len(lines) == POSITION_COUNTS[release_directory.name]
    for case in map(json.loads, lines):
        loader = tenwire.Loader(
            release_directory / case["pattern"],
            position=case["position"],
            workers=worker_count,
            **case["options"],
        )
        batches = list(loader)
        assert ids_of(batches) == case["remaining_ids"], (case["pattern"], case["options"])
        for batch in batches:
            same_array(batch["x"], EXPECTED_X[batch["id"]])
