"""A file system that really fills up. Needs the right to mount one, in a namespace of its own."""

import numpy as np

from tests.support.arrays import npy
from tests.support.programs import TOOL, run

SCRIPT = """
mount -t tmpfs -o size=1m none "$1" && cd "$1" && echo old >out || exit 9
"$0" write -o out --force -
echo "status $?" && ls -A && cat out
"""


def test_the_old_file_survives_and_nothing_else_is_left(tmp_path):
    done = run("unshare", "-rm", "sh", "-c", SCRIPT, TOOL, tmp_path, input=npy(np.ones(500_000)))
    assert done.stderr == b"tenwire: out: cannot write: No space left on device\n"
    assert done.stdout == b"status 1\nout\nold\n"
