"""Every measure of one segment, from its source's draws and matrices. NaN marks a blank."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from s3e_core.measures.entropy import curves, standard_error
from s3e_core.records.draws import Alignment, Array, Compared, Decoded, Entity, Output
from s3e_core.records.flags import Flag


@dataclass(frozen=True, slots=True)
class Distribution:
    """One segment's view of its source's texts, in the matrices' order."""

    texts: list[str]
    counts: Array
    logprobs: Array
    hypothesis: int | None
    reference: int | None
    flags: tuple[str, ...] = ()  # the output's

    @classmethod
    def of(cls, compared: Compared, output: Output) -> "Distribution":
        texts = compared.texts
        index = {text: position for position, text in enumerate(texts)}
        drawn = compared.draws.listed()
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
            output.flags,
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
        blank = np.full(len(alphas), np.nan)
        if Flag.TOO_FEW_TRANSLATIONS in self.flags:
            return {"s3e": blank, "sss": blank}
        if self.hypothesis is None or Flag.DECLINED in self.flags:
            return {"s3e": entropy, "sss": blank}
        return {"s3e": entropy, "sss": surprisal[:, self.hypothesis]}

    def error(self, distances: Array, estimator: str, alpha: float) -> float:
        """S3E's standard error."""
        if Flag.TOO_FEW_TRANSLATIONS in self.flags:
            return np.nan
        logprobs = self.logprobs if estimator == "xhat" else None
        return standard_error(1 - distances.astype(np.float64), self.counts, logprobs, alpha)


class Evidence(NamedTuple):
    """All that a measure may draw on."""

    compared: Compared
    output: Output
    distribution: Distribution

    @classmethod
    def of(cls, compared: Compared, output: Output) -> "Evidence":
        return cls(compared, output, Distribution.of(compared, output))

    @property
    def alignment(self) -> Alignment | None:
        """The hypothesis's."""
        alignments, at = self.compared.alignments, self.distribution.hypothesis
        return alignments[at] if alignments and at is not None else None


def _surprisal(sequence: Decoded | None) -> float:
    return np.nan if sequence is None or sequence.logprob is None else 0 - sequence.logprob


def _entropy(sequence: Decoded | None) -> float:
    return np.nan if sequence is None or sequence.entropy is None else sequence.entropy


def _a_token(total: Callable[[Decoded], float], sequences: Sequence[Decoded | None]) -> float:
    """The mean, over the sequences, of a total divided by the number of tokens."""
    means = [total(s) / len(s.tokens) if s and s.tokens else np.nan for s in sequences]
    return float(np.mean(means or np.nan))


def surprisal_total(evidence: Evidence) -> float:
    return _surprisal(evidence.output.hypothesis)


def surprisal_mean(evidence: Evidence) -> float:
    return _a_token(_surprisal, [evidence.output.hypothesis])


def token_entropy_total(evidence: Evidence) -> float:
    return _entropy(evidence.output.hypothesis)


def token_entropy_mean(evidence: Evidence) -> float:
    return _a_token(_entropy, [evidence.output.hypothesis])


def sequence_entropy(evidence: Evidence) -> float:
    counts, logprobs = evidence.distribution.counts, evidence.distribution.logprobs
    drawn = counts > 0
    return float(np.average(0 - logprobs[drawn], weights=counts[drawn])) if drawn.any() else np.nan


def sample_surprisal_mean(evidence: Evidence) -> float:
    return _a_token(_surprisal, evidence.compared.draws.listed())


def sample_token_entropy_mean(evidence: Evidence) -> float:
    return _a_token(_entropy, evidence.compared.draws.listed())


def cxmi(evidence: Evidence) -> float:
    """log₂ p(y | source, context) − log₂ p(y | source) (Fernandes et al., 2021)."""
    gains = evidence.output.gains
    return sum(gain.bits for gain in gains) if gains else np.nan


def source_distance(evidence: Evidence) -> float:
    return evidence.output.source_distance


def _words(text: str) -> list[str]:
    from s3e_core.text.words import words  # slow to import, and listing runs needs none

    return words(text)


def of_real_words(cosines: Array, text: str) -> Array:
    """The cosines of the words that were read, less punctuation marks."""
    real = np.array([word[0].isalnum() for word in _words(text)], bool)
    return cosines[real & ~np.isnan(cosines)].astype(np.float64)


def _mean(values: Array) -> float:
    return float(values.mean()) if len(values) else np.nan


def source_coverage(evidence: Evidence) -> float:
    alignment, source = evidence.alignment, evidence.compared.source
    return _mean(of_real_words(alignment.coverage, source)) if alignment and source else np.nan


def translation_support(evidence: Evidence) -> float:
    alignment, own = evidence.alignment, evidence.output.hypothesis
    return _mean(of_real_words(alignment.support, own.text)) if alignment and own else np.nan


def weakest_match(evidence: Evidence) -> float:
    """The mean of each side's lowest cosine."""
    alignment, own = evidence.alignment, evidence.output.hypothesis
    source = evidence.compared.source
    if not (alignment and source and own):
        return np.nan
    sides = of_real_words(alignment.coverage, source), of_real_words(alignment.support, own.text)
    return _mean(np.array([side.min() for side in sides if len(side)]))


def copied(text: str, source: str) -> Array:
    """For each word, whether the source has it too. Numbers and punctuation are no copies."""
    given = {word for word in _words(source) if word[0].isalnum() and not word.isdigit()}
    return np.array([word in given for word in _words(text)], bool)


def copied_share(evidence: Evidence) -> float:
    source, own = evidence.compared.source, evidence.output.hypothesis
    if source is None or own is None:
        return np.nan
    spelt = sum(word[0].isalnum() and not word.isdigit() for word in _words(own.text))
    return copied(own.text, source).sum() / max(spelt, 1)


def entity_tokens(entities: Sequence[Entity]) -> set[str]:
    return {token for entity in entities for token in entity.tokens}


def entity_recall(evidence: Evidence) -> float:
    """The share of the reference's entity tokens that lie in the hypothesis's entities."""
    tagged, places = evidence.compared.entities, evidence.distribution
    if tagged is None or places.hypothesis is None or places.reference is None:
        return np.nan
    wanted, found = (entity_tokens(tagged[at]) for at in (places.reference, places.hypothesis))
    return len(wanted & found) / len(wanted) if wanted else np.nan
