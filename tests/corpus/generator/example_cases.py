"""Encodings of Example and SequenceExample messages: the inputs of examples/."""

import random
from collections.abc import Iterator

from .dtypes import DTYPES
from .elements import special_elements
from .wire import UNKNOWN, UNKNOWN_FIELDS, f32, int_field, len_field, tag, varints


def bytes_feature(*values: bytes) -> bytes:
    return len_field(1, *(len_field(1, value) for value in values))


def float_feature(raw: bytes) -> bytes:
    return len_field(2, len_field(1, raw) if raw else b"")


def int64_feature(*values: int) -> bytes:
    return len_field(3, len_field(1, varints(*values)) if values else b"")


def entry(key: str, value: bytes) -> bytes:
    return len_field(1, len_field(1, key.encode()), len_field(2, value))


def steps(*features: bytes) -> bytes:
    return b"".join(len_field(1, feature) for feature in features)


def random_feature(rng: random.Random, kind: int) -> bytes:
    count = rng.choice((0, 1, 1, 2, 5, 40))
    if kind == 0:
        return bytes_feature(*(rng.randbytes(rng.randrange(10)) for _ in range(count)))
    if kind == 1:
        return float_feature(rng.randbytes(4 * count))
    return int64_feature(*(rng.getrandbits(rng.randint(1, 64)) for _ in range(count)))


def random_keys(rng: random.Random) -> list[str]:
    keys = ("".join(rng.choices("ab/Z\xe9\u65e5", k=rng.randint(1, 4))) for _ in range(8))
    return list(dict.fromkeys(keys))[: rng.randint(1, 8)]


def feature_forms() -> dict[str, bytes]:
    """Return encodings of one Feature, usual and unusual."""
    run, loose = len_field(1, varints(1, 2)), int_field(1, 3)
    float_run, float_loose = len_field(1, f32(1, 2)), tag(1, 5) + f32(3)
    return {
        "int64": int64_feature(0, 1, 127, 128, -1, 2**63 - 1, -(2**63)),
        "float": float_feature(b"".join(special_elements(DTYPES["float"]))),
        "bytes": bytes_feature(b"", b"a\0b", b"\xff", b"x" * 128),
        "int64_empty": int64_feature(),
        "float_empty": float_feature(b""),
        "bytes_empty": bytes_feature(),
        "bytes_one_empty": bytes_feature(b""),
        "kind_unset": b"",
        "int64_empty_run": len_field(3, len_field(1)),
        "float_empty_run": len_field(2, len_field(1)),
        "int64_unpacked": len_field(3, loose, int_field(1, -4)),
        "float_unpacked": len_field(2, float_loose, float_loose),
        "int64_two_runs": len_field(3, run, run),
        "float_two_runs": len_field(2, float_run, float_run),
        "int64_run_then_unpacked": len_field(3, run, loose),
        "float_run_then_unpacked": len_field(2, float_run, float_loose),
        "int64_unpacked_then_run": len_field(3, loose, run),
        "float_unpacked_then_run": len_field(2, float_loose, float_run),
        "int64_padded_value": len_field(3, len_field(1, b"\x81\x80\x00")),
        "int64_cut_value": len_field(3, len_field(1, b"\x01\x80")),
        "float_ragged_run": len_field(2, len_field(1, f32(1, 2)[:7])),
        "same_kind_twice": int64_feature(1) + int64_feature(2),
        "two_kinds": int64_feature(1) + bytes_feature(b"z"),
        "unknown_before_kind": UNKNOWN + int64_feature(1),
        "unknown_after_kind": int64_feature(1) + UNKNOWN,
        "unknown_before_values": len_field(3, UNKNOWN, run),
        "unknown_after_values": len_field(3, run, UNKNOWN),
        "unknown_in_bytes_list": len_field(1, len_field(1, b"z"), UNKNOWN),
    }


