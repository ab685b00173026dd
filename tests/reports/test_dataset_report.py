import io
import json
import re
from xml.etree import ElementTree

import cv2
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import amda
from amda.reports.table import Table
from amda_core.manifest import Manifest
from feature_extractors.groups import GROUPS
from reports.odd_names import MARKUP, TYPESETTING


def shown(page):
    while page.is_visible("#more"):
        page.click("#more")
    return page.locator("#matches .name").all_text_contents()


def choose(page, **choices):
    for name, label in choices.items():
        page.select_option(f"#filters [name={name}]", label=label)


def download(page, button):
    with page.expect_download() as started:
        page.click(button)
    return started.value.path().read_bytes()


@pytest.fixture
def rows(dataset):
    return pd.read_parquet(dataset / "manifest.parquet")


def test_the_page_leads_with_findings_and_shows_its_photos(report, visit):
    page = visit(report)

    assert "6 photos have a copy in another source." in page.inner_text("header")
    assert page.locator("#copies .shelf").count() == 3
    assert "south/blurry.jpg" in page.inner_text("#flags-and-faults")
    assert "south/empty.jpg" in page.inner_text("#flags-and-faults")
    widths = page.locator("img").evaluate_all(
        "images => Promise.all(images.map(image => image.decode().then(() => image.naturalWidth)))"
    )
    assert len(widths) > 60
    assert min(widths) > 0


def test_the_gallery_filters_and_sorts(report, rows, visit):
    page = visit(report)
    assert shown(page) == rows.sort_values("overall", ascending=False)["id"].tolist()

    choose(page, source="north", split="test", label="light", feature="light_value_mean")
    page.fill("[name=label-from]", "0.3")
    page.fill("[name=feature-to]", "165")
    choose(page, sort="light_value_std", direction="low to high")
    query = "source == 'north' and split == 'test' and light >= 0.3 and light_value_mean <= 165"
    expected = rows.query(query).sort_values("light_value_std")["id"].tolist()
    assert 3 < len(expected) < 30
    assert shown(page) == expected

    page.reload()
    choose(page, flag="blurry")
    assert shown(page) == ["south/blurry.jpg"]


def test_ticked_photos_download_as_a_list_that_a_recipe_takes(dataset, report, rows, visit):
    page = visit(report)
    choose(page, flag="unreadable")
    page.click("#tick-matches")
    choose(page, flag="all")
    page.fill("[name=search]", "照片")
    page.click("#matches .card")
    page.click("#flags-and-faults .card:has-text('south/blurry.jpg')")
    (dataset / "ticked.txt").write_bytes(download(page, "[data-list=exclude]"))

    ticked = set(rows["id"][rows["error"].notna() | rows["id"].str.contains("照片|blurry")])
    assert len(ticked) == 6
    for setting, expected in ("include", ticked), ("exclude", set(rows["id"]) - ticked):
        recipe = dataset / f"{setting}.toml"
        recipe.write_text(f'{setting} = "ticked.txt"\n' + (dataset / "recipe.toml").read_text())
        assert set(amda.build(recipe)["id"]) == expected


def test_figures_and_tables_download(report, visit):
    page = visit(report)

    svg = ElementTree.fromstring(download(page, "[data-save='ratings-by-source.svg']"))
    assert {"north", "overall"} <= set(svg.itertext())
    png = Image.open(io.BytesIO(download(page, "[data-save='ratings-by-source.png']")))
    assert png.width > 1000
    assert np.asarray(png).std() > 10
    assert download(page, "[data-save='labels.md']").startswith(b"| Label | Rated | Mean |")
    assert download(page, "[data-save='labels.tex']").startswith(rb"\begin{tabular}{lrrrr}")


def test_names_stay_text_whatever_they_contain(manifest_of, visit, tmp_path):
    names = [MARKUP, TYPESETTING, "照片\x07"]
    columns = {"id": names, "source": names, "category": names, MARKUP: [0.3, 0.2, 0.1]}
    manifest = manifest_of([MARKUP], group=["one"] * 3, **columns)
    amda.stats(manifest, html=tmp_path / "report.html", figures=tmp_path / "figures")
    page = visit(tmp_path / "report.html")

    assert (page.title(), page.locator("img").count()) == ("Dataset report", 0)
    assert shown(page) == names
    assert set(names) <= set(page.locator("#sources td").all_text_contents())
    choose(page, category=MARKUP)
    assert shown(page) == [MARKUP]
    legend = "".join(
        ElementTree.parse(tmp_path / "figures/ratings-by-source.svg").getroot().itertext()
    )
    assert TYPESETTING[:20] in legend
    saved = {file.name for file in (tmp_path / "figures").iterdir()}
    assert {"ratings-by-source.png", "labels-by-source.md", "labels-by-source.tex"} <= saved


