"""How damaged files are reported."""

import warnings
from collections.abc import Callable
from typing import NamedTuple


class DataLossError(ValueError):
    """A record file is damaged. The message names the file, the record, the byte and the cause."""


class DataLossWarning(UserWarning):
    """Damaged bytes were passed over or cut off, as was asked for."""


class SkippedRange(NamedTuple):
    """Damaged bytes that were passed over or cut off. In a compressed file, after decompression."""

    file: str
    offset: int
    size: int
    cause: str


type OnDamage = bool | Callable[[SkippedRange], object]
type Reporter = Callable[[str, int, int, str, str], None]


def ignore_skipped_range(*skipped: object) -> None:
    """A Reporter for a scan whose ranges another pass reports."""


def reporter(choice: OnDamage) -> Reporter | None:
    """Return what the native module calls with each range, or None if damage is an error."""

    def report(file: str, offset: int, size: int, cause: str, line: str) -> None:
        if callable(choice):
            choice(SkippedRange(file, offset, size, cause))
        else:
            warnings.warn(line, DataLossWarning, stacklevel=3)

    return report if callable(choice) or choice else None
