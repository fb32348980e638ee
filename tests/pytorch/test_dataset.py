"""tenwire.torch.Dataset, with DataLoader, StatefulDataLoader and DistributedDataParallel."""

import copy
import dataclasses
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader, IterableDataset
from torchdata.stateful_dataloader import StatefulDataLoader

import tenwire
from tenwire.torch import Dataset
from tests.docs.blocks import blocks
from tests.support.package import ids_of, python, python_command, write_ids
from tests.support.programs import ROOT

pytestmark = pytest.mark.filterwarnings(
    "ignore:This DataLoader will create", "ignore:.*use of fork"
)
OPTIONS = {"batch_size": 8, "shuffle_seed": 1}
each_worker_mode = pytest.mark.parametrize(
    "workers",
    [
        {},
        {"num_workers": 3, "multiprocessing_context": "fork"},
        {"num_workers": 2, "multiprocessing_context": "fork", "persistent_workers": True},
    ],
    ids=["no workers", "new workers", "persistent workers"],
)


@pytest.fixture(scope="module", params=["none", "gzip"])
def path(request, tmp_path_factory):
    return write_ids(tmp_path_factory.mktemp("data") / "ids", 50, compression=request.param)


def get_epoch_orders(path, **options):
    loader = tenwire.Loader(path, **OPTIONS, **options)
    return [ids_of(loader) for _ in range(4)]


def test_the_example_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_ids("train", 300, shards=2)
    names = {}
    exec("".join(blocks(ROOT / "docs/python.md", "python torch")), names)
    assert len(names["batch"]["id"]) == 300 - 256


def test_importing_tenwire_does_not_import_torch():
    code = "print('torch' in sys.modules, tenwire.torch.Dataset.__name__)"
    assert python(code).stdout == b"False Dataset\n"


@each_worker_mode
def test_each_pass_is_the_next_epoch_for_any_workers(path, workers):
    expected = get_epoch_orders(path)
    dataset = Dataset(path, **OPTIONS)
    loader = DataLoader(dataset, batch_size=None, **workers)
    assert len(loader) == 7
    for epoch in range(2):
        torch.manual_seed(0)  # Gives each pass the same worker seeds.
        assert ids_of(loader) == expected[epoch]
    for _ in loader:
        break
    assert ids_of(loader) == expected[3]
    dataset.set_epoch(1)
    assert [ids_of(loader), ids_of(loader)] == expected[1:3]


def delay_second_worker(worker_index):
    time.sleep(0.5 * worker_index)


@pytest.mark.parametrize("persistent", [False, True])
def test_a_slow_worker_stays_in_the_epoch_of_its_pass(path, persistent):
    expected = get_epoch_orders(path)
    dataset = Dataset(path, **OPTIONS)
    options = {"persistent_workers": persistent, "worker_init_fn": delay_second_worker}
    loader = DataLoader(dataset, None, num_workers=2, multiprocessing_context="fork", **options)
    for _ in loader:
        break
    batches = iter(loader)
    first_batch = next(batches)
    dataset.set_epoch(3)
    assert ids_of([first_batch, *batches]) == expected[1]
    assert ids_of(loader) == expected[3]


@each_worker_mode
def test_set_epoch_after_a_restore_keeps_only_a_position_of_that_epoch(path, workers):
    expected = get_epoch_orders(path)
    loader = StatefulDataLoader(Dataset(path, **OPTIONS), batch_size=None, **workers)
    states = [copy.deepcopy(loader.state_dict()) for _ in loader]
    for state, epoch, passes in (
        (states[2], 0, [expected[0][24:], expected[1]]),
        (states[2], 2, expected[2:]),
        (loader.state_dict(), 1, expected[1:3]),
    ):
        resumed = StatefulDataLoader(Dataset(path, **OPTIONS), batch_size=None, **workers)
        resumed.load_state_dict(state)
        resumed.dataset.set_epoch(epoch)
        # StatefulDataLoader continues with the next worker, so a new epoch's batches can rotate.
        expected_batches = [passes[0][start : start + 8] for start in range(0, len(passes[0]), 8)]
        assert sorted(batch["id"].tolist() for batch in resumed) == sorted(expected_batches)
        resumed.dataset.set_epoch(epoch + 1)
        assert ids_of(resumed) == passes[1]


def test_spawned_workers_get_the_rank_and_the_epoch(tmp_path, monkeypatch):
    path = write_ids(tmp_path / "ids", 50, compression="gzip")
    monkeypatch.setenv("RANK", "1")
    monkeypatch.setenv("WORLD_SIZE", "3")
    dataset = Dataset(path, **OPTIONS)
    loader = DataLoader(dataset, None, num_workers=2, multiprocessing_context="spawn")
    expected = get_epoch_orders(path, shard=1, shards=3)
    assert ids_of(loader) == expected[0]
    assert ids_of(copy.deepcopy(dataset)) == ids_of(dataset) == expected[1]


def test_previewing_a_batch_in_this_process_changes_nothing(path):
    expected = get_epoch_orders(path)
    loader = StatefulDataLoader(Dataset(path, **OPTIONS), batch_size=None)
    next(iter(loader))
    states = [(batch, loader.state_dict()) for batch in loader]
    assert ids_of(batch for batch, _ in states) == expected[0]
    loader.load_state_dict(states[0][1])
    next(iter(loader))
    assert [ids_of(loader), ids_of(loader)] == [expected[0][8:], expected[1]]


