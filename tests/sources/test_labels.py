import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amda_builder.labels import scaled_labels

SEEDED = settings(derandomize=True, max_examples=100, deadline=None, database=None)
SCALES = st.tuples(st.floats(-1000, 1000), st.floats(0.01, 1000)).map(lambda s: (s[0], sum(s)))
SHARES = st.lists(st.none() | st.floats(0, 1), max_size=10).map(lambda s: np.array(s, float))


def on_scale(shares, scale):
    low, high = scale
    return np.clip(low + shares * (high - low), low, high)


@SEEDED
@given(SCALES, SHARES)
def test_a_label_is_the_ratings_place_on_its_scale(scale, shares):
    ratings = np.array([*scale, *on_scale(shares, scale)])

    labels = scaled_labels(pd.DataFrame({"x": ratings}), {"overall": {"x": scale}})

    assert labels["overall"][:2].tolist() == [0, 1]
    np.testing.assert_allclose(labels["overall"][2:], shares, atol=1e-9)
    np.testing.assert_array_equal(labels["raw_overall"], ratings)
    assert labels.dropna().sort_values("raw_overall")["overall"].is_monotonic_increasing


@SEEDED
@given(SCALES, SCALES, SHARES)
def test_columns_on_different_scales_count_alike(first, second, shares):
    table = pd.DataFrame({"a": on_scale(shares, first), "b": on_scale(1 - shares, second)})
    labels = scaled_labels(table, {"color": {"a": first, "b": second}})["color"]
    assert labels.isna().tolist() == np.isnan(shares).tolist()
    assert labels.dropna().to_numpy() == pytest.approx(0.5)
