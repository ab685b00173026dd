from amda_core.files import StrPath
from amda_model.scorer import Scorer


def load(
    model: StrPath,
    *,
    device: str = "auto",
    scale: str | None = None,
    backbone_weights: StrPath | None = None,
) -> Scorer:
    """Load a model once, to score photos in this process as they come.

    `scorer(image)` gives a dict of scores for a path, a file's bytes, an RGB array or a PIL image.
    `scorer.score(images)` gives a DataFrame with a row for each. Several threads may share it.

    Args:
        model: A model folder, or "zero-shot".
        device: "auto", "cpu" or "gpu".
        scale: A training source, to score on its scale instead of the mean of them all.
        backbone_weights: For "zero-shot", a folder with SigLIP2's weights instead of the hub.
    """
    scorer = Scorer(model, device, scale=scale, backbone_weights=backbone_weights)
    scorer.warm_up()
    return scorer
