"""Which of a source's draws are not translations, and what that leaves to measure."""

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property

from s3e_core.nontranslations.chatter import comments, declines
from s3e_core.nontranslations.language import WORD, copied_words, is_name, is_title, other_language
from s3e_core.records.draws import Draws, NonTranslation
from s3e_core.text.languages import Pair, find_language
from s3e_core.text.unit import Unit, prose
from s3e_core.text.words import is_known

# The same whatever the source means, so such draws agree with each other and look certain.
_VOID = {NonTranslation.EMPTY, NonTranslation.COPY, NonTranslation.REFUSAL}


@dataclass(frozen=True)
class Detector:
    """Finds the texts that are not translations of one source, as the models saw that."""

    source: str
    pair: Pair
    is_adrift: Callable[[str], bool] | None = None  # whether a text has little of the source
    is_supplied: bool = False  # whether the user drew elsewhere
    given: Collection[str] = ()  # the user's own translations and references

    @cached_property
    def language(self) -> str:
        return find_language(self.pair.target) or self.pair.target

    def kind(self, text: str, lines: int = 1) -> NonTranslation | None:
        """None if it may be a translation, good or bad. It may have `lines`, or the source's."""
        if void := self.void(text):
            return void
        # A chat model puts its alternatives, or a translated context, on other lines.
        if _lines(text) > max(_lines(self.source), lines) or comments(
            text, self.source, self.language
        ):
            return NonTranslation.RAN_ON
        if other_language(text, self.source, self.language):
            return NonTranslation.LANGUAGE
        return None

    def void(self, text: str) -> NonTranslation | None:
        if not text.strip() or (
            not any(map(str.isalnum, text)) and WORD.search(prose(self.source))
        ):
            return NonTranslation.EMPTY
        if self._is_copy(text):
            return NonTranslation.COPY
        return NonTranslation.REFUSAL if self.declines(text) else None

    def declines(self, text: str) -> bool:
        given = text, self.source, self.language
        if self.is_adrift is None:
            return declines(*given)
        # Most texts fail the first test, which is the cheaper.
        return declines(*given, is_adrift=True) and declines(*given, self.is_adrift(text))

    def _is_copy(self, text: str) -> bool:
        """Whatever its punctuation. Close languages share whole phrases: a dictionary has those."""
        if _letters(text) != _letters(self.source) or text in self.given:
            return False
        unit = Unit(text, text, self.pair)
        if not (copied := copied_words(unit)) or is_name(copied, unit) or is_title(text):
            return False
        return not all(is_known(word, self.language) for word in WORD.findall(copied))

    def __call__(self, draws: Draws) -> dict[str, NonTranslation]:
        texts = dict.fromkeys(sequence.text for sequence in draws.sequences)
        # Line breaks that all of a user's draws have are their format's, as in subtitles.
        lines = min(filter(None, map(_lines, texts)), default=1) if self.is_supplied else 1
        # The user's own copy may be an oversight, so it vouches only for what the model prefers.
        commonest = [text for text, _ in Counter(d.text for d in draws.listed()).most_common(1)]
        detector = replace(self, given=[text for text in commonest if text in self.given])
        return {text: kind for text in texts if (kind := detector.kind(text, lines))}


def is_mostly_void(kinds: list[NonTranslation | None]) -> bool:
    """Given each draw's kind. Past half, every further failure would lower the uncertainty."""
    return 2 * sum(kind in _VOID for kind in kinds) > len(kinds)


def _lines(text: str) -> int:
    return sum(bool(line.strip()) for line in text.split("\n"))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))
