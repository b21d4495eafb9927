"""A user's own similarity or judge, and minimum-Bayes-risk picks."""

import json
import sys
from functools import partial

import numpy as np
import pytest
import sacrebleu
from support import drawn_rows, page

import s3e_core
from s3e_core.analysis.draws import SegmentView
from s3e_core.errors import InputError

MINE = """
import numpy as np

def length(source, texts):
    lengths = np.array([len(text) + 1 for text in texts])
    return np.minimum.outer(lengths, lengths) / np.maximum.outer(lengths, lengths)

def words(source, translation):
    return None if source.endswith(" 0") else len(translation)
"""


@pytest.fixture
def mine(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    yield write("mine.py", MINE)
    sys.modules.pop("mine", None)


def same(_source, texts):
    return np.eye(len(texts))


def floor(_source, texts, least):
    return np.maximum(np.eye(len(texts)), least)


def test_a_named_function_is_scored_and_its_run_opens_without_it(mine, s3e, write):
    rows = drawn_rows(24)
    rows[0]["samples"] = [{"text": text, "logprob": np.log(0.5)} for text in ("a", "abc")]
    options = ["--pair", "en-de", "--name", "run", "--similarity", "chrf,mine:length"]
    assert "|sim:chrf+length@" in s3e("score", write("in.jsonl", rows), *options).err
    mine.unlink()
    del sys.modules["mine"]
    for alpha in (0, 0.1):
        first = s3e("export", "run", "--format", "jsonl", "--alpha", alpha).rows[0]
        assert first["s3e_length"] == pytest.approx(-np.log(0.5 + 0.5 * 0.5 ** np.exp(alpha)))
    assert "for length" in s3e("evaluate", "run", "--save").err
    assert s3e("meanings", "run", "--similarity", "length").status == 0
    assert s3e("resume", "run").status == 0
    run = s3e_core.open_run("run")
    texts, counts, logprobs, alike = run.matrix(1, "length")
    assert (texts[:2], counts.tolist(), alike[0, 1]) == (["a", "abc"], [1, 1, 0], 0.5)
    assert s3e_core.s3e(alike, counts, logprobs) == pytest.approx(run.table(0)["s3e_length"][0])
    assert "mine" not in sys.modules


def test_resuming_needs_the_same_function_again(scored):
    def stop(step):
        if step.done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        scored(drawn_rows(300, draws=2), similarities={"exact": same}, progress=stop)
    with pytest.raises(InputError, match="Name it again"):
        s3e_core.resume("run")
    with pytest.raises(InputError, match="has changed"):
        s3e_core.resume("run", similarities={"exact": lambda source, texts: same(source, texts)})
    table = s3e_core.resume("run", similarities=["chrf", {"exact": same}]).table()
    assert table["s3e_exact"].tolist() == pytest.approx(table["sequence_entropy"].tolist())


def test_a_partial_with_other_arguments_is_another_function(scored):
    for _ in range(2):
        scored(drawn_rows(2), similarities=partial(floor, least=0.1))
    with pytest.raises(InputError, match="has changed"):
        scored(drawn_rows(2), similarities=partial(floor, least=0.9))


def test_a_try_calls_the_function_that_it_is_given(tiny):
    called = set()

    def noting(label):
        return {"mine": lambda source, texts: called.add(label) or same(source, texts)}

    options = {"model": tiny("llama"), "samples": 4, "max_length": 4, "precision": "exact"}
    for label in "ab":
        s3e_core.explore("a plant", "en-fr", similarities=noting(label), **options)
    assert called == {"a", "b"}


def test_its_measures_are_salvaged(s3e, scored):
    run = scored(drawn_rows(3), similarities=same)
    whole = run.table()["s3e_same"].tolist()
    (run.path / "manifest.json").unlink()
    lines = s3e("export", "run", "--format", "jsonl").out.splitlines()
    assert [json.loads(line)["s3e_same"] for line in lines] == pytest.approx(whole)


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda _, texts: np.ones(len(texts)), "matrix of numbers"),
        (lambda _, texts: texts, "matrix of numbers"),
        (lambda _, texts: 100 * np.eye(len(texts)), "100, but a similarity lies between"),
        (lambda _, texts: np.nan * np.eye(len(texts)), "nan, but"),
        (lambda _, texts: 1 - np.eye(len(texts)), "0 on the diagonal"),
        (lambda _, texts: 1 / 0, "ZeroDivisionError.*test_own_functions.py"),
        ("no_such_module:f", "Can't import"),
        (3, "not a function"),
    ],
)
def test_a_faulty_function_is_explained(scored, function, words):
    with pytest.raises(InputError, match=words):
        scored(drawn_rows(2), similarities={"mine": function})


