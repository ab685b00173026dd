"""What a training run can be told, and the presets that fill in the rest."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from amda_core.errors import AmdaError
from amda_core.manifest import ATTRIBUTES, Manifest
from amda_core.progress import log
from amda_model.backbones import B0, SIGLIP2, find_backbone
from amda_model.card import NO_BACKBONE

Share = Annotated[float, Field(ge=0, lt=1)]
Count = Annotated[int, Field(ge=1)]
Weight = Annotated[float, Field(ge=0)]

_FROZEN = {
    "epochs": 12,
    "learning_rate": 3e-4,
    "betas": (0.9, 0.999),
    "rank_weight": 0.5,
    "source_scales": True,
}
PRESETS: dict[str, dict[str, Any]] = {
    "fast": _FROZEN,
    "best": _FROZEN | {"backbone": SIGLIP2.name},
    "paper": {},
}
PAPER_ONLY = ("backbone_epochs", "backbone_batch_size", "eca_kernel", "order")
NOT_FOR_PAPER = ("rank_weight", "source_scales")


class Settings(BaseModel):
    """The defaults are the paper's."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    preset: str
    seed: int = Field(0, ge=0)
    backbone: str = B0.name
    precision: Literal["float32", "int8"] | None = None
    weights: Literal["manifest", "balanced", "none"] = "manifest"
    group_by: str | None = None

    epochs: Count = 40
    batch_size: int = Field(64, ge=2)
    learning_rate: float = Field(1e-4, gt=0)
    betas: tuple[Share, Share] = (0.98, 0.999)
    weight_decay: Weight = 1e-4
    patience: Count = 2
    rate_factor: float = Field(0.5, gt=0, le=1)
    dropout: Share = 0.5
    fusion: bool = True
    soft_weight: Weight = 0.1

    backbone_epochs: int = Field(12, ge=0)
    backbone_batch_size: int = Field(32, ge=2)
    eca_kernel: int = Field(3, ge=0)
    order: tuple[str, ...] = ATTRIBUTES

    rank_weight: Weight = 0
    source_scales: bool = False

    @classmethod
    def of(cls, preset: str, **chosen: Any) -> "Settings":
        """A preset's settings, with those changes that are not None."""
        if preset not in PRESETS:
            raise AmdaError(f"There is no preset {preset!r}. Choose from {', '.join(PRESETS)}.")
        chosen = {name: value for name, value in chosen.items() if value is not None}
        for name in chosen:
            if name not in cls.model_fields:
                raise AmdaError(
                    f"Training has no setting {name!r}. `amda train --help` lists them."
                )
            if name in _without_effect(preset):
                raise AmdaError(f"The preset {preset} has no use for {name}. Leave it out.")
        if preset == "paper" and "epochs" in chosen:
            chosen.setdefault("backbone_epochs", chosen["epochs"])
        try:
            settings = cls(preset=preset, **PRESETS[preset] | chosen)
        except ValidationError as error:
            fault = error.errors()[0]
            reason = fault["msg"].removeprefix("Value error, ")
            raise AmdaError(f"{fault['loc'][0]} cannot be {fault['input']!r}. {reason}.") from error
        if preset == "paper" and settings.backbone not in (B0.name, NO_BACKBONE):
            raise AmdaError(
                f"The paper's network is built on {B0.name}. Use --preset best or fast."
            )
        if preset == "paper" and settings.precision == "int8":
            raise AmdaError("The paper's network runs in float32. Leave out --precision.")
        if settings.backbone == NO_BACKBONE or settings.precision:
            return settings
        return settings.model_copy(update={"precision": find_backbone(settings.backbone).precision})

    @classmethod
    def for_manifest(cls, manifest: Manifest, preset: str, **chosen: Any) -> "Settings":
        """Like `of`. The manifest supplies its recipe's grouping, and may have no photos."""
        if chosen.get("group_by") is None:
            chosen["group_by"] = manifest.info.recipe.get("split", {}).get("group_by")
        if manifest.rows["path"].isna().all():
            if chosen.get("backbone") not in (None, NO_BACKBONE):
                raise AmdaError(
                    "The manifest has no photos for a backbone to look at. Build it without "
                    "--labels-only, or train on its stored features with --backbone none."
                )
            if chosen.get("backbone") is None:
                log.info("The manifest has no photos, so there will be no backbone.")
            chosen["backbone"] = NO_BACKBONE
        return cls.of(preset, **chosen)

    def in_use(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude=set(_without_effect(self.preset)))

    @field_validator("backbone")
    @classmethod
    def _known_backbone(cls, name: str) -> str:
        return name if name == NO_BACKBONE else find_backbone(name).name

    @field_validator("eca_kernel")
    @classmethod
    def _centred_kernel(cls, size: int) -> int:
        if size and size % 2 == 0:
            raise ValueError("It must be odd, or 0 for no ECA")
        return size

    @field_validator("order", mode="before")
    @classmethod
    def _listed_order(cls, order: Any) -> Any:
        return [name.strip() for name in order.split(",")] if isinstance(order, str) else order


def _without_effect(preset: str) -> tuple[str, ...]:
    return NOT_FOR_PAPER if preset == "paper" else PAPER_ONLY
