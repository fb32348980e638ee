"""Prints the results that scripts/bench.sh left in a folder as Markdown tables.

Every figure is the best of the repetitions, for Tenwire and its peers alike: on a virtual machine,
the first touch of memory adds delays that belong to neither.
"""

import json
import statistics
import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

# Nanoseconds, by workload and then by who did it.
type Times = Mapping[str, Mapping[str, float]]

MIB = 1 << 20
SIZES = {64: "64 B", 4096: "4 KiB", MIB: "1 MiB", 512 * MIB: "512 MiB"}
PEERS = {
    "tensorflow": "TensorFlow",
    "protobuf": "protobuf",
    "protobufUnsafe": "protobuf, unsafeWrap",
    "internal": "protobuf, internal rows",
    "concreteFunction": "ConcreteFunction",
    "jdk": "the JDK",
    "session": "Session",
    "loop": "TensorFlow, record by record",
    "tfrecord": "`tfrecord`",
    "tfx": "`tfx-bsl`",
}


@dataclass(frozen=True)
class Row:
    title: str
    workload: str
    target: float | None = None
    peers: tuple[str, ...] = ("tensorflow", "protobuf")
    peer_workload: str | None = None  # If the peer has no such operation, its nearest.
    ours: str = "tenwire"


def sized(
    title: str,
    name: str,
    targets: Mapping[int, float | None],
    peers: tuple[str, ...] = Row.peers,
    peer_name: str | None = None,
) -> list[Row]:
    return [
        Row(
            title.format(SIZES[size]),
            f"{name}/{size}",
            target,
            peers,
            f"{peer_name or name}/{size}",
        )
        for size, target in targets.items()
    ]


def every_size(*targets: float | None) -> dict[int, float | None]:
    return dict(zip(SIZES, targets, strict=True))


CPP = [
    *sized("Serialize {} into the caller's buffer", "SerializeInto", every_size(5, 3, None, None)),
    *sized("Serialize {} into a new buffer", "SerializeNew", {512 * MIB: 10}),
    *sized("Parse {} to a view", "ParseView", every_size(5, None, None, None), peer_name="Parse"),
    *sized("Parse {} to an owned tensor", "Parse", every_size(5, None, None, 5)),
    *sized("Serialize and write {}", "Write", every_size(5, 4, 2, 5)),
    *sized("Write {} inside an Example", "WriteExample", {512 * MIB: 5}),
    *sized("Write {} and sync", "WriteSynced", {512 * MIB: None}),
    *sized("Read, check and parse {}", "Read", every_size(6, 5, 4, 6)),
    Row("Write 64 MiB of floats as gzip", "WriteGzip/0", 30),
    Row("Write 64 MiB of text as gzip", "WriteGzip/1", 15),
    Row("Read 64 MiB of floats from gzip", "ReadGzip/0", 1.5),
    Row("Read 64 MiB of text from gzip", "ReadGzip/1", 2.5),
    Row("Read a random record of 1 KiB", "ReadRandom"),
    *sized("Serialize {}, transposed", "SerializeTransposed", {512 * MIB: None}),
    Row("Serialize 100,000 short strings", "SerializeStrings"),
    Row("Parse 100,000 short strings", "ParseStrings"),
    Row("Build an Example of 40 features", "EncodeRow"),
    Row("Parse an Example of 40 features", "ParseRow"),
    Row("Build an Example of 100,000 integers", "EncodeIds"),
    Row("Parse an Example of 100,000 integers", "ParseIds"),
]

# In the order of tables.h and tenwire_tables.cc.
TABLES = [
    "40 features",
    "1,000 features",
    "40 features, keys in any order",
    "40 features, 30% missing",
    "2 lists of 1,000 integers",
    "20 short strings",
    "a 100 KB image",
    "5 of 200 features",
]
LOADINGS = ["In order", "Shuffled exactly", "Gzip, shuffled"]
COLUMNS = [
    *(Row(f"Encode {TABLES[i]}", f"EncodeTable/{i}", 2 if i else 10) for i in (0, 1, 3, 4, 5, 6)),
    *(Row(f"Decode {name}", f"DecodeTable/{i}", 2 if i else 6) for i, name in enumerate(TABLES)),
    Row(f"View {TABLES[6]}", "ViewTable/6", 2, peer_workload="DecodeTable/6"),
]

