"""Write the manifest.tsv that lists the cases of a corpus folder."""

from collections.abc import Sequence
from pathlib import Path

type Row = Sequence[object]

EMPTY = "-"


def hex_cell(data: bytes) -> str:
    return data.hex() or EMPTY


def write_manifest(folder: Path, header: str, rows: Sequence[Row]) -> int:
    """Write manifest.tsv and return the number of cases in it."""
    lines = [header.split(), *([str(cell) for cell in row] for row in rows)]
    assert all(len(line) == len(lines[0]) for line in lines)
    text = "".join("\t".join(line) + "\n" for line in lines)
    (folder / "manifest.tsv").write_bytes(text.encode("ascii"))
    return len(rows)
