"""Named entities: which a translation keeps, and how steady each is across the draws."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from operator import or_

import numpy as np
import pandas as pd

from s3e_core.analysis import naming
from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.correlation import correlation
from s3e_core.analysis.naming import RAREST, UNSPELT, named_texts, stand_ins_of
from s3e_core.measures.segment import Distribution, entity_tokens
from s3e_core.records.draws import Array, Compared, Entity
from s3e_core.store import files
from s3e_core.store.run import Run
from s3e_core.store.writer import ENTITIES
from s3e_core.text.markup import strip_markup
from s3e_core.text.words import incomplete_spans

_COLUMNS = [
    *("row", "entity", "type", "side", "status", "is_name", "share", "tokens", "recalled"),
    *("spellings", "others"),  # JSON: what the draws that lack it have in its place, with shares
    "stand_ins",  # both, in words
]
_SIDES = {"hypothesis": "translation", "reference": "reference"}
_LISTED = 4
_STEADY = 0.9


@dataclass(frozen=True, slots=True)
class Marked:
    """A text's entities, each "recalled", "missed", "added" or, with nothing to compare,
    "found".
    """

    text: str
    entities: list[tuple[Entity, str]]

    @property
    def is_compared(self) -> bool:
        return any(status != "found" for _, status in self.entities)


def _tagged(compared: Compared) -> list[list[Entity]]:
    found = map(naming.without_markup, compared.texts, compared.entities or [])
    return list(map(_spelt_out, compared.texts, found))


def _spelt_out(text: str, entities: list[Entity]) -> list[Entity]:
    """A name with a missing character may be the very name that it seems to rival."""
    gaps = incomplete_spans(text)
    return [e for e in entities if not any(a < e.end and e.start < b for a, b in gaps)]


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
                start = naming.find(source, name)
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
        if (start := naming.find(given[end:], name)) >= 0:
            start, end = end + start, end + start + len(name)
            placed.append((entity._replace(start=start, end=end), status.get(name, "found")))
    return Marked(given, placed)


def marked_texts(run: Run, row: int) -> dict[str, Marked]:
    """A segment's source, translation and reference, by label. Empty if it has no entities."""
    compared = run.compared(row)
    if not (compared and compared.entities):
        return {}
    sides = marked_sides(compared, Distribution.of(compared, compared.output(row)))
    labelled = {_SIDES[side].capitalize(): marked for side, marked in sides.items()}
    return {"Source": marked_source(run, row, sides)} | labelled


def _rows(compared: Compared, row: int, source: str, language: str) -> Iterator[tuple[object, ...]]:
    distribution = Distribution.of(compared, compared.output(row))
    sides = marked_sides(compared, distribution)
    found = entity_tokens([e for e, _ in sides.get("hypothesis", Marked("", [])).entities])
    source, in_source = _source_of(compared, source)
    total = distribution.counts.sum()
    own = [naming.name_of(m.text, entity) for m in sides.values() for entity, _ in m.entities]
    texts = named_texts(distribution, _tagged(compared), own, language)
    for side, marked in sides.items():
        alignment = compared.alignment(marked.text) if compared.source == source else None
        beside = [naming.name_of(marked.text, entity) for entity, _ in marked.entities]
        stand_ins = stand_ins_of(strip_markup(marked.text), beside, texts)
        for name, (entity, status) in zip(beside, marked.entities, strict=True):
            having = sum(count for text, count, _ in texts if naming.find(text, name) >= 0)
            spellings, others = {}, {}
            for other, count in stand_ins[name].items():
                # Two names in one text are two things.
                met = any({name, other} <= set(names) for _, _, names in texts)
                if not met and naming.is_spelling(name, other, language):
                    spellings[other] = count / total
                elif count >= RAREST * total and (other == UNSPELT or naming.has_capital(other)):
                    others[other] = count / total
            tokens, cells = set(entity.tokens), (json.dumps(spellings), json.dumps(others))
            yield (
                *(row, name, entity.label, side, status),
                naming.is_name(marked.text, entity, source, in_source, alignment),
                *(having / total if total else None, len(tokens), len(tokens & found)),
                *cells,
                _listed([spellings | others]),
            )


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


