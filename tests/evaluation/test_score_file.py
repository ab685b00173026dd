import pandas as pd
import pytest

import amda
from amda_core.manifest import Manifest, ManifestInfo

RATINGS = {"a/007.jpg": 0.1, "a/2.jpg": 0.4, "a/twin.jpg": 0.6, "b/4.jpg": 0.9, "b/twin.jpg": 0.7}


@pytest.fixture
def judge(tmp_path):
    rows = pd.DataFrame({"id": list(RATINGS), "overall": list(RATINGS.values())})
    rows = rows.assign(source=rows["id"].str[0], group=rows["id"], split="test")
    rows = rows.assign(path=f"{tmp_path}/photos/" + rows["id"], category=None, error=None)
    Manifest(rows, ManifestInfo(labels=["overall"])).write(tmp_path / "m.parquet")

    def run(text, **options):
        file = tmp_path / "scores.csv"
        file.write_text(text)
        return amda.evaluate(manifest=tmp_path / "m.parquet", predictions=file, **options)[
            "overall"
        ]

    return run


@pytest.mark.parametrize(
    "text",
    [
        "id,predicted_overall\na/007.jpg,0.2\na/2.jpg,0.5\nb/4.jpg,1",
        "id,overall,predicted_overall\na/007.jpg,0.1,0.2\na/2.jpg,0.4,0.5\nb/4.jpg,0.9,1",
        "path,overall\nphotos/b/4.jpg,1\nphotos/a/007.jpg,0.2\nphotos/a/2.jpg,0.5",
        "File; Score\n007.jpg;0,2\n2.jpg;0,5\n4.jpg;1\nother.jpg;0",
        "image,score\nD:\\x\\007.jpg,0.2\nD:\\x\\2.jpg,0.5\nD:\\x\\4.jpg,1",
        "name,prediction\n007,0.2\n2,0.5\n4,1\n4,1",
    ],
)
def test_photos_and_scores_are_found_however_they_are_named(judge, text):
    metrics = judge(text)
    assert (metrics["n"], metrics["left_out"]) == (3, {"not scored": 2})
    assert metrics["mse"] == pytest.approx(0.01)


def test_another_scale_gives_correlations_alone_until_it_is_stated(judge):
    text = "file,score\n007.jpg,3\n2.jpg,6\n4.jpg,11"
    assert (judge(text)["srocc"], judge(text)["mse"]) == (pytest.approx(1), None)
    assert judge(text, scale=(1, 11))["mse"] == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,score\ntwin.jpg,0.5\n2.jpg,0.1", "several photos of that name"),
        ("file,score\n2.jpg,0.5\n2.jpg,0.1", "rows 2 and 3"),
        ("file,score\nother.jpg,0.5", "none of the manifest's photos"),
        ("file,niceness\n2.jpg,0.5", "a column of scores"),
        ("file,score\n2.jpg,high", "row 2"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(judge, text, cause):
    with pytest.raises(amda.AmdaError, match=cause):
        judge(text)
