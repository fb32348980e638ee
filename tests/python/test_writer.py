import errno
import gc
import gzip
import io
import os
import re
import threading
import weakref
from pathlib import Path

import fsspec
import numpy as np
import pytest

import tenwire
from tenwire import RecordWriter
from tests.support.examples import message, rows, tensor
from tests.support.package import python, same_array
from tests.support.programs import frames, payloads

RECORDS = [b"", b"a", *(bytes([size % 251]) * size for size in (60_000, 70_000, 5, 3_000_000, 9))]


def write_all(file, **options):
    with RecordWriter(file, **options) as writer:
        for record in RECORDS:
            writer.write(record)
        assert writer.records == len(RECORDS)


def test_the_file_appears_at_the_end_and_not_after_an_exception(tmp_path):
    path = tmp_path / "out"
    with pytest.raises(KeyError), RecordWriter(path) as writer:
        writer.write(b"lost")
        raise KeyError
    assert not list(tmp_path.iterdir())
    writer = RecordWriter(os.fsencode(path))
    writer.write(b"a")
    assert not path.exists()
    writer.close()
    writer.close()
    assert path.read_bytes() == frames([b"a"])
    with pytest.raises(ValueError, match="takes no more calls"):
        writer.write(b"b")
    with pytest.raises(FileExistsError):
        RecordWriter(path)
    write_all(path, overwrite=True)
    assert path.read_bytes() == frames(RECORDS)


def test_flat_bytes_are_the_record_and_other_arrays_are_tensors():
    out, flat, grid = io.BytesIO(), np.frombuffer(b"abc", "u1"), np.ones((2, 2), "f4")
    with RecordWriter(out) as writer:
        for record in (
            bytearray(b"abc"),
            memoryview(b"aabbcc")[::2],
            flat,
            tenwire.Tensor(flat),
            grid,
        ):
            writer.write(record)
        for wrong in ("text", 3, None, [b"a"]):
            with pytest.raises(TypeError, match="a record is bytes, a dict or an array"):
                writer.write(wrong)
    *raw, first, second = payloads(out.getvalue())
    assert raw == [b"abc"] * 3
    same_array(tensor(first), flat)
    same_array(tensor(second), grid)


def test_compressed_shards_and_indexes(tmp_path):
    write_all(tmp_path / "a", compression="GZIP", shards=2, suffix=".gz")
    for shard in range(2):
        data = (tmp_path / f"a-0000{shard}-of-00002.gz").read_bytes()
        assert gzip.decompress(data) == frames(RECORDS[shard::2])
    write_all(tmp_path / "b", shard_bytes=100_000, index=True)
    assert len(list(tmp_path.glob("b-*.idx"))) == 4
    assert list(tenwire.RecordReader(tmp_path / "b-*")) == RECORDS


def test_appending(tmp_path):
    path = tmp_path / "log"
    path.write_bytes(frames([b"a", b"cut"])[:-2])
    with pytest.raises(tenwire.DataLossError):
        RecordWriter(path, append=True)
    with pytest.warns(tenwire.DataLossWarning, match="byte 17"):
        writer = RecordWriter(path, append=True, cut_incomplete_tail=True)
    writer.write(b"b")
    writer.flush()
    assert path.read_bytes() == frames([b"a", b"b"])
    writer.write(b"c")
    writer.abort()
    assert path.read_bytes() == frames([b"a", b"b"])


class ShortWrites(io.RawIOBase):
    def __init__(self):
        self.pieces = []

    def write(self, data):
        self.pieces.append(data[:100_000])
        return len(self.pieces[-1])


def test_file_objects(tmp_path):
    short = ShortWrites()
    write_all(short)
    assert b"".join(short.pieces) == frames(RECORDS) and not short.closed
    for url in ("memory://out", str(tmp_path / "out")):
        with fsspec.open(url, "wb") as file:
            write_all(file, compression="zlib")
        with fsspec.open(url) as file:
            assert list(tenwire.RecordReader(file)) == RECORDS


def test_the_exception_of_a_file_object_passes_and_sticks():
    class Broken:
        def write(self, data):
            raise ConnectionResetError

    writer = RecordWriter(Broken())
    with pytest.raises(ConnectionResetError):
        writer.write(RECORDS[5])
    with pytest.raises(OSError, match="an earlier write"):
        writer.close()


