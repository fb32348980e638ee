"""Draws the resident memory that scripts/soak.sh recorded: plot_soak.py FOLDER IMAGE."""

import csv
import sys
from pathlib import Path

import matplotlib.pyplot as plt

PHASES = {
    "serialize": "100 large\nserialized",
    "write": "100 large\nwritten",
    "small": "5 million\nwritten",
    "read": "5 million\nread",
}


def samples(file: Path, phase: str) -> tuple[list[int], list[float]]:
    """Return the steps of a phase, and the resident MiB after each."""
    with file.open(newline="") as lines:
        rows = [row for row in csv.DictReader(lines) if row["phase"] == phase]
    return [int(row["step"]) for row in rows], [int(row["resident_kib"]) / 1024 for row in rows]


def main(folder: Path, image: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "soak"})
    figure, (both, ours) = plt.subplots(1, 2, figsize=(10, 3.8), layout="constrained")

    for name in ("tenwire", "tensorflow-0.4.2", "tensorflow-1.1.0"):
        steps, resident = samples(folder / f"{name}.csv", "serialize")
        label = name.replace("tensorflow-", "TensorFlow Java ").replace("tenwire", "Tenwire")
        both.plot(steps, [mib / 1024 for mib in resident], label=label)
        growth = (resident[-1] - resident[0]) / (len(steps) - 1)
        print(f"{label}: {len(steps)} calls, {growth:.1f} MiB more after each")
    both.set(xlabel="Tensors of 512 MiB serialized", ylabel="Resident GiB", ylim=(0, None))
    both.set_title("Side by side; TensorFlow is stopped at a cap")
    both.legend()

    start = samples(folder / "tenwire.csv", "serialize")[1][0]
    for index, phase in enumerate(PHASES):
        steps, resident = samples(folder / "tenwire.csv", phase)
        ours.plot([index + s / steps[-1] for s in steps], [mib - start for mib in resident], "C0")
    ours.axhline(16, color="gray", linestyle=":")
    ours.set_xticks([index + 0.5 for index in range(len(PHASES))], PHASES.values())
    ours.set(ylabel="Growth in MiB", title="Tenwire's whole soak; it fails at the dotted line")

    figure.savefig(image, metadata={"Date": None} if image.suffix == ".svg" else None)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
