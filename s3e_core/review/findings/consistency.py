"""Segments that disagree with the rest of their project, or with a memory of earlier ones."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any, NamedTuple, TypeVar

from s3e_core.records.test_set import Segment
from s3e_core.review.findings.case import Case, Project
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.terms.matching import fold, words_of
from s3e_core.text.languages import Pair
from s3e_core.text.markup import MARKUP
from s3e_core.text.words import is_punctuation, lemma

_SHOWN, _QUOTED = 3, 80  # rivals in a sentence, and characters of each
_FEW = 8  # sources with several translations, which may be slips even in a small project
# The `Usage.support` that shows a word to be rightly translated. `benchmarks.terms --tune` fits it.
ATTESTED = 0.3
Item = TypeVar("Item")
Words = tuple[str, ...]
Found = Iterator[tuple[int, Finding]]


class Occurrence(NamedTuple):
    """A segment, or with no `case` a trusted one: from the memory, or locked in its file."""

    source: str
    translation: str
    source_words: Words
    words: Words
    sense: tuple[str, ...] = ()  # its `Segment.sense`. The memory has none.
    place: str = "the memory"
    case: Case | None = None

    @property
    def similarity(self) -> float:
        """Of the source and the translation, by the embedder, or else NaN."""
        return self.case.seen.similarity if self.case and self.case.seen else math.nan


class Usage:
    """Which of a project's distinct strings have each lemma, on either side."""

    def __init__(self, entries: list[Occurrence], pair: Pair) -> None:
        self.pair = pair
        self.strings = list({(e.source_words, e.words): e for e in entries}.values())
        self.together = lru_cache(maxsize=2**16)(self._together)

    def lemmas(self, entry: Occurrence, side: int) -> set[str]:
        words = (entry.source_words, entry.words)[side]
        return {lemma(word, self.pair[side]) for word in words if word != "{}"}

    @cached_property
    def having(self) -> list[dict[str, set[int]]]:
        sides: list[dict[str, set[int]]] = [defaultdict(set), defaultdict(set)]
        for at, entry in enumerate(self.strings):
            for side, having in enumerate(sides):
                for key in self.lemmas(entry, side):
                    having[key].add(at)
        return sides

    def _together(self, side: int, key: str, other: str) -> int:
        """How many strings have `key` on this side, and `other` on the other."""
        return len(self.having[side][key] & self.having[1 - side][other])

    def support(self, entry: Occurrence, side: int, disputed: "Usage") -> dict[str, float]:
        """For each lemma of one side, how well it goes with some lemma of the other: 0 to 1.

        That is Dice's coefficient, over the strings that are not `disputed`.
        """
        own, others = (
            {k: len(self.having[s][k]) - len(disputed.having[s][k]) for k in self.lemmas(entry, s)}
            for s in (side, 1 - side)
        )

        def dice(key: str, other: str) -> float:
            both = self.together(side, key, other) - disputed.together(side, key, other)
            return 2 * both / (own[key] + others[other])

        return {key: max((dice(key, o) for o in others if own[key]), default=0) for key in own}

    def fit(self, entry: Occurrence, disputed: "Usage") -> float:
        sides = (self.support(entry, side, disputed).values() for side in (0, 1))
        return sum(fmean(values) for values in sides if values)


def inconsistent(case: Case) -> list[Finding]:
    return _of_severity(case, Severity.REASON)


def shared_translation(case: Case) -> list[Finding]:
    """Of sources that are no near misses. Most are synonyms, unlike Enable and Disable."""
    return _of_severity(case, Severity.CAUTION)


def _of_severity(case: Case, severity: Severity) -> list[Finding]:
    found = case.project.once(_inconsistencies).get(case.row, [])
    return [finding for finding in found if finding.severity is severity]


def _inconsistencies(project: Project) -> dict[int, list[Finding]]:
    """Each system by itself, as systems may well differ."""
    memory = [Occurrence(a, b, _wording(a), _wording(b)) for a, b in project.memory]
    systems: dict[str, list[Occurrence]] = defaultdict(list)
    cases = {case.row: case for case in project.cases()}  # in the order that reads each part once
    for row, segment in project.segments.items():
        if row in cases or segment.hypothesis not in (None, segment.source):
            systems[str(segment.extras.get("system"))].append(_entry(segment, cases.get(row)))
    found = defaultdict(list)
    for own in systems.values():
        if _are_alternatives(own):
            continue
        entries = [e for e in own + memory if _has_words(e.source_words) and _has_words(e.words)]
        usage = Usage(entries, project.pair)
        for row, finding in (*_one_source(entries, usage), *_one_translation(entries, usage)):
            found[row].append(finding)
    return found


def _are_alternatives(entries: list[Occurrence]) -> bool:
    """A test set that gives most sources several translations does so on purpose."""
    wordings = _grouped((entry.source, entry.words) for entry in entries).values()
    return sum(len(set(own)) > 1 for own in wordings) > max(len(wordings) / 2, _FEW)


def _entry(segment: Segment, case: Case | None) -> Occurrence:
    text = case.translation if case else segment.hypothesis or ""
    is_named = segment.key not in ("", segment.source)
    place = f"the string {segment.key}" if is_named else f"segment {segment.id}"
    wordings = _wording(segment.source), _wording(text)
    return Occurrence(segment.source, text, *wordings, segment.sense, place, case)


