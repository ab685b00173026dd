"""python -m amda_model.subject_detector ECSSD --out subject_detector.onnx"""

import logging
from pathlib import Path

import click

from amda_model.subject_detector.examples import split_photos
from amda_model.subject_detector.training import train_detector


@click.command()
@click.argument("ecssd", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(path_type=Path), help="The ONNX file.")
@click.option("--copies", default=80, show_default=True, help="Varied copies of each photo.")
@click.option("--epochs", default=3, show_default=True)
def main(ecssd: Path, out: Path, copies: int, epochs: int) -> None:
    """Train the subject detector on four fifths of ECSSD's images/ and masks/."""
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    training_photos, _ = split_photos(ecssd)
    train_detector(training_photos, out, copies=copies, epochs=epochs)


main()
