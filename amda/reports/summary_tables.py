"""The summary of a manifest as tables, which the terminal and the report both show."""

from typing import Any

from amda.reports.table import Cell, Table
from amda_core.manifest import SPLITS

Summary = dict[str, Any]


def labels(summary: Summary) -> Table:
    return Table(
        "labels",
        "Mean and deviation",
        ["Label", "Rated", "Mean", "Deviation", "Source-only SROCC"],
        [
            [label, *(figures[key] for key in ("n", "mean", "std", "source_only_srocc"))]
            for label, figures in summary["labels"].items()
        ],
        note="Source-only SROCC is what answering with each source's training mean gets on the "
        "test split, without a look at any photo.",
    )


def labels_by_source(summary: Summary) -> Table:
    def line(source: str, split: str, rows: int, labels: dict[str, Any]) -> list[Cell]:
        cells = (labels.get(label) for label in summary["labels"])
        figures = (cell and cell["by_split"].get(split, cell) for cell in cells)
        return [source, split, rows, *map(_mean_and_deviation, figures)]

    parts = list(summary["sources"].items())
    if len(parts) > 1:
        parts.append(("all sources", summary))
    return Table(
        "labels-by-source",
        "Mean ± deviation by source and split",
        ["Source", "Split", "Rows", *summary["labels"]],
        [
            line(source, split, rows, part["labels"])
            for source, part in parts
            for split, rows in ({"all": part["rows"]} | part["splits"]).items()
            if rows and summary["labels"]
        ],
        text_columns=2,
    )


def splits(summary: Summary) -> Table:
    return Table(
        "splits",
        "Rows by source and split",
        ["Source", "Rows", *SPLITS],
        [
            [source, part["rows"], *part["splits"].values()]
            for source, part in summary["sources"].items()
        ],
        note=f"Hash of the test ids: {summary['test_ids']}.",
    )


def correlations(summary: Summary) -> Table:
    return Table(
        "label-correlations",
        "Correlations between labels",
        ["Label", "With", "Photos", "SROCC", "Within source"],
        [
            [*pair["labels"], pair["n"], pair["srocc"], pair["within_source_srocc"]]
            for pair in summary["correlations"]
        ],
        text_columns=2,
        shaded=True,
    )


def agreement(summary: Summary) -> Table:
    return Table(
        "agreement",
        "How two sources rate the photos that they share",
        ["First", "Second", "Label", "Photos", "SROCC", "First minus second"],
        [
            [*pair["sources"], pair["label"], pair["n"], pair["srocc"], pair["mean_difference"]]
            for pair in summary["agreement"]
        ],
        text_columns=3,
    )


def duplicates(summary: Summary) -> Table:
    counts = summary["duplicates"]
    return Table(
        "duplicates",
        "Groups of copies",
        ["Photos with a copy", "Groups", "In another source", "In another split"],
        [[counts[key] for key in ("rows", "groups", "in_another_source", "in_another_split")]],
        text_columns=0,
    )


def flags(summary: Summary) -> Table:
    return Table(
        "flags",
        "Quality flags",
        ["Flag", "Rule", "Flagged", "Measured"],
        [
            [name, flag["rule"], flag["n"], flag["measured"]]
            for name, flag in summary["flags"].items()
            if flag["measured"]
        ],
        note="`amda stats --threshold FLAG=VALUE` changes a rule without reading the photos again.",
        text_columns=2,
    )


def errors(summary: Summary) -> Table:
    rows = [[reason, count] for reason, count in summary["errors"].items()]
    return Table("unreadable", "Photos that cannot be used", ["Reason", "Rows"], rows)


def origins(summary: Summary) -> Table:
    return Table(
        "label-origins",
        "What fed each label",
        ["Source", "Label", "Read from"],
        [
            [
                source,
                label,
                ", calibrated ".join(filter(None, (origin, part["calibration"].get(label)))),
            ]
            for source, part in summary["sources"].items()
            for label, origin in part["label_origins"].items()
            if label in part["labels"]
        ],
        text_columns=3,
    )


def losses(summary: Summary) -> Table:
    return Table(
        "rows-lost",
        "From source to manifest",
        ["Source", "Read", "Left out", "Kept", "Of those, unusable"],
        [
            [
                source,
                part["rows_read"],
                sum(part["left_out"].values()),
                part["rows"],
                part["unusable"],
            ]
            for source, part in summary["sources"].items()
        ],
        note=" ".join(
            f"The rows of {source} are averaged from {part['votes_read']:,} votes."
            for source, part in summary["sources"].items()
            if part["votes_read"]
        ),
    )


def left_out(summary: Summary) -> Table:
    return Table(
        "rows-left-out",
        "Why rows were left out",
        ["Source", "Reason", "Rows"],
        [
            [source, reason, rows]
            for source, part in summary["sources"].items()
            for reason, rows in part["left_out"].items()
        ],
        text_columns=2,
    )


def all_tables(summary: Summary) -> list[Table]:
    """Those that have something to show."""
    makers = (splits, labels, labels_by_source, correlations, origins)
    makers_of_faults = (duplicates, agreement, flags, errors)
    return [table for make in (*makers, *makers_of_faults) if (table := make(summary)).rows]


def _mean_and_deviation(figures: dict[str, Any] | None) -> str | None:
    if not figures or not figures["n"]:
        return None
    deviation = "" if figures["std"] is None else f" ± {figures['std']:.4f}"
    return f"{figures['mean']:.4f}{deviation}"
