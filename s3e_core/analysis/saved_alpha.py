"""A run's two α: saving one, clearing it, and saying how it was chosen. Neither moves the other."""

from contextlib import suppress
from math import isnan

from s3e_core.analysis.alpha_curves import agreements
from s3e_core.analysis.evaluation import evaluate
from s3e_core.analysis.targets import default_target
from s3e_core.analysis.tuning import save_alphas
from s3e_core.analysis.verdict import against_saving
from s3e_core.config.settings import similarity_kind
from s3e_core.errors import InputError
from s3e_core.meanings.corpus import default_meanings_alpha, run_meanings_alpha
from s3e_core.measures.entropy import ALPHAS
from s3e_core.store.quality import given_columns
from s3e_core.store.run import Run

SETTINGS = {"alpha": "α of S3E and SSS", "meanings_alpha": "α of meanings"}
BY_HAND = "chosen by hand"


def value_of(run: Run, setting: str, similarity: str) -> float:
    return run.alpha_of(similarity) if setting == "alpha" else run_meanings_alpha(run, similarity)


def default_of(run: Run, setting: str, similarity: str) -> float:
    if setting == "alpha":
        return similarity_kind(similarity).alpha
    return default_meanings_alpha(run, similarity)


def is_saved(run: Run, setting: str, similarity: str) -> bool:
    if setting == "alpha":
        return run.annotations.saved_alpha(similarity) is not None
    return similarity in run.annotations.read("meanings", dict)


def save(run: Run, setting: str, similarity: str, alpha: float | None, how: str = BY_HAND) -> None:
    """None brings the default back. `how` ends the sentence of `methods`."""
    # A page's slider has only these steps, and must show the very value that exports use.
    if alpha is not None and alpha not in ALPHAS:
        raise InputError(f"A saved α must be from -1 to 10, in steps of 0.25, not {alpha}.")
    value = {similarity: None if alpha is None else float(alpha)}
    if run.early:
        how += f", on early figures from {run.early:,} of {run.settings.samples:,} draws"
    if setting == "alpha":
        if alpha is not None:
            _require_a_predictor(run)
        save_alphas(run, value, how)
        return
    with run.annotations.locked():
        run.annotations.save("meanings", value)
        run.annotations.save("methods", {f"{setting}:{similarity}": None if alpha is None else how})


def _require_a_predictor(run: Run) -> None:
    """If the run has scores, some measure must predict them."""
    result = None
    if given_columns(run):
        with suppress(InputError):  # too few scores to test anything by
            result = evaluate(run, against=default_target(run))
    if result and (why := against_saving(result.table, result.statistic, with_blend=False)):
        raise InputError(f"α was not saved, after a test against {result.target.label}. {why}")


def methods(run: Run, setting: str, similarity: str) -> str:
    """A sentence for a paper on the run's value. It says no more than the run has recorded."""
    how = "the default, which was not tuned to scores or judgements of this test set"
    if is_saved(run, setting, similarity):
        how = run.annotations.read("methods", dict).get(f"{setting}:{similarity}", "")
    alpha = value_of(run, setting, similarity)
    if how == BY_HAND and setting == "alpha":
        found = agreements(run, similarity, None).loc[alpha]
        rivals = {"plain_entropy": "with plain entropy", "halves": "between halves of the samples"}
        known = [f"{found[n]:.2f} {said}" for n, said in rivals.items() if not isnan(found[n])]
        how += f", at which S3E's rank correlation is {' and '.join(known)}" if known else ""
    return sentence(setting, similarity, alpha, how)


def sentence(setting: str, similarity: str, alpha: float, how: str) -> str:
    use = "S3E and SSS were computed with"
    if setting == "meanings_alpha":
        use = "Sampled translations were grouped into meanings by"
    scaling = f"the {similarity_kind(similarity).label} similarity S, scaled as S^exp(α)"
    return f"{use} {scaling} with α = {alpha:g}{f', {how}' if how else ''}."
