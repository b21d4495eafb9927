"""Which measures tell most when translations are compared, and what to know of each."""

import numpy as np

from s3e_core.analysis.columns import measure_table
from s3e_core.measures.catalog import Need, extra_measures, label, measure
from s3e_core.records.draws import Array
from s3e_core.store.run import Run

# As measured on MQM ratings: see "Ranking systems" in docs/results.md.
_AMONG_GOOD = (
    "Among good systems, such measures have ordered most pairs against professional raters' "
    "judgement: read the segments before you choose."
)
_STRONG = ("metricx", "llm_penalty")
# A judge that was spent on the most doubtful segments has not read a fair sample.
_MOST = 0.9


def measure_names(run: Run) -> list[str]:
    """The measures that the run has, the most telling first."""
    table = measure_table(run).dropna(axis=1, how="all")
    extra = [m.name for m in extra_measures()]

    def merits(name: str) -> tuple[bool, ...]:
        is_trusted = is_strong(run, name) and covers_most(run, np.isfinite(table[name].to_numpy()))
        return is_trusted, name in extra, name == "sss_embedding", sees_translation(name)

    return sorted(table, key=merits, reverse=True)


def covers_most(run: Run, is_judged: Array) -> bool:
    """Whether a judge has read nearly all the segments that can be read."""
    readable = ~run.skipped & (run.texts["source"].str.strip() != "").to_numpy()
    return is_judged[readable].sum() >= _MOST * readable.sum()


def is_strong(run: Run, name: str) -> bool:
    """Whether it is the score of a model that was made to rate translations."""
    return name in run.predictors or (name in _STRONG and name in run.judged_scores)


def needs_translator(run: Run, name: str) -> bool:
    """Whether a measure leans on a translator. One that is derived from others does, if any."""
    used = measure(name)
    if not (used.compute or used.has_alpha or Need.JUDGE in used.needs):
        return run.draw_source.has_draws
    return bool(used.needs & (Need.DRAWS | Need.PROBABILITIES))


def sees_translation(name: str) -> bool:
    """S3E and the baselines on the draws never look at the translation that is judged."""
    used = measure(name)
    return used.curve != "s3e" and not (used.is_baseline and Need.DRAWS in used.needs)


def caution(run: Run, name: str) -> str:
    if is_strong(run, name):
        return (
            f"{label(name)} is a model's opinion. How well it orders systems has not been measured "
            "here, and a judge may favour its own kind: read the segments before you choose."
        )
    if not needs_translator(run, name):
        return (
            f"{label(name)} needs no stand-in translator to judge by. But it knows nothing of "
            f"style, and can put a literal translation above a better, freer one. {_AMONG_GOOD}"
        )
    said = (
        f"{label(name)} leans on a stand-in translator: a model that judges the others' work, and "
        "favours text like its own. It can put a weak engine above a strong one, or above a person."
    )
    blind = " It looks only at that model's own translations of each source, not at the systems'."
    return f"{said} {_AMONG_GOOD}" if sees_translation(name) else said + blind
