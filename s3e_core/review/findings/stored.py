"""A run's findings: those that are stored, brought up to date, with its judges' beside them."""

import json
from collections import defaultdict
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import pyarrow as pa

from s3e_core.config.validation import parsed
from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import FINDERS, Reads, explained, found_by
from s3e_core.review.findings.records import Finding
from s3e_core.review.terms.stored import memory_of, terms_of
from s3e_core.review.versions.changes import judges_findings
from s3e_core.store import files, schema
from s3e_core.store.folder import FINDINGS
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

_SCHEMA = pa.schema({"finder": pa.string(), "row": pa.int32(), "finding": schema.FINDING})


@dataclass(frozen=True, slots=True)
class Found:
    """`findings.parquet`: what each finder found, and what it read at the time."""

    parts: list[str | None]  # for each row, the part that was its newest
    versions: dict[str, Any] = field(default_factory=dict)  # of the finders that have run
    findings: dict[str, dict[int, list[Finding]]] = field(default_factory=dict)  # by finder and row


def _read(run: Run) -> Found:
    head, rows = run.read_findings()
    found = Found(head["parts"], head["versions"])
    for row in rows:
        of_finder = found.findings.setdefault(row["finder"], {})
        finding = parsed(Finding, row["finding"])
        if finder := FINDERS.get(finding.name):  # how grave a kind is, the table alone says
            finding = replace(finding, severity=finder.severity)
        of_finder.setdefault(row["row"], []).append(finding)
    return found


def write_findings(run: Run, found: Found) -> None:
    rows = [
        {"finder": finder, "row": row, "finding": asdict(finding)}
        for finder, by_row in found.findings.items()
        for row, findings in by_row.items()
        for finding in findings
    ]
    head = {"found": json.dumps({"parts": found.parts, "versions": found.versions})}
    files.write_table(run.path / FINDINGS, pa.Table.from_pylist(rows, _SCHEMA.with_metadata(head)))


@remembered
def project_of(run: Run) -> Project:
    parts, translations = map(run.scores.listed, ("part", "translation"))
    by_part = sorted(range(len(run)), key=lambda row: parts[row] or "")  # to read each once
    return Project(
        pair=run.pair,
        segments={row: run.bare_segments[row] for row in by_part},
        own={row: text for row, text in enumerate(translations) if text is not None},
        compared=run.compared,
        embedder=run.manifest.models.get("embedder"),
        meanings_alpha=run_meanings_alpha(run),
        keeps_markup=run.settings.keep_markup,
        terms=terms_of(run).terms,
        memory=memory_of(run).pairs,
    )


def _versions(run: Run) -> dict[str, int | str]:
    """A finder's number, with a digest of whatever it is given: 1, or "1+9f86d081"."""
    names = {name for finder in FINDERS.values() for name in finder.given}
    digests = {name: run.annotations.digest(name) for name in names}
    given = {name: "".join(map(digests.__getitem__, f.given)) for name, f in FINDERS.items()}
    return {n: f"{f.version}+{given[n]}" if given[n] else f.version for n, f in FINDERS.items()}


def _given(version: object) -> str:
    return str(version).partition("+")[2]


def _updated(run: Run, held: Found, renew: bool) -> Found:
    """Finders run on the rows that were scored since, and on all rows if their version is new.

    The slow ones, which read parts, take up a new version only if asked to `renew`, or if
    they are given something else.
    """
    parts, wanted = run.scores.listed("part"), _versions(run)
    changed = {row for row, part in enumerate(parts) if part != held.parts[row]}
    versions = dict(held.versions)  # those of a finder that is gone stay, with its findings
    due: dict[str, set[int]] = {}
    for name, finder in FINDERS.items():
        is_stale = versions.get(name) != wanted[name]
        is_stale |= finder.reads is Reads.PROJECT and bool(changed)
        is_urgent = finder.reads is Reads.TEXT or _given(versions.get(name)) != _given(wanted[name])
        if is_stale and (renew or is_urgent):
            due[name], versions[name] = set(range(len(run))), wanted[name]
        elif finder.reads is not Reads.PROJECT:
            due[name] = changed
    findings = {
        name: {r: f for r, f in held.findings.get(name, {}).items() if r not in due.get(name, ())}
        for name in {*versions, *due}
    }
    if rows := set().union(*due.values()):
        project = project_of(run)
        for case in project.cases(row for row in project.segments if row in rows):
            for name, own in due.items():
                can_run = parts[case.row] or FINDERS[name].reads is not Reads.MODELS
                if case.row in own and can_run and (found := found_by(name, case)):
                    findings[name][case.row] = found
    return Found(parts, versions, {name: own for name, own in findings.items() if own})


def renew_findings(run: Run) -> None:
    """Store every finder's findings at its present version. The caller holds the run's lock."""
    held = _read(run)
    found = _updated(run, held, renew=True)
    if found != held:
        write_findings(run, found)


@remembered
def current_findings(run: Run) -> Found:
    return _updated(run, _read(run), renew=False)


@remembered
def all_findings(run: Run) -> dict[int, list[Finding]]:
    """By row, gravest first, whether or not they are switched off."""
    by_finder = current_findings(run).findings
    by_row: dict[int, list[Finding]] = defaultdict(list)
    for name in dict.fromkeys([*FINDERS, *by_finder]):
        for row, findings in by_finder.get(name, {}).items():
            by_row[row] += findings
    for judged in judges_findings(run).values():
        for row, fields in judged.items():
            by_row[row] += parsed(list[Finding], fields)
    return {row: explained(findings) for row, findings in by_row.items()}


def has_stale_findings(run: Run) -> bool:
    """Whether resuming the run would put it through a newer finder."""
    return not current_findings(run).versions.items() >= _versions(run).items()
