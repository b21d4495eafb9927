"""The job that pools two runs' draws: only the embedder can say how far apart they lie."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from s3e_core.analysis.pooled import CHUNK, Pairing
from s3e_core.analysis.projection import classical
from s3e_core.meanings.contrast import pooled
from s3e_core.meanings.pool import Pool
from s3e_core.pipeline.hardware import Hardware
from s3e_core.records.progress import Progress
from s3e_core.similarity import embedding
from s3e_core.similarity.protocol import Context
from s3e_core.store.cache import Cache
from s3e_core.store.workspace import Workspace, scoring_run


@dataclass(frozen=True, slots=True)
class PoolingSpec:
    kind: ClassVar[str] = "pool"
    first: str
    second: str

    @property
    def name(self) -> str:
        """Of its job. It writes to no run, so it must not take a run's name."""
        return f"Pool of {self.first[:24]} + {self.second[:24]}".rstrip(" .")

    def steps(self, workspace: Workspace, name: str, hardware: Hardware) -> Iterator[Progress]:
        runs = (scoring_run(workspace.open(each)) for each in (self.first, self.second))
        return pool(Pairing.of(*runs), workspace.cache, hardware.device)


def pool(pairing: Pairing, cache: Cache, device: str) -> Iterator[Progress]:
    """It goes on from the chunks that are stored, and loads the embedder only for a new one."""
    lead, total = pairing.lead, len(pairing.heads)
    context = Context(lead.pair, lead.settings, lead.manifest.models, device, cache.through)
    for number in pairing.chunks:
        yield Progress(start := number * CHUNK, total)
        if pairing.stored(cache, number) is None:
            heads = pairing.heads[start : start + CHUNK]
            pairing.store_chunk(cache, number, list(_pools(pairing, heads, context)))
    if not pairing.is_done(cache):
        pairing.store_table(cache)
    yield Progress(total, total)


def _pools(pairing: Pairing, heads: list[list[int]], context: Context) -> Iterator[Pool]:
    first, second = (
        dict(run.each_compared(rows))
        for run, rows in zip(pairing.runs, zip(*heads, strict=True), strict=True)
    )
    sources = pairing.runs[0].texts["source"]
    records = [pooled(first[ours], second[theirs]) for ours, theirs in heads]
    seen = [record.source or sources[row] for record, (row, _) in zip(records, heads, strict=True)]
    for both, (row, _) in zip(embedding.compare(records, seen, context), heads, strict=True):
        count, points = len(first[row].draws.picks), classical(both.distances["embedding"])
        yield Pool.of(both, count, sources[row], context.pair.target, pairing.alpha, points)
