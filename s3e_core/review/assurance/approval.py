"""The least doubtful segments that the audit shows to be good enough to go unread."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from s3e_core.errors import InputError, Option, counted
from s3e_core.review.assurance import audit as auditing
from s3e_core.review.assurance import bounds
from s3e_core.review.triage.workbench import Review
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Approval:
    max_error: float
    rows: list[int]  # nobody has read them; empty if no set passed
    marks: int  # of the audit, in the set that passed, or else in all that could be approved
    wrong: int  # among those marks
    fine: list[int]  # the rows of the others: the approval lapses if one of them changes
    unmarked: int  # segments of the sample that count as wrong for want of a mark
    unread: int  # segments outside the sample that could be approved
    more_marks: int | None  # that might let a set pass
    suspected: int = 0  # rows with a suspected error of meaning
    include_suspected: bool = True  # as in a stored approval that doesn't say
    held_back: int = 0  # unread segments that only a suspected error keeps out

    def figures(self, run: Run) -> dict[str, Any]:
        """Ids may repeat in a run, so the rows come with them."""
        names = ("rows", "max_error", "marks", "wrong", "unmarked", "more_marks")
        ids = run.texts["id"][self.rows].tolist()
        return {"approved": ids} | {name: getattr(self, name) for name in names}

    def describe(self) -> str:
        kept_out = (
            f" {counted(self.held_back, 'unread segment', 'are')} left out for a suspected error."
        )
        return self._outcome() + kept_out * bool(self.held_back)

    def _outcome(self) -> str:
        if self.rows:
            suspected = f" An error is suspected in {self.suspected:,} of the unread ones."
            return (
                f"With 95% confidence, at most {self.tolerance} of the {len(self.rows):,} least "
                f"doubtful unread segments are wrong. The audit has {self.marks:,} segments in "
                f"the same range of doubt, with {self.wrong:,} wrong.{self._partly}"
                f"{suspected if self.suspected else ''}"
            )
        if not self.unread:
            return "Nothing can be approved: no unread segment is left that passes the checks."
        if self.more_marks is None:
            advice = "A larger audit is unlikely to change that: tolerate more, or review more."
        elif self.more_marks <= self.unmarked:
            advice = "Finishing the audit could settle this."
        else:
            advice = f"Roughly {self.more_marks:,} more marks could settle it: enlarge the audit."
        return (
            "Nothing can be approved. Approval starts with the least doubtful segments, and the "
            f"audit doesn't show, with 95% confidence, that at most {self.tolerance} of those are "
            f"wrong.{self._partly} {advice}"
        )

    @property
    def tolerance(self) -> str:
        return f"{100 * self.max_error:g}%"

    @property
    def _partly(self) -> str:
        said = f" The audit was partly marked, so its {self.unmarked:,} unmarked counted as wrong."
        return said if self.unmarked else ""


def propose(run: Run, max_error: float, include_suspected: bool = False) -> Approval:
    """What could be approved.

    Suspected segments leave before the test, and take their marks with them: the rest of the
    sample is a random sample of the rest, so the bound speaks of just the set that is approved.
    """
    if not 0 < max_error < 1:
        raise InputError(
            Option("max_error"),
            f" must be above 0 and below 1, such as 0.05 for 5%, not {max_error:g}.",
        )
    audit, marks = auditing.current(run), Review(run).marks()
    passing, suspected = _passing(run), suspected_rows(run)
    barred = set() if include_suspected else suspected & passing & set(audit.candidates)
    allowed = passing - barred
    rows = np.array([row for row in audit.candidates if row in allowed], np.int64)
    sampled, read = np.isin(rows, audit.sample), np.isin(rows, list(marks))
    wrong = np.isin(rows, [row for row, mark in marks.items() if mark.is_wrong])
    safe = np.arange(len(rows)) < bounds.safe_count(sampled, read, wrong, max_error)
    approved = rows[safe & ~read & ~sampled]
    evidence = sampled & safe if len(approved) else sampled
    fine = rows[evidence & read & ~wrong]
    more = None
    if not len(approved):
        needed = bounds.marks_needed(wrong[sampled & read], len(rows), max_error)
        if needed is not None:
            # Some of the added sample falls on segments that can't be approved.
            added = (needed - (sampled & read).sum()) * len(audit.population) / len(rows)
            rounded = 10 * math.ceil(added / 10)
            more = rounded if rounded < (~read).sum() else None  # or nothing is left to approve
    return Approval(
        max_error=max_error,
        rows=sorted(approved.tolist()),
        marks=int(evidence.sum()),
        wrong=int(evidence.sum()) - len(fine),
        fine=fine.tolist(),
        unmarked=int((sampled & ~read).sum()),
        unread=int((~sampled & ~read).sum()),
        more_marks=more,
        suspected=len(suspected.intersection(approved)),
        include_suspected=include_suspected,
        held_back=len(barred.difference(marks, audit.sample)),
    )


def approve(run: Run, max_error: float, include_suspected: bool = False) -> Approval:
    """Store what can be approved, in place of any earlier approval."""
    approval = propose(run, max_error, include_suspected)
    run.annotations.save("approval", {"approval": asdict(approval) if approval.rows else None})
    return approval


def withdraw(run: Run) -> None:
    run.annotations.save("approval", {"approval": None})


def stored(run: Run) -> Approval | None:
    return run.annotations.read("approval", dict[str, Approval]).get("approval")


def lapse(run: Run) -> str | None:
    """Why the stored approval no longer holds, if it doesn't."""
    # A mark that is only reopened ends nothing: the finding bars its own segments.
    approval, marks = stored(run), run.annotations.marks
    if approval is None:
        return None
    if any(row not in marks or marks[row].is_wrong for row in approval.fine):
        return "The approval has lapsed: a mark of the audit that it rests on was changed."
    wrong = {row for row in approval.rows if row in marks and marks[row].is_wrong}
    if len(wrong) > approval.max_error * len(approval.rows):
        return (
            f"The approval has lapsed: {len(wrong):,} of its {len(approval.rows):,} segments were "
            f"found wrong, which is more than {approval.tolerance}."
        )
    for audit in auditing.audits(run):  # a larger or a later one reaches into the approved set
        sample = set(audit.sample).intersection(approval.rows)
        if bounds.interval(found := len(wrong & sample), len(sample))[0] > approval.max_error:
            return (
                f"The approval has lapsed: a later sample of {len(sample):,} of its segments has "
                f"{found:,} wrong, too many for {approval.tolerance}."
            )
    return None


