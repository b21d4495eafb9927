"""Draws that users bring: a list of texts, or of {text, count, logprob}."""

import json
import math
from typing import Any

from s3e_core import limits
from s3e_core.errors import InputError
from s3e_core.records import Sample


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
    """A repeated text adds to its count, and its log-probability counts once."""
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
        count = 1 if fields.get("count") is None else fields["count"]
        if not isinstance(count, int | float) or not count >= 1 or count % 1 != 0:
            raise InputError(f"{where}: a sample's count must be a whole number, 1 or more.")
        logprob = read_logprob(where, fields.get("logprob"))
        if earlier := merged.get(text):
            count += earlier.count
            logprob = logprob if earlier.logprob is None else earlier.logprob
        merged[text] = Sample(text, int(count), logprob)
    _check_draws(where, sum(sample.count for sample in merged.values()))
    return tuple(merged.values())


def _check_draws(where: str, count: int) -> None:
    limits.enforce(count, limits.DRAWS, f"{where}: the number of draws", "Keep fewer.")
