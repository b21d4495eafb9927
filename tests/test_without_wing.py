"""What analysis gives when no wing is attached to its hooks."""

import io
import zipfile

import pytest
from support import drawn_rows

from s3e_core import hooks
from s3e_core.analysis import sharing
from s3e_core.analysis.columns import export_table
from s3e_core.analysis.comparison import shared_measures
from s3e_core.analysis.evaluation import evaluate


@pytest.fixture
def run(scored, monkeypatch):
    run = scored(drawn_rows(30))
    for hook in (hooks.extra_columns, hooks.shared_part):
        monkeypatch.setattr(hook, "target", None)
    return run


def test_tables_have_only_the_cores_measures(run):
    for names in (export_table(run), evaluate(run).values, shared_measures(run, run)):
        assert "sss_chrf" in names
        assert {"doubt", "reasons", "checks", "cautions"}.isdisjoint(names)


def test_a_pack_leaves_out_a_wings_annotations_and_names_them(run):
    run.annotations.save("checks", {"omission": "off"})
    run.annotations.save("labels", {"comet": [0.5] * len(run)})
    packed = zipfile.ZipFile(io.BytesIO(sharing.pack(run))).namelist()
    assert [name for name in packed if "annotations/" in name] == ["annotations/labels.json"]
    assert "annotations/checks.json" in sharing.left_out(run)
