"""A run's segments, put through the checks that are switched on for it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.errors import InputError
from s3e_core.markup import strip_markup
from s3e_core.review.checks import CHECKS, Unit, faults
from s3e_core.settings import require_choice
from s3e_core.store.run import Run
from s3e_core.words import count_words


class Detail(NamedTuple):
    check: str
    is_certain: bool
    sentence: str  # plain text, which quotes the user's


def findings(run: Run) -> pd.DataFrame:
    """The segments that a person could review, with their words and what every check `found`.

    This is the slow part of `checked`. It reads no annotation, so a page may keep it.
    """
    table = run.texts.drop(columns="reference").assign(flags=run.flags)
    table = table[~run.skipped & (table["source"].str.strip() != "")]
    units = _units(run, list(table.index))
    found = {unit: " ".join(faults(unit)) for unit in set(units) if unit}
    table = table.assign(
        words=[count_words(source) for source in table["source"]],
        found=[found[unit] if unit else "" for unit in units],
    )
    # A unit of tags alone has nothing to read, unless its tags are broken.
    is_left_out = [
        not words and "placeholders_differ" not in names and not strip_markup(source)
        for source, words, names in zip(
            table["source"], table["words"], table["found"], strict=True
        )
    ]
    return table[~np.array(is_left_out, dtype=bool)]


def checked(run: Run, table: pd.DataFrame | None = None) -> pd.DataFrame:
    """The segments with their certain failures, `checks`, and their doubtful ones, `cautions`.

    Each is a list of names with spaces between. `table` is `findings(run)`, if it was kept.
    """
    table = findings(run) if table is None else table
    off = switched_off(run)

    def column(is_certain: bool) -> pd.Series:
        wanted = {n for n, check in CHECKS.items() if check.is_certain == is_certain} - off
        kept = {
            names: " ".join(name for name in names.split() if name in wanted)
            for names in table["found"].unique()
        }
        return table["found"].map(kept).astype(str)

    return table.assign(checks=column(True), cautions=column(False)).drop(columns="found")


def counts(run: Run, table: pd.DataFrame | None = None) -> dict[str, int]:
    """How many segments each check finds fault with, whether it is switched on or off."""
    table = findings(run) if table is None else table
    tally = table["found"].map(str.split).explode().value_counts()
    return {name: int(tally.get(name, 0)) for name in CHECKS}


def details(run: Run, row: int) -> list[Detail]:
    """A sentence for each failure of a segment, and then for each caution."""
    (unit,), off = _units(run, [row]), switched_off(run)
    found = [
        Detail(name, CHECKS[name].is_certain, sentence)
        for name, sentences in (faults(unit) if unit else {}).items()
        for sentence in sentences
        if name not in off
    ]
    return sorted(found, key=lambda detail: not detail.is_certain)


def switched_off(run: Run) -> frozenset[str]:
    return run.annotations.read("checks", _names_off)


def switch(run: Run, off: Collection[str] = (), on: Collection[str] = ()) -> None:
    """Switch some checks, and leave the others as they are."""
    for name in (*off, *on):
        require_choice(name, CHECKS, "check")
        if name in off and name in on:
            raise InputError(f"'{name}' can't be switched both off and on. Choose one.")
    if changes := dict.fromkeys(off, "off") | dict.fromkeys(on):
        run.annotations.save("checks", changes)


def _names_off(held: dict[str, str]) -> frozenset[str]:
    return frozenset(name for name in CHECKS if held.get(name) == "off")


def _units(run: Run, rows: Sequence[int]) -> list[Unit | None]:
    """None for a segment that has no translation yet."""
    texts = run.texts.loc[rows]
    # The model's own translations can't have the markup that was hidden from it.
    own = run.input_table["hypothesis"].is_null().to_numpy(zero_copy_only=False)
    hidden = own & (not run.settings.keep_markup)
    return [
        Unit(
            strip_markup(source) if hidden[row] else source,
            translation,
            run.pair,
            plural_numbers(run, row),
        )
        if isinstance(translation, str)
        else None
        for row, source, translation in zip(rows, texts["source"], texts["hypothesis"], strict=True)
    ]


def plural_numbers(run: Run, row: int) -> tuple[int, ...]:
    """A user's own column may have this name, and hold anything."""
    extra = run.extras[row].get("plural_numbers")
    return tuple(n for n in extra if isinstance(n, int)) if isinstance(extra, list) else ()
