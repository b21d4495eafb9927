"""What α does to a run, finding it by answers, and saying how it was chosen."""

import io
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from support import dial, drawn_rows, page, said

import s3e_core
from benchmarks.answers import interview, people
from s3e_core.analysis import alpha_curves, answers, sharing
from s3e_core.analysis.alpha_frames import parting, ranking
from s3e_core.analysis.targets import find_target
from s3e_core.dashboard.policy import Policy
from s3e_core.errors import S3EError
from s3e_core.measures.answers import REACH, information, profile
from s3e_core.measures.entropy import ALPHAS


@pytest.fixture
def run(scored):
    return scored(drawn_rows(24))


def answered(run, alpha, count=25):
    """By a person who never slips."""
    for _ in range(count):
        pair = run.next_pair()
        run.answer(pair, answers.candidates(run, "chrf", None)[pair] ** np.exp(alpha) > 0.5)
    return run


def test_the_curves_are_those_of_the_export_and_the_meanings(s3e, run):
    curves = pd.DataFrame(s3e("alpha", "run", "--json").json[0]["curves"]).set_index("alpha")
    assert curves.index.tolist() == ALPHAS.tolist()
    for alpha in (-0.5, 0.25, 3):
        table, found = run.table(alpha), curves.loc[alpha]
        others = table["sequence_entropy"], table["source"].str.len(), -table["quality"]
        expected = [spearmanr(table["s3e_chrf"], other).statistic for other in others]
        assert found[["plain_entropy", "length", "s3e_rho"]].tolist() == pytest.approx(expected)
        assert found["s3e_low"] < found["s3e_rho"] < found["s3e_high"]
        splits = run.meanings(alpha).groupby("id")["meaning"].max() > 1
        assert found["split"] == pytest.approx(splits.mean())
    assert curves["split"].nunique() > 2
    assert curves["halves"][0] > 0.5


def test_draws_that_differ_only_by_chance_are_shaded_as_noise(scored):
    rng, texts = np.random.default_rng(0), ["aaa", "bbb", "ccc", "ddd"]
    rows = [{"source": f"s {n}", "samples": [*rng.choice(texts, 40)]} for n in range(60)]
    found = scored(rows).alpha_curves()
    assert found.table["noise"].all()
    assert "mostly noise from α = -1 up" in found.notes[0]
    assert "no plain entropy" in found.notes[0]


def test_each_stretch_is_shaded_apart():
    table = pd.DataFrame({"plain_entropy": [0.5, 0.995, 0.9, 1, 1], "halves": [0.1, 0.2, 1, 1, 1]})
    assert [span for _, span in alpha_curves.shades(table)] == [(1, 1), (3, 4), (0, 1)]


def test_a_run_with_too_little_has_blank_curves_and_no_pair(s3e, scored):
    small = scored(drawn_rows(2, draws=1))
    assert "5 or more segments" in s3e("alpha", "run").err
    assert small.next_pair() is None
    for view in ("alpha", "meanings_alpha", "answers"):
        assert not page("tune", run="run", tuning=view).error


def test_a_selection_is_ranked_and_correlated_among_itself(run):
    rows, table = (3, 5, 8, 13, 21, 22), run.table(2)
    ranked, own = ranking(run, "chrf", rows), table.iloc[list(rows)]
    at = ALPHAS.tolist().index(2)
    assert ranked.first("Most uncertain", 8)[at].tolist() == [*own["s3e_chrf"].nlargest(6).index]
    assert (ranked.counts.sum(axis=1) == 6).all()
    expected = spearmanr(own["s3e_chrf"], own["sequence_entropy"]).statistic
    assert alpha_curves.agreements(run, "chrf", rows)["plain_entropy"][2] == pytest.approx(expected)
    assert answers.next_pair(run, "chrf", [], rows).row in rows
    within = run.alpha_curves(search="xxxxx").table["plain_entropy"]
    assert not within.equals(run.alpha_curves().table["plain_entropy"])
    app = page("tune", run="run", search="xxxxx")
    assert "follows your selection: 9 of 24" in said(app)
    assert dial(app)["ranking"]["total"] == 9
    assert "No segment is selected" in said(page("tune", run="run", search="nowhere"))


def test_what_is_said_of_some_segments_does_not_pass_for_the_whole_run(scored):
    rows = drawn_rows(24)
    for row in rows[:4]:
        row["samples"] = []
    run = scored(rows)
    assert "Only 20 of the 24 segments have their draws" in " ".join(run.alpha_curves().notes)
    found = alpha_curves.quality_curve(run, "s3e_chrf", find_target(run, "quality"), (*range(12),))
    assert "on 8 selected segments" in found.method
    app = page("tune", run="run", search="xxxxx")
    figures = [e.proto.json for e in app.get("bidi_component") if "whole-run" in e.proto.json]
    assert "|compared_by:chrf|selected:9" in figures[0]


