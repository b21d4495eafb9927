"""One XMI set against another, and against S3E. A run's tests are paired by sentence."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.correlation import fisher_z
from s3e_core.analysis.difficulty_correlations import as_printed, correlations
from s3e_core.analysis.difficulty_matrix import Matrix, summed_up
from s3e_core.analysis.significance import LEVEL, Estimate, mean, mean_interval, say_p
from s3e_core.config.paths import DATA
from s3e_core.errors import InputError
from s3e_core.records.draws import Array
from s3e_core.runtime.hub import parted
from s3e_core.store.run import Run
from s3e_core.store.xmi_run import XmiRun
from s3e_core.text.languages import Pair, language_name

PUBLISHED_CREDIT = (
    "Published figures for Europarl, from Bugliarello, Mielke, Anastasopoulos, Cotterell and "
    "Okazaki (ACL 2020). They were not measured here."
)


class Contrast(NamedTuple):
    """`p` is for a pair that was chosen beforehand, and `p_any` for one picked from the matrix."""

    first: str
    second: str
    difference: float
    low: float
    high: float
    p: float
    p_any: float

    def verdict(self, first: str, second: str) -> str:
        """In a sentence, with these names for the directions."""
        if np.isnan(self.p):
            return f"{first} less {second} is {self.difference:+.1f} bits, which can't be tested."
        figures = (
            f"{self.difference:+.1f} bits (95% interval: {self.low:+.1f} to {self.high:+.1f}; "
            f"{say_p(self.p)})"
        )
        if self.p >= LEVEL:
            return f"{first} is not clearly easier or harder than {second}: {figures}."
        picked = " If you picked the two because they stand out, that could be chance."
        way = "easier" if self.difference > 0 else "harder"
        return f"{first} is {way} than {second}: {figures}.{picked if self.p_any >= LEVEL else ''}"


class Difficulty(Matrix):
    """A matrix, with the comparisons of its directions."""

    def extremes(self) -> str:
        """Names the hardest and the easiest direction, each only if its lead is clear."""
        xmi = self.table["xmi"]
        hardest, easiest = (
            f"{Pair(row.src, row.tgt).names} ({row.xmi:.1f} bits)"
            for row in self.table.loc[[xmi.idxmin(), xmi.idxmax()]].itertuples()
        )
        if len(self.table) == 1:
            return f"One direction was measured: {hardest}."
        spread = f"XMI runs from {xmi.min():.1f} to {xmi.max():.1f} bits"
        if not self.run:
            return f"{spread}. These are means alone, so no lead among them can be tested."
        values = np.column_stack([self.run.sentences(*pair)["xmi"] for pair in self.run.directions])
        rivals = could_be_lowest(values).sum()
        said = (
            f"{hardest} is clearly the hardest direction."
            if rivals == 1
            else f"{spread}, but no direction is clearly the hardest: {rivals} of the "
            f"{len(xmi)} could be."
        )
        is_clear = len(xmi) > 2 and could_be_lowest(-values).sum() == 1
        return f"{said} {easiest} is clearly the easiest." if is_clear else said

    def test(self, first: str, second: str) -> Contrast:
        """One direction's XMI less another's."""
        self.measured()
        if first == second:
            raise InputError(f"{first} is given twice. Give two directions.")
        gap = self._gap(self.pair(first), self.pair(second))
        p_any = np.minimum(gap.p * math.comb(len(self.table), 2), 1)
        return Contrast(first, second, gap.value, *gap.interval, gap.p, p_any)

    def _gaps(self, first: Pair, second: Pair) -> Array:
        ours, theirs = (self.measured().sentences(*pair)["xmi"] for pair in (first, second))
        return (ours - theirs).to_numpy()

    def _gap(self, first: Pair, second: Pair) -> Estimate:
        if self.run:
            return mean(self._gaps(first, second))
        xmi = self.directions["xmi"]
        return Estimate(xmi[str(first)] - xmi[str(second)], np.nan, 0)

    def asymmetry(self) -> pd.DataFrame:
        """A→B less B→A, wherever both were measured."""
        pairs = [*map(self.pair, self.directions.index)]
        gaps = {p: self._gap(p, back) for p in pairs if (back := Pair(*p[::-1])) in pairs}
        if not gaps:
            raise InputError("No two languages were measured in both directions.")
        return _cells(gaps, "difference", tests=len(gaps) // 2)

    def shares(self) -> pd.DataFrame:
        """XMI over H_LM: the share of a translation's bits that its source gives."""
        found = {}
        for direction, row in self.directions.iterrows():
            own = self.run.sentences(row.src, row.tgt) if self.run else row.to_frame().T
            found[self.pair(direction)] = _share(*own[["xmi", "h_lm"]].to_numpy(float).T)
        return _cells(found, "share")

    def less(self, other: "Difficulty") -> pd.DataFrame:
        """This run's XMI less another's, on the directions and the `n` sentences that both have."""
        ours, theirs = self.measured(), other.measured()
        gaps = {
            pair: (both["xmi"] - both["xmi_other"]).to_numpy()
            for pair in ours.directions
            if pair in theirs.directions
            and len(both := _shared_sentences(ours.sentences(*pair), theirs.sentences(*pair)))
        }
        if not gaps:
            raise InputError(
                f"'{ours.name}' and '{theirs.name}' have no sentence of any direction in common. "
                "Measure both models on the same texts."
            )
        cells = _cells({pair: mean(own) for pair, own in gaps.items()}, "difference", len(gaps))
        return cells.assign(n=[*map(len, gaps.values())])

    def against_s3e(self, direction: str, sampled: Run) -> pd.DataFrame:
        """The sentences that a scoring run has drawn for, with their S3E and their `row` in it."""
        pair, measure = self.pair(direction), f"s3e_{sampled.settings.similarities[0]}"
        ours = parted(str(self.measured().manifest.models[f"model:{pair}"]))[0]
        theirs = parted(str(sampled.manifest.models.get("model")))[0]
        if ours != theirs:
            raise InputError(
                f"'{sampled.name}' was not drawn from {ours}, which measured {pair.names}. "
                "Delete that run to sample the direction anew."
            )
        drawn = sampled.texts[["source"]].assign(s3e=measure_table(sampled).get(measure, np.nan))
        drawn = drawn.reset_index(names="row").dropna().drop_duplicates("source")
        table = self.measured().sentences(*pair).merge(drawn, on="source")
        if sampled.pair != pair or table.empty:
            raise InputError(f"'{sampled.name}' has no draws for the sentences of {pair.names}.")
        return table.assign(share=table["xmi"] / table["h_lm"])

    def around(self, pivot: str = "en") -> pd.DataFrame:
        """For each other language, XMI into and out of the pivot, and out less into."""
        xmi, rows = self.table.set_index(["src", "tgt"])["xmi"], []
        for source, language in xmi.index:
            if source == pivot and (language, pivot) in xmi.index:
                into, out = xmi[language, pivot], xmi[pivot, language]
                gap = self._gap(Pair(pivot, language), Pair(language, pivot))
                rows.append((language, into, out, out - into, *gap.interval))
        columns = ["language", "into", "out_of", "difference", "low", "high"]
        return pd.DataFrame(rows, columns=columns).sort_values("difference", ignore_index=True)

    def summary(self, pivot: str = "en") -> str | None:
        paired, name = self.around(pivot), language_name(pivot)
        if paired.empty:
            return None
        differences = paired["difference"].to_numpy()
        over, sample = "languages", differences
        if self.run:
            gaps = [self._gaps(Pair(pivot, x), Pair(x, pivot)) for x in paired["language"]]
            over, sample = "sentences", np.mean(gaps, axis=0)
        ways = f"out of {name} than into it"
        if differences.mean() < 0:
            ways, differences, sample = f"into {name} than out of it", -differences, -sample
        low, high = mean_interval(sample)
        interval = f" (95% interval over {over}: {low:+.1f} to {high:+.1f})" * (len(sample) > 1)
        return (
            f"XMI is higher {ways} for {(differences > 0).sum()} of {len(paired)} languages. "
            f"The mean difference is {differences.mean():+.1f} bits{interval}."
        )

    def correlations(self, pivot: str = "en") -> pd.DataFrame:
        return correlations(self.table, pivot)

    def correlation_table(self, pivot: str = "en", statistic: str = "spearman") -> pd.DataFrame:
        return as_printed(self.table, pivot, statistic)


