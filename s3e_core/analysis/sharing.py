"""A run as others get it, in a pack or on a read-only server: what was scored, with its marks.

What is shared is listed here. So a new annotation, or a new field of one, stays private until it
is added.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import pyarrow as pa

from s3e_core.analysis.targets import numeric_columns
from s3e_core.config.contexts import DOCUMENT
from s3e_core.errors import counted
from s3e_core.formats.table.columns import normalise
from s3e_core.records.test_set import KEY_MISSING
from s3e_core.review.findings import table as findings
from s3e_core.review.findings.stored import current_findings
from s3e_core.review.terms.stored import memory_of, terms_fields, terms_of
from s3e_core.review.terms.term import Term
from s3e_core.review.terms.termbase import Termbase
from s3e_core.review.versions.changes import changes_of
from s3e_core.runtime.hub import without_path
from s3e_core.store import archive, files, schema
from s3e_core.store.annotations import Excerpt, Fields
from s3e_core.store.folder import INPUT, RunFolder
from s3e_core.store.judged import copy_verdicts
from s3e_core.store.manifest import Input
from s3e_core.store.run import Run

Opened = TypeVar("Opened", bound=RunFolder)

# The annotations that hold only scores, settings and rows' numbers.
_WHOLE = ("labels", "directions", "predictors", "tuning", "meanings", "checks", "audit", "approval")
_OF_A_MARK = ("verdict", "correction", "time")
_OF_A_TERM = ("source", "allowed", "forbidden", "exact")
_OF_SINCE = ("since", "new", "fine", "wrong", "taken_in", "unchanged", "removed")
# The input's other columns that scoring, the checks or the queue read.
_READ = (*DOCUMENT, "system", "context", "locale", "match", "quality_text", KEY_MISSING)
_READ_OF_GETTEXT = ("plural_numbers", "po_flags")
# The files that hold only what the models made of the segments.
_COMPUTED = ("parts/", "scores.parquet", "entities.parquet", "projections.parquet")


def shared(run: Opened) -> Opened:
    """A snapshot that can't be changed. Its findings are found again without what it lacks."""
    view, given = type(run)(run.path), run.manifest.input
    given = Input(
        segments=given.segments, digest=given.digest, name=given.name, columns=given.columns
    )
    view.version = f"{run.version}:shared"
    view.manifest = replace(run.manifest, input=given).renaming(without_path)
    view.annotations = Excerpt.of(run.annotations, _annotations(run))
    if isinstance(run, Run) and isinstance(view, Run):
        view.verdicts = {
            name: replace(judged, declaration=judged.declaration.renaming(without_path))
            for name, judged in run.verdicts.items()
        }
        view.input_table = run.input_table  # and not the file's, as `run` may itself be shared
        if private := _private_columns(run):
            kept = ({n: c for n, c in row.items() if n not in private} for row in run.extras)
            cells = pa.array(json.dumps(row, ensure_ascii=False) for row in kept)
            at = run.input_table.column_names.index("extras")
            view.input_table = run.input_table.set_column(at, "extras", cells)
    return view


def pack(run: RunFolder, everything: bool = False) -> bytes:
    """The run as a zip file. With `everything`, it is whole."""
    if everything:
        return archive.pack(run)
    archive.require_sound(run)
    view = shared(run)
    computed = {n: path for n, path in archive.members(run).items() if n.startswith(_COMPUTED)}
    with TemporaryDirectory() as folder:
        return archive.zipped(computed | archive.members(_written(view, Path(folder))))


def left_out(run: RunFolder) -> str | None:
    """A sentence that names what the run has and a default pack lacks."""
    lacking = list(_lacking(run))
    return f"The pack leaves out: {'; '.join(lacking)}." if lacking else None


