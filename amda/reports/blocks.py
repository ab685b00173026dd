"""What a report is made of."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from amda.reports.plotting import Chart
from amda.reports.table import Table, cell_text
from amda_builder.statistics.findings import Finding


@dataclass(frozen=True)
class Card:
    """A photo and a few words or figures about it."""

    id: str
    path: str | None
    facts: Sequence[tuple[str, str]]

    @property
    def shown(self) -> dict[str, object]:
        """What goes into the page, which the path must not."""
        return {"id": self.id, "facts": self.facts}


@dataclass(frozen=True)
class Shelf:
    cards: Sequence[Card]
    title: str = ""


@dataclass(frozen=True)
class Photos:
    title: str
    shelves: Sequence[Shelf]
    note: str = ""


Block = Table | Chart | Photos


class Section:
    def __init__(self, title: str, *blocks: Block | None) -> None:
        self.title = title
        self.anchor = title.lower().replace(" ", "-")
        self.blocks = [block for block in blocks if block is not None and not _is_empty(block)]


@dataclass
class Part:
    """The report on a dataset, or that on its models."""

    title: str
    headline: dict[str, str]  # a few figures, by what they are
    findings: list[Finding]
    sections: list[Section]

    def __post_init__(self) -> None:
        self.sections = [section for section in self.sections if section.blocks]


def cards(rows: pd.DataFrame, columns: Sequence[str] | Mapping[str, str] = ()) -> list[Card]:
    """A card for each row, showing these columns, under other names if they come as a mapping."""
    names = columns if isinstance(columns, Mapping) else {column: column for column in columns}
    return [
        Card(
            row["id"],
            None if pd.isna(row["path"]) else row["path"],
            [
                (name, cell_text(row[column], digits=2))
                for column, name in names.items()
                if pd.notna(row[column])
            ],
        )
        for row in rows.filter(["id", "path", *names]).to_dict("records")
    ]


def _is_empty(block: Block) -> bool:
    if isinstance(block, Photos):
        return not any(shelf.cards for shelf in block.shelves)
    return isinstance(block, Table) and not block.rows
