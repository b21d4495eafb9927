"""Review's part of `test_trained.py`."""

import numpy as np
import pytest
from made_up import (
    SMOOTHING,
    VOCABULARY,
    translations,
)
from scipy.stats import entropy
from test_trained import (
    A_TOKEN,
    SOURCES,
    score,  # noqa: F401
)

from s3e_core.measures.smoothing import Smoothing
from s3e_core.review.triage import doubt
from s3e_core.review.triage.shading import each_signals


@pytest.mark.slow
def test_doubt_allows_for_the_smoothing_that_the_model_shows(score):  # noqa: F811
    run, _ = score("default", "--samples", 0)
    assert run.manifest.smoothing == Smoothing(SMOOTHING, VOCABULARY)
    tokens = np.array([len(source.split()) + 1 for source in SOURCES])
    chances = [list(translations(source).values()) for source in SOURCES]
    surprisal = -np.log([max(own) for own in chances]) / tokens
    assert run.scores.column("surprisal_mean") == pytest.approx(surprisal + A_TOKEN, abs=0.03)
    assert np.expm1(doubt.signals(run)["surprisal"]) == pytest.approx(surprisal, abs=0.03)
    allowed = run.manifest.smoothing.entropy(run.scores.column("token_entropy_mean"))
    assert allowed == pytest.approx(np.array(list(map(entropy, chances))) / tokens, abs=0.1)
    assert max(next(each_signals(run, [0]))[2]["surprisal"]) < A_TOKEN / 3
