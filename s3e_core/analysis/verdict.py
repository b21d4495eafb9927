"""Each measure's correlation with quality, tested against the best baseline and put in words."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from s3e_core.analysis import correlation as corr
from s3e_core.analysis.correlation import auroc, rejection_ratio
from s3e_core.analysis.significance import LEVEL, holm, say_p
from s3e_core.errors import InputError, counted
from s3e_core.measures.catalog import label, measure
from s3e_core.records.draws import Array

SAME_DATA = "same data"
_NEARLY_ALL = 0.9  # of the segments. A measure with fewer would take too many from the others.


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
    candidates: list[Candidate], quality: Array, groups: Array, statistic: str
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each candidate that varies, and notes."""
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
    chance = holm(table.pop("p_chance").to_numpy())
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
    # The verdict picks the best of the rows that could beat the baseline, so they are one family.
    family = _contenders(table)
    table.loc[family, "p"] = holm(table.loc[family, "p"].to_numpy())
    return table.assign(baseline=table["measure"][best])


def _contenders(table: pd.DataFrame) -> pd.Series:
    return table["tuned"].notna() | (table["alpha"].isna() & ~_is_baseline(table))


def _is_baseline(table: pd.DataFrame) -> pd.Series:
    return table["measure"].map(lambda name: measure(name).is_baseline)


def _predicts(table: pd.DataFrame) -> pd.Series:
    return (table["low"] > 0) & (table["p_chance"] < LEVEL)


def _wins(table: pd.DataFrame) -> pd.Series:
    return _contenders(table) & _predicts(table) & (table["gain"] > 0) & (table["p"] < LEVEL)


def best_scaled(table: pd.DataFrame, statistic: str) -> pd.Series | None:
    """The best row with a tuned α. One that beats the baseline goes before one that doesn't."""
    scaled = table.assign(wins=_wins(table))[table["tuned"].notna() & table["alpha"].notna()]
    return scaled.sort_values(["wins", statistic], ascending=False).iloc[0] if len(scaled) else None


def is_backwards(table: pd.DataFrame) -> bool:
    """Tuning can learn a wrong direction, so only the untuned rows can tell of one."""
    untuned = table[table["tuned"].isna()]
    inverse = (untuned["high"] < 0) & (untuned["p_chance"] < LEVEL)
    return bool(inverse.any() and not _predicts(untuned).any())


def against_saving(table: pd.DataFrame, statistic: str, with_blend: bool = True) -> str | None:
    """Why an α, or a blend with it, must not be saved on this evidence, if so."""
    blend = table[table["measure"] == "blend"] if with_blend else table[:0]
    if is_backwards(table):
        return verdict(table, statistic)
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


def verdict(table: pd.DataFrame, statistic: str) -> str:
    def said(row: Any) -> str:
        alpha = "" if np.isnan(row["alpha"]) else f" at α = {row['alpha']:g}"
        return f"{label(row['measure'])}{alpha} ({row[statistic]:.3f})"

    if is_backwards(table):
        return (
            "The more doubtful a segment, the better its score here. Check whether lower is "
            "better in this column."
        )
    if not _predicts(table).any():
        return "No measure predicts quality on this data: every correlation could be chance."
    ranked = table.sort_values(statistic, ascending=False)
    scaled, winners = best_scaled(table, statistic), ranked[_wins(ranked)]
    if ranked["baseline"].isna().all():
        best = next(ranked[_contenders(ranked)].iterrows(), (0, ranked.iloc[0]))[1]
        sentences = [f"{said(best)} does best. For lack of probabilities, there is no baseline."]
        if scaled is not None and scaled.name != best.name:
            sentences.append(f"Of S3E and SSS, the best once tuned is {said(scaled)}.")
    else:
        baseline = ranked[ranked["measure"] == ranked["baseline"]].iloc[0]
        kind = "surprisal" if "surprisal" in baseline["measure"] else "entropy"
        plain = f"{label(baseline['measure']).lower()}, {baseline[statistic]:.3f}"
        sentences = [
            f"Use {said(best)}: it beats plain {kind} ({plain}; {say_p(best['p'])})."
            for _, best in winners.head(1).iterrows()
        ]
        if scaled is not None and not scaled["wins"]:
            lead = f" Its lead could be chance ({say_p(scaled['p'])})."
            sentences.append(
                f"S3E and SSS are no better than plain {kind} on this data: the best once tuned "
                f"is {said(scaled)}, against {plain}."
                + (lead if scaled["gain"] > 0 and scaled["p"] >= LEVEL else "")
            )
        elif scaled is not None and scaled.name != winners.index[0]:
            sentences.append(f"So does {said(scaled)}.")
        if not sentences:
            sentences = [f"Nothing here clearly beats plain {kind} ({plain})."]
        leader = ranked[_contenders(ranked) | (ranked.index == baseline.name)].iloc[0]
        if leader.name not in (baseline.name, *winners.index[:1], getattr(scaled, "name", None)):
            doubted = f", but that could be chance ({say_p(leader['p'])})"
            sentence = f"{said(leader)} leads{doubted * bool(leader['p'] >= LEVEL)}."
            sentences.insert(len(sentences) if len(winners) or scaled is None else 0, sentence)
    if (table["tuned"] == SAME_DATA).any():
        sentences.append("Tuned and reported on the same data, so a tuned lead may not hold up.")
    return " ".join(sentences)
