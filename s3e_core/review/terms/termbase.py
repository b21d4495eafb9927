"""A project's terms: those that apply to a text, and the translations that break them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from s3e_core.records.draws import Span
from s3e_core.review.terms.matching import Phrases, may_have
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True)
class Term:
    """How a source term is to be translated. With no `source`, it holds for every segment."""

    source: str
    allowed: tuple[str, ...] = ()  # any of them will do, and the first is preferred
    forbidden: tuple[str, ...] = ()
    note: str = ""
    exact: bool = False  # only as whole words in this form, and with this first letter's case

    @property
    def is_kept(self) -> bool:
        """Whether it is not to be translated."""
        return self.allowed == (self.source,)


class Use(NamedTuple):
    """A term, and where a text has it."""

    term: Term
    spans: tuple[Span, ...]


def _within(inner: Span, outer: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _gathered(found: Iterable[tuple[Span, Term]]) -> list[Use]:
    spans: dict[Term, dict[Span, None]] = {}
    for span, term in found:
        spans.setdefault(term, {})[span] = None
    return [Use(term, tuple(own)) for term, own in spans.items()]


def _anywhere(phrases: Phrases[Term], text: str) -> list[tuple[Span, Term]]:
    return sorted([*phrases.find(text), *phrases.in_compounds(text)], key=lambda each: each[0])


class Termbase:
    def __init__(self, terms: Iterable[Term], pair: Pair) -> None:
        self.terms, self.pair = tuple(terms), pair

    @cached_property
    def _sources(self) -> Phrases[Term]:
        # Apple is not to be translated, but an apple is.
        phrases = (
            (term.source, term.exact or (term.is_kept and not term.source.islower()), term)
            for term in self.terms
        )
        return Phrases(phrases, self.pair.source)

    @cached_property
    def _forbidden(self) -> Phrases[Term]:
        phrases = ((word, term.exact, term) for term in self.terms for word in term.forbidden)
        return Phrases(phrases, self.pair.target, as_given=True)

    def in_source(self, source: str) -> list[Use]:
        """Where terms overlap, the longer counts: "user account" is not also "user"."""
        found = _anywhere(self._sources, source)
        spans = {span for span, _ in found}
        outer = {span for span in spans if not any(_within(span, o) for o in spans - {span})}
        return _gathered((span, term) for span, term in found if span in outer)

    def applying(self, source: str) -> list[Term]:
        """Those that the source has, and those that need no source."""
        return [use.term for use in self.in_source(source)] + self._general

    @cached_property
    def _general(self) -> list[Term]:
        return [term for term in self.terms if not term.source]

    def forbidden_in(self, translation: str, uses: list[Use], inside: bool = False) -> list[Use]:
        """As words of their own, or else `inside` compounds.

        Less what is part of a right term: Mail in E-Mail, or a word that another term needs.
        """
        own = [use.term for use in uses]
        find = self._forbidden.in_compounds if inside else self._forbidden.find
        found = [f for f in find(translation) if not f[1].source or f[1] in own]

        def is_excused(span: Span, term: Term) -> bool:
            # Spellings may share a lemma, as Foto and Photo do. Then the very form decides.
            text = translation[slice(*span)]
            is_itself = text.casefold() in map(str.casefold, term.forbidden)
            right = ((word, t.exact, t) for t in (*own, term) for word in t.allowed)
            return any(
                _within(span, other) and (other != span or by != term or not is_itself)
                for other, by in _anywhere(Phrases(right, self.pair.target), translation)
            )

        return _gathered(each for each in found if not is_excused(*each))

    def is_met(self, term: Term, translation: str) -> bool:
        if term.exact:
            phrases = Phrases(((word, True, term) for word in term.allowed), self.pair.target)
            return any(phrases.find(translation))
        return any(may_have(translation, word, self.pair.target) for word in term.allowed)
