import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from amda.explanation.sheet import Sheet
from amda.reports.plotting import Chart
from amda_core.errors import AmdaError
from amda_core.files import StrPath, check_not_an_input, replacing
from amda_core.progress import log
from amda_model.occlusion import region_gains
from amda_model.scorer import Scorer
from feature_extractors.groups import GROUPS
from feature_extractors.images.loader import ImageInput, load


def explain(
    image: ImageInput,
    *,
    out: StrPath,
    model: StrPath | None = None,
    device: str = "auto",
    backbone_weights: StrPath | None = None,
) -> dict[str, Any]:
    """Draw a photo with what was measured on it.

    Args:
        image: A path, a file's bytes, an RGB array or a PIL image.
        out: The PNG file to write.
        model: A model folder or "zero-shot", to add its scores and the regions behind them.
        device: "auto", "cpu" or "gpu".
        backbone_weights: For "zero-shot", a folder with SigLIP2's weights instead of the hub.

    Returns:
        `features`, with a value for each column of every group. With a model, also `scores`, and
        `regions`: for each label, the rows of a grid over the photo, holding how much the score
        drops when that cell is hidden.
    """
    if Path(out).suffix.lower() != ".png":
        raise AmdaError(f"{out} would be a PNG file. Give it a name that ends in .png.")
    if isinstance(image, str | os.PathLike):
        check_not_an_input(out, [image])
    photo = load(image)
    if photo.warning:
        log.warning(photo.warning)
    features: dict[str, float] = {}
    for group in GROUPS.values():
        features |= {name: float(value) for name, value in group.measure(photo).items()}
    sheet = Sheet(photo, features)
    result: dict[str, Any] = {"features": features}
    if model is not None:
        sheet = _with_scores(sheet, model, device, backbone_weights)
        result["scores"] = sheet.scores
        result["regions"] = {label: gains.tolist() for label, gains in sheet.gains.items()}
    with replacing(out) as draft:
        draft.write_bytes(Chart("explanation", "", sheet.draw).png())
    return result


def _with_scores(sheet: Sheet, model: StrPath, device: str, weights: StrPath | None) -> Sheet:
    scorer = Scorer(model, device, backbone_weights=weights)
    synthetic = scorer.card is not None and scorer.card.synthetic
    return replace(
        sheet,
        scores=scorer.score_photos([sheet.photo])[0],
        gains=region_gains(scorer, sheet.photo),
        caveat="This model was trained on synthetic ratings." if synthetic else "",
    )
