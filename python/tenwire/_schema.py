"""The features of a dataset's records."""

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np

from tenwire import _core
from tenwire._files import Paths, find_files

type Shape = int | Sequence[int | None]
type RecordType = Literal["Example", "SequenceExample", "TensorProto", "other"]


def _to_shape(shape: Shape) -> tuple[int, ...]:
    sizes: Any = shape if isinstance(shape, Iterable) else [shape]
    return tuple(-1 if size is None else operator.index(size) for size in sizes)


class FeatureSpec(NamedTuple):
    """One feature of a schema. Make it with `fixed`, `variable` or `tensor`.

    Attributes:
        dtype: TensorFlow's name of the dtype. The three functions take NumPy's dtypes too.
        optional: Whether a record may lack the feature.
        default: Stands in for a missing feature. One value is repeated to fill a fixed shape.
        in_steps: Whether the key names a feature list; the rest then describes each step.
    """

    form: Literal["fixed", "variable", "tensor"]
    dtype: str
    shape: tuple[int, ...] | None
    optional: bool = False
    default: Any = None
    in_steps: bool = False

    @classmethod
    def fixed(
        cls,
        dtype: object,
        shape: Shape = (),
        *,
        optional: bool = False,
        default: object = None,
        in_steps: bool = False,
    ) -> FeatureSpec:
        """A list of int64, float32 or string, with as many values as `shape` has elements."""
        name = _core.dtype_name(dtype)
        return cls("fixed", name, _to_shape(shape), bool(optional), default, bool(in_steps))

    @classmethod
    def variable(cls, dtype: object, *, in_steps: bool = False) -> FeatureSpec:
        """A list of int64, float32 or string of any length. It may always be missing."""
        return cls("variable", _core.dtype_name(dtype), None, True, None, bool(in_steps))

    @classmethod
    def tensor(
        cls,
        dtype: object,
        shape: Shape | None = None,
        *,
        optional: bool = False,
        default: object = None,
        in_steps: bool = False,
    ) -> FeatureSpec:
        """One serialized tensor. A size of -1 or None admits any, and no shape any rank."""
        sizes = None if shape is None else _to_shape(shape)
        return cls(
            "tensor", _core.dtype_name(dtype), sizes, bool(optional), default, bool(in_steps)
        )


def _with_plain_default(spec: FeatureSpec) -> FeatureSpec:
    """Make specs comparable, which an array would not be."""
    if not isinstance(spec.default, np.ndarray):
        return spec
    return spec._replace(default=(spec.default.shape, spec.default.tolist()))


class Schema(Mapping[str, FeatureSpec]):
    """Checked features by key. A plain dict of FeatureSpecs does wherever a schema is asked for.

    Args:
        record_type: "Example" becomes "SequenceExample" if a feature is in steps. With
            "TensorProto" or "other", the whole record is the only feature: a tensor, or a string.
        complete: Whether a feature that the schema lacks is an error, rather than left out when
            reading and stored by its value when writing.
    """

    def __init__(
        self,
        features: Mapping[str, FeatureSpec],
        *,
        record_type: RecordType = "Example",
        complete: bool = False,
    ) -> None:
        for key, spec in features.items():
            if not isinstance(spec, FeatureSpec):
                raise TypeError(f"feature {key!r}: expected a tenwire.FeatureSpec, not {spec!r}")
        self._adopt(_core.Schema(dict(features), record_type, bool(complete), False))

    def _adopt(self, native: _core.Schema) -> None:
        self._native = native
        self._features = {key: FeatureSpec(*spec) for key, spec in native.features().items()}

    @classmethod
    def infer(
        cls,
        paths: Paths,
        *,
        keys: Iterable[str] | None = None,
        records: int | None = None,
        allow_missing_shards: bool = False,
    ) -> Schema:
        """Infer it from the start of every file, by default 10,000 records or 256 MiB in all.

        It is complete, unless `keys` selects some features.
        """
        files = find_files(paths, allow_missing_shards)
        return wrap(_core.infer_schema(files, records, to_keys(keys), None, None))

    @classmethod
    def raw(cls) -> Schema:
        """The schema of records that are not parsed: one string, under the key "record"."""
        return cls({"record": FeatureSpec.fixed("string")}, record_type="other")

    @property
    def record_type(self) -> RecordType:
        """What each record is."""
        return self._native.record_type()

    @property
    def complete(self) -> bool:
        """Whether a feature that the schema lacks is an error."""
        return self._native.complete()

    @property
    def inferred(self) -> bool:
        """Whether it was inferred from a sample, or selected from a schema that was.

        The error for a record that does not fit then says so, and prints a FeatureSpec that fits.
        """
        return self._native.inferred()

    def select(self, keys: Iterable[str]) -> Schema:
        """Return the schema of just these features, which leaves all others out."""
        features = {key: self[key] for key in to_keys(keys) or ()}
        return _restore(features, self.record_type, False, self.inferred)

    def __getitem__(self, key: str) -> FeatureSpec:
        return self._features[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._features)

    def __len__(self) -> int:
        return len(self._features)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Schema):
            return NotImplemented
        return self._comparable() == other._comparable()

    def _comparable(self) -> object:
        features = {key: _with_plain_default(spec) for key, spec in self.items()}
        return features, self.record_type, self.complete

    def __reduce__(self) -> tuple[object, ...]:
        return _restore, (self._features, self.record_type, self.complete, self.inferred)

    def __repr__(self) -> str:
        options = f"record_type={self.record_type!r}, complete={self.complete}"
        return f"Schema({self._features!r}, {options})"


type SchemaLike = Mapping[str, FeatureSpec]


def _restore(
    features: SchemaLike, record_type: RecordType, complete: bool, inferred: bool = False
) -> Schema:
    return wrap(_core.Schema(dict(features), record_type, complete, inferred))


def to_keys(keys: Iterable[str] | None) -> list[str] | None:
    """Return a list of keys. A single str is one key, not its letters."""
    return None if keys is None else [keys] if isinstance(keys, str) else list(keys)


def wrap(native: _core.Schema) -> Schema:
    """Return the Schema for one that the native module made."""
    schema = Schema.__new__(Schema)
    schema._adopt(native)
    return schema


def to_schema(schema: SchemaLike) -> Schema:
    """Return it as a Schema."""
    return schema if isinstance(schema, Schema) else Schema(schema)


def native_of(schema: SchemaLike) -> _core.Schema:
    """Return it as the native module takes it."""
    return to_schema(schema)._native


def native_or_none(schema: SchemaLike | None) -> _core.Schema | None:
    """Likewise for an argument that may be left out."""
    return None if schema is None else native_of(schema)
