"""Write records/: TFRecord files and what tf.data.TFRecordDataset reads from them."""

import hashlib
import random
import struct
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

import tensorflow as tf

from .manifest import Row, write_manifest

READ_SIZE = 256 * 1024  # TensorFlow reads compressed files in pieces of this size.
WINDOW_BITS = {"GZIP": 31, "ZLIB": 15}
type RecordCase = tuple[str, str, str, bytes]  # Name, compression, origin, file contents.


def compress(data: bytes, compression: str, level: int = -1) -> bytes:
    """Compress in one go with the zlib parameters TFRecordWriter uses."""
    stream = zlib.compressobj(level, zlib.DEFLATED, WINDOW_BITS[compression], 9)
    return stream.compress(data) + stream.flush()


def compress_in_pieces(data: bytes, compression: str, flush: int, primed: bool) -> bytes:
    """Join separately deflated pieces into one stream, as parallel compressors do."""
    step, body = len(data) // 5 + 1, b""
    for start in range(0, len(data), step):
        history = data[max(0, start - 32768) : start] if primed else b""
        stream = zlib.compressobj(6, zlib.DEFLATED, -15, 8, 0, history)
        body += stream.compress(data[start : start + step])
        body += stream.flush(flush if start + step < len(data) else zlib.Z_FINISH)
    whole = compress(data, compression)
    header, trailer = (10, 8) if compression == "GZIP" else (2, 4)
    return whole[:header] + body + whole[-trailer:]


def flip(data: bytes, offset: int) -> bytes:
    changed = bytearray(data)
    changed[offset] ^= 1
    return bytes(changed)


