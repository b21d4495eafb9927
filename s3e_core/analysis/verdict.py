"""Each measure's correlation with quality, tested against the best baseline and put in words.

One comparison is planned before any score is seen, and so needs no correction. The rest share one.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.analysis import correlation as corr
from s3e_core.analysis.correlation import auroc, rejection_ratio
from s3e_core.analysis.significance import LEVEL, holm, say_p
from s3e_core.analysis.tuning import MIN_FOR_FOLDS
from s3e_core.errors import InputError, counted
from s3e_core.measures.catalog import label, measure
from s3e_core.records.draws import Array

SAME_DATA = "same data"
_NEARLY_ALL = 0.9  # of the segments. A measure with fewer would take too many from the others.
# Only an interval that rules these out lets the verdict say "no better", or "no measure predicts".
_SMALL_LEAD, _SMALL_CORRELATION = 0.05, 0.2
_POWER = (1.96 + 0.84) / 1.96  # how many half-widths a true gap must span, to show 4 times in 5
_BACKWARDS = (
    "The more doubtful a segment, the better its score here. Check whether lower is better in this "
    "column."
)


class Candidate(NamedTuple):
    """A measure, at one α, that is set against quality."""

    measure: str
    values: Array  # higher is more doubtful
    alpha: float | None = None
    tuned: str | None = None  # on what data


def on_same_rows(
    candidates: list[Candidate], quality: Array, statistic: str
) -> tuple[list[Candidate], list[str]]:
    """Those that vary and cover nearly every segment, blank wherever one of them is; and notes."""
    counts = [corr.usable(candidate.values, quality, "spearman").sum() for candidate in candidates]
    # The verdict needs its baselines, so they and infinite values may cost up to half the segments.
    plain = [n for e, n in zip(candidates, counts, strict=True) if measure(e.measure).is_baseline]
    most = max([n for n in plain if 2 * n >= max(counts)] or counts, default=0)
    kept, notes, common = [], [], np.full(len(quality), True)
    for candidate, count in zip(candidates, counts, strict=True):
        own = corr.usable(candidate.values, quality, statistic)
        if (
            own.sum() < corr.MIN_SEGMENTS
            or (candidate.values[own] == candidate.values[own][0]).all()
        ):
            notes.append(
                f"{label(candidate.measure)} is constant or mostly blank here, and is left out."
            )
        elif count < _NEARLY_ALL * most or 2 * own.sum() < most:
            notes.append(
                f"{label(candidate.measure)} covers only {own.sum():,} of {most:,} segments, and "
                "is left out."
                + " You can test all the measures on its segments instead."
                * bool(count < most)
            )
        else:
            kept.append(candidate)
            common &= own
    if kept and common.sum() < max(counts):
        notes.append(f"All are tested on the {common.sum():,} segments that every measure covers.")
    return [e._replace(values=np.where(common, e.values, np.nan)) for e in kept], notes


def tested(
    candidates: list[Candidate],
    quality: Array,
    groups: Array,
    statistic: str,
    plan: Sequence[str] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each candidate that varies, and notes.

    The planned row is the tuned one of the first measure in `plan` that has one.
    """
    rows, columns, notes = [], [], []
    for name, values, alpha, how in candidates:
        scores = {s: corr.correlation(values, quality, s) for s in (*corr.STATISTICS, "kendall")}
        if np.isnan(scores["spearman"]):
            notes.append(f"{label(name)} is constant on those segments, and is left out.")
            continue
        z = corr.fisher_z(values, quality, groups, statistic)
        rejecting = {"prr": rejection_ratio(values, quality), "auroc": auroc(values, quality)}
        usable = corr.usable(values, quality, "spearman")
        rows.append(
            {"measure": name, "alpha": alpha, **scores, "n": int(usable.sum())}
            | {"n_infinite": int(np.isinf(values[usable]).sum()), "tuned": how}
            | dict(zip(("low", "high"), np.tanh(z.interval), strict=True))
            | {"p_chance": z.p, **rejecting}
        )
        columns.append(values)
    if not rows:
        raise InputError("No measure varies over the labelled segments. Score more of them first.")
    table = pd.DataFrame(rows).astype({"alpha": float})
    if infinite := table["n_infinite"].max():
        notes.append(
            f"Up to {counted(infinite, 'segment', 'have')} an infinite value, which Pearson leaves "
            "out."
        )
    is_tuned = table["tuned"].notna() & table[statistic].notna()
    first = next((name for name in plan if name in set(table["measure"][is_tuned])), None)
    table["planned"] = is_tuned & (table["measure"] == first)
    chance = table.pop("p_chance")
    # A low one is read both ways: as predicting, and as running backwards.
    chance[~table["planned"]] = _corrected(chance[~table["planned"]], bool(first), tails=2)
    table = _against_baseline(table, columns, quality, groups, statistic)
    return table.assign(p_chance=chance), notes


