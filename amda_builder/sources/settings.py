"""A recipe's `[[source]]` section."""

import re
import unicodedata
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FiniteFloat,
    ValidationInfo,
    field_validator,
    model_validator,
)

from amda_core.manifest import STANDARD_LABELS, is_reserved


def _beside_recipe(path: Path, info: ValidationInfo) -> Path:
    folder = (info.context or {}).get("folder", Path.cwd())
    path = folder / Path(str(path).replace("\\", "/")).expanduser()
    # A link to a dataset is not followed, so that the manifest moves with the link.
    return path.resolve() if path.name == ".." else path.parent.resolve() / path.name


def _rising(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] >= bounds[1]:
        raise ValueError("should be [lowest, highest]")
    return bounds


def _check_name_is_free(name: str) -> None:
    if not name or name.startswith("_") or is_reserved(name) or _is_feature(name):
        raise ValueError(f"the manifest uses the name {name!r} itself, so it needs another")


def _is_feature(name: str) -> bool:
    if not name.startswith(("light_", "color_", "composition_", "quality_", "subject_")):
        return False
    from feature_extractors.groups import GROUPS  # slow to import, and seldom needed

    return any(name in group.columns for group in GROUPS.values())


def as_list(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


RecipePath = Annotated[Path, AfterValidator(_beside_recipe)]
Range = Annotated[tuple[FiniteFloat, FiniteFloat], AfterValidator(_rising)]
Names = Annotated[list[str], BeforeValidator(as_list)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True, str_strip_whitespace=True)


class LabelSettings(Section):
    """The columns that feed a label. Several are averaged; none leaves the label unrated."""

    column: Names
    scale: Range | None = None  # known already for the columns of a named kind

    @model_validator(mode="before")
    @classmethod
    def _short_forms(cls, value: Any) -> Any:
        if value is False:
            return {"column": []}
        return {"column": value} if isinstance(value, str | list) else value


class Source(Section):
    kind: str
    path: RecipePath
    name: str = ""
    images: RecipePath | None = None
    labels: dict[str, LabelSettings] = {}
    optional: bool = False  # skip the source if its path does not exist
    synthetic: bool = False
    credit: str = ""
    terms: str = ""

    score_range: Range | None = None
    min_votes: int | None = Field(None, ge=1)
    categories: Names = []
    cap: int | None = Field(None, ge=1)

    # For `table` alone.
    image_column: str | None = None
    split_column: str | None = None
    category_column: str | None = None
    votes_column: str | None = None
    spread_column: str | None = None
    weight_column: str | None = None
    columns: Names = []
    missing: Names = []
    sheet: str | None = None
    encoding: str = "utf-8-sig"

    # For `amd-a` alone.
    ratings: Literal["release", "raw"] = "release"
    join: list["Source"] = []

    @field_validator("kind")
    @classmethod
    def _lower_case(cls, kind: str) -> str:
        return kind.lower()

    @field_validator("name")
    @classmethod
    def _starts_an_id(cls, name: str) -> str:
        if re.search(r"[/\\:]", name):
            raise ValueError("starts every id, and cannot hold a slash or a colon")
        return name

    @field_validator("labels")
    @classmethod
    def _column_names(cls, labels: dict[str, LabelSettings]) -> dict[str, LabelSettings]:
        for label in (name for name in labels if name not in STANDARD_LABELS):
            if (standard := label.lower().replace("colour", "color")) in STANDARD_LABELS:
                raise ValueError(f"{label!r} is written {standard!r}")
            _check_name_is_free(label)
        return labels

    @field_validator("columns")
    @classmethod
    def _free_names(cls, columns: list[str]) -> list[str]:
        for column in set(columns) - {"category"}:
            _check_name_is_free(column)
        return columns

    @field_validator("score_range")
    @classmethod
    def _on_the_common_scale(cls, bounds: tuple[float, float]) -> tuple[float, float]:
        if bounds[0] < 0 or bounds[1] > 1:
            raise ValueError("is on the manifest's scale of 0 to 1, not on the source's")
        return bounds

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            "a".encode(encoding)
        except LookupError as error:
            raise ValueError(f"{encoding!r} is not the name of an encoding") from error
        return encoding

    @model_validator(mode="after")
    def _default_name(self) -> Self:
        own_names = {"table": self.path.stem, "folder": self.path.name}
        self.name = unicodedata.normalize("NFC", self.name or own_names.get(self.kind) or self.kind)
        return self
