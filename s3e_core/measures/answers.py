"""The α of meanings from answers to "Do these two mean the same?", and what to ask next.

P(same) = slip + (1 − 2·slip)·S^exp(α): with the chance `slip`, an answer is the wrong one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import entr, softmax

from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array

_SLIPS = (0.02, 0.05, 0.1, 0.15, 0.2)
_USUAL_SLIP = 0.1  # assumed in choosing pairs, so that no question is spent on finding it
REACH = 1.92  # a 95% interval's drop in log-likelihood: half of χ²'s point with one degree
# The lead that shows that answers follow the similarity. The pairs are chosen to be even, so a coin
# looks much like a person: at REACH, a fifth of simulated coins pass after 25 answers.
CLEAR = 2 * REACH
# The rivals, for which no α will do: "same" comes at a fixed rate, or more for unlike texts.
_RATES = np.linspace(0.05, 0.95, 19)
# Belief before any answer: in some α, in a fixed rate, and in the reverse of some α.
_BELIEFS = (0.7, 0.25, 0.05)  # set by simulation, on other seeds than the benchmark's
_STEP = float(ALPHAS[1] - ALPHAS[0])


@dataclass(frozen=True, slots=True)
class Profile:
    """Log-likelihoods of some answers."""

    along_alpha: Array  # at each α's best slip, shape (alphas,)
    rival: float  # the best of the explanations in which no α will do

    @property
    def lead(self) -> float:
        """How much better the best α explains the answers than the best rival."""
        return float(self.along_alpha.max() - self.rival)

    @property
    def alpha(self) -> float:
        return float(ALPHAS[self.along_alpha.argmax()])

    @property
    def interval(self) -> tuple[float, float]:
        """The profile likelihood's, rounded outwards to the grid."""
        inside = ALPHAS[self.along_alpha >= self.along_alpha.max() - REACH]
        low, high = np.clip([inside[0] - _STEP, inside[-1] + _STEP], ALPHAS[0], ALPHAS[-1])
        return float(low), float(high)


def chance_of_same(similarities: Array, slip: float = _USUAL_SLIP) -> Array:
    """Shape (alphas, pairs)."""
    return slip + (1 - 2 * slip) * similarities ** np.exp(ALPHAS)[:, None]


def _at_fixed_rates(pairs: int) -> Array:
    return np.repeat(_RATES[:, None], pairs, axis=1)


def _log_likelihood(chances: Array, same: Array) -> Array:
    return np.log(np.where(same, chances, 1 - chances)).sum(axis=-1)


def profile(similarities: Array, same: Array) -> Profile:
    """Both arrays have the shape (answers,)."""
    chances = np.array([chance_of_same(similarities, slip) for slip in _SLIPS])
    rivals = (_log_likelihood(c, same).max() for c in (_at_fixed_rates(len(same)), 1 - chances))
    return Profile(_log_likelihood(chances, same).max(axis=0), float(max(rivals)))


def information(
    similarities: Array, same: Array, candidates: Array, only_whether: bool = False
) -> Array:
    """What an answer on each candidate would tell, in nats, given the answers so far.

    This is its mutual information with α and with whether any α will do (Lindley 1956). Mostly
    that is highest where S_α is near ½, but now and then for a plain case, which tests the rivals.
    With `only_whether`, it leaves α aside, and gives the rivals even odds.
    """

    def chances(pairs: Array) -> Array:  # (explanations, pairs)
        following = chance_of_same(pairs)
        return np.concatenate([following, _at_fixed_rates(len(pairs)), 1 - following])

    sizes = len(ALPHAS), len(_RATES), len(ALPHAS)
    prior = np.repeat(np.divide(_BELIEFS, sizes), sizes)
    weights = np.log(prior) + _log_likelihood(chances(similarities), same)
    belief, expected = softmax(weights), chances(candidates)
    if only_whether:
        sides = slice(len(ALPHAS)), slice(len(ALPHAS), None)
        expected = np.array([softmax(weights[side]) @ expected[side] for side in sides])
        belief = np.full(2, 0.5)
    return _entropy(belief @ expected) - belief @ _entropy(expected)


def _entropy(chance: Array) -> Array:
    return entr(chance) + entr(1 - chance)


def even_at(similarities: Array) -> Array:
    """The α at which S_α is ½."""
    with np.errstate(divide="ignore"):
        return np.log(np.log(2)) - np.log(-np.log(similarities))
