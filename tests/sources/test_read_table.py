import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amda import AmdaError
from amda_core.tables import read_table
from sources.layouts import write

CLEAN = pd.DataFrame({"file": ["007", "café, 1.jpg", "NA"], "mean score": [4.5, 1.125, 7.0]})
TEXTS = {
    "plain.csv": 'file,mean score\n007,4.5\n"café, 1.jpg",1.125\nNA,7\n',
    "semicolons.csv": "\ufefffile;mean score\r\n007;4,5\r\ncafé, 1.jpg;1,125\r\nNA;7\r\n",
    "quoted decimal commas.csv": 'file,mean score\n007,"4,5"\n"café, 1.jpg","1,125"\nNA,7',
    "old mac.tsv": "file\tmean score\r007\t4.5\rcafe\u0301, 1.jpg\t1.125\rNA\t7e0\r",
    "title.CSV": "Ratings, by file\n\nx|File |MEAN_SCORE|\n\n"
    "1|007|4.5|\n|||\n2|café, 1.jpg|1.125\n3|NA|7\n \n",
    "padded.csv": 'sep=,\n"file" , "mean score" \n"007" , 4.5\n "café, 1.jpg", 1.125 \nNA , +7',
    "spaces.txt": 'file mean_score\n007 4.5\n"café, 1.jpg"   1.125\nNA 7\n',
    "lines.jsonl": CLEAN.to_json(orient="records", lines=True) + "\n",
    "wrapped.json": json.dumps({"version": 1, "ratings": CLEAN.to_dict("records")}),
    "keyed.json": json.dumps(CLEAN.set_index("file").to_dict("index")),
    "lists.json": json.dumps(CLEAN.to_dict("list")),
} | {
    f"{orient}.json": CLEAN.to_json(orient=orient, indent=1)
    for orient in ("records", "columns", "index", "split", "table")
}


def read(file, scale=(1, 7), **options):
    return read_table(file, text=["file"], numbers={"mean score": scale}, **options)


def assert_clean(table):
    assert table[list(CLEAN)].to_dict("list") == CLEAN.to_dict("list")


@pytest.mark.parametrize("name", TEXTS)
def test_text_as_people_save_it(name, tmp_path):
    assert_clean(read(write(tmp_path / name, TEXTS[name])))


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as workbook:
        pd.DataFrame({"About this file": ["..."]}).to_excel(workbook, sheet_name="Notes")
        CLEAN.to_excel(workbook, sheet_name="Ratings", startrow=3, startcol=1)
    table = read(tmp_path / "t.xlsx")
    assert_clean(table)
    assert table.index.tolist() == [5, 6, 7]

    with pd.ExcelWriter(tmp_path / "t.xlsx", mode="a") as workbook:
        CLEAN.head(1).to_excel(workbook, sheet_name="Pilot")
    with pytest.raises(AmdaError, match="'Ratings' and 'Pilot'"):
        read(tmp_path / "t.xlsx")
    assert len(read(tmp_path / "t.xlsx", sheet="Pilot")) == 1


def test_a_name_merged_down_belongs_to_each_of_its_votes(tmp_path):
    votes = pd.DataFrame({"file": ["a", "a", "b"], "rater": [1, 2, 1], "mean score": [3, 4, 5]})
    votes.set_index(["file", "rater"]).to_excel(tmp_path / "t.xlsx", merge_cells=True)
    assert read(tmp_path / "t.xlsx")["file"].tolist() == ["a", "a", "b"]


def test_parquet_gives_the_numbers_and_ids_that_were_meant(tmp_path):
    table = {"file": [12345678901234.0], "mean score": np.float32([4.86]), "tags": [["a"]]}
    pd.DataFrame(table).to_parquet(tmp_path / "t.parquet")
    assert read(tmp_path / "t.parquet").to_numpy().tolist() == [["12345678901234", 4.86]]


def test_no_value_is_null_however_it_is_written(tmp_path):
    file = write(tmp_path / "t.csv", "file,mean score\na,\nb,n/a\nc,NaN\nd,-1.0\ne,skip\nf,2\n")
    assert read(file, missing=["-1", "Skip"])["mean score"].count() == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "file,mean score\na,1\n\nb,8\n", r"row 4: '8' .* scale of 1 to 7"),
        ("t.csv", 'Title\nfile,mean score\n"a",about 4\n', "row 3: 'about 4' .* not a number"),
        ("t.csv", "file,mean score\na,inf\n", "row 2: 'inf' .* not a number"),
        ("t.csv", "file,mean score\na,4,5\n", "row 2 has 3 cells under a header of 2"),
        ("t.csv", 'file,mean score\na,1\n"b,2\nc,3\n', "row 3: .* quotation mark"),
        (
            "t.csv",
            "file,score\na,1\n",
            "no column 'mean score'. Its header row has 'file', 'score'",
        ),
        ("t.csv", "file,Mean score,MEAN SCORE\na,1,2\n", "columns 2 and 3"),
        ("t.csv", "file,mean score\na,3\nb,4\nAverage,3.5\n", "row 4 .* sums up"),
        ("t.csv", "file,mean score\né,1\n".encode("cp1252"), "not UTF-8 .* encoding"),
        ("t.csv", "", "is empty"),
        ("t.json", '[{"file": "a",}]', "line 1, column .* not valid JSON"),
        ("t.json", "[[1, 2]]", "row 1 is not an object"),
        pytest.param("t.json", "[" * 100_000, "nested too deeply", id="deep"),
        ("t.jsonl", '{"file": "a"}\n{"file": "b"}\n{"fi', "line 3"),
        ("t.xlsx", "file,mean score\n", "not a readable workbook"),
        ("t.parquet", "file,mean score\n", "not a readable Parquet"),
    ],
)
def test_a_flaw_is_named_with_its_file_and_row(name, content, message, tmp_path):
    with pytest.raises(AmdaError, match=message) as error:
        read(write(tmp_path / name, content))
    assert name in str(error.value)


def test_a_comma_is_refused_only_where_it_could_mark_thousands(tmp_path):
    file = write(tmp_path / "t.csv", "file;mean score\na;1,234\nb;5\n")
    assert read(file)["mean score"].tolist() == [1.234, 5]
    with pytest.raises(AmdaError, match=r"row 2: '1,234' .* ambiguous"):
        read(file, scale=(0, 5000))


NAMES = st.text("ab01 ,;|=\t\"'é照.", min_size=1, max_size=8).map(str.strip).filter(bool)
SCORES = st.none() | st.floats(1, 7)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    rows=st.lists(st.tuples(NAMES, SCORES), min_size=1, max_size=6),
    separator=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    point=st.sampled_from(".,"),
    above=st.sampled_from([[], [["Study 2; all raters"]], [["Exported", "today"], []]]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
)
def test_any_way_of_saving_gives_back_the_same_table(
    tmp_path_factory, rows, separator, line_end, quoting, point, above, encoding
):
    text = io.StringIO()
    cells = [
        (name, "" if score is None else repr(score).replace(".", point)) for name, score in rows
    ]
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*above, ["File", " mean score"], *cells])

    table = read(
        write(tmp_path_factory.getbasetemp() / "any.csv", text.getvalue().encode(encoding))
    )

    assert table["file"].tolist() == [name for name, _ in rows]
    np.testing.assert_array_equal(table["mean score"], np.array([s for _, s in rows], dtype=float))
    assert table.index[0] == len(above) + 2
