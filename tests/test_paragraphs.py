import json
from collections import Counter
from itertools import combinations_with_replacement, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import s3e_core
from s3e_core.models.paragraphs.cutting import cheapest
from s3e_core.models.paragraphs.splitting import sentences
from s3e_core.models.paragraphs.translator import BySentence
from s3e_core.records.draws import Decoded, Draws
from s3e_core.records.flags import Flag
from s3e_core.text.languages import Pair

CAT, DOG, RAIN = "The cat sat on the mat.", "A dog ran home.", "Rain falls on the stone bridge."
STORY = f"{CAT} {DOG} {RAIN}"
REGROUPED = (Flag.REGROUPED,)


class Copier:
    """Copies a sentence or, at a draw's odd index, shouts it. A wrong or lost word costs 5 nats."""

    def __init__(self):
        self.forced = []

    def sample(self, requests):
        return [
            Draws(flags=(Flag.TOO_LONG,))
            if len(source) > 60
            else Draws.of([self._draw(source, index) for index in draws])
            for source, draws in requests
        ]

    def _draw(self, source, index):
        shouts = np.random.default_rng([index, len(source)]).random() < 0.5
        text = source.upper() if shouts else source
        return Decoded(text=text, tokens=(int(shouts),), logprob=np.log(0.5), entropy=1)

    def search(self, sources):
        return self.force([(source, source) for source in sources])

    def force(self, pairs):
        self.forced += pairs
        return [self._score(*pair) for pair in pairs]

    def _score(self, source, text):
        if len(text) > 80:
            return Decoded(text=text, flags=(Flag.HYPOTHESIS_TOO_LONG,))
        wanted, own = ([w.strip(".,") for w in t.lower().split()] for t in (source, text))
        lost = Counter(wanted) - Counter(own)
        surprisals = (*(0.1 if word in wanted else 5 for word in own), 5 * lost.total())
        starts = np.cumsum([0, *(len(word) + 1 for word in text.split())]).tolist()
        spans = (*((a, b - 1) for a, b in pairwise(starts)), (len(text), len(text)))
        return Decoded(
            text=text,
            tokens=(*map(len, own), 0),
            logprob=-sum(surprisals),
            entropy=1,
            surprisals=surprisals,
            spans=spans,
        )


def copier(target="de"):
    return BySentence(Copier(), Pair("en", target))


@pytest.mark.parametrize(
    ("language", "pieces"),
    [
        ("en", ["Dr. Smith left.", "He ran!"]),
        ("de-CH", ["Am 3. Mai kam er.", "Gut."]),
        ("zh", ["你好。", "我很好！"]),
        ("en", ["1. Open it.", "2. Close it. 42"]),
        ("en", ["See <img alt=Go. id=Now> it."]),
        ("qaa", ["123"]),
    ],
)
def test_sentences(language, pieces):
    assert list(sentences(" ".join(pieces), language)) == pieces


def test_draws_are_as_frequent_as_their_probability_says_even_if_a_sentence_repeats():
    (draws,) = copier().sample([(f"{CAT} {DOG} {CAT}", range(800))])
    assert [d.logprob for d in draws.sequences] == pytest.approx([np.log(1 / 8)] * 8)
    assert all(70 < count < 130 for count in Counter(draws.picks).values())
    (more,) = copier().sample([(f"{CAT} {DOG} {CAT}", range(500, 800))])
    assert more.listed() == draws.listed()[500:]


@pytest.mark.parametrize(("target", "space"), [("de", " "), ("zh-Hant", "")])
def test_joining_keeps_line_breaks_and_the_targets_spacing(target, space):
    (best,) = copier(target).search([f"{CAT}  {DOG}\n\n{RAIN}"])
    assert best.text == f"{CAT}{space}{DOG}\n\n{RAIN}"
    shown = [best.text[slice(*span)] for span in best.spans]
    assert shown == [word for s in (CAT, DOG, RAIN) for word in (*s.split(), "")]


def test_only_a_sentence_can_be_too_long():
    long, endless = copier().sample([(STORY, range(2)), (f"{CAT} So{' on' * 30}.", range(2))])
    assert (len(long.picks), endless) == (2, Draws(flags=(Flag.TOO_LONG,)))
    (given,) = copier().force([(f"{CAT} {DOG}", "a" * 200)])
    assert (given.logprob, given.flags[0]) == (None, Flag.HYPOTHESIS_TOO_LONG)


def test_sentences_that_pair_off_are_each_forced_once():
    translator = copier()
    assert translator.force([(STORY, STORY)]) == copier().search([STORY])
    assert translator.inner.forced == [(CAT, CAT), (DOG, DOG), (RAIN, RAIN)]


