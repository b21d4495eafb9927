"""Which of a run's systems translates best, and where. Only the sources that all share count."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from s3e_core.analysis import significance, verdict
from s3e_core.analysis.comparison import system_of
from s3e_core.analysis.significance import LEVEL, holm, say_p
from s3e_core.analysis.targets import has_direction
from s3e_core.config.settings import require_choice
from s3e_core.errors import InputError, counted
from s3e_core.records.draws import Array
from s3e_core.review.systems.yardsticks import (
    Strength,
    Yardstick,
    best_yardsticks,
    by_findings,
    find_yardstick,
)
from s3e_core.review.triage import doubt
from s3e_core.review.triage.workbench import Review
from s3e_core.store.memory import remembered
from s3e_core.store.quality import confirmed_columns
from s3e_core.store.run import Run

MAX_SYSTEMS = 100
# Findings per 100 segments. The translation that raters put first had the most, by under half this.
_FAR = 10


@dataclass(frozen=True, slots=True)
class Standings:
    """`table` has the best system first. In `pairs`, `first` is the better of the two."""

    yardstick: Yardstick
    table: pd.DataFrame
    pairs: pd.DataFrame
    rows: pd.DataFrame  # those of `shared_rows` that were compared
    notes: list[str]
    worst: str | None  # if that is the clear result
    question: str | None = None  # if the scores seem to run backwards. It is then the verdict.

    @property
    def title(self) -> str:
        better = "higher" if self.yardstick.sign > 0 else "lower"
        return f"{self.yardstick.label} ({better} is better)"

    @property
    def warnings(self) -> list[str]:
        return [said for said in (self.question, self.yardstick.warning) if said]

    @property
    def verdict(self) -> str:
        """It names a winner, or the worst, only on evidence that bears it."""
        if self.question:
            return self.question
        names, by = self.table["system"].tolist(), f"By {self.title}"
        if (self.pairs["lead"] == 0).all():
            return f"{by}, all systems are level. Choose another measure to tell them apart."
        if self.yardstick.evidence is Strength.QUALITY:
            worst = f" {self.worst} is clearly the worst." if self.worst and len(names) > 2 else ""
            return f"{by}, {self._lead()}.{worst}"
        if self.yardstick.evidence is Strength.NONE:
            return (
                f"{by}, {names[0]} comes first and {names[-1]} last. That names no winner: use it "
                "to find segments to read."
            )
        least, *_, most = means = self.table["mean"].tolist()
        if not self.worst:
            return (
                f"No system is clearly broken: they have {least:.1f} to {most:.1f} findings per "
                "100 segments. To name a winner takes people's scores or a strong judge's."
            )
        others = names[0] if len(names) == 2 else "the next"
        rest = " To choose among the others takes people's scores or a strong judge's."
        return (
            f"{self.worst} is clearly the worst, with {most:.1f} findings per 100 segments, where "
            f"{others} has {means[-2]:.1f}.{rest * (len(names) > 2)}"
        )

    def _lead(self) -> str:
        best = self.table["system"][0]
        rivals = self.pairs[self.pairs["first"] == best]
        close = rivals[rivals["p"] >= LEVEL]["second"].tolist()
        if not close:
            others = rivals["second"].iloc[0] if len(rivals) == 1 else "every other system"
            return f"{best} is clearly ahead of {others} ({say_p(rivals['p'].max())})"
        if len(close) == len(rivals):
            return f"{best} comes first, but it is not clearly ahead of any other system"
        return (
            f"{best} comes first. It is clearly ahead of {len(rivals) - len(close)} of the "
            f"other {len(rivals)}, but its lead on {', '.join(close)} could be chance"
        )


@remembered
def shared_rows(run: Run) -> pd.DataFrame:
    """The run's row for each source (down) and system (across). Repeats pair in order."""
    table = pd.DataFrame(
        {"system": system_of(run), "source": run.texts["source"].str.split().str.join(" ")}
    )
    table = table[(table["system"] != "") & (table["source"] != "") & ~run.skipped]
    names = table["system"].unique()
    if len(names) < 2:
        raise InputError(
            f"The run '{run.name}' has {'one system' if len(names) else 'no systems'}. To compare "
            "some, score a table with a column for each, or with a column called system."
        )
    if len(names) > MAX_SYSTEMS:
        raise InputError(
            f"The column 'system' of '{run.name}' has {len(names):,} names, and at most "
            f"{MAX_SYSTEMS} systems can be compared. Check that it holds the systems' names."
        )
    table = table.assign(repeat=table.groupby(["system", "source"]).cumcount(), row=table.index)
    rows = table.pivot(index=["source", "repeat"], columns="system", values="row")[names].dropna()
    if (shared := len(rows.index.unique("source"))) < 2:
        sizes = table["system"].value_counts()
        raise InputError(
            f"The {len(names)} systems of '{run.name}' share {counted(shared, 'source')}; "
            f"'{sizes.idxmin()}' has only {sizes.min():,}. Give every system the same sources."
        )
    return rows.astype(int).sort_values(names[0])


