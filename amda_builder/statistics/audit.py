"""The audit of one manifest: the rows at fault, and the summary that `amda stats` prints."""

from collections.abc import Mapping
from functools import cached_property
from itertools import combinations
from typing import Any

import pandas as pd

from amda_builder.flags import flag_excess, flags_with
from amda_builder.statistics import copies, files
from amda_builder.statistics.correlations import correlations
from amda_builder.statistics.findings import findings
from amda_builder.statistics.labels import LabelTotals
from amda_core.folds import hash_of_ids
from amda_core.manifest import Manifest, SourceInfo
from amda_core.ranks import source_only_srocc

PREDICTED = "predicted_"


class Audit:
    def __init__(self, manifest: Manifest, thresholds: Mapping[str, float] | None = None) -> None:
        self.info = manifest.info
        self.flags = flags_with(thresholds)
        rows = manifest.rows.reset_index(drop=True)
        # Grouping by a category is several times faster than by text.
        self.rows = rows.assign(
            source=pd.Categorical(rows["source"], rows["source"].unique()),
            split=rows["split"].astype("category"),
        )
        self.sources: list[str] = self.rows["source"].cat.categories.tolist()
        self.labels = self.info.labels
        scores = [name for name in rows if name.startswith(PREDICTED)]
        self.scores = sorted(scores, key=lambda name: name != f"{PREDICTED}overall")

    @cached_property
    def copies(self) -> pd.DataFrame:
        """The rows that have a copy."""
        return self.rows[copies.has_copy(self.rows)]

    @cached_property
    def lesser_copies(self) -> pd.Index:
        """Every copy but the best of its group."""
        return copies.lesser_copies(self.copies, next(iter(self.scores), None))

    @cached_property
    def problems(self) -> pd.Series:
        """Why each unusable row is so."""
        return files.problems(self.rows)

    @cached_property
    def excess(self) -> pd.DataFrame:
        """A column per flag: over 0 where it is raised, null where it was not measured."""
        return flag_excess(self.rows, self.flags)

    def id_lists(self) -> dict[str, pd.Series]:
        """The ids of the rows that one might leave out, by reason."""
        chosen = {name: self.rows.index[excess > 0] for name, excess in self.excess.items()}
        chosen |= {"unreadable": self.problems.index, "lesser_copies": self.lesser_copies}
        return {name: self.rows["id"][rows] for name, rows in chosen.items()}

    @cached_property
    def summary(self) -> dict[str, Any]:
        totals = LabelTotals(self.rows, self.labels + self.scores)
        reasons = files.reasons(self.problems).value_counts()
        summary = {
            "rows": len(self.rows),
            "synthetic": self.info.synthetic,
            "splits": totals.splits(),
            "test_ids": hash_of_ids(self.rows["id"][self.rows["split"] == "test"].tolist()),
            "labels": self._labels(totals),
            "predicted": {
                name.removeprefix(PREDICTED): totals.describe(name) for name in self.scores
            },
            "sources": {source: self._source(source, totals) for source in self.sources},
            "correlations": self._correlations(),
            "agreement": copies.source_agreement(self.copies, self.labels),
            "moved_rows": int(self.rows["moved_from"].count()) if "moved_from" in self.rows else 0,
            "duplicates": copies.count_copies(self.copies),
            "missing_files": int(reasons.get(files.NOT_FOUND, 0)),
            "errors": {reason: int(count) for reason, count in reasons.items()},
            "flagged": int((self.excess > 0).any(axis=1).sum()),
            "flags": self._flags(),
        }
        return summary | {"findings": findings(summary)}

    def _labels(self, totals: LabelTotals) -> dict[str, Any]:
        ratings = self.rows[["source", *self.labels]]
        train, test = (ratings[self.rows["split"] == split] for split in ("train", "test"))
        return {
            label: totals.describe(label)
            | {"source_only_srocc": source_only_srocc(train, test, label)}
            for label in self.labels
        }

    def _source(self, source: str, totals: LabelTotals) -> dict[str, Any]:
        splits = totals.splits(source)
        labels = {label: totals.describe(label, source) for label in self.labels}
        known = (info for info in self.info.sources if info.name == source)
        info = next(known, SourceInfo(name=source, kind=""))
        return {
            "rows": sum(splits.values()),
            "splits": splits,
            "labels": {label: figures for label, figures in labels.items() if figures["n"]},
            "unusable": int((self.rows["source"][self.problems.index] == source).sum()),
        } | info.model_dump(exclude={"name", "checksums", "rows_kept"})

    def _correlations(self) -> list[dict[str, Any]]:
        pairs = correlations(self.rows, list(combinations(self.labels, 2)))
        return [{"labels": list(pair)} | figures for pair, figures in pairs.items() if figures["n"]]

    def _flags(self) -> dict[str, Any]:
        return {
            flag.name: {
                "n": int((self.excess[flag.name] > 0).sum()),
                "measured": int(self.excess[flag.name].count()),
                "threshold": flag.threshold,
                "rule": flag.rule,
            }
            for flag in self.flags
        }
