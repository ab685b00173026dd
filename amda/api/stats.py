"""`amda.stats`: statistics and an audit of a manifest."""

from collections.abc import Mapping
from typing import Any

from amda.reports import check_destinations
from amda.reports.folder import write_files
from amda_builder.statistics.audit import Audit
from amda_core.files import StrPath
from amda_core.manifest import Manifest

BULKY_COLUMNS = ("fingerprint", "sha256")  # most of a manifest, and summed up in `group`


def stats(
    manifest: StrPath,
    *,
    html: StrPath | None = None,
    images: bool = True,
    figures: StrPath | None = None,
    thresholds: Mapping[str, float] | None = None,
    lists: StrPath | None = None,
    gallery: int | None = None,
    jobs: int | None = None,
) -> dict[str, Any]:
    """Describe and audit a manifest, and give what `amda stats --json` prints.

    Args:
        manifest: the file that `build`, `features` or `score` wrote.
        html: a file to write the report to.
        images: whether the report holds thumbnails of the photos.
        figures: a folder for the figures (SVG, PNG) and tables (Markdown, LaTeX).
        thresholds: those of the quality flags to change, such as `{"blurry": 0.3}`.
        lists: a folder for the ids of flagged, unreadable and copied photos, a file for each kind.
        gallery: the most rows in the report's gallery.
        jobs: how many thumbnails to make at once.
    """
    check_destinations(html, figures, lists)
    audit = Audit(Manifest.read(manifest, without=BULKY_COLUMNS), thresholds)
    if lists is not None:
        texts = {f"{name}.txt": "".join(ids + "\n") for name, ids in audit.id_lists().items()}
        write_files(lists, {name: text.encode() for name, text in texts.items()})
    if html is not None or figures is not None:
        from amda.reports.report import Report  # imports Matplotlib

        Report(audit).write(html, figures=figures, images=images, jobs=jobs, gallery_size=gallery)
    return audit.summary