def known_rows(rows: pd.DataFrame, *yardsticks: Yardstick) -> pd.DataFrame:
    has_all = np.all([np.isfinite(y.values[rows.to_numpy()]) for y in yardsticks], axis=(0, 2))
    return rows[has_all]


def _sources(rows: pd.DataFrame) -> Array:
    return pd.factorize(rows.index.get_level_values("source"))[0]


def are_enough(rows: pd.DataFrame) -> bool:
    return len(rows.index.unique("source")) >= 2


def default_yardstick(run: Run) -> Yardstick:
    """The best evidence that every system has."""
    shared, (*better, findings) = shared_rows(run), best_yardsticks(run)
    return next((each for each in better if are_enough(known_rows(shared, each))), findings)


def rank(run: Run, measure: str | None = None, alpha: float | None = None) -> Standings:
    """By a measure, a column of scores or `findings`."""
    return rank_by(run, find_yardstick(run, measure, alpha) if measure else default_yardstick(run))


def rank_by(run: Run, yardstick: Yardstick) -> Standings:
    shared = shared_rows(run)
    rows = known_rows(shared, yardstick)
    if not are_enough(rows):
        raise InputError(
            f"Fewer than two sources of '{run.name}' have {yardstick.label} for every system. "
            "Finish the run, or choose another measure."
        )
    groups, records = _sources(rows), []
    for system in rows:
        mean = significance.mean(yardstick.values[rows[system]], groups)
        low, high = mean.interval
        if yardstick.evidence is Strength.FAULTS:
            low, high = max(low, 0), max(high, yardstick.per * significance.unseen(groups))
        records.append((system, len(rows), mean.value, low, high))
    table = pd.DataFrame(records, columns=["system", "n", "mean", "low", "high"])
    table = table.sort_values("mean", ascending=yardstick.sign < 0, kind="stable")
    rows = rows[table["system"]]
    pairs = paired(rows, yardstick)
    clear = pairs[pairs["p"] < LEVEL]
    for column, side in (("beats", "first"), ("beaten_by", "second")):
        table[column] = [int((clear[side] == system).sum()) for system in rows]
    notes = [f"{len(table)} systems are compared on the same {len(rows):,} segments each."]
    if unshared := len(run) - shared.size:
        notes.append(f"{unshared:,} more segments have no source that every system has.")
    if blank := len(shared) - len(rows):
        notes.append(
            f"{blank:,} more of each are left out, since some system's value is blank or infinite."
        )
    question = _question(run, rows, yardstick, pairs)
    worst = None if question else _worst(run, rows, yardstick, pairs)
    return Standings(yardstick, table.reset_index(drop=True), pairs, rows, notes, worst, question)


def _question(
    run: Run, rows: pd.DataFrame, yardstick: Yardstick, pairs: pd.DataFrame
) -> str | None:
    """Whether the scores point the other way, if the run's own evidence goes against them."""
    if not _is_unconfirmed(run, yardstick):
        return None
    first, findings = rows.columns[0], by_findings(run)
    is_led = (pairs[pairs["first"] == first]["p"] < LEVEL).any()
    can_tell = is_led and are_enough(known_rows(rows, findings))
    if can_tell and rank_by(run, findings).worst == first:
        sign = f"they favour {first}, which clearly has the most findings"
    elif _favours_doubtful(run, yardstick):
        sign = "they favour the translations that the run's own measures doubt"
    else:
        return None
    held, other = ("higher", "lower")[:: yardstick.sign]
    return (
        f"These scores seem to run backwards: if {held} is better in {yardstick.label}, {sign}. "
        f"Is {other} better?"
    )


