import json
import shutil

import pandas as pd
import pytest

import amda
from amda.api.run import OUTPUTS


@pytest.fixture
def project(demo_run, tmp_path):
    """A finished run that has since been moved."""
    return shutil.copytree(demo_run, tmp_path / "moved")


def rerun(cli, project, *options):
    """The result, and the outputs that were written again."""

    def stamps():
        return {
            name: (project / name).stat().st_ino for name in OUTPUTS if (project / name).exists()
        }

    before = stamps()
    result = cli("run", project / "recipe.toml", "--out", project, *options)
    return result, {name for name, stamp in stamps().items() if stamp != before.get(name)}


def test_a_rerun_redoes_only_what_changed(cli, project):
    result, rewritten = rerun(cli, project, "--json")
    assert json.loads(result.stdout) == json.loads((project / "metrics.json").read_text())
    assert rewritten <= {"manifest.parquet"}
    assert rerun(cli, project)[1] == set()

    (project / "report.html").unlink()
    assert rerun(cli, project, "--no-images")[1] == {"metrics.json", "report.html"}
    assert rerun(cli, project, "--seed", 1)[1] == {"model", "metrics.json", "report.html"}


def test_a_spoilt_photo_gets_a_row_and_a_new_model(cli, project):
    rows = pd.read_parquet(project / "manifest.parquet")
    spoilt = rows.query("split == 'test' and source == 'spaq'").iloc[0]
    (project / spoilt["path"]).write_bytes(b"")
    result, rewritten = rerun(cli, project, "--json", "--no-images")
    assert rewritten == set(OUTPUTS)
    assert json.loads(result.stdout)["overall"]["left_out"] == {"unreadable": 1}
    rows = pd.read_parquet(project / "manifest.parquet")
    assert rows["id"][rows["error"].notna()].tolist() == [spoilt["id"]]


def test_a_label_off_its_scale_leaves_the_earlier_outputs_whole(cli, project):
    ratings = project / "raw/aadb/imgListFiles_label/imgListTrainRegression_score.txt"
    first, *rest = ratings.read_text().splitlines()
    ratings.write_text("\n".join([first.split()[0] + " 7", *rest]))
    result, rewritten = rerun(cli, project)
    assert result.exit_code == 1
    assert ratings.name in result.stderr
    assert "row 1" in result.stderr
    assert rewritten == set()


def test_a_mistyped_training_setting_is_caught_before_any_work(project, tmp_path):
    recipe = project / "recipe.toml"
    recipe.write_text(recipe.read_text() + "\n[train]\nepoch = 3\n")
    with pytest.raises(amda.AmdaError, match="'epoch'"):
        amda.run(recipe, out=tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_the_release_runs_without_images(real_data, tmp_path):
    recipe = tmp_path / "recipe.toml"
    recipe.write_text(f"[[source]]\nkind = 'amd-a'\npath = '{real_data / 'labels/amd-a'}'\n")
    light = amda.run(recipe, out=tmp_path, labels_only=True, epochs=1)["light"]
    assert light["n"] == 965
    assert light["source_only_srocc"] == pytest.approx(0.7389, abs=1e-4)
    assert light["within_source_srocc"] < light["srocc"]
