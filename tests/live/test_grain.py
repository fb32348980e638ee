"""A RecordReader as a data source of Grain."""

import itertools
import shutil

import grain
import pytest

import tenwire
from tests.support.package import write_ids


def create_data_loader(pattern):
    reader = tenwire.RecordReader(pattern)
    sampler = grain.samplers.IndexSampler(len(reader), shuffle=True, num_epochs=2, seed=1)
    return grain.DataLoader(data_source=reader, sampler=sampler)


def test_data_loader_resumes_on_a_copy_of_the_files(tmp_path):
    (tmp_path / "first").mkdir()
    write_ids(tmp_path / "first/ids", 30, shards=3)
    expected = list(create_data_loader(tmp_path / "first/ids-*"))
    assert sorted(expected[:30]) == sorted(tenwire.RecordReader(tmp_path / "first/ids-*"))
    iterator = iter(create_data_loader(tmp_path / "first/ids-*"))
    assert list(itertools.islice(iterator, 17)) == expected[:17]

    shutil.copytree(tmp_path / "first", tmp_path / "copy")
    resumed = iter(create_data_loader(tmp_path / "copy/ids-*"))
    resumed.set_state(iterator.get_state())
    assert list(resumed) == expected[17:]

    other = iter(create_data_loader(write_ids(tmp_path / "other", 30)))
    with pytest.raises(ValueError, match="DataSource in checkpoint does not match"):
        other.set_state(iterator.get_state())


def test_map_dataset_reads_by_index(tmp_path):
    reader = tenwire.RecordReader(write_ids(tmp_path / "ids", 30))
    dataset = grain.MapDataset.source(reader).shuffle(seed=1).map(tenwire.parse_example)
    assert sorted(row["id"][0] for row in dataset.to_iter_dataset()) == list(range(30))
