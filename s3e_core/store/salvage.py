"""What can still be read of a scoring run that has lost its manifest or its input."""

from contextlib import suppress
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from s3e_core.config.settings import SIMILARITIES, similarity_kind
from s3e_core.errors import StoreError
from s3e_core.measures.catalog import measures, stored_columns
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.flags import Flag
from s3e_core.store import files, schema
from s3e_core.store.annotations import Annotations
from s3e_core.store.folder import INPUT, part_paths, read_parts
from s3e_core.store.manifest import read_manifest
from s3e_core.store.scores import Scores


def salvage(path: Path, alpha: float | None, estimator: str | None) -> tuple[pd.DataFrame, str]:
    """Each scored segment by its `number` in the input, and how its measures were taken."""
    similarities = _similarities(path)
    known = measures(similarities)
    wanted = {*stored_columns(similarities, in_context=True), *schema.ROW.names, "source"}
    parts = {
        n: part for n, part in read_parts(path, wanted, []).items() if "head" in part.column_names
    }
    if not parts:
        return pd.DataFrame(), ""
    scores = Scores.of(parts, 1 + max(part["row"].to_numpy().max() for part in parts.values()))
    flags = [" ".join(own or ()) for own in scores.listed("flags")]
    saved = Annotations(path / "annotations", path / "annotations")
    steps = {}
    for name in similarities:
        own = saved.saved_alpha(name) if alpha is None else alpha
        steps[name] = abs(ALPHAS - (similarity_kind(name).alpha if own is None else own)).argmin()
    estimator = estimator or _estimator(path, flags)
    measured = {
        m.name: scores.grid(m.column(estimator))[:, steps[m.similarity or ""]]
        if m.has_alpha
        else scores.column(m.name)
        for m in known
    }
    table = _texts(path, scores).assign(**measured, flags=flags)
    table = table[scores.table["row"].is_valid().to_numpy(zero_copy_only=False)]
    table = table.dropna(axis=1, how="all")
    alphas = {f"alpha_{name}": ALPHAS[at] for name, at in steps.items() if f"s3e_{name}" in table}
    how = [f"est:{estimator}", *(f"{name}:{own:g}" for name, own in alphas.items())]
    return table.assign(**alphas), "|".join(how)


def _similarities(path: Path) -> list[str]:
    """The built-in similarities, and any of the user's own that a part has."""
    names = list(SIMILARITIES)
    for part in part_paths(path):
        with suppress(*files.DAMAGE):
            names += schema.distance_columns(pq.read_schema(part).names)
    return list(dict.fromkeys(names))


def _estimator(path: Path, flags: list[str]) -> str:
    with suppress(StoreError):
        return getattr(read_manifest(path), "estimator", "x")
    return "x" if any(Flag.NO_PROBABILITIES in own for own in flags) else "xhat"


def _texts(path: Path, scores: Scores) -> pd.DataFrame:
    """Each segment's texts: from the input if it is there, or else as the models saw them."""
    sources = scores.listed("source")
    texts = pd.DataFrame(
        {
            "number": range(1, len(sources) + 1),
            "id": None,
            "source": [head if head is None else sources[head] for head in scores.listed("head")],
            "hypothesis": scores.listed("translation"),
        }
    )
    with suppress(*files.DAMAGE):
        given = files.read_table(path / INPUT, texts.columns).slice(0, len(texts))
        return given.to_pandas().combine_first(texts)[texts.columns]
    return texts
