from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import amda
from amda.reports import write_report
from amda_core.manifest import Manifest
from amda_model.card import Epoch, ModelCard
from amda_model.evaluation.entries import file_entry
from amda_model.evaluation.judge import judge


def write_scores(file, rows, **scores):
    file.parent.mkdir(exist_ok=True)
    pd.DataFrame({"id": rows["id"], **scores}).to_csv(file, index=False)
    return file


def photos_under(page, title):
    shelf = page.locator(f"figure:has(h3:text('{title}')) .shelf").first
    return shelf.locator(".name").all_text_contents()


def test_models_are_compared_under_names_that_reveal_no_path(dataset, visit, tmp_path):
    rows = pd.read_parquet(dataset / "manifest.parquet")
    noise = np.random.default_rng(0).normal(size=len(rows))
    good = write_scores(tmp_path / "good/scores.csv", rows, overall=rows["overall"] + noise / 100)
    poor = write_scores(tmp_path / "poor/scores.csv", rows, overall=50 + 10 * noise)
    report = tmp_path / "report.html"
    metrics = amda.evaluate(
        manifest=dataset / "manifest.parquet", predictions=good, compare=poor, html=report
    )["overall"]
    page = visit(report)

    findings = page.inner_text("header")
    assert f"good/scores.csv ranks overall on {metrics['n']} photos" in findings
    assert "good/scores.csv beats poor/scores.csv on overall" in findings
    assert "poor/scores.csv does not clearly beat source alone" in findings
    assert "good/scores.csv does not" not in findings
    for key in ("srocc", "within_source_srocc", "source_only_srocc", "mse"):
        assert f"{metrics[key]:.4f}" in page.inner_text("#results")
    assert page.locator("#results svg").count() == 3
    assert set(metrics["by_category"]) <= set(page.locator("#breakdown td").all_text_contents())
    assert page.locator("img").count() == page.locator(".card").count() > 20
    text = report.read_text(encoding="utf-8")
    assert tmp_path.name not in text
    assert dataset.name not in text


def test_a_wrong_rating_is_told_from_a_photo_that_the_model_misjudged(manifest_of, visit, tmp_path):
    random = np.random.default_rng(0)
    truth, misjudged = random.uniform(0.4, 0.6, 200), random.normal(0, 0.05, 200)
    misjudged[0] = 0.35
    ratings = {label: random.normal(truth, 0.01) for label in ("overall", "light")}
    ratings["overall"][1] += 0.2
    manifest = manifest_of(list(ratings), **ratings)
    predicted = truth + misjudged
    scores = write_scores(
        tmp_path / "scores.csv", pd.read_parquet(manifest), overall=predicted, light=predicted
    )
    amda.evaluate(manifest=manifest, predictions=scores, html=tmp_path / "report.html")
    page = visit(tmp_path / "report.html")

    assert photos_under(page, "The worst misses")[0] == "s/0"
    assert photos_under(page, "most likely to be wrong")[0] == "s/1"
    strip = [predicted[int(name[2:])] for name in photos_under(page, "from low to high")]
    assert strip == sorted(strip)
    assert (strip[0], strip[-1]) == (predicted.min(), predicted.max())


@pytest.mark.parametrize("count", [1, 20], ids=["one photo", "scores all alike"])
def test_one_page_holds_a_model_with_its_history_and_its_dataset(
    manifest_of, visit, tmp_path, count
):
    manifest = Manifest.read(manifest_of(overall=np.linspace(0.2, 0.8, count)))
    scores = write_scores(tmp_path / "scores.csv", manifest.rows, overall=0.5)
    (evaluation,) = judge([file_entry(scores, manifest, "test", None)], manifest)
    history = [
        Epoch(stage="classes", epoch=0, learning_rate=1),
        Epoch(stage="classes", epoch=1, learning_rate=1, train_loss=2, valid_accuracy=0.3),
        Epoch(stage="overall", epoch=1, learning_rate=1, valid_srocc={"overall": None}, kept=True),
    ]
    card = ModelCard(preset="paper", labels=["overall"], backbone="none", history=history)
    evaluations = [replace(evaluation, card=card)]
    write_report(tmp_path / "report.html", manifest=manifest, evaluations=evaluations)
    page = visit(tmp_path / "report.html")

    assert page.title() == "Model and dataset report"
    assert "has no SROCC for overall" in page.inner_text("header")
    assert "classes: training loss" in page.text_content("#training svg")
    assert page.locator("#matches .card").count() == count
