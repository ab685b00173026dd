"""Finding the header among a table's first rows, and the wanted columns in it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from amda_core.errors import AmdaError
from amda_core.tables.cells import NUMBER, plain_name

ROWS_SEARCHED = 50
NAMES_SHOWN = 30


@dataclass(frozen=True)
class Header:
    position: int  # among the rows searched
    names: list[str]
    wanted_found: int

    @property
    def likelihood(self) -> tuple[int, int, int]:
        """Most of the wanted names, then most words, then highest up."""
        words = sum(1 for name in self.names if name and not NUMBER.fullmatch(name))
        return self.wanted_found, words, -self.position


def find_header(rows: Iterable[Sequence[str]], wanted: Sequence[str]) -> Header:
    plain_wanted = set(map(plain_name, wanted))
    candidates = [
        Header(position, _trimmed(row), len(plain_wanted.intersection(map(plain_name, row))))
        for position, row in enumerate(rows)
    ]
    return max(candidates, key=lambda header: header.likelihood, default=Header(0, [], 0))


def locate_column(name: str, header: Sequence[str], file: Path, *, first: bool) -> int | None:
    """The position of a column: spelt exactly so if there is one, else spelt much like it."""
    positions = [at for at, other in enumerate(header) if other == name] or [
        at for at, other in enumerate(header) if plain_name(other) == plain_name(name)
    ]
    if len(positions) > 1 and not first:
        numbers = " and ".join(str(at + 1) for at in positions)
        raise AmdaError(f"{file}: columns {numbers} are all called {name!r}. Rename all but one.")
    return positions[0] if positions else None


def missing_columns_error(absent: Sequence[str], header: Sequence[str], file: Path) -> AmdaError:
    present = [repr(name[:40]) for name in header if name]
    shown = ", ".join(present[:NAMES_SHOWN]) + (", ..." if len(present) > NAMES_SHOWN else "")
    return AmdaError(
        f"{file} has no column {' or '.join(map(repr, absent))}. Its header row has {shown}. "
        "Correct the name in the recipe or in the file."
    )


def _trimmed(row: Sequence[str]) -> list[str]:
    names = [cell.strip() for cell in row]
    while names and not names[-1]:
        names.pop()
    return names
