"""A folder of photos that nobody has rated."""

import pandas as pd

from amda_builder.sources.image_files import PHOTO_SUFFIX, ImageFiles
from amda_builder.sources.kind import Kind, Reading
from amda_core.errors import AmdaError
from amda_core.tables import TEXT


def read(reading: Reading) -> pd.DataFrame:
    folder = reading.source.path
    if not folder.is_dir():
        raise AmdaError(f"{folder} is a file. A `folder` source takes a folder of photos.")
    paths = ImageFiles([folder]).paths
    rows = pd.DataFrame({"_name": list(paths), "path": list(paths.values())}, dtype=TEXT)
    reasons = [None if PHOTO_SUFFIX.search(name) else "not a photo" for name in paths]
    if None not in reasons:
        raise AmdaError(
            f"There are no photos in {folder} or below it. JPEG, PNG, WebP, TIFF, BMP, GIF, HEIC "
            "and AVIF files count."
        )
    sub_folder = rows["_name"].str.extract(r"^([^/]*)/", expand=False)
    return rows.assign(category=sub_folder, _left_out=pd.array(reasons, dtype=TEXT))


FOLDER = Kind(name="folder", read=read)
