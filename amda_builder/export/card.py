"""The dataset card: what an export holds, who made its sources, and on what terms."""

import re
from collections.abc import Iterable

import pandas as pd

from amda_builder.export.selection import by_split
from amda_core.folds import hash_of_ids
from amda_core.manifest import ManifestInfo

HUB_SPLITS = {"train": "train", "valid": "validation", "test": "test"}
NO_TERMS = "Not recorded: ask the source's owners before you share this."


def dataset_card(rows: pd.DataFrame, info: ManifestInfo, usage: str, data_files: str | None) -> str:
    """Markdown. `data_files` is the pattern by which the Hugging Face hub finds a split's files."""
    splits = dict(by_split(rows))
    in_export = rows["source"].value_counts()
    sources = [source for source in info.sources if source.name in in_export]
    sections = [
        _front_matter(splits, data_files),
        "# An image-aesthetics dataset",
        f"{len(rows):,} rows, built and exported with amda. Load it with `{usage}`.",
        "**Some of these ratings are synthetic**: a program made them." * info.synthetic,
        "Labels run from 0 to 1. Rows with the same `group` are copies of one photograph.",
        "Each attribute is the mean of its own rating and `overall`." * info.averaged,
        "## Splits",
        _table(
            ["Split", "Rows", "Hash of the ids"],
            ([name, f"{len(part):,}", hash_of_ids(part["id"])] for name, part in splits.items()),
        ),
        "**Official splits were kept, and some copies span them.**"
        * bool(info.splits.get("leaks")),
        "## Sources, credit and terms",
        "Each source's terms still apply to its images and ratings.",
        _table(
            ["Source", "Rows", "Credit", "Terms"],
            (
                [each.name, f"{in_export[each.name]:,}", each.credit, each.terms or NO_TERMS]
                for each in sources
            ),
        ),
        "## Where the labels come from",
        _table(
            ["Source", "Label", "From", "Calibration"],
            (
                [each.name, label, origin, each.calibration.get(label, "none")]
                for each in sources
                for label, origin in each.label_origins.items()
            ),
        ),
    ]
    return "\n\n".join(filter(None, sections)) + "\n"


def _front_matter(splits: Iterable[str], data_files: str | None) -> str:
    lines = ["---", "license: other", "tags:", "- image", "- aesthetics"]
    if data_files:
        lines += ["configs:", "- config_name: default", "  data_files:"]
        for split in splits:
            lines += [
                f"  - split: {HUB_SPLITS[split]}",
                f"    path: {data_files.format(split=split)}",
            ]
    return "\n".join([*lines, "---"])


def _table(header: list[str], rows: Iterable[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([*map(_as_text, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _as_text(cell: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&]|\b_|_\b", r"\\\g<0>", " ".join(cell.split()))
