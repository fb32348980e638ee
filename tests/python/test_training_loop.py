"""Passes, epochs, checkpoints and shards of a Loader, as a training loop uses them."""

import dataclasses
import itertools
import json
import pickle
import signal
import time
import zlib

import numpy as np
import pytest
from PIL import Image

import tenwire
from tenwire import Loader
from tests.support.package import ids_of, python, write_ids
from tests.support.programs import frames


@pytest.fixture(scope="module", params=["none", "gzip"])
def path(request, tmp_path_factory):
    return write_ids(tmp_path_factory.mktemp("data") / "ids", 100, compression=request.param)


def create_loader(path, **options):
    return Loader(path, **{"batch_size": 10, "shuffle_seed": 1, **options})


@pytest.fixture(scope="module")
def epochs(path):
    """The order of each of the first five epochs."""
    ids = ids_of(create_loader(path, epochs=5))
    orders = [ids[start : start + 100] for start in range(0, 500, 100)]
    assert len(set(map(tuple, orders))) == 5
    return orders


def test_each_pass_is_the_next_epoch(path, epochs):
    loader = create_loader(path)
    assert [ids_of(loader), ids_of(list(loader))] == epochs[:2]
    assert loader.epoch == 1
    assert ids_of(pickle.loads(pickle.dumps(loader))) == epochs[2]
    loader.set_epoch(3)
    assert ids_of(loader.replace(workers=0)) == epochs[3]
    assert [ids_of(loader), ids_of(loader)] == epochs[3:]
    loader = create_loader(path, epochs=2)
    assert [ids_of(loader), ids_of(loader)] == [epochs[0] + epochs[1], epochs[2] + epochs[3]]


@pytest.mark.parametrize("step_count", [1, 2, 10])
def test_break_is_followed_by_the_next_epoch_but_can_be_resumed(path, epochs, step_count):
    loader = create_loader(path)
    for step, _ in enumerate(loader, 1):
        if step == step_count:
            break
    assert ids_of(create_loader(path, position=loader.position)) == epochs[0][10 * step_count :]
    assert ids_of(loader) == epochs[1]


def test_previewing_a_batch_changes_nothing(path, epochs):
    def run_loop(preview):
        loader, log = create_loader(path), []
        for _ in range(2):
            preview(loader)
            log.append(loader.position)
            for batch in loader:
                preview(loader)
                log += [batch["id"].tolist(), loader.position, loader.epoch]
        return log

    assert run_loop(lambda loader: next(iter(loader))) == run_loop(lambda loader: None)
    loader = create_loader(path)
    kept = iter(loader)
    assert next(kept)["id"].tolist() == epochs[0][:10]
    assert ids_of(loader.replace(position=loader.position)) == epochs[0][10:]
    assert ids_of(loader) == epochs[0]
    assert ids_of(loader.replace(position=loader.position)) == epochs[1]


def wrap_in_generator(loader):
    yield from (batch for batch in loader)


def test_wrappers_and_old_iterators_do_not_hide_a_pass_or_a_preview(path, epochs):
    loader = create_loader(path)
    old_iterator = iter(loader)
    next(old_iterator), next(old_iterator)
    assert ids_of(pickle.loads(pickle.dumps(loader))) == epochs[0][20:]
    next(wrap_in_generator(loader))
    for _ in wrap_in_generator(loader):
        for _ in loader:  # Inside a loop, this is a preview.
            break
        assert ids_of(loader.replace(position=loader.position)) == epochs[1][10:]
        break
    assert ids_of(loader) == epochs[2]


class AttributeDict(dict):
    def __init__(self, attribute):
        self.attribute = attribute


@pytest.mark.parametrize(
    "wrap",
    [
        AttributeDict,
        lambda data: {data: 1},
        lambda data: np.frombuffer(data, "u1", 1),
        lambda data: memoryview(data)[:1],
    ],
)
def test_memory_that_a_result_keeps_alive_counts_against_the_budget(path, wrap):
    loader = Loader(path, workers=0, transform=lambda _: wrap(bytes(1 << 20)))
    batches = iter(loader)
    next(batches)
    assert loader.peak_memory > 1 << 20


@pytest.mark.parametrize("calls_set_epoch", [False, True])
def test_resumed_loop_equals_uninterrupted_loop(path, calls_set_epoch):
    def run_loop(first_epoch, state, **options):
        augment = lambda batch, rng: (batch["id"] + rng.random()).tolist()  # noqa: E731
        loader = create_loader(path, batch_size=25, random_transform=augment, **options)
        if state:
            loader.load_state_dict(json.loads(state))
            assert loader.epoch == first_epoch
        log = []
        for epoch in range(first_epoch, 3):
            if calls_set_epoch:
                loader.set_epoch(epoch)
            for batch in loader:
                log.append((batch, epoch, json.dumps(loader.state_dict())))
            log.append((None, epoch + 1, json.dumps(loader.state_dict())))
        return log

    expected = run_loop(0, None, workers=0)
    assert len({batch[0] % 1 for batch, _, _ in expected if batch}) == 12
    for index, (_, epoch, state) in enumerate(expected, 1):
        assert run_loop(epoch, state, workers=index % 3) == expected[index:]