def test_the_methods_sentence_names_what_alpha_was_tuned_against(scored):
    run = scored([row | {"hter": -row["quality"]} for row in drawn_rows(24)])
    run.save_tuning(s3e_core.evaluate(run, against="hter", lower_is_better=True))
    assert "hter" in run.alpha_methods()["alpha"]


def test_the_matrix_has_a_row_for_each_draw_so_a_group_is_as_wide_as_its_share(run):
    parted = parting(run, "chrf", 1)
    for found, groups in zip(parted.meanings, parted.groups[:, parted.cells], strict=True):
        shares = [(groups == at).mean() for at in range(len(found.meanings))]
        assert shares == [meaning.share for meaning in found.meanings]


def test_the_fit_is_where_the_share_of_yes_is_the_scaled_similarity():
    # 0.5 ** exp(2) gets 60 yes of 120 at S = 0.91, and the plain cases get no slips.
    similarities = np.repeat([0.5 ** np.exp(-2), 0.01, 0.99999], 120)
    same = np.concatenate([np.arange(120) < 60, np.zeros(120), np.ones(120)]).astype(bool)
    assert profile(similarities, same).alpha == 2
    assert profile(similarities, same).interval == (1.5, 2.5)
    assert profile(similarities, ~same).lead < -50


@pytest.mark.slow
def test_simulated_answers_recover_alpha_and_reversed_ones_give_none():
    example, fits = s3e_core.open_run("example"), []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        honest, *_, contrary = people(alpha := rng.uniform(0, 5), rng).values()
        fit = interview(example, honest, 25, seed)
        fits.append([abs(fit.alpha - alpha) <= 0.75, fit.low <= alpha <= fit.high])
    assert (np.mean(fits, axis=0) >= [0.8, 0.9]).all()
    fit = interview(example, contrary, 25, 0)
    assert (fit.alpha, fit.low, fit.high) == (None, None, None)
    assert fit.summary.startswith("No α will do")
    with pytest.raises(S3EError, match="Nothing was saved"):
        example.save_meanings_alpha(fit)


def test_a_lucky_streak_cannot_be_saved_and_the_pairs_then_test_it(run):
    offered = answers.candidates(run, "chrf", None)
    pairs = sorted(offered, key=offered.get)
    for pair in (*pairs[:2], *pairs[-3:]):
        run.answer(pair, pair in pairs[-3:])
    assert run.fit_alpha().profile.lead > REACH
    with pytest.raises(S3EError, match="It isn't yet clear"):
        run.save_meanings_alpha(run.fit_alpha())

    even = sorted(pairs, key=lambda pair: abs(offered[pair] - 0.5))[: answers.USUAL]
    tossed = [answers.Answer(*pair, bool(at % 2)) for at, pair in enumerate(even)]
    assert not answers.fit(run, "chrf", tossed).is_usable
    assert answers.next_pair(run, "chrf", tossed) in (*pairs[:20], *pairs[-20:])
    candidates = np.array([0.02, 0.5, 0.9, 0.98])
    evidence = np.full(60, 0.5), np.arange(60) % 2 == 0
    assert information(*evidence, candidates, only_whether=True)[1] < 0.001


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_downloaded_answers_give_the_same_fit(s3e, scored, tmp_path, suffix):
    rows = drawn_rows(24)
    for sample in (sample for row in rows for sample in row["samples"]):
        sample["text"] = f'="{sample["text"]}", '
    run = answered(scored(rows), 1)
    run.answer(run.next_pair(), None)
    assert run.answers()["id"].nunique() > 15
    file = tmp_path / f"answers.{suffix}"
    assert s3e("alpha", "run", "-o", file).status == 0
    found, fit = s3e("alpha", "run", "--answers", file, "--json").json, run.fit_alpha()
    assert [found[name] for name in ("alpha", "low", "high")] == [fit.alpha, fit.low, fit.high]
    assert (found["answers"], found["left_out"]) == (25, 1)
    assert fit.low < 1 < fit.high
    assert run.fit_alpha(run.answers()).summary == fit.summary


