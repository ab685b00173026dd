"""A folder of photos that nobody has rated. Its sub-folders are the categories."""

import unicodedata
from collections import Counter
from pathlib import Path

import pandas as pd

from amda_builder.sources.image_files import is_unicode
from amda_builder.sources.kind import Kind, Reading
from amda_core.errors import AmdaError
from amda_core.tables import TEXT


def read(reading: Reading) -> pd.DataFrame:
    # Imports OpenCV, which other builds of labels alone do without.
    from feature_extractors.bulk.inputs import find

    folder = reading.source.path
    if not folder.is_dir():
        raise AmdaError(f"{folder} is a file. A `folder` source takes a folder of photos.")
    found = find([str(folder)])
    paths = [Path(photo).as_posix() for photo in map(str, found.photos) if is_unicode(photo)]
    names = [unicodedata.normalize("NFC", path[len(folder.as_posix()) + 1 :]) for path in paths]
    photos = pd.DataFrame({"_name": names, "path": paths}, dtype=TEXT)
    photos["category"] = photos["_name"].str.extract(r"^([^/]*)/", expand=False)

    reasons = Counter({f"not a photo ({kind})": count for kind, count in found.skipped.items()})
    reasons["an archive, to be unpacked"] = len(found.archives)
    reasons["a name that is not UTF-8"] = len(found.photos) - len(paths)
    others = pd.DataFrame({"_left_out": list(reasons.elements())}, dtype=TEXT)
    return pd.concat([photos, others])


FOLDER = Kind(name="folder", read=read)
