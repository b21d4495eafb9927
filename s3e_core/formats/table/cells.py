"""What a table's cell holds: a text, a score, or draws that the user brings."""

import json
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

from s3e_core.config import limits
from s3e_core.errors import InputError, Option, counted
from s3e_core.formats.file import storable
from s3e_core.records.test_set import Sample

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?", re.IGNORECASE)
_GROUPED = re.compile(r"-?\d{1,3}([,. '])\d{3}(?:\1\d{3})*(?!\1)[.,]\d+")  # 1,234.5 or 1.234,5
_NO_SCORE = ("", "nan", "na", "n/a", "#n/a", "none", "null", "-")


def as_text(name: str, role: str, cell: Any) -> str | None:
    if isinstance(cell, list | dict):
        raise InputError(
            f"A {role} in {name} is a list or an object. Make each one text",
            (", or name another column with ", Option("columns", {role: "NAME"})),
            ".",
        )
    return None if cell is None else str(cell)


def holds_text(cells: Iterable[Any]) -> bool:
    """Whether some cell has letters, and is neither a number nor a missing one."""
    texts = (cell.strip() for cell in cells if isinstance(cell, str))
    return any(
        any(map(str.isalpha, text))
        and not (text.casefold() in _NO_SCORE or _NUMBER.fullmatch(text))
        for text in texts
    )


def read_number(cell: Any) -> float | None:
    """None for a blank. Takes a decimal comma; raises ValueError for text."""
    text = "" if cell is None else unicodedata.normalize("NFKC", str(cell))
    text = text.strip().replace("\N{MINUS SIGN}", "-")
    if text.casefold() in _NO_SCORE:
        return None
    if isinstance(cell, bool):
        return float(cell)
    text = text.removesuffix("%").strip()
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise ValueError(text)
    return number


def read_numbers(place: str, cells: Sequence[Any]) -> tuple[list[float | None], list[int]]:
    """A column of scores, and the positions of the cells that hold text, which are left blank."""
    values: list[float | None] = []
    wordy = []
    for at, cell in enumerate(cells):
        try:
            values.append(read_number(cell))
        except ValueError:
            values.append(None)
            wordy.append(at)
    typed = [str(c).strip() for c, value in zip(cells, values, strict=True) if value is not None]
    grouped = [text for text in typed if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text)]
    if grouped and len(grouped) == sum("," in text for text in typed):
        raise InputError(
            f"In {place}, the comma of {grouped[0]} could mark decimals or thousands. "
            "Write the scores with a decimal point and no thousands separator."
        )
    return values, wordy


def describe_wordy(place: str, cells: Sequence[Any], wordy: list[int]) -> list[str]:
    """A note on the cells that `read_numbers` found text in, if there are any."""
    return [
        f"In {place}, {counted(len(wordy), 'cell', 'hold')} text, not a number. Text counts as "
        f"blank. The first is '{str(cells[first])[:40]}', in segment {first + 1}."
        for first in wordy[:1]
    ]


def read_logprob(where: str, value: Any) -> float | None:
    if value is None or value == "":
        return None
    try:
        logprob = float(value)
    except (TypeError, ValueError):
        logprob = math.nan
    if not -math.inf < logprob <= 1e-6:
        raise InputError(
            f"{where}: {str(value)[:40]} is no log-probability. "
            "Give the natural logarithm, a finite number that is 0 or less."
        )
    return min(logprob, 0.0)


def read_samples(where: str, listed: Any) -> tuple[Sample, ...]:
    """A list of texts, or of {text, count, logprob}.

    A repeated text adds to its count, and its log-probability counts once.
    """
    if isinstance(listed, tuple):  # read already
        return listed
    shape = f'{where}: samples must be a list of texts or of {{"text", "count", "logprob"}}.'
    try:
        listed = json.loads(listed) if isinstance(listed, str) else listed
    except (ValueError, RecursionError):
        raise InputError(shape) from None
    if not isinstance(listed, list):
        raise InputError(shape)
    _check_draws(where, len(listed))
    merged: dict[str, Sample] = {}
    for item in listed:
        fields = {"text": item} if isinstance(item, str) else item
        if not isinstance(fields, dict) or not isinstance(text := fields.get("text"), str):
            raise InputError(shape)
        if text != storable(text):
            raise InputError(f"{where} has half of a surrogate pair. Correct the \\u escape.")
        count = 1 if fields.get("count") is None else fields["count"]
        if not isinstance(count, int | float) or not count >= 1 or count % 1 != 0:
            raise InputError(f"{where}: a sample's count must be a whole number, 1 or more.")
        logprob = _logprob(where, fields)
        if earlier := merged.get(text):
            count += earlier.count
            logprob = logprob if earlier.logprob is None else earlier.logprob
        merged[text] = Sample(text, int(count), logprob)
    _check_draws(where, sum(sample.count for sample in merged.values()))
    return tuple(merged.values())


def _logprob(where: str, fields: dict[str, Any]) -> float | None:
    """A draw's own, as we or vLLM name it, or else its tokens' sum, as an API lists them."""
    for name in ("logprob", "cumulative_logprob"):
        if (whole := read_logprob(where, fields.get(name))) is not None:
            return whole
    listed = fields["logprobs"] if isinstance(fields.get("logprobs"), dict) else fields
    if not (tokens := listed.get("token_logprobs") or listed.get("content")):
        return None
    each = [
        read_logprob(where, token.get("logprob") if isinstance(token, dict) else token)
        for token in (tokens if isinstance(tokens, list) else [None])
    ]
    if None in each:
        raise InputError(f"{where}: token_logprobs must be a list of numbers.")
    return math.fsum(filter(None, each))


def _check_draws(where: str, count: int) -> None:
    limits.enforce(count, limits.DRAWS, f"{where}: the number of draws", "Keep fewer.")
