"""The report on a dataset."""

from itertools import product

from amda.reports import dataset_charts as charts
from amda.reports import summary_tables as tables
from amda.reports.blocks import Block, Part, Photos, Section, Shelf, cards
from amda.reports.table import Cell, Table
from amda_builder.statistics.audit import Audit
from amda_builder.statistics.correlations import correlations
from amda_builder.statistics.files import reasons
from amda_core.manifest import RELEASE_PREFIX
from feature_extractors.groups import GROUPS

COPY_GROUPS_SHOWN = 12
COPIES_SHOWN = 6  # of one group
FAULTS_SHOWN = 6  # of each flag
UNREADABLE_SHOWN = 50


def dataset_part(audit: Audit) -> Part:
    summary, rows = audit.summary, audit.rows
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
            Section(
                "Ratings" if audit.labels else "Scores",
                charts.ratings_by_source(rows, audit.labels + audit.scores),
                tables.labels(summary),
                tables.correlations(summary),
                charts.ratings_by_split(rows, audit.labels),
                tables.labels_by_source(summary),
            ),
            Section(
                "Copies", tables.duplicates(summary), tables.agreement(summary), _copy_groups(audit)
            ),
            Section(
                "Flags and faults",
                tables.flags(summary),
                _flagged(audit),
                tables.errors(summary),
                _unreadable(audit),
            ),
            Section("Features", *_features(audit)),
            Section(
                "Sources",
                tables.losses(summary),
                tables.left_out(summary),
                _coverage(audit),
                tables.splits(summary),
                tables.origins(summary),
                _credits(audit),
            ),
        ],
    )


def feature_columns(audit: Audit) -> dict[str, list[str]]:
    """The features that hold some value, by group."""
    rows = audit.rows
    found = {
        prefix + group: [
            column
            for name in measurement.columns
            if (column := prefix + name) in rows and rows[column].count()
        ]
        for prefix in ("", RELEASE_PREFIX)
        for group, measurement in GROUPS.items()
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
        digits=2,
    )
    return [table, *(charts.feature_distributions(audit.rows, *group) for group in groups.items())]


def _copy_groups(audit: Audit) -> Photos:
    copies, values = audit.copies, audit.labels + audit.scores
    facts = ["split", *values] if audit.labels else values
    groups = copies.groupby("group")
    gaps = (groups[values].max() - groups[values].min()).max(axis=1).astype(float)
    shelves = []
    for name in gaps.sort_values(ascending=False, kind="stable").index[:COPY_GROUPS_SHOWN]:
        members = copies[copies["group"] == name]
        best_first = members.iloc[members.index.isin(audit.lesser_copies).argsort(kind="stable")]
        shown = cards(best_first.head(COPIES_SHOWN), facts)
        shelves.append(Shelf(shown, f"{len(members):,} copies"))
    note = f"The {'highest scored' if audit.scores else 'largest'} copy stands first."
    if len(gaps) > len(shelves):
        note += f" Of {len(gaps):,} groups, these are the {len(shelves)} whose figures differ most."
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
        "Unusable photos by id",
        ["Id", "Reason"],
        list(zip(audit.rows["id"][shown.index], shown, strict=True)),
        note=f"The first {len(shown)} of {len(audit.problems):,}; `amda stats --lists` writes all."
        if len(audit.problems) > len(shown)
        else "",
        text_columns=2,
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
