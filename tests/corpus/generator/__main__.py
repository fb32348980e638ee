"""Write a conformance corpus for TensorProto, Example and TFRecord.

Run from the repository root: python -m tests.corpus.generator --out DIR --seed N

DIR must be new or empty; the README.md written into it describes every column.
"""

import argparse
import random
import sys
from pathlib import Path

from google.protobuf.internal import api_implementation

from .examples import write_examples
from .parse import write_parse
from .readme import write_readme
from .records import write_records
from .tensors import write_tensors


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m tests.corpus.generator", description=__doc__.splitlines()[0]
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="new or empty folder"
    )
    parser.add_argument("--seed", type=int, required=True, metavar="N", help="random seed")
    args = parser.parse_args()
    if args.out.exists() and (not args.out.is_dir() or any(args.out.iterdir())):
        parser.error(f"{args.out} is not an empty folder")
    if api_implementation.Type() != "upb":
        sys.exit("the canonical_upb column needs the upb protobuf runtime")

    counts: dict[str, int] = {}
    for name, write in (
        ("tensors", write_tensors),
        ("parse", write_parse),
        ("records", write_records),
        ("examples", write_examples),
    ):
        folder = args.out / name
        folder.mkdir(parents=True)
        counts[name] = write(folder, random.Random(f"{args.seed}/{name}"))
        print(f"{name}: {counts[name]} cases", flush=True)
    write_readme(args.out, args.seed, counts)


if __name__ == "__main__":
    main()
