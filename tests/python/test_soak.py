"""Memory stays flat. Each soak has a process of its own, and its data changes on every step."""

import numpy as np
import pytest

import tenwire
from tests.support.package import python, write_ids

MIB = 1 << 20
RESIDENT = """
        import itertools, os, time
        def resident():
            with open("/proc/self/statm") as file:
                return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")
        samples = []
"""


def measure(code, *arguments, **options):
    output = python(RESIDENT + code + "print(*samples)", *arguments, **options).stdout
    return np.array(output.split(), np.int64)


def test_a_million_items_from_a_generator_into_a_writer_and_back(tmp_path):
    code = """
        def items():
            for i in range(1_000_000):
                if i % 50_000 == 0:
                    samples.append(resident())
                yield {"id": i, "name": f"é{i}", "ids": [i, -i], "x": np.full((2, 2), i, "f8")}
        with tenwire.RecordWriter("out", sync=False) as writer:
            for item in items():
                writer.write(item)
        for i, record in enumerate(tenwire.RecordReader("out")):
            if i % 50_000 == 0:
                samples.append(resident())
            features = tenwire.parse_example(record)
            assert features["id"][0] == i == tenwire.parse_tensor(features["x"])[1, 1]
        """
    samples = measure(code, cwd=tmp_path)
    assert len(samples) == 40 and samples.max() - samples[1] < 16 * MIB


def test_six_workers_with_a_transform_for_fifty_epochs(tmp_path):
    code = """
        import threading
        local, states = threading.local(), []
        def transform(batch):
            if not hasattr(local, "seen"):  # It lives as long as the thread's state does.
                local.seen = states.append(1)
            return batch["x"] + np.random.random(), batch["id"]
        loader = tenwire.Loader(
            sys.argv[1], batch_size=8, workers=6, epochs=50, shuffle_seed=1, transform=transform
        )
        for step, _ in enumerate(loader):
            if step % 2000 == 0:
                samples.append(resident())
        assert 1 < len(states) <= 6
        """
    samples = measure(code, write_ids(tmp_path / "in", 16_000, 64))
    assert len(samples) == 50 and samples.max() - samples[2] < 16 * MIB


@pytest.mark.parametrize("transform", ["None", "lambda batch: batch['x'] + 1"])
def test_a_slow_consumer_stays_inside_the_budget(transform, tmp_path):
    with tenwire.RecordWriter(tmp_path / "in", sync=False) as writer:
        for number in range(240):
            writer.write({"x": np.full((256, 1024), number, "f4")})
    code = f"""
        schema = dict(x=tenwire.FeatureSpec.tensor("float32", (256, 1024)))
        samples.append(resident())
        transform = {transform}
        loader = tenwire.Loader("in", schema, workers=4, memory_budget=2**25, transform=transform)
        for _ in loader:
            time.sleep(0.003)
            samples.append(resident())
        assert loader.peak_memory <= 32 << 20
        """
    samples = measure(code, cwd=tmp_path)
    assert len(samples) == 241 and samples.max() - samples[0] < (32 + 16) * MIB


def test_errors_and_short_lived_objects_leak_nothing(tmp_path):
    code = """
        import contextlib, io
        for i in range(3001):
            if i % 1000 == 0:
                samples.append(resident())
            big = np.full(20_000, i)
            with tenwire.RecordWriter(io.BytesIO()) as writer:
                with contextlib.suppress(ValueError):
                    writer.write({"a": big, "b": big.tobytes(), "c": [big.tobytes(), 1]})
                writer.write_batch({"a": [big, None], "b": [big.tobytes(), b""]})
            tenwire.to_arrow({"a": big}).__arrow_c_array__()
            with contextlib.suppress(IndexError):
                fail = lambda batch, big=big: big[10**9]
                list(tenwire.Loader(sys.argv[1], workers=1, transform=fail))
        """
    samples = measure(code, write_ids(tmp_path / "in", 4))
    assert samples.max() - samples[1] < 16 * MIB