def _is_unconfirmed(run: Run, yardstick: Yardstick) -> bool:
    """Whether the scores are the user's, who has not yet confirmed their direction."""
    name = yardstick.name
    is_given = name in run.predictors or (name not in run.measures and has_direction(name))
    is_confirmed = name in confirmed_columns(run)
    return yardstick.evidence is Strength.QUALITY and is_given and not is_confirmed


def _favours_doubtful(run: Run, yardstick: Yardstick) -> bool:
    """Evaluate's test, on the measures that weigh many signs and whose direction we know."""
    witnesses = {"doubt": doubt.values(run), "findings": by_findings(run).values}
    for name, values in run.judged_scores.items():
        if name not in run.predictors:
            witnesses[name] = -values if run.measures[name].higher_is_better else values
    candidates = [verdict.Candidate(name, values) for name, values in witnesses.items()]
    quality = np.where(np.isfinite(yardstick.values), yardstick.sign * yardstick.values, np.nan)
    try:
        table, _ = verdict.tested(
            candidates, quality, pd.factorize(run.texts["source"])[0], "spearman"
        )
    except InputError:  # none of them varies
        return False
    return verdict.is_backwards(table)


def _worst(run: Run, rows: pd.DataFrame, yardstick: Yardstick, pairs: pd.DataFrame) -> str | None:
    """The last system, if every other is clearly ahead of it.

    A reason is only a suspicion, so findings need a wide gap too, unless failed checks show it.
    """
    last = rows.columns[-1]

    def trails(tested: pd.DataFrame, by: float = 0) -> bool:
        own = tested[tested["second"] == last]
        return bool(((own["p"] < LEVEL) & (own["lead"] > by)).all())

    if yardstick.evidence is Strength.FAULTS:
        is_clear = trails(pairs, _FAR) or trails(paired(rows, by_findings(run, gravest_only=True)))
    else:
        is_clear = yardstick.evidence is Strength.QUALITY and trails(pairs)
    return last if is_clear else None


def paired(rows: pd.DataFrame, yardstick: Yardstick) -> pd.DataFrame:
    """A paired test of every two systems. `lead` is positive where `first` is the better."""
    groups, records = _sources(rows), []
    merit = {system: yardstick.sign * yardstick.values[rows[system]] for system in rows}
    for first, second in combinations(rows, 2):
        # One text scored in two batches can differ by rounding.
        is_tie = np.isclose(merit[first], merit[second], rtol=1e-5, atol=1e-6)
        leads = np.where(is_tie, 0, merit[first] - merit[second])
        lead = significance.mean(leads, groups)
        tally = ((leads > 0).sum(), is_tie.sum(), (leads < 0).sum())
        records.append((first, second, *tally, lead.value, *lead.interval, lead.p))
    pairs = pd.DataFrame(records, columns="first second wins ties losses lead low high p".split())
    return pairs.assign(p=holm(pairs["p"].to_numpy()))


def faults(run: Run) -> pd.DataFrame:
    """For each system, how many shared segments fail each check, and have each reason."""
    segments, table = Review(run).segments(), {}
    for system, rows in shared_rows(run).items():
        found = segments.loc[segments.index.isin(rows), ["checks", "reasons"]]
        table[system] = {
            "failed_checks": int(found["checks"].map(bool).sum()),
            "with_reasons": int(found["reasons"].map(bool).sum()),
        } | {kind: names.explode().value_counts().to_dict() for kind, names in found.items()}
    return pd.DataFrame.from_dict(table, orient="index")


def differing(run: Run, ranking: Standings, first: str, second: str) -> pd.DataFrame:
    """Where two systems' translations differ, largest gap first, indexed by `first`'s rows."""
    for system in (first, second):
        require_choice(system, list(ranking.rows), "system")
    if first == second:
        raise InputError("Choose two different systems.")
    ours, theirs = (ranking.rows[system].to_numpy() for system in (first, second))
    values = ranking.yardstick.values / ranking.yardstick.per
    texts = run.texts["hypothesis"].fillna("").to_numpy()
    table = pd.DataFrame(
        {
            "source": run.texts["source"].to_numpy()[ours],
            "translation_first": texts[ours],
            "translation_second": texts[theirs],
            "value_first": values[ours],
            "value_second": values[theirs],
            "lead": ranking.yardstick.sign * (values[ours] - values[theirs]),
            "segment_first": ours + 1,
            "segment_second": theirs + 1,
        },
        index=ours,
    )
    table = table[texts[ours] != texts[theirs]]
    return table.sort_values("lead", key=lambda lead: -lead.abs(), kind="stable")
