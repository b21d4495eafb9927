"""S3E's standard error: its arithmetic, its place in the export, and how often it covers."""

from dataclasses import replace
from itertools import product

import naive
import numpy as np
import pytest
from made_up import EVEN, PLAIN, SKEWED, THREEFOLD
from released import reviewed  # noqa: F401
from support import drawn_rows
from test_sampler import translator

from s3e_core.measures.entropy import standard_error
from s3e_core.measures.segment import Distribution
from s3e_core.records.draws import Compared, Output
from s3e_core.runtime.hub import resolve
from s3e_core.similarity.chrf import chrf_matrix
from s3e_core.store.run import Run


@pytest.mark.parametrize("counts", [[3, 1, 0, 1, 2], [4, 1, 0, 0, 0], [0, 0, 5, 0, 0], [1] * 5])
def test_it_is_the_jackknife_of_naive_loops(counts):
    rng = np.random.default_rng(0)
    similarity = np.maximum(rng.uniform(0.5, 1, (5, 5)), np.eye(5))  # not symmetric
    logprobs, draws = -rng.uniform(2, 9, 5), np.repeat(range(5), counts).tolist()
    for alpha in (-1, 1.3, 10):
        by_xhat = naive.jackknife(
            lambda d, a=alpha: naive.s3e_xhat(d, similarity, logprobs, a), draws
        )
        by_x = naive.jackknife(lambda d, a=alpha: naive.s3e_x(d, similarity, a), draws)
        found = [standard_error(similarity, np.array(counts), p, alpha) for p in (logprobs, None)]
        assert found == pytest.approx([float(by_xhat), float(by_x)], rel=1e-9, abs=1e-12)


def test_it_is_blank_with_too_few_draws_and_infinite_where_s3e_may_be():
    assert np.isnan(standard_error(np.eye(1), np.array([1]), np.array([-1.0]), 0))
    assert np.isnan(standard_error(np.eye(1), np.array([2]), None, 0))
    assert standard_error(np.eye(2), np.array([2, 2]), None, 0) == np.inf


def test_the_export_has_it_at_any_alpha_and_by_either_estimator(scored, monkeypatch):
    run = scored([*drawn_rows(2), {"source": "", "samples": []}])
    for alpha, estimator in product((None, 1.3), ("xhat", "x")):
        *errors, blank = run.table(alpha, estimator)["s3e_chrf_se"]
        _, counts, logprobs, similarity = run.matrix(2)
        known = logprobs if estimator == "xhat" else None
        assert errors[1] == pytest.approx(standard_error(similarity, counts, known, alpha or 4))
        assert np.isnan(blank)
    monkeypatch.setattr(Run, "each_compared", lambda *_: iter(()))  # so only what is stored serves
    assert (run.table()["s3e_chrf_se"][:2] > 0).all()


def test_an_older_run_has_it_too(reviewed):  # noqa: F811
    table = reviewed.table()
    assert table["s3e_chrf_se"].notna().equals(table["s3e_chrf"].notna())
    assert (table["s3e_chrf_se"] > 0).any()


@pytest.mark.slow
def test_two_errors_cover_the_mean_over_seeds_of_a_trained_model(tiny):
    torn = [[EVEN], [SKEWED], [THREEFOLD], [SKEWED, PLAIN[9], EVEN], [THREEFOLD, PLAIN[9], SKEWED]]
    requests = [(" ".join([*PLAIN[1:3], *words, PLAIN[-1]]), range(32)) for words in torn]
    own = translator(resolve(str(tiny("trained"))), max_length=None)
    figures = []  # by seed, source and case
    for seed in range(40):
        own.settings = replace(own.settings, seed=seed)
        figures.append([s3e_and_error(draws) for draws in own.sample(requests)])
    s3e, error = np.moveaxis(figures, -1, 0)
    covered = (abs(s3e - s3e.mean(axis=0)) <= 2 * error).mean(axis=(0, 1))
    assert (covered >= 0.85).all()
    assert np.median(error.mean(axis=0) / s3e.std(axis=0)) < 1.3  # and not by being wide


def s3e_and_error(draws):
    record = Compared(draws=draws, outputs=(Output(row=0),))
    found, distances = Distribution.of(record, record.outputs[0]), 1 - chrf_matrix(record.texts)
    return [
        (
            found.curves(distances, name, np.array([alpha]))["s3e"][0],
            found.error(distances, name, alpha),
        )
        for name, alpha in product(("xhat", "x"), (1, 4))
    ]
