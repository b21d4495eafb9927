"""What context changes: a source's meanings, and how likely the words of its translation are.

The draws with context and without are grouped together, so a meaning has one name on both sides.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from s3e_core.meanings.records import LEANS, Meanings
from s3e_core.meanings.segment import forks_of, meanings_of
from s3e_core.meanings.sources import AlignedSource
from s3e_core.meanings.texts import Cluster, distinct, not_translated
from s3e_core.records.draws import Compared, Draws, Output, Span
from s3e_core.text.words import word_spans

_SHOWN_BITS = 1  # twice or half as likely
_SHOWN_WORDS = 4
_ELISION = re.compile(r"['’](?=\w)")


def pooled(within: Compared, without: Compared) -> Compared:
    """Still to be compared. The draws of `within` come first, and so keep their places."""
    drawn = [replace(d, logprob=None) for side in (within, without) for d in side.draws.listed()]
    return Compared(
        draws=Draws.of(drawn),
        outputs=(Output(row=0),),
        source=within.source,
        context=within.context,
        non_translations={**within.non_translations, **without.non_translations},
    )


@dataclass(frozen=True, slots=True)
class Contrast:
    """Both sides list the same meanings, largest with context first. A share may be 0."""

    without: Meanings
    within: Meanings
    context: str

    @classmethod
    def of(
        cls, both: Compared, count: int, source: str, language: str, alpha: float, similarity: str
    ) -> "Contrast":
        """The first `count` draws of `both` had the context."""
        joint = meanings_of(both, source, language, alpha, similarity, with_forks=False)
        picks = both.draws.picks
        within, without = (
            replace(both, draws=replace(both.draws, picks=own))
            for own in (picks[:count], picks[count:])
        )
        counts = {text.place: text.count for text in distinct(within, language)}
        order = sorted(joint.meanings, key=lambda m: -sum(counts.get(at, 0) for at in m.places))
        joint = replace(joint, meanings=tuple(order))
        return cls(_side(joint, without, language), _side(joint, within, language), both.context)

    @property
    def is_settled(self) -> bool:
        return any(meaning.share >= LEANS for meaning in self.within.meanings)

    @property
    def summary(self) -> str:
        failed = self.within.not_translated
        if not self.within.meanings or (failed and failed.share > 1 / 2):
            return self.within.summary
        top, before = self.within.meanings[0], self.without.meanings[0]
        if not self.is_settled:
            listed = [f"{m.label} {m.share:.0%}" for m in self.within.meanings if m.share]
            said = f"Still open: {', '.join(listed) if listed[1:] else 'the draws scatter'}."
            for old, new in zip(self.without.meanings, self.within.meanings, strict=True):
                if old.share >= LEANS and not new.share:
                    said = f"With context, {old.label} falls from {old.share:.0%} to 0%. {said}"
        elif before.share >= LEANS:
            said = (
                f"The same meaning either way: {top.share:.0%} of the draws with context, "
                f"and {before.share:.0%} without."
            )
        else:
            said = f"The context settles it: {top.label} {top.share:.0%}."
        return said + " These groups may differ only in wording." * self.within.are_wordings


def _side(joint: Meanings, compared: Compared, language: str) -> Meanings:
    texts, draws = distinct(compared, language), len(compared.draws.picks)
    groups = [Cluster([text for text in texts if text.place in m.places]) for m in joint.meanings]
    meanings = (
        replace(
            meaning,
            share=group.size / draws,
            text=group.showing(meaning.words) if group.texts else meaning.text,
            places=tuple(text.place for text in group.texts),
        )
        for meaning, group in zip(joint.meanings, groups, strict=True)
    )
    aligned = AlignedSource.of(compared, joint.source)
    forks = (
        replace(fork, meaning=at)
        for at, group in enumerate(groups)
        if group.texts
        for fork in forks_of([group], draws, aligned)
    )
    translated = sum(text.count for text in texts if text.text not in compared.non_translations)
    return replace(
        joint,
        meanings=tuple(meanings),
        other=(translated - sum(group.size for group in groups)) / draws,
        forks=tuple(forks),
        draws=draws,
        not_translated=not_translated(compared),
    )


class Shift(NamedTuple):
    word: str
    span: Span  # in the translation as the models saw it
    bits: float  # its share of the translation's CXMI

    @property
    def times(self) -> str:
        return f"{float(f'{2 ** abs(self.bits):.2g}'):,.0f}"


def shifts(output: Output) -> list[Shift]:
    """The shift of each word, least likely first. A token counts for the word in which it ends."""
    text = output.hypothesis.text if output.hypothesis and output.gains else ""
    found = []
    for start, end in word_spans(text):
        own = (
            gain.bits for gain in output.gains if gain.start < gain.end and start < gain.end <= end
        )
        if any(map(str.isalnum, text[start:end])):
            elided = _ELISION.match(text, end)  # the d of d'un is no word without it
            found.append(
                Shift(text[start : elided.end() if elided else end], (start, end), sum(own))
            )
    return sorted(found, key=lambda shift: shift.bits)


def shifted_words(output: Output, against_bits: float) -> list[Shift]:
    """The shifts worth showing, each way the largest first.

    The least likely word is left out if it has lost `against_bits`, as it is then named elsewhere.
    """
    found = shifts(output)
    found = found[1:] if found and found[0].bits <= -against_bits else found
    raised = [shift for shift in found[::-1] if shift.bits >= _SHOWN_BITS]
    lowered = [shift for shift in found if shift.bits <= -_SHOWN_BITS]
    return raised[:_SHOWN_WORDS] + lowered[:_SHOWN_WORDS]
