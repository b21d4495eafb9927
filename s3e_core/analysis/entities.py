"""A run's names: which the translations keep, and whether S3E saw the losses coming."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.analysis import correlation as corr
from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.naming import SegmentNames
from s3e_core.errors import InputError, Option, counted
from s3e_core.records.draws import Array, Span
from s3e_core.runtime.hub import without_path
from s3e_core.store import files
from s3e_core.store.memory import remember
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES
from s3e_core.text.languages import UNSPACED, language_name

STATUSES = ("missed", "added", "recalled")
RAREST = 0.05  # the share of the draws from which a rival is listed
# `rivals` is JSON: the names that other draws have in its place, with their shares.
_COLUMNS = ["row", "name", "type", "source_words", "status", "instead", "share", "rivals"]
_LISTED = 4


@dataclass(frozen=True, slots=True)
class Marked:
    """A text with its names: the span, the type and the status of each."""

    text: str
    names: list[tuple[Span, str, str]]


def segment_names(run: Run, row: int) -> SegmentNames | None:
    compared = run.compared(row)
    if not (compared and compared.entities):
        return None
    return SegmentNames(compared, row, run.texts["source"][row])


def marked_texts(segment: SegmentNames) -> dict[str, Marked]:
    """The source, translation and reference, by label. Source words take their name's status."""
    marked: dict[str, Marked] = {}
    in_source: dict[Span, tuple[str, str]] = {}
    for side, at in reversed(segment.sides.items()):
        own = [(name, segment.status(side, name)) for name in segment.names(at)]
        spans = [((n.entity.start, n.entity.end), n.kind, status) for n, status in own]
        marked[side.capitalize()] = Marked(segment.places.texts[at], spans)
        in_source |= {span: ("", status) for name, status in own for span in name.source}
    in_source = {(e.start, e.end): ("", "found") for e in segment.in_source} | in_source
    spans = [(span, *in_source[span]) for span in sorted(in_source)]
    return {"Source": Marked(segment.source, spans)} | marked


def _rows(segment: SegmentNames) -> Iterator[tuple[object, ...]]:
    for side, name, status in segment.listed():
        other = segment.other_side(side)
        instead = None if other is None else segment.in_place(side, other).get(name.text)
        shares = {each.name: each.share for each in segment.renderings(side, name)}
        rivals = {n: s for n, s in shares.items() if n not in ("", name.text) and s >= RAREST}
        source_words = " ".join(segment.source[a:b] for a, b in sorted(name.source))
        yield (
            *(segment.row, name.text, name.kind, source_words, status),
            instead.text if instead else "",
            shares.get(name.text, 0) if shares else None,
            json.dumps(rivals),
        )


def corpus_entities(run: Run) -> pd.DataFrame:
    """One row for each name of each segment."""
    with suppress(*files.DAMAGE):
        stored = files.read_table(run.path / ENTITIES)
        if stored.column_names == _COLUMNS:
            return stored.to_pandas()
    sources = run.texts["source"].tolist()
    rows = [
        found
        for row, compared in run.each_compared()
        if compared.entities
        for found in _rows(SegmentNames(compared, row, sources[row]))
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"row": int, "share": float})


def names_of(run: Run, rows: Sequence[int] | None = None) -> pd.DataFrame:
    """Those of `corpus_entities` that are in `rows`, or all."""
    if "entities" not in run.settings.similarities:
        raise InputError(
            f"'{run.name}' has no entities. Resume it with ",
            Option("similarities", "entities"),
            ".",
        )
    found = remember(corpus_entities, run)
    return found if rows is None else found[found["row"].isin(rows)]


def names_table(run: Run, rows: Sequence[int]) -> pd.DataFrame:
    """The names for programs: by each segment's id, with the rivals in words."""
    found = names_of(run, rows)
    table = found.assign(rivals=[_rivals([own]) for own in found["rivals"]])
    table.insert(0, "id", run.texts["id"].to_numpy()[found["row"]])
    return table.sort_values("row", kind="stable", ignore_index=True).drop(columns="row")


def by_name(found: pd.DataFrame) -> pd.DataFrame:
    """Each name once, by the mean share of the draws that have it, lowest first."""
    table = found.groupby("name").agg(
        source_words=("source_words", _distinct),
        status=("status", _counted),
        instead=("instead", _distinct),
        share=("share", "mean"),
        rivals=("rivals", _rivals),
        type=("type", "first"),
        segments=("row", "size"),
    )
    is_kept = ~table["status"].str.contains("missed")
    order = np.lexsort([-table["segments"], is_kept, table["share"]])
    return table.iloc[order].reset_index()


def _distinct(texts: Collection[str]) -> str:
    return _shortened([text for text, _ in Counter(filter(None, texts)).most_common()])


