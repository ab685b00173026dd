"""The tables of docs/paper.md: `amda ablate` on OASIS.

OASIS has no attribute ratings, so Table 5 is on synthetic ones. Those are partly made of beauty,
and would help the overall branch unfairly, so Tables 6 and 7 come from a run on beauty alone.
"""

import tempfile
from pathlib import Path

import amda
from amda_core.folds import assign_folds
from amda_core.manifest import ATTRIBUTES, Manifest
from amda_model.training.ablation_tables import markdown
from benchmarks.oasis import holding_out, oasis_manifest, with_synthetic_attributes

SETTINGS = {"seeds": 5, "backbone_epochs": 5, "group_by": "theme"}

if __name__ == "__main__":
    oasis = oasis_manifest()
    oasis = holding_out(oasis, assign_folds(oasis.rows, 5, group_by="theme") == 0)
    runs = {("overall",): oasis, ATTRIBUTES: with_synthetic_attributes(oasis)}
    with tempfile.TemporaryDirectory() as folder:
        file, out = Path(folder, "manifest.parquet"), Path(folder, "ablation")
        for labels, manifest in runs.items():
            info = manifest.info.model_copy(update={"labels": list(labels)})
            Manifest(manifest.rows, info).write(file)
            print(markdown(amda.ablate(file, out=out, **SETTINGS)), flush=True)
