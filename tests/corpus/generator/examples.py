"""Write examples/: what protobuf and TensorFlow's parsing ops make of each encoding."""

import random
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tensorflow as tf
from google.protobuf.message import DecodeError

from .example_cases import entry, example_cases, sequence_cases
from .example_text import list_text, map_text, message_maps, message_text, steps_text
from .manifest import EMPTY, Row, hex_cell, write_manifest
from .wire import len_field

KINDS = {"bytes_list": tf.string, "float_list": tf.float32, "int64_list": tf.int64}


def bytewise_serialization(message: Any) -> bytes:
    """Serialize with map keys in ascending byte order, as C++ protobuf does."""
    out = b""
    for field, holder in message.ListFields():
        values = getattr(holder, holder.DESCRIPTOR.fields[0].name)
        keys = sorted(values, key=str.encode)
        out += len_field(field.number, *(entry(k, values[k].SerializeToString()) for k in keys))
    return out


def kind_of(features: Iterable[tf.train.Feature]) -> str:
    return next(filter(None, (f.WhichOneof("kind") for f in features)), "int64_list")


def op_text(data: bytes, kinds: Mapping[str, str], list_kinds: Mapping[str, str] | None) -> str:
    """Read the given keys with TensorFlow's parsing ops and format the result."""
    spec = {key: tf.io.VarLenFeature(KINDS[kind]) for key, kind in kinds.items()}
    list_spec = {key: tf.io.RaggedFeature(KINDS[kind]) for key, kind in (list_kinds or {}).items()}
    if not spec and not list_spec:
        spec = {"absent": tf.io.VarLenFeature(tf.int64)}  # The ops need a key to look for.
    if list_kinds is None:
        found, lists = tf.io.parse_example([data], spec), {}
    else:
        found, lists, _ = tf.io.parse_sequence_example([data], spec, list_spec)
    text = map_text({k: list_text(kind, found[k].values.numpy()) for k, kind in kinds.items()})
    if list_kinds is not None:
        text += map_text(
            {
                key: steps_text(list_text(kind, step.numpy()) for step in lists[key][0])
                for key, kind in list_kinds.items()
            }
        )
    return text


def example_row(name: str, message: Any, data: bytes) -> Row:
    is_sequence = isinstance(message, tf.train.SequenceExample)
    kinds: dict[str, str]
    list_kinds: dict[str, str] | None
    try:
        message.ParseFromString(data)
    except DecodeError:
        verdict, text, upb, bytewise = "error", EMPTY, b"", b""
        guess = {"a": "float_list" if "float" in name else "int64_list"}
        kinds, list_kinds = ({}, guess) if is_sequence else (guess, None)
    else:
        message.DiscardUnknownFields()
        verdict, text = "ok", message_text(message)
        upb = message.SerializeToString(deterministic=True)
        bytewise = bytewise_serialization(message)
        features, lists = message_maps(message)
        kinds = {key: kind_of([value]) for key, value in features.items()}
        list_kinds = None if lists is None else {k: kind_of(v.feature) for k, v in lists.items()}
    try:
        op_verdict, op_result = "ok", op_text(data, kinds, list_kinds)
    except tf.errors.InvalidArgumentError, UnicodeDecodeError:
        # The op quotes the input in its message, which Python may then fail to decode.
        op_verdict, op_result = "error", EMPTY
    if op_verdict == "ok" and op_result == text:
        op_result = "="
    return (
        name,
        type(message).__name__,
        hex_cell(data),
        verdict,
        text,
        hex_cell(upb),
        hex_cell(bytewise),
        op_verdict,
        op_result,
    )


def write_examples(folder: Path, rng: random.Random) -> int:
    rows = [example_row(f"ex_{n}", tf.train.Example(), d) for n, d in example_cases(rng)]
    rows += [example_row(f"seq_{n}", tf.train.SequenceExample(), d) for n, d in sequence_cases(rng)]
    header = "name message input verdict text canonical_upb canonical_cpp op_verdict op_text"
    return write_manifest(folder, header, rows)
