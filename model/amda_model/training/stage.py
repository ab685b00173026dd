"""The training loop: epochs, the falling learning rate, checkpoints and the best epoch."""

import math
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np

from amda_core.errors import AmdaError
from amda_core.progress import Advance, log, progress
from amda_model.card import Epoch
from amda_model.framework import ms, nn
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.layers import load_weights, weights_of
from amda_model.training.settings import Settings

Batch = Sequence[np.ndarray]

TIMED_STEPS = 2  # after the first, which compiles the graph
LONG_SECONDS = 30


@dataclass(frozen=True)
class Stage:
    name: str
    objective: nn.Cell  # from a batch to its loss; it holds all that this stage may change
    rows: np.ndarray
    batch_size: int
    epochs: int
    batch: Callable[[np.ndarray, np.random.Generator], Batch]
    validate: Callable[[], dict[str, Any]]  # gives the `valid_` fields of an Epoch

    @property
    def steps(self) -> int:
        return math.ceil(len(self.rows) / self.batch_size)


def random_for(seed: int, purpose: str, number: int = 0) -> np.random.Generator:
    """A generator that depends on nothing drawn before, so that a resumed run repeats exactly."""
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), number])


def dropout_mask(shape: Sequence[int], rate: float, generator: np.random.Generator) -> np.ndarray:
    """Drawn here because the state of MindSpore's own dropout cannot be put in a checkpoint."""
    return (generator.random(shape, np.float32) >= rate) / np.float32(1 - rate)


def adam(parameters: Sequence[ms.Parameter], settings: Settings) -> nn.Adam:
    """Weight decay is added to the gradient, and spares batch norm's `gamma` and `beta`."""
    beta1, beta2 = settings.betas
    return nn.Adam(
        parameters, settings.learning_rate, beta1, beta2, weight_decay=settings.weight_decay
    )


def run_stage(stage: Stage, settings: Settings, checkpoints: Checkpoints) -> list[Epoch]:
    """Train, from the last checkpoint if there is one, and leave the best epoch's weights."""
    optimizer = adam(stage.objective.trainable_params(), settings)
    trainer = nn.TrainOneStepCell(stage.objective, optimizer)
    if stored := checkpoints.load(stage.name):
        state, history = stored
        load_weights(trainer, state, "now.")
        log.info(f"Stage {stage.name}: resuming after epoch {history[-1].epoch}.")
    else:
        state, history = {}, [_checked(stage, 0, settings.learning_rate, None)]

    steps_left = (stage.epochs + 1 - len(history)) * stage.steps
    with progress(f"Training {stage.name}", steps_left) as advance:
        advance = _announcing(advance, stage.name, steps_left)
        for number in range(len(history), stage.epochs + 1):
            rate = learning_rate_after(history, settings)
            optimizer.learning_rate.set_data(ms.Tensor(rate, ms.float32))
            trainer.set_train(True)
            losses = []
            for batch in _batches(stage, random_for(settings.seed, stage.name, number)):
                losses.append(_finite(trainer(*map(ms.Tensor, batch)).item(), stage, number))
                advance(1)
            history.append(_checked(stage, number, rate, float(np.mean(losses))))
            if _best(history) is history[-1]:
                state |= weights_of(stage.objective, "best.")
            state |= weights_of(trainer, "now.")
            checkpoints.save(stage.name, state, history)

    load_weights(stage.objective, state, "best.")
    stage.objective.set_train(False)
    _best(history).kept = True
    return history


def learning_rate_after(history: Sequence[Epoch], settings: Settings) -> float:
    """The rate falls each time that `patience` epochs in a row bring no gain."""
    rate, best, waited = settings.learning_rate, -math.inf, 0
    for epoch in history[1:]:
        waited = 0 if _merit(epoch) > best else waited + 1
        best = max(best, _merit(epoch))
        if waited == settings.patience:
            rate, waited = rate * settings.rate_factor, 0
    return rate


def _merit(epoch: Epoch) -> float:
    return -(epoch.valid_loss or 0) if epoch.valid_accuracy is None else epoch.valid_accuracy


def _best(history: Sequence[Epoch]) -> Epoch:
    return max(history[1:], key=lambda epoch: (_merit(epoch), -(epoch.valid_loss or 0)))


def _checked(stage: Stage, number: int, rate: float, train_loss: float | None) -> Epoch:
    valid = stage.validate()
    _finite(valid["valid_loss"], stage, number)
    return Epoch(stage=stage.name, epoch=number, learning_rate=rate, train_loss=train_loss, **valid)


def _finite(loss: float, stage: Stage, number: int) -> float:
    if not math.isfinite(loss):
        raise AmdaError(
            f"The loss is not finite ({loss}) in epoch {number} of the stage {stage.name}, so "
            "training stopped and wrote no model. Try a lower --learning-rate."
        )
    return loss


def _batches(stage: Stage, generator: np.random.Generator) -> Iterator[Batch]:
    """Each is prepared while the one before it trains."""
    # The last batch is filled up from the first, so that one compiled graph serves them all.
    shape = (stage.steps, min(stage.batch_size, len(stage.rows)))
    first, *later = np.resize(generator.permutation(stage.rows), shape)
    with ThreadPoolExecutor(1) as ahead:
        batch = stage.batch(first, generator)
        for rows in later:
            coming = ahead.submit(stage.batch, rows, generator)
            yield batch
            batch = coming.result()
        yield batch


def _announcing(advance: Advance, name: str, total: int) -> Advance:
    """Like `advance`, and says how long a long stage will take once its first steps are timed."""
    times: list[float] = []

    def step(count: int) -> None:
        advance(count)
        if len(times) > TIMED_STEPS:
            return
        times.append(time.monotonic())
        if len(times) > TIMED_STEPS and (seconds := np.diff(times).min() * total) >= LONG_SECONDS:
            log.info(
                f"Stage {name} will take about {timedelta(seconds=round(seconds))}. If it is "
                "stopped, the same command resumes after the last finished epoch."
            )

    return step
