import math

import numpy as np
import pytest
from support import drawn_rows
from test_alignment import aged

import s3e_core
from s3e_core.config.settings import DEFAULT_EMBEDDER, LABSE
from s3e_core.measures.segment import Evidence
from s3e_core.records.draws import Alignment, Compared, Decoded, Draws, Output
from s3e_core.review.findings import switches
from s3e_core.review.findings.catalog import FINDERS, Finder, Reads
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.triage import doubt_model as doubt
from s3e_core.review.triage import queue
from s3e_core.review.triage.shading import Piece, shade_row, word_signals
from s3e_core.review.triage.workbench import Review


def logistic(total):
    return 1 / (1 + math.exp(-total))


# The weights are written out, so that a change to the published ones shows.
NO_FINDING = -0.13 + 0.71 * 0.06
NO_FINDING_FOR_WORDS = -1.06 + 0.77 * 0.06


def with_translator(surprisal, entropy, distance, unmatched=0.27, copied=0.04, short=0):
    total = -4.78 + 1.64 * surprisal + 0.53 * entropy + 0.29 * distance
    total += 1.6 * unmatched + 2.71 * copied
    return total + short * (-1.11 + 0.06 * total)


def with_draws(disagreement, copied=0):
    return -4.3 + 3.36 * disagreement + 4.49 * 0.29 + 2.98 * copied


def test_each_row_takes_the_first_variant_whose_main_signal_it_has(monkeypatch):
    variants = [{"a": 2, "b": 3, "intercept": 0}, {"b": 1, "intercept": 9}]
    weights = {"words": {DEFAULT_EMBEDDER: variants}, "typical": {"words": {"b": 10}}}
    monkeypatch.setattr(doubt, "published", lambda: weights)
    signals = {"a": np.array([1, 1, np.nan, np.nan]), "b": np.array([1, np.nan, 1, np.nan])}
    np.testing.assert_equal(doubt.log_odds("words", signals, None), [5, 32, 10, np.nan])


def test_an_embedders_own_variant_replaces_the_default():
    default = doubt.published()["segments"][DEFAULT_EMBEDDER]
    assert doubt.variants("segments", "another") == default
    own = doubt.published()["segments"][LABSE]
    assert doubt.variants("segments", "/models/LaBSE") == default[:2] + own


def test_a_quick_pass_has_doubt_and_shading_and_so_has_an_older_run(scored, tiny, monkeypatch):
    monkeypatch.setattr("s3e_core.models.proof._SMOOTHED_FLOOR", 2)  # a random model is all floor
    rows = [{"source": "a dog", "hypothesis": "the <b>old</b> dog"}, {"source": " "}]
    models = {"model": tiny("t5"), "embedder": tiny("embedder"), "similarities": ("embedding",)}
    run = scored(rows, samples=0, **models)
    first = run.table().iloc[0]
    older = {
        "surprisal": math.log(1 + first.surprisal_mean),
        "entropy": math.log(1 + first.token_entropy_total),
        "distance": math.sqrt(first.source_distance),
    }
    total = with_translator(
        **older, unmatched=(1 - first.weakest_match) ** 2, copied=1 / 9, short=0.75
    )
    expected = logistic(total + NO_FINDING)
    assert run.table()["doubt"].tolist() == pytest.approx([expected, np.nan], nan_ok=True)
    pieces = shade_row(run, 0)
    assert "".join(piece.text for piece in pieces) == rows[0]["hypothesis"]
    assert [piece.text for piece in pieces if piece.doubt] == ["the", "old", "dog"]
    assert "It is copied from the source." in pieces[-1].why
    compared = run.compared(0)
    judged, support = compared.outputs[0].hypothesis, compared.alignments[0].support
    tokens = list(zip(judged.surprisals, judged.spans, strict=True))
    surprisals = [
        math.log(0.1 + sum(nats for nats, (a, b) in tokens if min(b, end) > max(a, start)))
        for start, end in [(0, 3), (4, 7), (8, 11)]
    ]
    word = -0.72 + 1.04 * total + 0.5 * surprisals[1] + 0.21 * (surprisals[0] + surprisals[2]) / 2
    word += 3.3 * (sum(support) / 3 - support[1]) + NO_FINDING_FOR_WORDS
    (shown,) = (piece for piece in pieces if piece.text == "old")
    assert shown.doubt == pytest.approx(logistic(word), abs=1e-4)

    old = aged(run)
    expected = logistic(with_translator(**older, short=0.75) + NO_FINDING)
    assert old.table()["doubt"][0] == pytest.approx(expected)
    assert [piece.doubt for piece in shade_row(old, 0)] == [None]


def test_only_a_word_that_is_likely_wrong_is_shaded():
    assert [Piece("Wort", chance).strength for chance in (0.3, 0.49, 0.8)] == [0, 0, 0.8]


def test_the_embedder_alone_gives_doubt_but_no_shading_and_states_its_limit(scored, tiny):
    rows = [{"source": "a dog", "hypothesis": "the cat"}]
    run = scored(rows, model="none", embedder=tiny("embedder"))
    first = run.table().iloc[0]
    aligned = (first.source_coverage + first.translation_support + first.weakest_match) / 3
    total = -3.33 + 1.58 * math.sqrt(first.source_distance) + 5.94 * (1 - aligned)
    assert first.doubt == pytest.approx(logistic(total + 0.75 * (-2.8 - 0.54 * total) + NO_FINDING))
    assert shade_row(run, 0) == [Piece("the cat")]
    assert "gross errors" in queue.stand_in_note(run)


