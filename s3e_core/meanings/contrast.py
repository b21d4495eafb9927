"""A source's meanings without its context and with it.

The draws of both are grouped together, so that a meaning has one name on both sides.
"""

from dataclasses import dataclass, replace

from s3e_core.meanings.records import LEANS, Meanings
from s3e_core.meanings.segment import forks_of, meanings_of
from s3e_core.meanings.sources import AlignedSource
from s3e_core.meanings.texts import Cluster, distinct, not_translated
from s3e_core.records.draws import Compared, Draws, Output


def pooled(within: Compared, without: Compared) -> Compared:
    """Still to be compared. The draws with context come first, and so keep their places."""
    drawn = [replace(d, logprob=None) for side in (within, without) for d in side.draws.listed()]
    return Compared(
        draws=Draws.of(drawn),
        outputs=(Output(row=0),),
        source=within.source,
        context=within.context,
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
        if not self.within.meanings or (failed and failed.share > self.within.meanings[0].share):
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
            text=group.texts[0].text if group.texts else meaning.text,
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
