"""What is said about one source's meanings."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from s3e_core.records.draws import NonTranslation

_KINDS = {
    NonTranslation.EMPTY: "empty",
    NonTranslation.COPY: "a copy of the source",
    NonTranslation.REFUSAL: "a refusal",
    NonTranslation.LANGUAGE: "in another language",
    NonTranslation.RAN_ON: "with a comment or further lines",
}
SCATTERED = 0.5  # with more than this in "other", no meaning speaks for the draws
LEANS = 0.75  # with this much in one meaning, the model is hardly torn


@dataclass(frozen=True, slots=True)
class Meaning:
    """A group of draws, with its share of them all, and its likeliest text that has its words."""

    share: float
    text: str
    words: tuple[str, ...] = ()  # that set it apart from its rivals
    places: tuple[int, ...] = ()  # in `Compared.texts`, most probable first
    leaves_out: str | None = None  # the word that it drops, if nothing else sets it apart
    source_word: str | None = None
    label: str = "Main group"  # its words as one phrase, or what it leaves out
    is_mixed: bool = False  # its words are only examples: no few are in most of its draws


@dataclass(frozen=True, slots=True)
class NonTranslations:
    """The group of draws that are not translations, with its commonest text. It is no meaning."""

    share: float
    text: str
    kinds: tuple[tuple[NonTranslation, float], ...]  # each with its share of all draws
    places: tuple[int, ...]  # in `Compared.texts`

    label = "not a translation"

    @property
    def why(self) -> str:
        if len(self.kinds) == 1:
            return _KINDS[self.kinds[0][0]]
        return ", ".join(f"{_KINDS[kind]} {share:.0%}" for kind, share in self.kinds)


@dataclass(frozen=True, slots=True)
class Fork:
    """A place where one meaning's draws choose between a few wordings, the commonest first."""

    meaning: int  # in `Meanings.meanings`
    options: tuple[tuple[str, float], ...]  # each with its share of that meaning's draws
    source_word: str | None = None
    terms: tuple[tuple[str, float], ...] = ()  # if it chooses between words, not forms or articles

    @property
    def label(self) -> str:
        return " / ".join(f"{text} {share:.0%}" for text, share in self.options)


class Rendering(NamedTuple):
    source_word: str
    word: str
    share: float  # of all draws


@dataclass(frozen=True, slots=True)
class Meanings:
    """Largest first, and none if no draw is a translation. `other` is the small groups' share."""

    meanings: tuple[Meaning, ...] = ()
    other: float = 0.0
    source: str = ""
    source_words: tuple[str, ...] = ()  # behind the split
    source_spans: tuple[tuple[int, int], ...] = ()  # of those words, in `source`
    renderings: tuple[Rendering, ...] = ()  # of those words
    forks: tuple[Fork, ...] = ()
    draws: int = 0
    similarity: str = "embedding"
    are_wordings: bool = False  # the similarity or the α can't show that their meanings differ
    not_translated: NonTranslations | None = None

    @property
    def translated(self) -> float:
        """The share of the draws that are translations."""
        return 1 - self.not_translated.share if self.not_translated else 1

    @property
    def leans(self) -> bool:
        """Whether one meaning has so much of the translations that the model is hardly torn."""
        return any(meaning.share >= LEANS * self.translated for meaning in self.meanings)

    @property
    def splits(self) -> bool:
        return len(self.meanings) > 1

    @property
    def rivals(self) -> tuple[Meaning, ...]:
        """The meanings that a few words of their own mark. A single draw may be a stray."""
        marked = (m for m in self.meanings if m.words and not m.is_mixed)
        return tuple(m for m in marked if round(m.share * self.draws) > 1)

    @property
    def torn(self) -> bool:
        return len(self.rivals) > 1 and not self.are_wordings and not self._scatters

    @property
    def _scatters(self) -> bool:
        return self.other > SCATTERED * self.translated

    @property
    def summary(self) -> str:
        if not (failed := self.not_translated) or not round(failed.share, 2):
            return self._of_meanings
        said = f"The model gives no translation in {failed.share:.0%} of the draws."
        if not self.meanings:
            return said
        sentences = (said, self._of_meanings)
        return " ".join(sentences if failed.share > self.meanings[0].share else sentences[::-1])

    @property
    def _of_meanings(self) -> str:
        if not self.meanings:
            return "There are no draws to compare."
        if self.draws == 1:
            return "There is only one draw, so nothing to compare it with."
        noun, share = "group" if self.are_wordings else "meaning", self.meanings[0].share
        if self._scatters:
            return f"The draws scatter: the commonest {noun} has only {share:.0%} of them."
        if self.splits:
            over = " and ".join(f"‘{word}’" for word in self.source_words)
            listed = [f"{meaning.label} {meaning.share:.0%}" for meaning in self.meanings]
            listed += [f"other {self.other:.0%}"] if round(self.other, 2) else []
            if self.torn:
                verb = "The model has some doubt" if self.leans else "The model is torn"
            else:
                verb = "The draws differ"
            doubt = ", perhaps only in wording" if self.are_wordings else ""
            return f"{verb}{f' over {over}' if over else ''}{doubt}: {', '.join(listed)}."
        agreed = f"One {noun} stands out, with {share:.0%} of the draws"
        if not self.forks:
            return f"{agreed}."
        (first, _), (second, _), *_ = self.forks[0].options
        return f"{agreed}; within it, the model chooses between ‘{first}’ and ‘{second}’."

    def as_dict(self) -> dict[str, Any]:
        failed = self.not_translated
        group = failed and {"share": failed.share, "text": failed.text, "kinds": dict(failed.kinds)}
        return {
            "source": self.source,
            "source_words": list(self.source_words),
            "meanings": [
                {"share": m.share, "text": m.text, "words": list(m.words), "label": m.label}
                for m in self.meanings
            ],
            "forks": [
                {
                    "meaning": fork.meaning,
                    "source_word": fork.source_word,
                    "options": [{"text": text, "share": share} for text, share in fork.options],
                }
                for fork in self.forks
            ],
        } | ({"not_a_translation": group} if group else {})
