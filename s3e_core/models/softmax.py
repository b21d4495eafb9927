"""The pass over the vocabulary, in float32: log-probabilities and entropies, with no logits
kept.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from transformers import TopKLogitsWarper, TopPLogitsWarper

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, Option
from s3e_core.records.draws import Array
from s3e_core.runtime.devices import row_blocks

_NEVER = -1e9  # finite, so that its probability of 0 times it is 0
_LOG2_E = math.log2(math.e)


class _Block(NamedTuple):
    """Some rows' distributions. A token's log-probability is its logit less `log_total`."""

    weights: Tensor  # in proportion to the probabilities; the next block writes over them
    total: Tensor
    log_total: Tensor
    entropy: Tensor


def _blocks(logits: Tensor, banned: Sequence[int]) -> Iterator[_Block]:
    """In base 2 and in two reused buffers, which takes half the time of `softmax` and a product."""
    for token in banned:
        logits[:, token] = _NEVER
    buffers = None
    for block in row_blocks(logits):
        if buffers is None:
            buffers = block.new_empty(2, *block.shape)
        bits, weights = buffers[:, : len(block)]
        shift = block.amax(-1).mul_(-_LOG2_E)
        torch.exp2(torch.add(shift[:, None], block, alpha=_LOG2_E, out=bits), out=weights)
        total = weights.sum(-1)
        log2_total = total.log2()
        entropy = log2_total - bits.mul_(weights).sum(-1) / total
        yield _Block(weights, total, (log2_total - shift) / _LOG2_E, entropy / _LOG2_E)


def _reaching(values: Tensor, floors: Tensor) -> Tensor:
    """Flat indices of the values that reach their row's floor."""
    if values.device.type == "cpu":  # NumPy is several times as quick at this
        return torch.from_numpy(np.flatnonzero(values.numpy() >= floors.numpy()[:, None]))
    return (values >= floors[:, None]).view(-1).nonzero()[:, 0]


class Candidates(NamedTuple):
    """The tokens that may be drawn, in order of row and then token id."""

    rows: Array
    tokens: Array
    weights: Array  # in proportion to the chance of being drawn
    logprobs: Array  # the model's own, before any cut or temperature
    entropies: Array  # likewise, and one for each row


def candidates(logits: Tensor, settings: Settings, banned: Sequence[int]) -> Candidates:
    """The tokens that pass ε, and always the best one."""
    places, chances, totals, entropies, offset = [], [], [], [], 0
    for block in _blocks(logits, banned):
        weights, total = block.weights, block.total
        if settings.reshaping:
            first = offset // logits.shape[1]
            weights = _reshaped(logits[first : first + len(weights)].float(), settings)
            total = weights.sum(-1)
        floors = torch.minimum(weights.amax(-1), total * max(settings.epsilon, 1e-30))
        places.append((reaching := _reaching(weights, floors)) + offset)
        chances += [weights.view(-1)[reaching]] if settings.reshaping else []
        totals.append(block.log_total)
        entropies.append(block.entropy)
        offset += weights.numel()
    passing, entropy = torch.cat(places), _checked(entropies)
    rows, tokens = divmod(passing.cpu().numpy(), logits.shape[1])
    logprobs = _on_host([logits.reshape(-1)[passing].float()]) - _on_host(totals)[rows]
    drawn_by = _on_host(chances) if chances else np.exp(logprobs)
    return Candidates(rows, tokens, drawn_by, logprobs, entropy)


def _checked(entropies: Sequence[Tensor]) -> Array:
    if np.isnan(entropy := _on_host(entropies).clip(min=0)).any():
        raise ModelError(
            "The model's output is not a number. Try ", Option("precision", "exact"), "."
        )
    return entropy


def _reshaped(logits: Tensor, settings: Settings) -> Tensor:
    """Probabilities after each option, in the order of transformers' `generate()`."""
    logits = logits / settings.temperature
    if settings.top_k:
        logits = TopKLogitsWarper(settings.top_k)(None, logits)
    if settings.top_p < 1:
        logits = TopPLogitsWarper(settings.top_p)(None, logits)
    return logits.softmax(-1)


def forced(logits: Tensor, tokens: Tensor, banned: Sequence[int]) -> tuple[Array, Array]:
    """Each row's log-probability of its given token, and its entropy."""
    totals, entropies = zip(
        *((block.log_total, block.entropy) for block in _blocks(logits, banned)), strict=True
    )
    chosen = logits.gather(1, tokens[:, None])[:, 0].float()
    return _on_host([chosen]) - _on_host(totals), _on_host(entropies).clip(min=0)


def _on_host(blocks: Sequence[Tensor]) -> Array:
    return torch.cat(list(blocks)).cpu().numpy().astype("float64")
