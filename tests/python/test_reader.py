import gc
import gzip
import io
import itertools
import pickle
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tenwire
from tenwire import FeatureSpec, RecordReader
from tests.support.package import ids_of, python, write_ids
from tests.support.programs import frames

RECORDS = [bytes([number % 256]) * (number % 7) for number in range(3000)] + [b"x" * 700_000, b"y"]


@pytest.fixture
def path(tmp_path):
    (tmp_path / "in").write_bytes(frames(RECORDS))
    return tmp_path / "in"


def test_iterates_counts_and_indexes(path):
    with RecordReader([path, str(path)]) as reader:
        assert list(reader) == list(reader) == RECORDS * 2
        assert len(reader) == 2 * len(RECORDS)
        assert (reader[5], reader[-2], reader[np.int32(3002)]) == (RECORDS[5], RECORDS[-2], b"")
        assert reader[20:3:-5] == RECORDS[20:3:-5]
        assert reader.__getitems__([6, -1, 6]) == [RECORDS[6], b"y", RECORDS[6]]
        for index in (len(reader), -len(reader) - 1):
            with pytest.raises(IndexError):
                reader[index]
    with pytest.raises(ValueError, match="closed"):
        reader[0]


def test_a_compressed_file_has_a_length_but_no_index(path):
    path.write_bytes(gzip.compress(path.read_bytes()))
    reader = RecordReader(path)
    assert len(reader) == len(RECORDS) and list(reader) == RECORDS
    with pytest.raises(ValueError, match="compressed"):
        reader[0]


def test_passes_over_a_file_object_do_not_disturb_each_other():
    file = io.BytesIO(b"header" + frames(RECORDS))
    file.seek(6)
    reader = RecordReader(file)
    assert list(zip(reader, reader, strict=True)) == list(zip(RECORDS, RECORDS, strict=True))
    assert len(reader) == len(RECORDS)


def test_a_stream_is_read_once():
    class Stream:
        read = io.BytesIO(frames(RECORDS)).read

    reader = RecordReader(Stream())
    assert list(reader) == RECORDS
    with pytest.raises(ValueError, match="only once"):
        list(reader)


def test_damage_comes_after_the_records_before_it_or_is_salvaged(path):
    data = bytearray(frames([b"first", b"second", b"third"]))
    data[35] ^= 1
    path.write_bytes(data)
    records = iter(RecordReader(path))
    assert next(records) == b"first"
    with pytest.raises(tenwire.DataLossError, match="in: record 1 at byte 21: payload checksum"):
        next(records)
    skipped = []
    reader = RecordReader(path, salvage=skipped.append)
    assert list(reader) == [b"first", b"third"] and len(reader) == 2
    assert [lost[:3] for lost in skipped] == [(str(path), 21, 22)]
    with pytest.warns(tenwire.DataLossWarning, match="byte 21"):
        assert list(RecordReader(path, salvage=True)) == [b"first", b"third"]
    with pytest.raises(ZeroDivisionError):
        list(RecordReader(path, salvage=lambda lost: 1 / 0))


def test_refusals(path):
    for missing in ("none", "none*"):
        with pytest.raises(FileNotFoundError):
            RecordReader([path, path.parent / missing])
    with pytest.raises(IsADirectoryError):
        RecordReader(path.parent)
    with pytest.raises(ValueError, match=r"record 3000 .*limit"):
        list(RecordReader(path, max_record_bytes=100))


def test_follows_a_log(path):
    records = iter(RecordReader(path, follow=True))
    assert list(itertools.islice(records, len(RECORDS))) == RECORDS
    with tenwire.RecordWriter(path, append=True) as writer:
        writer.write(b"later")
        threading.Timer(0.1, writer.flush).start()
        assert next(records) == b"later"


def test_batches_from_a_file_object(tmp_path):
    file = io.BytesIO(write_ids(tmp_path / "a", 10, 3).read_bytes())
    reader = RecordReader(file)
    assert dict(reader.infer_schema(keys=["x"])) == {"x": FeatureSpec.fixed("float32", 3)}
    assert [len(batch["x"]) for batch in reader.batches(4)] == [4, 4, 2]
    assert ids_of(reader.batches(4, {"id": FeatureSpec.fixed("int64")})) == list(range(10))


def test_is_pickled_without_its_open_files(path, monkeypatch):
    monkeypatch.chdir(path.parent)
    reader = RecordReader("in")
    assert reader[1] == RECORDS[1]
    monkeypatch.chdir("/")
    copy = pickle.loads(pickle.dumps(reader))
    assert list(copy) == RECORDS and copy[1] == RECORDS[1]


def test_parent_and_child_both_go_on_after_a_fork(tmp_path):
    code = """
        import os
        reader = tenwire.RecordReader(sys.argv[1])
        expected = reader[:]
        records = iter(reader)
        assert next(records) == expected[0]
        child = os.fork()
        if child:
            assert os.wait()[1] == 0
        assert list(records) == expected[1:] and reader[7] == expected[7]
        print("ok")
    """
    assert python(code, write_ids(tmp_path / "a", 5000, 300)).stdout == b"ok\nok\n"


def test_threads_share_a_reader_of_a_file_object(tmp_path):
    expected = list(tenwire.RecordReader(write_ids(tmp_path / "ids", 500, 4096)))
    with (tmp_path / "ids").open("rb") as file, ThreadPoolExecutor(4) as pool:
        passes = pool.map(list, [iter(r) for r in [tenwire.RecordReader(file)] * 12])
        assert [records == expected for records in passes] == [True] * 12


def test_a_schema_without_features_still_gives_batches(tmp_path):
    assert list(tenwire.RecordReader(write_ids(tmp_path / "ids", 5)).batches(3, {})) == [{}, {}]


def test_an_iteration_whose_report_leads_back_to_it_is_collected(tmp_path):
    class Owner:
        def report(self, skipped):
            raise AssertionError(skipped)

    owner = Owner()
    owner.records = iter(RecordReader(write_ids(tmp_path / "ids", 2), salvage=owner.report))
    next(owner.records)
    owner = weakref.ref(owner)
    gc.collect()
    assert owner() is None
