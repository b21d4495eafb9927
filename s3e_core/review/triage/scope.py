"""The part of a run that a queue is made from."""

import re
from dataclasses import dataclass

import pandas as pd

from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, Option
from s3e_core.review.findings.switches import kinds
from s3e_core.review.versions.changes import changes_of
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    system: str | None = None
    doc: str | None = None
    skip_matches: bool = False  # those that the file calls a match of 100% or more
    skip_checks: tuple[str, ...] = ()  # beside those that are switched off for the run
    include_unchanged: bool = False  # in a run that follows another

    def select(self, run: Run, table: pd.DataFrame) -> tuple[pd.Index, str | None]:
        """Those rows of `Review.segments` that lie in it, and a note on the others."""
        for name in self.skip_checks:
            require_choice(name, kinds(run), "check")
        part = rows = table.index
        for extra, wanted in (("system", self.system), ("doc", self.doc)):
            if wanted is not None:
                if not (known := values(run, extra)):
                    raise InputError(
                        f"The file of '{run.name}' names no {extra}.",
                        (" Leave ", Option(extra), " out."),
                    )
                require_choice(wanted, known, f"{extra} of this run")
                part = part[(_column(run, extra) == wanted)[part]]
        notes = []
        if others := len(rows) - len(part):
            notes.append(f"{others:,} segments of other systems or documents were left out.")
        if self.skip_matches:
            is_full = full_matches(run)[part]
            part = part[~is_full]
            notes.append(f"{is_full.sum():,} matches of 100% were left out.")
        if (changes := changes_of(run)) and not self.include_unchanged:
            is_read = part.isin(changes.fine)
            is_suspect = table.loc[part, ["checks", "reasons"]].astype(bool).any(axis=1).to_numpy()
            stays = part.isin(changes.to_read) | (is_suspect & ~is_read)
            notes.append(
                f"{(~stays).sum():,} segments were left out: "
                f"{(~stays & is_read).sum():,} found fine, and "
                f"{(~stays & ~is_read).sum():,} unchanged, never marked and not suspected."
            )
            part = part[stays]
        return part, " ".join(notes) or None


@remembered
def _column(run: Run, extra: str) -> pd.Series:
    texts = ("" if (cell := extras.get(extra)) is None else str(cell) for extras in run.extras)
    return pd.Series(texts, dtype=str)


def values(run: Run, extra: str) -> list[str]:
    """The systems or documents of a run, in the order of its file."""
    return [value for value in _column(run, extra).unique() if value]


def full_matches(run: Run) -> pd.Series:
    def is_full(cell: str) -> bool:
        percent = re.fullmatch(r"\s*(\d+)(?:[.,]\d*)?\s*%?\s*", cell)
        return bool(percent and int(percent[1]) >= 100)

    cells = _column(run, "match")
    return cells.isin(list(filter(is_full, cells.unique())))
