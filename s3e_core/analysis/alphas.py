"""Saving an α, or an α of meanings, that a person chose. Saving one never moves the other."""

from contextlib import suppress

from s3e_core.analysis.evaluation import evaluate
from s3e_core.analysis.targets import default_target
from s3e_core.analysis.tuning import save_alphas
from s3e_core.analysis.verdict import against_saving
from s3e_core.errors import InputError
from s3e_core.meanings.corpus import chosen_similarity
from s3e_core.measures.entropy import ALPHAS
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run


def save_alpha(run: Run, alpha: float, similarity: str | None = None) -> None:
    """Refused if the run has scores that no measure predicts."""
    alphas, result = {chosen_similarity(run, similarity): _on_grid(alpha)}, None
    if given_columns(run):
        with suppress(InputError):  # too few scores to test anything by
            result = evaluate(run, against=default_target(run))
    if result and (why := against_saving(result.table, result.statistic, with_blend=False)):
        raise InputError(f"α was not saved, after a test against {result.target.label}. {why}")
    save_alphas(run, alphas)


def save_meanings_alpha(run: Run, alpha: float, similarity: str | None = None) -> None:
    run.annotations.save("meanings", {chosen_similarity(run, similarity): _on_grid(alpha)})


def _on_grid(alpha: float) -> float:
    """A page's slider has only these steps, and must show the very value that exports use."""
    if alpha not in ALPHAS:
        raise InputError(f"A saved α must be from -1 to 10, in steps of 0.25, not {alpha}.")
    return float(alpha)
