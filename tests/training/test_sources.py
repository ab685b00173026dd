"""A source's way of rating is taken out, and what it really contains is left in."""

import numpy as np
import pytest

from amda_model.training.closed_form import ClosedForm
from amda_model.training.source_scales import fit_scales
from training.invented import examples_of, invented_rows


def learnt(rows, vectors, **settings):
    """The examples' ratings on the scale that the network is trained to."""
    examples = examples_of(rows, labels=["overall"], **settings)
    start = ClosedForm(examples, vectors)
    return examples.rows.assign(learnt=start.ratings[:, 0]), start.source_scales.get("overall")


def gap(rows, column):
    return rows.groupby("source")[column].mean().diff().iloc[-1]


def test_an_offset_and_a_stretch_are_recovered():
    rows, vectors = invented_rows(600)
    second = rows.index % 2 == 1
    rows = rows.assign(source=np.where(second, "b", "a"), truth=rows["overall"])
    rows.loc[second, "overall"] = 0.6 * rows["overall"] + 0.05
    vectors[second] += 1  # The photos give their source away.
    rows, scales = learnt(rows, vectors)
    assert scales["b"][0] / scales["a"][0] == pytest.approx(0.6, abs=0.04)
    assert gap(rows, "overall") < -0.1
    assert gap(rows, "learnt") == pytest.approx(gap(rows, "truth"), abs=0.02)
    assert rows["learnt"].mean() == pytest.approx(rows["overall"].mean(), abs=1e-6)


def test_a_source_of_better_photos_stays_better():
    rows, vectors = invented_rows(600, noise=0.06)
    rows, _ = learnt(rows.assign(source=np.where(rows["overall"] > 0.5, "b", "a")), vectors)
    assert gap(rows, "learnt") == pytest.approx(gap(rows, "overall"), rel=0.1)


def test_scales_can_be_turned_off():
    rows, vectors = invented_rows(100)
    rows = rows.assign(source=np.where(rows["overall"] > 0.5, "b", "a"))
    rows, scales = learnt(rows, vectors, source_scales=False)
    assert scales is None
    assert rows["learnt"].equals(rows["overall"])


def test_a_tiny_source_is_taken_as_it_stands_and_a_constant_one_breaks_nothing():
    generator = np.random.default_rng(0)
    sources = np.repeat([0, 1, 2], [100, 100, 3])
    judged = generator.normal(size=203)
    ratings = np.choose(sources, [0.5 + 0.1 * judged, 0.3, 0.9])
    scales, offsets = fit_scales(ratings, judged, sources)
    assert (scales[2], offsets[2]) == (1, 0)
    assert np.isfinite(offsets).all()
    assert (scales > 0.1).all()