def _wording(text: str) -> Words:
    """Case, punctuation, tags and the names of placeholders make no other wording."""
    bare = MARKUP.sub(lambda mark: " " if mark[0][0] == "<" else " \0 ", text.replace("&", ""))
    words = (word.text for word in words_of(bare) if not is_punctuation(word.text[0]))
    return tuple("{}" if word == "\0" else fold(word) for word in words)


def _has_words(words: Words) -> bool:
    return any(character.isalpha() for word in words for character in word)


def _grouped(pairs: Iterable[tuple[Any, Item]]) -> dict[Any, list[Item]]:
    groups = defaultdict(list)
    for key, item in pairs:
        groups[key].append(item)
    return groups


def _suspects(
    groups: list[list[Occurrence]], usage: Usage
) -> Iterator[tuple[list[Occurrence], list[tuple[Occurrence, str]], Usage]]:
    """Each group but the best, with its best rivals and their places, and the dispute's strings.

    A trusted segment outweighs any number of others. Between equal numbers, the rest of the
    project decides. If there is no one best, all are suspected.
    """
    if len(groups) == 1:
        return
    disputed = Usage([entry for group in groups for entry in group], usage.pair)
    standings = [
        (any(entry.case is None for entry in own), len(own), usage.fit(own[0], disputed))
        for own in groups
    ]
    ranked = sorted(range(len(groups)), key=standings.__getitem__, reverse=True)
    best = {at: (groups[at][0], _where(groups[at])) for at in ranked[: _SHOWN + 1]}
    for at in ranked[standings[ranked[0]] != standings[ranked[1]] :]:
        if not standings[at][0]:
            yield groups[at], [best[r] for r in best if r != at][:_SHOWN], disputed


def _quote(text: str) -> str:
    line = " ".join(text.split())
    return f"“{line[:_QUOTED]}…”" if len(line) > _QUOTED else f"“{line}”"


def _where(entries: list[Occurrence]) -> str:
    first = min(entries, key=lambda entry: entry.case.row if entry.case else -1)
    return f"in {first.place}" + f" and {len(entries) - 1:,} more" * (len(entries) > 1)


def _one_source(entries: list[Occurrence], usage: Usage) -> Found:
    for same in _grouped((" ".join(entry.source.split()), entry) for entry in entries).values():
        memory = [entry for entry in same if not entry.sense]
        for alike in _grouped((entry.sense, entry) for entry in same if entry.sense).values():
            if len({entry.words for entry in alike + memory}) == 1:
                continue
            # An ending agrees with what the string stands beside, as in Kein and Keine.
            groups = _grouped(
                (tuple(lemma(word, usage.pair.target) for word in entry.words), entry)
                for entry in alike + memory
            )
            for own, rivals, _ in _suspects(list(groups.values()), usage):
                others = ", ".join(f"{_quote(r.translation)} {place}" for r, place in rivals)
                for case in (entry.case for entry in own if entry.case):
                    said = f"The same source is {_quote(case.translation)} here, but {others}."
                    yield case.row, Finding(said)


def _one_translation(entries: list[Occurrence], usage: Usage) -> Found:
    for same in _grouped(((e.words, "".join(e.sense)), e) for e in entries).values():
        groups = list(_grouped((entry.source_words, entry) for entry in same).values())
        for own, rivals, disputed in _suspects(groups, usage):
            unlike = [r for r in rivals if not _are_alike(own[0], r[0], usage, disputed)]
            # Where there is an embedder, it must not find this source the better match.
            unlike = [r for r in unlike if not own[0].similarity > r[0].similarity]
            near = [r for r in unlike if _swap_a_word(own[0], r[0], usage)]
            severity = Severity.REASON if near else Severity.CAUTION
            others = ", ".join(f"{_quote(r.source)} {place}" for r, place in near or unlike)
            for case in (entry.case for entry in own if entry.case and unlike):
                said = f"{_quote(case.translation)} also translates {others}."
                yield case.row, Finding(said, severity=severity)


def _swap_a_word(first: Occurrence, second: Occurrence, usage: Usage) -> bool:
    """Whether two sources are near misses, such as Log in and Log out."""
    ours, theirs = (usage.lemmas(entry, 0) for entry in (first, second))
    return bool(ours & theirs and ours - theirs and theirs - ours)


def _are_alike(first: Occurrence, second: Occurrence, usage: Usage, disputed: Usage) -> bool:
    """Whether two sources may well share a translation.

    They may if the project translates their differing words so elsewhere too, as Choose and Select.
    """
    ours, theirs = (usage.lemmas(entry, 0) for entry in (first, second))
    if ours == theirs:
        return True
    own, other = (usage.support(entry, 1, disputed) for entry in (first, second))
    if any(own[key] < other[key] / 2 and other[key] >= ATTESTED for key in own):
        return False  # only the second source calls for this word of the translation
    return all(
        support >= ATTESTED or key in ours & theirs
        for entry in (first, second)
        for key, support in usage.support(entry, 0, disputed).items()
    )