@pytest.mark.parametrize(
    ("translation", "flags"),
    [
        (f"The cat sat. On the mat. {DOG} {RAIN}", ()),
        (f"The cat sat on the mat, a dog ran home. {RAIN}", REGROUPED),
        (f"The cat sat on the mat and a dog ran home. {RAIN}", REGROUPED),
        ("The cat sat on the mat, a dog ran home. Rain falls. On the stone bridge.", REGROUPED),
        (f"{CAT} {RAIN}", REGROUPED),
        (DOG, REGROUPED),
        ("", REGROUPED),
    ],
)
def test_a_translation_gets_the_likeliest_of_all_its_cuttings(translation, flags):
    words, (scored,) = translation.split(), copier().force([(STORY, translation)])
    best = max(
        sum(
            Copier().force([(sentence, " ".join(words[a:b]))])[0].logprob or 0
            for sentence, (a, b) in zip((CAT, DOG, RAIN), pairwise(cutting), strict=True)
        )
        for cuts in combinations_with_replacement(range(len(words) + 1), 2)
        for cutting in [(0, *cuts, len(words))]
    )
    assert (scored.text, scored.flags) == (translation, flags)
    assert (scored.logprob, sum(scored.surprisals)) == pytest.approx((best, -best))
    assert [translation[a:b] for a, b in scored.spans if a < b] == words


@given(st.lists(st.sampled_from([CAT, DOG, "No", " ", "\n\n", ", ", "2. ", "好。"])).map("".join))
def test_any_translation_is_scored_whole(text):
    translator = copier()
    translator.inner._score = lambda _, piece: Decoded(
        text=piece, tokens=tuple(map(ord, "".join(piece.split()))), logprob=-(len(piece) % 7)
    )
    (scored,) = translator.force([(f"{STORY} " * 8 + DOG, text.strip())])
    assert "".join(map(chr, scored.tokens)) == "".join(text.split())


def test_the_cheapest_cutting_is_that_of_a_full_search():
    costs = np.random.default_rng(0).random((4, 6, 6))
    spans = list(combinations_with_replacement(range(6), 2))
    cuttings = [[0, *cuts, 5] for cuts in product(range(6), repeat=3) if [*cuts] == sorted(cuts)]
    best = min(cuttings, key=lambda c: sum(costs[at][span] for at, span in enumerate(pairwise(c))))
    assert cheapest([{span: own[span] for span in spans} for own in costs]) == best


@pytest.fixture
def score(tiny, write):
    def run(rows, name, family="t5", **options):
        settings = {"samples": 4, "max_length": 6, "precision": "exact", "similarities": ["chrf"]}
        file, model = write(f"{name}.jsonl", rows), str(tiny(family))
        return s3e_core.score(file, pair="en-de", name=name, model=model, **settings | options)

    return run


@pytest.mark.slow
def test_a_paragraph_is_scored_as_its_sentences_are(score):
    texts = [{"source": text, "hypothesis": text} for text in (CAT, DOG, f"{CAT} {DOG}")]
    run = score(texts, "split")
    cat, dog, both = (run.compared(row).draws.listed() for row in range(3))
    for first, second, joined in zip(cat, dog, both, strict=True):
        assert joined.text == f"{first.text} {second.text}".strip()
        assert joined.logprob == pytest.approx(first.logprob + second.logprob, abs=1e-4)
    for name in ("surprisal_total", "token_entropy_total"):
        totals = run.scores.column(name)
        assert totals[2] == pytest.approx(totals[0] + totals[1], abs=1e-3)
    assert "split:sentences" in run.signature


@pytest.mark.slow
@pytest.mark.parametrize("options", [{"family": "llama"}, {"keep_paragraphs": True}])
def test_a_chat_model_reads_whole_paragraphs_and_so_does_any_on_request(score, options):
    score([{"source": f"{CAT} {DOG}"}], "fills the cache")
    run = score([{"source": f"{CAT} {DOG}"}], "whole", **options)
    assert max(len(draw.tokens) for draw in run.compared(0).draws.sequences) <= 6
    assert "split" not in run.signature


@pytest.mark.slow
def test_a_run_that_read_whole_paragraphs_goes_on_so(score):
    rows = [{"source": f"{CAT} {DOG}"}]
    path = score(rows, "old", keep_paragraphs=True).path / "manifest.json"
    manifest = json.loads(path.read_text())
    del manifest["by_sentence"], manifest["settings"]["keep_paragraphs"]
    path.write_text(json.dumps(manifest))
    draws = score(rows, "old", samples=8).compared(0).draws
    assert (len(draws.picks), max(len(draw.tokens) for draw in draws.sequences)) == (8, 6)
