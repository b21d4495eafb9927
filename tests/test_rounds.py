"""Draws in rounds: early figures for every segment, and then the final ones."""

# ruff: noqa: F811

from contextlib import suppress

import pandas as pd
import pytest
from support import dial, page, said
from test_answer_first import ROWS, drawn, score, stop_at  # noqa: F401

import s3e_core
from s3e_core.analysis.saved_alpha import methods
from s3e_core.pipeline.agenda import Agenda
from s3e_core.similarity.embedder import Embedder
from s3e_core.similarity.taggers import SpacyTagger
from s3e_core.store.scores import Scores

ALL = 20


@pytest.fixture(autouse=True)
def five_sources_and_a_blank(monkeypatch):
    monkeypatch.setattr("test_answer_first.ROWS", ROWS[7:])


def stopped(score, stage, done, **options):
    with suppress(KeyboardInterrupt):
        score(progress=stop_at(stage, done), **{"samples": ALL} | options)
    return s3e_core.open_run("run")


def assert_same_figures(run, other):
    ours, theirs = (each.table(0).select_dtypes(float) for each in (run, other))
    pd.testing.assert_frame_equal(ours, theirs, atol=1e-4)


def test_early_figures_are_those_of_16_draws_and_final_ones_those_of_one_pass(score, monkeypatch):
    begun = stopped(score, "early", 2)
    assert "Only 3 of 6 segments have those so far" in begun.extent
    early = stopped(score, "draws", 2)
    assert (early.early, early.drawn, early.finished) == (16, 2, False)
    assert_same_figures(early, sixteen := score("sixteen", samples=16))
    assert early.signature == sixteen.signature
    assert all("not_scored_yet" in flags for flags in early.table()["flags"][:5])
    assert sorted(early.draws(id)["count"].sum() for id in range(1, 6)) == [16] * 3 + [ALL] * 2

    steps = []
    final = score(samples=ALL, progress=steps.append)
    assert {(step.stage.name, step.stage.total) for step in steps if step.stage} == {("draws", 3)}
    assert (final.early, final.extent) == (0, None)
    monkeypatch.setattr(Agenda, "_first_round", lambda *_: [])
    single = score("single", samples=ALL)
    pd.testing.assert_frame_equal(final.table(0), single.table(0), atol=1e-4)
    assert all(final.compared(row).texts == single.compared(row).texts for row in range(5))


def test_a_share_keeps_its_segments_and_joins_the_first_round_of_the_rest(score):
    chosen = drawn(stopped(score, "draws", 0, draws_for=0.4))
    share = score(samples=ALL, draws_for=0.4)
    assert (drawn(share), share.drawn, share.early) == (chosen, 2, 0)
    numbers = []

    def watch(step):
        numbers.append(set(s3e_core.open_run("run").scores.listed("draws")) - {0})
        stop_at("draws", 0)(step)

    with suppress(KeyboardInterrupt):
        score(samples=ALL, progress=watch)
    assert (numbers[0], numbers[-1], max(map(len, numbers))) == ({ALL}, {16}, 1)
    run = s3e_core.resume("run", draws_for=[min(set(range(5)) - chosen)])
    assert run.drawn == 3
    assert_same_figures(run, score("sixteen", samples=16))


def test_a_run_that_gains_draws_keeps_its_figures_until_all_have_them(score):
    before = score(samples=18).table(0).drop(columns="flags")
    growing = stopped(score, "draws", 2)
    pd.testing.assert_frame_equal(growing.table(0).drop(columns="flags"), before)


def test_a_share_that_follows_an_early_run_mixes_no_numbers_of_draws(score):
    early = stopped(score, "draws", 2)
    run = score("next", samples=ALL, since=str(early.path), draws_for=0.4)
    assert (set(run.scores.listed("draws")) - {0}, run.early, run.drawn) == ({16}, 16, 2)


def test_a_run_that_holds_only_unequal_draws_says_so(score, monkeypatch):
    assert "fewer" not in score(draws_for=0.4).extent
    score()
    with monkeypatch.context() as as_stored_by_0_2:
        as_stored_by_0_2.setattr(Scores, "levelled", lambda self, _: self)
        score(samples=6, draws_for=0.4)
    assert "The figures of 3 segments rest on fewer" in s3e_core.open_run("run").extent


def test_a_packed_early_run_stays_early_and_commands_say_so(score, s3e, tmp_path):
    early = stopped(score, "draws", 2)
    assert s3e("pack", "run", "-o", tmp_path / "copy.zip").status == 0
    assert s3e("import", tmp_path / "copy.zip", "--name", "copy").status == 0
    assert_same_figures(copy := s3e_core.open_run("copy"), early)
    assert (copy.early, copy.drawn) == (16, 2)
    assert "figures are early" in s3e("pick", "copy").err
    assert "figures are early" in s3e("compare", "run", "copy", "--meanings").err
    assert s3e("compare", "run", "copy").status == 0
    assert s3e("resume", "copy", "--device", "cpu").status == 0
    assert s3e("compare", "copy", "run").refused("'run' has only early figures, from 16 draws")


def test_no_translation_is_embedded_or_tagged_twice(score, tiny, monkeypatch):
    read, embed, tagged, tag = [], Embedder.embed_and_align, [], SpacyTagger.tag
    monkeypatch.setattr(SpacyTagger, "tag", lambda self, new: tagged.extend(new) or tag(self, new))
    monkeypatch.setattr(
        Embedder, "embed_and_align", lambda self, pairs: read.extend(pairs) or embed(self, pairs)
    )
    run = score(samples=ALL, similarities=("embedding", "entities"), ner=str(tiny("ruler")))
    assert len(read) == sum(len(run.compared(row).texts) for row in range(len(run)))
    assert 0 < len(tagged) <= len(read)


@pytest.mark.slow
def test_pages_and_a_saved_alpha_say_that_figures_are_early(score):
    run = stopped(score, "draws", 2)
    overview, tune = page("overview", run="run"), page("tune", run="run")
    assert "of 5 segments with draws the model is torn" in said(overview)
    assert dial(tune)["ranking"]["total"] == 5
    for app in (overview, tune):
        assert "early: they rest on each segment's first 16 of 20 draws" in said(app)
    assert "segments, early figures from 16 of 20 draws" in said(page("home"))
    run.save_meanings_alpha(2)
    stated = methods(score(samples=ALL), "meanings_alpha", "embedding")
    assert stated.endswith("by hand, on early figures from 16 of 20 draws.")