def _counted(statuses: Collection[str]) -> str:
    counts = Counter(statuses)
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{status} {count:,}" for status, count in counts.most_common())


def _rivals(segments: Collection[str]) -> str:
    """Each rival's mean share over the segments, as the name's own share is."""
    shares: Counter[str] = Counter()
    for own in segments:
        shares.update(json.loads(own))
    return _shortened([f"{name} ({n / len(segments):.0%})" for name, n in shares.most_common()])


def _shortened(listed: list[str]) -> str:
    return ", ".join(listed[:_LISTED] + ["…"] * (len(listed) > _LISTED))


def of_references(found: pd.DataFrame) -> pd.DataFrame:
    return found[found["status"].isin(["recalled", "missed"])]


def s3e_and_recall(run: Run, alpha: float | None, rows: Sequence[int] | None) -> tuple[Array, ...]:
    """For each segment. Recall is blank outside `rows`."""
    recall = run.scores.column("entity_recall")
    if rows is not None:
        recall = np.where(np.isin(np.arange(len(run)), rows), recall, np.nan)
    return measure_table(run, alpha)["s3e_entities"].to_numpy(), recall


def losses_found(found: pd.DataFrame, s3e: Array) -> pd.DataFrame:
    """The references' names in order of their segments' S3E: how many so far, and how many lost.

    It has a row for each value of S3E, since names that tie could come in any order.
    """
    wanted = of_references(found)
    lost = (wanted["status"] == "missed").groupby(s3e[wanted["row"]])
    return lost.agg(names="size", lost="sum").iloc[::-1].cumsum().astype(int)


def describe(run: Run, found: pd.DataFrame, s3e: Array, recall: Array) -> list[str]:
    """The page's answer, and then the sentences that bear it out."""
    wanted = of_references(found)
    if wanted.empty:
        return _without_references(found)
    kept = int((wanted["status"] == "recalled").sum())
    share = min(kept / len(wanted), 1 if kept == len(wanted) else 0.99)
    said = (
        f"The translations keep {share:.0%} of the references' names ({kept:,} of {len(wanted):,})"
    )
    curve, correlation = losses_found(found, s3e), _correlation(run, s3e, recall)
    if curve.empty:
        return [f"{said}.", "S3E needs draws, and these segments have none."]
    names, losses = curve.iloc[-1]
    riskier = curve[curve["names"] <= names / 2]
    if riskier.empty or not losses:
        return [f"{said}.", correlation]
    flagged, seen = riskier.iloc[-1]
    chance = losses * flagged / names
    said += ", and" if names == len(wanted) else ". In the segments that have draws,"
    said += f" S3E saw {seen:,} of {losses:,} loss{'es' * bool(losses > 1)} coming"
    return [
        f"{said}." if seen > chance else f"{said}, which is no better than chance.",
        f"Checking the {counted(flagged, 'name')} in the segments with the highest S3E finds "
        f"{seen:,}, where chance would find {chance:,.1f}.",
        correlation,
    ]


def _without_references(found: pd.DataFrame) -> list[str]:
    if found.empty:
        return ["No names were found in these translations or references."]
    names, shares = counted(len(found), "name"), found["share"].dropna()
    unsteady = f", and most draws lack {(shares < 0.5).sum():,} of them" * bool(len(shares))
    return [f"These segments have {names}{unsteady}.", "Recall needs references that have names."]


def _correlation(run: Run, s3e: Array, recall: Array) -> str:
    segments = counted(int(corr.usable(s3e, recall, "spearman").sum()), "segment")
    z = corr.fisher_z(s3e, recall, pd.factorize(run.texts["source"])[0], "spearman")
    if np.isnan(z.error):
        return f"With {segments}, S3E and recall vary too little for a correlation."
    low, high = np.tanh(z.interval)
    return (
        f"Over the {segments} whose reference has names, Spearman's ρ of S3E with "
        f"1 − entity recall is {np.tanh(z.value):.2f} (95% interval {low:.2f} to {high:.2f})"
        + (", which could be chance." if low <= 0 <= high else ".")
    ).replace("-", "−")


def describe_method(run: Run) -> str:
    """What a name is in this run."""
    tagger = without_path(run.settings.ner or "the tagger")
    if run.settings.names == "checked":
        return f"A name is what {tagger} marks, less what seems a date or an ordinary word."
    if run.settings.names != "carried":
        return f"A name is whatever {tagger} marks, which may be a date or an ordinary word."
    said = (
        f"Names are found in the source by {tagger}, and carried over by the word "
        "alignment. A name with no counterpart in the source is not seen."
    )
    language = language_name(run.pair.target)
    rough = f" In {language} their edges are often wrong, so these figures are rough."
    return said + rough if run.pair.target.split("-")[0] in UNSPACED else said
