"""What α does to a whole run: curves along the α grid, with and without quality scores."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import grid
from s3e_core.analysis.correlation import MIN_SEGMENTS, along_alpha, correlation, fisher_z
from s3e_core.analysis.targets import Target, find_target
from s3e_core.errors import InputError
from s3e_core.meanings.grouping import Tree, between
from s3e_core.meanings.texts import grouped_texts
from s3e_core.measures import catalog
from s3e_core.measures.catalog import BASELINES, label, scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Array, Compared
from s3e_core.store.memory import remembered
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run

Rows = tuple[int, ...] | None  # None is the whole run
Span = tuple[float, float]  # of α

CURVES = {
    "plain_entropy": "Agreement with plain entropy",
    "halves": "Agreement of two halves of the draws",
    "length": "Correlation with the source's length",
    "split": "Share of segments that split",
}
SHADES = {"plain": "only plain entropy", "noise": "mostly noise"}
PLAIN = 0.99
NOISE = 1 / 3  # by Spearman and Brown, half of the variance from all the draws is then chance
_SAMPLED = 128


def drawn_rows(run: Run, rows: Rows) -> Array:
    """Those of the rows that have their draws, each as many."""
    drawn = np.flatnonzero(run.comparable & run.scores.has_draws)
    return drawn if rows is None else np.intersect1d(drawn, np.array(rows, int))


def _sources(run: Run, rows: Rows) -> pd.DataFrame:
    """The first row of each source that has draws, with the part that holds them."""
    places = run.scores.table.select(["part", "head"]).to_pandas()
    return places.iloc[drawn_rows(run, rows)].drop_duplicates()


@remembered
def sampled(run: Run, rows: Rows) -> dict[int, Compared]:
    """The draws of at most 128 sources, by row. Parts are read whole, so it takes few of them."""
    parts = list(_sources(run, rows).groupby("part").groups.values())
    rng = np.random.default_rng(0)
    shuffled = (row for at in rng.permutation(len(parts)) for row in rng.permutation(parts[at])[:8])
    chosen = [*islice(shuffled, _SAMPLED)]
    rest = np.setdiff1d([row for part in parts for row in part], chosen).astype(int)
    chosen += list(rng.permutation(rest)[: _SAMPLED - len(chosen)])
    return dict(sorted(run.each_compared(map(int, chosen))))


@remembered
def agreements(run: Run, similarity: str, rows: Rows = None) -> pd.DataFrame:
    """S3E's rank correlation with plain entropy, with itself and with length, indexed by α."""
    kept = drawn_rows(run, rows)
    s3e = grid(run, scaled(similarity)[0].name)[kept]
    lengths = run.texts["source"].str.len().to_numpy(float)
    halves = [_halves(run, similarity, *each) for each in sampled(run, rows).items()]
    first, second = np.array(halves, float).reshape(-1, 2, len(ALPHAS)).transpose(1, 2, 0)
    curves = {
        "plain_entropy": along_alpha(s3e, run.scores.column("sequence_entropy")[kept]),
        "halves": list(map(correlation, first, second)),
        "length": along_alpha(s3e, lengths[kept]),
    }
    return -pd.DataFrame(curves, ALPHAS)  # `correlation` turns the sign, as quality needs


