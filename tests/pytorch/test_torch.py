"""The Python package with PyTorch."""

import ml_dtypes
import numpy as np
import pytest
import torch
from torch.utils.data import DataLoader

import tenwire
from tests.support.package import run_example, same_array, write_ids


def test_the_example_yields_each_record_once(tmp_path):
    output = run_example("torch_loader.py", tmp_path)
    assert output.count(": 10000 rows, 10000 different\n") == 3


def test_a_reader_is_a_dataset_for_spawned_workers(tmp_path):
    reader = tenwire.RecordReader(write_ids(tmp_path / "ids", 100))
    loader = DataLoader(reader, 16, num_workers=1, multiprocessing_context="spawn")
    assert [record for batch in loader for record in batch] == list(reader)


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float16", "complex64", "bfloat16"])
def test_tensors_come_through_dlpack(name):
    numbers = np.arange(24).reshape(2, 3, 4) % 5
    tensor = torch.from_numpy(numbers).to(getattr(torch, name)).permute(2, 0, 1)[1::2]
    expected = numbers.astype(getattr(ml_dtypes, name, name)).transpose(2, 0, 1)[1::2]
    same_array(tenwire.parse_tensor(tenwire.serialize_tensor(tensor), tensor.dtype), expected)


def test_a_view_that_is_only_marked_as_changed_is_not_written_unchanged():
    tensor = torch.tensor([1 + 2j])
    for view, value in ((tensor.conj(), 1 - 2j), (tensor.conj().imag, -2)):
        assert tenwire.parse_tensor(tenwire.serialize_tensor(view)).tolist() == [value]


def test_a_tensor_that_tracks_its_gradient_is_written():
    tensor = torch.ones(2, requires_grad=True)
    assert tenwire.parse_tensor(tenwire.serialize_tensor(tensor)).tolist() == [1, 1]


def test_a_column_may_be_a_list_of_tensors(tmp_path):
    with tenwire.RecordWriter(tmp_path / "out") as writer:
        writer.write_batch({"x": [torch.ones(2, dtype=torch.bfloat16, requires_grad=True)] * 3})
    (batch,) = tenwire.Loader(tmp_path / "out", batch_size=3)
    same_array(batch["x"], np.ones((3, 2), ml_dtypes.bfloat16))


def test_float4_pairs_are_unpacked_along_the_last_axis() -> None:
    pairs = torch.tensor([[0x21, 0x43, 0x65], [0xA9, 0xCB, 0xF7]], dtype=torch.uint8)
    pairs = pairs.view(torch.float4_e2m1fn_x2)
    # The first value of a pair is in the low four bits.
    values = np.array([[[0.5, 1], [1.5, 2], [3, 4]], [[-0.5, -1], [-1.5, -2], [6, -6]]])
    values = values.astype(ml_dtypes.float4_e2m1fn)
    for tensor, expected in (
        (pairs, values.reshape(2, 6)),
        (pairs[1, 2], values[1, 2]),
        (pairs[:, 1::2], values[:, 1]),
        (pairs.T, values.transpose(1, 0, 2).reshape(3, 4)),
        (pairs[:0], values[:0].reshape(0, 6)),
    ):
        same_array(tenwire.parse_tensor(tenwire.serialize_tensor(tensor), tensor.dtype), expected)
    record = tenwire.serialize_example({"x": list(pairs)})
    same_array(tenwire.parse_tensor(tenwire.parse_example(record)["x"]), values.reshape(2, 6))
