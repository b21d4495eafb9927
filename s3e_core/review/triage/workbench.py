"""A run under review: its findings, its ranking and its marks."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass, replace
from datetime import UTC, datetime
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError
from s3e_core.records.flags import FLAG_HELP, Flag
from s3e_core.review.findings.case import Case
from s3e_core.review.findings.catalog import explained, find, quick_finders
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.findings.stored import project_of
from s3e_core.review.findings.switches import shown_findings, switched_off
from s3e_core.review.formats import writing
from s3e_core.review.markup.compare import require_sound
from s3e_core.review.triage import queue
from s3e_core.review.triage.doubt import source_words
from s3e_core.review.triage.queue import Scope
from s3e_core.store.annotations import Mark
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run
from s3e_core.text.markup import strip_markup

VERDICTS = ("fine", "wrong", "corrected")
Unknown = Enum("Unknown", "MARK")
_UNSCORED = (Flag.TOO_LONG, Flag.HYPOTHESIS_TOO_LONG)


class ConflictError(InputError):
    """The segment has got another mark since the reviewer saw it."""

    @classmethod
    def of(cls, held: Mark | None) -> "ConflictError":
        return cls(
            "Someone changed this segment meanwhile, perhaps in another tab. "
            f"It now has {held or 'no mark'}."
        )


class EmptyCorrectionError(InputError):
    """It may be meant, so it can be confirmed."""


class UnchangedCorrectionError(InputError):
    """The reviewer probably means that the translation is fine."""


@dataclass(frozen=True, slots=True)
class Change:
    """The marks of a segment's copies before and after one action, with their names and times."""

    before: dict[int, Mark | None]
    after: dict[int, Mark | None]


