"""Two runs' pooled draws, as they are kept in the cache and read without a model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from s3e_core.config.paths import POOLED
from s3e_core.config.validation import parsed
from s3e_core.errors import Command, InputError, counted
from s3e_core.meanings.corpus import run_meanings_alpha, signature
from s3e_core.meanings.pool import Pool, Verdict
from s3e_core.store.cache import Cache
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

CHUNK = 16  # sources in one entry of the cache
COLUMNS = ("disagreement", "p", "verdict", "source_words", "meanings")


@remembered
def _fingerprint(run: Run) -> str:
    """A text that changes with a run's draws, but not when it is copied, renamed or annotated."""
    model = run.manifest.models.get("model")
    told = run.settings.prompt, run.settings.context
    drawing = model and model.revision, run.draw_source.signature({}), told
    tallies = [run.scores.listed(name) for name in ("draws", "distinct", "translation")]
    return sha256(repr([run.manifest.input.digest, drawing, tallies]).encode()).hexdigest()


def _drawn(run: Run) -> pd.DataFrame:
    """The segments that have draws. Those with one `head` share them."""
    side = run.texts[["source"]].assign(head=run.scores.column("head"))
    side["repeat"] = side.groupby("source").cumcount()
    return side[(run.scores.column("draws") > 0) & ~run.stale].reset_index(names="row")


