"""Which kinds of finding a run has, and which of them its reviewers have switched off."""

from collections.abc import Collection
from typing import NamedTuple

from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError
from s3e_core.review.findings.catalog import FINDERS
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.findings.stored import all_findings
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run


class Kind(NamedTuple):
    label: str
    severity: Severity
    segments: int  # that have it, whether it is switched on or off


@remembered
def kinds(run: Run) -> dict[str, Kind]:
    """Every finder's, and any other that the run holds, such as a judge's."""
    found = {name: Kind(finder.label, finder.severity, 0) for name, finder in FINDERS.items()}
    for findings in all_findings(run).values():
        for name, each in {finding.name: finding for finding in findings}.items():
            before = found.get(name, Kind(each.label, each.severity, 0))
            found[name] = before._replace(segments=before.segments + 1)
    return dict(sorted(found.items(), key=lambda item: list(Severity).index(item[1].severity)))


def switched_off(run: Run) -> frozenset[str]:
    states = run.annotations.read("checks", dict)
    return frozenset(name for name, state in states.items() if state == "off")


def switch(run: Run, off: Collection[str] = (), on: Collection[str] = ()) -> None:
    """Switch some kinds, and leave the others as they are."""
    for name in (*off, *on):
        require_choice(name, [*kinds(run), *switched_off(run) - kinds(run).keys()], "check")
        if name in off and name in on:
            raise InputError(f"'{name}' can't be switched both off and on. Choose one.")
    if changes := dict.fromkeys(off, "off") | dict.fromkeys(on):
        run.annotations.save("checks", changes)


@remembered
def shown_findings(run: Run) -> dict[int, list[Finding]]:
    """Those that are switched on, by row."""
    off = switched_off(run)
    kept = {row: [f for f in each if f.name not in off] for row, each in all_findings(run).items()}
    return {row: each for row, each in kept.items() if each}
