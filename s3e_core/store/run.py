"""A stored scoring run, read without any model."""

import json
import math
from collections.abc import Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from s3e_core.errors import InputError, StoreError
from s3e_core.languages import Pair
from s3e_core.measures.blend import Blend
from s3e_core.measures.entropy import ALPHAS, ESTIMATORS
from s3e_core.measures.segment import BASELINES, Distribution
from s3e_core.records import Array, Compared, Corpus, Flag, Segment
from s3e_core.settings import DEFAULT_ALPHA, Settings, require_choice
from s3e_core.store import files, schema
from s3e_core.store.folder import RunFolder, part_paths
from s3e_core.store.writer import SUMMARY


class Run(RunFolder):
    """The segments of a test set with their measures. Blanks are NaN or None."""

    @cached_property
    def settings(self) -> Settings:
        return Settings(**self.manifest["settings"])

    @property
    def pair(self) -> Pair:
        return Pair(*self.manifest["pair"])

    @property
    def estimator(self) -> str:
        return self.manifest["estimator"]

    @property
    def alpha(self) -> float:
        """The α that was saved with the run, or else the untuned default."""
        return self.annotation("tuning", {}).get("alpha", DEFAULT_ALPHA)

    @property
    def signature(self) -> str:
        """One line that says how the numbers were made."""
        return self.signature_with(self.estimator)

    def signature_with(self, estimator: str | None) -> str:
        settings = self.settings
        fields: dict[str, Any] = {"pair": self.pair, **self.checkpoints}
        if "model" not in fields:
            fields["draws"] = "own"
        elif settings.endpoint:
            fields |= {"n": settings.samples, "temperature": settings.temperature}
        else:
            fields |= {"n": settings.samples, "eps": settings.epsilon, "seed": settings.seed}
        optional = {
            "maxlen": settings.max_length,
            "pooling": settings.pooling,
            "prompt": settings.prompt and "custom",
            "markup": settings.keep_markup and "kept",
        }
        fields |= {name: value for name, value in optional.items() if value} | {
            "sim": "+".join(settings.similarities),
            "est": estimator or self.estimator,
            "prec": settings.precision,
            "version": self.manifest["versions"].get("s3e-dashboard", "unknown"),
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items())

    @cached_property
    def segments(self) -> tuple[Segment, ...]:
        return schema.segments_from(self.input_table)

    @cached_property
    def extras(self) -> list[dict[str, Any]]:
        """Each segment's other columns. Unlike `segments`, it leaves the user's draws unread."""
        return [json.loads(cell) for cell in self.input_table["extras"].to_pylist()]

    @property
    def skipped(self) -> Array:
        """For each segment, whether its file says to leave it alone."""
        return self.input_table["skip"].is_valid().to_numpy(zero_copy_only=False)

    @property
    def original(self) -> bytes | None:
        """The input file, for formats that go back out as they came."""
        path = self.path / "original"
        return path.read_bytes() if path.exists() else None

    @property
    def corpus(self) -> Corpus:
        """The input again, to resume or extend the run without its file."""
        given = self.manifest["input"]
        return Corpus(
            segments=self.segments,
            name=given["name"],
            pair=self.pair,
            columns=given["columns"],
            original=self.original,
        )

    @cached_property
    def scores(self) -> pa.Table:
        """The newest stored scores of each segment, in the input's order; null where pending."""
        table = self._summary() or self.read_parts(schema.SCORES)
        newest = np.full(len(self), -1)
        np.maximum.at(newest, table["row"].to_numpy(), np.arange(len(table)))
        return table.take(pa.array(newest, mask=newest < 0)).combine_chunks()

    def _summary(self) -> pa.Table | None:
        """A finished run's copy of its parts' scores, which spares opening each of them."""
        try:
            table = files.read_table(self.path / SUMMARY)
        except files.DAMAGE:
            return None
        named = set(table["part"].unique().to_pylist())
        return table if named == {path.name for path in part_paths(self.path)} else None

    @cached_property
    def complete(self) -> Array:
        """For each segment, whether it has all the draws and similarities of the settings."""
        return self.satisfies(self.settings)

    def satisfies(self, settings: Settings) -> Array:
        asked, held = (self.scores[name].to_pylist() for name in ("asked", "similarities"))
        wanted = set(settings.similarities)
        return np.array(
            [
                n is not None and n >= settings.samples and wanted <= set(names)
                for n, names in zip(asked, held, strict=True)
            ],
            bool,
        )

    def compared(self, row: int) -> Compared | None:
        """A segment's draws and matrices, or None if scoring has not reached it."""
        part = self.scores["part"][row].as_py()
        return part and self._part(part)[self.scores["head"][row].as_py()]

    def each_compared(self, rows: Iterable[int] | None = None) -> Iterator[tuple[int, Compared]]:
        """The row and record of every scored segment, or of `rows`, a part at a time."""
        parts, heads = (self.scores[name].to_pylist() for name in ("part", "head"))
        wanted = range(len(self)) if rows is None else rows
        for part, row in sorted((parts[row], row) for row in wanted if parts[row]):
            yield row, self._part(part)[heads[row]]

    def _part(self, name: str) -> dict[int, Compared]:
        path = self.path / "parts" / Path(name).name
        try:
            return _read_part(path, path.stat().st_mtime_ns)
        except files.DAMAGE as error:
            raise StoreError(
                f"Part {name} of the run '{self.name}' is damaged or gone. Resume the run "
                f"(`s3e resume {self.name}`) to compute it again."
            ) from error

    @property
    def scaled_measures(self) -> list[str]:
        """The run's measures that have an α."""
        return [name for name in schema.SCALED if name[4:] in self.settings.similarities]

    def column(self, name: str) -> Array:
        return self.scores[name].to_numpy().astype(np.float64)

    def grid(self, measure: str, estimator: str | None = None) -> Array:
        """A measure on the α grid, shape (segments, alphas)."""
        estimator = estimator or self.estimator
        require_choice(estimator, ESTIMATORS, "estimator")
        column = self.scores[f"{measure}_{estimator}"].combine_chunks()
        grid = np.full((len(self), len(ALPHAS)), np.nan)
        known = column.is_valid().to_numpy(zero_copy_only=False)
        grid[known] = column.flatten().to_numpy().reshape(-1, len(ALPHAS))
        return grid

    def measures(self, alpha: float | None = None, estimator: str | None = None) -> pd.DataFrame:
        """The export's measure columns. An α on the grid is a look-up; others are computed."""
        alpha = self.alpha if alpha is None else alpha
        if not (math.isfinite(alpha) and abs(alpha) <= 50):
            raise InputError(f"α must be a number between -50 and 50, not {alpha}.")
        estimator = estimator or self.estimator
        require_choice(estimator, ESTIMATORS, "estimator")
        if alpha in ALPHAS:
            at = list(ALPHAS).index(alpha)
            columns = {name: self.grid(name, estimator)[:, at] for name in schema.SCALED}
        else:
            columns = self._off_grid(alpha, estimator)
        columns |= {name: self.column(name) for name in BASELINES}
        extra = {name: self.column(name) for name in ("source_distance", "entity_recall")}
        if blend := self.blend:
            extra = {**extra, "blend": blend.apply(self.features(blend.alphas, blend.estimator))}
        for name in ("source_distance", "blend", "entity_recall"):
            if name in extra and not np.isnan(extra[name]).all():
                columns[name] = extra[name]
        return pd.DataFrame(columns)

    def _off_grid(self, alpha: float, estimator: str) -> dict[str, Array]:
        columns = {name: np.full(len(self), np.nan) for name in schema.SCALED}
        for row, compared in self.each_compared():
            spread = Distribution.of(compared, compared.output(row))
            for name, distances in compared.distances.items():
                for kind, curve in spread.curves(distances, estimator, np.array([alpha])).items():
                    columns[f"{kind}_{name}"][row] = curve[0]
        return columns

    @property
    def blend(self) -> Blend | None:
        saved = self.annotation("tuning", {}).get("blend")
        return saved and Blend(**saved)

    def features(self, alphas: dict[str, float], estimator: str | None = None) -> dict[str, Array]:
        """What a blend draws on: each scaled measure at its own α, and the rest."""
        scaled = {
            name: self.grid(name, estimator)[:, list(ALPHAS).index(a)] for name, a in alphas.items()
        }
        return scaled | {name: self.column(name) for name in (*BASELINES, "source_distance")}

    @cached_property
    def texts(self) -> pd.DataFrame:
        """id, source, hypothesis (the user's, or else the model's) and reference."""
        frame = self.input_table.select(["id", "source", "hypothesis", "reference"]).to_pandas()
        frame["hypothesis"] = frame["hypothesis"].fillna(self.scores["translation"].to_pandas())
        return frame

    @cached_property
    def flags(self) -> list[str]:
        return [
            " ".join((flags or []) + ([] if complete else [Flag.PENDING]))
            for flags, complete in zip(self.scores["flags"].to_pylist(), self.complete, strict=True)
        ]

    def labels(self) -> dict[str, Array]:
        """The quality columns, higher is better: the input's, attached ones and reviewers'
        marks.
        """
        given = self.input_table["quality"].to_numpy().astype(np.float64)
        labels = {} if np.isnan(given).all() else {"quality": given}
        for name, values in self.annotation("labels", {}).items():
            if name in labels:
                labels[f"{name}_input"] = labels[name]
            labels[name] = np.array(values, np.float64)
        if marks := self.annotation("marks"):
            labels["marks"] = np.full(len(self), np.nan)
            for row, mark in marks.items():
                labels["marks"][int(row)] = mark["verdict"] == "fine"
        return labels

    def table(self, alpha: float | None = None, estimator: str | None = None) -> pd.DataFrame:
        """One row a segment, in the input's order: its fields, its measures and its flags."""
        fields = self.texts.assign(**{"quality": np.nan} | self.labels())
        fields = fields.drop(
            columns=[n for n in ("reference", "quality") if fields[n].isna().all()]
        )
        computed = self.measures(alpha, estimator).assign(flags=self.flags)
        extras = pd.DataFrame(self.extras, dtype=object)
        if "sss_chrf" in extras:  # our own export, read back in
            extras = extras.drop(columns=computed.columns, errors="ignore")
        taken = {*fields, *computed}
        extras = extras.rename(columns=lambda name: f"{name}_input" if name in taken else name)
        return pd.concat([fields, extras, computed], axis=1)

    def samples_table(self) -> pd.DataFrame:
        """`hypothesis_logprob` and `samples`, in the form that reads back in as input."""
        rows: list[dict[str, Any]] = [{"hypothesis_logprob": None, "samples": []}] * len(self)
        for row, compared in self.each_compared():
            output = compared.output(row)
            spread = Distribution.of(compared, output)
            drawn = zip(spread.texts, spread.counts, spread.logprobs.tolist(), strict=True)
            rows[row] = {
                "hypothesis_logprob": output.hypothesis and output.hypothesis.logprob,
                "samples": [
                    {"text": text, "count": int(n), "logprob": None if math.isnan(p) else p}
                    for text, n, p in drawn
                    if n
                ],
            }
        return pd.DataFrame(rows)


@lru_cache(maxsize=8)
def _read_part(path: Path, _modified: int) -> dict[int, Compared]:
    return schema.compared_from(files.read_table(path))