@dataclass(frozen=True, slots=True)
class Review:
    """It is free to make: what is slow is kept with the run, until an annotation changes it.

    Tables and lists are shared, so don't change them.
    """

    run: Run

    @property
    def derived(self) -> dict[Any, Any]:
        return self.run.derived

    def findings(self, row: int) -> list[Finding]:
        """Those that are switched on, gravest first. Their spans point into `run.texts`."""
        return shown_findings(self.run).get(row, [])

    @remembered
    def marks(self) -> Mapping[int, Mark]:
        """Those that stand. A segment that is `reopened` is unread."""
        reopened = self.reopened()
        return {row: m for row, m in self.run.annotations.marks.items() if row not in reopened}

    def reopened(self) -> set[int]:
        """The rows that were found fine before new terms or checks objected to them."""
        found = queue.objections(self.run)
        return {
            row
            for row, mark in self.run.annotations.marks.items()
            if row in found and mark.despite is not None and not found[row].issubset(mark.despite)
        }

    def objections(self, row: int) -> tuple[str, ...]:
        """What the rules have against the segment and its copies."""
        found = queue.objections(self.run)
        return tuple(sorted({each for copy in self.copies(row) for each in found.get(copy, ())}))

    def vouching(self, row: int, mark: Mark) -> Mark:
        """A fine mark is given despite the objections."""
        return replace(mark, despite=None if mark.is_wrong else self.objections(row))

    def pinned(self) -> dict[int, Mark]:
        """The fine marks that don't say what they were given despite, as if given now."""
        held = self.run.annotations.marks.items()
        return {r: self.vouching(r, m) for r, m in held if not m.is_wrong and m.despite is None}

    def pin(self) -> None:
        """Store those, before the terms change."""
        if self.pinned():  # or the run is left untouched
            with self.run.annotations.locked():
                self.run.annotations.save("marks", self.pinned())

    def causes(self, segment: Any) -> list[Finding]:
        """Why a row of a ranking is there, in the same words on the page and in every file."""
        named, flags = {*segment.checks, *segment.reasons, *segment.cautions}, segment.flags.split()
        found = [finding for finding in self.findings(segment.Index) if finding.name in named]
        unscored = [Finding(FLAG_HELP[f], label="Not scored") for f in _UNSCORED if f in flags]
        return explained(found + unscored)

    def as_written(self, row: int, correction: str) -> str:
        """A correction as the user's file will hold it."""
        original, source = self.run.original_of(row), self.run.bare_segments[row].source
        return writing.as_written(original, source, correction) if original else correction

    def still_failing(self, row: int, correction: str) -> list[Finding]:
        """The failures that a correction has in its turn."""
        case = self._case(row, self.as_written(row, correction))
        found = find(case, quick_finders() - switched_off(self.run))
        return [finding for finding in found if finding.severity is Severity.FAILURE]

    @remembered
    def unfinished(self) -> dict[int, list[Finding]]:
        """The stored corrections that still need review, by row, with their failures."""
        marks = self.run.annotations.marks
        texts = {row: m.correction for row, m in marks.items() if m.correction is not None}
        return {row: f for row, text in texts.items() if (f := self.still_failing(row, text))}

    def _case(self, row: int, correction: str) -> Case:
        segment = replace(self.run.bare_segments[row], hypothesis=correction)
        return Case(project_of(self.run), row, segment, correction)

    @remembered
    def segments(self, *skipped: str) -> pd.DataFrame:
        """Those that a person could review, with their `words`, and their findings' names.

        The names are tuples, under `checks`, `reasons` and `cautions`.
        """
        table, found = _readable(self.run), shown_findings(self.run)
        kept = [[f for f in found.get(row, ()) if f.name not in skipped] for row in table.index]
        for severity in Severity:
            names = (
                each and dict.fromkeys(f.name for f in each if f.severity is severity)
                for each in kept
            )
            column = pd.Series(list(map(tuple, names)), table.index, object)
            table = table.assign(**{severity.column: column})
        # A unit of tags alone has nothing to read, unless its tags are broken.
        is_broken = ["placeholders_differ" in names for names in table["checks"]]
        return table[table["has_text"] | np.array(is_broken, bool)].drop(columns="has_text")

    @remembered
    def rank(
        self, measure: str | None = None, alpha: float | None = None, scope: Scope | None = None
    ) -> queue.Ranking:
        """Failures first, then reasons, then what the model couldn't score, each by the measure.

        Reasons lead only under doubt or a blend. With no scope, it has every segment.
        """
        scope = scope or Scope(include_unchanged=True)
        table = self.segments(*scope.skip_checks)
        rows, note = scope.select(self.run, table)
        ranking = queue.rank(self.run, table.loc[rows], measure, alpha)
        return replace(ranking, skipped=len(self.run) - len(table), left_out=note)

    def translation(self, row: int) -> str:
        text = self.run.texts["hypothesis"][row]
        return text if isinstance(text, str) else ""

    def copies(self, row: int) -> list[int]:
        """The segment and its repeats, which are read only once, less those that are locked."""
        return _copies(self.run).get(queue.units(self.run)[row], [])

    def neighbours(self, row: int) -> list[int]:
        """The segments just before and after it, in the same file, document and system."""
        before, after = _neighbours(self.run)
        return [int(other) for other in (before[row], after[row]) if other >= 0]

    def mark(
        self,
        row: int,
        verdict: str | None,
        correction: str | None = None,
        *,
        by: str | None = None,
        seen: Mark | Unknown | None = Unknown.MARK,
        allow_empty: bool = False,
    ) -> Change:
        """Mark a segment and its repeats. A verdict of None takes the mark away.

        `seen` is the mark that the reviewer was shown, or None for none: no other is replaced.
        """
        require_choice(verdict or "fine", VERDICTS, "verdict")
        if not 0 <= row < len(self.run):
            raise InputError(f"The run has the rows 0 to {len(self.run) - 1}, and no row {row}.")
        if self.run.bare_segments[row].skip is not None:
            raise InputError("The file says to leave this segment alone, so it takes no mark.")
        if (verdict == "corrected") != (correction is not None):
            raise InputError("The verdict 'corrected' needs a correction, and no other takes one.")
        if correction is not None:
            self.check_correction(row, correction, allow_empty)
        wanted = Mark(verdict, correction) if verdict else None
        with self.run.annotations.locked():
            held = self.marks().get(row)
            if seen is not Unknown.MARK and held not in (seen, wanted):
                raise ConflictError.of(held)
            if wanted and correction is None and held and held.correction is not None:
                raise InputError("This segment has a correction. Undo it first, if it should go.")
            before = self._stored(self.copies(row))
            self.save({row: wanted}, by)
            return Change(before, self._stored(before))

    def undo(self, change: Change) -> Change:
        """Put back exactly what a change replaced, unless anyone has marked the segment since."""
        with self.run.annotations.locked():
            for row, held in self._stored(change.after).items():
                left = change.after[row]
                if (held and astuple(held)) != (left and astuple(left)):  # signatures count here
                    raise ConflictError.of(held)
            self.run.annotations.save("marks", change.before)
        return Change(change.after, change.before)

    def _stored(self, rows: Iterable[int]) -> dict[int, Mark | None]:
        marks = self.run.annotations.marks
        return {row: marks.get(row) for row in rows}

    def save(self, marks: Mapping[int, Mark | None], by: str | None = None) -> None:
        """Sign marks that have been checked, and store each on all copies of its segment."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        by = " ".join((by or "").split()) or None
        signed = {
            row: mark and self.vouching(row, replace(mark, time=now, author=by))
            for row, mark in marks.items()
        }
        changes = {copy: mark for row, mark in signed.items() for copy in self.copies(row)}
        self.run.annotations.save("marks", changes)

    def check_correction(self, row: int, correction: str, allow_empty: bool = False) -> None:
        """Refuse now what would break the user's file, or what it could not hold."""
        run, held = self.run, self.translation(row)
        if correction == held:
            raise UnchangedCorrectionError("The correction is the same as the translation.")
        if not correction.strip() and not allow_empty:
            raise EmptyCorrectionError("The correction is empty.")
        for copy in self.copies(row):
            case = self._case(copy, correction)
            require_sound(case.unit, held)
            if original := run.original_of(copy):
                writing.check_correction(original, copy, run.bare_segments[copy], correction)


@remembered
def _readable(run: Run) -> pd.DataFrame:
    table = run.texts.drop(columns="reference").assign(flags=run.flags)
    table = table[~run.skipped & (table["source"].str.strip() != "")]
    words = source_words(run)[table.index]
    has_text = words > 0
    has_text[~has_text] = [bool(strip_markup(text)) for text in table["source"][~has_text]]
    return table.assign(words=words, has_text=has_text)


@remembered
def _neighbours(run: Run) -> tuple[pd.Series, pd.Series]:
    parts = [str((s.file, s.extras.get("doc"), s.extras.get("system"))) for s in run.bare_segments]
    rows = pd.Series(range(len(run))).groupby(np.array(parts))
    return rows.shift(1, fill_value=-1), rows.shift(-1, fill_value=-1)


@remembered
def _copies(run: Run) -> dict[int, list[int]]:
    """Each unit's rows that are not locked."""
    rows = np.flatnonzero(~run.skipped)
    found: dict[int, list[int]] = {}
    for row, unit in zip(rows.tolist(), queue.units(run)[rows].tolist(), strict=True):
        found.setdefault(unit, []).append(row)
    return found
