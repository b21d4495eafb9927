"""One segment's draws as tables, and the segments that make the idea plain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from s3e_core.measures.catalog import scaled
from s3e_core.measures.entropy import ALPHAS
from s3e_core.measures.segment import Distribution
from s3e_core.records import Array, Compared
from s3e_core.store.columns import measure_table
from s3e_core.store.quality import quality_columns
from s3e_core.store.run import Run


@dataclass(frozen=True, slots=True)
class SegmentView:
    compared: Compared
    distribution: Distribution
    estimator: str

    @classmethod
    def of(cls, run: Run, row: int, similarity: str | None = None) -> "SegmentView | None":
        """None if the segment has no draws, or lacks the similarity so far."""
        compared = run.compared(row)
        if (
            compared is None
            or not compared.draws.picks
            or similarity not in (None, *compared.distances)
        ):
            return None
        return cls(compared, Distribution.of(compared, compared.output(row)), run.estimator)

    def texts(self, similarity: str, alpha: float) -> pd.DataFrame:
        """The draws, hypothesis and reference, least SSS first, indexed by place in the
        matrices.
        """
        distribution = self.distribution
        distances = self.compared.distances[similarity]
        _, sss = distribution.all_curves(distances, self.estimator, np.array([alpha]))
        table = pd.DataFrame(
            {
                "text": distribution.texts,
                "count": distribution.counts.astype(int),
                "logprob": distribution.logprobs,
            }
        )
        table = table.assign(
            sss=sss[0],
            is_hypothesis=table.index == distribution.hypothesis,
            is_reference=table.index == distribution.reference,
        )
        shown = (table["count"] > 0) | table["is_hypothesis"] | table["is_reference"]
        return table[shown].sort_values("sss", kind="stable")

    def best_draw(self, similarity: str, alpha: float) -> str:
        """The draw of least SSS: the minimum-Bayes-risk choice."""
        texts = self.texts(similarity, alpha)
        return texts["text"][texts["count"] > 0].iloc[0]

    def matrix(self, similarity: str, alpha: float) -> pd.DataFrame:
        """S_α between the segment's texts, ordered so that similar ones are neighbours."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        places = self.texts(similarity, 0).index.to_numpy()
        distances = self.compared.distances[similarity].astype(np.float64)
        if len(places) > 2:
            within = distances[np.ix_(places, places)]
            condensed = (within + within.T)[np.triu_indices(len(places), 1)]
            places = places[leaves_list(linkage(condensed, "average"))]
        texts = [self.distribution.texts[place] for place in places]
        return pd.DataFrame((1 - distances[np.ix_(places, places)]) ** np.exp(alpha), texts, texts)

    def curves(self, similarity: str) -> dict[str, Array]:
        return self.distribution.curves(self.compared.distances[similarity], self.estimator, ALPHAS)


def overview(run: Run, similarity: str, alpha: float, query: str = "") -> pd.DataFrame:
    """The segments that match a search, with their main measures."""
    measures = measure_table(run, alpha)
    table = run.texts[["source", "hypothesis"]].assign(
        **{m.curve: measures[m.name] for m in scaled(similarity)},
        sequence_entropy=measures["sequence_entropy"],
        quality=quality_columns(run).get("quality", np.nan),
        distinct=run.scores.column("distinct"),
        flags=run.flags,
    )
    table = table.dropna(axis=1, how="all")
    if not query:
        return table
    fields = run.texts.assign(flags=run.flags).fillna("").astype(str)
    return table[fields.apply(lambda f: f.str.contains(query, case=False, regex=False)).any(axis=1)]


def movers(run: Run, measures: pd.DataFrame, similarity: str) -> pd.DataFrame:
    """Each segment's rank by plain entropy and by S3E (1 is the most uncertain), climbers first."""
    measures = measures[["sequence_entropy", scaled(similarity)[0].name]].dropna()
    ranks = measures.rank(ascending=False, method="first").astype(int)
    ranks.columns = ["by_entropy", "by_s3e"]
    table = ranks.assign(
        source=run.texts["source"][ranks.index], climb=ranks["by_entropy"] - ranks["by_s3e"]
    )
    return table.sort_values("climb", ascending=False, kind="stable")


def contrast(run: Run, alpha: float, tolerance: float = 0.1) -> tuple[int, int]:
    """Two rows of like plain entropy whose S3E differs most: unsure of wording, and of meaning."""
    measures = measure_table(run, alpha)[["sequence_entropy", "s3e_embedding"]]
    measures = measures[[not flags for flags in run.flags]].dropna()
    entropy, s3e = measures.to_numpy().T
    alike = np.abs(entropy[:, None] - entropy) <= tolerance * entropy
    ratio = np.where(alike, (s3e + 1) / (s3e[:, None] + 1), 0)
    wording, meaning = np.unravel_index(ratio.argmax(), ratio.shape)
    return int(measures.index[wording]), int(measures.index[meaning])
