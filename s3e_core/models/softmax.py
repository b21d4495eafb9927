"""The pass over the vocabulary, in float32: log-probabilities and entropies, with no logits
kept.
"""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from s3e_core.devices import row_blocks
from s3e_core.records import Array

_NEVER = -1e9  # finite, so that 0 · log 0 is 0


def _distributions(
    logits: Tensor, banned: Sequence[int]
) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
    """Log-probabilities, probabilities and entropies, a block of rows at a time."""
    for token in banned:
        logits[:, token] = _NEVER
    for block in row_blocks(logits):
        logprobs = block.log_softmax(-1)
        probabilities = logprobs.exp()
        yield logprobs, probabilities, -torch.linalg.vecdot(probabilities, logprobs)


def candidates(
    logits: Tensor, epsilon: float, banned: Sequence[int]
) -> tuple[Array, Array, Array, Array]:
    """The tokens that pass ε, and always the best one, in order of row and then token id.

    Gives their rows, ids and log-probabilities before the cut, and each row's full entropy.
    """
    places, values, entropies, offset = [], [], [], 0
    for logprobs, probabilities, entropy in _distributions(logits, banned):
        floor = probabilities.amax(-1, keepdim=True).clamp_(max=max(epsilon, 1e-30))
        passing = (probabilities >= floor).view(-1).nonzero()[:, 0]
        places.append(passing + offset)
        values.append(logprobs.view(-1)[passing])
        entropies.append(entropy)
        offset += logprobs.numel()
    rows, tokens = divmod(torch.cat(places).cpu().numpy(), logits.shape[1])
    return rows, tokens, _on_host(values), _on_host(entropies)


def forced(logits: Tensor, tokens: Tensor, banned: Sequence[int]) -> tuple[Array, Array]:
    """Each row's log-probability of its given token, and its entropy."""
    values, entropies, done = [], [], 0
    for logprobs, _, entropy in _distributions(logits, banned):
        values.append(logprobs.gather(1, tokens[done : done + len(logprobs), None])[:, 0])
        entropies.append(entropy)
        done += len(logprobs)
    return _on_host(values), _on_host(entropies)


def _on_host(blocks: list[Tensor]) -> Array:
    return torch.cat(blocks).cpu().numpy().astype("float64")
