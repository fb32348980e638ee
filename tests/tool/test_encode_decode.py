"""`tenwire encode` and `decode`, against the bytes of TensorFlow in the corpus."""

import io

import numpy as np
import pytest

from tests.support.arrays import header, layouts, npy, npy_with_header
from tests.support.programs import CORPUS, manifest, refusal, tenwire

RENAMED = {"float": "float32", "double": "float64", "half": "float16"}
FLOAT_ONE = bytes.fromhex("0801 1204 12020801 2204 0000803f")


def cell(text):
    if text.startswith("@"):
        return (CORPUS / "tensors" / text[1:]).read_bytes()
    return bytes.fromhex(text.strip("-"))


def strings_of(raw):
    strings = []
    while raw:
        end = 4 + int.from_bytes(raw[:4], "little")
        strings.append(raw[4:end])
        raw = raw[end:]
    return strings


def corpus_arrays(label):
    """Yield each tensor of this dtype that NumPy can hold, with its serialized form."""
    for row in manifest(CORPUS / "tensors"):
        shape = [int(size) for size in row["shape"].strip("-").split(",") if size]
        if row["dtype"] != "DT_" + label.upper() or len(shape) > 32 or sum(shape) > 2**31:
            continue
        raw = cell(row["input"])
        if label == "string":
            if any(string.endswith(b"\0") for string in strings_of(raw)):
                continue
            array = np.array(strings_of(raw), bytes)
        elif label.startswith(("bfloat", "float8", "float4")) or label.endswith(("int4", "int2")):
            array = np.frombuffer(raw, "V2" if label == "bfloat16" else "V1")
        else:
            array = np.frombuffer(raw, RENAMED.get(label, label.removeprefix("q")))
        yield array.reshape(shape), cell(row["expected"])


def encode(file, *flags):
    return tenwire("encode", "-", "-o", "-", *flags, input=file)


@pytest.mark.parametrize(
    "label", sorted({row["dtype"][3:].lower() for row in manifest(CORPUS / "tensors")})
)
def test_every_dtype_in_every_layout(label):
    cases = list(corpus_arrays(label))
    assert len(cases) >= 10
    for array, proto in cases:
        named = array.dtype.kind == "V" or label.startswith("q")
        flags = ["--dtype", label] if named else []
        for version, saved in zip((1, 2, 3, 1), layouts(array), strict=True):
            assert encode(npy(saved, (version, 0)), *flags) == proto
        back = np.load(io.BytesIO(tenwire("decode", "-", "-o", "-", input=proto)))
        assert (back.dtype, back.shape) == (array.dtype, array.shape)
        assert back.tobytes() == array.tobytes()


def test_unicode_becomes_utf8():
    (row,) = (row for row in manifest(CORPUS / "tensors") if row["name"] == "string_non_ascii")
    for array in layouts(np.array([text.decode() for text in strings_of(cell(row["input"]))])):
        assert encode(npy(array)) == cell(row["expected"])


def test_strings_of_no_width():
    assert encode(header("|S0", (2,))) == bytes.fromhex("0807 1204 12020802 4200 4200")


@pytest.mark.parametrize(
    "text",
    [
        "{'descr':'<f4','fortran_order':False,'shape':(1,)}",
        '{"shape": (1), "descr": "=f4", "fortran_order": True}\r\n',
        " { u'descr' : u'f4' ,\n 'fortran_order' : False , 'shape' : ( 1L , ) , } \0\0",
    ],
)
def test_headers_of_other_writers(text):
    assert encode(npy_with_header(text, FLOAT_ONE[-4:])) == FLOAT_ONE


