"""TensorFlow's data formats (TensorProto, Example and TFRecord), with NumPy alone.

Bad data raises ValueError, and damage to a file its subclass DataLossError. What goes wrong with a
file otherwise raises OSError.
"""

import importlib
import os
from types import ModuleType

from tenwire import _core
from tenwire._core import ArrowBatch, parse_tensor, serialize_tensor
from tenwire._damage import DataLossError, DataLossWarning, SkippedRange
from tenwire._examples import (
    parse_batch,
    parse_example,
    parse_sequence_example,
    serialize_example,
    serialize_sequence_example,
    to_arrow,
)
from tenwire._loader import Loader
from tenwire._ragged import Ragged
from tenwire._reader import RecordReader
from tenwire._schema import FeatureSpec, Schema
from tenwire._serving import (
    PREDICT_METHOD,
    ModelSpec,
    PredictResponse,
    parse_predict_response,
    serialize_predict_request,
)
from tenwire._values import Tensor
from tenwire._writer import RecordWriter

__version__ = _core.VERSION
__all__ = [
    "PREDICT_METHOD",
    "ArrowBatch",
    "DataLossError",
    "DataLossWarning",
    "FeatureSpec",
    "Loader",
    "ModelSpec",
    "PredictResponse",
    "Ragged",
    "RecordReader",
    "RecordWriter",
    "Schema",
    "SkippedRange",
    "Tensor",
    "parse_batch",
    "parse_example",
    "parse_predict_response",
    "parse_sequence_example",
    "parse_tensor",
    "serialize_example",
    "serialize_predict_request",
    "serialize_sequence_example",
    "serialize_tensor",
    "to_arrow",
]

os.register_at_fork(after_in_child=_core.note_fork)


def __getattr__(name: str) -> ModuleType:
    if name == "torch":  # Imports PyTorch only on first use.
        return importlib.import_module("tenwire.torch")
    raise AttributeError(f"module 'tenwire' has no attribute {name!r}")
