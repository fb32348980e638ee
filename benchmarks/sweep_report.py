"""Prints the sweep's table, the worst ratio first, and draws it: sweep_report.py FOLDER IMAGE."""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
from report import PEERS, Times, duration, ratio_text, read_cpp, read_java, read_seconds

INPUTS = {
    "few_strings": "8 strings",
    "many_strings": "50,000 strings",
    "float16": "1,200 float16",
    "rank6": "rank 6",
    "few_floats": "8 in float_val",
    "few_ints": "8 in int_val",
    "many_floats": "a million in float_val",
    "many_longs": "a million in int64_val",
    "many_halves": "a million in half_val",
    "most_floats": "32 million in float_val",
    "large": "6007x5303",
    "eightfold": ", eightfold",
    "process": "8 in float_val, both as processes",
    "small": "13x6",
    "matrix": "1531x677",
}
TITLES = {
    "SweepParse": "Parse {}",
    "SweepSerialize": "Serialize {}",
    "SweepTransposed": "Serialize {}, transposed",
    "SweepWriteMixed": "Write records of mixed sizes{}",
    "SweepReadMixed": "Read records of mixed sizes{}",
    "SweepCopyMixed": "Copy records of mixed sizes",
    "SweepReadTiny": "Read 100,000 tiny files",
}
INTERFACES = ["C++", "Java", "Python", "Tool", "Spark"]


def read_all(folder: Path) -> Times:
    native = read_cpp(folder, ("tenwire", "limit", "protobuf", "tensorflow"))
    times = {f"C++ {name}": row for name, row in native.items()}
    times |= {f"Java {name}": row for name, row in read_java(folder / "jmh.json")[0].items()}
    return times | dict(read_seconds([folder / "scripts.json", folder / "spark.json"]))


def main(folder: Path, image: Path) -> None:
    rows = []
    everything = read_all(folder)
    for key, times in everything.items():
        interface, workload = key.split()
        kind, _, name = workload.partition("/")
        if "limit" in (native := everything.get(f"C++ {workload}", {})):
            times = {"limit": native["limit"], **times}
        peer = min(times.keys() - {"tenwire", "limit"}, key=times.__getitem__)
        title = TITLES[kind].format(INPUTS.get(name, ""))
        rows.append((times[peer] / times["tenwire"], interface, title, peer, times))
    rows.sort(key=lambda row: row[0])
    print(
        "| Through | Workload | Tenwire | Fastest peer | Limit | Ratio |\n|---|---|--:|--:|--:|--:|"
    )
    for ratio, interface, title, peer, times in rows:
        theirs = f"{duration(times[peer])} ({PEERS[peer]})"
        cells = [
            duration(times["tenwire"]),
            theirs,
            duration(times.get("limit")),
            ratio_text(ratio),
        ]
        print(f"| {interface} | {title} | {' | '.join(cells)} |")

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sweep"})
    titles = list(dict.fromkeys(row[2] for row in rows))
    figure, axes = plt.subplots(figsize=(9, 6), layout="constrained")
    for interface, marker in zip(INTERFACES, "osD^X", strict=True):
        own = [row for row in rows if row[1] == interface]
        places = [titles.index(row[2]) for row in own]
        axes.plot([row[0] for row in own], places, marker, label=interface)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.axvline(2, color="gray", linestyle=":")
    axes.set(xscale="log", xlabel="Times as fast as the fastest peer; the dotted line is 2")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_yticks(range(len(titles)), titles)
    axes.invert_yaxis()
    axes.grid(axis="y", alpha=0.3)
    axes.legend()
    figure.savefig(image, metadata={"Date": None} if image.suffix == ".svg" else None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
