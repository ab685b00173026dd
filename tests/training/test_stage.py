"""The loop, and what it relies on in MindSpore."""

from dataclasses import replace

import numpy as np
import pytest

from amda import AmdaError
from amda_model.card import Epoch
from amda_model.framework import nn
from amda_model.training import stage as stages
from amda_model.training.checkpoints import Checkpoints
from amda_model.training.layers import dense, tensor, weights_of
from amda_model.training.settings import Settings
from amda_model.training.stage import Stage, adam, learning_rate_after, run_stage

SETTINGS = Settings.of("paper", learning_rate=0.1)


class Line(nn.Cell):
    def __init__(self):
        super().__init__()
        self.layer = dense(np.zeros((1, 1)))

    def construct(self, x):
        return ((self.layer(x) - 3 * x) ** 2).mean()


def line_stage(valid_losses):
    """Gives the stage, and a list that gains its weight at every validation."""
    line, seen, losses = Line(), [], iter(valid_losses)

    def validate():
        loss = next(losses)
        seen.append(line.layer.weight.item())
        return {"valid_loss": loss}

    def batch(rows, generator):
        return [generator.random((len(rows), 1), np.float32)]

    return Stage("line", line, np.arange(10), 4, 5, batch, validate), seen


def test_the_best_epoch_is_kept_and_never_the_untrained_one(tmp_path):
    stage, seen = line_stage([0.1, 5, 2, 3, 4, 4])
    history = run_stage(stage, SETTINGS, Checkpoints(tmp_path))
    assert [epoch.epoch for epoch in history if epoch.kept] == [2]
    assert stage.objective.layer.weight.item() == seen[2] != seen[-1]
    assert [epoch.learning_rate for epoch in history[1:]] == [0.1, 0.1, 0.1, 0.1, 0.05]


def test_a_lowered_rate_reaches_the_optimizer(tmp_path):
    stage, seen = line_stage([9, 1, 2, 3, 4, 5])
    run_stage(stage, SETTINGS.model_copy(update={"rate_factor": 1e-3}), Checkpoints(tmp_path))
    moves = np.abs(np.diff(seen))
    assert moves[3] < moves[2] / 100


def test_the_rate_halves_after_each_two_epochs_without_gain():
    accuracies = [0.9, 0.2, 0.2, 0.3, 0.3, 0.1, 0.2, 0.2, 0.4]
    history = [
        Epoch(stage="", epoch=number, learning_rate=0, valid_accuracy=accuracy)
        for number, accuracy in enumerate(accuracies)
    ]
    rates = [learning_rate_after(history[: done + 1], SETTINGS) / 0.1 for done in range(9)]
    assert rates == [1, 1, 1, 1, 1, 0.5, 0.5, 0.25, 0.25]


def test_a_resumed_stage_repeats_an_unbroken_one_exactly(tmp_path):
    losses = [9, 5, 6, 7, 4, 3]
    whole, _ = line_stage(losses)
    expected = run_stage(whole, SETTINGS, Checkpoints(tmp_path / "whole"))
    with pytest.raises(StopIteration):
        run_stage(line_stage(losses[:3])[0], SETTINGS, Checkpoints(tmp_path))
    resumed, _ = line_stage(losses[3:])
    assert run_stage(resumed, SETTINGS, Checkpoints(tmp_path)) == expected
    assert resumed.objective.layer.weight.item() == whole.objective.layer.weight.item()


def test_a_damaged_checkpoint_restarts_the_stage(tmp_path, caplog):
    expected = run_stage(line_stage(range(6))[0], SETTINGS, Checkpoints(tmp_path))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:50])
    assert run_stage(line_stage(range(6))[0], SETTINGS, Checkpoints(tmp_path)) == expected
    assert "damaged" in caplog.text


def test_a_loss_that_is_not_finite_stops_the_stage(tmp_path):
    stage = replace(line_stage(range(6))[0], batch=lambda *_: [np.full((4, 1), np.nan, np.float32)])
    with pytest.raises(AmdaError, match=r"not finite .* epoch 1 of the stage line"):
        run_stage(stage, SETTINGS, Checkpoints(tmp_path))


def test_a_long_stage_says_how_long_it_will_take(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(stages, "LONG_SECONDS", 0)
    with caplog.at_level("INFO", "amda"):
        run_stage(line_stage(range(6))[0], SETTINGS, Checkpoints(tmp_path))
    assert caplog.text.count("Stage line will take about 0:") == 1


def test_adam_adds_weight_decay_to_the_gradient_and_spares_batch_norm():
    cell = nn.SequentialCell(dense(np.full((1, 1), 2.0), 1.0), nn.BatchNorm1d(1))
    settings = Settings.of("paper", learning_rate=0.1, weight_decay=0.5)
    optimizer = adam(cell.trainable_params(), settings)
    expected = np.array([2.0, 1.0, 1.0, 0.0])  # weight, bias, gamma, beta
    mean, square = np.zeros(4), np.zeros(4)
    for step, gradient in enumerate([-0.7, 0.2, -3.0], 1):
        optimizer(tuple(tensor(np.full(p.shape, gradient)) for p in cell.trainable_params()))
        decayed = gradient + 0.5 * expected * [1, 1, 0, 0]
        mean, square = 0.98 * mean + 0.02 * decayed, 0.999 * square + 0.001 * decayed**2
        expected -= 0.1 * (mean / (1 - 0.98**step)) / np.sqrt(square / (1 - 0.999**step))
    assert [p.item() for p in cell.trainable_params()] == pytest.approx(expected, abs=1e-4)


def test_batch_norms_momentum_is_the_share_of_the_old_statistics():
    norm = nn.BatchNorm1d(1, momentum=0.9).set_train(True)
    norm(tensor(np.array([[4.0], [6.0]]))).asnumpy()
    statistics = weights_of(norm)
    assert statistics["moving_mean"] == pytest.approx(0.9 * 0 + 0.1 * 5)
    assert statistics["moving_variance"] == pytest.approx(0.9 * 1 + 0.1 * 2)
