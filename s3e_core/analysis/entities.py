"""Named entities: which a translation keeps, and how steady each is across the draws."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from s3e_core.analysis.correlation import correlation
from s3e_core.markup import strip_markup
from s3e_core.measures.segment import Distribution, entity_tokens
from s3e_core.records import Compared, Entity
from s3e_core.store import files
from s3e_core.store.columns import measure_table
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES

_RIVAL = 0.5  # how alike, by characters, a spelling must be to stand for the same name
_COLUMNS = ["row", "entity", "type", "side", "status", "share", "rivals", "tokens", "recalled"]


@dataclass(frozen=True, slots=True)
class Marked:
    """A text's entities, each "recalled", "missed", "added" or, with nothing to compare,
    "found".
    """

    text: str
    entities: list[tuple[Entity, str]]


def marked_sides(compared: Compared, distribution: Distribution) -> dict[str, Marked]:
    """The hypothesis and reference, where known. An entity is recalled if all its tokens are."""
    tagged = compared.entities or []
    sides = {}
    for side, own, other, absent in (
        ("hypothesis", distribution.hypothesis, distribution.reference, "added"),
        ("reference", distribution.reference, distribution.hypothesis, "missed"),
    ):
        if own is not None and tagged:
            tokens = None if other is None else entity_tokens(tagged[other])
            statuses = [
                "found" if tokens is None else "recalled" if set(e.tokens) <= tokens else absent
                for e in tagged[own]
            ]
            sides[side] = Marked(
                distribution.texts[own], list(zip(tagged[own], statuses, strict=True))
            )
    return sides


def marked_source(run: Run, row: int, sides: dict[str, Marked]) -> Marked:
    """The source's own entities if its language had a tagger; else the names it shares with the
    rest.
    """
    compared, source = run.compared(row), run.texts["source"][row]
    # The tagger saw the source with no markup, so its spans fit only a source that has none.
    tagged = (
        compared.source_entities if compared and strip_markup(source).strip() == source else None
    )
    spans = list(tagged or [])
    if tagged is None:
        for marked in reversed(sides.values()):
            for entity, _ in marked.entities:
                name = marked.text[entity.start : entity.end]
                start = _find(source, name)
                if start >= 0 and not any(
                    s.start < start + len(name) and start < s.end for s in spans
                ):
                    spans.append(entity._replace(start=start, end=start + len(name)))
    status = {
        marked.text[entity.start : entity.end]: state
        for marked in sides.values()
        for entity, state in marked.entities
        if state != "added"
    }
    return Marked(
        source, [(e, status.get(source[e.start : e.end], "found")) for e in sorted(spans)]
    )


def _find(text: str, name: str) -> int:
    """Where the name stands whole: "Ann" is not in "Anna", but scripts with no case have no
    edges.
    """
    start = text.find(name)
    while start >= 0:
        edges = text[start - 1 : start] + text[start + len(name) : start + len(name) + 1]
        if not any(c.isdigit() or c.lower() != c.upper() for c in edges):
            break
        start = text.find(name, start + 1)
    return start


def _rows(compared: Compared, row: int) -> Sequence[tuple[object, ...]]:
    distribution = Distribution.of(compared, compared.output(row))
    sides, tagged = marked_sides(compared, distribution), compared.entities or []

    found = (
        entity_tokens([e for e, _ in sides["hypothesis"].entities])
        if "hypothesis" in sides
        else set()
    )
    total, rows = distribution.counts.sum(), []
    for side, marked in sides.items():
        for entity, status in marked.entities:
            name = marked.text[entity.start : entity.end]
            having, rivals = 0.0, Counter[str]()
            for text, count, entities in zip(
                distribution.texts, distribution.counts, tagged, strict=True
            ):
                if count and _find(text, name) >= 0:
                    having += count
                elif count:
                    spelt = {text[e.start : e.end] for e in entities}
                    likeness = {s: SequenceMatcher(None, name, s).ratio() for s in sorted(spelt)}
                    close = [s for s, alike in likeness.items() if alike >= _RIVAL]
                    if close:
                        rivals[max(close, key=likeness.__getitem__)] += count
            listed = ", ".join(f"{s} ({count / total:.0%})" for s, count in rivals.most_common(4))
            tokens = set(entity.tokens)
            share = having / total if total else None
            rows.append(
                (
                    row,
                    name,
                    entity.label,
                    side,
                    status,
                    share,
                    listed,
                    len(tokens),
                    len(tokens & found),
                )
            )
    return rows


def corpus_entities(run: Run) -> pd.DataFrame:
    """One row for each entity of each hypothesis and reference."""
    with suppress(*files.DAMAGE):
        return files.read_table(run.path / ENTITIES).to_pandas()
    rows = [found for row, compared in run.each_compared() for found in _rows(compared, row)]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"share": float})


def least_stable(entities: pd.DataFrame) -> pd.DataFrame:
    """Each name once, with the mean share of draws that contain it, lowest first.

    Names that no draw contains come last: the model is not unsure of those, it just lacks them.
    """
    by_name = entities.drop_duplicates(["row", "entity"]).sort_values("share").groupby("entity")
    table = by_name.agg(
        type=("type", "first"),
        share=("share", "mean"),
        segments=("row", "size"),
        rivals=("rivals", "first"),
    )
    table = table.sort_values("segments", ascending=False, kind="stable")
    return table.sort_values(
        "share", key=lambda share: share.replace(0, 2), kind="stable"
    ).reset_index()


def rows_with(entities: pd.DataFrame, name: str) -> list[int]:
    return sorted(set(entities["row"][entities["entity"] == name].tolist()))


def describe_recall(run: Run, alpha: float) -> str:
    recall = run.scores.column("entity_recall")
    rho = correlation(measure_table(run, alpha)["s3e_entities"].to_numpy(), recall)
    found = "" if np.isnan(rho) else f"At α = {alpha:g}, Spearman's ρ is {rho:.2f} (sign turned). "
    return (
        f"{found}{np.isnan(recall).sum():,} of {len(run):,} segments have no entity in the "
        "reference, and stay out."
    )


def recall_by_type(entities: pd.DataFrame) -> pd.DataFrame:
    """The share of the references' entity tokens that the hypotheses have, for each type."""
    wanted = entities[(entities["side"] == "reference") & (entities["status"] != "found")]
    sums = wanted.groupby("type")[["tokens", "recalled"]].sum()
    return sums.assign(recall=sums["recalled"] / sums["tokens"]).reset_index()
