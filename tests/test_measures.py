import math

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from s3e_core import s3e, sss
from s3e_core.measures.catalog import BASELINES
from s3e_core.measures.entropy import ALPHAS
from s3e_core.measures.segment import Evidence
from s3e_core.records.draws import Compared, Decoded, Draws, Output

SIMILARITY = st.one_of(st.floats(0, 1), st.floats(0.999, 1), st.sampled_from([0.0, 1.0]))
ALPHA = st.floats(-1, 10)


@st.composite
def sources(draw):
    size = draw(st.integers(1, 5))
    matrix = np.array(draw(st.lists(SIMILARITY, min_size=size**2, max_size=size**2))).reshape(
        size, size
    )
    np.fill_diagonal(matrix, 1)
    draws = draw(st.lists(st.integers(0, size - 1), min_size=2, max_size=9))
    logprobs = draw(st.lists(st.floats(-800, 0), min_size=size, max_size=size))
    return matrix, draws, np.bincount(draws, minlength=size), np.array(logprobs)


def close(value):
    return pytest.approx(float(value), abs=1e-9, rel=1e-13)


@given(sources(), ALPHA)
def test_s3e_and_sss_match_naive_loops(source, alpha):
    matrix, draws, counts, logprobs = source
    assert s3e(matrix, counts, logprobs, alpha) == close(
        naive.s3e_xhat(draws, matrix, logprobs, alpha)
    )
    assert s3e(matrix, counts, alpha=alpha) == close(naive.s3e_x(draws, matrix, alpha))
    for text in range(len(matrix)):
        with_p = naive.sss_with_probability(text, draws, matrix, logprobs, alpha)
        assert sss(matrix, counts, logprobs, alpha)[text] == close(with_p)
        assert sss(matrix, counts, alpha=alpha)[text] == close(
            naive.sss_without(text, draws, matrix, alpha)
        )


@given(sources(), ALPHA)
def test_the_papers_limits(source, alpha):
    matrix, draws, counts, logprobs = source
    assert s3e(np.eye(len(matrix)), counts, logprobs, alpha) == close(-logprobs[draws].mean())
    if len(set(draws)) > 1:
        assert s3e(np.ones_like(matrix), counts, logprobs, alpha) == close(0)
    for given_logprobs in (logprobs, None):
        curve = s3e(matrix, counts, given_logprobs, ALPHAS)
        assert (curve[1:] >= curve[:-1] - 1e-9).all()


def test_one_text_alone_gives_its_surprisal():
    assert s3e([[1]], [4], [-0.25], alpha=6) == close(0.25)


def test_unrelated_draws_give_infinity_without_probabilities():
    assert s3e(np.eye(2), [1, 1]) == math.inf


@pytest.mark.parametrize(
    "arguments", [([[1]], [1]), ([[2]], [2]), ([[1]], [2], [0.5]), (np.eye(2), [1])]
)
def test_impossible_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=r"must|needs"):
        s3e(*arguments)


SEQUENCES = st.lists(
    st.tuples(st.sampled_from("abc"), st.floats(-30, -3), st.floats(0, 20)), min_size=1, max_size=5
)


@given(SEQUENCES, st.data())
def test_baselines_match_naive_loops(specs, data):
    pool = [
        Decoded(text=text, tokens=(7,) * (at + 1), logprob=logprob, entropy=entropy)
        for at, (text, logprob, entropy) in enumerate(specs)
    ]
    drawn = data.draw(st.lists(st.sampled_from(pool), min_size=1, max_size=8))
    own = data.draw(st.sampled_from(pool))
    output = Output(row=0, hypothesis=own)
    compared = Compared(draws=Draws.of(drawn), outputs=(output,))

    def p(text):  # a text's distinct sequences, the hypothesis's included
        return sum(math.exp(d.logprob) for d in {*drawn, own} if d.text == text)

    expected = {
        "surprisal_total": -own.logprob,
        "surprisal_mean": -own.logprob / len(own.tokens),
        "token_entropy_total": own.entropy,
        "token_entropy_mean": own.entropy / len(own.tokens),
        "sequence_entropy": naive.mean([-math.log(p(d.text)) for d in drawn]),
        "sample_surprisal_mean": naive.mean([-d.logprob / len(d.tokens) for d in drawn]),
        "sample_token_entropy_mean": naive.mean([d.entropy / len(d.tokens) for d in drawn]),
    }
    found = {measure.name: measure.compute(Evidence.of(compared, output)) for measure in BASELINES}
    assert found == pytest.approx(expected, abs=1e-9)
