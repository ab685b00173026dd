"""Where the subject of a photo is, by the small network that ships beside this file."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from feature_extractors.images.photo import Photo

if TYPE_CHECKING:
    import onnxruntime

DETECTOR = Path(__file__).with_name("subject_detector.onnx")
INPUT_SIDE = 128
FAINTEST = 0.003  # a map with a lower mean shows no subject, so its centroid drifts to the middle


def subject_map(photo: Photo) -> np.ndarray:
    """A small square grid over the whole photo: 0-1, how surely each cell shows the subject."""
    pixels = photo.resized(INPUT_SIDE, INPUT_SIDE)
    return _detector().run(None, {"pixels": pixels[None]})[0][0]


def subject_centre(subject: np.ndarray) -> tuple[float, float]:
    """The centroid of a subject map, as shares of width and height; the middle if it is empty."""
    moments = cv2.moments(subject)
    height, width = subject.shape
    mass = max(moments["m00"], FAINTEST * subject.size)
    right = moments["m10"] - moments["m00"] * (width - 1) / 2
    down = moments["m01"] - moments["m00"] * (height - 1) / 2
    return 0.5 + right / mass / width, 0.5 + down / mass / height


@cache
def _detector() -> "onnxruntime.InferenceSession":
    import onnxruntime  # Only a process that has photos to look at pays for this.

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # Photos are worked on in parallel, not their parts.
    return onnxruntime.InferenceSession(DETECTOR, options, ["CPUExecutionProvider"])