def _against_baseline(
    table: pd.DataFrame, columns: list[Array], quality: Array, groups: Array, statistic: str
) -> pd.DataFrame:
    table = table.assign(baseline=None, gain=np.nan, gain_low=np.nan, gain_high=np.nan, p=np.nan)
    baselines = table[_is_baseline(table)][statistic].dropna()
    if baselines.empty:
        return table
    best = baselines.idxmax()
    others = table.index.drop(best)
    gains = (corr.gain(columns[at], columns[best], quality, groups, statistic) for at in others)
    found = np.reshape([(gain.value, *gain.interval, gain.p) for gain in gains], (-1, 4))
    table.loc[others, ["gain", "gain_low", "gain_high", "p"]] = found
    # The verdict picks the best of the other rows that could win, so they are one family.
    family = _contenders(table) & ~table["planned"]
    table.loc[family, "p"] = _corrected(table.loc[family, "p"], table["planned"].any(), tails=1)
    return table.assign(baseline=table["measure"][best])


def _corrected(p: pd.Series, has_plan: bool, tails: int) -> Array:
    """Holm's p for the rows that were not planned. A claim can come of `tails` of a test's two.

    By chance alone the planned row makes its claim in half of LEVEL. These get a quarter of it,
    which leaves a margin, as the intervals are approximate.
    """
    return np.minimum(holm(p.to_numpy()) * (2 * tails if has_plan else 1), 1)


def _contenders(table: pd.DataFrame) -> pd.Series:
    return table["tuned"].notna() | (table["alpha"].isna() & ~_is_baseline(table))


def _is_baseline(table: pd.DataFrame) -> pd.Series:
    return table["measure"].map(lambda name: measure(name).is_baseline)


def _predicts(table: pd.DataFrame) -> pd.Series:
    return (table["low"] > 0) & (table["p_chance"] < LEVEL)


def wins(table: pd.DataFrame) -> pd.Series:
    return _contenders(table) & _predicts(table) & (table["gain"] > 0) & (table["p"] < LEVEL)


def best_scaled(table: pd.DataFrame, statistic: str) -> pd.Series | None:
    """The best row with a tuned α: one that beats the baseline, and else the planned one."""
    scaled = table.assign(wins=wins(table))[table["tuned"].notna() & table["alpha"].notna()]
    ranked = scaled.sort_values(["wins", "planned", statistic], ascending=False)
    return ranked.iloc[0] if len(ranked) else None


def is_backwards(table: pd.DataFrame) -> bool:
    """Tuning can learn a wrong direction, so only the untuned rows can tell of one."""
    untuned = table[table["tuned"].isna()]
    inverse = (untuned["high"] < 0) & (untuned["p_chance"] < LEVEL)
    return bool(inverse.any() and not _predicts(untuned).any())


def against_saving(table: pd.DataFrame, statistic: str, with_blend: bool = True) -> str | None:
    """Why an α, or a blend with it, must not be saved on this evidence, if so."""
    blend = table[table["measure"] == "blend"] if with_blend else table[:0]
    if is_backwards(table):
        return _BACKWARDS
    if not _predicts(table[table["tuned"] != SAME_DATA]).any():
        return (
            "No measure predicts the scores better than chance, so tuning would only fit noise. "
            "More scored segments may show a pattern."
        )
    if (blend["high"] < 0).any():
        return (
            "The blend puts the best segments first. Check whether lower is better in the column "
            "that it was tuned on."
        )
    if (blend["low"] <= 0).any():
        return "The blend's correlation could be chance, so Review might rank by noise."
    return None


def verdict(table: pd.DataFrame, statistic: str) -> list[str]:
    """The answer to the planned comparison, if there is one, and then what else there is to say."""
    if is_backwards(table):
        return [_BACKWARDS]
    ranked = table.assign(
        score=table[statistic], wins=wins(table), predicts=_predicts(table)
    ).sort_values(["planned", "wins", "score"], ascending=False)
    first, contenders = ranked.iloc[0], ranked[_contenders(ranked)]
    if not ranked["predicts"].any():
        return _nothing_predicts(ranked)
    if ranked["baseline"].isna().all():
        best = (contenders if len(contenders) else ranked).nlargest(1, "score").iloc[0]
        sentences = [f"{_named(best)} does best. For lack of probabilities, there is no baseline."]
        if first["planned"] and first.name != best.name:
            sentences.append(f"The paper's choice, {_named(first)}, is behind it.")
    else:
        baseline = ranked[ranked["measure"] == ranked["baseline"]].iloc[0]
        sentences = _planned(first, baseline) if first["planned"] else []
        sentences += _others(contenders, baseline)
    if (table["tuned"] == SAME_DATA).any():
        sentences.append("Tuned and reported on the same data, so a tuned lead may not hold up.")
    return sentences


