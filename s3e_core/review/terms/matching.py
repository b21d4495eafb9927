"""Where a text has a term: in any form of its words, and inside compounds."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from s3e_core.records.draws import Span
from s3e_core.text import icu
from s3e_core.text.unit import ADDRESS, has_address
from s3e_core.text.words import is_known, is_unspaced, lemma, word_spans

Value = TypeVar("Value")
# These write a compound as one word. Elsewhere a word in another is chance: "file" in "profile".
_COMPOUNDING = ("af", "da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "no", "sv")
_PART = 3  # letters in the shortest part of a compound
_LONG_PART = 5  # if there are three parts or more, as short words spell nearly anything
_LONGEST = 80  # and anything longer is no word, and slow to cut up
_JOINT = 2  # letters in the longest joint between two parts, as the "en" of Dokumentenordner
_CASE = r"\s*(?:offset:\d+\s*)?=?\w+\s*\{"
_ICU_SYNTAX = re.compile(rf"\{{\s*\w+\s*,\s*(?:plural|select\w*)\s*,{_CASE}|(?<=\}}){_CASE}")


class Word(NamedTuple):
    text: str
    span: Span


def fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'")


@lru_cache(maxsize=16)
def words_of(text: str) -> tuple[Word, ...]:
    """With punctuation, but with no markup, link or email address."""
    for pattern in [ADDRESS] * has_address(text) + [_ICU_SYNTAX] * icu.is_message(text):
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return tuple(Word(text[start:end], (start, end)) for start, end in word_spans(text))


@lru_cache(maxsize=200_000)
def forms(word: str, language: str) -> frozenset[str]:
    """The word and its lemmas. A capital may be the word's own, or only the sentence's."""
    word = unicodedata.normalize("NFKC", word)
    spellings = {word, word.lower(), word.capitalize() if word.isupper() else word}
    return frozenset({fold(word), *(lemma(each, language) for each in spellings)})


def _compounds(language: str) -> bool:
    return language.partition("-")[0] in _COMPOUNDING


@lru_cache(maxsize=100_000)
def _is_words(text: str, language: str, may_be_many: bool) -> bool:
    """Whether it is a word of the dictionary, or several in a row."""
    cuts = range(_LONG_PART, len(text) - _LONG_PART + 1) if may_be_many else ()
    return (len(text) >= _PART and is_known(text, language)) or any(
        is_known(text[:cut], language) and _may_follow(text[:cut], text[cut:], language)
        for cut in cuts
    )


def _may_follow(part: str, rest: str, language: str) -> bool:
    is_long = len(part) >= _LONG_PART
    return any(_is_words(rest[joint:], language, is_long) for joint in range(_JOINT + 1))


def _may_precede(start: str, part: str, language: str) -> bool:
    ends, is_long = range(len(start) - _JOINT, len(start) + 1), len(part) >= _LONG_PART
    return any(_is_words(start[:end], language, is_long) for end in ends)


def _last_forms(word: str, start: int, language: str) -> set[str]:
    """Of a compound's last part, which is the one that is inflected."""
    return {lemma(word[start:], language), lemma(word[start:].capitalize(), language)}


class Phrases(Generic[Value]):
    """Phrases, each with a value, to look for all at once. An exact one has only its own form.

    It would rather miss a phrase than see one that isn't there, unlike `may_have`.
    """

    def __init__(self, phrases: Iterable[tuple[str, bool, Value]], language: str) -> None:
        self._language = language
        self._by_start: dict[str, list[tuple[list[str], bool, Value]]] = defaultdict(list)
        for text, is_exact, value in phrases:
            if own := [word.text for word in words_of(text)]:
                for form in {fold(own[0])} if is_exact else self._forms(own[0]):
                    self._by_start[form].append((own, is_exact, value))
        self._initials = {form[:2] for form in self._by_start}
        self._parts: dict[str, set[str]] = {}

    def _forms(self, word: str) -> set[str]:
        """A term is given in its dictionary form, so Speicher is not also a form of speichern."""
        return {fold(word), lemma(word, self._language)}

    def find(self, text: str) -> Iterator[tuple[Span, Value]]:
        """A span is of whole words."""
        words = words_of(text) if self._by_start else ()
        for at, word in enumerate(words):
            starts = forms(word.text, self._language) & self._by_start.keys()
            found = {id(each): each for form in sorted(starts) for each in self._by_start[form]}
            for own, is_exact, value in found.values():
                there = words[at : at + len(own)]
                if len(there) == len(own) and all(
                    fold(a) == fold(b.text) and a[0].isupper() == b.text[0].isupper()
                    if is_exact
                    else self._forms(a) & forms(b.text, self._language)
                    for a, b in zip(own, there, strict=True)
                ):
                    yield (word.span[0], there[-1].span[1]), value
            if _compounds(self._language):
                if word.text not in self._parts:
                    self._parts[word.text] = set(self._inside(word.text))
                for form in sorted(self._parts[word.text] - starts):
                    for own, is_exact, value in self._by_start[form]:
                        if len(own) == 1 and not is_exact:
                            yield word.span, value

    def _inside(self, word: str) -> Iterator[str]:
        """The rest must be words too: "dein" is no part of "deinstallieren"."""
        word, language = unicodedata.normalize("NFKC", word).lower(), self._language
        if len(word) > _LONGEST:
            return
        for start in (0, *range(_PART, len(word) - _PART + 1)):
            if word[start : start + 2] not in self._initials:
                continue
            ends = range(start + _PART, len(word) - _PART + 1)
            found = {
                part
                for end in ends
                if (part := word[start:end].casefold()) in self._by_start
                and _may_follow(part, word[end:], language)
            }
            found |= _last_forms(word, start, language) & self._by_start.keys() if start else set()
            if found and (not start or _may_precede(word[:start], word[start:], language)):
                yield from found


class _Text(NamedTuple):
    words: tuple[str, ...]
    forms: frozenset[str]
    letters: str  # its words, and then their forms


@lru_cache(maxsize=1024)
def _read(text: str, language: str) -> _Text:
    words = tuple(word.text for word in words_of(text))
    held = frozenset().union(*(forms(word, language) for word in words))
    # Less the marks of a menu's access key, as in Pass&wort.
    plain = fold(" ".join(words)).replace(" & ", "").replace("_", "")
    return _Text(words, held, "\n".join((plain, *held)))


def may_have(text: str, phrase: str, language: str) -> bool:
    """Whether each word of the phrase is somewhere in the text, if only as part of a word."""
    read = _read(text, language)
    if any(map(is_unspaced, phrase)):
        return fold(phrase).replace(" ", "") in read.letters.replace(" ", "")
    return all(_has(read, word, language) for word in _read(phrase, language).words if word != "-")


def _has(text: _Text, word: str, language: str) -> bool:
    own = forms(word, language)
    long = (form for form in own if len(form) >= _PART or not is_known(form, language))
    if own & text.forms or any(form in text.letters for form in long):
        return True
    if not _compounds(language):
        return False
    # A verb may stand apart from its prefix: "melden Sie sich an" has anmelden.
    if any(f[:cut] in text.forms and f[cut:] in text.forms for f in own for cut in range(2, 9)):
        return True
    return any(own & _endings(each, word[0].lower(), language) for each in text.words)


@lru_cache(maxsize=200_000)
def _endings(word: str, initial: str, language: str) -> frozenset[str]:
    """The lemmas of each last part that the word could have, and that starts with this letter."""
    starts = range(_PART, min(len(word), _LONGEST) - _PART + 1)
    found = (_last_forms(word, start, language) for start in starts if word[start] == initial)
    return frozenset().union(*found)
