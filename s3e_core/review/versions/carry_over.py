"""Handing a review on to the next version of its project."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TypeVar

from s3e_core.errors import InputError
from s3e_core.records.test_set import Corpus
from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import (
    Changes,
    changes_of,
    judges_findings,
    partners,
    without_tops,
)
from s3e_core.store.annotations import Fields, Mark
from s3e_core.store.run import Run

# The annotations that speak of no row. An audit and an approval speak of one run's segments.
_WHOLE = ("checks", "terms", "memory")
Texts = tuple[str, str | None, tuple[str, ...]]  # a source, its translation and its sense
Held = TypeVar("Held")


def carry_over(
    old: Run, corpus: Corpus, earlier: Run | None, translates_alike: bool
) -> tuple[dict[str, Fields], list[str]]:
    """The annotations that `old` hands on to a run of this corpus, and a note: see `hooks.hand_on`.

    What the corpus or the `earlier` run of its name has stays. If it `translates_alike`, its
    model's translations will be `old`'s.
    """
    if earlier and (held := changes_of(earlier)):
        if held.since != old.name:
            raise InputError(f"'{earlier.name}' already follows '{held.since}'. Use another name.")
        return corpus.annotations, []
    were, translation = list(enumerate(old.bare_segments)), Review(old).translation
    before: list[Texts] = [(s.source, translation(row), s.sense) for row, s in were]
    own = {s.source: before[r][1] for r, s in were if translates_alike and s.hypothesis is None}
    after: dict[int, Texts] = {
        row: (s.source, own.get(s.source) if s.hypothesis is None else s.hypothesis, s.sense)
        for row, s in enumerate(corpus.segments)
    }

    def moved(known: Mapping[Texts, Held]) -> dict[int, Held]:
        return {r: known[t] for r, t in after.items() if t in known and not corpus.segments[r].skip}

    def lacks(name: str) -> bool:
        return not (earlier and earlier.annotations.read(name, dict))

    marks = moved(_marks_by_texts(old, before))
    judged = {
        name: {str(r): f for r, f in moved({before[r]: f for r, f in found.items()}).items()}
        for name, found in judges_findings(old).items()
    }
    changes = replace(_compared(old, corpus, before, after, marks), judged=judged)
    handed = {name: old.annotations.read(name, dict) for name in _WHOLE if lacks(name)}
    marked = earlier.annotations.marks if earlier else {}
    handed["marks"] = {str(row): asdict(m) for row, m in marks.items() if row not in marked}
    handed = {name: fields for name, fields in handed.items() if fields} | corpus.annotations
    return handed | {"since": asdict(changes)}, [changes.describe()]  # last: it says all is done


def _marks_by_texts(old: Run, before: list[Texts]) -> dict[Texts, Mark]:
    """Copies share a mark, so it follows its texts to any file and key. It keeps its signature."""
    marks, unfinished = {**old.annotations.marks, **Review(old).pinned()}, Review(old).unfinished()
    known: dict[Texts, Mark] = {
        (before[row][0], text, before[row][2]): replace(
            marks[row], verdict="fine", correction=None, despite=()
        )
        for row, text in _corrections(old).items()
        if row not in unfinished
    }
    return known | {before[row]: mark for row, mark in marks.items()}


def _corrections(run: Run) -> dict[int, str]:
    return {
        row: Review(run).as_written(row, mark.correction)
        for row, mark in run.annotations.marks.items()
        if mark.correction is not None
    }


def _compared(
    old: Run,
    corpus: Corpus,
    before: list[Texts],
    after: dict[int, Texts],
    marks: dict[int, Mark],
) -> Changes:
    # Only a name can tell that a source was reworded. A line's number moves with each insertion.
    is_named = "id" in corpus.columns or any(s.key for s in corpus.segments)
    by_name = [lambda segment: segment.key or segment.id] * is_named
    these, those = without_tops(corpus.segments, old.bare_segments)
    earlier = partners(these, those, *by_name)
    gone: Counter[Texts] = Counter(before)
    gone.subtract(before[row] for row in earlier.values())
    new, changed, taken_in, asked = [], {}, 0, _corrections(old)
    for row, texts in after.items():
        was, is_open = earlier.get(row), not corpus.segments[row].skip
        if was is None and gone[texts] > 0:  # it has moved to another key or file
            gone[texts] -= 1
        elif was is None:
            new.append(row)
        elif was in asked and row in marks and asked[was] == texts[1]:
            taken_in += 1
        elif texts != before[was] or (is_open and old.bare_segments[was].skip):
            changed[str(row)] = [before[was][0], before[was][1] or ""]
    return Changes(
        since=old.name,
        new=new,
        changed=changed,
        fine=[row for row, mark in marks.items() if not mark.is_wrong],
        wrong=[row for row, mark in marks.items() if mark.is_wrong],
        taken_in=taken_in,
        unchanged=len(after) - len(new) - len(changed) - taken_in,
        removed=gone.total(),
        still_wrong=sum(mark.verdict == "wrong" for mark in marks.values()),
        despite={str(row): list(mark.despite) for row, mark in marks.items() if mark.despite},
    )
