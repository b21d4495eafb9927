"""The words of a text, and how two texts' words differ."""

import re
import runpy
import unicodedata
from difflib import SequenceMatcher
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import pairwise
from pathlib import Path

import regex

from s3e_core.text.markup import MARKUP, strip_markup

# Scripts with no spaces go a character at a time; a letter keeps its marks.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_WORD = regex.compile(rf"(?:(?![{UNSPACED}])\w)+|(?!\s)\X")
_TOKEN = regex.compile(f"(?P<markup>{MARKUP.pattern})|{_WORD.pattern}")
_BOUNDARY = regex.compile(r"\b", regex.WORD | regex.V1)
_CHUNK = regex.compile(rf"(?=[{UNSPACED}])\X|[^\s{UNSPACED}]+")
_EDGES = regex.compile(r"^[\p{P}--[%‰&#@§]]+|[\p{P}--[%‰&#@§]]+$", regex.V1)
_IS_UNSPACED = regex.compile(f"[{UNSPACED}ー]")
_COUNTED = re.compile(r"[^\W_]\S*")  # once in each chunk that has a letter or a digit
MISSING = "\ufffd"  # stands where a model wrote a character that its vocabulary lacks
_INCOMPLETE = regex.compile(rf"(?:{MISSING}|(?![{UNSPACED}])\w)+")
# Where simplemma's code for a language is not ours.
_DICTIONARIES = {"bs": "hbs", "hr": "hbs", "sr": "hbs", "no": "nb", "fil": "tl"}
# How many Latin letters one sign of a denser script is worth.
_DENSE = {
    regex.compile(r"\p{Han}"): 3.0,
    regex.compile(r"\p{Hangul}"): 2.3,
    regex.compile(r"\p{Ethiopic}"): 1.7,
    regex.compile(r"[\p{Arabic}\p{Hebrew}\p{Hiragana}\p{Katakana}]"): 1.2,
}
_SIGN = regex.compile(r"[\p{L}\p{M}\p{N}]")


def word_spans(text: str) -> list[tuple[int, int]]:
    """Words and punctuation marks, but not tags or placeholders."""
    return [match.span() for match in _TOKEN.finditer(text) if not match["markup"]]


def display_spans(text: str) -> list[tuple[int, int]]:
    """All but the spaces, cut at Unicode's word boundaries: "don't" and "3.5" stay whole."""
    edges = [boundary.start() for boundary in _BOUNDARY.finditer(text)]
    return [(start, end) for start, end in pairwise(edges) if text[start:end].strip()]


def words(text: str) -> list[str]:
    return [text[start:end] for start, end in word_spans(text)]


def bare_words(text: str) -> list[str]:
    """What spaces divide, such as “don't” or “e-mail”, without the punctuation around it."""
    return [word for chunk in _CHUNK.findall(text) if (word := _EDGES.sub("", chunk))]


@cache
def function_words(language: str) -> frozenset[str]:
    """spaCy's stop words, in lower case. There are none for a language that it lacks."""
    # Run as a file, since importing spaCy would import torch.
    spacy = find_spec("spacy")
    if not (spacy and spacy.origin):  # scoring goes without it
        return frozenset()
    path = Path(spacy.origin).parent / "lang" / language.partition("-")[0] / "stop_words.py"
    return frozenset(runpy.run_path(str(path))["STOP_WORDS"] if path.exists() else ())


def incomplete_spans(text: str) -> list[tuple[int, int]]:
    """The words with a missing character, each as a whole."""
    found = _INCOMPLETE.finditer(text) if MISSING in text else ()
    return [match.span() for match in found if MISSING in match[0]]


def is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] == "P" and character not in "%‰&#@§"


def is_unspaced(word: str) -> bool:
    """Whether this is a character of a script that puts no spaces between its words."""
    return bool(_IS_UNSPACED.match(word))


@lru_cache(maxsize=100_000)
def lemma(word: str, language: str) -> str:
    """A word's dictionary form, case-folded: "pflanze" for Pflanzen, "zahlen" for gezahlt.

    It is a key to compare words by, not a text to show. The word is looked up with no context, and
    its case counts: Zahlen gives "zahl". `language` is a code, such as de or sr-Latn. In a language
    that simplemma lacks, every form is a word of its own.
    """
    import simplemma

    if word and (code := _dictionary(language)):
        # A language loads in a second or two. Unpacked, German would take 110 MB in place of 25.
        word = simplemma.lemmatize(word, code, low_memory=True)
    return unicodedata.normalize("NFKC", word).casefold()


@lru_cache(maxsize=100_000)
def is_known(word: str, language: str) -> bool:
    """Whether the dictionary of `lemma` has this form, with a capital or without."""
    import simplemma

    code = _dictionary(language)
    return bool(word and code and simplemma.is_known(word, code, low_memory=True))


def _dictionary(language: str) -> str | None:
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    code = language.partition("-")[0]
    code = _DICTIONARIES.get(code, code)
    return code if code in SUPPORTED_LANGUAGES else None


def count_words(text: str) -> int:
    """As translation tools count: what spaces divide, and each character of an unspaced script."""
    read = strip_markup(text)
    if not read.isascii() and _IS_UNSPACED.search(read):
        read = " ".join(_CHUNK.findall(read))
    return len(_COUNTED.findall(read))


def size(text: str) -> float:
    """How much a text says, in Latin letters, so that scripts can be compared."""
    signs = "".join(_SIGN.findall(text))
    if signs.isascii():
        return len(signs)
    return len(signs) + sum((worth - 1) * len(s.findall(signs)) for s, worth in _DENSE.items())


def in_place_of(text: str, other: str) -> list[str]:
    """For each word of `text`, the stretch of `other` that stands where it does."""
    own, spans = words(text), word_spans(other)
    found = [""] * len(own)
    for _, start, end, first, last in SequenceMatcher(None, own, words(other), False).get_opcodes():
        if end - start == last - first:
            found[start:end] = [other[a:b] for a, b in spans[first:last]]
        elif last > first:
            found[start:end] = [other[spans[first][0] : spans[last - 1][1]]] * (end - start)
    return found


def differences(text: str, base: str) -> list[tuple[str, str]]:
    """`text` as (stretch, kind): "same", "added" where it departs from `base`, and "removed"."""
    spans, old = word_spans(text), word_spans(base)
    parts, done = [], 0
    for kind, a, b, start, end in SequenceMatcher(
        None, words(base), words(text), False
    ).get_opcodes():
        if kind == "equal":
            continue
        left = spans[start][0] if start < len(spans) else len(text)
        right = spans[end - 1][1] if end > start else left
        removed = base[old[a][0] : old[b - 1][1]] if b > a else ""
        parts += [(text[done:left], "same"), (removed, "removed"), (text[left:right], "added")]
        done = right
    return [part for part in [*parts, (text[done:], "same")] if part[0]]
