"""Terms and memories, given by their paths."""

from contextlib import suppress
from dataclasses import replace

from s3e_core.api.arguments import OnProgress, PathLike
from s3e_core.errors import StoreError
from s3e_core.formats.file import File, Reading
from s3e_core.records.progress import Progress
from s3e_core.records.test_set import Corpus
from s3e_core.review.findings.stored import renew_findings
from s3e_core.review.terms.editing import give, read_given
from s3e_core.store.run import Run
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair


def with_given(
    corpus: Corpus, pair: Pair | None, progress: OnProgress | None, **paths: PathLike | None
) -> Corpus:
    """They are read before any model loads. With no pair, scoring says that it needs one."""
    annotations = dict(corpus.annotations)
    for kind, path in paths.items():
        if path is not None and pair:
            annotations[kind], notes = read_given(kind, File.open(path), pair)
            for note in notes if progress else ():
                progress(Progress(0, len(corpus.segments), note))  # type: ignore[misc]
    return replace(corpus, annotations=annotations)


def give_path(run: Run, kind: str, path: PathLike | None, reading: Reading) -> tuple[str, ...]:
    notes = give(run, kind, None if path is None else File.open(path), reading)
    store_findings(run)
    return notes


def store_findings(run: Run) -> None:
    """To spare each later reader the work. An example or a busy run finds them when it is read."""
    if run.annotations.folder == run.path / "annotations" and run.path.parent.name == "runs":
        home = Workspace.at(run.path.parent.parent)
        if not home.is_example(run.name):
            with suppress(StoreError), home.lock(run.name):
                renew_findings(Run(run.path))
