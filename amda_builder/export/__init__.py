"""A manifest in other tools' formats. Each module named after a format has its `write`."""

FORMATS = ("amd-a-csv", "imagefolder", "webdataset", "mindrecord", "csv")
