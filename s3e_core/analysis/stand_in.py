"""What a reader must know before trusting an order of systems."""

from s3e_core.measures.catalog import Need, label, measure


def needs_translator(name: str) -> bool:
    """Doubt and the blend are made of other measures, and may lean on it through them."""
    used = measure(name)
    is_derived = not (used.compute or used.has_alpha)
    return is_derived or bool(used.needs & (Need.DRAWS | Need.PROBABILITIES))


def caution(name: str) -> str:
    if needs_translator(name):
        return (
            f"{label(name)} leans on a stand-in translator, which favours text like its own. "
            "It can put a weak engine above a strong one, or above a human translation."
        )
    return (
        f"{label(name)} needs no stand-in translator, which would favour text like its own. "
        "But it is no judge of style, and can put a literal translation above a better, freer one."
    )
