from importlib.resources import files
from pathlib import Path

from amda_core.errors import AmdaError
from amda_core.files import StrPath, replacing

RECIPES = ("amd-a", "mixture", "own")


def init(recipe: str, *, out: StrPath | None = None) -> Path:
    """Write a commented recipe to edit, and return its path. No file is ever overwritten.

    Args:
        recipe: "amd-a" rebuilds the published dataset, "mixture" makes a new one from public
            sources, and "own" reads a table of your own ratings.
        out: Where to write it. By default, `<recipe>.toml` in the current folder.
    """
    if recipe not in RECIPES:
        raise AmdaError(f"There is no recipe {recipe!r}. Choose from {', '.join(RECIPES)}.")
    name = f"{recipe}.toml"
    target = Path(out or name)
    if target.is_dir():
        target /= name
    if target.exists():
        raise AmdaError(f"{target} exists already. Name another file with --out.")
    with replacing(target) as draft:
        draft.write_bytes((files("amda_recipes") / name).read_bytes())
    return target