@pytest.mark.parametrize("given", [{"chrf": same}, {"a b": same}, lambda *_: 0])
def test_a_function_needs_a_name_of_its_own(scored, given):
    with pytest.raises(InputError, match="can't name your own similarity"):
        scored(drawn_rows(2), similarities=given)


@pytest.mark.slow
@pytest.mark.review
def test_the_pages_show_it_and_import_nothing(mine, scored):
    run = scored(drawn_rows(12, draws=4), similarities={"exact": same})
    s3e_core.judge(run.name, {"size": lambda _, translation: len(translation)})
    for name in ("explorer", "tune"):
        shown = page(name, run="run", similarity="mine:length")
        assert shown.selectbox(key="widget_similarity").options == ["exact"]
    for name in ("review", "evaluate"):
        boxes = page(name, run="run").selectbox
        assert any({"SSS (exact)", "size"} <= {*box.options} for box in boxes)
    assert "mine" not in sys.modules


def test_a_pick_is_the_draw_of_least_risk(s3e, scored):
    rows = drawn_rows(6)
    rows[5] |= {"samples": [{"text": "two\nlines"}]}
    scored([*rows, {"source": " ", "hypothesis": "kept", "samples": []}])
    chrf = sacrebleu.CHRF(word_order=2)

    def naive(samples, alpha):
        def utility(own):
            alike = (chrf.sentence_score(own, [s["text"]]).score / 100 for s in samples)
            return sum(s["count"] * a ** np.exp(alpha) for s, a in zip(samples, alike, strict=True))

        return max((sample["text"] for sample in samples), key=utility)

    for alpha in (0, 2):
        lines = s3e("pick", "run", "--alpha", alpha).out.splitlines()
        assert lines == [*(naive(row["samples"], alpha) for row in rows[:5]), "two lines", "kept"]
    assert s3e("pick", "run", "--json").rows[5]["pick"] == "two\nlines"


def test_a_pick_that_lacks_a_character_is_pointed_out(scored):
    run = scored([{"source": text, "samples": [text]} for text in ("\ufffdffnen", "auf")])
    assert "1 pick has \ufffd" in " ".join(run.pick().notes)


@pytest.mark.slow
def test_no_page_offers_draws_that_need_the_function(tiny, scored):
    options = {"model": tiny("llama"), "samples": 0, "max_length": 4, "precision": "exact"}
    scored([{"source": "a plant", "hypothesis": "eine"}], similarities=same, **options)
    assert not [b for b in page("explorer", run="run").button if b.label.startswith("Get its")]


def test_the_central_draw_goes_by_counts(scored):
    counts = {"die Feder": 5, "die Federn": 1, "der Frühling": 3, "ein Frühling": 1}
    samples = [{"text": t, "count": n, "logprob": -1 - n} for t, n in counts.items()]
    view = SegmentView.of(scored([{"source": "spring", "samples": samples}]), 0)
    assert view.best_draw("chrf", 6) == "die Feder"


def test_picks_are_set_against_the_runs_own_translations(scored):
    rows = [row | {"reference": row["hypothesis"], "hypothesis": "rot"} for row in drawn_rows(20)]
    picks = scored(rows).pick("chrf", 0)
    references = [[row["reference"] for row in rows]]
    bleu, chrf = picks.scores.to_dict("records")
    assert bleu["picked"] == pytest.approx(sacrebleu.corpus_bleu(picks.texts, references).score)
    assert chrf["own"] == pytest.approx(
        sacrebleu.corpus_chrf(["rot"] * 20, references, word_order=2).score
    )
    assert chrf["p"] < 0.01
    unchanged = [row | {"samples": ["rot"]} for row in rows]
    assert scored(unchanged, "same").pick().scores["p"].tolist() == [1, 1]
    assert scored(rows[:3], "few").pick().scores["p"].isna().all()
