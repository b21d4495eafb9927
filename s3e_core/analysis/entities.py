"""Named entities: which a translation keeps, and how steady each is across the draws."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.analysis import naming
from s3e_core.analysis.correlation import correlation
from s3e_core.markup import strip_markup
from s3e_core.measures.segment import Distribution, entity_tokens
from s3e_core.records import Compared, Entity
from s3e_core.review.columns import measure_table
from s3e_core.store import files
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES

_COLUMNS = [
    *("row", "entity", "type", "side", "status", "is_name", "share", "tokens", "recalled"),
    *("spellings", "others"),  # JSON: what the draws that lack it have in its place, with shares
    *("rivals", "instead"),  # the same two, in words
]
_LISTED = 4
_STEADY = 0.9
_RAREST = 0.05  # share of the draws; a rarer other name is likely the tagger's slip
_ALIKE = 0.5  # by characters; enough to tell which of several names one stands in for


@dataclass(frozen=True, slots=True)
class Marked:
    """A text's entities, each "recalled", "missed", "added" or, with nothing to compare,
    "found".
    """

    text: str
    entities: list[tuple[Entity, str]]


def _tagged(compared: Compared) -> list[list[Entity]]:
    return list(map(naming.without_markup, compared.texts, compared.entities or []))


def _source_of(compared: Compared | None, source: str) -> tuple[str, list[Entity] | None]:
    """The source with no markup, and its entities if they were found in that very text."""
    plain = strip_markup(source).strip()
    if compared is None or compared.source_entities is None:
        return plain, None
    # An older run doesn't say whether its tagger was shown the markup.
    seen = compared.source or (plain if plain == source.strip() else None)
    return plain, compared.source_entities if seen == plain else None


def marked_sides(compared: Compared, distribution: Distribution) -> dict[str, Marked]:
    """The hypothesis and reference, where known. An entity is recalled if all its tokens are."""
    tagged = _tagged(compared)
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
    given = run.texts["source"][row]
    source, tagged = _source_of(run.compared(row), given)
    spans = list(tagged or [])
    if tagged is None:
        for marked in reversed(sides.values()):
            for entity, _ in marked.entities:
                name = naming.name_of(marked.text, entity)
                start = _find(source, name)
                if start >= 0 and not any(
                    s.start < start + len(name) and start < s.end for s in spans
                ):
                    spans.append(entity._replace(start=start, end=start + len(name)))
    status = {
        naming.name_of(marked.text, entity): state
        for marked in sides.values()
        for entity, state in marked.entities
        if state != "added"
    }
    placed, end = [], 0
    for entity in sorted(spans):  # from the text without markup, back to the user's own
        name = source[entity.start : entity.end]
        if (start := _find(given[end:], name)) >= 0:
            start, end = end + start, end + start + len(name)
            placed.append((entity._replace(start=start, end=end), status.get(name, "found")))
    return Marked(given, placed)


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


def _rows(compared: Compared, row: int, source: str, language: str) -> Iterator[tuple[object, ...]]:
    distribution = Distribution.of(compared, compared.output(row))
    sides = marked_sides(compared, distribution)
    found = entity_tokens([e for e, _ in sides.get("hypothesis", Marked("", [])).entities])
    source, in_source = _source_of(compared, source)
    total = distribution.counts.sum()
    texts = [
        (strip_markup(text), int(count), [naming.name_of(text, e) for e in entities])
        for text, count, entities in zip(
            distribution.texts, distribution.counts, _tagged(compared), strict=False
        )
    ]
    for side, marked in sides.items():
        alignment = compared.alignment(marked.text) if compared.source == source else None
        beside = [naming.name_of(marked.text, entity) for entity, _ in marked.entities]
        for name, (entity, status) in zip(beside, marked.entities, strict=True):
            having = sum(count for text, count, _ in texts if _find(text, name) >= 0)
            spellings, others = {}, {}
            for other, count in _stand_ins(name, beside, texts).items():
                # Two names in one text are two things.
                met = any({name, other} <= set(names) for _, _, names in texts)
                if not met and naming.is_spelling(name, other, language):
                    spellings[other] = count / total
                elif count >= _RAREST * total and naming.has_capital(other):
                    others[other] = count / total
            tokens, cells = set(entity.tokens), (json.dumps(spellings), json.dumps(others))
            yield (
                *(row, name, entity.label, side, status),
                naming.is_name(marked.text, entity, source, in_source, alignment),
                *(having / total if total else None, len(tokens), len(tokens & found)),
                *cells,
                *(_listed([cell]) for cell in cells),
            )


def _stand_ins(
    name: str, beside: list[str], texts: list[tuple[str, int, list[str]]]
) -> Counter[str]:
    """What each draw that lacks the name has for it. The names `beside` it claim their own."""
    found: Counter[str] = Counter()
    for text, count, names in texts:
        if not count or _find(text, name) >= 0:
            continue
        lacking = [own for own in dict.fromkeys(beside) if _find(text, own) < 0]
        new = [n for n in dict.fromkeys(names) if all(_find(n, own) < 0 for own in beside)]
        # The likest pairs go first. With several left that are unalike, none is known to be which.
        while name in lacking and new:
            alike, own, other = max((naming.likeness(a, b), a, b) for a in lacking for b in new)
            if alike < _ALIKE and len(lacking) + len(new) > 2:
                break
            if own == name:
                found[other] += count
            lacking.remove(own)
            new.remove(other)
    return found


def corpus_entities(run: Run) -> pd.DataFrame:
    """One row for each entity of each hypothesis and reference."""
    with suppress(*files.DAMAGE):
        stored = files.read_table(run.path / ENTITIES)
        if stored.column_names == _COLUMNS:
            return stored.to_pandas()
    sources, language = run.texts["source"].tolist(), run.pair.target
    rows = [
        found
        for row, compared in run.each_compared()
        for found in _rows(compared, row, sources[row], language)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS).astype({"share": float, "is_name": bool})


def _listed(cells: Iterable[str]) -> str:
    """Each stand-in's mean share over the segments, as the name's own share is."""
    segments = [json.loads(cell) for cell in cells]
    shares: Counter[str] = sum(map(Counter, segments), Counter())
    commonest = sorted(shares, key=lambda name: (-shares[name], name))
    listed = [f"{name} ({shares[name] / len(segments):.0%})" for name in commonest[:_LISTED]]
    return ", ".join(listed + ["…"] * (len(shares) > _LISTED))


def least_stable(entities: pd.DataFrame, names_only: bool = True) -> pd.DataFrame:
    """Each name once, with the mean share of draws that contain it, lowest first.

    Names that no draw contains come last: the model is not unsure of those, it just lacks them.
    """
    kept = entities[entities["is_name"]] if names_only else entities
    table = (
        kept.drop_duplicates(["row", "entity"])
        .groupby("entity")
        .agg(
            type=("type", "first"),
            share=("share", "mean"),
            segments=("row", "size"),
            rivals=("spellings", _listed),
            instead=("others", _listed),
        )
    )
    table = table.sort_values("segments", ascending=False, kind="stable")
    return table.sort_values(
        "share", key=lambda share: share.replace(0, 2), kind="stable"
    ).reset_index()


def describe(names: pd.DataFrame) -> str:
    """The page's answer, from `least_stable`."""
    if names.empty:
        return "None of the words that the tagger marked seems to be a name."
    shares = names["share"].dropna()
    if shares.empty:
        return "There are no draws to look for these names in."
    unstable, absent = (
        names[names["share"].between(0, _STEADY, "neither")],
        int((shares == 0).sum()),
    )
    said = f"Names that fewer than {_STEADY:.0%} of the draws agree on: "
    said += f"{len(unstable):,} of {len(shares):,}."
    if len(unstable):
        first = unstable.iloc[0]
        said += f" The least stable is ‘{first['entity']}’, in {first['share']:.0%} of the draws."
    return said + (f" Names that no draw has: {absent:,} more." if absent else "")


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