def _written(view: RunFolder, folder: Path) -> RunFolder:
    """All but the computed files."""
    manifest = view.manifest
    if isinstance(view, Run):  # resuming checks the digest, which covers every column
        digest = schema.digest(schema.segment_tables(view.segments))
        manifest = replace(manifest, input=replace(manifest.input, digest=digest))
    manifest.write(folder)
    files.write_table(folder / INPUT, view.input_table)
    written = type(view)(folder)
    for name in view.annotations.names():
        written.annotations.save(name, view.annotations.read(name, dict))
    if isinstance(view, Run) and isinstance(written, Run):
        findings.write(written, current_findings(view))
        copy_verdicts(view.path, folder, without_path)
    return written


def _annotations(run: RunFolder) -> dict[str, Fields]:
    kept = {name: run.annotations.read(name, dict) for name in _WHOLE}
    kept["marks"] = {str(row): _only(m, _OF_A_MARK) for row, m in run.annotations.marks.items()}
    if isinstance(run, Run) and (changes := changes_of(run)):
        kept["since"] = _only(changes, _OF_SINCE) | {"changed": dict.fromkeys(changes.changed, ())}
    if isinstance(run, Run) and (terms := _used_terms(run)):
        name = terms_of(run).name
        kept["terms"] = terms_fields((Term(**_only(t, _OF_A_TERM)) for t in terms), name)
    return kept


def _only(record: object, names: tuple[str, ...]) -> Fields:
    return {name: getattr(record, name) for name in names}


def _used_terms(run: Run) -> list[Term]:
    """Those that a source has, and those with no source that a translation or correction has."""
    terms = terms_of(run).terms
    if not terms:
        return []
    termbase = Termbase(terms, run.pair)

    def found() -> set[Term]:
        uses = [use for source in set(run.texts["source"]) for use in termbase.in_source(source)]
        return {use.term for use in uses} | forbidden(set(run.texts["hypothesis"].dropna()))

    def forbidden(texts: set[str]) -> set[Term]:
        return {use.term for text in texts for use in termbase.forbidden_in(text, [])}

    corrections = {mark.correction or "" for mark in run.annotations.marks.values()}
    used = run.kept(_used_terms, found, terms) | forbidden(corrections)
    return [term for term in terms if term in used]


def _private_columns(run: Run) -> list[str]:
    """The input's columns that have no role, are never read, and don't serve as scores."""
    scores = numeric_columns(run)
    return [
        name
        for name in dict.fromkeys(name for row in run.extras for name in row)
        if normalise(name) not in (*_READ, *_READ_OF_GETTEXT)
        and name not in (*run.manifest.input.columns.values(), *scores)
        and f"{name}_input" not in scores
    ]


def _lacking(run: RunFolder) -> Iterator[str]:
    annotations, manifest = run.annotations, run.manifest
    if count := len(manifest.input.originals):
        yield f"{counted(count, 'input file')}, with any other sheets and rows (needed to deliver)"
    if any(mark.author for mark in annotations.marks.values()):
        yield "reviewers' names"
    if pairs := memory_of(run).pairs:
        yield f"the memory of {counted(len(pairs), 'translation')}, with the findings that need it"
    judges = []
    if isinstance(run, Run):
        judges = [judged.declaration.model for judged in run.verdicts.values()]
        if columns := _private_columns(run):
            yield f"{counted(len(columns), 'unused column')} ({', '.join(columns)})"
        if count := len(terms_of(run).terms) - len(_used_terms(run)):
            yield counted(count, "unused term")
        if (changes := changes_of(run)) and any(changes.changed.values()):
            yield f"the earlier texts from '{changes.since}'"
    if any(term.note for term in terms_of(run).terms):
        yield "the terms' notes"
    if manifest.renaming(without_path) != manifest or list(map(without_path, judges)) != judges:
        yield "the paths of models' folders"
    named = (*_WHOLE, "marks", "memory", "terms", "since", "copies")  # the last holds only hashes
    yield from (f"annotations/{name}.json" for name in annotations.names() if name not in named)
