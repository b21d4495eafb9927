import math

import numpy as np
import pytest
from support import drawn_rows
from test_alignment import aged

import s3e_core
from s3e_core.findings import switches
from s3e_core.findings.catalog import FINDERS, Finder
from s3e_core.measures import doubt
from s3e_core.measures.segment import Evidence
from s3e_core.records import Alignment, Compared, Decoded, Draws, Finding, Output
from s3e_core.review import queue
from s3e_core.review.review import Review
from s3e_core.review.shading import shade_row
from s3e_core.review.word_signals import word_signals
from s3e_core.settings import DEFAULT_EMBEDDER


def by_hand(level="segments", /, **signals):
    (variant,) = (v for v in doubt.variants(level, None) if set(v) == {"intercept", *signals})
    total = variant["intercept"] + sum(variant[name] * signals[name] for name in signals)
    return 1 / (1 + math.exp(-total))


def test_each_row_takes_the_fullest_variant_that_it_can():
    variants = [
        {"intercept": 1, "a": 1},
        {"intercept": 0, "a": 2, "b": 3},
        {"intercept": 9, "a": 1},
    ]
    signals = {"a": np.array([1, 1, np.nan]), "b": np.array([1, np.nan, 1])}
    np.testing.assert_equal(doubt.log_odds(signals, variants), [5, 2, np.nan])


def test_no_published_weight_lowers_doubt_and_an_embedder_has_its_own_first():
    for level in ("segments", "words"):
        default = doubt.published()[level][DEFAULT_EMBEDDER]
        assert doubt.variants(level, "another") == default
        for embedder, own in doubt.published()[level].items():
            assert doubt.variants(level, embedder) == own + default
            assert doubt.variants(level, f"/models/{embedder}") == own + default
            assert all(w >= 0 for v in own for name, w in v.items() if name != "intercept")


def test_a_quick_pass_has_doubt_and_shading_and_so_has_an_older_run(scored, tiny):
    rows = [{"source": "a dog", "hypothesis": "the <b>old</b> dog"}, {"source": " "}]
    models = {"model": tiny("t5"), "embedder": tiny("embedder"), "similarities": ("embedding",)}
    run = scored(rows, samples=0, **models)
    first = run.table().iloc[0]
    older = {
        "surprisal": math.log(1 + first.surprisal_mean),
        "entropy": math.log(1 + first.token_entropy_total),
        "distance": math.sqrt(first.source_distance),
    }
    expected = by_hand(**older, unmatched=(1 - first.weakest_match) ** 2, copied=1 / 9)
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
    assert next(piece.doubt for piece in pieces if piece.text == "old") == pytest.approx(
        by_hand(
            "words",
            segment=math.log(expected / (1 - expected)),
            copied=0,
            surprisal=surprisals[1],
            beside=(surprisals[0] + surprisals[2]) / 2,
            unmatched=sum(support) / 3 - support[1],
        ),
        abs=1e-6,
    )

    old = aged(run)
    assert old.table()["doubt"][0] == pytest.approx(by_hand(**older))
    assert [piece.doubt for piece in shade_row(old, 0)] == [None]


def test_the_embedder_alone_gives_doubt_and_shading_and_states_its_limit(scored, tiny):
    rows = [{"source": "a dog", "hypothesis": "the cat"}]
    run = scored(rows, model="none", embedder=tiny("embedder"))
    first = run.table().iloc[0]
    aligned = (first.source_coverage + first.translation_support + first.weakest_match) / 3
    signals = {"distance": math.sqrt(first.source_distance), "misaligned": 1 - aligned}
    assert first.doubt == pytest.approx(by_hand(**signals, copied=0))
    assert [piece.text for piece in shade_row(run, 0) if piece.doubt] == ["the", "cat"]
    assert "gross errors" in queue.stand_in_note(run)


def test_draws_alone_give_doubt_that_evaluate_reports(scored):
    run = scored(drawn_rows(30))
    chrf = np.exp(-run.table(0, "x")["sss_chrf"][0])
    assert run.table()["doubt"][0] == pytest.approx(by_hand(disagreement=1 - chrf))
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
    plain, floor = by_hand(disagreement=0), doubt.published()["floors"]["reason"]
    assert run.table()["doubt"].tolist() == pytest.approx([plain, plain, plain, floor])


def test_with_the_embedder_alone_a_freely_put_label_comes_after_a_reason(scored, tiny, monkeypatch):
    found = {"do not press the red key": "negation"}
    only_find(monkeypatch, found)
    sources = ["sign out", *found, "the dog sleeps there"]
    rows = [{"source": source, "hypothesis": "ja gut"} for source in sources]
    run = scored(rows, model="none", embedder=tiny("embedder"))
    monkeypatch.setattr("s3e_core.review.doubt.log_odds", lambda _: np.array([3.0, -3, 2]))
    assert Review(run).rank().table.index.tolist() == [2, 1, 0]


def test_length_past_a_long_sentence_adds_no_doubt():
    stored = {"token_entropy_mean": np.full(3, 2), "token_entropy_total": np.array([20, 100, 900])}
    signals = doubt.segment_signals(lambda name: stored.get(name, np.zeros(3)), np.zeros(3))
    assert np.expm1(signals["entropy"]) == pytest.approx([20, 100, 100])


@pytest.mark.slow
def test_a_saved_blend_overrides_doubt(s3e, scored):
    assert Review(scored(drawn_rows(30))).rank().measure == "doubt"
    assert s3e("evaluate", "run", "--save").status == 0
    assert Review(s3e_core.open_run("run")).rank().measure == "blend"
