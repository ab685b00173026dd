"""What was found in a photo, drawn on it. The axes' units are the photo's pixels."""

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.image import AxesImage
from matplotlib.patches import Circle
from matplotlib.patheffects import withStroke

from feature_extractors.images.photo import Photo
from feature_extractors.images.scaling import size_within
from feature_extractors.measures.composition import GOLDEN_POINTS
from feature_extractors.measures.shapes.circles import find_circle
from feature_extractors.measures.shapes.edges import thumbnail_size
from feature_extractors.measures.shapes.lines import find_lines
from feature_extractors.measures.shapes.symmetry import find_mirror
from feature_extractors.measures.subject import subject_centre, subject_map

SHOWN_PIXELS = 1400 * 1400
SUBJECT, LINE, CIRCLE, MIRROR, GRID = "#ff4d6d", "#ffd23f", "#3ee6ff", "#7dff8a", "white"
# So that a mark shows on light and dark alike.
OUTLINE = [withStroke(linewidth=3.2, foreground="#00000066")]


def show_photo(axes: Axes, photo: Photo, *, grey: bool = False) -> None:
    pixels = photo.resized(*size_within(photo, SHOWN_PIXELS))
    if grey:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    axes.imshow(pixels, extent=_extent(photo), cmap="gray", vmin=0, vmax=255)
    axes.set_autoscale_on(False)
    axes.set_axis_off()


def draw_grid(axes: Axes, photo: Photo) -> None:
    """The lines of thirds and the golden points."""
    for share in (1 / 3, 2 / 3):
        axes.axhline(share * photo.height, color=GRID, linewidth=0.7, alpha=0.7)
        axes.axvline(share * photo.width, color=GRID, linewidth=0.7, alpha=0.7)
    x, y = np.multiply(GOLDEN_POINTS, (photo.width, photo.height)).T
    axes.plot(x, y, "o", color=GRID, markersize=4, markeredgecolor="#00000088")


def draw_subject(axes: Axes, photo: Photo) -> None:
    subject = photo.derived(subject_map)
    smooth = cv2.resize(subject, (128, 128), interpolation=cv2.INTER_CUBIC)
    if smooth.min() < 0.5 < smooth.max():
        x, y = (np.linspace(0, side, len(smooth)) for side in (photo.width, photo.height))
        axes.contourf(x, y, smooth, [0.5, 2], colors=SUBJECT, alpha=0.18)
        axes.contour(x, y, smooth, [0.5], colors=SUBJECT, linewidths=1.5)
    centre = np.multiply(subject_centre(subject), (photo.width, photo.height))
    axes.plot(*centre, "P", color=SUBJECT, markersize=11, markeredgecolor="white")


def draw_lines(axes: Axes, photo: Photo) -> None:
    """The stronger a line, the thicker."""
    for line in photo.derived(find_lines):
        x, y = zip(_on_photo(line.start, photo), _on_photo(line.end, photo), strict=True)
        axes.plot(x, y, color=LINE, linewidth=0.4 + 1.8 * line.strength, path_effects=OUTLINE)


def draw_circle(axes: Axes, photo: Photo) -> None:
    if circle := photo.derived(find_circle):
        radius = circle.radius * photo.width / thumbnail_size(photo)[0]
        style = {"linewidth": 0.4 + 1.8 * circle.strength, "path_effects": OUTLINE}
        axes.add_patch(
            Circle(_on_photo(circle.centre, photo), radius, color=CIRCLE, fill=False, **style)
        )


def draw_mirror(axes: Axes, photo: Photo) -> None:
    mirror = photo.derived(find_mirror)
    if mirror.strength:
        draw, side = (axes.axvline, photo.width) if mirror.upright else (axes.axhline, photo.height)
        width = 0.4 + 1.8 * mirror.strength
        draw((0.5 + mirror.offset) * side, color=MIRROR, linestyle="--", linewidth=width)


ALL = (draw_grid, draw_subject, draw_mirror, draw_lines, draw_circle)


def draw_gains(axes: Axes, photo: Photo, gains: np.ndarray, largest: float) -> AxesImage:
    """Red where a region raises the score, and blue where it lowers it."""
    scale = Normalize(-largest, largest)
    return axes.imshow(
        gains, "RdBu_r", scale, alpha=0.65, extent=_extent(photo), interpolation="bicubic"
    )


def _extent(photo: Photo) -> tuple[int, int, int, int]:
    return (0, photo.width, photo.height, 0)


def _on_photo(point: complex, photo: Photo) -> tuple[float, float]:
    width, height = thumbnail_size(photo)
    return (point.real / width + 0.5) * photo.width, (point.imag / height + 0.5) * photo.height
