"""What the module behind a row of `settings.SIMILARITIES` offers, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Protocol, cast

import numpy as np

from s3e_core.config.functions import Function
from s3e_core.config.settings import SIMILARITIES, Settings
from s3e_core.errors import InputError, Option
from s3e_core.measures.entropy import ROUNDING
from s3e_core.records.draws import Array, Compared
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import Checkpoint, Suggestion
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True)
class Context:
    pair: Pair
    settings: Settings
    models: dict[str, Checkpoint]
    device: str
    cached: Callable[[Any, Sequence[Any], Callable[[list[Any]], Sequence[Any]]], list[Any]]
    loaded: dict[str, Any] = field(default_factory=dict)  # models, kept from chunk to chunk
    rounds: tuple[int, ...] = ()  # the numbers of draws at which a source is compared on its way


class Similarity(Protocol):
    """The last two are needed only if the row names a `model` setting."""

    def compare(
        self, records: Sequence[Compared], sources: Sequence[str], context: Context
    ) -> list[Compared]:
        """Each record `with_distances` between its texts."""

    def suggestions(self, pair: Pair) -> list[Suggestion]: ...

    def choose_models(
        self, pair: Pair, settings: Settings, notes: list[str]
    ) -> dict[str, Checkpoint]:
        """By role. Loads none of them."""


def similarity(name: str) -> Similarity:
    return cast(Similarity, import_module(SIMILARITIES[name].module))


def compare(
    records: Sequence[Compared], sources: Sequence[str], context: Context
) -> list[Compared]:
    """Give each record the similarities that it lacks."""
    done = list(map(_without_cut_embeddings, records))
    for name in context.settings.similarities:
        if lacking := [at for at, record in enumerate(done) if not record.has(name)]:
            given = [done[at] for at in lacking], [sources[at] for at in lacking]
            if function := context.settings.functions.get(name):
                added = [
                    record.with_distances(
                        name, 1 - _users_matrix(name, function, source, record.texts)
                    )
                    for record, source in zip(*given, strict=True)
                ]
            else:
                added = similarity(name).compare(*given, context)
            for at, record in zip(lacking, added, strict=True):
                done[at] = record
    return done


def _without_cut_embeddings(record: Compared) -> Compared:
    """A stored run may hold what an embedder made of a text's start alone."""
    if not any(Flag.EMBEDDER_CUT_OFF in output.flags for output in record.outputs):
        return record
    outputs = tuple(
        replace(output, flags=tuple(f for f in output.flags if f != Flag.EMBEDDER_CUT_OFF))
        for output in record.outputs
    )
    others = {name: matrix for name, matrix in record.distances.items() if name != "embedding"}
    return replace(record, outputs=outputs, distances=others)


def _users_matrix(name: str, function: str, source: str, texts: list[str]) -> Array:
    """What a user's own similarity gives. `function` is a plain string if read from a run."""
    if not isinstance(function, Function):
        raise InputError(
            f"The similarity '{name}' is your own function, which a run never imports. "
            "Name it again, on the command line or in Python",
            (": ", Option("similarities", f"{name}=MODULE:FUNCTION")),
            ".",
        )
    if (size := len(texts)) < 2:
        return np.eye(size)
    given = function(source, texts)
    try:
        matrix = np.asarray(given.tolist() if hasattr(given, "tolist") else given, np.float64)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (size, size):
        fault = f"no {size} × {size} matrix of numbers for its {size} texts"
    elif len(outside := matrix[~(abs(matrix - 0.5) <= 0.5 + ROUNDING)]):
        fault = f"{outside[0]:g}, but a similarity lies between 0 and 1"
    elif (lowest := matrix.diagonal().min()) < 1 - ROUNDING:
        fault = f"{lowest:g} on the diagonal, but a text's similarity to itself is 1"
    else:
        return np.maximum(matrix.clip(0, 1), np.eye(size))
    raise InputError(f"For “{source[:60]}”, the similarity '{name}' gave {fault}.")
