import logging

import pytest

import amda
from amda_core.manifest import Manifest


@pytest.fixture
def build(tmp_path, caplog):
    """Write a recipe into the test's folder, build it, and give the manifest as read back."""
    caplog.set_level(logging.INFO, logger="amda")

    def run(recipe, **options):
        (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
        amda.build(tmp_path / "recipe.toml", out=tmp_path / "m.parquet", jobs=1, **options)
        manifest = Manifest.read(tmp_path / "m.parquet")
        for source in manifest.info.sources:
            assert source.rows_read == source.rows_kept + sum(source.left_out.values())
        return manifest

    return run
