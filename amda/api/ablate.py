import json
from pathlib import Path
from typing import Any

from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing_folder
from amda_core.manifest import Manifest
from amda_model.training.ablation_tables import markdown, tabulate
from amda_model.training.outputs import check_holds_only
from amda_model.training.resources import Resources
from amda_model.training.settings import Settings

FILES = RESULT_FILE, TABLES_FILE, PREDICTIONS_FILE = (
    "ablation.json",
    "ablation.md",
    "predictions.parquet",
)


def ablate(
    manifest: StrPath,
    *,
    out: StrPath,
    seeds: int = 3,
    device: str = "auto",
    jobs: int | None = None,
    backbone_weights: StrPath | None = None,
    **settings: Any,
) -> dict[str, Any]:
    """Train the paper's network with and without its tricks, and measure each on the test split.

    Gives `table_5` (feature fusion), `table_6` (the soft loss) and `table_7` (its weight), and
    writes them into the folder `out` as `ablation.json` and `ablation.md`, beside every prediction.
    The other keywords are those of `train` with the preset "paper".
    """
    if seeds < 1:
        raise AmdaError(f"An ablation needs at least 1 seed, not {seeds}.")
    if varied := settings.keys() & {"preset", "fusion", "soft_weight"}:
        raise AmdaError(f"An ablation chooses {min(varied)} itself. Leave it out.")
    check_holds_only(Path(out), FILES)
    data = Manifest.read(manifest)
    chosen = Settings.for_manifest(data, "paper", **settings)

    from amda_model.training.ablation import predict_variants  # MindSpore takes seconds to import.

    resources = Resources(device, jobs, backbone_weights)
    predictions = predict_variants(data, Path(out), chosen, resources, seeds)
    result = tabulate(predictions) | {
        "seeds": seeds,
        "test_photos": predictions["id"].nunique(),
        "synthetic": data.info.synthetic,
        "settings": chosen.in_use(),
    }
    with replacing_folder(out, marker=RESULT_FILE) as folder:
        (folder / RESULT_FILE).write_text(json.dumps(result, indent=2), encoding="utf-8")
        (folder / TABLES_FILE).write_text(markdown(result), encoding="utf-8")
        predictions.to_parquet(folder / PREDICTIONS_FILE, index=False)
    return result