def record_cases(scratch: Path, rng: random.Random) -> Iterator[RecordCase]:
    def written(records: Sequence[bytes], compression: str, flush: bool = False) -> bytes:
        options = "" if compression == "NONE" else compression
        with tf.io.TFRecordWriter(str(scratch), options) as writer:
            for record in records:
                writer.write(record)
                if flush:
                    writer.flush()
        data = scratch.read_bytes()
        scratch.unlink()
        return data

    vocabulary = [rng.randbytes(rng.randint(2, 12)) for _ in range(200)]

    def prose(size: int) -> bytes:
        return b"".join(rng.choices(vocabulary, k=size // 2 + 1))[:size]

    def member_of_size(size: int) -> bytes:
        """Return a one-record gzip member of `size` bytes, padded with a file name."""
        member = written([rng.randbytes(size - 200)], "GZIP")
        padding = b"n" * (size - len(member) - 1) + b"\0"
        return member[:3] + b"\x08" + member[4:10] + padding + member[10:]

    three = [prose(rng.randint(20, 60)) for _ in range(3)]
    contents = {
        "no_records": [],
        "one_empty": [b""],
        "empty_records": [b"", b"", prose(5), b""],
        "three": three,
        "every_length": [rng.randbytes(size) for size in range(70)],
        "many_small": [prose(rng.randrange(40)) for _ in range(rng.randint(800, 1200))],
        "large": [b"first", prose(rng.randint(280_000, 320_000)), b"last"],
    }
    for name, records in contents.items():
        framed = written(records, "NONE")
        yield name, "NONE", "writer", framed
        for compression in WINDOW_BITS:
            data = written(records, compression)
            assert data == compress(framed, compression), "Python and TensorFlow differ in zlib"
            yield name, compression, "writer", data

    plain, many = written(three, "NONE"), written(contents["many_small"], "NONE")
    second, third = len(written(three[:1], "NONE")), len(written(three[:2], "NONE"))
    damaged = {
        "cut_in_first_length": plain[:5],
        "cut_in_length": plain[: third + 5],
        "cut_in_length_crc": plain[: third + 11],
        "cut_after_header": plain[: third + 12],
        "cut_in_payload": plain[: third + 20],
        "cut_before_footer": plain[:-4],
        "cut_in_footer": plain[:-1],
        "flip_length": flip(plain, second),
        "flip_length_crc": flip(plain, second + 8),
        "flip_payload": flip(plain, second + 14),
        "flip_payload_crc": flip(plain, third - 1),
        "framing_then_11_zeros": plain + bytes(11),
        "framing_then_12_zeros": plain + bytes(12),
    }
    for name, data in damaged.items():
        yield name, "NONE", "damaged", data
        for compression in WINDOW_BITS:
            yield name, compression, "damaged", compress(data, compression)
    yield "concatenated", "NONE", "variant", plain + plain

    for compression in WINDOW_BITS:
        whole = compress(plain, compression)
        trailer = 8 if compression == "GZIP" else 4
        other = "ZLIB" if compression == "GZIP" else "GZIP"
        halves = (plain[: second + 17], plain[second + 17 :])
        variants = {
            "flushed": written(three, compression, flush=True),
            "level0": compress(plain, compression, 0),
            "level1": compress(plain, compression, 1),
            "level9": compress(plain, compression, 9),
            "pieces_full_flush": compress_in_pieces(many, compression, zlib.Z_FULL_FLUSH, False),
            "pieces_sync_flush": compress_in_pieces(many, compression, zlib.Z_SYNC_FLUSH, True),
        }
        joined = {
            "concatenated": whole + whole,
            "concatenated_inside_record": b"".join(compress(h, compression) for h in halves),
        }
        empty = compress(b"", compression)
        misread = {
            "concatenated_empty_first": empty + whole,
            "concatenated_empty_middle": whole + empty + whole,
        }
        broken = {
            "zero_bytes": b"",
            "stream_cut_in_header": whole[:1],
            "stream_cut_in_body": whole[: len(whole) // 2],
            "stream_cut_between_records": compress(plain, compression, 0)[
                : -trailer - (len(plain) - third)
            ],
            "stream_no_trailer": whole[:-trailer],
            "stream_cut_in_trailer": whole[:-1],
            "stream_flip_checksum": flip(whole, -trailer),
            "stream_then_one_byte": whole + b"x",
            "stream_then_garbage": whole + b"not a compressed stream",
            "stream_then_zeros": whole + bytes(64),
            "really_plain": plain,
            f"really_{other.lower()}": compress(plain, other),
        }
        if compression == "GZIP":
            extras = b"\x1c\x01\x02\x03\x04\x00\xff" + b"\4\0AB\0\0" + b"name\0" + b"comment\0"
            variants["header_extras"] = whole[:3] + extras + whole[10:]
            variants.update(joined)
            broken["stream_flip_size"] = flip(whole, -4)
            misread["concatenated_trailer_on_boundary"] = member_of_size(READ_SIZE + 4) + whole
        else:
            broken.update(joined | misread)
            misread = {}
        for origin, files in (("variant", variants), ("misread", misread), ("damaged", broken)):
            for name, data in files.items():
                yield name, compression, origin, data
        yield f"really_{compression.lower()}", "NONE", "damaged", whole


def read_records(path: Path, compression: str) -> tuple[int, str, str]:
    """Return the record count, the ending and the digest TFRecordDataset gives."""
    count, ending, digest = 0, "ok", hashlib.sha256()
    dataset = tf.data.TFRecordDataset(str(path), "" if compression == "NONE" else compression)
    try:
        for record in dataset.as_numpy_iterator():
            digest.update(struct.pack("<Q", len(record)) + record)
            count += 1
    except tf.errors.OpError as error:
        ending = type(error).__name__
    return count, ending, digest.hexdigest()


def write_records(folder: Path, rng: random.Random) -> int:
    rows: list[Row] = []
    for name, compression, origin, data in record_cases(folder / "scratch", rng):
        path = folder / f"{compression.lower()}_{name}.tfrecord"
        assert not path.exists(), path.name
        path.write_bytes(data)
        rows.append((path.name, compression, *read_records(path, compression), origin))
    return write_manifest(folder, "file compression records ending sha256 origin", rows)
