import shutil

import numpy as np
import pytest
from scipy.stats import entropy

from s3e_core.measures import doubt
from s3e_core.measures.smoothing import NO_SMOOTHING, smoothing_of
from s3e_core.review import doubt as segments
from s3e_core.review.shading import each_signals

OPUS = smoothing_of("Helsinki-NLP/opus-mt-en-de")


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


@pytest.mark.parametrize("model", ["google-t5/t5-small", "google/flan-t5-base", "claude-opus", ""])
def test_other_models_are_left_as_they_are(model):
    assert smoothing_of(model) == NO_SMOOTHING


def test_a_runs_doubt_and_shading_allow_for_it_and_its_measures_do_not(scored, tiny, tmp_path):
    named = shutil.copytree(tiny("marian"), tmp_path / "opus-mt-en-de")
    rows = [{"source": "a dog", "hypothesis": "the old cat"}]
    plain, opus = (
        scored(rows, name, model=str(model), samples=0)
        for name, model in (("plain", tiny("marian")), ("opus", named))
    )
    assert opus.scores.column("surprisal_mean") == plain.scores.column("surprisal_mean")
    assert segments.values(opus) < segments.values(plain)
    before, after = (next(each_signals(run, [0]))[2]["surprisal"] for run in (plain, opus))
    assert (after < before).all()
