import math
import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from amda_core.errors import AmdaError
from amda_core.files import StrPath, check_not_an_input
from amda_core.table_output import check_table_name
from amda_model.cropping.measurement import Crops
from amda_model.cropping.pictures import SHEET_SUFFIXES, Pictures
from amda_model.cropping.table import row_per_crop
from feature_extractors.bulk.inputs import Found, Inputs, as_list, find
from feature_extractors.bulk.run import run_bulk, save_table
from feature_extractors.images.loader import MAX_PIXELS

Aspect = str | float | tuple[float, float]


def crop(
    inputs: Inputs,
    *,
    out: StrPath | None = None,
    model: StrPath | None = None,
    label: str | None = None,
    aspect: Aspect | None = None,
    top: int = 1,
    save: StrPath | None = None,
    sheet: StrPath | None = None,
    device: str = "auto",
    jobs: int | None = None,
    max_pixels: int = MAX_PIXELS,
    **options: Any,
) -> pd.DataFrame:
    """Propose the best crops of each photo. Arguments not listed here are those of `features`.

    Args:
        out: A .parquet or .csv file to write.
        model: A model folder, or "zero-shot", to rank the shortlist.
        label: The model's score to rank by: by default `overall`, or else its first.
        aspect: Width to height, as "16:9", (16, 9) or 1.78. By default any.
        top: How many different crops to give for each photo, if it has that many.
        save: A folder to write the crops to, at full resolution.
        sheet: A .jpg or .png file to draw the photos and their crops in.
        device: Where the model runs: "auto", "cpu" or "gpu".

    Returns:
        A row per crop: `path`, `rank` (from 1), `x`, `y`, `width` and `height` in pixels of the
        upright photo, `score`, and with `save` its `file`. A photo that cannot be used gets one
        row, with the reason in `error`.
    """
    listed = as_list(inputs)
    if top < 1:
        raise AmdaError(f"--top is the number of crops for each photo: 1 or more, not {top}.")
    if options.get("part") and (save or sheet):
        raise AmdaError("--part makes a table only. Leave it out, or --save and --sheet.")
    _check_outputs(listed, out, save, sheet)

    crops = _measurement(_ratio(aspect), top, model, label, device, options.get("scheduler"))
    photos = run_bulk(listed, [crops], jobs=jobs, max_pixels=max_pixels, task="Cropping", **options)
    table = row_per_crop(photos)
    if save or sheet:
        from_manifest = "id" in photos
        found = Found(photos["path"].tolist()) if from_manifest else find(listed)
        pictures = Pictures(found, table, max_pixels)
        if sheet:
            pictures.sheet(Path(sheet))
        if save:
            table["file"] = pd.array([None] * len(table), "string")
            table.loc[table["error"].isna().to_numpy(), "file"] = pictures.save(Path(save), jobs)
    if out:
        save_table(table, os.fspath(out))
    return table.reset_index(drop=True)


def _check_outputs(
    inputs: list[Any], out: StrPath | None, save: StrPath | None, sheet: StrPath | None
) -> None:
    if out:
        check_table_name(out)
        check_not_an_input(out, [each for each in inputs if isinstance(each, str)])
    if save and Path(save).is_file():
        raise AmdaError(f"{save} is a file. --save takes a folder.")
    if sheet and Path(sheet).suffix.lower() not in SHEET_SUFFIXES:
        raise AmdaError(f"{sheet} should end in .jpg or .png.")


def _measurement(
    ratio: float | None,
    top: int,
    model: StrPath | None,
    label: str | None,
    device: str,
    scheduler: str | None,
) -> Crops:
    if model is None:
        if label or device == "gpu":
            raise AmdaError("--label and --device concern a model. Name one with --model.")
        return Crops(ratio, top)

    from amda_model.scorer import Scorer  # Cropping without a model starts sooner.

    scorer = Scorer(model, device)
    label = label or ("overall" if "overall" in scorer.labels else scorer.labels[0])
    if label not in scorer.labels:
        raise AmdaError(f"{model} does not score {label!r}, only {', '.join(scorer.labels)}.")
    return Crops(ratio, top, scorer.measurement(remote=scheduler is not None), label)


def _ratio(aspect: Aspect | None) -> float | None:
    if aspect is None:
        return None
    sides = aspect if isinstance(aspect, tuple | list) else re.split("[:/xX]", str(aspect))
    try:
        width, height = map(float, sides if len(sides) > 1 else [*sides, 1])
    except ValueError:
        width = height = math.nan
    if not (0 < width < math.inf and 0 < height < math.inf):
        raise AmdaError(f"--aspect takes width:height, such as 16:9 or 1:1, not {aspect!r}.")
    return width / height
