"""Attention in which all the decoder rows of a source read one copy of its keys and values."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface, Cache
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from s3e_core.errors import ModelError
from s3e_core.models.tree import Tree
from s3e_core.records.draws import Array

_NAME = "s3e_shared"


@dataclass(frozen=True, slots=True)
class Sharing:
    """Which source each row belongs to, and what the sources hold in common with their rows."""

    tree: Tree
    memory: Cache  # cross-attention states, or those of a decoder-only model's prompt
    mask: Tensor  # (sources, 1, 1, length), True where there is a token
    owner: Tensor  # (rows,): each row's source
    rank: Tensor  # (rows,): its place among that source's rows
    width: int
    is_prompt: bool

    @classmethod
    def of(
        cls, tree: Tree, memory: Cache, mask: Tensor, owners: Array, is_prompt: bool
    ) -> "Sharing":
        ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)  # `owners` is sorted
        owner, rank = torch.as_tensor(np.stack([owners, ranks]), device=mask.device)
        width = int(ranks.max()) + 1
        return cls(tree, memory, mask[:, None, None].bool(), owner, rank, width, is_prompt)

    def fold(self, rows: Tensor) -> Tensor:
        """(rows, ...) to (sources, width, ...), so that a source's rows act as its queries."""
        grid = rows.new_zeros(len(self.mask) * self.width, *rows.shape[1:])
        grid.index_copy_(0, self.owner * self.width + self.rank, rows)
        return grid.unflatten(0, (-1, self.width))

    def unfold(self, grid: Tensor) -> Tensor:
        return grid.flatten(0, 1).index_select(0, self.owner * self.width + self.rank)


def register_attention() -> str:
    AttentionInterface.register(_NAME, _attend)
    AttentionMaskInterface.register(_NAME, sdpa_mask)  # without it, masks silently vanish
    return _NAME


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    sharing: Sharing | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise ModelError("Models with capped attention or attention sinks are not supported.")
    if sharing is not None:
        scale = options.get("scaling") or query.shape[-1] ** -0.5
        if sharing.is_prompt:
            return _prompt_and_own(query * scale, key, value, module.layer_idx, sharing), None
        if key is sharing.memory.layers[module.layer_idx].keys:  # type: ignore[union-attr]
            queries = sharing.fold(query[:, :, 0]).transpose(1, 2)  # (sources, heads, width, d)
            read = scaled_dot_product_attention(queries, key, value, sharing.mask, scale=scale)
            return sharing.unfold(read.transpose(1, 2))[:, None], None
        if sharing.tree.in_place:
            scores = sharing.tree.scores(module.layer_idx, query[:, :, 0]).mul_(scale)
            if (bias := options.get("position_bias")) is not None:
                scores += bias[:, :, 0]
            return sharing.tree.read(module.layer_idx, scores.softmax(-1))[:, None], None
    return sdpa_attention_forward(module, query, key, value, attention_mask, **options)


def _prompt_and_own(
    query: Tensor, key: Tensor, value: Tensor, layer: int, sharing: Sharing
) -> Tensor:
    """One softmax over the shared prompt and the row's own tokens.

    Letters: s source, w width, r row, h key head, g query head within it, t token, d feature.
    """
    prompt: Any = sharing.memory.layers[layer]
    tree, query = sharing.tree, query[:, :, 0].unflatten(1, (key.shape[1], -1))
    on_prompt = torch.einsum("swhgd,shtd->swhgt", sharing.fold(query), prompt.keys)
    on_prompt = sharing.unfold(on_prompt.masked_fill(~sharing.mask[:, None], -torch.inf))
    if tree.in_place:
        on_own = tree.scores(layer, query.flatten(1, 2)).unflatten(1, query.shape[1:3])
    else:
        on_own = query @ key.mT
    weights = torch.cat([on_prompt, on_own], -1).float().softmax(-1).to(value.dtype)
    of_prompt, of_own = weights.split([on_prompt.shape[-1], key.shape[2]], -1)
    read = torch.einsum("swhgt,shtd->swhgd", sharing.fold(of_prompt), prompt.values)
    own = (
        tree.read(layer, of_own.flatten(1, 2)) if tree.in_place else (of_own @ value).flatten(1, 2)
    )
    return (sharing.unfold(read).flatten(1, 2) + own)[:, None]


@contextmanager
def folded_by_hooks(model: Any, sharing: Sharing) -> Iterator[None]:
    """The same folding for FSMT, which ignores attention functions and puts time first."""

    def before(_module: Any, args: Any, kwargs: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        query = sharing.fold(kwargs["query"][0]).transpose(0, 1).contiguous()
        return args, kwargs | {"query": query, "key_padding_mask": ~sharing.mask[:, 0, 0]}

    def after(_module: Any, _args: Any, output: tuple[Tensor, Any]) -> tuple[Tensor, None]:
        return sharing.unfold(output[0].transpose(0, 1))[None], None

    with ExitStack() as hooks:
        for layer in model.get_decoder().layers:
            attention = layer.encoder_attn
            hooks.enter_context(attention.register_forward_pre_hook(before, with_kwargs=True))
            hooks.enter_context(attention.register_forward_hook(after))
        yield
