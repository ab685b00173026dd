"""The eight features of lines and shapes. Importing this imports Numba, which is slow."""

from feature_extractors.images.photo import Photo
from feature_extractors.measures.shapes import layouts
from feature_extractors.measures.shapes.circles import find_circle
from feature_extractors.measures.shapes.edges import thumbnail_size
from feature_extractors.measures.shapes.lines import find_lines
from feature_extractors.measures.shapes.symmetry import find_mirror


def shape_features(photo: Photo) -> dict[str, float]:
    lines, circle = photo.derived(find_lines), photo.derived(find_circle)
    size = complex(*thumbnail_size(photo))
    return {
        "composition_slant": layouts.slant(lines),
        "composition_triangle": layouts.triangle(lines, size),
        "composition_guideline": layouts.guideline(lines, size),
        "composition_thirds": layouts.thirds(lines, size),
        "composition_symmetry": photo.derived(find_mirror).strength,
        "composition_diagonal": layouts.diagonal(lines, size),
        "composition_frame": layouts.frame(lines, size),
        "composition_circle": circle.strength if circle else 0.0,
    }
