"""Teacher forcing: the probability and entropy of given token sequences."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from s3e_core.models.opening import Opening
from s3e_core.models.rows import cache_keyword, padded
from s3e_core.models.softmax import forced
from s3e_core.records.draws import Array
from s3e_core.runtime.devices import in_batches, token_budget

Ids = tuple[int, ...]
_PACKED_TOKENS = 2048  # attention over a packed row grows with its square


class Forced(NamedTuple):
    source: Ids
    start: Ids
    target: Ids


class Scored(NamedTuple):
    """A target's totals, and each of its tokens' surprisal, in nats."""

    logprob: float
    entropy: float
    surprisals: tuple[float, ...]


@torch.inference_mode()
def force(model: Any, items: Sequence[Forced], banned: Sequence[int]) -> list[Scored]:
    """Equal sources are encoded once."""
    budget = token_budget(model.device)
    if not model.config.is_encoder_decoder:
        return in_batches(
            items,
            lambda batch: _continue_prompts(model, batch, banned),
            cost=lambda item: len(item.source) + len(item.target),
            budget=budget,
        )
    sources = list(dict.fromkeys(item.source for item in items))
    states = in_batches(sources, lambda batch: _encode(model, batch), cost=len, budget=budget)
    encoded = dict(zip(sources, states, strict=True))
    return in_batches(
        items,
        lambda batch: _decode(model, batch, encoded, banned),
        cost=lambda item: len(item.target),
        budget=budget,
    )


@torch.inference_mode()
def force_packed(opening: Opening, items: Sequence[Forced]) -> list[Scored]:
    """For a decoder-only model of plain attention. What prompts or texts share is computed once."""
    by_source: dict[Ids, list[Forced]] = {}
    for item in items:
        by_source.setdefault(item.source, []).append(item)
    budget = min(token_budget(opening.model.device), _PACKED_TOKENS)
    groups = []
    for own in by_source.values():
        size = max(1, budget // max(len(item.target) for item in own))
        groups += [own[at : at + size] for at in range(0, len(own), size)]

    def cost(group: list[Forced]) -> int:
        source = group[0].source
        return len(source) - opening.shared([source]) + sum(len(item.target) for item in group)

    def work(batch: list[list[Forced]]) -> list[list[Scored]]:
        scored = iter(_packed(opening, [item for group in batch for item in group]))
        return [[next(scored) for _ in group] for group in batch]

    found = in_batches(groups, work, cost=cost, budget=budget)
    by_item = dict(zip(chain(*groups), chain(*found), strict=True))
    return [by_item[item] for item in items]


def _packed(opening: Opening, batch: list[Forced]) -> list[Scored]:
    """The batch's prefix tree as one row, in which each token sees only its ancestors."""
    model, known = opening.model, opening.shared([item.source for item in batch])
    nodes: dict[tuple[int, int], int] = {}  # by parent and token
    predicting: list[int] = []
    for item in batch:
        path = [-1]
        for token in (item.source + item.target[:-1])[known:]:
            path.append(nodes.setdefault((path[-1], token), len(nodes)))
        predicting += path[-len(item.target) :]
    sees = np.eye(len(nodes), dtype=bool)
    for (parent, _), node in nodes.items():
        if parent >= 0:
            sees[node] |= sees[parent]
    sees = np.pad(sees, [(0, 0), (known, 0)], constant_values=True)
    tensor = partial(torch.as_tensor, device=model.device)
    logits = model(
        input_ids=tensor([[token for _, token in nodes]]),
        position_ids=tensor(sees.sum(1) - 1)[None],
        attention_mask=tensor(sees)[None, None],
        logits_to_keep=tensor(predicting),
        use_cache=True,
        **{cache_keyword(model): opening.cache(known)},
    ).logits[0]
    figures = forced(logits, tensor([token for item in batch for token in item.target]), ())
    edges = np.cumsum([len(item.target) for item in batch])[:-1]
    return list(map(_scored, *(np.split(values, edges) for values in figures)))


def _encode(model: Any, sources: list[Ids]) -> list[Tensor]:
    ids, mask = padded(sources, model)
    states = model.get_encoder()(input_ids=ids, attention_mask=mask)[0]
    return [state[: len(source)] for state, source in zip(states, sources, strict=True)]


def _decode(
    model: Any, batch: list[Forced], encoded: dict[Ids, Tensor], banned: Sequence[int]
) -> list[Scored]:
    ids, mask = padded([item.source for item in batch], model)
    states: Any = pad_sequence([encoded[item.source] for item in batch], batch_first=True)
    # Never `labels=`, which FSMT gets wrong; and FSMT is causal only with input_ids and no cache.
    # Padding comes last, so the causal mask hides it.
    logits = model(
        input_ids=ids,
        attention_mask=mask,
        encoder_outputs=BaseModelOutput(last_hidden_state=states),
        decoder_input_ids=padded([item.start + item.target[:-1] for item in batch], model)[0],
        use_cache=False,
    ).logits
    return _totals(logits, batch, [len(item.start) - 1 for item in batch], banned)


def _continue_prompts(model: Any, batch: list[Forced], banned: Sequence[int]) -> list[Scored]:
    ids, mask = padded([item.source + item.target[:-1] for item in batch], model)
    skipped = min(len(item.source) for item in batch) - 1
    logits = model(
        input_ids=ids, attention_mask=mask, use_cache=False, logits_to_keep=ids.shape[1] - skipped
    ).logits[:, skipped - ids.shape[1] :]  # some models ignore `logits_to_keep`
    return _totals(logits, batch, [len(item.source) - 1 - skipped for item in batch], banned)


def _totals(
    logits: Tensor, batch: list[Forced], offsets: list[int], banned: Sequence[int]
) -> list[Scored]:
    """`offsets` says at which position each row's first scored token is predicted."""
    tokens = np.full(logits.shape[:2], -1)
    for row, item, offset in zip(tokens, batch, offsets, strict=True):
        row[offset : offset + len(item.target)] = item.target
    wanted = torch.as_tensor(tokens.clip(min=0).ravel(), device=logits.device)
    logprob, entropy = (
        values.reshape(tokens.shape) for values in forced(logits.flatten(0, 1), wanted, banned)
    )
    return [
        _scored(own[kept], spread[kept])
        for own, spread, kept in zip(logprob, entropy, tokens >= 0, strict=True)
    ]


def _scored(logprobs: Array, entropies: Array) -> Scored:
    surprisals = tuple((-logprobs).astype("f4").tolist())
    return Scored(float(logprobs.sum()), float(entropies.sum()), surprisals)
