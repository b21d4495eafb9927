"""The table of finders, and putting a segment through them.

When a finder's version is raised, one that reads only texts runs again as a run is opened, and the
slower ones on `s3e resume`. If a finder raises, the segment gets `not_checked` and the job goes on.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby

from s3e_core.errors import first_line
from s3e_core.nontranslations.seen import Seen
from s3e_core.records.test_set import KEY_MISSING, UNESCAPED
from s3e_core.review.findings import shape
from s3e_core.review.findings import term_use as terms
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.consistency import inconsistent, shared_translation
from s3e_core.review.findings.gaps import addition, omission
from s3e_core.review.findings.leftovers import leftovers
from s3e_core.review.findings.numbers import compare as numbers
from s3e_core.review.findings.reasons import (
    against_context,
    chatter,
    rival_meanings,
    unrelated,
    wrong_language,
)
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.findings.repetition import repetition
from s3e_core.review.markup import compare, markdown, placeholders, tags
from s3e_core.text.unit import Difference, Unit, spans_of

FAILURE, REASON, CAUTION = Severity
NOT_CHECKED = "not_checked"
_OF_EMPTY = ("empty_translation", "untranslated_key")


class Reads(Enum):
    """What a finder reads, which says when its stored findings are out of date."""

    TEXT = auto()  # one segment's texts. It is quick, so opening a run brings it up to date.
    MODELS = auto()  # also what scoring stored for the segment
    PROJECT = auto()  # also the other segments


@dataclass(frozen=True, slots=True)
class Finder:
    label: str
    severity: Severity
    find: Callable[[Case], Iterable[Finding]]
    reads: Reads = Reads.TEXT
    version: int = 1  # raise it when `find` starts to give other results
    explains: tuple[str, ...] = ()  # findings that only repeat its signs
    given: tuple[str, ...] = ()  # annotations that it reads, whose change renews its findings


def _check(
    label: str,
    severity: Severity,
    find: Callable[[Unit], Iterable[Difference | str]],
    version: int = 1,
) -> Finder:
    """Of the texts with their markup. A sentence alone is a finding that points at nothing."""

    def found(case: Case) -> Iterable[Finding]:
        for each in find(case.unit):
            if isinstance(each, str):
                yield Finding(each)
            else:
                finding = Finding(each.sentence, each.source_spans, each.translation_spans)
                yield case.placed(finding, case.unit.source, case.translation)

    return Finder(label, severity, found, version=version)


def _reason(
    label: str, find: Callable[[Seen], Finding | None], *explains: str, version: int = 1
) -> Finder:
    """Of the texts as the models saw them."""

    def found(case: Case) -> Iterable[Finding]:
        if (seen := case.seen) and (finding := find(seen)):
            yield case.placed(finding, seen.source.text, seen.translation.text)

    return Finder(label, REASON, found, Reads.MODELS, version, explains)


def _key_missing(case: Case) -> Iterable[Finding]:
    if case.segment.extras.get(KEY_MISSING) is True and not case.translation:
        yield Finding("The translated file lacks this key.")


def _unescaped(case: Case) -> Iterable[Finding]:
    if case.segment.extras.get(UNESCAPED) == case.translation:
        sentence = r"Android refuses the file until it is written as \'. A delivery does that."
        yield Finding(sentence, (), spans_of("'", case.translation))


_OF_NOTHING = ("length_differs", "omission", "unrelated")  # these only repeat that it is empty
FINDERS = {
    "untranslated_key": Finder(
        "Untranslated", FAILURE, _key_missing, explains=("empty_translation", *_OF_NOTHING)
    ),
    "empty_translation": replace(
        _check("The translation is empty", FAILURE, shape.empty, 2), explains=_OF_NOTHING
    ),
    "untranslated": _check("The translation is a copy of the source", FAILURE, shape.copied, 3),
    "length_differs": _check("The translation is far too short or long", FAILURE, shape.length),
    "numbers_differ": _check("Numbers differ from the source's", FAILURE, numbers.changed, 3),
    "placeholders_differ": _check(
        "Tags or placeholders differ from the source's", FAILURE, compare.differences, 3
    ),
    "unescaped_apostrophe": Finder("An apostrophe is not escaped", FAILURE, _unescaped),
    "markdown_broken": _check("Markdown is broken", FAILURE, markdown.broken),
    "leftovers": _check("The engine left something behind", FAILURE, leftovers, 2),
    "too_long": _check("The translation is over its length limit", FAILURE, shape.too_long),
    "line_breaks_differ": _check("A line break at an end differs", FAILURE, shape.line_breaks),
    "term_forbidden": Finder(
        "Forbidden term", FAILURE, terms.forbidden, version=2, given=("terms",)
    ),
    "wrong_language": _reason("Wrong language", wrong_language, "unrelated", "contradiction"),
    "unrelated": _reason("Unrelated to the source", unrelated, "contradiction", version=2),
    "omission": _reason("Something left out", omission, version=2),
    "repetition": _reason("Words repeated", repetition, "addition", version=2),
    "chatter": _reason("Comment by the engine", chatter, "addition", version=2),
    "addition": _reason("Something added", addition, version=2),
    "term_in_compound": Finder("Forbidden part", REASON, terms.in_compound, given=("terms",)),
    "term_missing": Finder("Term not used", REASON, terms.missing, version=2, given=("terms",)),
    "against_context": Finder("Against the context", REASON, against_context, Reads.MODELS),
    "inconsistent": Finder(
        "Inconsistent", REASON, inconsistent, Reads.PROJECT, 2, given=("terms", "memory")
    ),
    "shared_translation": Finder(
        "Shared translation", CAUTION, shared_translation, Reads.PROJECT, given=("memory",)
    ),
    "rival_meanings": Finder(
        "Rival meanings", CAUTION, rival_meanings, Reads.MODELS, 3, given=("meanings",)
    ),
    "name_copied": _check("A name or title is left as it is", CAUTION, shape.name_copied, 3),
    "numbers_unmatched": _check(
        "A number may be spelt out or converted", CAUTION, numbers.unmatched, 3
    ),
    "links_differ": _check("A link or a word in <…> differs", CAUTION, tags.adapted, 3),
    "spaces_differ": _check("A space at an end differs", CAUTION, shape.spaces),
    "plural_incomplete": _check("A plural may be incomplete", CAUTION, placeholders.incomplete, 2),
}


def quick_finders() -> set[str]:
    return {name for name, finder in FINDERS.items() if finder.reads is Reads.TEXT}


def found_by(name: str, case: Case) -> list[Finding]:
    """One finder's findings. If it raises, the segment gets one that says so."""
    finder = FINDERS[name]
    # Of an empty translation, every check would say that it lacks this and that.
    is_moot = finder.reads is not Reads.MODELS and name not in _OF_EMPTY
    if is_moot and not case.translation.strip():
        return []
    try:
        return [
            replace(finding, name=name, label=finder.label, severity=finder.severity)
            for finding in finder.find(case)
        ]
    except Exception as error:
        sentence = f"The check “{finder.label}” broke down on this segment ({first_line(error)})."
        return [Finding(sentence, name=NOT_CHECKED, label="Not fully checked")]


def find(case: Case, names: Collection[str] | None = None) -> list[Finding]:
    """By all finders, or by some."""
    return [f for name in FINDERS if names is None or name in names for f in found_by(name, case)]


def explained(findings: Sequence[Finding]) -> list[Finding]:
    """Gravest first, less those whose signs another explains: a loop is not also an addition."""
    repeats = {name for f in findings if f.name in FINDERS for name in FINDERS[f.name].explains}
    kept = (finding for finding in findings if finding.name not in repeats)
    return sorted(kept, key=lambda finding: list(Severity).index(finding.severity))


def joined(findings: Sequence[Finding]) -> list[Finding]:
    """Neighbours of one kind as one, so that a reader meets each label once."""
    groups = (list(each) for _, each in groupby(findings, lambda finding: finding.label))
    return [replace(own[0], sentence=" ".join(f.sentence for f in own)) for own in groups]
