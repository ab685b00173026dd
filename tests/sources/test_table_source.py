import pandas as pd
import pytest

from amda import AmdaError
from sources.layouts import photo, touch, write

RECIPE = """
[[source]]
kind = "table"
name = "own"
path = "ratings.csv"
images = "images"
image_column = "file"
{more}
[source.labels]
overall = {{ column = "beauty", scale = [1, 7] }}
{rest}
"""


@pytest.fixture
def own(tmp_path, build):
    def run(table, more="", rest="", *, labels_only=True):
        write(tmp_path / "ratings.csv", table)
        return build(RECIPE.format(more=more, rest=rest), labels_only=labels_only)

    return run


def test_a_table_with_every_kind_of_column(own, tmp_path):
    photo(tmp_path / "images/café/照片 1.jpg")
    manifest = own(
        "file,beauty,valence,part,n,sd,w,Category,theme,by\n"
        "café/照片 1.jpg,4,7,Validation,30,1.5,2,Object,Acorns,007\n",
        'split_column = "part"\nvotes_column = "n"\nspread_column = "sd"\nweight_column = "w"\n'
        'columns = ["by"]',
        'valence = { column = "valence", scale = [1, 7] }\n[train]\ngroup_by = "theme"',
        labels_only=False,
    )
    expected = {"id": "own/café/照片 1.jpg", "overall": 0.5, "valence": 1, "raw_valence": 7}
    expected |= {"split": "valid", "votes": 30, "spread": 0.25, "weight": 2, "category": "Object"}
    expected |= {"theme": "Acorns", "by": "007", "width": 96, "height": 72}
    assert manifest.rows.loc[0, list(expected)].to_dict() == expected
    assert manifest.info.labels == ["overall", "valence"]
    assert pd.read_parquet(tmp_path / "m.parquet")["path"][0] == "images/café/照片 1.jpg"


@pytest.mark.parametrize(
    "names",
    [
        ["007", "b.v2", "café"],
        ["7", "sub/B.V2.JPG", "cafe\u0301.jpg"],
        ["images/007.jpg", ".\\sub\\b.v2.jpg", "./café.png"],
        ["C:\\old\\007.jpg", "/elsewhere/sub/b.v2.jpg", "{folder}/images/cafe\u0301.jpg"],
    ],
)
def test_however_names_are_spelt_the_manifest_is_the_same(names, own, tmp_path):
    touch(tmp_path / "images", "007.jpg", "007.txt", "sub/b.v2.jpg", "cafe\u0301.jpg", "._007.jpg")
    clean = own("file,beauty\n007.jpg,2\nsub/b.v2.jpg,2\ncafé.jpg,2\n").rows
    table = "file,beauty\n" + "".join(f"{name},2\n" for name in names)
    pd.testing.assert_frame_equal(own(table.format(folder=tmp_path)).rows, clean)


def test_a_name_never_takes_another_photos_file(own, tmp_path):
    touch(tmp_path / "images", "cats/1.jpg", "07.jpg", "2.jpg")
    names = ["dogs/1.jpg", "07.jpg", "7.jpg", "a/2.jpg", "b/2.jpg"]
    rows = own("file,beauty\n" + ",2\n".join([*names, ""]), labels_only=False).rows
    assert rows["id"].tolist() == [f"own/{name}" for name in names]
    assert rows["path"].notna().tolist() == [False, True, False, False, False]


def test_a_name_that_fits_two_files_is_refused(own, tmp_path):
    touch(tmp_path / "images", "cats/1.jpg", "dogs/1.jpg")
    with pytest.raises(AmdaError, match=r"'1' fits both cats/1\.jpg and dogs/1\.jpg"):
        own("file,beauty\n1,2\n")


def test_votes_give_the_same_labels_as_their_means(own):
    means = own("file,beauty\na.jpg,4\nb.jpg,2.5\nc.jpg,1\n").rows
    votes = own(
        "file,beauty,category\na.jpg,3,\nb.jpg,2,\na.jpg,5,sea\nb.jpg,3,\nb.jpg,,\nc.jpg,1,"
    )

    columns = ["id", "split", "overall", "raw_overall"]
    pd.testing.assert_frame_equal(votes.rows[columns], means[columns], check_exact=True)
    assert votes.rows["votes"].tolist() == [2, 2, 1]
    assert votes.rows["spread"].tolist() == pytest.approx(
        [1 / 6, 0.5 / 6, float("nan")], nan_ok=True
    )
    assert votes.rows["category"][0] == "sea"
    assert votes.info.sources[0].votes_read == 5


def test_every_row_is_accounted_for(own, caplog):
    table = "file,beauty,part\na,2,train\n,3,\nb,n/a,\n\na,2,test\nc,0,\nd,4,\n"
    manifest = own(table, 'split_column = "part"\nmissing = [0]')

    assert manifest.rows["split"][0] == "test"
    assert manifest.rows["votes"].isna().all()
    assert manifest.info.sources[0].left_out == {
        "no image name": 1,
        "no rating": 2,
        "listed twice": 1,
    }
    assert "own: 6 rows read, 2 kept, 4 left out" in caplog.text


def test_spellings_of_a_theme_stay_in_one_split(own, caplog):
    themes = ["Sea", "Sea", "sea", "SEA."] * 5
    table = "file,beauty,theme\n" + "".join(f"{n},2,{theme}\n" for n, theme in enumerate(themes))
    rows = own(table, rest='[split]\ngroup_by = "theme"').rows
    assert (set(rows["theme"]), rows["split"].nunique()) == ({"Sea"}, 1)
    assert "10 values of theme" in caplog.text


def test_another_encoding_is_read_when_the_recipe_names_it(own):
    rows = own("file\tbeauty\né\t1\n".encode("utf-16"), 'encoding = "utf-16"').rows
    assert rows["id"][0] == "own/é"


@pytest.mark.parametrize(
    ("table", "more", "rest", "message"),
    [
        ("file,beauty,p\na,2,holdout", 'split_column = "p"', "", "row 2: 'holdout' .* not a split"),
        ("file,beauty,n\na,2,1.234", 'votes_column = "n"', "", "row 2: .* whole number"),
        ("file,beauty,n\na,2,9\nb,2,9\na,3,9", 'votes_column = "n"', "", "rows 2 and 4 give 'a'"),
        ("file,beauty\na,2", 'columns = ["by"]', "", "no column 'by'"),
        ("file,beauty,group\na,2,x", "", '[split]\ngroup_by = "group"', "Rename it"),
        ("file,beauty,fun\na,2,2", "", 'fun = "fun"', "what scale column 'fun' is on"),
        ("file,beauty\n", "", "", "gives no rated photo"),
    ],
)
def test_a_mistake_is_named(table, more, rest, message, own):
    with pytest.raises(AmdaError, match=message):
        own(table, more, rest)
