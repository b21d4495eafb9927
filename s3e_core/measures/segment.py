"""Every measure of one segment, from its source's draws and matrices. NaN marks a blank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from s3e_core.measures.entropy import curves
from s3e_core.records import Array, Compared, Decoded, Entity, Output

BASELINES = (
    "surprisal_total",
    "surprisal_mean",
    "token_entropy_total",
    "token_entropy_mean",
    "sequence_entropy",
    "sample_surprisal_mean",
    "sample_token_entropy_mean",
)


@dataclass(frozen=True, slots=True)
class Distribution:
    """One segment's view of its source's texts, in the matrices' order."""

    texts: list[str]
    counts: Array
    logprobs: Array
    hypothesis: int | None
    reference: int | None

    @classmethod
    def of(
        cls, compared: Compared, output: Output, draws: Sequence[int] | None = None
    ) -> "Distribution":
        """`draws` takes a subset of the stored draws, as if the others had never been made."""
        texts = compared.texts
        index = {text: position for position, text in enumerate(texts)}
        drawn = compared.draws.listed()
        if draws is not None:
            drawn = [drawn[draw] for draw in draws]
        counts = np.bincount([index[d.text] for d in drawn], minlength=len(texts))
        hypothesis = output.hypothesis
        # p(y) sums a text's distinct sequences. A draw's own figure wins over the hypothesis's.
        known = [d for d in [hypothesis, *drawn] if d and d.logprob is not None]
        totals: dict[int, float] = {}
        for (text, _), logprob in {(d.text, d.tokens): d.logprob or 0.0 for d in known}.items():
            at = index[text]
            totals[at] = min(np.logaddexp(totals[at], logprob), 0) if at in totals else logprob
        return cls(
            texts,
            counts.astype(np.float64),
            np.array([totals.get(at, np.nan) for at in range(len(texts))]),
            index[hypothesis.text] if hypothesis else None,
            None if output.reference is None else index[output.reference],
        )

    def all_curves(self, distances: Array, estimator: str, alphas: Array) -> tuple[Array, Array]:
        """S3E, shape (alphas,), and every text's SSS, shape (alphas, texts)."""
        if not self.counts.any():
            return np.full(len(alphas), np.nan), np.full((len(alphas), len(self.texts)), np.nan)
        logprobs = self.logprobs if estimator == "xhat" else None
        return curves(1 - distances.astype(np.float64), self.counts, logprobs, alphas)

    def curves(self, distances: Array, estimator: str, alphas: Array) -> dict[str, Array]:
        """S3E and the hypothesis's SSS, each of shape (alphas,)."""
        entropy, surprisal = self.all_curves(distances, estimator, alphas)
        if self.hypothesis is None:
            return {"s3e": entropy, "sss": np.full(len(alphas), np.nan)}
        return {"s3e": entropy, "sss": surprisal[:, self.hypothesis]}

    def sequence_entropy(self) -> float:
        drawn = self.counts > 0
        if not drawn.any():
            return np.nan
        return float(np.average(0 - self.logprobs[drawn], weights=self.counts[drawn]))


def baselines(compared: Compared, output: Output, spread: Distribution) -> dict[str, float]:
    """The seven measures that ignore similarity."""
    per_draw = np.array(
        [*map(_token_statistics, compared.draws.listed())] or [_token_statistics(None)]
    )
    values = (
        *_token_statistics(output.hypothesis),
        spread.sequence_entropy(),
        per_draw[:, 1].mean(),
        per_draw[:, 3].mean(),
    )
    return dict(zip(BASELINES, map(float, values), strict=True))


def _token_statistics(sequence: Decoded | None) -> tuple[float, float, float, float]:
    """Total and mean surprisal, then total and mean entropy."""
    if sequence is None or sequence.logprob is None:
        return (np.nan,) * 4
    surprisal, length = 0 - sequence.logprob, len(sequence.tokens) or np.nan
    entropy = np.nan if sequence.entropy is None else sequence.entropy
    return surprisal, surprisal / length, entropy, entropy / length


def entity_tokens(entities: Sequence[Entity]) -> set[str]:
    return {token for entity in entities for token in entity.tokens}


def entity_recall(compared: Compared, spread: Distribution) -> float:
    """The share of the reference's entity tokens that lie in the hypothesis's entities."""
    if compared.entities is None or spread.hypothesis is None or spread.reference is None:
        return np.nan
    wanted = entity_tokens(compared.entities[spread.reference])
    found = entity_tokens(compared.entities[spread.hypothesis])
    return len(wanted & found) / len(wanted) if wanted else np.nan
