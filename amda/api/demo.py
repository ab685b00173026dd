from pathlib import Path
from typing import Any

from amda.api.run import OUTPUTS, run
from amda.sample.layouts import write_sources
from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing, replacing_folder
from amda_core.progress import log

NOTICE_FILE = "SYNTHETIC.txt"
NOTICE = "The demo's scenes are drawn and its ratings are synthetic: no person judged them."
RECIPE = f"# {NOTICE}\n" + "".join(
    f'\n[[source]]\nkind = "{kind}"\npath = "raw/{kind}"\nsynthetic = true\n'
    for kind in ("eva", "aadb", "pccd", "spaq")
)


def demo(out: StrPath = "demo", **options: Any) -> dict[str, Any]:
    """Write a small synthetic sample in four datasets' layouts, then `run` it.

    Leaves `raw/` and `recipe.toml` in `out` beside what `run` leaves, and returns the metrics.
    The options are those of `run`.
    """
    folder = Path(out)
    raw, recipe = folder / "raw", folder / "recipe.toml"
    log.warning(NOTICE)
    if not (raw / NOTICE_FILE).exists():
        for name in (raw.name, recipe.name, *OUTPUTS):
            if (folder / name).exists():
                raise AmdaError(f"{folder / name} is not the demo's. Give --out a new folder.")
        log.info(f"Drawing the scenes into {raw}")
        with replacing_folder(raw, marker=NOTICE_FILE) as draft:
            write_sources(draft)
            (draft / NOTICE_FILE).write_text(NOTICE + "\n", encoding="utf-8")
    if not recipe.exists():
        with replacing(recipe) as draft:
            draft.write_text(RECIPE, encoding="utf-8")
    return run(recipe, out=folder, **options)
