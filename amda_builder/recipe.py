"""A recipe: which sources make a dataset, and how they are mixed, split and trained on."""

import difflib
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from amda_builder.balance import BalanceSettings
from amda_builder.calibration import CalibrationSettings
from amda_builder.duplicates import DuplicateSettings
from amda_builder.sources import KINDS, recognise
from amda_builder.sources.settings import LabelSettings, RecipePath, Section, Source, as_list
from amda_builder.splits import SplitSettings
from amda_core.errors import AmdaError
from amda_core.files import StrPath
from amda_core.tables import read_text

ListFiles = Annotated[list[RecipePath], BeforeValidator(as_list)]


class Recipe(Section):
    """Paths are absolute once it is read."""

    sources: list[Source] = Field([], alias="source")
    include: ListFiles = Field([])  # text files with an id per line
    exclude: ListFiles = Field([])
    average_with_overall: bool = False
    seed: int = 0  # of caps and balancing; the splits have their own
    calibration: CalibrationSettings | None = None
    balance: BalanceSettings | None = None
    duplicates: DuplicateSettings = DuplicateSettings()
    split: SplitSettings = SplitSettings.model_validate({})
    train: dict[str, Any] = Field({})

    _as_written: dict[str, Any] = PrivateAttr({})

    @classmethod
    def read(cls, file: StrPath | None, sources: Sequence[StrPath] = ()) -> "Recipe":
        """Read a recipe file, and add sources written as KIND=PATH or as a path alone."""
        document = _read_toml(Path(file)) if file else {}
        listed, added = as_list(document.get("source", [])), list(map(_source_argument, sources))
        # Unlike a recipe's paths, these start from the current folder.
        anchored = [each | {"path": Path(each["path"]).expanduser().absolute()} for each in added]
        folder = Path(file).absolute().parent if file else Path.cwd()
        try:
            recipe = cls.model_validate(
                document | {"source": listed + anchored}, context={"folder": folder}
            )
        except ValidationError as error:
            problems = "\n".join(f"  {_describe(problem)}" for problem in error.errors()[:10])
            raise AmdaError(f"{file or '--source'} needs correcting:\n{problems}") from error
        recipe._as_written = document | {"source": listed + added}
        return recipe

    @property
    def as_written(self) -> dict[str, Any]:
        return self._as_written

    @property
    def group_columns(self) -> list[str]:
        """The columns by which splits or folds are grouped."""
        names = (self.split.group_by, self.train.get("group_by"))
        return [name for name in dict.fromkeys(names) if isinstance(name, str)]

    def all_sources(self) -> Iterator[Source]:
        """The sources, and those that are joined to them."""
        for source in self.sources:
            yield from (source, *source.join)

    @model_validator(mode="after")
    def _check_sources(self) -> Self:
        if not self.sources:
            raise ValueError("there is no [[source]]. `amda init own` writes an example")
        for source in self.all_sources():
            _check_kind(source)
        for sources in (self.sources, *(source.join for source in self.sources)):
            names = [source.name for source in sources]
            if twice := [name for name in names if names.count(name) > 1]:
                raise ValueError(f"two sources are called {twice[0]!r}. Give each its own `name`")
        labels = {label for source in self.all_sources() for label in source.labels}
        carried = {name for source in self.sources for name in source.columns}
        if both := labels & (carried | set(self.group_columns)):
            raise ValueError(f"{min(both)!r} names a label and a column of text. Rename the label")
        return self


def _check_kind(source: Source) -> None:
    if source.kind not in KINDS:
        raise ValueError(f"{source.kind!r} is not a kind. The kinds are {', '.join(KINDS)}")
    for kind in KINDS.values():
        foreign = source.model_fields_set.intersection(kind.options)
        if foreign and kind.name != source.kind:
            raise ValueError(f"`{min(foreign)}` is for the kind {kind.name}, not {source.kind}")
    for joined in source.join:
        if filters := joined.model_fields_set & {"score_range", "min_votes", "categories", "cap"}:
            raise ValueError(f"`{min(filters)}` goes in the release's [[source]], not in a join")


def _read_toml(file: Path) -> dict[str, Any]:
    if not file.is_file():
        raise AmdaError(
            f"There is no recipe at {file}. `amda init` writes one, and --source takes a download."
        )
    if file.suffix.lower() in {".csv", ".tsv", ".xlsx", ".json", ".jsonl", ".parquet"}:
        raise AmdaError(f"{file} is a table, not a recipe. `amda init own` writes a recipe for it.")
    try:
        return tomllib.loads(read_text(file))
    except tomllib.TOMLDecodeError as error:
        raise AmdaError(
            f"{file} is not valid TOML: {error}. Text goes in straight quotes, and a path with "
            "backslashes in single ones."
        ) from error


def _source_argument(argument: StrPath) -> dict[str, str]:
    kind, equals, path = str(argument).partition("=")
    if equals and not path:
        raise AmdaError(f"--source {argument} lacks its path.")
    if not equals or Path(argument).exists():
        path = str(argument)
        kind = recognise(Path(path).expanduser())
    return {"kind": kind, "path": path}


def _describe(problem: Mapping[str, Any]) -> str:
    """One of pydantic's findings, in the recipe's own terms."""
    location = problem["loc"]
    place = "".join(f" {part + 1}" if isinstance(part, int) else f", {part}" for part in location)
    if problem["type"] == "extra_forbidden":
        message = f"there is no such setting here{_suggestion(location[-1])}"
    elif problem["type"] == "missing":
        message = "is missing"
    elif problem["type"] == "value_error":
        message = str(problem["ctx"]["error"])
    else:
        message = f"{problem['msg'].removeprefix('Input ')}, not {problem['input']!r:.60}"
    return f"{place.removeprefix(', ')}: {message}." if place else f"{message}."


def _suggestion(key: str) -> str:
    sections: dict[str, type[BaseModel]] = {
        "at the top, above every section": Recipe,
        "in [[source]], above [source.labels]": Source,
        "in a label": LabelSettings,
        "in [split]": SplitSettings,
        "in [duplicates]": DuplicateSettings,
        "in [balance]": BalanceSettings,
        "in [calibration]": CalibrationSettings,
    }
    places = {
        field.alias or name: place
        for place, section in sections.items()
        for name, field in section.model_fields.items()
    }
    close = difflib.get_close_matches(key.lower(), places, n=1)
    return f". `{close[0]}` is one, {places[close[0]]}" if close else ""
