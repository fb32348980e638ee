"""Runs each fuzzer from seeds: briefly and repeatably, or for TENWIRE_FUZZ_SECONDS.

A longer run keeps what it found in build/fuzz, for the next to go on from.
"""

import os
import re

import numpy as np
import pytest

from tests.support.arrays import npy, safetensors
from tests.support.programs import CORPUS, ROOT, manifest, run

SECONDS = int(os.environ.get("TENWIRE_FUZZ_SECONDS", 0))


def cells(folder, column):
    texts = (row[column] for row in manifest(CORPUS / folder))
    return [bytes.fromhex(text.strip("-")) for text in texts if text[0] != "@" and len(text) < 600]


def field(number, content):
    return bytes([number << 3 | 2, len(content)]) + content


TENSORS = cells("parse", "input") + cells("tensors", "expected")
SMALL = [tensor for tensor in TENSORS if len(tensor) < 100][::5]
EXAMPLES = cells("examples", "input")
HOLDERS = [field(1, field(1, field(1, b"a") + field(2, field(1, field(1, t))))) for t in SMALL]
GRID = np.arange(6).reshape(2, 3)
ARRAYS = [GRID.astype(dtype) for dtype in ("?", ">i2", "f2", "c8", "S3", ">U2", "V2")] + [GRID.T]
SEEDS = {
    "tensor": TENSORS,
    "example": EXAMPLES,
    "sequence": EXAMPLES,
    "batch": [bytes([choice]) + data for data in EXAMPLES + HOLDERS for choice in (3, 10, 140)],
    "response": [field(1, field(1, b"y") + field(2, t)) + field(2, field(1, b"m")) for t in SMALL],
    # The last byte says to take the rest as it is.
    "records": [
        path.read_bytes() + b"\0"
        for path in sorted((CORPUS / "records").glob("*.tfrecord"))
        if path.stat().st_size < 1000
    ],
    "index": [b"0 16\n16 24\n40 50\n90 20\n", b"0\t16\r\n16 24\r\n\r\n40 50\r\n90 20"],
    "npy": [npy(array, version) for array in ARRAYS for version in ((1, 0), (3, 0))],
    "safetensors": [
        safetensors({"a": ("I64", GRID), "b": ("BOOL", GRID > 2), "": ("F32", GRID[:0])}),
        safetensors({"a": ("F4", np.arange(3, dtype="u1"))}).replace(b"[3]", b"[6]"),
    ],
}


@pytest.mark.parametrize("target", SEEDS)
def test_nothing_is_found(target, tmp_path):
    for number, seed in enumerate(SEEDS[target]):
        (tmp_path / str(number)).write_bytes(seed)
    kept = ROOT / "build/fuzz" / target
    kept.mkdir(parents=True, exist_ok=True)
    length = [f"-max_total_time={SECONDS}", kept] if SECONDS else ["-seed=1", "-runs=10000"]
    done = run(
        ROOT / "build/asan/tests/tenwire_fuzz",
        *("-max_len=1024", "-timeout=10", "-malloc_limit_mb=512", f"-artifact_prefix={kept}-"),
        *length,
        tmp_path,
        env={**os.environ, "TENWIRE_FUZZ": target},
        timeout=SECONDS + 600,
    )
    end = re.search(rb"#(\d+)\s+DONE\s+cov: (\d+)", done.stderr)
    print(f"{target}: {int(end[1]):,} inputs reached {int(end[2]):,} edges")
    assert int(end[2]) > 200
