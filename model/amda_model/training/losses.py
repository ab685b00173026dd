"""The losses. A weight of 0 masks a rating, whose value may then be any finite number."""

from amda_model.framework import ms, ops

RANK_TEMPERATURE = 0.5  # in standard deviations of the label


def squared_error(predicted: ms.Tensor, rated: ms.Tensor, weights: ms.Tensor) -> ms.Tensor:
    return _weighted_mean(ops.square(predicted - rated), weights)


def class_loss(logits: ms.Tensor, one_hot: ms.Tensor, weights: ms.Tensor) -> ms.Tensor:
    """Cross-entropy. `weights` is a column."""
    return _weighted_mean(-(one_hot * ops.log_softmax(logits, 1)).sum(1, keepdims=True), weights)


def soft_loss(student: ms.Tensor, teacher: ms.Tensor, weights: ms.Tensor) -> ms.Tensor:
    """The relative entropy KL(teacher || student) of logits. Only the student learns."""
    taught = ops.log_softmax(ops.stop_gradient(teacher), 1)
    entropies = ops.exp(taught) * (taught - ops.log_softmax(student, 1))
    return _weighted_mean(entropies.sum(1, keepdims=True), weights)


def ranking_loss(
    predicted: ms.Tensor, rated: ms.Tensor, weights: ms.Tensor, same_source: ms.Tensor
) -> ms.Tensor:
    """RankNet's loss on each label, over the pairs that the square matrix `same_source` marks.

    Its target is the chance that the ratings' own gap implies. A hard 0 or 1 would push scores
    further apart than the ratings are, against the squared error.
    """
    gaps = (predicted.expand_dims(1) - predicted.expand_dims(0)) / RANK_TEMPERATURE
    chances = ops.sigmoid((rated.expand_dims(1) - rated.expand_dims(0)) / RANK_TEMPERATURE)
    pair_weights = weights.expand_dims(1) * weights.expand_dims(0) * same_source.expand_dims(2)
    return _weighted_mean(ops.Softplus()(gaps) - chances * gaps, pair_weights)


def _weighted_mean(values: ms.Tensor, weights: ms.Tensor) -> ms.Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-12)