def test_figures_replace_earlier_ones_but_never_a_file_of_the_users(manifest_of, tmp_path):
    (tmp_path / "labels.tex").write_text("my chapter")
    with pytest.raises(amda.AmdaError, match=r"labels\.tex exists"):
        amda.stats(manifest_of(overall=[0.25]), figures=tmp_path)
    assert (tmp_path / "labels.tex").read_text() == "my chapter"

    (tmp_path / "labels.tex").unlink()
    for rating in (0.25, 0.75):
        amda.stats(manifest_of(overall=[rating]), figures=tmp_path)
    assert "0.7500" in (tmp_path / "labels.tex").read_text()


def test_tables_escape_what_markdown_and_latex_would_read():
    table = Table("t", "T", ["a_b", "n"], [["[x] | <b>\n50% & $_y_", 1234], ["±", 0.5]])

    assert table.markdown().splitlines() == [
        "| a_b | n |",
        "| :-- | --: |",
        r"| \[x\] \| \<b\> 50% \& \$\_y\_ | 1,234 |",
        "| ± | 0.5000 |",
    ]
    assert table.latex().splitlines()[2:6] == [
        r"a\_b & n \\",
        r"\midrule",
        r"{[}x{]} \textbar{} \textless{}b\textgreater{} 50\% \& \$\_y\_ & 1,234 \\",
        r"$\pm$ & 0.5000 \\",
    ]


def test_a_report_holds_no_path_and_on_request_no_photo(dataset, report, visit, cli, tmp_path):
    manifest = Manifest.read(dataset / "built.parquet")
    manifest.rows.loc[0, "error"] = (
        f"the file cannot be read ([Errno 13] Denied: '{dataset}/0.jpg')"
    )
    manifest.write(tmp_path / "manifest.parquet")
    cli("stats", tmp_path / "manifest.parquet", "--html", tmp_path / "bare.html", "--no-images")
    full, bare = (file.read_text(encoding="utf-8") for file in (report, tmp_path / "bare.html"))

    assert dataset.name not in full + bare
    encoded = re.compile(r"[A-Za-z0-9+/]{200}")
    assert encoded.search(full)
    assert not encoded.search(bare)
    page = visit(tmp_path / "bare.html")
    assert (len(shown(page)), page.locator("img").count()) == (86, 0)


def test_scored_photos_without_ratings_come_best_first(dataset, visit, tmp_path):
    amda.build(source=f"folder={dataset}", out=tmp_path / "folder.parquet")
    manifest = Manifest.read(tmp_path / "folder.parquet")
    rows = manifest.rows
    rows["predicted_light"] = 0.5
    rows["predicted_overall"] = np.random.default_rng(0).permutation(len(rows)) / len(rows)
    manifest.write(tmp_path / "scored.parquet")
    amda.stats(tmp_path / "scored.parquet", html=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")

    best = rows.sort_values("predicted_overall", ascending=False).drop_duplicates("group")
    assert len(best) == len(rows) - 3
    assert page.locator("section").first.get_attribute("id") == "gallery"
    assert shown(page) == best["id"].tolist()


def test_250_000_rows_of_the_worst_photos_stay_under_25_mb(manifest_of, visit, tmp_path):
    random, count = np.random.default_rng(0), 250_000
    noise = cv2.imencode(".png", random.integers(256, size=(216, 216, 3), dtype=np.uint8))[1]
    (tmp_path / "noise.png").write_bytes(noise)
    features = [name for group in GROUPS.values() for name in group.columns]
    manifest = manifest_of(
        id=[f"s/{number:060}.jpg" for number in range(count)],
        path=(tmp_path / "noise.png").as_posix(),
        group=np.arange(count).astype(str).repeat(2)[:count],
        **{name: random.random(count) for name in ("overall", *features)},
    )
    amda.stats(manifest, html=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")

    assert (tmp_path / "report.html").stat().st_size < 25_000_000
    assert "a sample of 2,000 of the 250,000 rows" in page.inner_text("#gallery")
    assert len(json.loads(page.text_content("#data"))["pictures"]) >= 2000
    assert page.locator("#matches .card").count() == 60
    top = pd.read_parquet(manifest, columns=["id", "overall"]).nlargest(100, "overall")["id"]
    assert page.locator("#matches .name").first.text_content() in set(top)
