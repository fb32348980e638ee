"""Write the README.md of the corpus from its template."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf
from google.protobuf import __version__ as protobuf_version

TEMPLATE = Path(__file__).with_name("README.md.in")  # In str.format syntax.


def write_readme(folder: Path, seed: int, counts: Mapping[str, int]) -> None:
    """Fill in the seed, the library versions and the number of cases in each corpus folder."""
    readme = TEMPLATE.read_text("ascii").format(
        seed=seed,
        tensorflow=tf.__version__,
        protobuf=protobuf_version,
        zlib=zlib.ZLIB_RUNTIME_VERSION,
        **counts,
    )
    (folder / "README.md").write_bytes(readme.encode("ascii"))
