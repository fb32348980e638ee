"""Helpers for the tests of the Python package."""

import os
import sys
import textwrap
from pathlib import Path

import numpy as np

import tenwire
from tests.support.programs import ROOT, run


def python_command(code, *arguments, imports="sys, numpy as np, tenwire"):
    """The command that runs code in a new interpreter, with the package that the tests have."""
    folder = Path(tenwire.__file__).parents[1]
    path = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    code = f"import {imports}\n" + textwrap.dedent(code)
    return ["env", f"PYTHONPATH={path}", sys.executable, "-c", code, *map(str, arguments)]


def python(code, *arguments, **options):
    return run(*python_command(code, *arguments), **{"timeout": 120, **options})


def run_example(name, *arguments):
    """Run a program of examples/python, with Tenwire imported first, and return its output."""
    code = "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    return python(code, ROOT / "examples/python" / name, *arguments).stdout.decode()


def write_ids(path, count, width=0, **options):
    """Write Examples with the feature `id` from 0 on, and `width` floats `x` that equal it."""
    ids = np.arange(count)
    extra = {"x": np.repeat(ids.astype("f4"), width).reshape(count, width)} if width else {}
    with tenwire.RecordWriter(path, sync=False, **options) as writer:
        writer.write_batch({"id": ids, **extra})
    return path


def ids_of(batches):
    return [number for batch in batches for number in batch["id"].tolist()]


def same_array(actual, expected):
    """Compare bit for bit, so that a NaN is itself."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype == object:
        assert actual.ravel().tolist() == expected.ravel().tolist()
    else:
        assert actual.tobytes() == expected.tobytes()
