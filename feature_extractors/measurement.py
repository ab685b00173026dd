"""What the runner can be asked to measure."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from feature_extractors.images.photo import Photo


class Measurement(ABC):
    """Some columns computed from one photo, cached by its content, `name` and `version`.

    Instances travel to worker processes, so they hold settings only. Anything heavy, such as an
    inference session, is made on first use by a cached function of the module. Every worker
    imports that module, so it should import no pandas.

    An `AmdaError` or anything raised by `finish` stops the run. Anything else raised by `measure`
    becomes that photo's `error`.
    """

    name: str
    version: str  # changes whenever the values would
    columns: Mapping[str, str]  # name -> "float64", "int64", "string", "binary" or "vector"
    batch_size = 1  # how many photos `finish` likes to get at once
    # For a GPU: `finish` runs in the calling process, a batch at a time, while the workers decode.
    finishes_centrally = False

    @abstractmethod
    def measure(self, photo: Photo) -> Any:
        """Do the work that needs the decoded photo. The result goes to `finish`."""

    def finish(self, measured: Sequence[Any]) -> Sequence[Mapping[str, Any]]:
        """Turn a batch of `measure`'s results into rows. Networks run here; others need not."""
        return measured

    @property
    def key(self) -> str:
        return f"{self.name}@{self.version}"