def could_be_lowest(values: Array) -> Array:
    """For each column of (sentences, directions), whether it is not clearly above the lowest.

    Any of the k columns could have come out lowest, so each one-sided test is at 5% / k. A column
    is then wrongly left alone in at most 5% of samples.
    """
    gaps = values - values[:, [values.mean(axis=0).argmin()]]
    estimates = map(mean, gaps.T)
    return np.array([not each.p / 2 * values.shape[1] < LEVEL for each in estimates])


def _share(xmi: Array, h_lm: Array) -> Estimate:
    """ΣXMI / ΣH_LM, with the delta method's error."""
    total = h_lm.sum() or np.nan
    ratio = xmi.sum() / total
    return Estimate.of(ratio, (xmi - ratio * h_lm) / total, np.arange(len(xmi)))


def _shared_sentences(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """The sentences with the same two texts in both. The second's columns end in _other."""
    texts = ["source", "reference"]
    left, right = (each.assign(nth=each.groupby(texts).cumcount()) for each in (first, second))
    return left.merge(right, on=[*texts, "nth"], suffixes=("", "_other"))


def s3e_summary(table: pd.DataFrame) -> str:
    """Long sentences have more of both XMI and S3E, so the share is given too."""
    said = []
    groups = table["source"].factorize()[0]
    for name, column in (("XMI", "xmi"), ("XMI's share of the bits without the source", "share")):
        # `fisher_z` turns the sign, as for a quality score.
        z = fisher_z(table["s3e"].to_numpy(), -table[column].to_numpy(), groups, "spearman")
        if np.isnan(z.error):
            return "The sentences are too few, or too alike, for a correlation."
        rho, low, high = np.tanh([z.value, *z.interval])
        said.append(f"{rho:.2f} for {name} (95% interval: {low:.2f} to {high:.2f})")
    return (
        f"On {len(table):,} sentences, Spearman's ρ with S3E is {said[0]}, and {said[1]}. Below 0, "
        "the model is more torn where the source helps less."
    )


def _cells(estimates: dict[Pair, Estimate], name: str, tests: int = 0) -> pd.DataFrame:
    """A row for each direction. With `tests`, `p` allows for so many by Bonferroni's rule."""
    rows = [(*pair, each.value, *each.interval) for pair, each in estimates.items()]
    table = pd.DataFrame(rows, columns=["src", "tgt", name, "low", "high"])
    p = np.minimum([each.p * tests for each in estimates.values()], 1)
    return table.assign(p=p) if tests else table


def published() -> Difficulty:
    return Difficulty(pd.read_csv(DATA / "xmi-published.csv"), [PUBLISHED_CREDIT], [])


def difficulty(run: XmiRun) -> Difficulty:
    return Difficulty(*summed_up(run), run)
