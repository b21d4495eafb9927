"""The meanings of a run's segments, the source words that divide them, and questions on them."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress

import numpy as np
import pandas as pd

from s3e_core.errors import InputError, StoreError
from s3e_core.meanings.contrast import Contrast
from s3e_core.meanings.grouping import MOST_SAMPLES, meanings_alpha
from s3e_core.meanings.records import Meanings
from s3e_core.meanings.segment import meanings_of, small_groups
from s3e_core.meanings.texts import SHORT, rank
from s3e_core.records.draws import Compared
from s3e_core.store.contrasts import read_contrast
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run
from s3e_core.text.words import lemma

TABLE = ["id", "source", "source_words", "meaning", "share", "label", "words", "text", "forks"]
TABLE += ["not_a_translation"]
GLOSSARY = ["source_word", "segments", "splits", "forks", "renderings", "ids"]
GLOSSARY += ["clearest", "shares"]
_LISTED = 8
Shares = dict[str, float]
QUESTIONS = ["ids", "source", "context", "question", "readings", "answer"]
ABOUT_NO_WORD = "Which of these is meant?"
NONE_TORN = "The model is torn over no segment's meaning, so there is nothing to ask."
NO_DRAWS = "This run has no draws, and questions need them."


def chosen_similarity(run: Run, similarity: str | None = None) -> str:
    """By default the run's first, which is the embedding if it has one."""
    stored = run.settings.similarities
    if similarity is not None and similarity not in stored:
        raise InputError(
            f"The run '{run.name}' has no similarity '{similarity}'. It has: {', '.join(stored)}."
        )
    return similarity or stored[0]


@remembered
def default_meanings_alpha(run: Run, similarity: str) -> float:
    """The α of meanings for this run's embedder, whatever is saved."""
    embedder = run.manifest.models.get("embedder")
    return meanings_alpha(embedder, similarity, _first_varied(run), run.pair.target)


def run_meanings_alpha(run: Run, similarity: str | None = None) -> float:
    """The α of meanings that is saved with the run, or else the default."""
    similarity = chosen_similarity(run, similarity)
    saved = run.annotations.read("meanings", dict).get(similarity)
    return default_meanings_alpha(run, similarity) if saved is None else saved


def signature(
    run: Run, estimator: str | None = None, alpha: float | None = None, lead: Run | None = None
) -> str:
    """The run's own with its α of meanings, or with that of the `lead` of two compared runs."""
    return f"{run.signed(estimator, alpha)}|meanings_alpha:{run_meanings_alpha(lead or run):g}"


def _first_varied(run: Run) -> Iterator[Compared]:
    """The first segments whose draws are not all one text."""
    rows = np.flatnonzero(run.scores.column("distinct") > 1)[:MOST_SAMPLES]
    with suppress(StoreError):  # a run with a damaged part still has its scores and its signature
        yield from (compared for _, compared in run.each_compared(rows.tolist()))


def lacks_alignments(run: Run) -> bool:
    """Whether no source word can be named until the run is resumed with the embedding."""
    first = next(_first_varied(run), None)
    return first is not None and first.alignments is None


def segment_meanings(
    run: Run,
    row: int,
    alpha: float | None = None,
    similarity: str | None = None,
    with_forks: bool = True,
) -> Meanings:
    """Empty if the segment has no draws, or scoring has not reached it."""
    return _grouping(run, alpha, similarity, with_forks)(row, run.compared(row))


def segment_contrast(
    run: Run, row: int, alpha: float | None = None, similarity: str | None = None
) -> Contrast | None:
    """Its meanings without and with its context. None until it has been drawn without."""
    within = run.fullest(row).compared(row)
    if not (within and within.context and (both := read_contrast(run, within))):
        return None
    chosen, count = chosen_similarity(run, similarity), len(within.draws.picks)
    at = run_meanings_alpha(run, chosen) if alpha is None else alpha
    return Contrast.of(both, count, run.texts["source"][row], run.pair.target, at, chosen)


def each_meanings(
    run: Run, alpha: float | None = None, similarity: str | None = None
) -> Iterator[tuple[int, Meanings]]:
    """The row and meanings of each segment, in order."""
    group = _grouping(run, alpha, similarity)
    found: dict[int, Meanings] = {}
    for row, compared in run.each_compared():  # the segments of one source share its draws
        found[row] = found.get(compared.outputs[0].row) or group(row, compared)
    for row in range(len(run)):
        yield row, found.get(row) or group(row, None)


def _grouping(
    run: Run, alpha: float | None, similarity: str | None, with_forks: bool = True
) -> Callable[[int, Compared | None], Meanings]:
    """A function that groups one row's draws. α is that of meanings unless given."""
    chosen = chosen_similarity(run, similarity)
    saved = run_meanings_alpha(run, chosen)
    usual = max(saved, default_meanings_alpha(run, chosen))  # up to either, groups are meanings
    sources, at = run.texts["source"], saved if alpha is None else alpha

    def group(row: int, compared: Compared | None) -> Meanings:
        if compared is None:
            return Meanings(source=sources[row], similarity=chosen)
        return meanings_of(compared, sources[row], run.pair.target, at, chosen, usual, with_forks)

    return group


