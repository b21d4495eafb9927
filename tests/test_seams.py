import json
from pathlib import Path

import numpy as np
import pytest
from support import drawn_rows, page

import s3e_core
from s3e_core.config.settings import SIMILARITIES, SimilarityKind

OLD = Path(__file__).parent / "stored" / "annotated-1.zip"


@pytest.fixture
def toy(monkeypatch):
    row = SimilarityKind(label="toy", compares="length", module="toy_similarity")
    monkeypatch.setitem(SIMILARITIES, "length", row)


def test_a_new_similarity_is_scored_exported_and_evaluated(toy, s3e, write):
    rows = drawn_rows(12)
    rows[0]["samples"] = [{"text": text, "logprob": np.log(0.5)} for text in ("a", "abc")]
    options = ["--pair", "en-de", "--name", "run", "--similarity", "length", "--device", "cpu"]
    assert s3e("score", write("in.jsonl", rows), *options).status == 0
    first = s3e("export", "run", "--format", "jsonl", "--alpha", 0).rows[0]
    assert first["s3e_length"] == pytest.approx(-np.log(0.5 + 0.5 * 2 / 4))
    assert {"s3e_length", "sss_length"} <= {
        r["measure"] for r in s3e("evaluate", "run", "--json").json
    }


@pytest.mark.slow
@pytest.mark.review
def test_a_new_similarity_shows_on_the_pages(toy, scored):
    scored(drawn_rows(12, draws=4), similarities=("chrf", "length"))
    for name in ("explorer", "tune"):
        chosen = page(name, run="run", similarity="length").selectbox(key="widget_similarity")
        assert (chosen.value, chosen.options) == ("length", ["chrF++", "toy"])
    for name in ("review", "evaluate"):
        assert any("SSS (toy)" in box.options for box in page(name, run="run").selectbox)


def test_an_old_run_keeps_every_part_and_can_gain_a_new_similarity(toy, s3e, home):
    s3e("import", OLD, "--name", "old")
    folder, before = home / "runs" / "old", s3e_core.open_run("old")
    table, parts = before.table(), {path: path.read_bytes() for path in folder.glob("parts/*")}
    assert before.finished
    assert table["s3e_length"].isna().all()

    def stop(step):
        if step.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        s3e_core.resume("old", similarities=["length"], device="cpu", progress=stop)
    assert {path: path.read_bytes() for path in parts} == parts
    halfway = s3e_core.open_run("old")
    assert 0 < halfway.table()["s3e_length"].count() == halfway.done < len(table)
    assert halfway.table(1.1)["s3e_chrf"].notna().all()

    assert "damaged" not in s3e("resume", "old", "--device", "cpu").err
    after = s3e_core.open_run("old").table()
    assert after["s3e_length"].notna().all()
    assert after["s3e_chrf"].tolist() == pytest.approx(table["s3e_chrf"].tolist(), rel=1e-12)
    assert json.loads((folder / "manifest.json").read_text())["format"] == 4
    assert not (folder / "damaged").exists()
