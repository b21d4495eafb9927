"""Handing a review on to the next version of its project."""

from collections import Counter
from dataclasses import asdict, replace

from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import Changes, partners
from s3e_core.store.annotations import Mark
from s3e_core.store.run import Run

# The annotations that speak of no row. An audit and an approval speak of one run's segments.
_WHOLE = ("checks", "terms", "memory")
Texts = tuple[str, str | None, tuple[str, ...]]  # a source, its translation and its sense


def carry_over(old: Run, run: Run, translates_alike: bool) -> Changes:
    """Give the run the marks, terms and switches of `old`. What it has of its own stays.

    It need not be scored yet: if it `translates_alike`, its model's translations will be `old`'s.
    """
    earlier, translation = list(enumerate(old.bare_segments)), Review(old).translation
    before: list[Texts] = [(s.source, translation(row), s.sense) for row, s in earlier]
    own = {s.source: before[r][1] for r, s in earlier if translates_alike and s.hypothesis is None}
    after: dict[int, Texts] = {
        row: (s.source, own.get(s.source) if s.hypothesis is None else s.hypothesis, s.sense)
        for row, s in enumerate(run.bare_segments)
    }
    known = _marks_by_texts(old, before)
    marks = {r: known[t] for r, t in after.items() if t in known and not run.bare_segments[r].skip}
    changes = _compared(old, run, before, after, marks)
    with run.annotations.locked():
        for name in _WHOLE:
            if (held := old.annotations.read(name, dict)) and not run.annotations.read(name, dict):
                run.annotations.save(name, held)
        run.annotations.save("marks", marks | dict(run.annotations.marks))
        run.annotations.save("since", asdict(changes))  # last, as the sign that all is done
    return changes


def _marks_by_texts(old: Run, before: list[Texts]) -> dict[Texts, Mark]:
    """Copies share a mark, so it follows its texts to any file and key. It keeps its signature."""
    marks, unfinished = old.annotations.marks, Review(old).unfinished()
    known: dict[Texts, Mark] = {
        (before[row][0], text, before[row][2]): replace(marks[row], verdict="fine", correction=None)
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
    run: Run,
    before: list[Texts],
    after: dict[int, Texts],
    marks: dict[int, Mark],
) -> Changes:
    # Only a name can tell that a source was reworded. A line's number moves with each insertion.
    is_named = "id" in run.manifest.input.columns or any(s.key for s in run.bare_segments)
    by_name = [lambda segment: segment.key or segment.id] * is_named
    earlier = partners(run.bare_segments, old.bare_segments, *by_name)
    gone: Counter[Texts] = Counter(before)
    gone.subtract(before[row] for row in earlier.values())
    new, changed, taken_in, asked = [], {}, 0, _corrections(old)
    for row, texts in after.items():
        was, is_open = earlier.get(row), not run.bare_segments[row].skip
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
        unchanged=len(run) - len(new) - len(changed) - taken_in,
        removed=gone.total(),
    )
