"""Putting a report together, and writing it as a page or as separate figures."""

import base64
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from amda.reports import gallery
from amda.reports.blocks import Block, Photos
from amda.reports.dataset import dataset_part, feature_columns
from amda.reports.folder import write_files
from amda.reports.model import model_part
from amda.reports.plotting import Chart
from amda.reports.table import Table, cell_text
from amda_builder.statistics.audit import Audit
from amda_core.files import StrPath, replacing
from amda_model.evaluation import Evaluation
from feature_extractors.measures.thumbnail import THUMBNAIL
from feature_extractors.runner.measuring import measure


class Report:
    def __init__(self, audit: Audit | None, evaluations: Sequence[Evaluation] = ()) -> None:
        self.audit = audit
        self.parts = [model_part(evaluations)] if evaluations else []
        if audit is not None:
            dataset = dataset_part(audit)
            said = [finding for part in self.parts for finding in part.findings]
            dataset.findings = [finding for finding in dataset.findings if finding not in said]
            self.parts.append(dataset)

    def write(
        self,
        out: StrPath | None,
        *,
        figures: StrPath | None,
        images: bool,
        jobs: int | None,
        gallery_size: int | None = None,
    ) -> None:
        if out is not None:
            data = self._script_data(images, jobs, gallery_size)
            page = _templates().get_template("report.jinja").render(parts=self.parts, data=data)
            with replacing(out) as draft:
                draft.write_bytes(page.encode())
        if figures is not None:
            write_files(figures, dict(self._figure_files()))

    def _blocks(self) -> Iterator[Block]:
        return (
            block for part in self.parts for section in part.sections for block in section.blocks
        )

    def _script_data(self, images: bool, jobs: int | None, most: int | None) -> dict[str, Any]:
        shelved = (block.shelves for block in self._blocks() if isinstance(block, Photos))
        paths = {card.id: card.path for shelves in shelved for s in shelves for card in s.cards}
        rows = None
        if self.audit is not None and len(self.audit.rows):
            pictured = images and self.audit.rows["path"].notna().any()
            default = gallery.MOST_WITH_PICTURES if pictured else gallery.MOST_WITHOUT
            chosen = gallery.choose_rows(self.audit, most or default)
            readable = chosen[~chosen.index.isin(self.audit.problems.index)].dropna(subset="path")
            paths |= dict(zip(readable["id"], readable["path"], strict=True))
            features = [name for group in feature_columns(self.audit).values() for name in group]
            rows = gallery.gallery_data(self.audit, chosen, features)
        return {"gallery": rows, "pictures": _thumbnails(paths, jobs) if images else []}

    def _figure_files(self) -> Iterator[tuple[str, bytes]]:
        for block in self._blocks():
            if isinstance(block, Chart):
                yield f"{block.name}.svg", block.svg.encode()
                yield f"{block.name}.png", block.png()
            elif isinstance(block, Table):
                yield f"{block.name}.md", block.markdown().encode()
                yield f"{block.name}.tex", block.latex().encode()


def _thumbnails(paths: Mapping[str, str | None], jobs: int | None) -> list[tuple[str, str]]:
    """Ids with their pictures, in Base64. A photo that cannot be read has none."""
    known = {name: path for name, path in paths.items() if path}
    if not known:
        return []
    measured = measure(list(known.values()), [THUMBNAIL], jobs=jobs, task="Thumbnails")
    pictures = measured["thumbnail"].set_axis(list(known)).dropna()
    return [(name, base64.b64encode(jpeg).decode()) for name, jpeg in pictures.items()]


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("amda.reports", "page"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"cell": cell_text, "around_commands": re.compile("`(amda .*?)`").split}
    templates.tests |= {
        "table": lambda block: isinstance(block, Table),
        "chart": lambda block: isinstance(block, Chart),
    }
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return templates
