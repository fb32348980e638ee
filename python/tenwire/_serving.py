"""The messages of TensorFlow Serving's Predict call, for a gRPC client that takes raw bytes."""

from collections.abc import Buffer, Iterable, Mapping
from typing import NamedTuple

from tenwire import _core
from tenwire._schema import to_keys
from tenwire._values import Array

PREDICT_METHOD = "/tensorflow.serving.PredictionService/Predict"


class ModelSpec(NamedTuple):
    """A served model. With neither a version nor a label, its latest version."""

    name: str
    signature: str = ""
    version: int | None = None
    version_label: str | None = None


class PredictResponse(NamedTuple):
    """The model that answered, and its outputs by name."""

    model: ModelSpec
    outputs: dict[str, Array]


def serialize_predict_request(
    model: str | ModelSpec, inputs: Mapping[str, object], output_filter: Iterable[str] = ()
) -> bytes:
    """Return a PredictRequest. The inputs are as for serialize_tensor."""
    spec = ModelSpec(model) if isinstance(model, str) else model
    return _core.serialize_predict_request(*spec, inputs, to_keys(output_filter) or [])


def parse_predict_response(data: Buffer) -> PredictResponse:
    """Parse a PredictResponse. The outputs are as from parse_tensor."""
    model, outputs = _core.parse_predict_response(data)
    return PredictResponse(ModelSpec(*model), outputs)
