"""Examples and SequenceExamples in memory."""

from collections.abc import Buffer, Iterable, Mapping
from typing import Any

from tenwire import _core
from tenwire._schema import SchemaLike, native_of, native_or_none


def serialize_example(features: Mapping[str, object], schema: SchemaLike | None = None) -> bytes:
    """Return a tf.train.Example. Its values are stored as RecordWriter.write says."""
    return _core.serialize_example(features, None, native_or_none(schema))


def serialize_sequence_example(
    context: Mapping[str, object], lists: Mapping[str, object], schema: SchemaLike | None = None
) -> bytes:
    """Return a tf.train.SequenceExample. Each of `lists` has a value for each step."""
    return _core.serialize_example(context, lists, native_or_none(schema))


def parse_example(
    record: Buffer, schema: SchemaLike | None = None, *, max_fill_bytes: int | None = None
) -> dict[str, Any]:
    """Return the features of a tf.train.Example.

    Without a schema, numbers are an array of rank 1, and a bytes feature is bytes, or a list of
    them if it has none or several. With a schema, each value has the shape that it says, tensors
    are parsed, and a missing feature is None. `max_fill_bytes` is as for parse_tensor.

    Raises:
        ValueError: The record is another message type, or it is a SequenceExample and there is no
            schema to select from it; see parse_sequence_example.
    """
    features, lists = _core.parse_record(record, native_or_none(schema), False, max_fill_bytes)
    return features | lists if lists else features


def parse_sequence_example(
    record: Buffer, schema: SchemaLike | None = None, *, max_fill_bytes: int | None = None
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the context and the feature lists of a tf.train.SequenceExample.

    Values are as in parse_example. A feature list is a list of them, or one array if the schema
    gives all its steps one shape.
    """
    return _core.parse_record(record, native_or_none(schema), True, max_fill_bytes)


def parse_batch(
    records: Iterable[Buffer],
    schema: SchemaLike,
    *,
    arrow: bool = False,
    max_fill_bytes: int | None = None,
) -> Any:
    """Decode records to a batch, in the form that a Loader gives."""
    return _core.parse_batch(tuple(records), native_of(schema), bool(arrow), max_fill_bytes)


def to_arrow(batch: Mapping[str, object]) -> _core.ArrowBatch:
    """Return a batch for `pyarrow.record_batch`, or any other user of the Arrow C data interface.

    Numbers are shared, not copied. Strings have to be; to share those too, load with `arrow=True`.
    """
    for key, column in batch.items():
        if isinstance(column, (list, tuple)):
            raise TypeError(f"column {key!r} is a list, which has no dtype; pass an array")
    return _core.to_arrow(batch)
