"""What the statistics mean, in plain words."""

from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

from amda_core.progress import counted

HIGH_BASELINE = 0.3  # SROCC from the source alone
LOW_AGREEMENT = 0.5  # SROCC between two sources
WIDE_OFFSET = 0.1  # between two sources' ratings of the same photos
LEAST_SHARED = 20  # photos, for either of those two to mean much

SYNTHETIC = "Some ratings are synthetic: a program made them, so they say nothing about taste."


class Finding(TypedDict):
    text: str
    warning: bool


def findings(summary: dict[str, Any]) -> list[Finding]:
    """The warnings first."""
    topics = (_synthetic, _baseline, _copies, _agreement, _files, _flags, _scores)
    found = [finding for topic in topics for finding in topic(summary)]
    return sorted(found, key=lambda finding: not finding["warning"])


def listing(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _synthetic(summary: dict[str, Any]) -> Iterator[Finding]:
    if summary["synthetic"]:
        yield Finding(text=SYNTHETIC, warning=True)


def _baseline(summary: dict[str, Any]) -> Iterator[Finding]:
    baselines = {
        label: figures["source_only_srocc"]
        for label, figures in summary["labels"].items()
        if figures["source_only_srocc"] is not None
    }
    high = [
        f"{value:.2f} of {label}" for label, value in baselines.items() if value >= HIGH_BASELINE
    ]
    if high:
        text = (
            f"Source alone explains SROCC {listing(high)}. A model gets that much by telling the "
            "sources apart, so judge it within each source."
        )
        yield Finding(text=text, warning=True)
    elif baselines:
        text = f"Source alone explains little: SROCC {max(baselines.values()):.2f} at most."
        yield Finding(text=text, warning=False)


def _copies(summary: dict[str, Any]) -> Iterator[Finding]:
    copies = summary["duplicates"]
    if leaking := copies["in_another_split"]:
        text = f"{leaking:,} photos have a copy in another split, which flatters test results."
        yield Finding(text=text, warning=True)
    if shared := copies["in_another_source"]:
        yield Finding(text=f"{shared:,} photos have a copy in another source.", warning=False)
    if copies["rows"] > shared:
        text = f"{copies['rows'] - shared:,} photos have a copy within their own source only."
        yield Finding(text=text, warning=False)
    if moved := summary["moved_rows"]:
        text = f"{counted(moved, 'row')} moved to another split to stay with the same group."
        yield Finding(text=text, warning=False)


def _agreement(summary: dict[str, Any]) -> Iterator[Finding]:
    for pair in summary["agreement"]:
        if pair["n"] < LEAST_SHARED:
            continue
        first, second = pair["sources"]
        opening = f"On the {pair['n']:,} photos that they share,"
        if pair["srocc"] is not None and pair["srocc"] < LOW_AGREEMENT:
            text = f"{opening} {first} and {second} hardly agree on {pair['label']}"
            yield Finding(text=f"{text} (SROCC {pair['srocc']:.2f}).", warning=True)
        if abs(offset := pair["mean_difference"]) >= WIDE_OFFSET:
            way = "higher" if offset > 0 else "lower"
            text = f"{opening} {first} rates {pair['label']} {abs(offset):.2f} {way} than {second}."
            yield Finding(text=text, warning=True)


def _files(summary: dict[str, Any]) -> Iterator[Finding]:
    if missing := summary["missing_files"]:
        text = f"{counted(missing, 'image file')} cannot be found."
        yield Finding(text=text, warning=True)
    if unreadable := sum(summary["errors"].values()) - missing:
        text = f"{counted(unreadable, 'photo')} cannot be read."
        yield Finding(text=text, warning=True)


def _flags(summary: dict[str, Any]) -> Iterator[Finding]:
    flags = summary["flags"]
    if summary["flagged"]:
        raised = sorted((name for name in flags if flags[name]["n"]), key=lambda n: -flags[n]["n"])
        kinds = ", ".join(f"{flags[name]['n']:,} {name.replace('_', ' ')}" for name in raised)
        text = f"The quality checks flag {counted(summary['flagged'], 'photo')}: {kinds}."
        yield Finding(text=text, warning=False)
    if not flags["odd_size"]["measured"]:
        text = "No photo was read, so copies are known by their ids alone and nothing is flagged."
        yield Finding(text=text, warning=False)
    elif not flags["blurry"]["measured"]:
        text = "Blur and exposure were not measured: `amda features --groups quality` adds them."
        yield Finding(text=text, warning=False)


def _scores(summary: dict[str, Any]) -> Iterator[Finding]:
    for label, figures in list(summary["predicted"].items())[:1]:
        if figures["n"]:
            text = f"A model scored {counted(figures['n'], 'photo')}, with a mean {label} of"
            yield Finding(text=f"{text} {figures['mean']:.2f}.", warning=False)