def test_load_state_dict_rejects_other_state_and_keeps_its_own(path, epochs):
    loader = create_loader(path)
    with pytest.raises(ValueError, match="another seed"):
        loader.load_state_dict(create_loader(path, shuffle_seed=2).state_dict())
    with pytest.raises(ValueError, match="state_dict"):
        loader.load_state_dict({})
    with pytest.raises(ValueError, match="epoch must be from 0"):
        loader.set_epoch(-1)
    assert ids_of(loader) == epochs[0]


def test_len_is_the_batch_count_of_a_pass(path):
    assert len(create_loader(path, batch_size=7)) == 15
    assert len(create_loader(path, batch_size=7, drop_remainder=True, epochs=3)) == 42
    shards = [create_loader(path, batch_size=11, shard=shard, shards=3) for shard in range(3)]
    assert [(len(shard), sum(1 for _ in shard)) for shard in shards] == [(4, 4)] * 3
    endless = create_loader(path, epochs=None)
    assert endless
    with pytest.raises(TypeError, match="epochs=None"):
        len(endless)


def test_equal_shards_false_assigns_whole_files(tmp_path):
    paths = [write_ids(tmp_path / name, count) for name, count in (("a", 30), ("b", 10))]
    for equal_shards, expected in ((True, [20, 20]), (False, [30, 10])):
        loaders = [Loader(paths, shard=i, shards=2, equal_shards=equal_shards) for i in range(2)]
        assert [len(ids_of(loader)) for loader in loaders] == expected


def test_a_later_pass_reads_appended_records(tmp_path):
    loader = create_loader(write_ids(tmp_path / "log", 30))
    assert len(ids_of(loader)) == 30
    write_ids(tmp_path / "log", 5, append=True)
    assert (len(loader), len(ids_of(loader))) == (4, 35)


@pytest.mark.parametrize("shuffle_seed", [None, 1])
def test_salvage_skips_and_counts_corrupt_records(tmp_path, shuffle_seed):
    path = write_ids(tmp_path / "ids", 100)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 + 15] ^= 1
    path.write_bytes(content)
    with pytest.raises(tenwire.DataLossError):
        ids_of(create_loader(path, shuffle_seed=shuffle_seed))
    ranges = []
    loader = create_loader(path, shuffle_seed=shuffle_seed, salvage=ranges.append)
    for _ in range(2):
        assert sorted(ids_of(loader)) == [*range(50), *range(51, 100)]
        assert loader.skipped_range_count == 1
    assert [skipped.offset for skipped in ranges] == [len(content) // 2] * 2
    with pytest.warns(tenwire.DataLossWarning, match="skipped"):
        assert len(ids_of(loader.replace(salvage=True))) == 99


def test_a_schema_that_matches_nothing_is_an_error(path):
    schema = {"misspelled": tenwire.FeatureSpec.variable(np.int64)}
    with pytest.raises(ValueError, match='"id"'):
        next(iter(Loader(path, schema)))


def test_random_transform_receives_the_result_of_transform(path):
    loader = create_loader(
        path, transform=len, random_transform=lambda size, rng: (size, type(rng))
    )
    assert next(iter(loader)) == (1, np.random.Generator)


@dataclasses.dataclass(slots=True)
class Sample:
    value: object


@pytest.mark.parametrize(
    ("create_value", "is_size_known"),
    [
        (lambda: [Image.new("L", (8, 8))], False),
        (lambda: Sample(Image.new("L", (8, 8))), False),
        (lambda: Sample(np.ones(8)), True),
    ],
)
def test_results_of_unknown_size_are_limited_by_count(path, create_value, is_size_known):
    results = []
    loader = Loader(path, workers=2, transform=lambda _: results.append(1) or create_value())
    batches = iter(loader)
    next(batches)
    deadline = time.monotonic() + (10 if is_size_known else 0.3)
    while len(results) <= 4 and time.monotonic() < deadline:
        time.sleep(0.01)
    assert (len(results) > 4) == is_size_known  # One was taken, and workers + 1 can wait.
    assert sum(1 for _ in batches) == 99


def test_many_loaders_stay_under_the_default_descriptor_limit(tmp_path):
    write_ids(tmp_path / "ids", 400, shards=200)
    code = """
        import resource
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        loaders = [tenwire.Loader(sys.argv[1], shuffle_seed=1, workers=1) for _ in range(40)]
        iterators = [iter(loader) for loader in loaders]
        for iterator in iterators:
            next(iterator)
        print({sum(1 for _ in iterator) for iterator in iterators})
    """
    assert python(code, tmp_path / "ids-*").stdout == b"{399}\n"


def test_a_signal_interrupts_counting(tmp_path):
    member = zlib.compress(frames([b""]) * 1_000_000, wbits=31)
    (tmp_path / "large").write_bytes(member * 1000)  # Counting all would take minutes.
    loader = Loader(tmp_path / "large", tenwire.Schema.raw())
    previous_handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        with pytest.raises(KeyboardInterrupt):
            len(loader)
    finally:
        signal.signal(signal.SIGALRM, previous_handler)
    assert sum(1 for _ in itertools.islice(loader, 3)) == 3
