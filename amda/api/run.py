import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from amda.api.train import train
from amda.receipts import Receipts
from amda.reports import check_destinations, write_report
from amda_builder.build import build_manifest
from amda_builder.recipe import Recipe
from amda_core.files import StrPath, check_not_an_input, check_replaceable, replacing
from amda_core.progress import log
from amda_model.backbones import find_backbone
from amda_model.card import CARD_FILE, NO_BACKBONE, ModelCard
from amda_model.embedding import Embedding
from amda_model.evaluation.entries import model_entry
from amda_model.evaluation.judge import judge
from amda_model.graphs import backbone_graph
from amda_model.training.settings import Settings
from feature_extractors.groups import GROUPS, with_features
from feature_extractors.measurement import Measurement

OUTPUTS = MANIFEST, MODEL, METRICS, REPORT = (
    "manifest.parquet",
    "model",
    "metrics.json",
    "report.html",
)


def run(
    recipe: StrPath,
    *,
    out: StrPath,
    labels_only: bool = False,
    images: bool = True,
    figures: StrPath | None = None,
    device: str | None = None,
    jobs: int | None = None,
    **training: Any,
) -> dict[str, dict[str, Any]]:
    """Build, measure, train, evaluate and report. A rerun redoes only what changed.

    Args:
        recipe: A TOML file, such as `init` writes.
        out: The folder for manifest.parquet, model/, metrics.json and report.html.
        labels_only: Read no images, and train on the features that the sources store.
        images: Whether the report holds thumbnails of the photos.
        figures: A folder for the report's figures and tables.
        device: auto, cpu or gpu.
        jobs: Photos to work on at once.
        training: Keywords of `train`. These, `device` and `jobs` override the recipe's `[train]`.

    Returns:
        The metrics of each label on the test split.
    """
    parsed, folder = Recipe.read(recipe), Path(out)
    options = _training_options(parsed, Path(recipe), training | {"device": device, "jobs": jobs})
    device, jobs = options.pop("device", "auto"), options.pop("jobs", None)
    folds, weights = options.pop("folds", None), options.pop("backbone_weights", None)
    settings = Settings.of(**{"preset": "fast"} | options)

    manifest_file, model, metrics_file, report = (folder / name for name in OUTPUTS)
    for name in OUTPUTS:
        check_not_an_input(folder / name, [source.path for source in parsed.all_sources()])
    check_replaceable(model, marker=CARD_FILE)
    check_destinations(report, figures)
    receipts = Receipts(folder / ".receipts")

    later_needs = _later_needs(settings, weights, device)
    manifest = build_manifest(parsed, labels_only=labels_only, jobs=jobs, also=later_needs)
    if not labels_only:
        manifest = with_features(manifest, GROUPS, jobs=jobs)
    contents = pd.util.hash_pandas_object(manifest.rows).sum(), manifest.info.model_dump()
    receipts.step(
        "manifest", lambda: manifest.write(manifest_file), given=contents, files=[manifest_file]
    )

    def fit() -> None:
        resources = {"device": device, "jobs": jobs, "backbone_weights": weights}
        train(manifest_file, out=model, folds=folds, **resources | options)

    given = settings.model_dump(), folds, weights
    receipts.step("model", fit, given=given, files=[manifest_file, model])

    def assess() -> None:
        evaluations = []
        if manifest.rows["split"].eq("test").any():
            entry = model_entry(
                str(model), manifest, "test", include_seen=False, device=device, jobs=jobs
            )
            evaluations = judge([entry], manifest)
        else:
            log.warning("The manifest has no test rows, so the model is not evaluated.")
        _write_metrics(evaluations[0].metrics if evaluations else {}, model, metrics_file)
        shown = {"images": images, "figures": figures, "jobs": jobs}
        write_report(report, manifest=manifest, evaluations=evaluations, **shown)

    files = [manifest_file, model, metrics_file, report, *([Path(figures)] if figures else [])]
    receipts.step("report", assess, given=images, files=files)
    return json.loads(metrics_file.read_bytes())


def _training_options(recipe: Recipe, file: Path, overrides: dict[str, Any]) -> dict[str, Any]:
    options = {name.replace("-", "_"): value for name, value in recipe.train.items()}
    if "backbone_weights" in options:
        options["backbone_weights"] = file.parent / Path(options["backbone_weights"]).expanduser()
    return options | {name: value for name, value in overrides.items() if value is not None}


def _later_needs(settings: Settings, weights: StrPath | None, device: str) -> Iterator[Measurement]:
    """What training will ask of each photo, for the build to take from its own decode.

    A generator, so that a faulty source is reported before any backbone is fetched.
    """
    yield from GROUPS.values()
    if settings.preset != "paper" and settings.backbone != NO_BACKBONE:
        backbone = find_backbone(settings.backbone)
        graph = backbone_graph(backbone, weights=weights, precision=settings.precision)
        yield Embedding(graph, device)


def _write_metrics(metrics: dict[str, dict[str, Any]], model: Path, file: Path) -> None:
    if folds := ModelCard.read(model).cross_validation:
        for label in metrics.keys() & folds.srocc.keys():
            metrics[label]["cross_validation"] = {
                "group_by": folds.group_by,
                "srocc": folds.srocc[label],
                "within_source_srocc": folds.within_source_srocc[label],
                "fold_srocc": folds.fold_srocc[label],
            }
    with replacing(file) as draft:
        draft.write_text(json.dumps(metrics, indent=2, allow_nan=False) + "\n", encoding="utf-8")
