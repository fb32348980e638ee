"""`write` from JSON Lines, `cat`, and one after the other."""

import json
import random
import struct

import numpy as np
import pytest

from tests.support.examples import descriptor_set, message, rows, same, tensor
from tests.support.programs import CORPUS, frames, manifest, payloads, refusal, tenwire


def write(text, *flags):
    return tenwire("write", "-o", "-", "-", *flags, input=text.encode())


def cat(records, *flags):
    return tenwire("cat", "-", *flags, input=frames(records)).decode()


def round_trip(records):
    text = cat(records)
    for line in text.split("\n")[:-1]:
        json.loads(line, parse_constant=pytest.fail)  # It is strict JSON.
    return payloads(write(text, "--format", "jsonl"))


def test_plain_json_becomes_features():
    text = (
        '\ufeff{"id": 9007199254740993, "w": [1, 2], "s": "007", "ok": true,'
        ' "m": {"k": "é\\n"}}\r\n'
        "\n"
        '{"id": -1, "w": [NaN, 0.5, -Infinity], "s": ["a", ""], "ok": null}\n'
        '{"w": [], "s": []}\n{}'
    )
    expected = [
        {
            "id": [9007199254740993],
            "w": [1.0, 2.0],
            "s": [b"007"],
            "ok": [1],
            "m/k": ["é\n".encode()],
        },
        {"id": [-1], "w": [np.nan, 0.5, -np.inf], "s": [b"a", b""]},
        {"w": [], "s": []},
        {},
    ]
    same(rows(write(text)), expected)


def test_a_list_of_objects_becomes_a_list_for_each_key():
    text = '{"m": [{"role": "a", "at": {"x": 1}}, {"at": {"x": 2}, "role": "b"}]}'
    assert rows(write(text)) == [{"m/role": [b"a", b"b"], "m/at/x": [1, 2]}]


def test_flags_and_tags_lose_nothing(tmp_path):
    assert rows(write('{"a": "NA"}\n{"a": 1}', "--missing", "NA")) == [{}, {"a": [1]}]
    assert rows(write('{"$bytes": "x", "a": 3}')) == [{"$bytes": [b"x"], "a": [3]}]
    command = ["write", "-o", tmp_path / "out", "-", "--type", "a=float32"]
    assert "contradicts --type" in refusal(*command, input=b'{"a": {"$int64": [1]}}')
    assert "--format jsonl" in refusal(*command, input=b"")


def test_nested_lists_and_large_decimals_become_tensors():
    (row,) = rows(
        write(
            '{"m": [[1, 2], [3, 4]], "t": 1700000001.5, "s": [["a"]], "v": [1]}',
            "--type",
            "v=tensor",
        )
    )
    assert repr(tensor(row["m"][0])) == repr(np.array([[1, 2], [3, 4]], "i8"))
    assert tensor(row["t"][0])[()] == 1700000001.5
    assert tensor(row["s"][0]).tolist() == [[b"a"]]
    assert tensor(row["v"][0]).tolist() == [1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"a": "x"}', 'line 2, column "a": "x" is a string, but line 1 has "1"'),
        ('{"b": 1,}', "line 2: not valid JSON"),
        ('{"b": 1} {}', "line 2: not valid JSON"),
        ('{"b": 1 2}', "line 2: not valid JSON"),
        ('{"b": [1, , 2]}', "line 2: not valid JSON"),
        ('{"b": "x', "line 2: not valid JSON"),
        ('{"b": yes}', 'line 2, column "b": "yes" is not valid JSON'),
        ('{"b": 007}', "is not valid JSON"),
        ('{"b": 1, "b": 2}', 'line 2: out: record 1: feature "b": added twice'),
        ('{"b": [[1], []]}', 'column "b": lists in a list differ'),
        ('{"b": [1, null]}', "holds null"),
        ('{"b": [{}]}', '--type "b=skip"'),
        ('{"b": [{"c": 1}, {"d": 1}]}', "keys differ"),
        ('{"b": [{"c": 1, "d": 1}, {"c": 1, "c": 1}]}', "keys differ"),
        ('{"b": 18446744073709551615}', "beyond int64"),
        ('{"b": {"$base64": "*"}}', "is not base64"),
        ('{"b": {"$int64": [0.5]}}', "is not an integer"),
        ('{"b": {"$tensor": {"dtype": "int8", "shape": [2], "values": [1]}}}', "does not match"),
        ('{"$lists": {"b": 1}}', "must be a list of steps"),
        ('{"$lists": {}, "b": 1}', "no other key"),
        ('[{"b": 1}]', "jq -c"),
        ("{", "jq -c"),
        ('{"b":' * 2000 + "1" + "}" * 2000, "line 2: not valid JSON"),
    ],
    ids=range(23),
)
def test_bad_input_names_its_line(line, cause, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"a": 1}\n' + line)
    (said,) = refusal("write", "-o", "out", "in.jsonl", cwd=tmp_path).splitlines()
    assert said.startswith("tenwire: in.jsonl: line 2")
    assert cause in said
    assert not (tmp_path / "out").exists()