def _listed(segments: Collection[dict[str, float]]) -> str:
    """Each stand-in's mean share over the segments, as the name's own share is."""
    shares: dict[str, float] = defaultdict(float)
    for name, share in chain.from_iterable(own.items() for own in segments):
        shares[name] += share
    commonest = sorted(shares, key=lambda name: (-shares[name], name))
    listed = [f"{name} ({shares[name] / len(segments):.0%})" for name in commonest[:_LISTED]]
    return ", ".join(listed + ["…"] * (len(shares) > _LISTED))


def least_stable(entities: pd.DataFrame, names_only: bool = True) -> pd.DataFrame:
    """Each name once, with the mean share of draws that contain it, lowest first.

    Names that no draw contains come last: the model is not unsure of those, it just lacks them.
    """
    kept = entities[entities["is_name"]] if names_only else entities
    kept = kept.drop_duplicates(["row", "entity"])
    spellings, others = (
        json.loads(f"[{','.join(kept[c].tolist())}]") for c in ("spellings", "others")
    )
    both = list(map(or_, spellings, others))
    others = [{name: own[name] for name in own if name != UNSPELT} for own in others]
    table = (
        kept.assign(spellings=spellings, others=others, both=both)
        .groupby("entity")
        .agg(
            type=("type", "first"),
            share=("share", "mean"),
            segments=("row", "size"),
            rivals=("spellings", _listed),
            instead=("others", _listed),
            stand_ins=("both", _listed),
        )
    )
    table = table.sort_values("segments", ascending=False, kind="stable")
    return table.sort_values(
        "share", key=lambda share: share.replace(0, 2), kind="stable"
    ).reset_index()


def in_segment(entities: pd.DataFrame, row: int, names_only: bool = True) -> pd.DataFrame:
    own = entities[(entities["row"] == row) & (entities["is_name"] | (not names_only))]
    return own.assign(side=own["side"].map(_SIDES))


def for_reading(table: pd.DataFrame) -> pd.DataFrame:
    """A table of entities with its shares in whole percent, and its types in words."""
    return table.assign(
        share=(100 * table["share"]).round(), type=table["type"].map(naming.kind_of)
    )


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
        said += f" Others have {first['stand_ins'].rstrip(', …')}." * bool(first["stand_ins"])
    return said + (f" Names that no draw has: {absent:,} more." if absent else "")


def rows_with(entities: pd.DataFrame, name: str) -> list[int]:
    return sorted(set(entities["row"][entities["entity"] == name].tolist()))


def s3e_and_recall(run: Run, alpha: float) -> tuple[Array, Array]:
    return measure_table(run, alpha)["s3e_entities"].to_numpy(), run.scores.column("entity_recall")


def describe_recall(run: Run, alpha: float) -> str:
    s3e, recall = s3e_and_recall(run, alpha)
    rho = correlation(s3e, recall)
    found = "" if np.isnan(rho) else f"At α = {alpha:g}, Spearman's ρ is {rho:.2f} (sign turned). "
    return (
        f"{found}{np.isnan(recall).sum():,} of {len(run):,} segments have no entity in the "
        "reference, and stay out."
    )


def recall_by_type(entities: pd.DataFrame) -> pd.DataFrame:
    """The share of the references' entity tokens that the hypotheses have, for each type."""
    wanted = entities[(entities["side"] == "reference") & (entities["status"] != "found")]
    sums = wanted.groupby(wanted["type"].map(naming.kind_of))[["tokens", "recalled"]].sum()
    return sums.assign(recall=sums["recalled"] / sums["tokens"]).reset_index()