def _named(row: pd.Series) -> str:
    alpha = "" if np.isnan(row["alpha"]) else f" at α = {row['alpha']:g}"
    return f"{label(row['measure'])}{alpha} ({_signed(row['score'], 3)})"


def _signed(number: float, digits: int = 2) -> str:
    return f"{number:.{digits}f}".replace("-", "−")


def _plain(baseline: pd.Series, more: str = "") -> str:
    kind = "surprisal" if "surprisal" in baseline["measure"] else "entropy"
    name = label(baseline["measure"]).lower()
    return f"plain {kind} ({name}, {_signed(baseline['score'], 3)}{more})"


def _use(row: pd.Series, baseline: pd.Series) -> str:
    tested_at = f"; {say_p(row['p'])}"
    return f"Use {_named(row)}: it beats {_plain(baseline, tested_at)}."


def _enough(segments: int, value: float, low: float, high: float, small: float) -> str:
    """How many segments would set the value apart from 0, or else from a `small` one."""
    needed = segments * (_POWER * (high - low) / 2 / max(value, small - value)) ** 2
    rounded = round(needed, 1 - math.floor(math.log10(needed)))
    return (
        f"At this rate it would take about {rounded:,.0f} segments, where there are {segments:,}."
    )


def _nothing_predicts(ranked: pd.DataFrame) -> list[str]:
    """Of the first row that still could. One with no interval could."""
    undecided = ranked[ranked["score"].notna() & ~(ranked["high"] <= _SMALL_CORRELATION)]
    if undecided.empty:
        return ["No measure predicts quality on this data: every correlation could be chance."]
    row = undecided.iloc[0]
    said = f"Too few segments to tell whether any measure predicts quality, even {_named(row)}."
    low, high = row["low"], row["high"]
    if not -1 < low <= 0 < high < 1:  # a few sources can give an interval with no ends
        return [said]
    return [
        said,
        f"Its correlation could be anything from {_signed(low)} to {_signed(high)}.",
        _enough(row["n"], *np.arctanh([row["score"], low, high, _SMALL_CORRELATION])),
    ]


def _planned(row: pd.Series, baseline: pd.Series) -> list[str]:
    if row["wins"]:
        return [_use(row, baseline)]
    ours, plain = _named(row), _plain(baseline)
    low, high = row["gain_low"], row["gain_high"]
    if high < 0:
        return [f"{ours} is worse than {plain} on this data ({say_p(row['p'])})."]
    if low > 0:
        return [f"{ours} is ahead of {plain}, but its own correlation could be chance."]
    too_few = f"Too few segments to tell whether {ours} beats {plain}."
    if row["n"] < MIN_FOR_FOLDS or np.isnan(high):  # a handful can give an interval of no width
        return [too_few]
    if high <= _SMALL_LEAD:
        return [f"{ours} is no better than {plain} on this data: any lead is below {_SMALL_LEAD}."]
    predicts = f"It does predict the scores ({say_p(row['p_chance'])}), but its"
    return [
        too_few,
        f"{predicts if row['predicts'] else 'Its'} gain of {_signed(row['gain'])} could be "
        f"anything from {_signed(low)} to {_signed(high)}.",
        _enough(row["n"], row["gain"], low, high, _SMALL_LEAD),
    ]


def _others(contenders: pd.DataFrame, baseline: pd.Series) -> list[str]:
    """The best of the rows that were not planned, if it is worth a word. Winners stand first."""
    planned, others = (contenders[contenders["planned"] == each] for each in (True, False))
    for _, best in others.head(1).iterrows():
        is_highest = best["score"] > max([baseline["score"], *planned["score"]])
        if best["wins"] and not planned["wins"].any():
            return [_use(best, baseline)]
        if best["wins"] and is_highest:
            return [f"{_named(best)} beats it too, and is higher still ({say_p(best['p'])})."]
        if is_highest:
            return [f"Among all the measures {_named(best)} leads, but that could be chance."]
    return [] if len(planned) else [f"Nothing here clearly beats {_plain(baseline)}."]
