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
        _leads(text[:cut], language, False) and _is_words(text[cut:], language, True)
        for cut in cuts
    )


def _leads(start: str, language: str, may_be_many: bool) -> bool:
    """A compound's first part is a form of a word, as in Dokumentenordner, or has a linking s."""
    return any(_is_words(each, language, may_be_many) for each in (start, start.removesuffix("s")))


@lru_cache(maxsize=100_000)
def _parts(word: str, language: str) -> frozenset[str]:
    """Each word that a compound may be made of. All the rest of it must be words too.

    A word of the dictionary is cut in its dictionary form: Lagerhäuser has Haus, and no User.
    """
    is_listed = is_known(word, language)
    word = lemma(word, language) if is_listed else fold(word)
    cuts = range(_PART, len(word) - _PART + 1) if len(word) <= _LONGEST else range(0)
    found: set[str] = set()
    for start in (0, *cuts):
        rest = word[start:]
        if start and not _leads(word[:start], language, len(rest) >= _LONG_PART):
            continue
        if start:
            found |= {rest} if is_listed else forms(rest.upper(), language)
        for end in (end for end in cuts if end - start >= _PART):
            part = word[start:end]
            if _is_words(word[end:], language, len(part) >= _LONG_PART):
                found |= {part.removesuffix("s"), *forms(part.upper(), language)}
    return frozenset(found)


class Phrases(Generic[Value]):
    """Phrases, each with a value, to look for all at once. An exact one has only its own form.

    It would rather miss a phrase than see one that isn't there, unlike `may_have`.
    """

    def __init__(
        self, phrases: Iterable[tuple[str, bool, Value]], language: str, as_given: bool = False
    ) -> None:
        """A lone word `as_given` is its own dictionary form: then Klicke is not also klicken."""
        self._language = language
        self._by_start: dict[str, list[tuple[list[str], bool, Value]]] = defaultdict(list)
        for text, is_exact, value in phrases:
            if own := [word.text for word in words_of(text)]:
                is_fixed = is_exact or (as_given and len(own) == 1)
                for form in {fold(own[0])} if is_fixed else self._forms(own[0]):
                    self._by_start[form].append((own, is_exact, value))

    def _forms(self, word: str) -> set[str]:
        """A term is given in its dictionary form, so Speicher is not also a form of speichern."""
        return {fold(word), lemma(word, self._language)}

    def find(self, text: str) -> Iterator[tuple[Span, Value]]:
        """Those that stand as words of their own."""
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

    def in_compounds(self, text: str) -> Iterator[tuple[Span, Value]]:
        """Those that are part of a longer word. The span is of that whole word."""
        for word in words_of(text) if self._by_start and _compounds(self._language) else ():
            inside = _parts(word.text, self._language) - forms(word.text, self._language)
            for form in sorted(inside & self._by_start.keys()):
                for own, is_exact, value in self._by_start[form]:
                    if len(own) == 1 and not is_exact:
                        yield word.span, value


class _Text(NamedTuple):
    words: tuple[str, ...]
    forms: frozenset[str]
    letters: str  # its words, and then their forms
    loose: str  # those of them that no dictionary of a cased script vouches for


@lru_cache(maxsize=1024)
def _read(text: str, language: str) -> _Text:
    words = tuple(word.text for word in words_of(text))
    held = frozenset().union(*(forms(word, language) for word in words))
    # Less the marks of a menu's access key, as in Pass&wort.
    plain = fold(" ".join(words)).replace(" & ", "").replace("_", "")
    loose = (w for w in plain.split() if w.lower() == w.upper() or not is_known(w, language))
    return _Text(words, held, "\n".join((plain, *held)), " ".join(loose))


def may_have(text: str, phrase: str, language: str) -> bool:
    """Whether each word of the phrase is in the text, if only as a word's start or part."""
    read = _read(text, language)
    if any(map(is_unspaced, phrase)):
        return fold(phrase).replace(" ", "") in read.letters.replace(" ", "")
    return all(_has(read, word, language) for word in _read(phrase, language).words if word != "-")


def _has(text: _Text, word: str, language: str) -> bool:
    own = forms(word, language)
    if own & text.forms:
        return True
    # A prefix may turn a known word into its opposite, as in deaktivieren. An ending doesn't.
    long = [form for form in own if len(form) >= _PART or not is_known(form, language)]
    if any(f in text.loose or re.search(rf"(?<!\S){re.escape(f)}", text.letters) for f in long):
        return True
    if not _compounds(language):
        return False
    # A verb may stand apart from its prefix: "melden Sie sich an" has anmelden.
    if any(f[:cut] in text.forms and f[cut:] in text.forms for f in own for cut in range(2, 9)):
        return True
    return any(own & _parts(each, language) for each in text.words)
