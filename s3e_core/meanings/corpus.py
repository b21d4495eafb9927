"""The meanings of a run's segments, and the source words that divide them most often."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from s3e_core.errors import InputError
from s3e_core.meanings.records import Meanings
from s3e_core.meanings.segment import meanings_alpha, meanings_of
from s3e_core.store.run import Run

TABLE = ["id", "source", "source_words", "meaning", "share", "label", "words", "text", "forks"]
GLOSSARY = ["source_word", "segments", "splits", "forks", "renderings", "ids"]
Shares = dict[str, float]


def chosen_similarity(run: Run, similarity: str | None = None) -> str:
    """By default the run's first, which is the embedding if it has one."""
    stored = run.settings.similarities
    if similarity is not None and similarity not in stored:
        raise InputError(
            f"The run '{run.name}' has no similarity '{similarity}'. It has: {', '.join(stored)}."
        )
    return similarity or stored[0]


def run_meanings_alpha(run: Run, similarity: str | None = None) -> float:
    """The α of meanings for this run's embedder, whatever α is saved."""
    return meanings_alpha(run.manifest.models.get("embedder"), chosen_similarity(run, similarity))


def default_alpha(run: Run, similarity: str | None = None) -> float:
    """The α that is saved with the run, or else that of meanings."""
    saved = run.annotations.tuning.alpha
    return run_meanings_alpha(run, similarity) if saved is None else saved


def each_meanings(
    run: Run,
    alpha: float | None = None,
    similarity: str | None = None,
    rows: list[int] | None = None,
) -> Iterator[tuple[int, Meanings]]:
    """The row and meanings of each segment, in order. α is that of meanings unless given."""
    similarity = chosen_similarity(run, similarity)
    alpha = run_meanings_alpha(run, similarity) if alpha is None else alpha
    sources = run.texts["source"]
    found = {
        row: meanings_of(compared, sources[row], alpha, similarity)
        for row, compared in run.each_compared(rows)
    }
    for row in range(len(run)) if rows is None else rows:
        yield row, found.get(row) or Meanings(source=sources[row], similarity=similarity)


def segment_meanings(
    run: Run, row: int, alpha: float | None = None, similarity: str | None = None
) -> Meanings:
    """Empty if the segment has no draws, or scoring has not reached it."""
    return next(each_meanings(run, alpha, similarity, [row]))[1]


def meanings_table(
    run: Run, alpha: float | None = None, similarity: str | None = None
) -> pd.DataFrame:
    """One row a meaning, numbered from 1 in its segment. A segment with none has a blank row."""
    ids, rows = run.texts["id"], []
    for row, found in each_meanings(run, alpha, similarity):
        segment = [ids[row], found.source, list(found.source_words)]
        for at, meaning in enumerate(found.meanings):
            forks = [fork.label for fork in found.forks if fork.meaning == at]
            own = [at + 1, meaning.share, meaning.label, list(meaning.words), meaning.text, forks]
            rows.append(segment + own)
        if not found.meanings:
            rows.append([*segment, None, None, None, [], None, []])
    return pd.DataFrame(rows, columns=TABLE).astype({"meaning": "Int64", "share": float})


def glossary(run: Run, alpha: float | None = None, similarity: str | None = None) -> pd.DataFrame:
    """The source words that split meanings or fork, by the number of segments where they do.

    A rendering's share is that of all the draws of those segments, each segment counting alike.
    """
    entries: dict[str, list[tuple[str, bool, Shares]]] = {}
    for row, found in each_meanings(run, alpha, similarity):
        for word, (splits, shares) in _renderings(found).items():
            entries.setdefault(word, []).append((run.texts["id"][row], splits, shares))
    rows = []
    for word, cases in entries.items():
        total: Shares = defaultdict(float)
        for _, _, shares in cases:
            for text, share in shares.items():
                total[text] += share / len(cases)
        listed = ", ".join(f"{t} {total[t]:.0%}" for t in sorted(total, key=lambda t: -total[t]))
        split = sum(splits for _, splits, _ in cases)
        rows.append([word, len(cases), split, len(cases) - split, listed, [c[0] for c in cases]])
    table = pd.DataFrame(rows, columns=GLOSSARY)
    order = ["splits", "segments", "source_word"]
    return table.sort_values(order, ascending=[False, False, True], ignore_index=True)


def _renderings(found: Meanings) -> dict[str, tuple[bool, Shares]]:
    """For each source word, whether it splits the meanings, and its renderings' shares."""
    entries: dict[str, tuple[bool, Shares]] = {}
    for meaning in found.meanings:
        if meaning.source_word:
            _, shares = entries.setdefault(meaning.source_word.lower(), (True, defaultdict(float)))
            shares["(left out)" if meaning.leaves_out else meaning.label] += meaning.share
    for fork in found.forks:
        if fork.source_word and fork.terms:
            share = found.meanings[fork.meaning].share
            shares = {text: share * part for text, part in fork.terms}
            entries.setdefault(fork.source_word.lower(), (False, shares))
    return entries
