"""The S3E paper's Tables 1 to 3 for any run, with intervals and a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from s3e_core.analysis import correlation as corr
from s3e_core.analysis import verdict
from s3e_core.analysis.columns import plain_entropy_notes
from s3e_core.analysis.selection import Selection, rows_of
from s3e_core.analysis.significance import spell_p
from s3e_core.analysis.targets import Target, find_target, matching_target
from s3e_core.analysis.tuning import (
    FOLDS,
    MIN_FOR_FOLDS,
    Features,
    Tuning,
    cross_validated,
    save_alphas,
    save_blend,
    tune,
)
from s3e_core.analysis.verdict import SAME_DATA, Candidate
from s3e_core.config.settings import require_choice, similarity_kind
from s3e_core.errors import InputError, counted
from s3e_core.measures.catalog import label, measure, scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

CROSS_VALIDATED = "cross-validated"
_FEW = 10
COLUMNS = {
    "measure": ("Measure", "What is set against quality."),
    "alpha": ("α", "How alike two translations must be to count as the same. Higher is stricter."),
    "spearman": ("Spearman", "How well the measure orders the segments: 1 is perfect, 0 chance."),
    "pearson": ("Pearson", "How close to a straight line the measure and quality lie."),
    "kendall": ("Kendall", "Pairs of segments in the right order, less those in the wrong one."),
    "prr": (
        "PRR",
        "The prediction-rejection ratio: what setting aside up to half of the segments gains. "
        "1 is a perfect order, 0 chance.",
    ),
    "auroc": (
        "AUROC",
        "How often a segment of the worse half is doubted more than one of the better half: "
        "1 is perfect, 0.5 chance.",
    ),
    "interval": ("95% interval", "How far the tested correlation could move with other sources."),
    "gain": ("Gain", "The lead on the best plain surprisal or entropy, which is the baseline."),
    "p": (
        "p",
        "How often chance alone would give so large a gap to the baseline. Except in the "
        "planned comparison, Holm's correction allows for the number of rows that could win.",
    ),
    "n": ("Segments", "How many have a score and every measure."),
    "tuned": ("Tuned", "Where α or the blend was fitted. Cross-validated: on the other segments."),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """`table` has a row for each measure and α; its `low` and `high` bound `statistic`."""

    table: pd.DataFrame
    sentences: list[str]  # the answer, and then what else there is to say
    notes: list[str]
    statistic: str
    target: Target
    tuning: Tuning  # from all the tuning data: the one to save
    values: dict[str, Array]  # each measure as reported: tuned, and higher is more doubtful
    is_selection: bool = False

    @property
    def verdict(self) -> str:
        return " ".join(self.sentences)

    @property
    def planned(self) -> pd.Series | None:
        """The row of the one comparison that was chosen before any score was seen."""
        return next((row for _, row in self.table[self.table["planned"]].iterrows()), None)

    @property
    def best_alphas(self) -> dict[str, float]:
        """For each similarity, that of its S3E or its SSS, whichever the verdict goes by."""
        similarities = self.table["measure"].map(lambda name: measure(name).similarity)
        rows = self.table.groupby(similarities, sort=False)
        best = {str(name): verdict.best_scaled(own, self.statistic) for name, own in rows}
        return {name: float(row["alpha"]) for name, row in best.items() if row is not None}

    @property
    def method(self) -> str:
        """How `best_alphas` were chosen, for a paper."""
        is_apart = not self.table["tuned"].isin([CROSS_VALIDATED, SAME_DATA]).any()
        return (
            f"tuned for the highest {self.statistic.capitalize()} correlation with "
            f"{self.target.label} on "
            f"{'a separate set' if is_apart else 'the segments that were evaluated'}"
        )

    @property
    def unfit(self) -> str | None:
        """Why the tuning must not be saved, if so."""
        why = verdict.against_saving(self.table, self.statistic)
        if self.is_selection:
            why = "It is of the selection alone, and would hold for the whole run."
        return why and f"What was tuned here can't be saved. {why}"

    @property
    def title(self) -> str:
        return f"Correlation with {self.target.label}, tested by {self.statistic.capitalize()}"

    @property
    def labelled(self) -> pd.DataFrame:
        """The table as a reader sees it."""
        bounds = self.table[["low", "high"]].map("{:.3f}".format, na_action="ignore")
        interval = [
            f"{low} to {high}".replace("-", "−") if pd.notna(low) else None
            for low, high in bounds.to_numpy()
        ]
        shown = self.table.assign(measure=self.table["measure"].map(label), interval=interval)
        shown = shown[list(COLUMNS)]
        shown["alpha"] = shown["alpha"].map("{:g}".format, na_action="ignore")
        shown["p"] = shown["p"].map(spell_p, na_action="ignore")
        titles = {name: title for name, (title, _) in COLUMNS.items()}
        return shown.dropna(axis=1, how="all").rename(columns=titles)


def evaluate(
    run: Run,
    tune_on: Run | None = None,
    against: str = "quality",
    *,
    statistic: str = "spearman",
    lower_is_better: bool = False,
    estimator: str | None = None,
    segments_of: str | None = None,
    selection: Selection | None = None,
) -> Evaluation:
    """α and the blend are tuned on `tune_on`, or else by cross-validation within the run.

    `segments_of` names a measure, and leaves out the segments that lack it. A `selection` leaves
    out the others of this run.
    """
    require_choice(statistic, corr.STATISTICS, "statistic")
    target = find_target(run, against, lower_is_better)
    features, notes = Features.of(run, estimator), list(target.notes)
    if segments_of is not None:
        target = _narrowed(target, features, segments_of)
        notes.append("If the queue chose these segments, its measures look worse than they are.")
    if selection:
        target = selected(run, target, selection)
        notes.append("If the segments were chosen by a measure or by their scores, that biases it.")
    if not run.ranked.all():
        notes.append(f"Only {run.ranked.sum():,} of {len(run):,} segments are scored so far.")
    if run.awaits_draws:
        notes.append(
            "Measures that need draws, such as S3E, are left out until every segment has all of "
            "them: neither the first few draws nor the most doubtful segments make a fair test."
        )
    _, counts = np.unique(target.values[~np.isnan(target.values)], return_counts=True)
    if (unusual := counts.sum() - counts.max()) < min(_FEW, counts.max()):
        notes.append(f"All but {unusual} of the scores are the same: too few to tell much from.")
    tuning, how = None, CROSS_VALIDATED
    if tune_on:
        other = _shared(Features.of(tune_on, estimator or run.estimator), features)
        theirs = matching_target(tune_on, target, lower_is_better)
        tuning = tune(other, theirs.values, statistic)
        if not tuning.alphas and not tuning.blend:
            raise InputError(
                f"'{tune_on.name}' has none of this run's measures to tune. Score it alike."
            )
        overlap = int(run.texts["source"].isin(tune_on.texts["source"]).sum())
        how = SAME_DATA if overlap > len(run) / 20 else f"on {tune_on.name}"
        notes.append(f"α and the blend were tuned on '{tune_on.name}', against {theirs.label}.")
        if overlap:
            notes.append(f"{overlap:,} of these segments' sources are in that run too.")
    elif len(np.unique(features.groups[~np.isnan(target.values)])) < MIN_FOR_FOLDS:
        tuning, how = tune(features, target.values, statistic), SAME_DATA
        notes.append(f"There are fewer than {MIN_FOR_FOLDS} sources, too few to hold some out.")
    result = judge(features, target, tuning, how, statistic, notes, _plan(run, target))
    for name, alpha in result.best_alphas.items():
        result.notes.extend(plain_entropy_notes(run, alpha, estimator, name))
    return replace(result, is_selection=bool(selection))


def _plan(run: Run, target: Target) -> list[str]:
    """The measure that the S3E paper uses for such scores, and then stand-ins for it.

    That is SSS for translations that the user gave, and S3E for the model's own.
    """
    fitting = "chrf" if "chrf" in target.title.lower() else "embedding"
    similarities = ["entities" if target.column == "netr" else fitting, *run.settings.similarities]
    is_given = run.input_table["hypothesis"].null_count < len(run)
    return [m.name for name in similarities for m in scaled(name)[:: -1 if is_given else 1]]


def selected(run: Run, target: Target, selection: Selection) -> Target:
    is_kept = np.isin(np.arange(len(run)), rows_of(run, selection))
    scores = np.where(is_kept, target.scores, np.nan)
    known = scores[~np.isnan(scores)]
    if len(known) < corr.MIN_SEGMENTS or np.ptp(known) == 0:
        raise InputError(
            f"The selection has {counted(len(known), 'scored segment')}. A correlation needs at "
            f"least {corr.MIN_SEGMENTS}, whose scores differ."
        )
    return replace(target, scores=scores, part=f"{target.part}, in the selection ({selection})")


def _narrowed(target: Target, features: Features, name: str) -> Target:
    require_choice(name, features.covered, "measure of this run")
    scores = np.where(features.covered[name], target.scores, np.nan)
    having = counted(int(np.count_nonzero(~np.isnan(scores))), "segment")
    return replace(target, scores=scores, part=f" on the {having} with {label(name)}")


def partial_measures(run: Run) -> list[str]:
    """Those that some segments lack, and others have."""
    covered = Features.of(run).covered
    most = max((own.sum() for own in covered.values()), default=0)
    return [name for name, own in covered.items() if own.sum() < most]


def judge(
    features: Features,
    target: Target,
    tuning: Tuning | None,
    how: str,
    statistic: str,
    notes: list[str],
    plan: Sequence[str] = (),
) -> Evaluation:
    """The evaluation of measures as arrays. `how` says what data `tuning` saw, if there is one."""
    if tuning is None:
        tuning, tuned = cross_validated(features, target.values, statistic)
        notes = [
            *notes,
            f"Tuned rows are cross-validated: each of {FOLDS} parts is judged by tuning on the "
            "others. Any α shown is tuned on all segments.",
        ]
    else:
        tuned = tuning.predict(features)
    if how == SAME_DATA:
        notes = [*notes, "The tuned rows report on the data that tuned them, which flatters them."]
    untuned = {name: grid[:, list(ALPHAS).index(0)] for name, grid in features.grids.items()}
    candidates = []
    for name, values in (untuned | features.reported).items():
        candidates.append(Candidate(name, values, 0.0 if name in untuned else None))
        if name in tuned and name in tuning.alphas:
            candidates.append(Candidate(name, tuned[name], tuning.alphas[name], how))
    candidates += [Candidate("blend", tuned["blend"], None, how)] if "blend" in tuned else []
    candidates, gaps = verdict.on_same_rows(candidates, target.values, statistic)
    table, remarks = verdict.tested(candidates, target.values, features.groups, statistic, plan)
    return Evaluation(
        table=table,
        sentences=verdict.verdict(table, statistic),
        notes=list(dict.fromkeys(notes + gaps + remarks)),
        statistic=statistic,
        target=target,
        tuning=tuning,
        values={candidate.measure: candidate.values for candidate in candidates},
    )


def save(run: Run, result: Evaluation, alphas: bool = True, blend: bool = True) -> str:
    """Keep the blend and each similarity's α with the run, or one of the two, and say so."""
    if result.unfit:
        raise InputError(result.unfit)
    saved = []
    if blend:
        save_blend(run, result.tuning.blend, result.target)
        saved.append("the blend")
    if alphas and result.best_alphas:
        save_alphas(run, result.best_alphas, result.method)
        saved.append(spell_alphas(result.best_alphas))
    return f"Saved {' and '.join(saved)} with '{run.name}'."


def spell_alphas(alphas: dict[str, float]) -> str:
    return ", ".join(f"α = {a:g} for {similarity_kind(name).label}" for name, a in alphas.items())


def _shared(features: Features, other: Features) -> Features:
    grids = {name: grid for name, grid in features.grids.items() if name in other.grids}
    plain = {name: values for name, values in features.plain.items() if name in other.plain}
    return replace(features, grids=grids, plain=plain)