@dataclass(frozen=True, slots=True)
class Pairing:
    """What there is to pool. `runs` stand in one order, whichever of them was named first."""

    runs: tuple[Run, Run]
    is_swapped: bool
    lead: Run  # whose embedder and α of meanings serve
    heads: list[list[int]]  # for each pool, its row in each of the runs
    numbers: pd.Series  # of each segment's pool, by the rows of the run that was named first

    @classmethod
    def of(cls, first: Run, second: Run) -> "Pairing":
        names = f"'{first.name}' and '{second.name}'"
        if first.pair != second.pair:
            raise InputError(
                f"{names} translate {first.pair} and {second.pair}. Meanings can be pooled only "
                "within one language pair."
            )
        is_swapped = _fingerprint(first) > _fingerprint(second)
        runs = (second, first) if is_swapped else (first, second)
        sides = [_drawn(run) for run in runs]
        both = sides[0].merge(sides[1], on=["source", "repeat"])
        if both.empty:
            raise InputError(f"{names} share no source that has draws in both, so none to pool.")
        lead = next((r for r in (first, second) if "embedding" in r.settings.similarities), None)
        if lead is None:
            raise InputError(
                f"Pooling needs an embedder, and {names} have none. Add the embedding similarity "
                "to one of them with ",
                Command("resume", first.name),
                ".",
            )
        heads, numbers = np.unique(both[["head_x", "head_y"]], axis=0, return_inverse=True)
        own = sides[is_swapped].set_index("row").rename_axis(None)["head"]
        paired = pd.Series(numbers, both["row_y" if is_swapped else "row_x"]).reindex(own.index)
        # A run with several systems has more segments of a source, all with the same draws.
        ordered = paired.fillna(paired.groupby(own).transform("first")).dropna().astype(int)
        return cls(runs, is_swapped, lead, heads.astype(int).tolist(), ordered)

    @property
    def alpha(self) -> float:
        return run_meanings_alpha(self.lead, "embedding")

    @property
    def chunks(self) -> range:
        return range(-(-len(self.heads) // CHUNK))

    def key(self, part: int | str) -> list[Any]:
        embedder = self.lead.manifest.models["embedder"].revision, self.lead.settings.pooling
        return ["pools", *map(_fingerprint, self.runs), *embedder, float(self.alpha), part]

    def stored(self, cache: Cache, part: int | str) -> Any:
        """A chunk of pools by its number, or the "table" of them all. None if there is none yet."""
        return Cache(POOLED).get(self.key(part)) or cache.get(self.key(part))

    def is_done(self, cache: Cache) -> bool:
        return self.stored(cache, "table") is not None

    def store_chunk(self, cache: Cache, number: int, pools: Sequence[Pool]) -> None:
        cache.put(self.key(number), list(map(asdict, pools)))

    def chunk(self, cache: Cache, number: int) -> list[Pool]:
        return parsed(list[Pool], self.stored(cache, number) or [])

    def store_table(self, cache: Cache) -> None:
        pools = (pool for number in self.chunks for pool in self.chunk(cache, number))
        cache.put(self.key("table"), list(map(_row, pools)))


def _row(pool: Pool) -> list[Any]:
    shares = [[label, *pool.share_of(places).tolist()] for label, places in pool.groups]
    return [pool.disagreement, pool.p, pool.verdict, ", ".join(pool.source_words), shares]


@dataclass(frozen=True, slots=True)
class Pooled:
    """`segments` has the largest disagreement first, and is indexed by the first run's rows.

    Its `meanings` give each meaning's share of the first run's draws and then of the second's.
    A segment that lacks draws in either run is blank.
    """

    segments: pd.DataFrame
    summary: str
    signatures: list[str]
    pairing: Pairing
    cache: Cache

    @classmethod
    def read(cls, first: Run, second: Run, cache: Cache) -> "Pooled":
        """Only once a job has pooled the draws that the runs have now: see `Pairing.is_done`."""
        paired = pairing(first, second)
        table = pd.DataFrame(paired.stored(cache, "table"), columns=COLUMNS)
        spelt = "{0}: {2:.0%} / {1:.0%}" if paired.is_swapped else "{0}: {1:.0%} / {2:.0%}"
        table["meanings"] = ["; ".join(spelt.format(*m) for m in own) for own in table["meanings"]]
        table = table.iloc[paired.numbers].set_axis(paired.numbers.index)
        segments = first.texts[["id", "source"]].join(table)
        signatures = [signature(run, lead=paired.lead) for run in (first, second)]
        segments = segments.sort_values("disagreement", ascending=False, kind="stable")
        return cls(segments, tally(segments["verdict"]), signatures, paired, cache)

    def beside(self, compared: pd.DataFrame, rows: Sequence[int] | None) -> pd.DataFrame:
        """Joined to a comparison's segments. Of `rows`, one with a verdict is kept even if its
        measure is blank or infinite.
        """
        own = self.segments if rows is None else self.segments[self.segments.index.isin(rows)]
        own = own[own["verdict"].notna() | own.index.isin(compared.index)]
        return own.join(compared.drop(columns="source"))

    def pool(self, row: int) -> Pool | None:
        """One segment's meanings and draws. None if it has no draws in both runs."""
        if row not in self.pairing.numbers:
            return None
        number, at = divmod(int(self.pairing.numbers[row]), CHUNK)
        pools = self.pairing.chunk(self.cache, number)
        return None if not pools else pools[at].swapped() if self.pairing.is_swapped else pools[at]


@remembered
def pairing(first: Run, second: Run) -> Pairing:
    return Pairing.of(first, second)


def tally(verdicts: pd.Series) -> str:
    """The verdicts of some segments, in a sentence."""
    counts = verdicts.value_counts().reindex(list(Verdict), fill_value=0)
    said = (
        f"The models disagree on {counts[Verdict.DISAGREE]:,} of "
        f"{counted(len(verdicts), 'segment')}, differ in part on {counts[Verdict.PARTLY]:,}, are "
        f"torn alike over {counts[Verdict.TORN_ALIKE]:,} and agree on {counts[Verdict.AGREE]:,}."
    )
    rest = counts[Verdict.UNCLEAR] + counts[Verdict.NO_TRANSLATION]
    said += f" The draws give no verdict on {rest:,}." * bool(rest)
    lacking = verdicts.isna().sum()
    return said + f" One run or both lack draws for {lacking:,}." * bool(lacking)