BAD_FILES = {
    "object array": npy(np.array([{}], object)),
    "structured array": npy(np.zeros(2, "i4,f4")),
    "dates or durations": npy(np.zeros(2, "M8[s]")),
    "type '<f16'": header("<f16", (0,)),
    "type '\\x1b[m'": npy_with_header("{'descr': '\x1b[m'}"),
    "name the type with --dtype": npy(np.zeros(2, "V2")),
    "string 1 has U+D800": npy(np.array(["a", "\ud800"])),
    "the file is empty": b"",
    "not a .npy array": b"1,2,3\n4,5,6\n",
    ".npz archive": b"PK\3\4" + bytes(40),
    "version 4": b"\x93NUMPY\4\0" + bytes(40),
    "too many for a plain array": b"\x93NUMPY\2\0\xff\xff\xff\xff",
    "expected the keys": npy_with_header("{'descr': '<f4'}"),
    "expected a dimension": header("<f4", (-1,)),
    "2^63 or more elements": header("<f4", (2**40, 2**40)),
    "2^63 or more bytes": header("<f4", (2**62,)),
    "announces 24 bytes of elements, but only 23": npy(np.zeros(3))[:-1],
    "announces 1073741824 bytes": header("u1", (2**15, 2**15), fortran=True),
    "536870912 empty rows or strings": header("S0", (2**29,)),
    "more than one array": npy(np.zeros(1)) * 2,
    "after 1 array: not a .npy array": npy(np.zeros(1)) + b"junk",
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause(cause, tmp_path):
    (tmp_path / "x.npy").write_bytes(BAD_FILES[cause])
    for source, name in (("x.npy", "x.npy"), ("-", "standard input")):
        message = refusal("encode", source, "-o", "x.pb", input=BAD_FILES[cause], cwd=tmp_path)
        assert message.startswith(f"tenwire: {name}: ")
        assert cause in message
    assert [path.name for path in tmp_path.iterdir()] == ["x.npy"]


def test_a_file_cut_anywhere_is_refused():
    whole = npy(np.array([["a", "bc"], ["", "d"]], order="F"))
    for size in range(len(whole)):
        assert refusal("encode", "-", "-o", "-", input=whole[:size]).count("\n") == 1


@pytest.mark.parametrize(
    ("saved", "asked"), [("f8", "float32"), ("i4", "float32"), ("f2", "bfloat16"), ("i1", "uint8")]
)
def test_dtype_never_passes_for_a_conversion(saved, asked):
    file = npy(np.ones(2, saved))
    assert "does not convert" in refusal("encode", "-", "-o", "-", "--dtype", asked, input=file)


def test_decode_reads_typed_fields():
    proto = bytes.fromhex("0803 1204 12020803 3a02 0708")
    assert np.load(io.BytesIO(tenwire("decode", "-", "-o", "-", input=proto))).tolist() == [7, 8, 8]
    assert "limit of 3" in refusal("decode", "-", "-o", "-", "--max-fill-bytes", 3, input=proto)


@pytest.mark.parametrize(
    ("proto", "cause"),
    [
        ("0801 120f 120308d00f 120308d00f 120308d00f 2a04 0000803f", "8000000000 elements"),
        ("0807 1200 4202 6100", "string 0 ends with a zero byte"),
        ("0815 1200", "variant is not supported"),
        ("0801 1200 2204 00", "not a valid TensorProto"),
        ("0801 128402" + "12020801" * 65, "65 dimensions"),
    ],
)
def test_decode_names_what_it_cannot_convert(proto, cause, tmp_path):
    assert cause in refusal("decode", "-", "-o", tmp_path / "x.npy", input=bytes.fromhex(proto))
    assert not list(tmp_path.iterdir())


def test_decode_limits_the_padding_of_strings():
    proto = bytes.fromhex("0807 1204 12020803 4203616263 4200 4200")
    assert "add 6 bytes" in refusal("decode", "-", "-o", "-", "--max-fill-bytes", 5, input=proto)


def test_decode_checks_the_dtype():
    assert "found float32 [1]" in refusal(
        "decode", "-", "-o", "-", "--dtype", "INT32", input=FLOAT_ONE
    )


@pytest.mark.parametrize("order", "CF")
def test_any_byte_but_zero_is_true(order):
    mask = np.array([[0, 255], [2, 1]], np.uint8, order=order).view(bool)
    proto = tenwire("encode", "-", "-o", "-", input=npy(mask))
    assert proto.endswith(bytes([0, 1, 1, 1]))
