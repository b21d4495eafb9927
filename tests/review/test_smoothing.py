import numpy as np
import pytest
from scipy.stats import entropy

from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.review.triage import doubt_model as doubt

OPUS = Smoothing(0.1, 60_000)


def log_odds(steps, allowed):
    """Of a translation that takes the first token at each step."""
    stored = {
        "surprisal_mean": -np.log(steps[:, 0]).mean(),
        "token_entropy_mean": entropy(steps, axis=1).mean(),
        "token_entropy_total": entropy(steps, axis=1).sum(),
    }
    signals = doubt.segment_signals(
        lambda name: np.array([stored.get(name, np.nan)]), np.zeros(1), np.array([20]), allowed
    )
    return doubt.log_odds("segments", signals, None)[0]


@pytest.mark.parametrize("sureness", [3, 30, 300])
def test_a_smoothed_model_has_the_doubt_of_the_same_model_without_it(sureness):
    plain = np.zeros((20, OPUS.vocabulary))
    plain[:, :6] = np.random.default_rng(0).dirichlet([sureness, *[0.4] * 5], 20)
    smoothed = 0.9 * plain + 0.1 / OPUS.vocabulary
    expected = log_odds(plain, NO_SMOOTHING)
    assert log_odds(smoothed, NO_SMOOTHING) > expected + 0.4
    assert log_odds(smoothed, OPUS) == pytest.approx(expected, abs=0.01)
