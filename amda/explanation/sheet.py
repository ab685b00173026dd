"""The layout of the picture: the photo beside its composition, then the rest, then the scores."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from amda.explanation import overlays, tones
from amda.reports.plotting import FAINT, INK, MUTED, OTHER_COLOUR, PALETTE, WIDTH, mark, short
from feature_extractors.images.photo import Photo

PHOTO_SHARE = 0.68  # of the width
MAPS_ACROSS = 4


@dataclass(frozen=True)
class Sheet:
    photo: Photo
    features: Mapping[str, float]
    scores: Mapping[str, float] = field(default_factory=dict)
    gains: Mapping[str, np.ndarray] = field(default_factory=dict)
    caveat: str = ""  # about the scores

    def draw(self, figure: Figure) -> None:
        tallness = self.photo.height / self.photo.width
        heights = [min(max(WIDTH * PHOTO_SHARE * tallness, 3), 7) + 0.4, 3.0]
        if self.gains:
            rows = math.ceil(len(self.gains) / MAPS_ACROSS)
            heights.append(rows * (min(WIDTH / MAPS_ACROSS * tallness, 3) + 0.3) + 0.5)
        figure.set_size_inches(WIDTH, sum(heights))
        parts = figure.subfigures(len(heights), squeeze=False, height_ratios=heights)[:, 0]
        self._draw_composition(parts[0])
        self._draw_tones(parts[1])
        if self.gains:
            self._draw_scores(parts[2])

    def _group(self, name: str) -> dict[str, float]:
        return {
            column.removeprefix(f"{name}_").replace("_", " "): value
            for column, value in self.features.items()
            if column.startswith(f"{name}_")
        }

    def _draw_composition(self, part: SubFigure) -> None:
        picture, bars = part.subplots(1, 2, width_ratios=(PHOTO_SHARE, 0.9 - PHOTO_SHARE))
        overlays.show_photo(picture, self.photo)
        for draw in overlays.ALL:
            draw(picture, self.photo)
        marks = {
            "subject": mark("P", overlays.SUBJECT),
            "dominant lines": mark("s", overlays.LINE),
            "circle": mark("s", overlays.CIRCLE),
            "mirror axis": mark("s", overlays.MIRROR),
            "thirds and golden points": mark("o", OTHER_COLOUR, hollow=True),
        }
        part.legend(marks.values(), marks, loc="outside lower left", ncols=5, handletextpad=0.1)
        values = self._group("composition")
        track = bars.barh(list(values), 1, height=0.6, color=FAINT)
        bars.barh(list(values), list(values.values()), height=0.6, color=PALETTE[0])
        bars.bar_label(track, [f"{value:.2f}" for value in values.values()], padding=4)
        bars.set(title="Composition", xlim=(0, 1.2), xticks=())
        bars.tick_params(length=0)
        bars.spines[:].set_visible(False)
        bars.invert_yaxis()

    def _draw_tones(self, part: SubFigure) -> None:
        axes = part.subplot_mosaic(
            [
                ["histogram", "palette", "quality"],
                ["histogram", "hues", "quality"],
                ["light", "color", "quality"],
            ],
            height_ratios=(0.5, 0.9, 3),
        )
        tones.draw_histogram(axes["histogram"], self.photo)
        tones.draw_palette(axes["palette"], self.photo)
        tones.draw_hues(axes["hues"], self.photo)
        axes["histogram"].legend(loc="lower right", bbox_to_anchor=(1, 0.95), ncols=2)
        axes["histogram"].set_title("Light")
        axes["palette"].set_title("Colour")
        axes["quality"].set_title("Quality")
        for name in ("light", "color", "quality"):
            _list_values(axes[name], self._group(name))

    def _draw_scores(self, part: SubFigure) -> None:
        title = "Scores, and the regions that raise them (red) or lower them (blue)"
        part.suptitle(f"{title}. {self.caveat}", x=0.005, ha="left", fontsize=10)
        largest = max(float(np.abs(gains).max()) for gains in self.gains.values()) or 1.0
        rows = math.ceil(len(self.gains) / MAPS_ACROSS)
        for place, (label, gains) in enumerate(self.gains.items(), 1):
            axes = part.add_subplot(rows, MAPS_ACROSS, place)
            axes.set_title(f"{short(label)}  {self.scores[label]:.2f}")
            overlays.show_photo(axes, self.photo, grey=True)
            shading = overlays.draw_gains(axes, self.photo, gains, largest)
        part.colorbar(shading, ax=part.axes, fraction=0.015, pad=0.01)


def _list_values(axes: Axes, values: Mapping[str, float]) -> None:
    axes.set_axis_off()
    for row, (name, value) in enumerate(values.items()):
        place: dict[str, Any] = {
            "xytext": (0, -12 * row - 2),
            "textcoords": "offset points",
            "va": "top",
            "in_layout": False,
        }
        axes.annotate(name, (0, 1), color=MUTED, **place)
        axes.annotate(f"{round(value, 3):.4g}", (0.9, 1), color=INK, ha="right", **place)
