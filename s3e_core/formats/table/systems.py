"""Several systems' translations of the same sources, side by side in columns or in files."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from s3e_core.formats.file import check_count
from s3e_core.formats.table.cells import as_text, describe_wordy, read_numbers
from s3e_core.formats.table.columns import ALIASES, normalise
from s3e_core.records import Corpus


def score_column(system: str, header: Sequence[str], *words: str) -> str | None:
    """One such as `deepl_score` or `score_deepl`. `words` may stand for "score" too."""
    by_name, own = {normalise(column): column for column in header}, normalise(system)
    kinds = map(normalise, (*words, *ALIASES["quality"]))
    names = (name for word in kinds for name in (f"{own}_{word}", f"{word}_{own}"))
    return next((by_name[name] for name in names if name in by_name), None)


def from_columns(corpus: Corpus, systems: Sequence[str]) -> Corpus:
    """A system's scores are in its `score_column`, if there is one."""

    def cells(column: str) -> list[Any]:
        return [segment.extras.get(column) for segment in corpus.segments]

    scores, used, notes = {}, set(systems), list(corpus.notes)
    for system in systems:
        if column := score_column(system, corpus.header):
            place = f"{corpus.name}'s column '{column}'"
            scores[system], wordy = read_numbers(place, cells(column))
            notes.append(f"'{column}' was read as the scores of {system}.")
            notes += [describe_wordy(place, cells(column), wordy)] if wordy else []
            used |= set() if wordy else {column}
    texts = {s: [as_text(corpus.name, "hypothesis", c) or "" for c in cells(s)] for s in systems}
    segments = tuple(
        replace(s, extras={name: cell for name, cell in s.extras.items() if name not in used})
        for s in corpus.segments
    )
    return stack(replace(corpus, segments=segments, notes=tuple(notes)), texts, scores)


def stack(
    corpus: Corpus, texts: dict[str, list[str]], scores: dict[str, list[float | None]]
) -> Corpus:
    """A row for each source and system. A source's rows stay together, in the order of `texts`."""
    check_count(corpus.name, len(corpus.segments) * len(texts))
    column, notes = corpus.columns.get("quality"), corpus.notes
    is_shared = len(texts) > 1 and any(s.quality is not None for s in corpus.segments)
    rows = []
    for at, segment in enumerate(corpus.segments):
        extras = {
            f"{name}_input" if normalise(name) == "system" else name: cell
            for name, cell in segment.extras.items()
        }
        if is_shared:
            extras["quality_input"], segment = segment.quality, replace(segment, quality=None)
        rows += [
            replace(
                segment,
                id=f"{segment.id}/{system}",
                hypothesis=translations[at],
                hypothesis_logprob=None,
                quality=scores[system][at] if system in scores else segment.quality,
                extras={"system": system} | extras,
            )
            for system, translations in texts.items()
        ]
    columns = corpus.columns | {"hypothesis": ", ".join(texts)}
    if is_shared:
        notes += (f"'{column}' doesn't say which system it scores, so it only rides along.",)
        columns.pop("quality", None)
    columns |= {"quality": "quality"} if scores else {}
    return replace(corpus, segments=tuple(rows), columns=columns, notes=notes)
