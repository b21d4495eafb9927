"""Which language pair to read, where a file states its own."""

from collections.abc import Iterable

from s3e_core.errors import AmbiguousInputError, Message, Option, counted
from s3e_core.formats.file import Reading
from s3e_core.text.languages import Pair, find_language, find_locale, find_pair


def stated_pair(source: str | None, target: str | None) -> Pair | None:
    return find_pair(source, target) if source and target else None


def choose_pair(name: str, stated: Iterable[Pair | None], reading: Reading) -> Pair | None:
    """The file's one pair, or the user's choice among its several."""
    chosen = choose_locales(name, dict.fromkeys(filter(None, stated)), reading)
    return Pair(*chosen) if chosen else reading.pair


def choose_locales(
    name: str, stated: Iterable[tuple[str, str]], reading: Reading
) -> tuple[str, str] | None:
    """As `choose_pair`, but as the file spells them: pt-BR and pt-PT may each have their texts."""
    labels = {f"{find_locale(s)}-{find_locale(t)}": (s, t) for s, t in stated if find_pair(s, t)}
    fitting = {
        label: own
        for label, own in labels.items()
        if all(
            side in (find_locale(code), find_language(code))
            for side, code in zip(reading.pair or (), own, strict=False)
        )
    }
    spelt = reading.spelt.lower().replace("_", "-")
    exact = [own for own in fitting.values() if spelt.endswith(f"-{find_locale(own[1])}".lower())]
    exact = sorted(exact, key=lambda own: len(own[1]))[-1:]  # en-pt-PT also ends in -pt
    if len(found := exact or list(fitting.values())) == 1 or not labels:
        return next(iter(found), None)
    listed = list(fitting or labels)
    cause = "has several language pairs" if fitting else f"has no {reading.pair} text"
    remedy = (" Choose with ", Option("pair"), ".")
    message = Message(f"{name} {cause} (it has {', '.join(listed)}).", remedy)
    raise AmbiguousInputError(message, "pair", listed)


def of_other_pairs(count: int, noun: str) -> tuple[str, ...]:
    """A note on the parts of a file that were left out, if there are any."""
    note = f"{counted(count, noun, 'were')} left out, being of other language pairs."
    return (note,) if count else ()
