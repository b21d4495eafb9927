"""What a reader must know before trusting an order of systems."""

from s3e_core.measures.catalog import Need, label, measure
from s3e_core.store.run import Run


def needs_translator(run: Run, name: str) -> bool:
    """Doubt and the blend are made of other measures, and lean on it if the run has one."""
    used = measure(name)
    if not (used.compute or used.has_alpha):
        return not run.settings.embedder_alone
    return bool(used.needs & (Need.DRAWS | Need.PROBABILITIES))


def caution(run: Run, name: str) -> str:
    if needs_translator(run, name):
        return (
            f"{label(name)} leans on a stand-in translator, which favours text like its own. "
            "It can put a weak engine above a strong one, or above a human translation."
        )
    return (
        f"{label(name)} needs no stand-in translator, which would favour text like its own. "
        "But it is no judge of style, and can put a literal translation above a better, freer one."
    )
