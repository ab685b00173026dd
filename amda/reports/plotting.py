"""The look of every figure, and its way to SVG and PNG."""

import io
import math
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle

import matplotlib.style
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amda.reports.table import one_line

INK, MUTED, FAINT = "#1d2430", "#66707f", "#e3e6eb"
# Okabe and Ito's colours, which stay apart for most colour-blind readers, and two more.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#7a5cc0", "#8c6d31")
OTHER, OTHER_COLOUR = "other sources", "#aab1bc"
WIDTH = 10.75  # inches
LONGEST_NAME = 32
STYLE = {
    "font.sans-serif": ["Arial", "Liberation Sans", "Helvetica", "DejaVu Sans"],
    "font.size": 9,
    "text.color": INK,
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.labelcolor": MUTED,
    "axes.edgecolor": OTHER_COLOUR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": OTHER_COLOUR,
    "ytick.color": OTHER_COLOUR,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "grid.color": FAINT,
    "legend.frameon": False,
    "figure.constrained_layout.wspace": 0.05,
    "figure.constrained_layout.hspace": 0.06,
    "savefig.dpi": 200,
    "svg.fonttype": "none",  # text stays text, in any script that the reader has a font for
}


@dataclass(frozen=True)
class Chart:
    name: str  # of its files
    title: str
    draw: Callable[[Figure], None]
    note: str = ""

    @cached_property
    def svg(self) -> str:
        """Without an XML prologue, so that it can stand in a page as well as in a file."""
        text = io.StringIO()
        with self._figure() as figure:
            figure.savefig(
                text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
            )
        return "<svg" + text.getvalue().partition("<svg")[2]

    def png(self) -> bytes:
        file = io.BytesIO()
        with self._figure() as figure:
            figure.savefig(file, format="png")
        return file.getvalue()

    @contextmanager
    def _figure(self) -> Iterator[Figure]:
        # The salt keeps the ids of a page's figures apart, and the same from run to run.
        style = STYLE | {"svg.hashsalt": self.name}
        with matplotlib.style.context(style, after_reset=True), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = Figure(layout="constrained")
            self.draw(figure)
            yield figure


def panels(figure: Figure, titles: Sequence[str], height: float, across: int = 4) -> list[Axes]:
    """A grid with a titled panel for each title. A panel keeps its size however few there are."""
    columns, rows = min(across, len(titles)), math.ceil(len(titles) / across)
    figure.set_size_inches(WIDTH * max(columns / across, 0.5), height * rows + 0.3)
    grid = [figure.add_subplot(rows, columns, place + 1) for place in range(len(titles))]
    for axes, title in zip(grid, titles, strict=True):
        axes.set_title(short(title), y=1)  # A given height saves measuring for one.
    return grid


def legend(figure: Figure, entries: Mapping[str, Line2D]) -> None:
    names = [short(name) for name in entries]
    columns = int(figure.get_figwidth() / (0.5 + 0.065 * max(map(len, names))))
    box = figure.legend(
        entries.values(),
        ["."] * len(names),
        loc="outside lower center",
        ncols=columns,
        handletextpad=0.3,
        columnspacing=1.2,
    )
    # Set afterwards, because Matplotlib leaves out names that start with an underscore.
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(name)


def colour_legend(figure: Figure, colours: Mapping[str, str]) -> None:
    if len(colours) > 1:
        legend(figure, {name: mark("s", colour) for name, colour in colours.items()})


def mark(marker: str, colour: str, *, hollow: bool = False) -> Line2D:
    face = "white" if hollow else colour
    return Line2D([], [], linestyle="", marker=marker, color=colour, markerfacecolor=face)


def colours_of(names: Sequence[str]) -> dict[str, str]:
    return dict(zip(names, cycle(PALETTE)))


def source_colours(sources: pd.Series) -> tuple[pd.Series, dict[str, str]]:
    """The sources with the smallest merged, if there are too few colours, and a colour for each."""
    sizes = sources.value_counts()
    largest = sorted(sizes.index[sizes > 0][: len(PALETTE)])
    merged = sources.astype(object).where(sources.isin(largest), OTHER)
    others = {OTHER: OTHER_COLOUR} if (sizes > 0).sum() > len(PALETTE) else {}
    return merged, colours_of(largest) | others


def short(name: str) -> str:
    name = one_line(name)
    return name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
