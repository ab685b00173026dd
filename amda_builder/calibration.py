"""Mapping each source's labels onto the scale of one of them."""

from collections.abc import Callable, Mapping
from typing import Literal

import numpy as np
import pandas as pd

from amda_builder.sources.settings import Section
from amda_core.errors import AmdaError
from amda_core.manifest import SourceInfo
from amda_core.ranks import plcc

LEAST_ROWS = 10
LEAST_CORRELATION = 0.2

Fit = tuple[Callable[[pd.Series], np.ndarray], str]  # the mapping, and how to describe it


class CalibrationSettings(Section):
    """A recipe's `[calibration]` section."""

    method: Literal["quantiles", "shared"]
    reference: str  # the source whose labels stay as they are


class CannotFitError(Exception):
    """Why one label of one source stays as it is."""


def calibrate(
    rows: pd.DataFrame,
    labels: list[str],
    settings: CalibrationSettings,
    infos: Mapping[str, SourceInfo],
) -> pd.DataFrame:
    """Change the labels, never `raw_<label>`. No test row takes part in fitting."""
    if settings.reference not in infos:
        raise AmdaError(
            f"[calibration] names the reference {settings.reference!r}, but the sources are: "
            f"{', '.join(infos)}."
        )
    fit = _fit_quantiles if settings.method == "quantiles" else _fit_shared
    rows = rows.copy()
    known = rows.loc[rows["split"] != "test", ["source", "group", *labels]]
    reference = known[known["source"] == settings.reference]
    refusals = []
    for name, info in infos.items():
        inside = rows["source"] == name
        for label in labels if name != settings.reference else ():
            if not rows.loc[inside, label].count():
                continue
            try:
                mapping, how = fit(known[known["source"] == name], reference, label)
            except CannotFitError as reason:
                info.notes.append(f"Its {label} is not calibrated: {reason}.")
                refusals.append(f"{label} of {name}: {reason}")
            else:
                rows.loc[inside, label] = np.clip(mapping(rows.loc[inside, label]), 0, 1)
                info.calibration[label] = f"onto {settings.reference} {how}"
    if refusals and not any(info.calibration for info in infos.values()):
        raise AmdaError(
            f"Nothing can be calibrated onto {settings.reference} ({refusals[0]}). Choose another "
            "`reference` or `method`, or remove [calibration]."
        )
    return rows


def _fit_quantiles(own: pd.DataFrame, reference: pd.DataFrame, label: str) -> Fit:
    """Give each rating the reference's rating of the same rank. Equal ratings stay equal."""
    values, wanted = own[label].dropna(), np.sort(reference[label].dropna())
    if min(len(values), len(wanted)) < LEAST_ROWS:
        raise CannotFitError(f"it or the reference has under {LEAST_ROWS} ratings to fit on")
    distinct, counts = np.unique(values, return_counts=True)
    ranks = (counts.cumsum() - counts / 2) / len(values)
    targets = np.interp(ranks, (np.arange(len(wanted)) + 0.5) / len(wanted), wanted)
    return lambda scores: np.interp(scores, distinct, targets), "by quantiles"


def _fit_shared(own: pd.DataFrame, reference: pd.DataFrame, label: str) -> Fit:
    """The line that gives the shared photos the mean and deviation they have in the reference.

    Least squares would pull every rating toward the mean, since both sides are noisy.
    """
    means = [rows.groupby("group")[label].mean() for rows in (own, reference)]
    pairs = pd.concat(means, axis=1, join="inner", keys=["own", "reference"]).dropna()
    if len(pairs) < LEAST_ROWS:
        raise CannotFitError(
            f"it shares {len(pairs)} rated photos with the reference, and {LEAST_ROWS} are needed"
        )
    correlation = plcc(pairs["own"], pairs["reference"]) or 0.0
    if correlation < LEAST_CORRELATION:
        raise CannotFitError(f"the two disagree on shared photos (correlation {correlation:.2f})")
    slope = pairs["reference"].std() / pairs["own"].std()
    offset = pairs["reference"].mean() - slope * pairs["own"].mean()
    how = f"as {slope:.3f} x {offset:+.3f}, fitted on {len(pairs):,} shared photos"
    return lambda scores: slope * scores.to_numpy() + offset, how
