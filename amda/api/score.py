from collections.abc import Iterable

import pandas as pd

from amda_core.files import StrPath
from amda_model.scorer import Scorer
from feature_extractors.bulk.inputs import Inputs
from feature_extractors.bulk.run import run_bulk
from feature_extractors.groups import named_groups
from feature_extractors.images.loader import MAX_PIXELS
from feature_extractors.runner.job import TIMEOUT


def score(
    model: StrPath,
    inputs: Inputs,
    *,
    out: StrPath | None = None,
    groups: str | Iterable[str] = (),
    scale: str | None = None,
    device: str = "auto",
    backbone_weights: StrPath | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    part: str | tuple[int, int] | None = None,
    max_pixels: int = MAX_PIXELS,
    timeout: float = TIMEOUT,
) -> pd.DataFrame:
    """Score photos in bulk. The arguments that are not listed here are those of `features`.

    Args:
        model: A model folder, or "zero-shot".
        groups: Feature groups to add to the table, from the same decode.
        scale: A training source, to score on its scale instead of the mean of them all.
        device: "auto", "cpu" or "gpu".
        backbone_weights: For "zero-shot", a folder with SigLIP2's weights instead of the hub.

    Returns:
        A row per photo: `path`, `error`, `sha256`, a 0-1 score per label, and its interval in
        `<label>_low` and `<label>_high` where the model has one. A manifest keeps its columns, so
        there the scores are `predicted_<label>`. If `out` is a folder, a row per file in it.
    """
    features = named_groups(groups)
    scorer = Scorer(model, device, scale=scale, backbone_weights=backbone_weights)
    return run_bulk(
        inputs,
        [scorer.measurement(remote=scheduler is not None), *features],
        out=out,
        jobs=jobs,
        scheduler=scheduler,
        part=part,
        max_pixels=max_pixels,
        timeout=timeout,
        task="Scoring",
        names_in_manifest={label: f"predicted_{label}" for label in scorer.labels},
    )
