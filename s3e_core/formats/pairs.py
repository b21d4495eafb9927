"""Which language pair to read, where a file states its own."""

from collections.abc import Iterable

from s3e_core.errors import AmbiguousInputError, Message, Option, counted
from s3e_core.formats.file import Reading
from s3e_core.text.languages import Pair, find_language, find_pair


def stated_pair(source: str | None, target: str | None) -> Pair | None:
    return find_pair(source, target) if source and target else None


def choose_pair(name: str, stated: Iterable[Pair | None], reading: Reading) -> Pair | None:
    """The file's one pair, or the user's choice among its several."""
    pairs = [pair for pair in dict.fromkeys(stated) if pair]
    if reading.pair in pairs or not pairs:
        return reading.pair
    if len(pairs) == 1 and reading.pair in (None, tuple(map(find_language, pairs[0]))):
        return pairs[0]
    raise which_pair(name, list(map(str, pairs)), reading)


def which_pair(name: str, listed: list[str], reading: Reading) -> AmbiguousInputError:
    cause = f"has no {reading.pair} text" if reading.pair else "has several language pairs"
    message = Message(
        f"{name} {cause} (it has {', '.join(listed)}).", (" Choose with ", Option("pair"), ".")
    )
    return AmbiguousInputError(message, "pair", listed)


def of_other_pairs(count: int, noun: str) -> tuple[str, ...]:
    """A note on the parts of a file that were left out, if there are any."""
    note = f"{counted(count, noun, 'were')} left out, being of other language pairs."
    return (note,) if count else ()
