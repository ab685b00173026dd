"""Where a run computes and finds its backbone. None of this changes what it should learn."""

from dataclasses import dataclass

from amda_core.files import StrPath


@dataclass(frozen=True)
class Resources:
    device: str = "auto"
    jobs: int | None = None
    backbone_weights: StrPath | None = None  # a folder, in place of the hub
