"""What there is to judge: the scores of a model or of a file, for the rows of one split."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.manifest import SPLITS, Manifest, check_some_usable
from amda_core.progress import log
from amda_model.card import ModelCard
from amda_model.evaluation.score_file import read_scores
from amda_model.evaluation.seen import seen_rows

ALL_ROWS = "all"
UNREADABLE = "unreadable"
SEEN = "seen by the model"
UNSCORED = "not scored"


@dataclass(frozen=True)
class Entry:
    name: str
    scores: pd.DataFrame  # a column per label and a row per photo, indexed as in the manifest
    left_out: dict[str, int]
    card: ModelCard | None = None
    on_rating_scale: bool = True


def split_rows(manifest: Manifest, split: str) -> pd.DataFrame:
    if split not in (*SPLITS, ALL_ROWS):
        raise AmdaError(f"There is no split {split!r}. Choose {', '.join(SPLITS)} or {ALL_ROWS}.")
    rows = manifest.rows if split == ALL_ROWS else manifest.rows[manifest.rows["split"] == split]
    if rows.empty:
        raise AmdaError(f"The manifest has no {split} rows. Choose another --split.")
    return rows


def model_entry(
    model: str, manifest: Manifest, split: str, *, include_seen: bool, device: str, jobs: int | None
) -> Entry:
    from amda_model.scorer import Scorer

    scorer = Scorer(model, device)
    labels = [label for label in scorer.labels if label in manifest.info.labels]
    if not labels:
        raise AmdaError(
            f"{model} scores {', '.join(scorer.labels)}, but the manifest rates "
            f"{', '.join(manifest.info.labels) or 'nothing'}. Give both the same label names."
        )
    rows = split_rows(manifest, split)
    readable = rows.index[rows["error"].isna()]
    seen = readable[:0]
    if scorer.card is not None and not include_seen:
        if split == "valid":
            log.warning("Validation rows guided the training, so figures on them flatter a model.")
        splits = ("train",) if split == "valid" else ("train", "valid")
        seen = seen_rows(Path(model), manifest.rows, readable, splits)
    unseen = rows.loc[readable.difference(seen)]
    if unseen.empty and len(seen):
        raise AmdaError(
            f"{model} has seen all {len(seen):,} usable {split} photos, or copies of them. "
            "Evaluate it on others, or pass --include-seen to measure the fit."
        )
    scored = scorer.score_manifest(Manifest(unseen, manifest.info), jobs=jobs)
    check_some_usable(unseen.assign(error=scored["error"]))
    scores = scored.loc[scored["error"].isna(), labels]
    left_out = {UNREADABLE: len(rows) - len(seen) - len(scores), SEEN: len(seen)}
    return Entry(model, scores, left_out, scorer.card)


def file_entry(
    file: Path, manifest: Manifest, split: str, scale: tuple[float, float] | None
) -> Entry:
    if not manifest.info.labels:
        raise AmdaError("The manifest has no ratings to judge scores by.")
    rows = split_rows(manifest, split)
    readable = rows.index[rows["error"].isna()]
    scores = read_scores(file, manifest.rows, manifest.info.labels).loc[readable].dropna(how="all")
    if scale is not None:
        low, high = scale
        if low >= high:
            raise AmdaError(f"--scale takes the lowest score first, not {low:g} {high:g}.")
        scores = (scores - low) / (high - low)
    # A regression may stray a little past the ends of its scale.
    on_scale = scale is not None or not ((scores - 0.5).abs() > 0.75).any(axis=None)
    if not on_scale:
        log.warning(f"{file} is not on 0-1, so only correlations are given. State its --scale.")
    left_out = {UNREADABLE: len(rows) - len(readable), UNSCORED: len(readable) - len(scores)}
    return Entry(str(file), scores, left_out, on_rating_scale=on_scale)
