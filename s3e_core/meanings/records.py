"""What is said about one source's meanings."""

from dataclasses import dataclass
from typing import Any, NamedTuple

SCATTERED = 0.5  # with more than this in "other", no meaning speaks for the draws
LEANS = 0.75  # with this much in one meaning, the model is hardly torn


@dataclass(frozen=True, slots=True)
class Meaning:
    """A group of draws, with its share of all of them and its most probable text."""

    share: float
    text: str
    words: tuple[str, ...] = ()  # that set it apart from its rivals
    places: tuple[int, ...] = ()  # in `Compared.texts`, most probable first
    leaves_out: str | None = None  # the word that it drops, if nothing else sets it apart
    source_word: str | None = None
    name: str = ""  # its words as one phrase, or what it leaves out
    is_mixed: bool = False  # its words are only examples: no few are in most of its draws

    @property
    def label(self) -> str:
        return self.name or self.text or "(empty)"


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
    """Largest first, and none if there are no draws. `other` is the share of the small groups."""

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
        return len(self.rivals) > 1 and not self.are_wordings and self.other <= SCATTERED

    @property
    def summary(self) -> str:
        if not self.meanings:
            return "There are no draws to compare."
        if self.draws == 1:
            return "There is only one draw, so nothing to compare it with."
        noun, share = "group" if self.are_wordings else "meaning", self.meanings[0].share
        if self.other > SCATTERED:
            return f"The draws scatter: the commonest {noun} has only {share:.0%} of them."
        if self.splits:
            over = " and ".join(f"‘{word}’" for word in self.source_words)
            listed = [f"{meaning.label} {meaning.share:.0%}" for meaning in self.meanings]
            listed += [f"other {self.other:.0%}"] if round(self.other, 2) else []
            if self.torn:
                verb = "The model is torn" if share < LEANS else "The model has some doubt"
            else:
                verb = "The draws differ"
            doubt = ", perhaps only in wording" if self.are_wordings else ""
            return f"{verb}{f' over {over}' if over else ''}{doubt}: {', '.join(listed)}."
        if not self.meanings[0].text.strip():
            return f"The model gives no translation in {share:.0%} of the draws."
        agreed = f"One {noun} stands out, with {share:.0%} of the draws"
        if not self.forks:
            return f"{agreed}."
        (first, _), (second, _), *_ = self.forks[0].options
        return f"{agreed}; within it, the model chooses between ‘{first}’ and ‘{second}’."

    def as_dict(self) -> dict[str, Any]:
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
        }
