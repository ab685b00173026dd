"""Build image-aesthetics datasets, compute their features and train scorers on them.

Every command of the `amda` program is a function of the same name here.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from amda_core.errors import AmdaError

if TYPE_CHECKING:
    from amda.api.ablate import ablate
    from amda.api.build import build
    from amda.api.crop import crop
    from amda.api.demo import demo
    from amda.api.doctor import doctor
    from amda.api.evaluate import evaluate
    from amda.api.explain import explain
    from amda.api.export import export
    from amda.api.features import features
    from amda.api.init import init
    from amda.api.load import load
    from amda.api.run import run
    from amda.api.score import score
    from amda.api.stats import stats
    from amda.api.train import train

__all__ = [
    "AmdaError",
    "ablate",
    "build",
    "crop",
    "demo",
    "doctor",
    "evaluate",
    "explain",
    "export",
    "features",
    "init",
    "load",
    "run",
    "score",
    "stats",
    "train",
]


def __getattr__(name: str) -> Any:
    # On first use only: between them these modules import seconds' worth of libraries.
    if name in __all__:
        return getattr(import_module(f"amda.api.{name}"), name)
    raise AttributeError(f"module 'amda' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
