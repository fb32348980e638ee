"""Format Example and SequenceExample messages in the text form of examples/."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf


def list_text(kind: str, values: Any) -> str:
    """Format bytes or integers from any sequence, floats from a float32 array."""
    if kind == "bytes_list":
        items = ["x" + value.hex() for value in values]
    elif kind == "float_list":
        items = [f"{bits:08x}" for bits in values.view("<u4")]
    else:
        items = [str(value) for value in values]
    return f"{kind.removesuffix('_list')}({','.join(items)})"


def feature_text(feature: tf.train.Feature) -> str:
    kind = feature.WhichOneof("kind")
    if kind is None:
        return "none"
    values = getattr(feature, kind).value
    if kind == "float_list":
        # Take the bits from the wire: a Python float would quiet a signalling NaN.
        wire = feature.float_list.SerializeToString()
        values = np.frombuffer(wire[len(wire) - 4 * len(values) :], "<f4")
    return list_text(kind, values)


def steps_text(texts: Iterable[str]) -> str:
    return "[" + "|".join(texts) + "]"


def map_text(texts: Mapping[str, str]) -> str:
    keys = sorted(texts, key=str.encode)
    return "{" + ";".join(f"x{key.encode().hex()}={texts[key]}" for key in keys) + "}"


def message_maps(message: Any) -> tuple[Mapping[str, Any], Mapping[str, Any] | None]:
    """Return the Feature map and, for a SequenceExample, the FeatureList map."""
    if isinstance(message, tf.train.Example):
        return message.features.feature, None
    return message.context.feature, message.feature_lists.feature_list


def message_text(message: Any) -> str:
    features, lists = message_maps(message)
    text = map_text({key: feature_text(value) for key, value in features.items()})
    if lists is not None:
        text += map_text({k: steps_text(map(feature_text, v.feature)) for k, v in lists.items()})
    return text
