"""A translator that takes a paragraph a sentence at a time.

Sentences are translated independently, so a joined sequence is their tokens one after another,
each with its end token, and its probability is the product of theirs. A given translation is cut
into such a sequence, which keeps it comparable with the draws however its own sentences fall.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from typing import TypeVar

from s3e_core.config import limits
from s3e_core.models.paragraphs.cutting import Span, Translation, cheapest
from s3e_core.models.paragraphs.splitting import sentence_edges, sentences
from s3e_core.models.translator import Translator
from s3e_core.records.draws import Decoded, Draws
from s3e_core.records.flags import Flag
from s3e_core.text.languages import Pair

Item = TypeVar("Item")
Forced = dict[tuple[str, str], Decoded]  # by sentence and piece

_NO_SPACE_AFTER_SENTENCE = ("zh", "yue", "ja")


@dataclass(frozen=True, slots=True)
class BySentence:
    inner: Translator
    pair: Pair

    def notes(self) -> list[str]:
        return self.inner.notes()

    def sample(self, requests: Sequence[tuple[str, range]]) -> list[Draws]:
        split = [self._requests(*request) for request in requests]
        distinct = _distinct(split)
        drawn = dict(zip(distinct, self.inner.sample(distinct), strict=True))
        return [
            self._joined_draws(source, [drawn[request] for request in own])
            for (source, _), own in zip(requests, split, strict=True)
        ]

    def search(self, sources: Sequence[str]) -> list[Decoded]:
        split = [sentences(source, self.pair.source) for source in sources]
        distinct = _distinct(split)
        best = dict(zip(distinct, self.inner.search(distinct), strict=True))
        return [
            _joined([best[sentence] for sentence in own], self._gaps(source))
            for source, own in zip(sources, split, strict=True)
        ]

    def force(self, pairs: Sequence[tuple[str, str]]) -> list[Decoded]:
        given = [
            Translation(text, self.pair.target, sentences(source, self.pair.source))
            for source, text in pairs
        ]
        forced: Forced = {}
        cuttings = self._likeliest(given, [one.proposed() for one in given], forced)
        cuttings = self._likeliest(given, list(map(Translation.loosened, given, cuttings)), forced)
        return [_scored(one, cut, forced) for one, cut in zip(given, cuttings, strict=True)]

    def _requests(self, source: str, draws: range) -> list[tuple[str, range]]:
        """A draw's chances are seeded by its sentence and index, so a repeat gets other indices."""
        seen: Counter[str] = Counter()
        requests = []
        for sentence in sentences(source, self.pair.source):
            shift = seen[sentence] * limits.DRAWS
            requests.append((sentence, range(draws.start + shift, draws.stop + shift)))
            seen[sentence] += 1
        return requests

    def _joined_draws(self, source: str, parts: list[Draws]) -> Draws:
        flags = tuple(_distinct(part.flags for part in parts))
        if Flag.TOO_LONG in flags:
            return Draws(flags=(Flag.TOO_LONG,))
        gaps, drawn = self._gaps(source), zip(*(part.listed() for part in parts), strict=True)
        return Draws.of([_joined(draw, gaps) for draw in drawn], flags)

    def _gaps(self, source: str) -> list[str]:
        """What goes before each sentence's translation: the source's line breaks, or a space."""
        space = "" if self.pair.target.partition("-")[0] in _NO_SPACE_AFTER_SENTENCE else " "
        gaps = [""]
        for edge in sentence_edges(source, self.pair.source)[1:-1]:
            between = source[
                len(source[:edge].rstrip()) : len(source) - len(source[edge:].lstrip())
            ]
            gaps.append(between if "\n" in between else space)
        return gaps

    def _likeliest(
        self, given: list[Translation], options: list[list[set[Span]]], forced: Forced
    ) -> list[list[int]]:
        """Each translation's likeliest cutting. `forced` gains the pieces that it lacked."""
        keys = [
            [
                {span: _key(sentence, one.text, span) for span in sorted(spans)}
                for sentence, spans in zip(one.sources, own, strict=True)
            ]
            for one, own in zip(given, options, strict=True)
        ]
        wanted = _distinct(by_span.values() for own in keys for by_span in own)
        if new := [key for key in wanted if key not in forced]:
            forced |= zip(new, self.inner.force(new), strict=True)
        return [
            cheapest([{span: _cost(forced[key]) for span, key in at.items()} for at in own])
            for own in keys
        ]


def _distinct(lists: Iterable[Iterable[Item]]) -> list[Item]:
    return list(dict.fromkeys(item for items in lists for item in items))


def _key(sentence: str, text: str, span: Span) -> tuple[str, str]:
    return sentence, text[slice(*span)].strip()


def _cost(piece: Decoded) -> float:
    return inf if piece.logprob is None else -piece.logprob


def _joined(parts: Sequence[Decoded], gaps: Sequence[str]) -> Decoded:
    text, starts = "", []
    for part, gap in zip(parts, gaps, strict=True):
        text += gap if text and part.text else ""
        starts.append(len(text))
        text += part.text
    return _sequence(text, parts, starts)


def _scored(given: Translation, cutting: list[int], forced: Forced) -> Decoded:
    text, spans = given.text, list(pairwise(cutting))
    parts = [forced[_key(s, text, span)] for s, span in zip(given.sources, spans, strict=True)]
    starts = [end - len(text[start:end].lstrip()) for start, end in spans]
    whole = _sequence(text, parts, starts)
    if len(parts) > 1 and given.is_regrouped(cutting):
        return replace(whole, flags=(*whole.flags, Flag.REGROUPED))
    return whole


def _sequence(text: str, parts: Sequence[Decoded], starts: Sequence[int]) -> Decoded:
    """`starts` says where each part stands in `text`."""
    flags = tuple(_distinct(part.flags for part in parts))
    if any(part.logprob is None for part in parts):
        return Decoded(text=text, flags=flags)
    return Decoded(
        text=text,
        tokens=tuple(token for part in parts for token in part.tokens),
        logprob=sum(part.logprob or 0 for part in parts),
        entropy=sum(part.entropy or 0 for part in parts),
        flags=flags,
        surprisals=tuple(surprisal for part in parts for surprisal in part.surprisals),
        spans=tuple(
            (start + left, start + right)
            for part, start in zip(parts, starts, strict=True)
            for left, right in part.spans
        ),
    )
