"""Finding a dataset's label files, wherever in its download they lie."""

import os
import re
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

DEEPEST = 4
SUFFIXES = (".csv", ".txt", ".json", ".xlsx", ".mat", ".jpgl")


def is_hidden(name: str) -> bool:
    """True also for what macOS and Office leave beside real files."""
    return name.startswith((".", "~$")) or name == "__MACOSX"


class LabelFiles:
    """The files that could hold labels under a folder (or beside a file), the shallowest first."""

    def __init__(self, path: Path, skip: Collection[str] = ()) -> None:
        self.folder = path.parent if path.is_file() else path
        self._skip = {name.lower() for name in skip}

    def find(self, *patterns: str) -> Path | None:
        """The first file to match, trying the patterns in turn."""
        return next((file for pattern in patterns for file in self.find_all(pattern)), None)

    def find_all(self, pattern: str) -> list[Path]:
        """Match the end of each path, such as `merge/*.csv`, in any letter case."""
        end = re.escape(pattern).replace(r"\*", "[^/]*")
        matches = re.compile(f"(^|/){end}$", re.IGNORECASE).search
        return [self.folder / name for name in self._files if matches(name)]

    @cached_property
    def _files(self) -> list[str]:
        files, level = [], [""]
        for _ in range(DEEPEST + 1):
            below = []
            for folder in level:
                with os.scandir(self.folder / folder) as entries:
                    for entry in entries:
                        if entry.is_dir():
                            below.append((folder, entry.name))
                        elif entry.name.lower().endswith(SUFFIXES) and not is_hidden(entry.name):
                            files.append(folder + entry.name)
            level = [
                f"{folder}{name}/"
                for folder, name in below
                if not is_hidden(name)
                and name.lower() not in self._skip
                and os.access(self.folder / folder / name, os.R_OK | os.X_OK)
            ]
        return sorted(files, key=lambda name: (name.count("/"), name))
