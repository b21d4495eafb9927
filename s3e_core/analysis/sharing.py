"""A run as others get it, in a pack or on a read-only server: what was scored, with its marks.

What is shared is listed here, or by a wing. So a new annotation, or a new field of one, stays
private until it is added.
"""

import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import pyarrow as pa

from s3e_core import hooks
from s3e_core.config.contexts import DOCUMENT
from s3e_core.errors import counted
from s3e_core.formats.table.columns import normalise
from s3e_core.records.test_set import KEY_MISSING, UNESCAPED
from s3e_core.runtime.hub import without_path
from s3e_core.store import archive, files, schema
from s3e_core.store.annotations import Excerpt, Fields
from s3e_core.store.folder import INPUT, RunFolder
from s3e_core.store.judged import copy_verdicts
from s3e_core.store.manifest import Input
from s3e_core.store.run import Run

Opened = TypeVar("Opened", bound=RunFolder)

# The annotations that hold only scores, settings, and the answers that defend a saved α.
_WHOLE = ("labels", "directions", "predictors", "tuning", "meanings", "methods", "answers")
_OF_A_MARK = ("verdict", "correction", "time", "despite")
# The input's other columns that scoring, the checks or the queue read.
_READ = (*DOCUMENT, "system", "context", "locale", "match", "quality_text", KEY_MISSING, UNESCAPED)
_READ_OF_GETTEXT = ("plural_numbers", "po_flags")
# The files that hold only what the models made of the segments.
_COMPUTED = ("parts/", "contrasts/", "scores.", "entities.", "projections.", "map.", "torn.")


def shared(run: Opened, is_public: bool = False) -> Opened:
    """A snapshot that can't be changed. Its findings are found again without what it lacks.

    If its input `is_public`, as an example's is, it keeps every column.
    """
    view, given = type(run)(run.path), run.manifest.input
    given = Input(
        segments=given.segments, digest=given.digest, name=given.name, columns=given.columns
    )
    view.manifest = replace(run.manifest, input=given).renaming(without_path)
    view.annotations = Excerpt.of(run.annotations, _annotations(run))
    if isinstance(run, Run) and isinstance(view, Run):
        view.verdicts = {
            name: replace(judged, declaration=judged.declaration.renaming(without_path))
            for name, judged in run.verdicts.items()
        }
        view.input_table = run.input_table  # and not the file's, as `run` may itself be shared
        if not is_public and (private := _private_columns(run)):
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
    computed = {n: path for n, path in archive.members(run).items() if n.startswith(_COMPUTED)}
    with TemporaryDirectory() as folder:
        return archive.zipped(computed | archive.members(_written(run, Path(folder))))


def left_out(run: RunFolder) -> str | None:
    """A sentence that names what the run has and a default pack lacks."""
    lacking = list(_lacking(run))
    return f"The pack leaves out: {'; '.join(lacking)}." if lacking else None


def _written(run: RunFolder, folder: Path) -> RunFolder:
    """The run as others get it, in this folder: all but the computed files."""
    view = shared(run)
    manifest = view.manifest
    if isinstance(view, Run):  # resuming checks the digest, which covers every column
        digest = schema.digest(schema.segment_tables(view.corpus))
        manifest = replace(manifest, input=replace(manifest.input, digest=digest))
    manifest.write(folder)
    files.write_table(folder / INPUT, view.input_table)
    written = type(view)(folder)
    for name in view.annotations.names():
        written.annotations.save(name, view.annotations.read(name, dict))
    if isinstance(run, Run) and isinstance(view, Run) and isinstance(written, Run):
        hooks.shared_part(run).pack_findings(view, written)
        copy_verdicts(view.path, folder, without_path)
    return written


def _annotations(run: RunFolder) -> dict[str, Fields]:
    """What others get of each annotation that is known."""
    kept = {name: run.annotations.read(name, dict) for name in _WHOLE}
    kept["marks"] = {str(row): only(m, _OF_A_MARK) for row, m in run.annotations.marks.items()}
    kept["copies"] = {}  # it holds only hashes, so nobody misses it
    return kept | (hooks.shared_part(run).annotations if isinstance(run, Run) else {})


def only(record: object, names: tuple[str, ...]) -> Fields:
    return {name: getattr(record, name) for name in names}


def _private_columns(run: Run) -> list[str]:
    """The input's columns that have no role, are never read, and the user hasn't made scores."""
    fitted_to = run.annotations.tuning.fitted_to or [""]
    scores = [*run.annotations.read("directions", dict), fitted_to[0]]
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
    judges = []
    if isinstance(run, Run):
        judges = [judged.declaration.model for judged in run.verdicts.values()]
        if columns := _private_columns(run):
            yield f"{counted(len(columns), 'unused column')} ({', '.join(columns)})"
        yield from hooks.shared_part(run).left_out
    if manifest.renaming(without_path) != manifest or list(map(without_path, judges)) != judges:
        yield "the paths of models' folders"
    known = _annotations(run)
    yield from (f"annotations/{name}.json" for name in annotations.names() if name not in known)
