"""`write` from named arrays and archives, and `extract`."""

import io

import numpy as np
import pytest

from tests.support.arrays import npy, safetensors
from tests.support.examples import message, rows, same, tensor
from tests.support.programs import frames, refusal, tenwire

RNG = np.random.default_rng(1)
ARRAYS = {
    "image": RNG.integers(0, 255, (3000, 10, 20)).astype("u1"),
    "label": np.arange(3000, dtype=">i2"),
    "box": np.asfortranarray(RNG.normal(size=(3000, 4)).astype("f4")),
    "time": 1.7e9 + np.arange(3000) / 8,
    "word": np.array([f"é{i}" for i in range(3000)]),
}


def npz(arrays, save=np.savez):
    file = io.BytesIO()
    save(file, **arrays)
    return file.getvalue()


def write(data, *flags):
    return tenwire("write", "-o", "-", "-", *flags, input=data)


@pytest.fixture(scope="module")
def dataset():
    return write(npz(ARRAYS))


def test_arrays_zip_into_an_example_for_each_row(dataset, tmp_path):
    table = rows(dataset)
    assert np.array_equal([tensor(row.pop("image")[0]) for row in table], ARRAYS["image"])
    assert np.array_equal([tensor(row.pop("time")[0]) for row in table], ARRAYS["time"])
    same(
        table,
        [
            {"label": [i], "box": ARRAYS["box"][i].tolist(), "word": [f"é{i}".encode()]}
            for i in range(3000)
        ],
    )
    for key, array in ARRAYS.items():
        (tmp_path / f"{key}.npy").write_bytes(npy(array))
    assert (
        tenwire("write", "-o", "-", *(f"{key}={key}.npy" for key in ARRAYS), cwd=tmp_path)
        == dataset
    )
    assert write(npz(ARRAYS, np.savez_compressed)) == dataset


def test_an_archive_can_be_one_example():
    weights = {
        "w": RNG.normal(size=(300, 400)).astype("f4"),
        "b": np.ones(3, "f2"),
        "step": np.array(7),
    }
    names = {"w": "F32", "b": "F16", "step": "I64"}
    for archive in (
        npz(weights),
        safetensors({key: (names[key], weights[key]) for key in weights}),
    ):
        (row,) = rows(write(archive, "--whole"))
        assert {key: repr(tensor(row[key][0])) for key in row} == {
            key: repr(weights[key]) for key in weights
        }
        assert "--whole" in refusal("write", "-o", "-", "-", input=archive)
    (row,) = rows(write(safetensors({"h": ("BF16", np.array([[0x3F80]], "u2"))})))
    assert row == {"h": [bytes.fromhex("080e1204120208012202803f")]}


def test_a_flag_sets_how_an_array_is_stored():
    archive = npz({"x": np.array([[[0.1, 2]]]), "y": np.array([1]), "z": np.zeros(5)})
    (row,) = rows(write(archive, "--type", "x=float32", "--type", "y=tensor", "--type", "z=skip"))
    assert row.keys() == {"x", "y"}
    assert row["x"] == [np.float32(0.1), 2]
    assert tensor(row["y"][0]).shape == ()


GOOD = safetensors({"a": ("U8", np.zeros(4, "u1"))})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (GOOD[:-1], "cut short"),
        (GOOD + b"x", "but 5 follow"),
        (GOOD.replace(b"U8", b"U3"), 'tensor "a": TensorFlow has no dtype like "U3"'),
        (GOOD.replace(b"[4]", b"[5]"), "do not fit"),
        (GOOD.replace(b"[0, 4]", b"[-1,3]"), "not a size"),
        (GOOD[:20], "does not start with a header"),
        (npz({"a": np.zeros(9)})[:-9], "not a whole .npz"),
        (npz({"a": np.full(9, 7, "u1")}).replace(b"\7" * 9, b"\6" * 9), "CRC"),
        (npz({"a": np.array([None])}), 'entry "a.npy"'),
        (npz({}), "no array"),
    ],
    ids=range(10),
)
def test_a_bad_archive_is_refused(data, cause, tmp_path):
    assert cause in refusal("write", "-o", tmp_path / "out", "-", input=data)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("key", ARRAYS)
def test_extract_gives_an_array_back(key, dataset):
    back = np.load(
        io.BytesIO(tenwire("extract", "-", "--feature", key, "-o", "-", "--skip", 5, input=dataset))
    )
    expected = np.char.encode(ARRAYS[key]) if key == "word" else ARRAYS[key]
    assert np.array_equal(back, expected[5:])


def test_extract_stacks_bare_tensors_and_steps():
    array = ARRAYS["image"][:9]
    assert tenwire("extract", "-", "-o", "-", input=write(npy(array), "--split")) == npy(array)
    clips = write(b'{"$lists": {"x": [[1, 2], [3, 4], [5, 6]]}}\n' * 2)
    assert np.load(
        io.BytesIO(tenwire("extract", "-", "--feature", "x", "-o", "-", input=clips))
    ).shape == (2, 3, 2)


def test_extract_names_what_does_not_stack(tmp_path):
    ragged = write(b'{"x": [1, 2]}\n{"x": [3]}\n{}')
    command = ["extract", "-", "--feature", "x", "-o"]
    assert 'record 1: feature "x": expected 2 int64 values' in refusal(
        *command, tmp_path / "x.npy", input=ragged
    )
    assert "--feature" in refusal("extract", "-", "-o", tmp_path / "x.npy", input=ragged)
    assert "no record has" in refusal(
        "extract", "-", "--feature", "y", "-o", tmp_path / "y", input=ragged
    )
    assert not list(tmp_path.iterdir())
    tenwire(*command, tmp_path / "x", input=ragged)
    assert {path.name: np.load(path).tolist() for path in (tmp_path / "x").iterdir()} == {
        "000000.npy": [1, 2],
        "000001.npy": [3],
    }
    assert "--force" in refusal(*command, tmp_path / "x", input=ragged)
    tenwire(*command, tmp_path / "x", "--force", input=ragged)
    assert len(list((tmp_path / "x").iterdir())) == 2


def test_no_name_leads_out_of_the_folder(tmp_path):
    outside = str(tmp_path / "absolute").encode()
    names = [
        b"../up",
        outside,
        b"..",
        b".",
        b"",
        b"a\\..\\b",
        b"nul\0.x",
        b"\xff",
        b"x" * 5000,
        b"cat.JPEG",
        b"cat.JPEG",
        b"-rf",
        b"Nul",
        b"com1.jpg",
    ]
    records = []
    for number, name in enumerate(names):
        example = message("Example")
        example.features.feature["name"].bytes_list.value.append(name)
        example.features.feature["image"].bytes_list.value.append(b"\xff\xd8\xff%d" % number)
        records.append(example.SerializeToString())
    (tmp_path / "parent").mkdir()
    folder = tmp_path / "parent/out"
    tenwire(
        "extract",
        "-",
        "--feature",
        "image",
        "--name-feature",
        "name",
        "-o",
        folder,
        input=frames(records),
    )
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert {path.parent for path in files} == {folder}
    assert len({path.read_bytes() for path in files}) == len(names)
    assert {"cat.JPEG", "cat-000010.JPEG", "000004.jpg", "_._up.jpg", "_Nul.jpg", "_com1.jpg"} <= {
        path.name for path in files
    }
