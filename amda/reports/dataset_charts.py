"""The figures of the dataset report."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from amda.reports.plotting import (
    MUTED,
    Chart,
    colour_legend,
    colours_of,
    panels,
    source_colours,
)
from amda_core.manifest import SPLITS

# Centred on multiples of 0.05, where the means of a few votes pile up.
RATING_EDGES = np.linspace(-0.025, 1.025, 22)
FINE_EDGES = np.linspace(-0.005, 1.005, 102)
FEATURE_BINS = 24
MANY_ZEROS = 0.2  # as a share of the photos; their bar would dwarf all others


def ratings_by_source(rows: pd.DataFrame, labels: Sequence[str]) -> Chart | None:
    def draw(figure: Figure) -> None:
        members, colours = _members(rows)
        grid = panels(figure, labels, height=2.3)
        for axes, label in zip(grid, labels, strict=True):
            _stack(axes, rows[label], RATING_EDGES, members, colours)
            axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
            _rating_axis(axes)
        grid[0].set_ylabel("photos")
        colour_legend(figure, colours)

    return Chart("ratings-by-source", "Distribution by source", draw) if labels else None


def ratings_by_split(rows: pd.DataFrame, labels: Sequence[str]) -> Chart | None:
    def draw(figure: Figure) -> None:
        colours = colours_of(SPLITS)
        grid = panels(figure, labels, height=2)
        for axes, label in zip(grid, labels, strict=True):
            for split, colour in colours.items():
                counts = _counts(rows[label][rows["split"] == split], FINE_EDGES)
                if counts.any():
                    axes.plot(FINE_EDGES[1:], counts.cumsum() / counts.sum(), color=colour)
            axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
            axes.set_yticks([0, 0.5, 1])
            _rating_axis(axes)
        grid[0].set_ylabel("rated this or lower")
        colour_legend(figure, colours)

    return Chart("ratings-by-split", "Cumulative distribution by split", draw) if labels else None


def feature_distributions(rows: pd.DataFrame, group: str, columns: Sequence[str]) -> Chart:
    def draw(figure: Figure) -> None:
        members, colours = _members(rows)
        titles = [column.removeprefix(f"{group}_") for column in columns]
        for axes, column in zip(panels(figure, titles, 1.2), columns, strict=True):
            values, zeros = rows[column], (rows[column] == 0).sum() / rows[column].count()
            if MANY_ZEROS < zeros < 1:
                values = values.where(values != 0)
                axes.set_title(
                    f"not drawn: {zeros:.0%} at 0",
                    loc="right",
                    y=1,
                    color=MUTED,
                    size=8,
                    weight="normal",
                )
            _stack(axes, values, _edges(rows[column]), members, colours)
            axes.set_yticks([])
            axes.spines["left"].set_visible(False)
            axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        colour_legend(figure, colours)

    title = f"{group.replace('_', ' ').capitalize()} features"
    return Chart(f"features-{group}", title, draw)


def _members(rows: pd.DataFrame) -> tuple[dict[str, np.ndarray], dict[str, str]]:
    sources, colours = source_colours(rows["source"])
    return sources.groupby(sources).indices, colours


def _stack(
    axes: Axes,
    values: pd.Series,
    edges: np.ndarray,
    members: Mapping[str, np.ndarray],
    colours: Mapping[str, str],
) -> None:
    below = np.zeros(len(edges) - 1)
    for source, colour in colours.items():
        above = below + _counts(values.iloc[members[source]], edges)
        top, bottom = np.repeat(above, 2), np.repeat(below, 2)
        axes.fill_between(np.repeat(edges, 2)[1:-1], bottom, top, color=colour, linewidth=0)
        below = above
    axes.set_ylim(0, max(below.max(), 1) * 1.04)


def _counts(values: pd.Series, edges: np.ndarray) -> np.ndarray:
    return np.histogram(values.dropna().to_numpy(float), len(edges) - 1, (edges[0], edges[-1]))[0]


def _edges(values: pd.Series) -> np.ndarray:
    known = values.dropna().to_numpy(float)
    low, high = known.min(), known.max()
    if (known == known.round()).all():  # so that every bin holds as many whole numbers
        step = max(1, np.ceil((high - low) / FEATURE_BINS))
        return np.arange(low - 0.5, high + step, step)
    return np.histogram_bin_edges(known, FEATURE_BINS)


def _rating_axis(axes: Axes) -> None:
    axes.set_xlim(RATING_EDGES[0], RATING_EDGES[-1])
    axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
    axes.grid(axis="y")
