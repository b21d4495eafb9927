"""A precise alarm for a changed meaning: does the translation contradict its source?

An entailment model reads each sentence with the source as the premise. Where that leaves any
doubt, it reads it the other way too. `benchmarks/entailment.py` fits the weights.
"""

import json
import math
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from s3e_core.config.settings import DEFAULT_JUDGE
from s3e_core.models.paragraphs.cutting import Translation
from s3e_core.nontranslations.seen import Seen, Side
from s3e_core.records.draws import Span
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.records import Finding, Verdict
from s3e_core.review.judges.protocol import Brief
from s3e_core.review.triage.doubt_model import chance
from s3e_core.runtime.hub import resolve
from s3e_core.text.languages import Pair, language_name
from s3e_core.text.words import size

if TYPE_CHECKING:
    from s3e_core.review.judges.entailer import Entailer

WEIGHTS = Path(__file__).with_suffix(".json")
# CC-100, on which the default model was pretrained. It was then tuned on 15 of these.
_LANGUAGES = """af am ar as az be bg bn br bs ca cs cy da de el en eo es et eu fa fi fil fr fy ga
    gd gl gu ha he hi hr hu hy id is it ja jv ka kk km kn ko ku ky la lo lt lv mg mk ml mn mr ms my
    nb ne nl no om or pa pl ps pt ro ru sa sd si sk sl so sq sr su sv sw ta te th tr ug uk ur uz vi
    xh yi zh""".split()
Texts = tuple[str, str]


class Piece(NamedTuple):
    """Sentences of a source, and those that translate them."""

    source: Span
    translation: Span


def uncovered(model: str, pair: Pair) -> str | None:
    """A note, if the model is the default and lacks one of the languages."""
    lacking = [code for code in pair if code.partition("-")[0] not in _LANGUAGES]
    if lacking and Path(model).name == Path(DEFAULT_JUDGE).name:
        return f"{model} was not trained on {' or '.join(map(language_name, lacking))}"
    return None


class Judge:
    batch = 64

    def __init__(self, brief: Brief) -> None:
        self.brief, self.checkpoint = brief, resolve(brief.model or DEFAULT_JUDGE)
        self.weights = json.loads(WEIGHTS.read_text(encoding="utf-8"))
        self.model, self.version = str(self.checkpoint), f"1 {json.dumps(self.weights)}"

    def notes(self, cases: Sequence[Case]) -> list[str]:
        lack = uncovered(self.checkpoint.id, self.brief.pair)
        return [f"Warning: {lack}, so its findings are less reliable here."] if lack else []

    def __call__(self, cases: Sequence[Case]) -> list[Verdict]:
        read = [pieces(case.seen) if case.seen else {} for case in cases]
        chances = self.chances([texts for each in read for texts in each.values()])
        return [
            self._verdict(case, {p: chances[t] for p, t in each.items() if t in chances})
            for case, each in zip(cases, read, strict=True)
        ]

    def chances(self, pairs: Sequence[Texts]) -> dict[Texts, float]:
        """That a translation's meaning is wrong, if a tenth of all are. Less those too long."""
        forward, weights = self.log_odds(pairs), self.weights
        backward = self.log_odds(
            [(b, a) for (a, b), odds in forward.items() if odds >= weights["gate"]]
        )
        totals = (
            weights["intercept"]
            + weights["forward"] * odds
            + weights["either"] * max(odds, backward.get((b, a), odds))
            + weights["length"] * length(a)
            for (a, b), odds in forward.items()
        )
        return dict(zip(forward, chance(np.fromiter(totals, float)).tolist(), strict=True))

    def log_odds(self, pairs: Sequence[Texts]) -> dict[Texts, float]:
        """Of contradiction against entailment, for each (premise, hypothesis) that fits."""
        scope = ["entailment", self.checkpoint.revision, self.brief.precision]
        read = self.brief.cache.through(scope, pairs, lambda new: self._entailer.chances(new))
        return {
            texts: math.log(max(both[1], 1e-9) / max(both[0], 1e-9))
            for texts, both in zip(pairs, read, strict=True)
            if both
        }

    @cached_property
    def _entailer(self) -> "Entailer":
        from s3e_core.review.judges.entailer import Entailer

        return Entailer(self.checkpoint, self.brief.precision, self.brief.device)

    def _verdict(self, case: Case, chances: dict[Piece, float]) -> Verdict:
        found = []
        for piece, own in chances.items():
            assert case.seen
            # The model errs more on labels than on sentences, so they need more to raise the alarm.
            if own < np.interp(
                length(case.seen.source.text[slice(*piece.source)]), *self.weights["alarm"]
            ):
                continue
            finding = _finding(case.seen.translation, piece.translation)
            found.append(case.placed(finding, case.seen.source.text, case.seen.translation.text))
        return Verdict({"contradiction": max(chances.values(), default=np.nan)}, tuple(found))


def length(source: str) -> float:
    return math.log1p(size(source))


def pieces(seen: Seen) -> dict[Piece, Texts]:
    """The model was trained on single sentences. A copy, or a side with no word, can't be read."""
    source, translation = seen.source, seen.translation
    if not (source.size and translation.size):
        return {}
    sentences = tuple(source.text[start:end] for start, end in source.sentences)
    paired = Translation(translation.text, translation.language, sentences).paired()
    found = {}
    for (first, last), (start, end) in paired:
        span = source.sentences[first][0], source.sentences[last][1]
        texts = source.text[slice(*span)].strip(), translation.text[start:end].strip()
        if texts[0].casefold() != texts[1].casefold():
            found[Piece(span, (start, end))] = texts
    return found


def _finding(side: Side, span: Span) -> Finding:
    """The model reads whole sentences, so it blames no word."""
    is_part = span != side.whole
    subject = side.quote(span) if is_part else "The translation"
    sentence = f"{subject} may say something other than the source."
    return Finding(sentence, (), (span,) * is_part, name="contradiction", label="Meaning changed")