def approved_rows(run: Run) -> set[int]:
    """Those that count as approved now. A mark, or a finding that would have barred it, wins."""
    approval = stored(run)
    if approval is None or lapse(run):
        return set()
    barred = () if approval.include_suspected else suspected_rows(run)
    return _passing(run).intersection(approval.rows).difference(Review(run).marks(), barred)


def describe_stored(run: Run) -> str:
    approval = stored(run)
    if approval is None:
        return "No segment is approved."
    if cause := lapse(run):
        return f"{cause} No segment is approved."
    count = len(approved_rows(run))
    lost = len(approval.rows) - count
    since = f" Since then, {lost:,} of the set got a mark or a finding." if lost else ""
    return f"{count:,} segments are approved without being read. {approval.describe()}{since}"


def review_state(run: Run) -> pd.DataFrame:
    """For each row: `verdict` and `correction`, which are a person's, and `approved`."""
    marks, rows = Review(run).marks(), pd.RangeIndex(len(run))
    return pd.DataFrame(
        {
            "verdict": pd.Series({r: m.verdict for r, m in marks.items()}, rows, "str"),
            "correction": pd.Series({r: m.correction for r, m in marks.items()}, rows, "str"),
            "approved": rows.isin(approved_rows(run)),
        }
    )


def _passing(run: Run) -> set[int]:
    failed = Review(run).segments()["checks"]
    return set(failed.index[~failed.astype(bool)].tolist())


def suspected_rows(run: Run) -> set[int]:
    reasons = Review(run).segments()["reasons"]
    return {row for row, names in reasons.items() if names}
