"""Epsilon sampling (Hewitt et al., 2022) over a prefix tree.

Draws that share a prefix share one decoder row. Each draw picks its next token with its own
random number, so a row splits exactly as independent draws would part.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from s3e_core.config.settings import Settings
from s3e_core.models.codec import Codec
from s3e_core.models.opening import Opening
from s3e_core.models.rows import Rows
from s3e_core.models.softmax import candidates
from s3e_core.records.draws import Array, Decoded
from s3e_core.records.flags import Flag
from s3e_core.runtime.lanes import Pace


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    ids: list[int]
    draws: range
    max_length: int
    likely_length: int

    @property
    def nodes(self) -> int:
        """A generous guess at the size of this source's tree."""
        return len(self.draws) * min(self.likely_length, self.max_length)


def random_streams(seed: int, text: str, draws: range, length: int) -> Array:
    """Uniform numbers, shape (draws, length)."""
    # Seeded by the sentence and the draw's index, so that batching, order and resuming
    # don't change them, and more draws only add to the first ones.
    source = int.from_bytes(hashlib.sha256(text.encode()).digest()[:16])
    return np.array([np.random.default_rng([seed, source, draw]).random(length) for draw in draws])


@torch.inference_mode()
def sample(
    model: Any,
    codec: Codec,
    requests: Sequence[Request],
    settings: Settings,
    opening: Opening | None = None,
    pace: Pace = lambda: None,
) -> list[list[Decoded]]:
    """Each request's draws, with the model's own probabilities and entropies."""
    sizes, seed = [len(request.draws) for request in requests], settings.seed
    limits = np.repeat([request.max_length for request in requests], sizes)
    uniforms = np.vstack([random_streams(seed, r.text, r.draws, limits.max()) for r in requests])
    tokens = np.full(uniforms.shape, -1)
    logprobs, entropies = np.zeros((2, len(limits)))

    nodes = sum(request.nodes for request in requests)
    sources = [request.ids for request in requests]
    memory = opening.cache(opening.shared(sources), len(sources)) if opening else None
    live = np.arange(len(limits))  # the unfinished draws
    row_of = np.repeat(np.arange(len(requests)), sizes)  # and the row that each is on
    rows = Rows(model, sources, codec.start, nodes, memory)
    for step in range(limits.max()):
        parent, token, weight, logprob, entropy = candidates(rows.logits, settings, codec.banned)
        pick = choose(parent, weight, row_of, uniforms[live, step])
        tokens[live, step] = token[pick]
        logprobs[live] += logprob[pick]
        entropies[live] += entropy[row_of]
        going = ~np.isin(token[pick], codec.ends) & (step + 1 < limits[live])
        live = live[going]
        if not len(live):
            break
        children, row_of = np.unique(pick[going], return_inverse=True)
        pace()
        rows.advance(parent[children], token[children])

    drawn = decoded(codec, tokens, logprobs, entropies)
    return [drawn[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]


def choose(parent: Array, probability: Array, row_of: Array, uniform: Array) -> Array:
    """For each draw, one of its row's candidates, by inverting their cumulative probability."""
    edges = np.r_[0, np.cumsum(probability)]
    first, last = np.searchsorted(parent, row_of), np.searchsorted(parent, row_of, "right")
    point = edges[first] + uniform * (edges[last] - edges[first])
    return np.clip(np.searchsorted(edges, point, "right") - 1, first, last - 1)


def decoded(codec: Codec, tokens: Array, logprobs: Array, entropies: Array) -> list[Decoded]:
    texts: dict[tuple[int, ...], str] = {}
    drawn = []
    for row, logprob, entropy in zip(tokens, logprobs.tolist(), entropies.tolist(), strict=True):
        ids = tuple(row[row >= 0].tolist())
        ended = ids[-1] in codec.ends
        if ids not in texts:
            texts[ids] = codec.decode(ids[:-1] if ended else ids)
        flags = () if ended else (Flag.DRAW_CUT_OFF,)
        drawn.append(
            Decoded(text=texts[ids], tokens=ids, logprob=logprob, entropy=entropy, flags=flags)
        )
    return drawn
