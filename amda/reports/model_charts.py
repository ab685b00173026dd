"""The figures of the model report."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from amda.reports.model_tables import labels_of, results
from amda.reports.plotting import (
    INK,
    MUTED,
    WIDTH,
    Chart,
    colour_legend,
    colours_of,
    legend,
    mark,
    panels,
    short,
    source_colours,
)
from amda_model.card import Epoch
from amda_model.evaluation import Evaluation

MOST_POINTS = 1000  # in a panel
CURVES: dict[str, Callable[[Epoch], dict[str, float | None]]] = {
    "training loss": lambda epoch: {"loss": epoch.train_loss},
    "validation loss": lambda epoch: {"loss": epoch.valid_loss},
    "validation SROCC": lambda epoch: epoch.valid_srocc,
}


def srocc_intervals(evaluations: Sequence[Evaluation]) -> Chart:
    def draw(figure: Figure) -> None:
        labels, colours = labels_of(evaluations), colours_of([one.name for one in evaluations])
        figure.set_size_inches(WIDTH, 0.75 + len(labels) * (0.16 + 0.16 * len(colours)))
        axes = figure.add_subplot()
        keys = {name: mark("o", colour) for name, colour in colours.items()}
        for label, name, figures in results(evaluations):
            place = list(colours).index(name) - (len(colours) - 1) / 2
            height = labels.index(label) + 0.7 * place / len(colours)
            if interval := figures["srocc_interval"]:
                axes.plot(interval, [height] * 2, color=colours[name], linewidth=4, alpha=0.3)
            if (baseline := figures["source_only_srocc"]) is not None:
                axes.plot(baseline, height, "x", color=INK)
                keys["source alone, no pixels"] = mark("x", INK)
            if len(figures["by_source"]) > 1 and figures["within_source_srocc"] is not None:
                within = figures["within_source_srocc"]
                axes.plot(within, height, "o", color=colours[name], markerfacecolor="white")
                keys["within source"] = mark("o", MUTED, hollow=True)
            if figures["srocc"] is not None:
                axes.plot(figures["srocc"], height, "o", color=colours[name])
        axes.set_yticks(range(len(labels)), [short(label) for label in labels], color=INK)
        axes.set(xlim=(min(0, axes.get_xlim()[0]), 1), ylim=(len(labels) - 0.5, -0.5))
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
        axes.grid(axis="x")
        legend(figure, keys)

    return Chart("srocc", "SROCC with 95% intervals", draw)


def predicted_against_rated(evaluations: Sequence[Evaluation]) -> Iterator[Chart]:
    for evaluation in evaluations:
        suffix, of_model = _naming(evaluation, evaluations)
        sampled = len(evaluation.predictions) > MOST_POINTS
        yield Chart(
            f"predicted-against-rated{suffix}",
            f"Predicted against rated{of_model}",
            partial(_draw_scatter, evaluation),
            f"A panel shows a random sample of {MOST_POINTS:,} photos at most." if sampled else "",
        )


def learning_curves(evaluations: Sequence[Evaluation]) -> Iterator[Chart]:
    for evaluation in evaluations:
        if evaluation.card and evaluation.card.history:
            suffix, of_model = _naming(evaluation, evaluations)
            yield Chart(
                f"learning-curves{suffix}",
                f"Learning curves{of_model}",
                partial(_draw_curves, evaluation.card.history),
                "The dotted line marks the epoch whose weights were kept.",
            )


def _naming(evaluation: Evaluation, among: Sequence[Evaluation]) -> tuple[str, str]:
    """What tells a model's figure from the others', in its file's name and in its title."""
    if len(among) == 1:
        return "", ""
    number = [one.name for one in among].index(evaluation.name) + 1
    return f"-{number}", f": {evaluation.name}"


def _draw_scatter(evaluation: Evaluation, figure: Figure) -> None:
    rows, labels = evaluation.predictions, list(evaluation.metrics)
    sources, colours = source_colours(rows["source"])
    grid = panels(figure, labels, height=2.5)
    for axes, label in zip(grid, labels, strict=True):
        points = rows[[label, f"predicted_{label}"]].dropna()
        points = points.sample(min(len(points), MOST_POINTS), random_state=0)
        rated, predicted = points.to_numpy(float).T
        size = np.interp(len(points), (100, MOST_POINTS), (16, 5))
        tints = sources[points.index].map(colours)
        axes.scatter(rated, predicted, size, tints, alpha=0.75, linewidths=0)
        axes.set(xlim=(-0.02, 1.02), xticks=[0, 0.5, 1], xlabel="rated")
        if evaluation.metrics[label]["mse"] is not None:  # Otherwise the two scales differ.
            axes.plot([0, 1], [0, 1], color=MUTED, linewidth=0.6, zorder=0)
            axes.set(ylim=(-0.02, 1.02), yticks=[0, 0.5, 1])
    grid[0].set_ylabel("predicted")
    colour_legend(figure, colours)


def _draw_curves(history: Sequence[Epoch], figure: Figure) -> None:
    """The two losses are different sums, so each has a panel of its own."""
    stages = list(dict.fromkeys(epoch.stage for epoch in history))
    labels = list(dict.fromkeys(label for epoch in history for label in epoch.valid_srocc))
    colours = colours_of(labels)
    contents = list(product(stages, CURVES))
    grid = panels(figure, [": ".join(content) for content in contents], height=1.9, across=3)
    for axes, (stage, kind) in zip(grid, contents, strict=True):
        epochs = [epoch for epoch in history if epoch.stage == stage]
        values = pd.DataFrame(
            [CURVES[kind](e) for e in epochs], [e.epoch for e in epochs], dtype=float
        )
        for name, curve in values.items():
            axes.plot(curve.dropna(), ".-", color=colours.get(name, INK), linewidth=1.3, ms=3)
        for kept in (epoch.epoch for epoch in epochs if epoch.kept):
            axes.axvline(kept, color=MUTED, linestyle=":", linewidth=1)
        axes.set_xlabel("epoch")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.grid(axis="y")
    colour_legend(figure, colours)
