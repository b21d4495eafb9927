"""Teacher forcing: the probability and entropy of given token sequences."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers.modeling_outputs import BaseModelOutput

from s3e_core.devices import in_batches, token_budget
from s3e_core.models.rows import padded
from s3e_core.models.softmax import forced

Ids = tuple[int, ...]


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
        np.where(tokens >= 0, values.reshape(tokens.shape), 0)
        for values in forced(logits.flatten(0, 1), wanted, banned)
    )
    return [
        Scored(float(own.sum()), float(spread.sum()), tuple((-own[scored]).astype("f4").tolist()))
        for own, spread, scored in zip(logprob, entropy, tokens >= 0, strict=True)
    ]
