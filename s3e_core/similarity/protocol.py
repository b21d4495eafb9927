"""What the module behind a row of `settings.SIMILARITIES` offers, and what it is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any, Protocol, cast

from s3e_core.config.settings import SIMILARITIES, Settings
from s3e_core.records.draws import Compared
from s3e_core.records.flags import Flag
from s3e_core.runtime.hub import Checkpoint, Suggestion
from s3e_core.similarity.own import OwnSimilarity
from s3e_core.text.languages import Pair


@dataclass(frozen=True, slots=True)
class Context:
    pair: Pair
    settings: Settings
    models: dict[str, Checkpoint]
    device: str
    cached: Callable[[Any, Sequence[Any], Callable[[list[Any]], Sequence[Any]]], list[Any]]
    loaded: dict[str, Any] = field(default_factory=dict)  # models, kept from chunk to chunk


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
                added = OwnSimilarity(name, function).compare(*given)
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
