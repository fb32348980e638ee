import gc
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import weakref

import numpy as np
import pyarrow as pa
import pytest

import tenwire
from tenwire import FeatureSpec, Loader
from tests.support.package import ids_of, python, python_command, write_ids

ALL = list(range(1000))


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return f"{write_ids(tmp_path_factory.mktemp('data') / 'ids', len(ALL), 8, shards=3)}-*"


def threads():
    return len(os.listdir("/proc/self/task"))


def test_infers_the_schema_and_can_be_iterated_again(files):
    loader = Loader(files, batch_size=256)
    assert loader.schema == tenwire.Schema.infer(files)
    assert dict(loader.schema) == {
        "id": FeatureSpec.fixed("int64"),
        "x": FeatureSpec.fixed("float32", 8),
    }
    assert [batch["x"].shape for batch in loader] == [(256, 8)] * 3 + [(232, 8)]
    assert sorted(ids_of(loader)) == ALL
    assert len(ids_of(loader.replace(drop_remainder=True, epochs=2))) == 2 * 768


def test_shuffles_the_same_way_with_any_workers(files):
    loader = Loader(files, batch_size=7, shuffle_seed=np.int64(3), epochs=2)
    order = ids_of(loader)
    assert sorted(order[:1000]) == sorted(order[1000:]) == ALL != order[:1000] != order[1000:]
    assert ids_of(loader.replace(workers=0)) == ids_of(loader.replace(workers=5)) == order
    assert loader.epoch == 1
    shards = [ids_of(loader.replace(epochs=1, shard=shard, shards=3)) for shard in range(3)]
    assert sorted(itertools.chain(*shards)) == ALL


def test_resumes_at_a_position(files):
    loader = Loader(files, batch_size=300, shuffle_seed=1, epochs=None)
    expected = ids_of(itertools.islice(loader, 9))
    loader.set_epoch(0)
    taken = ids_of(itertools.islice(loader, 5))
    rest = ids_of(itertools.islice(loader.replace(position=loader.position), 4))
    assert taken + rest == expected
    with pytest.raises(ValueError, match="another seed"):
        loader.replace(position=loader.position, shuffle_seed=2)


def test_raw_records_and_arrow(files):
    (batch,) = Loader(files, tenwire.Schema.raw(), batch_size=1000)
    assert batch["record"].tolist() == list(tenwire.RecordReader(files))
    table = pa.Table.from_batches(
        Loader(files, batch_size=300, arrow=True, transform=pa.record_batch)
    )
    assert sorted(table["id"].to_pylist()) == ALL


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"batch_size": 0}, ValueError, "batch size"),
        ({"epochs": -1}, ValueError, "epochs must be from 0"),
        ({"memory_budget": 1e9}, TypeError, "memory_budget must be an integer"),
        ({"shard": 2, "shards": 2}, ValueError, "no shard 2 of 2"),
        ({"transform": 3}, TypeError, "transform"),
        ({"position": "x"}, ValueError, "not a loader's position"),
    ],
)
def test_bad_options_are_refused_at_once(files, options, error, cause):
    with pytest.raises(error, match=cause):
        Loader(files, **options)


@pytest.mark.parametrize("workers", [0, 3])
@pytest.mark.parametrize(
    ("thrown", "caught"), [(KeyError, KeyError), (StopIteration, RuntimeError)]
)
def test_a_transforms_exception_comes_in_its_turn(files, workers, thrown, caught):
    def transform(batch):
        if batch["id"][0] == 30:
            raise thrown
        return int(batch["id"][0])

    seen = []
    with pytest.raises(caught):
        seen.extend(Loader(files, batch_size=2, workers=workers, transform=transform))
    assert seen == [0, 6, 12, 18, 24]


def test_a_transforms_results_count_against_the_budget(files):
    made = itertools.count()

    def grow(batch):
        next(made)
        return {"large": [np.ones(1 << 20, "u1")[1:]]}

    with Loader(files, workers=3, memory_budget=4 << 20, transform=grow) as loader:
        batches = iter(loader)
        next(batches)
        time.sleep(0.3)
        assert next(made) <= 5
        next(batches)
        assert 2 << 20 < loader.peak_memory <= 4 << 20


def test_its_threads_end_with_the_iteration(files):
    before = threads()
    loader = Loader(files, epochs=None, workers=3, transform=len)
    assert threads() == before
    for _ in loader:
        assert threads() == before + 3
        break
    batches = iter(loader)
    next(batches)
    loader.close()
    with pytest.raises(ValueError, match="closed"):
        next(batches)
    wait_until(lambda: threads() == before)


def wait_until(condition):
    deadline = time.monotonic() + 10
    while not condition():
        assert time.monotonic() < deadline
        gc.collect()
        time.sleep(0.01)