def test_draws_alone_give_doubt_that_evaluate_reports(scored):
    run = scored(drawn_rows(30))
    run.switch_checks(off=list(FINDERS))
    chrf = np.exp(-run.table(0, "x")["sss_chrf"][0])
    assert run.table()["doubt"][0] == pytest.approx(logistic(with_draws(1 - chrf) + NO_FINDING))
    assert s3e_core.evaluate(run).table.set_index("measure")["spearman"]["doubt"] > 0.5


def test_signals_reach_the_words_that_markup_splits():
    spans = ((0, 3), (4, 6), (6, 8), (8, 9), (9, 9))
    judged = Decoded(text="Die Bank.", surprisals=(1, 2, 4, 0, 9), spans=spans)
    compared = Compared(
        draws=Draws(),
        outputs=(Output(row=0, hypothesis=judged),),
        alignments=[Alignment.stored([0, 1, 2], [0.9, 0.5, 1], [1, 1, 1])],
    )
    evidence = Evidence.of(compared, compared.outputs[0])
    found = word_signals("<b>Die</b> Ba<i>nk</i>.", "Die bank.", evidence, 0)
    assert np.exp(found["surprisal"]) - 0.1 == pytest.approx([1, 2, 4, 0])
    assert found["beside"][1] == pytest.approx((math.log(1.1) + math.log(4.1)) / 2)
    assert found["unmatched"] == pytest.approx([-0.2, 0.2, 0.2, -0.3])
    assert found["copied"].tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "draws", "word", "share", "rival"),
    [
        ("Die <b>Bank</b> da.", ["Die Bank da.", *["Die Küste da."] * 3], "Bank", 0.75, "Küste"),
        ("车站在哪里", ["车站在那里"] * 2, "哪", 1, "那"),
        ("أين المحطة", ["أين القطار"] * 2, "المحطة", 1, "القطار"),
    ],
)
def test_the_word_that_draws_lack_is_darkest(scored, text, draws, word, share, rival):
    pieces = shade_row(scored([{"source": "a", "hypothesis": text, "samples": draws}]), 0)
    assert "".join(piece.text for piece in pieces) == text
    darkest = max(pieces, key=lambda piece: piece.doubt or 0)
    assert (darkest.text, darkest.instead) == (word, ((rival, share),))
    assert darkest.why == (f"{share:.0%} of the draws lack it.",)


def alike(sources, hypothesis="ja gut"):
    return [{"source": s, "hypothesis": hypothesis, "samples": ["ja gut"] * 2} for s in sources]


def test_equal_doubt_comes_first_where_it_costs_fewer_words_within_bounds(scored):
    sources = [" ".join("x" * n) for n in (45, 41, 20, 10, 8, 1)]
    run = scored([*alike(sources), *alike(["<br/>"], "<br/>")])
    switches.switch(run, off=list(FINDERS))
    ranking = Review(run).rank()
    assert ranking.table["score"].nunique() == 1
    assert (ranking.table.index.tolist(), ranking.skipped) == ([4, 5, 3, 2, 0, 1], 1)
    assert Review(run).rank("sss_chrf").table.index.tolist() == list(range(6))


def only_find(monkeypatch, found):
    """`found` gives the one finding of some sources."""
    for name, finder in FINDERS.items():

        def find(case, name=name):
            return [Finding("")] * (found.get(case.segment.source) == name)

        monkeypatch.setitem(FINDERS, name, Finder(finder.label, finder.severity, find))


def test_a_reason_lifts_even_a_paragraph_and_a_hint_lifts_less(scored, monkeypatch):
    found = {
        "very good": "numbers_unmatched",
        "so good": "rival_meanings",
        "word " * 300: "omission",
    }
    only_find(monkeypatch, found)
    run = scored(alike(["all good", *found]))
    ranked = Review(run).rank().table
    assert ranked.index.tolist() == [3, 1, 2, 0]
    plain = with_draws(0) + NO_FINDING
    expected = [logistic(plain + added) for added in (0, 0.03, 0.03, 1.75)]
    assert run.table()["doubt"].tolist() == pytest.approx(expected)


def test_length_past_a_long_sentence_adds_no_doubt():
    stored = {"token_entropy_mean": np.full(3, 2), "token_entropy_total": np.array([20, 100, 900])}
    signals = doubt.segment_signals(
        lambda name: stored.get(name, np.zeros(3)), np.zeros(3), np.ones(3)
    )
    assert np.expm1(signals["entropy"]) == pytest.approx([20, 100, 100])


@pytest.mark.slow
def test_a_saved_blend_overrides_doubt(s3e, scored):
    assert Review(scored(drawn_rows(30))).rank().measure == "doubt"
    assert s3e("evaluate", "run", "--save").status == 0
    assert Review(s3e_core.open_run("run")).rank().measure == "blend"


def test_a_reason_that_rests_on_other_segments_lifts_the_queue_but_not_doubt(scored, monkeypatch):
    only_find(monkeypatch, {})
    finder = Finder("Toy", Severity.REASON, lambda case: [Finding("")] * case.row, Reads.PROJECT)
    monkeypatch.setitem(FINDERS, "toy", finder)
    ranked = Review(scored(alike(["all good", "very good"]))).rank().table
    assert (ranked.index.tolist(), ranked["score"].nunique()) == ([1, 0], 1)
