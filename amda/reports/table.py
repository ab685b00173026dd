"""A table, and how it is written for a page, a README or a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

Cell = str | int | float | None

LATEX_SIGNS = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    # After a line's closing \\, a bare [ or * would be read as that command's option.
    | {sign: f"{{{sign}}}" for sign in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
    }
)


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    text_columns: int = 1  # how many columns on the left hold words and not figures
    digits: int = 4
    shaded: bool = False  # its floats are correlations, which a page colours by strength

    def markdown(self) -> str:
        header, *rows = (
            [re.sub(r"[\\`*\[\]<>|&~$!]|\b_|_\b", r"\\\g<0>", text) for text in line]
            for line in self._lines()
        )
        rule = self._by_column(":--", "--:")
        return "".join(f"| {' | '.join(line)} |\n" for line in (header, rule, *rows))

    def latex(self) -> str:
        """A `tabular` for the package booktabs."""
        header, *rows = (
            " & ".join(text.translate(LATEX_SIGNS) for text in line) + r" \\"
            for line in self._lines()
        )
        opening = f"\\begin{{tabular}}{{{''.join(self._by_column('l', 'r'))}}}"
        lines = [opening, r"\toprule", header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"]
        return "\n".join(lines) + "\n"

    def _lines(self) -> list[list[str]]:
        return [
            [one_line(cell_text(cell, self.digits)) for cell in line]
            for line in (self.header, *self.rows)
        ]

    def _by_column(self, text: str, figures: str) -> list[str]:
        return [text] * self.text_columns + [figures] * (len(self.header) - self.text_columns)


def cell_text(cell: Cell, digits: int = 4) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, float):
        return f"{cell:z.{digits}f}"
    return f"{cell:,}" if isinstance(cell, int) else cell


def one_line(text: str) -> str:
    """Users' names may hold line breaks and control characters, which XML and LaTeX cannot."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
