"""Scenes of known composition, drawn over photographs of textures that scikit-image ships.

Shapes are given in shares of the frame. `away` runs from 0, the ideal, to 1, well off it.
"""

from functools import cache

import cv2
import numpy as np
import skimage.data

WIDTH, HEIGHT = 480, 360
TEXTURES = ("grass", "gravel", "brick")


@cache
def texture(name, tint=(0.55, 0.75, 0.45)):
    grey = getattr(skimage.data, name)()[:HEIGHT, :WIDTH]
    return (grey[..., None] * tint).astype(np.uint8)


def slant(away=0.0):
    rise = 0.3 * (1 - away)
    return [[(0, 0.55 + rise), (1, 0.55 - rise), (1, -1), (0, -1)]]


def thirds(away=0.0):
    y = 1 / 3 - 0.25 * away
    return [[(-1, y), (2, y), (2, -1), (-1, -1)]]


def diagonal(away=0.0):
    return [[(0, 1 - 0.3 * away), (1, 0.3 * away), (1, -1), (0, -1)]]


def triangle(away=0.0):
    spread = 0.3 + 0.45 * away  # the base's corners leave the frame
    return [[(0.5, 0.15), (0.5 + spread, 0.8), (0.5 - spread, 0.8)]]


def guideline(away=0.0):
    """Two wedges, whose four edges stop pointing at one place."""
    tips = [(0.45 + spread * away, 0.3) for spread in (-0.45, -0.15, 0.15, 0.5)]
    return [[*tips[1::-1], (-0.2, 0.85), (0.15, 1.2)], [*tips[2:], (1.2, 0.95), (0.7, 1.2)]]


def frame(away=0.0):
    inset = 0.12 + 0.25 * away
    return [[(inset, 0.15), (1 - inset, 0.15), (1 - inset, 2), (inset, 2)]]


def symmetry(away=0.0):
    """A tower."""
    half = [(0.1, 1.1), (0.1, 0.4), (0.18, 0.4), (0, 0.1)]
    axis = 0.5 + 0.2 * away
    return [[(axis + x, y) for x, y in half] + [(axis - x, y) for x, y in half[::-1]]]


def circle(away=0.0):
    """A circle, squashed by `away`."""
    turns = np.linspace(0, 2 * np.pi, 120, endpoint=False)
    x = 0.55 + 0.28 * np.cos(turns) * HEIGHT / WIDTH
    return [np.column_stack([x, 0.48 + 0.28 * (1 - 0.35 * away) * np.sin(turns)])]


SHAPES = {
    shape.__name__: shape
    for shape in (slant, triangle, guideline, thirds, symmetry, diagonal, frame, circle)
}


def filled(polygons, ground):
    """The shapes as regions of another, lighter texture."""
    mask = cv2.fillPoly(np.zeros(ground.shape[:2], np.uint8), _points(polygons, ground), 1)
    light = cv2.resize(texture("gravel", (0.4, 0.4, 0.4))[::-1], ground.shape[1::-1])
    return np.where(mask[..., None], light + np.uint8((110, 135, 160)), ground)


def outlined(polygons, ground, thickness=5, colour=(245, 245, 235)):
    """The shapes as painted lines."""
    points = _points(polygons, ground)
    return cv2.polylines(ground.copy(), points, True, colour, thickness, cv2.LINE_AA)


def cat_on_grass(x, y):
    """The cat's face in an oval, with its middle at these shares of the frame."""
    scene = texture("grass").copy()
    face = cv2.resize(skimage.data.chelsea()[:, 60:400], (120, 106), interpolation=cv2.INTER_AREA)
    oval = cv2.ellipse(np.zeros((106, 120), np.uint8), (60, 53), (59, 52), 0, 0, 360, 1, -1) > 0
    left, top = round(x * WIDTH) - 60, round(y * HEIGHT) - 53
    scene[top : top + 106, left : left + 120][oval] = face[oval]
    return scene


def _points(polygons, ground):
    return [np.int32(np.round(np.multiply(p, ground.shape[1::-1]))) for p in polygons]