def test_a_bad_table_of_answers_is_refused_with_its_place(s3e, run, write):
    row, first, second = run.next_pair()
    sound = {"id": run.texts["id"][row], "first": first, "second": second, "same": "yes"}
    for change, words in (
        ({"same": "maybe"}, "Answer 2 of a.jsonl has 'maybe'"),
        ({"id": "lost"}, "Answer 2 has the id 'lost'"),
        ({"second": "Nie"}, "In answer 2, “Nie” is no draw"),
    ):
        assert s3e("alpha", "run", "--answers", write("a.jsonl", [sound, sound | change])).refused(
            words
        )
    assert s3e("alpha", "run", "--answers", write("a.csv", ["id,first", "1,a"])).refused(
        "second, same"
    )
    assert (
        s3e("alpha", "run", "--answers", write("a.jsonl", [sound]), "--json").json["alpha"] is None
    )


def test_two_tabs_lose_no_answer_and_change_none(run):
    pairs = list(answers.candidates(run, "chrf", None))[:12]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda pair: s3e_core.open_run("run").answer(pair, True), pairs))
    with pytest.raises(S3EError, match="already has another answer"):
        run.answer(answers.Pair(pairs[0].row, pairs[0].second, pairs[0].first), False)
    with pytest.raises(S3EError, match="True, False or None"):
        run.answer(run.next_pair(), "no")
    assert run.answers()["same"].tolist() == [True] * 12
    for _ in range(2):
        answers.undo(run, pairs[3])
    assert {each.pair for each in answers.stored(run)} == {*pairs} - {pairs[3]}


def test_the_terminal_asks_and_undoes(s3e, run, monkeypatch):
    shown = run.next_pair()
    monkeypatch.setattr(sys, "stdin", io.StringIO("n\ny\nu\nwhat\ns\nq\ny\n"))
    assert shown.first in s3e("alpha", "run", "--ask").err
    assert [each.same for each in answers.stored(run)] == [False, None]
    assert answers.stored(run)[0].pair == shown
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n" * 3))
    s3e("alpha", "run", "--ask", "--search", "xxxxxxx")
    assert {each.row % 7 for each in answers.stored(run)[2:]} == {6}


def test_answers_are_shared_but_a_read_only_server_takes_none(run, monkeypatch):
    view = sharing.shared(answered(run, 1, 12))
    assert answers.stored(view) == answers.stored(run)
    with pytest.raises(S3EError, match="only for reading"):
        answers.store(view, run.next_pair(), True)
    monkeypatch.setattr(Policy, "current", lambda: Policy(read_only=True))
    app = page("tune", run="run", tuning="answers")
    assert "read-only" in said(app)
    assert run.fit_alpha().summary in said(app)
    assert not app.button


def test_the_methods_sentence_says_how_each_value_was_chosen(s3e, run):
    assert all("the default" in text for text in run.alpha_methods().values())
    assert s3e("alpha", "run", "--save-fit").refused("no answers")
    fit = answered(run, 1).fit_alpha()
    assert s3e("alpha", "run", "--save-fit").status == 0
    assert run.meanings_alpha() == fit.alpha
    assert "to 25 judgements" in run.alpha_methods()["meanings_alpha"]
    run.save_alpha(2)
    assert "α = 2, chosen by hand, at which S3E's rank corr" in run.alpha_methods()["alpha"]
    run.save_tuning(s3e_core.evaluate(run))
    assert "Spearman correlation with quality on the segments" in run.alpha_methods()["alpha"]
    assert s3e("alpha", "run", "--clear", "alpha", "--json").json[0]["alpha"] == 4
    assert run.meanings_alpha() == fit.alpha
    assert s3e("alpha", "run", "--clear", "meanings", "--json").json[0]["meanings_alpha"] == 0.25
    assert all("the default" in text for text in run.alpha_methods().values())


def test_the_page_plots_several_runs_and_records_that_it_saved_the_best(run, scored):
    scored(drawn_rows(24, seed=1), "other")
    app = page("tune", run="run", beside="other", measure="s3e_chrf")
    assert all(
        f'"name":"{name}"' in app.get("plotly_chart")[0].proto.spec for name in ("run", "other")
    )
    best = dial(app)["track"]["best"]
    assert best == run.alpha_curves().table.set_index("alpha")["s3e_rho"].idxmax()
    app = page("tune", run="run", alpha=str(best), measure="s3e_chrf")
    next(b for b in app.button if b.label.startswith("Save")).click().run()
    assert "24 segments of this test set, with none held out" in app.code[0].value
    next(b for b in app.button if b.label.startswith("Clear the saved")).click().run()
    assert dial(app)["alpha"] == run.alpha == 4
    app = page("tune", run="run", meanings_alpha="2")
    next(b for b in app.button if b.label == "Save 2 as the α of meanings").click().run()
    assert (run.alpha, run.meanings_alpha()) == (4, 2)