@pytest.mark.parametrize(
    ("file", "options", "error", "cause"),
    [
        ("none/out", {}, FileNotFoundError, "none"),
        ("s3://bucket/out", {}, ValueError, "fsspec"),
        ("", {}, ValueError, "empty"),
        ("out", {"compression": "zip"}, ValueError, "gzip"),
        ("out", {"shards": -1}, ValueError, "shards must be from 0"),
        ("out", {"level": "6"}, TypeError, "level must be an integer"),
        ("out", {"append": True, "compression": "gzip"}, ValueError, "compression does not go"),
        (io.BytesIO(), {"shards": 2}, ValueError, "shards needs a path"),
        (io.StringIO(), {}, TypeError, "open for text"),
        (3, {}, TypeError, "found int"),
    ],
)
def test_refusals(file, options, error, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(error, match=cause):
        RecordWriter(file, **options)
    assert not list(tmp_path.iterdir())


def test_a_full_disk_has_its_errno():
    with pytest.raises(OSError) as caught:
        write_all("/dev/full")
    assert caught.value.errno == errno.ENOSPC


@pytest.mark.parametrize("ending", ["del writer", "pass"])
def test_a_dropped_writer_publishes_nothing_and_names_the_staged_file(ending, tmp_path):
    code = f"writer = tenwire.RecordWriter('out'); writer.write(b'hours'); {ending}"
    warning = python(code, cwd=tmp_path).stderr.decode()
    staged = re.search(r"RuntimeWarning: .*dropped without close.* are in (\S+)", warning)[1]
    assert Path(staged).read_bytes() == frames([b"hours"])
    assert not (tmp_path / "out").exists()


def test_a_forked_child_leaves_the_writer_alone(tmp_path):
    code = """
        import os
        writer = tenwire.RecordWriter("out", compression="gzip")
        writer.write(bytes(4_000_000))
        if os.fork() == 0:
            with writer:
                writer.write(b"child")
        os.wait()
        writer.close()
    """
    errors = python(code, cwd=tmp_path).stderr
    assert b"cannot be used after a fork" in errors and b"dropped" not in errors
    assert list(tenwire.RecordReader(tmp_path / "out")) == [bytes(4_000_000)]


def test_threads_share_a_writer(tmp_path):
    def work(thread):
        for number in range(300):
            writer.write({"id": 300 * thread + number, "padding": bytes(1000 * (number % 150))})

    with RecordWriter(tmp_path / "out", sync=False) as writer:
        threads = [threading.Thread(target=work, args=[number]) for number in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert sorted(row["id"][0] for row in rows((tmp_path / "out").read_bytes())) == list(
        range(1200)
    )


def test_a_call_from_inside_a_call_is_an_error():
    class Meddling:
        def __array__(self, dtype=None, copy=None):
            writer.write(b"inner")

    with RecordWriter(io.BytesIO()) as writer, pytest.raises(RuntimeError, match="from inside"):
        writer.write({"x": Meddling()})


def test_small_writes_to_a_pipe_let_its_reader_run(tmp_path):
    code = """
        import os, threading
        os.mkfifo("pipe")
        def write():
            with tenwire.RecordWriter("pipe") as writer:
                for number in range(100_000):
                    writer.write({"id": number})
        threading.Thread(target=write).start()
        print(len(list(tenwire.RecordReader("pipe"))))
    """
    assert python(code, cwd=tmp_path).stdout == b"100000\n"


def test_a_folders_name_is_refused(tmp_path):
    with pytest.raises(IsADirectoryError):
        tenwire.RecordWriter(f"{tmp_path}/new/")


def test_a_pipe_is_written_through_and_its_wait_can_be_interrupted(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    code = """
        import signal, threading
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            tenwire.RecordWriter(sys.argv[1])
        except KeyboardInterrupt:
            threading.Thread(target=lambda: print(list(tenwire.RecordReader(sys.argv[1])))).start()
        with tenwire.RecordWriter(sys.argv[1]) as writer:
            writer.write(b"x")
    """
    assert python(code, tmp_path / "pipe").stdout == b"[b'x']\n"
    with pytest.raises(ValueError, match="only regular files"):
        tenwire.Loader(tmp_path / "pipe")


def test_a_file_object_that_refers_to_its_writer_is_collected():
    file = io.BytesIO()
    file.writer = tenwire.RecordWriter(file)
    file.writer.close()
    file = weakref.ref(file)
    gc.collect()
    assert file() is None


def test_after_a_sequence_example_all_dicts_are_such():
    out = io.BytesIO()
    with RecordWriter(out) as writer:
        writer.write_sequence({}, {"x": [1, 2]})
        writer.write({"a": 1})
    first, second = (message("SequenceExample", record) for record in payloads(out.getvalue()))
    assert len(first.feature_lists.feature_list["x"].feature) == 2
    assert second.HasField("feature_lists")


def test_a_forked_child_does_not_keep_an_appenders_lock(tmp_path):
    code = """
        import multiprocessing
        writer = tenwire.RecordWriter(sys.argv[1], append=True)
        with multiprocessing.get_context("fork").Pool(1):
            writer.close()
            tenwire.RecordWriter(sys.argv[1], append=True).abort()
            tenwire.RecordWriter(sys.argv[1], append=True).close()
    """
    python(code, tmp_path / "log")


def test_a_file_does_not_take_the_place_of_a_closed_stream(tmp_path):
    code = """
        import contextlib, os
        os.close(2)
        with tenwire.RecordWriter(sys.argv[1]), contextlib.suppress(OSError):
            os.write(2, b"a warning")
    """
    python(code, tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == b""