def test_an_owner_whose_method_is_the_transform_is_collected(files):
    class Owner:
        def __init__(self):
            self.batches = iter(Loader(files, epochs=None, workers=2, transform=self.transform))
            next(self.batches)

        def transform(self, batch):
            return 1

    before, alive = threads(), weakref.ref(Owner())
    wait_until(lambda: alive() is None and threads() == before)


@pytest.mark.parametrize("workers", [0, 2])
def test_a_transform_may_close_its_loader(files, workers):
    before = threads()
    loader = Loader(files, workers=workers, transform=lambda batch: loader.close())
    with pytest.raises(ValueError, match="closed"):
        list(loader)
    wait_until(lambda: threads() == before)


def test_another_thread_may_close_it_while_it_waits(files):
    release = threading.Event()
    loader = Loader(files, transform=lambda batch: release.wait(30))
    threading.Timer(0.2, loader.close).start()
    with pytest.raises(ValueError, match="closed"):
        list(loader)
    release.set()


def test_is_pickled(files):
    loader = Loader(files, batch_size=10, shuffle_seed=5, transform=dict)
    assert ids_of(pickle.loads(pickle.dumps(loader))) == ids_of(loader)


def test_parent_and_child_both_go_on_after_a_fork(files):
    code = """
        import os
        ids_only = lambda batch: batch["id"]
        loader = tenwire.Loader(sys.argv[1], batch_size=9, shuffle_seed=1, transform=ids_only)
        expected, next_epoch = np.split(np.concatenate(list(loader.replace(epochs=2))), 2)
        batches = iter(loader)
        first = next(batches)
        if os.fork():
            assert os.wait()[1] == 0
        assert (np.concatenate([first, *batches]) == expected).all()
        assert (np.concatenate(list(loader)) == next_epoch).all()
        print("ok")
    """
    assert python(code, files).stdout == b"ok\nok\n"


def test_ctrl_c_interrupts_the_wait_for_a_transform(files):
    code = """
        import signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def stuck(batch):
            print("waiting", flush=True)
            time.sleep(600)
        with tenwire.Loader(sys.argv[1], workers=1, transform=stuck) as loader:
            list(loader)
    """
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(python_command(code, files), **pipes) as process:
        assert process.stdout.readline() == b"waiting\n"
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=20)[1].endswith(b"KeyboardInterrupt\n")


@pytest.mark.parametrize(
    "running",
    [
        "batches = iter(Loader()); next(batches)",
        "batches = iter(Loader(transform=lambda batch: time.sleep(0.001))); next(batches)",
        "atexit.register(lambda: late.append(iter(Loader(transform=dict))) or next(late[0]))",
        "spin(lambda: list(Loader(transform=len)))",
        "spin(lambda: list(Loader(workers=0, transform=lambda batch: time.sleep(0.001))))",
        "spin(lambda: tenwire.serialize_tensor(np.ones(100_000)))",
        "spin(lambda: list(tenwire.RecordReader(open(glob.glob(sys.argv[1])[0], 'rb'))))",
    ],
)
def test_the_interpreter_exits_cleanly(files, running):
    code = f"""
        import atexit, functools, glob, threading, time
        Loader = functools.partial(tenwire.Loader, sys.argv[1], epochs=None, workers=3)
        late = []
        atexit._clear() if "atexit" in {running!r} else None
        def spin(work):
            forever = lambda: any(work() is spin for _ in iter(int, 1))
            threading.Thread(target=forever, daemon=True).start()
            time.sleep(0.1)
        class Slow:  # Lets other threads wake while the interpreter ends.
            def __del__(self, sleep=time.sleep):
                sleep(0.1)
        sys.slow = Slow()
        {running}
    """
    assert python(code, files).stderr == b""


@pytest.mark.parametrize(
    "work",
    [
        lambda array, path: tenwire.serialize_tensor(array),
        lambda array, path: tenwire.parse_tensor(array.base),
        lambda array, path: write_ids(path.with_name("out"), 1_000_000, overwrite=True),
        lambda array, path: len(tenwire.RecordReader(path)),
    ],
)
def test_real_work_lets_other_threads_run(work, tmp_path):
    """With a switch interval this long, another thread runs only if the GIL is given up."""

    data = np.frombuffer(tenwire.serialize_tensor(np.ones(32 << 20, "u1")), "u1").copy()
    path, ticks, done = write_ids(tmp_path / "in", 1_000_000), [], threading.Event()

    def tick():
        while not done.wait(0.0005):
            ticks.append(1)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(100)
    thread = threading.Thread(target=tick)
    thread.start()
    try:
        ticks.clear()
        for _ in range(5):
            work(data[1:], path)
        assert ticks
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)
