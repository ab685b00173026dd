import numpy as np
import pytest

from amda import AmdaError
from amda_model.training.examples import balanced_weights, classes_of
from amda_model.training.folder import half_width
from amda_model.training.settings import Settings
from training.invented import COLUMNS, examples_of, feature_rows


def test_the_papers_settings_are_the_papers():
    settings = Settings.of("paper")
    assert (settings.backbone_batch_size, settings.batch_size) == (32, 64)
    assert (settings.learning_rate, settings.betas, settings.weight_decay) == (
        1e-4,
        (0.98, 0.999),
        1e-4,
    )
    assert (settings.patience, settings.rate_factor, settings.soft_weight) == (2, 0.5, 0.1)
    assert (settings.source_scales, settings.rank_weight) == (False, 0)


@pytest.mark.parametrize(
    ("preset", "chosen", "message"),
    [
        ("quick", {}, "no preset 'quick'"),
        ("fast", {"epoch": 3}, "no setting 'epoch'"),
        ("fast", {"epochs": 0}, "epochs cannot be 0"),
        ("fast", {"learning_rate": float("nan")}, "learning_rate cannot be nan"),
        ("fast", {"backbone": "resnet"}, "no backbone 'resnet'"),
        ("fast", {"eca_kernel": 5}, "no use for eca_kernel"),
        ("paper", {"eca_kernel": 4}, "must be odd"),
        ("paper", {"backbone": "dinov2-small"}, "built on efficientnet-b0"),
    ],
)
def test_a_bad_setting_is_named(preset, chosen, message):
    with pytest.raises(AmdaError, match=message):
        Settings.of(preset, **chosen)


def test_classes_are_steps_of_a_tenth():
    assert classes_of(np.array([0, 0.099, 0.1, 0.7 - 0.4, 0.95, 1])).tolist() == [0, 0, 1, 3, 9, 9]


def test_balanced_weights_are_inverse_to_frequency():
    weights = balanced_weights(np.array([0.51, 0.52, 0.53, 0.95, np.nan]))
    assert weights == pytest.approx([4 / 3, 4 / 3, 4 / 3, 4, 0])


def test_the_weight_column_is_used_unless_turned_off():
    rows = feature_rows(20).assign(split="train", weight=[0.0, 3.0] + [1.0] * 17 + [None])
    weights = examples_of(rows).weights[:, 0]
    assert weights / weights[-1] == pytest.approx([3] + [1] * 18)
    assert examples_of(rows, weights="none").weights[:, 0].tolist() == [1] * 20


def test_an_attribute_reads_its_own_features_and_other_labels_read_all():
    examples = examples_of(feature_rows(20))
    for label, count in {"light": 4, "color": 7, "composition": 10}.items():
        read = COLUMNS[examples.fused_features(label)]
        assert [column.split("_")[0] for column in read] == [label] * count
    assert COLUMNS[examples.fused_features("valence")] == COLUMNS


def test_a_valid_split_is_used_as_it_is():
    examples = examples_of(feature_rows())
    assert examples.valid.tolist() == (examples.rows["split"] == "valid").tolist()


def test_without_one_whole_groups_are_borrowed_for_every_label():
    rows = feature_rows(400).assign(split="train", theme=np.arange(400) // 3)
    rows.loc[30:, "light"] = np.nan
    examples = examples_of(rows, group_by="theme")
    assert 35 <= examples.valid.sum() <= 45
    assert examples.valid[:30].any()
    assert rows.assign(valid=examples.valid).groupby("theme")["valid"].nunique().max() == 1


def test_an_interval_needs_nine_errors():
    assert half_width(np.arange(1.0, 9)) is None
    assert half_width(np.append(-np.arange(1.0, 20), np.nan)) == 18
