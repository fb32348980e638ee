"""Terminals, signals and pipes."""

import contextlib
import json
import os
import pty
import re
import signal
import subprocess
import time

import pytest

from tests.support.programs import TOOL, frames, refusal, run, tenwire

COMMANDS = [
    "write",
    "cat",
    "schema",
    "extract",
    "convert",
    "encode",
    "decode",
    "count",
    "verify",
    "index",
    "repair",
]
RECORDS = frames([b"x" * 1000]) * 1000


@contextlib.contextmanager
def on_terminal(stream, *arguments, **environment):
    """Run the tool with one stream on a terminal, and give it and a list that gets the text."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **environment}
    shown = []
    with subprocess.Popen(
        [TOOL, *arguments], stdin=subprocess.PIPE, env=environment, **{stream: theirs}
    ) as process:
        os.close(theirs)
        yield process, shown
        process.stdin.close()
        with contextlib.suppress(OSError):
            while text := os.read(ours, 1 << 16):
                shown.append(text.decode())
    os.close(ours)
    assert process.returncode == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    assert f"Examples:\n  tenwire {command} " in tenwire(command, "--help").decode()
    assert re.search(rf"^  {command} ", tenwire("--help").decode(), re.MULTILINE)


@pytest.mark.parametrize("no_color", ["", "1"])
def test_cat_is_readable_on_a_terminal(no_color):
    line = json.dumps(
        {"ids": list(range(99)), "text": "\x1b[2J" + "é" * 999, "jpg": {"$base64": "/9j/"}}
    )
    with on_terminal("stdout", "cat", "-", NO_COLOR=no_color) as (process, shown):
        process.stdin.write(tenwire("write", "-o", "-", "-", input=line.encode()))
    text = "".join(shown)
    assert ("\x1b[36m" in text) == (not no_color)
    assert re.sub("\x1b\\[\\d+m", "", text).splitlines() == [
        "{",
        '  "ids": [0, 1, 2, 3, 4, 5, 6, 7, ... 99 in all],',
        '  "jpg": <JPEG, 3 bytes>,',
        f'  "text": "\\u001b[2J{"é" * 48}... (2.0 KiB)"',
        "}",
    ]


def test_binary_output_to_a_terminal_is_refused():
    with contextlib.ExitStack() as stack:
        ends = [stack.enter_context(os.fdopen(end, "wb")) for end in pty.openpty()]
        command = [TOOL, "convert", "-", "-o", "-"]
        result = subprocess.run(
            command, input=b"", stdout=ends[1], stderr=subprocess.PIPE, check=False
        )
    assert (result.returncode, b"is a terminal" in result.stderr) == (1, True)


def test_a_missing_index_among_the_inputs_is_reported(tmp_path):
    (tmp_path / "a").touch()
    assert "typo.idx" in refusal("verify", "a", "typo.idx", cwd=tmp_path)


def test_code_from_a_sample_says_so():
    assert b"--all" in tenwire("schema", "-", "--python", "--sample", 1, input=RECORDS)
    assert b"--all" not in tenwire("schema", "-", "--python", "--all", input=RECORDS)


def test_a_terminal_shows_progress(tmp_path):
    (tmp_path / "later").write_bytes(RECORDS * 5)
    with on_terminal("stderr", "convert", "-", tmp_path / "later", "-o", tmp_path / "out") as (
        process,
        shown,
    ):
        for _ in range(2):
            process.stdin.write(RECORDS)
            time.sleep(0.3)
    assert re.search(
        r"\rconverting \[=+ +\] \d+% [\d.]+ .iB, [\d.]+ .iB/s, 0:\d\d left", "".join(shown)
    )
    assert "\r\x1b[Ktenwire: wrote 7000 records" in "".join(shown)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    "command",
    [
        ["convert"],
        ["convert", "--shard-size", "50KB"],
        ["convert", "--shuffle", "1", "--memory", "9KB"],
        ["extract"],
        ["decode"],
    ],
    ids=" ".join,
)
def test_an_interrupt_leaves_nothing(command, number, tmp_path):
    def restore():
        signal.signal(number, signal.SIG_DFL)

    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(
        [TOOL, *command, "-", "-o", "out"], cwd=tmp_path, preexec_fn=restore, **pipes
    ) as process:
        process.stdin.write(RECORDS)
        process.stdin.flush()
        assert list(tmp_path.iterdir())
        process.send_signal(number)
        assert process.wait(30) == -number
        assert process.stderr.read() == b""
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "status"), [(["cat"], 0), (["convert", "-o", "-"], -signal.SIGPIPE)]
)
def test_a_closed_pipe_ends_it_quietly(command, status, tmp_path):
    (tmp_path / "in").write_bytes(RECORDS)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([TOOL, *command, tmp_path / "in"], **pipes) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", status)


def test_a_redirection_cannot_make_an_input_the_output(tmp_path):
    path = tmp_path / "in"
    path.write_bytes(RECORDS)
    with path.open("ab") as out, path.open("rb") as source:
        assert (
            subprocess.run([TOOL, "cat", path], stdout=out, stderr=subprocess.DEVNULL).returncode
            == 1
        )
        assert "also an input" in refusal(
            "convert", "-", "-o", path, "--force", stdin=source, input=None
        )
    assert path.read_bytes() == RECORDS


@pytest.mark.parametrize(
    "arguments",
    [
        ["cat", "x", "--limit", "-1"],
        ["cat", "x", "--message", "M"],
        ["write", "x", "-o", "y", "--type", "a=date"],
        ["write", "x", "-o", "y", "--delimiter", "ab"],
        ["convert", "x", "-o", "y", "--memory", "1MB"],
        ["schema", "x", "--json", "--python"],
    ],
    ids=" ".join,
)
def test_bad_usage_has_its_own_status(arguments):
    assert "see --help" in refusal(*arguments, status=2)


def test_a_closed_standard_error_does_not_lead_into_the_output(tmp_path):
    (tmp_path / "in").write_bytes(frames([b"a"]) + b"damage")
    run("sh", "-c", '"$0" repair in -o out 2>&-', TOOL, cwd=tmp_path)
    assert (tmp_path / "out").read_bytes() == frames([b"a"])
