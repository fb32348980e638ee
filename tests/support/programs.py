"""Runs the built programs, and reads the corpus."""

import csv
import os
import subprocess
from pathlib import Path

import google_crc32c

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TENWIRE_BUILD", ROOT / "build/release")).resolve()
TOOL = BUILD / "tenwire"
CORPUS = ROOT / "tests/corpus"
VERSION = (ROOT / ".mvn/maven.config").read_text().split("-Drevision=")[1].strip()
JAR = ROOT / os.environ.get("TENWIRE_JAR", f"java/tenwire/target/tenwire-{VERSION}.jar")


def run(*command, status=0, **options):
    """Run a program, check its exit status, and return the finished process."""
    options.setdefault("input", b"")
    options.setdefault("timeout", 600)
    done = subprocess.run([str(word) for word in command], capture_output=True, **options)
    assert done.returncode == status, (done.stdout[-4000:] + done.stderr).decode(errors="replace")
    return done


def tenwire(*arguments, **options):
    """Run the tool, expecting success, and return its standard output."""
    return run(TOOL, *arguments, **options).stdout


def refusal(*arguments, status=1, **options):
    """Run the tool, expecting failure, and return its message."""
    return run(TOOL, *arguments, status=status, **options).stderr.decode()


def java(source, *arguments, classpath=(), heap="3g", **options):
    """Run a Java source file against the jar."""
    path = os.pathsep.join(map(str, [JAR, *classpath]))
    flags = ["--enable-native-access=ALL-UNNAMED", f"-Xmx{heap}", "-cp", path]
    return run("java", *flags, source, *arguments, **options).stdout


def manifest(folder):
    with (folder / "manifest.tsv").open(newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def payloads(file):
    """Split the bytes of a TFRecord file into its records."""
    records, at = [], 0
    while at < len(file):
        size = int.from_bytes(file[at : at + 8], "little")
        records.append(file[at + 12 : at + 12 + size])
        at += size + 16
    assert at == len(file)
    return records


def _checksum(data):
    crc = google_crc32c.value(data)
    return (((crc >> 15 | crc << 17) + 0xA282EAD8) % 2**32).to_bytes(4, "little")


def frame_header(size):
    return size.to_bytes(8, "little") + _checksum(size.to_bytes(8, "little"))


def frames(records):
    """Join records into the bytes of a TFRecord file."""
    return b"".join(frame_header(len(record)) + record + _checksum(record) for record in records)