TO_BYTES = "`float[]` of {} to `byte[]`"
JAVA = [
    *sized(TO_BYTES, "Serialize", every_size(10, 10, 10, 10), ("concreteFunction", "session")),
    *sized(TO_BYTES, "Serialize", every_size(1, 2.5, 2.5, 2.5), ("protobuf",)),
    *sized(TO_BYTES, "Serialize", every_size(None, None, None, None), ("protobufUnsafe",)),
    Row("512 MiB `float[]` in an Example to a file", "WriteExample", 3),
    *sized("`byte[]` to `float[]` of {}", "Parse", {64: None, 4096: None, 512 * MIB: None}),
    *sized("Write tensors of {}", "WriteTensors", {64: None, 4096: None}),
    *sized("Read tensors of {}", "ReadTensors", {64: None, 4096: None}),
    Row("Write 40 features, row by row", "WriteRows", 2),
    Row("Write 40 features from columns", "WriteRows", 8, ours="columns"),
    Row("Read 40 features, row by row", "ReadRows", 2),
    Row("Read 40 features to columns", "ReadRows", 8, ours="columns"),
]

TOOL = [
    Row("`write` 60,000 images and labels from `.npy`", "images", 20),
    Row("`write` 64 volumes of 8 MiB from `.npy`", "volumes", 20),
    Row("`write` 30,000 rows of 40 numbers from CSV", "wide csv", 10),
    Row("`write` 120,000 rows of text from CSV", "narrow csv", 10),
    Row("`write` the rows of numbers from JSON Lines", "wide json", 10),
    Row("`write` the rows of text from JSON Lines", "narrow json", 10),
    Row("`cat` the rows of numbers", "wide cat", 10),
    Row("`cat` the rows of text", "narrow cat", 10),
    *(
        Row(f"`{command}` 500,000 records of 64 B", command, target, (peer,))
        for command in ("count", "verify")
        for peer, target in (("loop", 20), ("tensorflow", None))
    ),
    Row("Start and end", "start"),
]

PYTHON = [
    *sized("`serialize_tensor` of {}", "serialize", {64: 20, MIB: None, 512 * MIB: 10}),
    *sized("`parse_tensor` of {}", "parse", {64: 20, MIB: None, 512 * MIB: 10}),
    Row("512 MiB array in an Example to a file", "volume", 20),
    Row("Write 40 features from dicts", "dicts", 10, ("tensorflow", "tfrecord")),
    Row("Write them from columns", "columns", 60, peer_workload="dicts"),
    Row("Write them from columns", "columns", peers=("tfx",)),
    Row("Load them in batches", "load rows", 6),
    Row("Load them in batches", "load rows", 2, ("tfx",)),
    Row("Iterate over them as raw records", "iterate", 50),
    Row("Iterate over them as raw records", "iterate", 2, ("tfrecord",)),
    Row("Write them as raw records", "write raw"),
    Row("`serialize_example` of them", "serialize row"),
    Row("`parse_example` of them", "parse row"),
    Row("Write text and 70 integers from dicts", "write mixed"),
    Row("Load those in batches", "load mixed", peers=("tensorflow", "tfx")),
    Row("Load tensors of 48 KiB in batches", "load images"),
    Row("Iterate over raw records of 1 MiB", "iterate large"),
    Row("Iterate over raw records of 1 MiB", "iterate large", peers=("tfrecord",)),
    Row("Import, after NumPy", "import"),
]
SPARK = [
    Row(title, workload, target if peer == "protobuf" else None, (peer,))
    for peer in ("protobuf", "internal")
    for title, workload, target in (
        ("Write 40 features", "write rows", 2),
        ("Read them", "read rows", 3),
        ("Write tensors of 1 MiB", "write tensors", 2),
        ("Read them", "read tensors", 3),
        ("Write text and 70 integers", "write text", None),
        ("Read them", "read text", None),
    )
]


def read_cpp(folder: Path, programs: Iterable[str]) -> Times:
    times: dict[str, dict[str, float]] = defaultdict(dict)
    files = {file: who for who in programs for file in folder.glob(f"{who}*.json")}
    for file, who in files.items():
        for run in json.loads(file.read_text())["benchmarks"]:
            if run["run_type"] == "iteration":
                best = times[run["run_name"].removesuffix("/manual_time")]
                time = run["real_time"] / run["items"]
                best[who] = min(time, best.get(who, time))
                if "size" in run:
                    best[f"{who} size"] = run["size"]
    return times


def read_java(file: Path) -> tuple[Times, Times]:
    """Return the times, and the bytes of heap that each operation allocates."""
    times: dict[str, dict[str, float]] = defaultdict(dict)
    allocated: dict[str, dict[str, float]] = defaultdict(dict)
    for run in json.loads(file.read_text()):
        *_, name, who = run["benchmark"].split(".")
        workload = "/".join([name, *run.get("params", {}).values()])
        times[workload][who] = min(run["primaryMetric"]["rawData"][0])
        allocated[workload][who] = run["secondaryMetrics"]["gc.alloc.rate.norm"]["score"]
    return times, allocated