def meanings_table(
    run: Run, alpha: float | None = None, similarity: str | None = None
) -> pd.DataFrame:
    """One row a meaning, numbered from 1 in its segment. A segment with none has a blank row."""
    ids, rows = run.texts["id"], []
    for row, found in each_meanings(run, alpha, similarity):
        segment = [ids[row], found.source, list(found.source_words)]
        failed = found.not_translated.share if found.not_translated else 0.0
        for at, meaning in enumerate(found.meanings):
            forks = [fork.label for fork in found.forks if fork.meaning == at]
            own = [at + 1, meaning.share, meaning.label, list(meaning.words), meaning.text, forks]
            rows.append([*segment, *own, failed])
        if not found.meanings:
            rows.append([*segment, None, None, None, [], None, [], failed])
    return pd.DataFrame(rows, columns=TABLE).astype({"meaning": "Int64", "share": float})


def glossary(run: Run, alpha: float | None = None, similarity: str | None = None) -> pd.DataFrame:
    """The source words that split meanings or fork, by the number of segments where they do.

    A rendering's share is that of all the draws of those segments, each segment counting alike.
    `clearest` is the number, from 1, of the segment where the word splits most evenly, and `shares`
    are those of its meanings there, or of its fork.
    """
    entries: dict[str, list[tuple[str, bool, Shares]]] = {}
    ids = run.texts["id"].tolist()
    clearest: dict[str, tuple[tuple[bool, float], int, str]] = {}
    for row, found in each_meanings(run, alpha, similarity):
        splitting = {word.lower() for word in found.source_words if found.similarity == "embedding"}
        for word, shares in _renderings(found).items():
            entries.setdefault(word, []).append((ids[row], word in splitting, shares))
            merit = word in splitting, sorted(shares.values())[-2]
            if word not in clearest or merit > clearest[word][0]:
                clearest[word] = merit, row + 1, _as_shown(found, word)
    rows = []
    for word, cases in entries.items():
        split = sum(splits for _, splits, _ in cases)
        listed = _listed([shares for _, _, shares in cases], run.pair.target)
        counts = [len(cases), split, len(cases) - split]
        rows.append([word, *counts, listed, [case[0] for case in cases], *clearest[word][1:]])
    table = pd.DataFrame(rows, columns=GLOSSARY)
    order = ["splits", "segments", "source_word"]
    return table.sort_values(order, ascending=[False, False, True], ignore_index=True)


def _as_shown(found: Meanings, word: str) -> str:
    """The shares that the segment's own page gives for a source word."""
    if word in map(str.lower, found.source_words):
        return ", ".join(f"{meaning.label} {meaning.share:.0%}" for meaning in found.meanings)
    fork = next(f for f in found.forks if f.terms and (f.source_word or "").lower() == word)
    return ", ".join(f"{text or '(nothing)'} {share:.0%}" for text, share in fork.options)


def renderings(table: pd.DataFrame) -> dict[str, list[str]]:
    """Those that a `glossary` lists for each source word, without their shares."""
    listed = table["renderings"].str.findall(r"(.+?) \d+%(?:, |$)")
    return dict(zip(table["source_word"], listed, strict=True))


def _renderings(found: Meanings) -> dict[str, Shares]:
    """For each source word that has several, its renderings' shares of all draws."""
    entries: dict[str, Shares] = defaultdict(lambda: defaultdict(float))
    for fork in found.forks:
        for word, share in fork.terms:
            # A short source word is likely a preposition, unless what it becomes is a noun.
            if fork.source_word and (rank(fork.source_word, True) > SHORT or word[0].isupper()):
                entries[fork.source_word.lower()][word] += (
                    share * found.meanings[fork.meaning].share
                )
    for source_word, word, share in found.renderings:
        entries[source_word.lower()][word] = share
    return {word: own for word, own in entries.items() if len(own) > 1 and word[0].isalpha()}


def _listed(segments: list[Shares], language: str) -> str:
    """The mean shares, with the forms of one word under the first of them."""
    first: dict[str, str] = {}
    total: Shares = defaultdict(float)
    for shares in segments:
        largest: Shares = defaultdict(float)  # a split's share already counts all forms of its word
        for word, share in shares.items():
            form = first.setdefault(lemma(word, language), word)
            largest[form] = max(largest[form], share)
        for form, share in largest.items():
            total[form] += share / len(segments)
    commonest = sorted(total, key=lambda word: -total[word])
    listed = [f"{word} {total[word]:.0%}" for word in commonest[:_LISTED]]
    return ", ".join(listed + ["…"] * (len(commonest) > _LISTED))


def questions(run: Run, alpha: float | None = None, similarity: str | None = None) -> pd.DataFrame:
    """Questions for the author, about the segments where the model leans to no meaning.

    One row for each source and context, indexed by its first row. `answer` is left to the author.
    """
    ids, rows = run.texts["id"].tolist(), []
    asked: dict[tuple[str, str], list[str]] = {}
    alpha = run_meanings_alpha(run, similarity) if alpha is None else alpha
    for row, found in each_meanings(run, alpha, similarity):
        if not found.meanings or found.leans or (compared := run.compared(row)) is None:
            continue
        if (texts := (found.source, compared.context)) in asked:
            asked[texts][0] += f", {ids[row]}"
            continue
        about = " and ".join(f"‘{word}’" for word in found.source_words)
        question = f"What is meant by {about}?" if about else ABOUT_NO_WORD
        rivals = [] if found.splits else small_groups(compared, found, run.pair.target, alpha)[:2]
        readings = (f"{m.label} ({m.share:.0%}): {m.text}" for m in [*found.meanings, *rivals])
        asked[texts] = [ids[row], *texts, question, "\n".join(readings), ""]
        rows.append(row)
    return pd.DataFrame(asked.values(), rows, QUESTIONS)


def why_none(run: Run) -> str:
    return NONE_TORN if (run.scores.column("draws") > 1).any() else NO_DRAWS
