"""From an ablation's predictions to the paper's tables, with intervals."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import scipy.stats

from amda_core.ranks import LEAST_PAIRS
from amda_model import bootstrap
from amda_model.metrics import Agreement

METRICS = {"mse": "MSE", "srocc": "SROCC", "accuracy": "Accuracy", "within_one": "Within one"}
TITLES = {
    "table_5": "Table 5: feature fusion",
    "table_6": "Table 6: the soft loss",
    "table_7": "Table 7: the soft loss's weight",
}
HEADER = ("Label", "Variant", *METRICS.values(), "SROCC gain")
LEGEND = (
    "Means over the seeds, ± their 95% interval. The gain is over the first variant of its label; "
    "its 95% interval is from resampling the test photos."
)
PAPERS_WEIGHT = 0.1

Row = dict[str, Any]


def tabulate(predictions: pd.DataFrame) -> dict[str, list[Row]]:
    """A table is empty where the manifest has no label for it."""
    tables: dict[str, list[Row]] = {name: [] for name in TITLES}
    for label, rows in predictions.groupby("label", sort=False):
        if rows["id"].nunique() < LEAST_PAIRS:
            continue
        if label == "overall":
            runs = {f"weight {weight:g}": run for weight, run in rows.groupby("soft_weight")}
            tables["table_7"] = list(_compared(runs))
            pair = {"baseline": runs["weight 0"], "soft loss": runs[f"weight {PAPERS_WEIGHT:g}"]}
            tables["table_6"] = list(_compared(pair))
        else:
            pair = {"baseline": rows[~rows["fusion"]], "fusion": rows[rows["fusion"]]}
            tables["table_5"] += _compared(pair)
    return tables


def cells(row: Row) -> list[str]:
    """A row as text, under `HEADER`."""
    figures = []
    for metric in METRICS:
        places = 5 if metric == "mse" else 4
        text = "-" if row[metric] is None else f"{row[metric]:.{places}f}"
        if interval := row[f"{metric}_interval"]:
            text += f" ± {interval[1] - row[metric]:.{places}f}"
        figures.append(text)
    gain = "" if row["srocc_gain"] is None else f"{row['srocc_gain']:+.4f}"
    if interval := row["srocc_gain_interval"]:
        gain += " ({:+.4f} to {:+.4f})".format(*interval)
    return [row["label"], row["variant"], *figures, gain]


def markdown(result: dict[str, Any]) -> str:
    lines = [caption(result)]
    for name, title in TITLES.items():
        if result[name]:
            table = [HEADER, ["---"] * len(HEADER), *map(cells, result[name])]
            lines += ["", f"### {title}", ""]
            lines += ["| " + " | ".join(map(_escaped, row)) + " |" for row in table]
    return "\n".join(lines) + "\n"


def caption(result: dict[str, Any]) -> str:
    synthetic = " The ratings are synthetic." if result["synthetic"] else ""
    return f"Test photos: {result['test_photos']:,}. Seeds: {result['seeds']}.{synthetic} {LEGEND}"


def _escaped(text: str) -> str:
    return "".join(f"\\{letter}" if letter in "\\|<[*`" else letter for letter in text)


def _compared(runs: dict[str, pd.DataFrame]) -> Iterator[Row]:
    """A row for each variant of one label. The first is the baseline."""
    baseline: list[Agreement] = []
    for variant, run in runs.items():
        by_seed = [rows for _, rows in run.groupby("seed")]
        agreements = [Agreement(rows["rated"], rows["predicted"]) for rows in by_seed]
        row = {"label": run["label"].iloc[0], "variant": variant, "n": len(by_seed[0])}
        values = pd.DataFrame(agreement(np.ones((1, row["n"]))) for agreement in agreements)
        for metric in METRICS:
            row[metric], row[f"{metric}_interval"] = _over_seeds(np.concatenate(values[metric]))
        gain, interval = (
            _gain(agreements, baseline, by_seed[0]["group"]) if baseline else (None, None)
        )
        yield row | {"srocc_gain": gain, "srocc_gain_interval": interval}
        baseline = baseline or agreements


def _over_seeds(values: np.ndarray) -> tuple[float | None, list[float] | None]:
    mean = float(values.mean())
    if np.isnan(mean):
        return None, None
    if len(values) == 1:
        return mean, None
    half = float(scipy.stats.t.ppf(0.975, len(values) - 1) * scipy.stats.sem(values))
    return mean, [mean - half, mean + half]


def _gain(
    variant: list[Agreement], baseline: list[Agreement], groups: pd.Series
) -> tuple[float | None, list[float] | None]:
    def gain(weights: np.ndarray) -> dict[str, np.ndarray]:
        pairs = zip(variant, baseline, strict=True)
        return {"gain": np.mean([a(weights)["srocc"] - b(weights)["srocc"] for a, b in pairs], 0)}

    (value,) = gain(np.ones((1, len(groups))))["gain"]
    return None if np.isnan(value) else float(value), bootstrap.intervals(gain, groups)["gain"]
