"""A run of format 3, whose draws commit 8f5c136 made from a short list of tokens."""

import json
import shutil
from pathlib import Path

import made_up
import pandas as pd
import pytest
from support import page, said

import s3e_core
from s3e_core.analysis.targets import find_target
from s3e_core.analysis.tuning import save_blend
from s3e_core.errors import DamageWarning
from s3e_core.measures.blend import Blend
from s3e_core.measures.smoothing import Smoothing
from s3e_core.runtime.hub import resolve
from s3e_core.store.run import Run

STORED = Path(__file__).parent / "stored"
EXPORTED = pd.DataFrame(json.loads((STORED / "screened-3.json").read_text()))
WARNED = "draws of 8 segments may be wrong"


@pytest.fixture
def restore(home, tiny):
    """Its translator is built anew, in another place."""

    def unpack(model=None, **settings):
        shutil.unpack_archive(STORED / "screened-3.zip", folder := home / "runs" / "old")
        fields, now = json.loads((folder / "manifest.json").read_text()), resolve(tiny("trained"))
        fields["models"]["model"] = {"id": model or now.id, "revision": now.revision}
        fields["settings"] |= {"model": model or now.id, **settings}
        (folder / "manifest.json").write_text(json.dumps(fields))
        return Run(folder)

    return unpack


def are_right(run):
    return [
        {draw.text for draw in run.compared(row).draws.sequences} <= {*made_up.translations(source)}
        for row, source in enumerate(run.texts["source"])
    ]


def test_it_opens_whole_and_says_so_on_every_way_in(restore, s3e):
    assert not any(are_right(restore()))
    with pytest.warns(DamageWarning, match=WARNED):
        run = s3e_core.open_run("old")
    table, kept = run.table(), ["s3e_chrf", "sss_chrf", "sequence_entropy", "rated", "marks"]
    pd.testing.assert_frame_equal(table[kept], EXPORTED[kept], check_dtype=False)
    assert (run.finished, run.alpha, run.annotations.marks[1].author) == (True, 2.5, "Ada")
    assert all("stale_draws" in flags for flags in table["flags"])
    assert "`s3e resume old` draws them again" in s3e("export", "old").err
    assert "8 to draw again" in s3e("runs").out
    assert WARNED in said(page("explorer", run="old"))
    assert WARNED in said(home := page("home"))
    assert home.button("resume_old")


@pytest.mark.filterwarnings("ignore::s3e_core.errors.DamageWarning")
def test_resuming_draws_them_again_and_keeps_the_rest(restore, s3e, tmp_path):
    restore()
    assert s3e("resume", "old", "--segment", 3).status == 0
    assert s3e("pack", "old", "-o", tmp_path / "copy.zip").status == 0
    assert s3e("import", tmp_path / "copy.zip").status == 0
    for name in ("old", "copy"):
        run = s3e_core.open_run(name)
        assert are_right(run) == list(~run.stale) == [row == 2 for row in range(8)]
    assert "may be wrong" not in s3e("resume", "old").err
    run = s3e_core.open_run("old")
    assert (all(are_right(run)), run.stale.any(), run.finished, run.alpha) == (
        True,
        False,
        True,
        2.5,
    )
    kept = ["hypothesis", "surprisal_total", "rated", "marks"]
    pd.testing.assert_frame_equal(run.table()[kept], EXPORTED[kept], check_dtype=False)


def test_a_next_version_takes_none_of_them(restore):
    old = restore()
    new = s3e_core.score(old.corpus, name="new", since="old")
    assert all(are_right(new))
    assert (old.manifest.smoothing.epsilon, new.manifest.smoothing.epsilon) == (0, 0.1)


def test_a_blend_of_them_goes_when_they_do(restore, s3e):
    run = restore()
    entropy = run.scores.column("sequence_entropy")
    save_blend(run, blend := Blend.fit({"sequence_entropy": entropy}, -entropy, {}))
    s3e("resume", "old", "--segment", 1)
    assert run.annotations.tuning.blend  # as if from another run
    save_blend(run, blend, find_target(run, "rated", False))
    assert "blend was fitted to the old draws" in s3e("resume", "old").err
    assert (run.annotations.tuning.blend, run.alpha) == (None, 2.5)


@pytest.mark.parametrize("settings", [{"precision": "exact"}, {"epsilon": 0.001}, {"top_k": 9}])
def test_draws_that_never_came_from_the_short_list_stay(restore, settings):
    run = restore(**settings)
    assert not run.stale.any()
    assert run.estimator == ("x" if "top_k" in settings else "xhat")


def test_its_doubt_keeps_the_smoothing_that_the_models_name_gave(restore):
    assert restore("Helsinki-NLP/opus-mt-en-de").manifest.smoothing == Smoothing(0.1, 60_000)