def map_forms(first: bytes, second: bytes) -> dict[str, bytes]:
    """Return encodings of a string-keyed map, given two encoded values."""
    key, value = len_field(1, b"a"), len_field(2, first)

    def keyed(*keys: str) -> bytes:
        return b"".join(entry(name, first) for name in keys)

    return {
        "map_empty": b"",
        "keys_unsorted": keyed("c", "a", "B", "b"),
        "keys_prefix": keyed("a", "ab", "abc", "b", "aa", ""),
        "keys_numbered": keyed("f1", "f10", "f2", "f1/x"),
        "keys_non_ascii": keyed("\U0001f600", "\uff5e", "z", "\xe9", "\xe9a", "\u65e5"),
        "key_empty": keyed(""),
        "key_with_nul": keyed("a", "a\0", "a\0b"),
        "key_long": keyed("k" * 127, "k" * 128),
        "key_bad_utf8": keyed("a") + len_field(1, len_field(1, b"\xff"), value),
        "duplicate_key": entry("a", first) + entry("a", second),
        "duplicate_key_last_empty": entry("a", first) + entry("a", b""),
        "entry_value_first": len_field(1, value, key),
        "entry_no_key": len_field(1, value),
        "entry_no_value": len_field(1, key),
        "entry_empty": len_field(1),
        "entry_key_twice": len_field(1, len_field(1, b"b"), key, value),
        "entry_value_twice": len_field(1, key, value, len_field(2, second)),
        "entry_padded_tag": len_field(1, b"\x8a\x00\x01a", value),
        "entry_padded_length": len_field(1, b"\x0a\x81\x00a", value),
        "entry_unknown_field": len_field(1, key, value, UNKNOWN),
        "map_unknown_field": keyed("a") + UNKNOWN,
    }


def example_cases(rng: random.Random) -> Iterator[tuple[str, bytes]]:
    one, two = int64_feature(1), int64_feature(2, 3)

    def single(key: str, feature: bytes) -> bytes:
        return len_field(1, entry(key, feature))

    good = single("a", one)
    yield "no_bytes", b""
    for name, feature in feature_forms().items():
        yield name, single("a", feature)
    for name, body in map_forms(one, two).items():
        yield name, len_field(1, body)
    yield "duplicate_key_other_kind", len_field(1, entry("a", bytes_feature(b"z")), entry("a", two))
    yield "concatenated", single("b", two) + good
    yield "concatenated_same_key", good + single("a", two)
    yield "padded_top_tag", b"\x8a\x00" + good[1:]
    for name, field in UNKNOWN_FIELDS.items():
        yield f"top_unknown_{name}", field + good + field
    yield "with_feature_lists", good + len_field(2, entry("s", steps(two)))
    yield "cut_last_byte", good[:-1]
    yield "cut_after_tag", good[:1]
    yield "trailing_zero_byte", good + b"\0"
    yield "trailing_two_zero_bytes", good + b"\0\0"
    for index in range(30):
        entries = (entry(k, random_feature(rng, rng.randrange(3))) for k in random_keys(rng))
        yield f"random{index}", len_field(1, *entries)


def sequence_cases(rng: random.Random) -> Iterator[tuple[str, bytes]]:
    one, two = int64_feature(1), int64_feature(2, 3)

    def single(body: bytes) -> bytes:
        return len_field(2, entry("a", body))

    context, lists = len_field(1, entry("c", one)), single(steps(one, two))
    yield "no_bytes", b""
    yield "both_empty", len_field(1) + len_field(2)
    yield "context_only", context
    yield "lists_only", lists
    yield "context_and_lists", context + lists
    yield "lists_before_context", lists + context
    yield "same_key_in_both", len_field(1, entry("a", two)) + lists
    yield "no_steps", single(b"")
    yield "steps_of_mixed_kinds", single(steps(one, bytes_feature(b"z")))
    yield "step_unset_in_middle", single(steps(one, b"", two))
    yield "list_unknown_field", single(steps(one) + UNKNOWN)
    yield "concatenated", context + lists + len_field(1, entry("c", two)) + single(steps(two))
    yield "top_unknown_field", UNKNOWN + context + lists
    yield "cut_last_byte", (context + lists)[:-1]
    for name, feature in feature_forms().items():
        yield f"step_{name}", single(steps(feature))
    for name, body in map_forms(steps(one), steps(two, two)).items():
        yield f"lists_{name}", len_field(2, body)
    for index in range(15):
        features = [entry(k, random_feature(rng, rng.randrange(3))) for k in random_keys(rng)]
        feature_lists = []
        for key in random_keys(rng):
            kind = rng.randrange(3)
            body = steps(*(random_feature(rng, kind) for _ in range(rng.randrange(4))))
            feature_lists.append(entry(key, body))
        yield f"random{index}", len_field(1, *features) + len_field(2, *feature_lists)
