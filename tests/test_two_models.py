"""Two runs side by side: their quadrants, their pooled draws and the verdict on them."""

from math import log

import numpy as np
import pytest
from support import drawn_rows, page, partly_drawn, said

import s3e_core
from s3e_core.analysis.comparison import compare
from s3e_core.analysis.pooled import pairing
from s3e_core.meanings.pool import Pool, Verdict
from s3e_core.measures.disagreement import disagreement, p_of_luck
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.pooling import PoolingSpec
from s3e_core.pipeline.worker import work
from s3e_core.records.draws import Compared, Decoded, Draws, NonTranslation, Output
from s3e_core.store.workspace import Workspace

SENSES = ["Die Pflanze stirbt.", "Die Fabrik stirbt.", "Die Gurke stirbt.", "The plant is dying."]


def naive(similarity, first, second, alpha):
    def entropy(shares):
        return -sum(
            p * log(sum(q * similarity[i][j] ** np.exp(alpha) for j, q in enumerate(shares)))
            for i, p in enumerate(shares)
            if p
        )

    p, q = ([count / sum(counts) for count in counts] for counts in (first, second))
    mixed = [(a + b) / 2 for a, b in zip(p, q, strict=True)]
    return max(entropy(mixed) - (entropy(p) + entropy(q)) / 2, 0)


def test_disagreement_is_its_formula():
    rng = np.random.default_rng(0)
    for alpha in (-1, 1.5, 10):
        similarity = np.maximum(rng.random((6, 6)), np.eye(6))
        first, second = rng.multinomial(9, [1 / 6] * 6), rng.multinomial(30, [1 / 6] * 6)
        found = disagreement(similarity, first, second, alpha)
        assert found == pytest.approx(naive(similarity, first, second, alpha), abs=1e-12)
        assert disagreement(similarity, first, 3 * first, alpha) == pytest.approx(0, abs=1e-12)
    assert disagreement(np.eye(2), np.array([5, 0]), np.array([0, 9]), 1.5) == pytest.approx(log(2))


def test_two_samples_of_one_model_rarely_pass_the_test_of_luck():
    rng, shares = np.random.default_rng(0), np.full(12, 1 / 12)
    samples = [(rng.multinomial(8, shares), rng.multinomial(32, shares)) for _ in range(200)]
    assert np.mean([disagreement(np.eye(12), *pair, 1.5) for pair in samples]) > 0.2
    assert np.mean([p_of_luck(np.eye(12), *pair, 1.5) <= 0.05 for pair in samples]) < 0.09


def pool_of(first, second, distance=0.6):
    """From how often each model drew each of the `SENSES`."""
    sides = [np.repeat(SENSES[: len(counts)], counts).tolist() for counts in (first, second)]
    drawn = [Decoded(text=text) for side in sides for text in side]
    copies = {SENSES[3]: NonTranslation.COPY}
    both = Compared(draws=Draws.of(drawn), outputs=(Output(row=0),), non_translations=copies)
    both = both.with_distances("embedding", distance * (1 - np.eye(size := len(both.texts))))
    return Pool.of(both, sum(first), SENSES[3], "de", 1.5, np.zeros((size, 2)))


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ([32], [30, 2], Verdict.AGREE),
        ([17, 15], [14, 18], Verdict.TORN_ALIKE),
        ([4, 4], [64, 64], Verdict.TORN_ALIKE),
        ([32], [0, 32], Verdict.DISAGREE),
        ([16, 16], [0, 0, 32], Verdict.DISAGREE),
        ([32], [16, 16], Verdict.PARTLY),
        ([2], [0, 2], Verdict.UNCLEAR),
        ([2], [2], Verdict.UNCLEAR),
        ([4, 1], [1, 2, 2], Verdict.UNCLEAR),
        ([32], [2, 0, 0, 30], Verdict.NO_TRANSLATION),
    ],
)
def test_the_verdict(first, second, verdict):
    assert pool_of(first, second).verdict == pool_of(second, first).verdict == verdict


def test_sure_models_that_differ_in_wording_agree():
    found = pool_of([32], [0, 32], distance=0.05)
    assert found.p < 0.01
    assert found.verdict == Verdict.AGREE


def test_a_meaning_that_one_model_alone_gives_is_shown():
    assert pool_of([7, 1], [128]).shares.tolist() == [[7 / 8, 1], [1 / 8, 0]]
    assert len(pool_of([15, 1], [128]).groups) == 1


def rows_of(*counts):
    """A source for each list of how often the `SENSES` were drawn."""
    return [
        {
            "source": f"The plant {number} is dying.",
            "hypothesis": SENSES[0],
            "samples": [{"text": t, "count": n} for t, n in zip(SENSES, own, strict=False) if n],
        }
        for number, own in enumerate(counts)
    ]


