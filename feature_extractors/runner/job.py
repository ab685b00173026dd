"""What passes between the runner, its workers and its cache."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from feature_extractors.images.loader import MAX_PIXELS
from feature_extractors.images.padding import Size
from feature_extractors.measurement import Measurement

TIMEOUT = 60.0

# How those errors begin that another try may not meet. A shard with one is not finished.
CRASHED, TIMED_OUT, OUT_OF_MEMORY, NOT_MEASURED, BROKEN_ARCHIVE = PASSING_FAULTS = (
    "the worker crashed",
    "timed out",
    "out of memory",
    "could not be measured",
    "the archive cannot be read",
)


@dataclass(slots=True)
class Item:
    """One image on its way to becoming a row."""

    image: Any  # whatever the loader takes
    size: int = 0  # in bytes
    original_size: Size | None = None  # before padding, where that is known
    stamp: bytes | None = None  # stands for one unchanged file, so that it need not be read again
    name: str = "An image"  # for messages
    sha256: str | None = None
    pixels: int = 0
    error: str | None = None
    warning: str | None = None
    # These are by `Measurement.key`.
    unfinished: dict[str, Any] = field(default_factory=dict)
    values: dict[str, list[Any]] = field(default_factory=dict)
    fresh: list[str] = field(default_factory=list)  # the values that are not in the cache yet

    def fail(self, reason: str) -> None:
        self.error, self.values = reason, {}


@dataclass(frozen=True)
class Job:
    """What to measure, and the limits on each photo."""

    measurements: Sequence[Measurement]
    max_pixels: int = MAX_PIXELS
    timeout: float = TIMEOUT  # seconds

    def missing(self, item: Item) -> list[Measurement]:
        return [each for each in self.measurements if each.key not in item.values]
