"""The report on a dataset."""

from itertools import product

import pandas as pd

from amda.reports import dataset_charts as charts
from amda.reports import summary_tables as tables
from amda.reports.blocks import Block, Part, Photos, Section, Shelf, cards
from amda.reports.table import Cell, Table
from amda_builder.statistics.audit import Audit
from amda_builder.statistics.correlations import correlations
from amda_builder.statistics.files import reasons

FEATURE_GROUPS = ("light", "color", "composition", "quality")
COPY_GROUPS_SHOWN = 12
COPIES_SHOWN = 6  # of one group
FAULTS_SHOWN = 6  # of each flag
UNREADABLE_SHOWN = 50


def dataset_part(audit: Audit) -> Part:
    summary, rows = audit.summary, audit.rows
    ratings = [
        charts.ratings_by_source(rows, audit.labels + audit.scores),
        tables.labels(summary),
        charts.ratings_by_split(rows, audit.labels),
        tables.labels_by_source(summary),
        tables.correlations(summary),
    ]
    copies = [tables.duplicates(summary), tables.agreement(summary), _copy_groups(audit)]
    faults = [tables.flags(summary), _flagged(audit), tables.errors(summary), _unreadable(audit)]
    sources = [_losses(audit), _coverage(audit), tables.splits(summary), tables.origins(summary)]
    return Part(
        "Dataset",
        headline={
            "photos": f"{summary['rows']:,}",
            "sources" if len(audit.sources) != 1 else "source": f"{len(audit.sources):,}",
            "with a copy": f"{summary['duplicates']['rows']:,}",
            "flagged": f"{summary['flagged']:,}" if audit.excess.count().any() else "-",
            "unusable": f"{len(audit.problems):,}",
        },
        findings=summary["findings"],
        sections=[
            Section("Ratings" if audit.labels else "Scores", ratings),
            Section("Copies", copies),
            Section("Flagged and unreadable", faults),
            Section("Features", _features(audit)),
            Section("Sources", [*sources, _credits(audit)]),
        ],
    )


def feature_columns(audit: Audit) -> dict[str, list[str]]:
    """The features that hold some value, by group."""
    numbers = audit.rows.select_dtypes("number").columns.difference(audit.labels, sort=False)
    found = {
        group: [
            name for name in numbers if name.startswith(f"{group}_") and audit.rows[name].count()
        ]
        for group in (*FEATURE_GROUPS, *(f"release_{group}" for group in FEATURE_GROUPS))
    }
    return {group: columns for group, columns in found.items() if columns}


def _features(audit: Audit) -> list[Block]:
    groups = feature_columns(audit)
    features = [column for columns in groups.values() for column in columns]
    targets = audit.labels or audit.scores
    figures = correlations(audit.rows, list(product(features, targets)))
    kinds = {"srocc": "pooled", "within_source_srocc": "within"}
    if len(audit.sources) == 1:
        kinds = {"srocc": ""}
    table = Table(
        "feature-correlations",
        "SROCC of each feature with each label",
        [
            "Feature",
            *(f"{target} {kind}".strip() for target, kind in product(targets, kinds.values())),
        ],
        [
            [feature, *(figures[feature, target][key] for target, key in product(targets, kinds))]
            for feature in features
            if targets
        ],
        note="A feature that follows a label pooled, but not within source, only tells the "
        "sources apart." * (len(kinds) > 1),
        shaded=True,
    )
    return [table, *(charts.feature_distributions(audit.rows, *group) for group in groups.items())]


def _copy_groups(audit: Audit) -> Photos:
    copies, values = audit.copies, audit.labels + audit.scores
    groups = copies.groupby("group")
    gaps = (groups[values].max() - groups[values].min()).max(axis=1).astype(float)
    shelves = []
    for name in gaps.sort_values(ascending=False, kind="stable").index[:COPY_GROUPS_SHOWN]:
        members = copies[copies["group"] == name]
        best_first = members.iloc[members.index.isin(audit.lesser_copies).argsort(kind="stable")]
        shown = cards(best_first.head(COPIES_SHOWN), ["split", *values])
        shelves.append(Shelf(shown, f"{len(members):,} copies"))
    which = f"The {len(shelves)} of {len(gaps):,} groups whose ratings differ most. "
    best = "highest scored" if audit.scores else "largest"
    note = f"{which if len(gaps) > len(shelves) else ''}The {best} copy stands first."
    return Photos("Copies side by side", shelves, note)


def _flagged(audit: Audit) -> Photos:
    shelves = []
    for flag in audit.flags:
        excess = audit.excess[flag.name]
        raised = excess[excess > 0]
        worst = audit.rows.loc[raised.nlargest(FAULTS_SHOWN).index]
        share = f"{len(worst)} worst of " if len(raised) > len(worst) else ""
        shelves.append(Shelf(cards(worst), f"{flag.name}: {share}{len(raised):,}"))
    return Photos("Flagged photos", shelves)


def _unreadable(audit: Audit) -> Table:
    shown = reasons(audit.problems.head(UNREADABLE_SHOWN))
    return Table(
        "unreadable-photos",
        "Which they are",
        ["Id", "Reason"],
        list(zip(audit.rows["id"][shown.index], shown, strict=True)),
        note=f"The first {len(shown)} of {len(audit.problems):,}; `amda stats --lists` writes all."
        if len(audit.problems) > len(shown)
        else "",
        text_columns=2,
    )


def _losses(audit: Audit) -> Table:
    sources = audit.info.sources
    causes = list(dict.fromkeys(cause for source in sources for cause in source.left_out))
    owners = {name: info.name for name in audit.sources if (info := audit.source_info(name))}
    unusable = pd.Series(audit.rows["source"][audit.problems.index].map(owners)).value_counts()
    return Table(
        "rows-lost",
        "From source to manifest",
        [
            "Source",
            "Read",
            *(f"Left out: {cause}" for cause in causes),
            "Kept",
            "Of those, unusable",
        ],
        [
            [
                source.name,
                source.rows_read,
                *(source.left_out.get(cause) for cause in causes),
                source.rows_kept,
                int(unusable.get(source.name, 0)),
            ]
            for source in sources
        ],
    )


def _coverage(audit: Audit) -> Table:
    return Table(
        "coverage",
        "How much of the release was found in the raw downloads",
        ["Source", "Split", "Rows", "With raw ratings", "With an image"],
        [
            [source.name, split, found.rows, found.with_ratings, found.with_image]
            for source in audit.info.sources
            for split, found in source.coverage.items()
        ],
        text_columns=2,
    )


def _credits(audit: Audit) -> Table:
    rows: list[list[Cell]] = [
        [source.name, source.kind, source.credit or None, source.terms or "not stated"]
        for source in audit.info.sources
    ]
    header = ["Source", "Kind", "Credit", "Terms"]
    return Table("credits", "Credit and terms", header, rows, text_columns=4)