@each_worker_mode
def test_stateful_data_loader_resumes_anywhere(path, workers):
    def run_loop(first_epoch, state):
        add_noise = lambda batch, rng: batch["id"] + rng.random()  # noqa: E731
        dataset = Dataset(path, **OPTIONS, random_transform=add_noise)
        loader = StatefulDataLoader(dataset, batch_size=None, **workers)
        loader.load_state_dict(state)
        log, checkpoints = [], []
        for epoch in range(first_epoch, 3):
            for batch in loader:
                log.append((epoch, batch.tolist()))
                checkpoints.append((len(log), epoch, copy.deepcopy(loader.state_dict())))
            checkpoints.append((len(log), epoch + 1, copy.deepcopy(loader.state_dict())))
        return log, checkpoints

    expected, checkpoints = run_loop(0, {})
    for step, epoch, state in (checkpoints[index] for index in (0, 5, 6, 7, 8, 15)):
        assert run_loop(epoch, state)[0] == expected[step:]


def test_arrays_become_tensors(tmp_path):
    with tenwire.RecordWriter(tmp_path / "rows") as writer:
        half = tenwire.Tensor(np.ones(2, ml_dtypes.bfloat16))
        writer.write({"label": 3, "half": half, "name": "a", "tokens": [1]})
        writer.write({"half": half, "name": "b", "tokens": [1, 2]})
    (batch,) = DataLoader(Dataset(tmp_path / "rows", batch_size=2), batch_size=None)
    assert batch["label"].tolist() == [3, -(2**63)]
    assert torch.equal(batch["half"], torch.ones(2, 2, dtype=torch.bfloat16))
    assert batch["name"].tolist() == [b"a", b"b"]
    assert batch["tokens"].tolist() == [[1], [1, 2]]
    reverse = lambda batch: (np.arange(3)[::-1], [batch["tokens"].padded()])  # noqa: E731
    ((first, (second,)),) = Dataset(tmp_path / "rows", batch_size=2, transform=reverse)
    assert torch.equal(first, torch.tensor([2, 1, 0]))
    assert torch.equal(second, torch.tensor([[1, 0], [1, 2]]))


@dataclasses.dataclass(frozen=True)
class Sample:
    ids: object


def test_arrays_in_a_dataclass_become_tensors(path):
    sample = next(iter(Dataset(path, batch_size=2, transform=lambda batch: Sample(batch["id"]))))
    assert torch.equal(sample.ids, torch.tensor([0, 1]))


class LoaderAdapter(IterableDataset):
    def __init__(self, select_loader):
        self.select_loader = select_loader

    def __iter__(self):
        return iter(self.select_loader(torch.utils.data.get_worker_info().id))


def test_one_loader_in_several_workers_is_an_error(path):
    def load(select_loader):
        adapter = LoaderAdapter(select_loader)
        return sorted(
            ids_of(DataLoader(adapter, None, num_workers=2, multiprocessing_context="fork"))
        )

    shards = [tenwire.Loader(path, batch_size=8, shard=shard, shards=2) for shard in range(2)]
    for loader in (shards[0], tenwire.Loader(path)):
        with pytest.raises(RuntimeError, match=r"same records; use tenwire\.torch\.Dataset"):
            load(lambda worker, loader=loader: loader)
    assert load(lambda worker: shards[worker]) == list(range(50))
    assert load(lambda worker: shards[0].replace(shard=worker)) == list(range(50))


def test_unequal_step_counts_in_a_process_group_are_an_error(path):
    torch.distributed.init_process_group(
        "gloo", store=torch.distributed.HashStore(), rank=0, world_size=1
    )
    try:
        with pytest.raises(ValueError, match=r"50 records cannot give 3 shards .* batch_size=1"):
            Dataset(path, shard=0, shards=3)
        assert len(Dataset(path, shard=0, shards=3, drop_remainder=True)) == 16
    finally:
        torch.distributed.destroy_process_group()


@pytest.fixture(autouse=True)
def use_loopback(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")


def run_ranks(output_directory, pattern, fatal_step=0):
    output_directory.mkdir(exist_ok=True)
    code = "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    script = Path(__file__).with_name("train_distributed.py")
    commands = [
        python_command(code, script, rank, output_directory, pattern, fatal_step)
        for rank in range(2)
    ]
    ranks = [
        subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=True)
        for command in commands
    ]
    try:
        outputs = [rank.communicate(timeout=240)[0] for rank in ranks]
    finally:
        for rank in ranks:
            if rank.poll() is None:
                os.killpg(rank.pid, signal.SIGKILL)
    assert [rank.returncode for rank in ranks] == [-signal.SIGKILL if fatal_step else 0] * 2
    return None if fatal_step else [json.loads(output.splitlines()[-1]) for output in outputs]


def test_killed_and_resumed_distributed_job_equals_an_uninterrupted_one(tmp_path):
    for name, ids in (("a", np.arange(70)), ("b", np.arange(70, 81))):
        with tenwire.RecordWriter(tmp_path / f"part-{name}", compression="gzip") as writer:
            writer.write_batch({"id": ids, "x": np.repeat(ids.astype("f4"), 4).reshape(-1, 4)})
    pattern = tmp_path / "part-*"
    expected = run_ranks(tmp_path / "whole", pattern)
    assert [len(rank["steps"]) for rank in expected] == [18, 18]  # 41 and 40 records an epoch.
    for epoch in range(3):
        steps = [step for rank in expected for step in rank["steps"] if step[0] == epoch]
        assert sorted(index for _, ids in steps for index in ids) == list(range(81))

    run_ranks(tmp_path / "resumed", pattern, fatal_step=9)
    assert run_ranks(tmp_path / "resumed", pattern) == expected
