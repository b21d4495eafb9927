"""A run's findings: those that are stored, brought up to date, with its judges' beside them."""

from collections import defaultdict

from s3e_core.meanings.corpus import run_meanings_alpha
from s3e_core.review.findings import table as stored
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import FINDERS, Reads, explained, found_by
from s3e_core.review.findings.records import Finding
from s3e_core.review.findings.table import Found
from s3e_core.review.terms.stored import memory_of, terms_of
from s3e_core.store.run import Run


def project_of(run: Run) -> Project:
    def build() -> Project:
        parts, own = map(run.scores.listed, ("part", "translation"))
        by_part = sorted(range(len(run)), key=lambda row: parts[row] or "")  # to read each once
        return Project(
            pair=run.pair,
            segments={row: run.bare_segments[row] for row in by_part},
            own={row: text for row, text in enumerate(own) if text is not None},
            compared=run.compared,
            embedder=run.manifest.models.get("embedder"),
            meanings_alpha=alpha,
            keeps_markup=run.settings.keep_markup,
            terms=terms,
            memory=memory,
        )

    terms, memory = terms_of(run).terms, memory_of(run).pairs
    alpha = run_meanings_alpha(run)
    return run.kept(project_of, build, (terms, memory, alpha))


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
    held = stored.read(run)
    found = _updated(run, held, renew=True)
    if found != held:
        stored.write(run, found)


def current_findings(run: Run) -> Found:
    def updated() -> Found:
        return _updated(run, stored.read(run), renew=False)

    return run.kept(current_findings, updated, _versions(run))


def all_findings(run: Run) -> dict[int, list[Finding]]:
    """By row, gravest first, whether or not they are switched off. Don't change it."""

    def gather() -> dict[int, list[Finding]]:
        ordered = {name: found.findings.get(name, {}) for name in (*FINDERS, *found.findings)}
        by_row: dict[int, list[Finding]] = defaultdict(list)
        for each in ordered.values():
            for row, findings in each.items():
                by_row[row] += findings
        for judged in run.judged.values():
            for row, fields in judged.findings.items():
                by_row[row] += map(Finding.from_dict, fields)
        return {row: explained(findings) for row, findings in by_row.items()}

    found = current_findings(run)
    return run.kept(all_findings, gather, (found.versions, run.judged))


def has_stale_findings(run: Run) -> bool:
    """Whether resuming the run would put it through a newer finder."""
    return not current_findings(run).versions.items() >= _versions(run).items()