def test_cat_prints_plain_values_where_it_can():
    example = message("Example")
    features = example.features.feature
    features["f"].float_list.value.extend([1, 0.1])
    features["i"].int64_list.value.append(-(2**63))
    features["s"].bytes_list.value.append('é"\x1b\x9b'.encode())
    features["b"].bytes_list.value.append(b"\xff")
    features["t"].bytes_list.value.append(bytes.fromhex("0806120412020802220201ff"))
    features["e"].int64_list.SetInParent()
    records = [example.SerializeToString()] * 3
    assert cat(records, "--skip", 1, "--limit", 1) == (
        '{"b":{"$base64":"/w=="},"e":{"$int64":[]},"f":[1.0,0.1],"i":-9223372036854775808,'
        '"s":"é\\"\\u001b\\u009b","t":{"$tensor":{"dtype":"int8","shape":[2],"values":[1,-1]}}}\n'
    )
    assert (
        cat(records, "--feature", "e", "--feature", "f", "-n", 1)
        == '{"e":{"$int64":[]},"f":[1.0,0.1]}\n'
    )


def test_cat_and_write_keep_the_whole_corpus():
    examples = [row for row in manifest(CORPUS / "examples") if row["verdict"] == "ok"]
    records = [bytes.fromhex(row["input"].strip("-")) for row in examples]
    for record, back in zip(records, round_trip(records), strict=True):
        before, after = (message("SequenceExample", data) for data in (record, back))
        for either in (before, after):
            either.context.SetInParent()
        assert (
            after.SerializeToString(deterministic=True)
            == before.SerializeToString(deterministic=True)
            or record == back
        )

    def cell(folder, text):
        return (
            (CORPUS / folder / text[1:]).read_bytes()
            if text[0] == "@"
            else bytes.fromhex(text.strip("-"))
        )

    protos = [cell("tensors", row["expected"]) for row in manifest(CORPUS / "tensors")]
    protos += [
        cell("parse", row["input"]) for row in manifest(CORPUS / "parse") if row["input"] != "-"
    ]
    assert round_trip(protos) == protos


def test_cat_and_write_keep_random_examples_bit_for_bit():
    rng = random.Random(1)
    floats = [0x7FC00001, 0xFFC00000, 0x7FC00000, 0x80000000, 0x15AE43FD, 0x7F7FFFFF, 0x4B800001, 1]
    strings = [
        b"",
        b"1",
        b"\0",
        b"\x08\x01",
        b"NaN",
        "\u2028\x7f".encode(),
        bytes.fromhex("0801120022040000803f"),
    ]

    def field(number, data):
        return bytes([number << 3 | 2, len(data)]) + data

    def feature():
        count = rng.randrange(3)
        kind = rng.randrange(4)
        if kind == 2:
            bits = [rng.choice([rng.getrandbits(32), rng.choice(floats)]) for _ in range(count)]
            return field(2, field(1, struct.pack(f"<{count}I", *bits)) if count else b"")
        made = message("Feature")
        if kind == 1:
            made.bytes_list.value.extend(rng.choices(strings, k=count))
        elif kind == 3:
            made.int64_list.value.extend(
                rng.getrandbits(64) - 2**63 >> rng.randrange(64) for _ in range(count)
            )
        return made.SerializeToString()

    def entries(value):
        keys = sorted(rng.sample([b"", b"$lists", b"$base64", b"a", b"a/b", b"\x01"], 2))
        return b"".join(field(1, field(1, key) + field(2, value())) for key in keys)

    records = [field(1, entries(feature)) for _ in range(3000)]
    records += [
        field(2, entries(lambda: field(1, feature()) * rng.randrange(2))) for _ in range(1000)
    ]
    assert round_trip(records) == records


def test_other_messages_print_through_libprotobuf(tmp_path):
    request = message("PredictRequest")
    request.model_spec.name = "mnist"
    request.model_spec.version.value = 3
    request.output_filter.extend(["a", "b"])
    records = [request.SerializeToString() + b"\x7d\x01\0\0\0"]
    raw = json.loads(cat(records))["$fields"]
    assert raw == {"1": {"1": "mnist", "2": {"1": 3}}, "3": ["a", "b"], "15": "0x00000001"}
    (tmp_path / "set").write_bytes(descriptor_set())
    flags = ["--descriptor-set", tmp_path / "set", "--message"]
    named = cat(records, *flags, "tenwire.oracle.PredictRequest")
    assert json.loads(named)["$message"] == {
        "model_spec": {"name": "mnist", "version": {"value": 3}},
        "output_filter": ["a", "b"],
        "15": "0x00000001",
    }
    assert payloads(write(named)) == records
    assert cat([b"plain text"]) == '{"$bytes":"plain text"}\n'
    assert "tenwire.oracle.PredictRequest" in refusal("cat", "-", *flags, "PredictRequest")
    assert "record 0: not a valid" in refusal(
        "cat", "-", *flags, "tenwire.oracle.Shape", input=frames([b"\xff"])
    )


@pytest.mark.parametrize("first", [[], [1700000001.5]])  # The second makes a float64 tensor.
def test_write_gives_an_empty_list_the_rank_of_its_column(tmp_path, first):
    # The list of lists comes after the rows from which the types are first guessed.
    values = [first, *[[]] * 600, [[0.5, 2]]]
    (tmp_path / "in.jsonl").write_text("".join(json.dumps({"x": x}) + "\n" for x in values))
    tenwire("write", "-o", tmp_path / "out", tmp_path / "in.jsonl")
    stored = rows((tmp_path / "out").read_bytes())
    assert [tensor(row["x"][0]).shape for row in stored[-2:]] == [(0, 2), (1, 2)]