def read_seconds(files: Iterable[Path]) -> Times:
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for file in files:
        for workload, row in json.loads(file.read_text()).items():
            times[workload] |= {who: 1e9 * seconds for who, seconds in row.items()}
    return times


def duration(nanoseconds: float | None) -> str:
    if nanoseconds is None:
        return ""
    unit, scale = next(
        (unit, scale)
        for unit, scale in (("s", 1e9), ("ms", 1e6), ("µs", 1e3), ("ns", 1.0))
        if nanoseconds >= scale * 0.9995 or unit == "ns"
    )
    return f"{nanoseconds / scale:.3g} {unit}"


def ratio_text(ratio: float) -> str:
    return f"{ratio:.1f}x" if ratio < 100 else f"{float(f'{ratio:.2g}'):,.0f}x"


def cells(row: Row, times: Times) -> list[str]:
    ours, theirs = times[row.workload], times[row.peer_workload or row.workload]
    peer = min((who for who in row.peers if who in theirs), key=theirs.__getitem__, default=None)
    limit = duration(ours.get("limit"))
    if peer is None:
        return [row.title, duration(ours[row.ours]), "", limit, "", ""]
    ratio = theirs[peer] / ours[row.ours]
    verdict = "" if row.target is None else f"{row.target:g}x"
    return [
        row.title,
        duration(ours[row.ours]),
        f"{duration(theirs[peer])} ({PEERS[peer]})",
        limit,
        ratio_text(ratio),
        verdict + (", **missed**" if ratio < (row.target or 0) else ""),
    ]


def print_table(title: str, rows: Iterable[Row], times: Times) -> None:
    print(f"| {title} | Tenwire | Fastest peer | Limit | Ratio | Target |")
    print("|---|--:|--:|--:|--:|--:|")
    for row in rows:
        print("| " + " | ".join(cells(row, times)) + " |")
    print()


def print_portable(times: Times) -> None:
    ratios = {name: row["portable"] / row["native"] for name, row in times.items()}
    mean = statistics.geometric_mean(ratios.values())
    print(f"Over {len(ratios)} workloads, the portable build takes {mean:.2f} of the native time")
    print("(geometric mean). These differ by more than 10%:\n")
    print("| Workload | Native | Portable | Time |\n|---|--:|--:|--:|")
    titles = {row.workload: row.title for row in (*CPP, *COLUMNS)}
    titles |= {
        f"Load/{i}/{n}": f"Load with {n} of 2 cores: {way.lower()}"
        for i, way in enumerate(LOADINGS)
        for n in (1, 2)
    }
    for name in sorted(ratios, key=ratios.__getitem__):
        if abs(ratios[name] - 1) > 0.1:
            native, portable = (duration(times[name][who]) for who in ("native", "portable"))
            print(f"| {titles.get(name, name)} | {native} | {portable} | {ratios[name] - 1:+.0%} |")
    print()


def main(folder: Path) -> None:
    if (folder / "tenwire.json").exists():
        times = read_cpp(folder, ("tenwire", "limit", "protobuf", "tensorflow"))
        print_table("C++", CPP, times)
        floats, text = (
            row["tenwire size"] / row["tensorflow size"] - 1
            for row in (times["WriteGzip/0"], times["WriteGzip/1"])
        )
        print(f"Beside TensorFlow's, the gzip files' size is {floats:+.1%} for floats")
        print(f"and {text:+.1%} for text.\n")
        print_table("Columns, for each row", COLUMNS, times)
        print("| Loader, for each row | One worker | Two workers | Ratio |\n|---|--:|--:|--:|")
        for index, name in enumerate(LOADINGS):
            one, two = (times[f"Load/{index}/{workers}"]["tenwire"] for workers in (1, 2))
            print(f"| {name} | {duration(one)} | {duration(two)} | {one / two:.2f}x |")
        print()
    if (folder / "jmh.json").exists():
        times, allocated = read_java(folder / "jmh.json")
        print_table("Java", JAVA, times)
        heap = {who: size / MIB for who, size in allocated["WriteExample"].items()}
        print(
            f"Writing the 512 MiB Example allocates {heap['tenwire']:.1f} MiB of heap with Tenwire,"
            f" and {heap['protobuf']:,.0f} MiB with protobuf-java.\n"
        )
    if (folder / "tool.json").exists():
        print_table("The tool", TOOL, read_seconds([folder / "tool.json"]))
    if (folder / "python-tenwire.json").exists():
        print_table("Python", PYTHON, read_seconds(folder.glob("python-*.json")))
    if (folder / "spark.json").exists():
        print_table("Spark, for each row", SPARK, read_seconds([folder / "spark.json"]))
    if (folder / "portable-1.json").exists():
        print_portable(read_cpp(folder, ("native", "portable")))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
