"""Named entities: which a translation keeps, and how steady each is across the draws."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from operator import or_
from typing import NamedTuple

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
from s3e_core.words import MISSING, in_place_of, incomplete_spans, word_spans

_COLUMNS = [
    *("row", "entity", "type", "side", "status", "is_name", "share", "tokens", "recalled"),
    *("spellings", "others"),  # JSON: what the draws that lack it have in its place, with shares
    "stand_ins",  # both, in words
]
_UNSPELT = "a word that the model can't spell"  # which may be the name itself, so it is no rival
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


class _Text(NamedTuple):
    text: str  # with no markup
    draws: int
    names: list[str]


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
        if not any(c.isdigit() or c.lower() != c.upper() or c == MISSING for c in edges):
            break
        start = text.find(name, start + 1)
    return start


def _rows(compared: Compared, row: int, source: str, language: str) -> Iterator[tuple[object, ...]]:
    distribution = Distribution.of(compared, compared.output(row))
    sides = marked_sides(compared, distribution)
    found = entity_tokens([e for e, _ in sides.get("hypothesis", Marked("", [])).entities])
    source, in_source = _source_of(compared, source)
    total = distribution.counts.sum()
    own = [naming.name_of(m.text, entity) for m in sides.values() for entity, _ in m.entities]
    texts = _named_texts(compared, distribution, own, language)
    for side, marked in sides.items():
        alignment = compared.alignment(marked.text) if compared.source == source else None
        beside = [naming.name_of(marked.text, entity) for entity, _ in marked.entities]
        stand_ins = _stand_ins(strip_markup(marked.text), beside, texts)
        for name, (entity, status) in zip(beside, marked.entities, strict=True):
            having = sum(count for text, count, _ in texts if _find(text, name) >= 0)
            spellings, others = {}, {}
            for other, count in stand_ins[name].items():
                # Two names in one text are two things.
                met = any({name, other} <= set(names) for _, _, names in texts)
                if not met and naming.is_spelling(name, other, language):
                    spellings[other] = count / total
                elif count >= _RAREST * total and (other == _UNSPELT or naming.has_capital(other)):
                    others[other] = count / total
            tokens, cells = set(entity.tokens), (json.dumps(spellings), json.dumps(others))
            yield (
                *(row, name, entity.label, side, status),
                naming.is_name(marked.text, entity, source, in_source, alignment),
                *(having / total if total else None, len(tokens), len(tokens & found)),
                *cells,
                _listed([spellings | others]),
            )


def _named_texts(
    compared: Compared, distribution: Distribution, own: list[str], language: str
) -> list[_Text]:
    """A tagger misses a name in many of the texts that have it, so each is sought in them all.

    One that it seldom marks is likely its slip, unless it is a spelling of one of `own`.
    """
    texts = [
        _Text(strip_markup(text), int(count), [naming.name_of(text, e) for e in entities])
        for text, count, entities in zip(
            distribution.texts, distribution.counts, _tagged(compared), strict=False
        )
    ]
    marked: Counter[str] = Counter()
    for text in texts:
        marked.update(dict.fromkeys(text.names, text.draws))
    least = _RAREST * distribution.counts.sum()
    for name, count in marked.most_common():
        if count >= least or any(naming.is_spelling(name, other, language) for other in own):
            for plain, _, names in texts:
                if _find(plain, name) >= 0 and not any(name in n or n in name for n in names):
                    names.append(name)
    return texts


def _stand_ins(text: str, names: list[str], texts: list[_Text]) -> dict[str, Counter[str]]:
    """For each of a text's names, what the draws that lack it have for it."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    unsettled = []
    for draw in (draw for draw in texts if draw.draws):
        lacking = [name for name in dict.fromkeys(names) if _find(draw.text, name) < 0]
        new = [
            other
            for other in dict.fromkeys(draw.names)
            if all(_find(other, name) < 0 for name in names)
            and (_find(text, other) < 0 or any(other in name for name in lacking))
        ]
        while lacking and new and (pair := _next_pair(text, draw.text, lacking, new)):
            found[pair[0]][pair[1]] += draw.draws
            lacking.remove(pair[0])
            new.remove(pair[1])
        unsettled += [(name, new, draw) for name in lacking]
    for name, new, draw in unsettled:  # the other draws have shown which stands for which
        unclaimed = "\n".join(new)
        if known := [n for n, _ in found[name].most_common() if _find(unclaimed, n) >= 0]:
            found[name][known[0]] += draw.draws
        elif MISSING in draw.text and MISSING in _stretches(text, draw.text)(name):
            found[name][_UNSPELT] += draw.draws
    return found


def _next_pair(text: str, draw: str, lacking: list[str], new: list[str]) -> tuple[str, str] | None:
    """A name and its stand-in: the likest by letters, or else the only two in the same place."""
    alike, name, other = max((naming.likeness(a, b), a, b) for a in lacking for b in new)
    if alike >= _ALIKE or len(lacking) == len(new) == 1:
        return name, other
    in_place = _stretches(text, draw)
    pairs = [(a, b) for a in lacking for b in new if b in in_place(a)]
    uses = Counter(name for pair in pairs for name in pair)
    return next((pair for pair in pairs if uses[pair[0]] == uses[pair[1]] == 1), None)


def _stretches(text: str, draw: str) -> Callable[[str], str]:
    """What the draw has where a name of the text stands."""
    starts = (start for start, _ in word_spans(text))
    stretches = dict(zip(starts, in_place_of(text, draw), strict=True))
    return lambda name: stretches.get(_find(text, name), "")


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
    others = [{name: own[name] for name in own if name != _UNSPELT} for own in others]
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
    sums = wanted.groupby(wanted["type"].map(naming.kind_of))[["tokens", "recalled"]].sum()
    return sums.assign(recall=sums["recalled"] / sums["tokens"]).reset_index()
