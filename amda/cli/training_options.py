"""The options that `train` and `ablate` share. One that is left out takes the preset's value."""

from collections.abc import Callable
from typing import Any

import click

from amda.cli.common import backbone_weights_option, device_option, jobs_option

_OPTIONS = (
    click.option("--epochs", type=int, help="Of every stage.  [default: 12; paper: 40]"),
    click.option("--seed", type=int, default=0, show_default=True),
    click.option(
        "--group-by",
        metavar="COLUMN",
        help="Hold out rows that share this column's value together.  [default: the recipe's]",
    ),
    click.option(
        "--backbone",
        metavar="NAME",
        help="efficientnet-b0, dinov2-small, siglip2-base, or none for stored features alone.",
    ),
    backbone_weights_option,
    click.option(
        "--weights",
        type=click.Choice(["manifest", "balanced", "none"]),
        help="Weigh rows by the manifest's weight column, if it has one, or inversely to how "
        "common their rating is.  [default: manifest]",
    ),
    device_option,
    jobs_option,
    click.option("--batch-size", type=int, help="[default: 64]"),
    click.option("--learning-rate", type=float, help="[default: 3e-4; paper: 1e-4]"),
    click.option("--betas", type=(float, float), help="[default: 0.9 0.999; paper: 0.98 0.999]"),
    click.option("--weight-decay", type=float, help="[default: 1e-4]"),
    click.option(
        "--patience", type=int, help="Epochs without gain until the rate falls.  [default: 2]"
    ),
    click.option(
        "--rate-factor", type=float, help="What it is then multiplied by.  [default: 0.5]"
    ),
    click.option("--dropout", type=float, help="[default: 0.5]"),
    click.option(
        "--backbone-epochs",
        type=int,
        help="paper: epochs of stage 1; 0 freezes the backbone.  [default: 12, or --epochs]",
    ),
    click.option("--backbone-batch-size", type=int, help="paper: in stage 1.  [default: 32]"),
    click.option("--eca-kernel", type=int, help="paper: 0 for no ECA.  [default: 3]"),
    click.option(
        "--order",
        metavar="LABELS",
        help="paper: of the attributes' stages.  [default: light,color,composition]",
    ),
)


def training_options(function: Callable[..., Any]) -> Callable[..., Any]:
    for option in reversed(_OPTIONS):
        function = option(function)
    return function