def _halves(run: Run, similarity: str, row: int, compared: Compared) -> list[Array]:
    """S3E along α, from a random half of the draws and from the rest."""
    whole = Distribution.of(compared, compared.output(row))
    counts = whole.counts.astype(int)
    half = np.random.default_rng(row).multivariate_hypergeometric(counts, counts.sum() // 2)
    sides = (replace(whole, counts=side.astype(float)) for side in (half, counts - half))
    return [s.curves(compared.distances[similarity], run.estimator, ALPHAS)["s3e"] for s in sides]


@remembered
def split_shares(run: Run, similarity: str, rows: Rows = None) -> Array:
    """The share of the sampled segments that have several meanings, at each α of meanings."""
    found, splitting = sampled(run, rows).values(), np.zeros(len(ALPHAS))
    for compared in found:
        if texts := grouped_texts(compared, run.pair.target):
            tree = Tree(texts, between(texts, compared.distances[similarity]))
            splitting += [len(tree.meanings(alpha)) > 1 for alpha in ALPHAS]
    return splitting / (len(found) or np.nan)


def curves(run: Run, similarity: str, rows: Rows = None) -> pd.DataFrame:
    """All of `CURVES`, and whether each α lies in each of `SHADES`."""
    table = agreements(run, similarity, rows).assign(split=split_shares(run, similarity, rows))
    return table.assign(**_shaded(table))


def _shaded(table: pd.DataFrame) -> dict[str, pd.Series]:
    return {"plain": table["plain_entropy"] >= PLAIN, "noise": table["halves"] < NOISE}


def shades(table: pd.DataFrame) -> list[tuple[str, Span]]:
    """Each stretch of α where S3E says nothing of its own, with the reason."""
    return [
        (SHADES[name], (float(stretch.index[0]), float(stretch.index[-1])))
        for name, holds in _shaded(table).items()
        for _, stretch in holds[holds].groupby((~holds).cumsum())
    ]


def summary(table: pd.DataFrame) -> str:
    """Where S3E says something of its own."""
    if table["halves"].isna().all():
        return f"Curves against α need {MIN_SEGMENTS} or more segments whose draws vary."
    found = shades(table)
    said = [f"S3E is {why} {_spelt(span)}." for why, span in found]
    if SHADES["noise"] not in dict(found):
        least = table["halves"].min()
        said.append(f"At no α is it noise: two halves of the draws agree at {least:.2f} or more.")
    if table["plain_entropy"].isna().all():
        said.append("The draws have no probabilities, so there is no plain entropy to compare.")
    elif SHADES["plain"] not in dict(found):
        said.insert(0, "At every α, S3E ranks the segments otherwise than plain entropy does.")
    return " ".join(said)


def _spelt(span: Span) -> str:
    low, high = span
    if low == high:
        return f"at α = {low:g}"
    return f"from α = {low:g} {'up' if high == ALPHAS[-1] else f'to {high:g}'}"


def extent_notes(run: Run, rows: Rows) -> list[str]:
    """What the curves leave out."""
    notes, drawn, total = [], len(drawn_rows(run, rows)), len(run if rows is None else rows)
    if drawn < total:
        notes.append(f"Only {drawn:,} of the {total:,} segments have their draws, and count here.")
    if (sources := len(_sources(run, rows))) > _SAMPLED:
        notes.append(
            f"The halves and the share that splits are those of {_SAMPLED} of {sources:,} sources."
        )
    return notes


@dataclass(frozen=True, slots=True)
class QualityCurve:
    """Spearman's ρ of one measure with quality, and of the best baseline on the same segments."""

    run: str
    measure: str
    target: str
    table: pd.DataFrame  # rho, and its 95% interval's low and high, indexed by α
    segments: int
    baseline: tuple[str, float] | None
    is_selection: bool

    @property
    def best(self) -> float:
        return float(self.table["rho"].idxmax())

    @property
    def summary(self) -> str:
        rho, low, high = self.table.loc[self.best]
        found = f"ρ = {rho:.2f}, 95% interval {low:.2f} to {high:.2f}"
        if not low > 0:
            return f"At no α does {label(self.measure)} clearly predict {self.target} ({found})."
        said = f"{label(self.measure)} predicts {self.target} best at α = {self.best:g} ({found})."
        if self.baseline:
            name, level = self.baseline
            verb = "is higher, at" if level > rho else "has"
            said += f" The best baseline, {name}, {verb} {level:.2f}."
        return said

    @property
    def method(self) -> str:
        """How the best α was chosen."""
        return (
            f"which gave {label(self.measure)} its highest Spearman correlation with {self.target} "
            f"on {self.segments:,} {'selected ' * self.is_selection}segments of this test set, "
            "with none held out"
        )


def quality_curve(run: Run, measure: str, target: Target, rows: Rows = None) -> QualityCurve:
    values, kept = grid(run, measure), drawn_rows(run, rows)
    kept = kept[~np.isnan(values[kept, 0] + target.values[kept])]
    quality, sources = target.values[kept], pd.factorize(run.texts["source"])[0][kept]
    estimates = (fisher_z(column, quality, sources, "spearman") for column in values[kept].T)
    points = np.tanh([(each.value, *each.interval) for each in estimates])
    table = pd.DataFrame(points, ALPHAS, ["rho", "low", "high"])
    if table["rho"].isna().all():
        raise InputError(
            f"A correlation needs {MIN_SEGMENTS} or more segments that differ in {label(measure)} "
            f"and in {target.title}, and '{run.name}' has too few here."
        )
    plain = {
        m.label.lower(): correlation(run.scores.column(m.name)[kept], quality) for m in BASELINES
    }
    known = (each for each in plain.items() if not np.isnan(each[1]))
    baseline = max(known, key=lambda each: each[1], default=None)
    return QualityCurve(
        run.name, measure, target.label, table, len(kept), baseline, rows is not None
    )


def scored_measures(run: Run, similarity: str) -> list[str]:
    """SSS, which sees the translation, and S3E; or those of them that the run has."""
    names = [m.name for m in scaled(similarity)[::-1]]
    return [name for name in names if not np.isnan(grid(run, name)).all()] or names


@dataclass(frozen=True, slots=True)
class Study:
    """A row for each α: `CURVES`, `SHADES`, and with scores S3E's and SSS's ρ, low and high."""

    similarity: str
    table: pd.DataFrame
    notes: list[str]


def study(
    run: Run, similarity: str, rows: Rows, against: str | None, lower_is_better: bool
) -> Study:
    """With no `against`, it is against the run's quality scores, if there are enough."""
    table = curves(run, similarity, rows)
    notes = [summary(table), *extent_notes(run, rows)]
    try:
        if against or given_columns(run):
            target = find_target(run, against or "quality", lower_is_better)
            for name in scored_measures(run, similarity):
                found = quality_curve(run, name, target, rows)
                table = table.join(found.table.add_prefix(f"{catalog.measure(name).curve}_"))
                notes.append(found.summary)
            notes += target.notes
    except InputError as error:
        if against:
            raise
        notes.append(str(error))
    return Study(similarity, table.rename_axis("alpha").reset_index(), notes)