@pytest.mark.slow
def test_runs_are_pooled_by_source(s3e, scored, tiny, monkeypatch):
    options = {"similarities": ("embedding",), "embedder": tiny("embedder"), "precision": "exact"}
    first = scored(rows_of([6, 2], [8], [3, 3, 2], [8]), "first", **options)
    first.save_meanings_alpha(8)  # the tiny embedder puts all texts close together
    second = scored(rows_of([12, 4], [0, 16], [1, 5, 10])[::-1], "second")
    rows = {
        row["id"]: row for row in s3e("compare", "first", "second", "--meanings", "--json").json
    }
    similarity = first.matrix("3").similarities
    expected = [
        0,
        naive(similarity, [8, 0], [0, 16], 8),
        naive(similarity, [3, 3, 2], [1, 5, 10], 8),
    ]
    assert expected[1] > 0.1
    assert [rows[id]["disagreement"] for id in "123"] == pytest.approx(expected, abs=0.01)
    assert rows["4"]["disagreement"] is None

    ours, theirs = first.compare_meanings(second), second.compare_meanings(first)
    assert "lack draws for 1" in ours.summary
    assert sorted(ours.beside(first.texts[["source"]][:1], [0, 1, 3]).index) == [0, 1]
    assert ours.pool(0).draws == [8, 16]
    assert theirs.pool(0).draws == [16, 8]
    assert "100% / 0%" in ours.segments["meanings"][1].split("Pflanze")[1][:14]
    assert "0% / 100%" in theirs.segments["meanings"][1].split("Pflanze")[1][:14]
    assert first.compare_meanings(first).segments["disagreement"].tolist() == [0] * 4

    first.save_meanings_alpha(7)
    home = Workspace.at()
    assert not pairing(first, second).is_done(home.cache)
    job = Job(home, (spec := PoolingSpec("first", "second")).name)
    monkeypatch.setattr(Job, "_launch", work)  # in this process, which has loaded torch
    job.start(spec)
    assert job.status().state == "done"
    assert pairing(first, second).is_done(home.cache)


def test_what_cannot_be_pooled_is_refused(s3e, scored):
    scored(drawn_rows(3))
    assert s3e("compare", "run", "run", "--meanings").refused("needs an embedder", "s3e resume")
    assert s3e("compare", "run", "example", "--meanings").refused("share no source")
    assert s3e("compare", "example", "example-context", "--meanings").refused("language pair")
    assert s3e("compare", "run", "run", "--meanings", "--alpha", "2").refused("Leave out")


def test_the_examples_come_pooled_and_in_quadrants():
    """If this fails, the examples' draws have changed: see data/README.md."""
    small, base = map(s3e_core.open_run, ("example", "example-t5-base"))
    assert pairing(small, base).is_done(Workspace.at().cache)
    assert base.compare_meanings(small).segments["disagreement"].notna().sum() == 120
    result = small.compare(base, "effective_meanings")
    ours, theirs = (run.table()["effective_meanings"] > 1.5 for run in (small, base))
    unsure = result.segments["unsure"].sort_index()
    assert unsure.eq("both").tolist() == (ours & theirs)[unsure.index].tolist()
    assert unsure.eq("first").tolist() == (ours & ~theirs)[unsure.index].tolist()
    assert result.warning.startswith("The runs have 128 and 64 draws")  # and no stand-in
    assert "different scales" in small.compare(base).warning


def test_unequal_numbers_of_draws_are_named(scored):
    few, many = (scored(drawn_rows(3, draws=n), f"of{n}") for n in (4, 16))
    assert "have 4 and 16 draws" in few.compare(many, "s3e_chrf").warning
    assert "draws a source" not in few.compare(many, "surprisal_total").warning


@pytest.mark.slow
def test_the_page_asks_for_the_system(scored):
    rows = drawn_rows(6)
    scored([row | {"system": name} for row in rows for name in ("deepl", "ours")], "both")
    scored(rows)
    query = {"run": "run", "compare_with": "both"}
    asked = page("two_models", **query).selectbox(key="widget_other_system")
    assert asked.options == ["deepl", "ours"]
    assert "(ours)" in said(page("two_models", **query, other_system="ours"))


def test_a_selection_keeps_each_segment_in_its_quadrant():
    small, base = map(s3e_core.open_run, ("example", "example-t5-base"))
    whole = compare(small, base, "s3e_embedding", None)
    rows = whole.segments.index[whole.segments["unsure"] == "both"].tolist()
    assert (
        compare(small, base, "s3e_embedding", None, rows=rows).segments["unsure"].eq("both").all()
    )


def test_the_page_follows_a_selection():
    app = page("two_models", run="example", slice="kind=interface")
    assert "of 20 segments, differ in part" in said(app)
    assert sorted(app.dataframe[0].value.index) == list(range(101, 121))
    assert "Select more" in said(page("two_models", run="example", search="no such text"))


def test_a_partly_drawn_run_is_named(home):
    partly_drawn(home, 30)
    result = s3e_core.open_run("example").compare(s3e_core.open_run("part"), "effective_meanings")
    assert "'part' is unfinished" in result.warning


def test_a_comparison_is_signed_with_the_alpha_of_meanings_that_it_used():
    small, base = map(s3e_core.open_run, ("example", "example-t5-base"))
    base.save_meanings_alpha(4)
    for result in (small.compare(base, "effective_meanings"), small.compare_meanings(base)):
        assert all(each.endswith("meanings_alpha:1.5") for each in result.signatures)


def test_every_system_of_a_source_shares_its_pool(scored):
    example = s3e_core.open_run("example")
    rows = [r | {"source": s} for r, s in zip(drawn_rows(2), example.texts["source"], strict=False)]
    both = scored([row | {"system": name} for name in "ab" for row in rows])
    numbers = pairing(both, example).numbers
    assert numbers.index.tolist() == [0, 1, 2, 3]
    assert numbers[0] == numbers[2] != numbers[1] == numbers[3]
