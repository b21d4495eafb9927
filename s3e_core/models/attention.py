"""Attention in which all the decoder rows of a source read one copy of its keys and values.

Self-attention keys and values are kept once for each node of the prefix tree.
"""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding_bag, scaled_dot_product_attention
from transformers import AttentionInterface, AttentionMaskInterface, Cache, DynamicLayer
from transformers.integrations.sdpa_attention import sdpa_attention_forward
from transformers.masking_utils import sdpa_mask

from s3e_core.errors import ModelError
from s3e_core.records.draws import Array
from s3e_core.runtime.int8 import Int8Linear

_NAME = "s3e_shared"


class Tree:
    """A row is a path of nodes, so a split or a finished row moves no keys or values."""

    def __init__(self, layers: int, rows: int, capacity: int, device: torch.device) -> None:
        self.paths = torch.zeros((rows, 0), dtype=torch.long, device=device)  # (rows, tokens)
        self.nodes = 0
        self.capacity = capacity
        self.in_place = False  # if set, `scores` and `read` attend, and nothing is gathered
        self.layers: list[Any] = [_Nodes() for _ in range(layers)]
        self.cache = Cache(layers=self.layers)
        self._pattern: Tensor | None = None

    def grow(self, parents: Tensor, tokens: int = 1) -> None:
        """Make a row of each of `parents`, with `tokens` new nodes for the next pass to fill."""
        first, self.nodes = self.nodes, self.nodes + len(parents) * tokens
        new = torch.arange(first, self.nodes, device=parents.device).view(len(parents), tokens)
        self.paths = torch.cat([self.paths[parents], new], dim=1)
        if self.nodes > self.capacity:
            self.capacity = self.nodes * 3 // 2
        self._pattern = None
        for layer in self.layers:
            layer.plan = (self.paths, first, self.capacity, self.in_place)

    def scores(self, layer: int, query: Tensor) -> Tensor:
        """Of each row's query, (rows, heads, size), against its path: (rows, heads, tokens)."""
        rows, heads, size = query.shape
        keys = self.layers[layer].pool[0]
        if self._pattern is None:
            key_heads = torch.arange(heads) // (heads // keys.shape[1])
            columns = self.paths[:, None] * keys.shape[1] + key_heads[:, None]
            self._pattern = _pattern_of(columns.flatten(0, 1), len(keys) * keys.shape[1])
        found = _products_at(self._pattern, query.reshape(-1, size), keys.flatten(0, 1))
        return found.view(rows, heads, -1)

    def read(self, layer: int, weights: Tensor) -> Tensor:
        """The sums of the values along each path, given weights in the shape of `scores`."""
        assert self._pattern is not None
        values, flat = self.layers[layer].pool[1].flatten(0, 1), weights.flatten(0, 1)
        places = self._pattern.col_indices().view(flat.shape)
        read = embedding_bag(places, values, mode="sum", per_sample_weights=flat)
        return read.unflatten(0, weights.shape[:2])


class _Nodes(DynamicLayer):
    """One layer's nodes, behind the interface of a transformers cache."""

    plan: tuple[Tensor, int, int, bool]  # a copy, as a link back to the tree would delay freeing

    def __init__(self) -> None:
        super().__init__()
        self.length = 0
        self.pool: Tensor | None = None  # (2, capacity, heads, size)

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        paths, first, capacity, in_place = self.plan
        rows, heads, added, size = keys.shape
        self.length += added
        if self.pool is None or self.pool.shape[1] < capacity:
            old, self.pool = self.pool, keys.new_empty(2, capacity, heads, size)
            if old is not None:
                self.pool[:, :first] = old[:, :first]
        for half, states in zip(self.pool, (keys, values), strict=True):
            half[first : first + rows * added] = states.transpose(1, 2).flatten(0, 1)
        if in_place:  # the model reads only the shape of these
            return keys.expand(-1, -1, self.length, -1), values.expand(-1, -1, self.length, -1)
        return self.pool[0][paths].transpose(1, 2), self.pool[1][paths].transpose(1, 2)

    def get_seq_length(self) -> int:
        return self.length


def _pattern_of(columns: Tensor, width: int) -> Tensor:
    """A sparse matrix of zeros at each row's `columns`, which rise."""
    starts = torch.arange(0, columns.numel() + 1, columns.shape[1])
    zeros = torch.zeros(columns.numel())
    return torch.sparse_csr_tensor(starts, columns.flatten(), zeros, (len(columns), width))


def _products_at(pattern: Tensor, rows: Tensor, others: Tensor) -> Tensor:
    """`rows @ others.T`, computed only where the pattern has a place."""
    return torch.sparse.sampled_addmm(pattern, rows, others.T).values().view(len(rows), -1)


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
    # PyTorch says once that sparse tensors are "in beta". Two lanes can't each hush it safely.
    with warnings.catch_warnings(action="ignore"):
        _pattern_of(torch.zeros(1, 1, dtype=torch.long), 1)
    return _NAME


def steadying(model: Any) -> dict[str, torch.dtype]:
    """Keywords for a pass of the model, so that its result doesn't depend on the batch.

    Padding moves the last bit of a sum over tokens, which 8-bit layers would magnify. In float64
    that bit is lost when the sum is rounded back. FSMT's attention can't be reached.
    """
    is_rounded = any(isinstance(layer, Int8Linear) for layer in model.modules())
    is_ours = model.config._attn_implementation == _NAME
    return {"summed_in": torch.float64} if is_rounded and is_ours else {}


def _attend(
    module: Any,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    sharing: Sharing | None = None,
    summed_in: torch.dtype | None = None,
    **options: Any,
) -> tuple[Tensor, None]:
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise ModelError("Models with capped attention or attention sinks are not supported.")
    dtype, wide = query.dtype, summed_in or query.dtype
    if sharing is not None:
        scale = options.get("scaling") or query.shape[-1] ** -0.5
        if sharing.is_prompt:
            return _prompt_and_own(query * scale, key, value, module.layer_idx, sharing, wide), None
        if key is sharing.memory.layers[module.layer_idx].keys:  # type: ignore[union-attr]
            attend = _each_source if sharing.tree.in_place else _all_sources
            read = attend(query[:, :, 0].to(wide), key, value, sharing, scale)
            return read[:, None].to(dtype), None
        if sharing.tree.in_place:
            scores = sharing.tree.scores(module.layer_idx, query[:, :, 0]).mul_(scale)
            if (bias := options.get("position_bias")) is not None:
                scores += bias[:, :, 0]
            return sharing.tree.read(module.layer_idx, scores.softmax(-1))[:, None], None
    if (bias := options.get("position_bias")) is not None:
        options["position_bias"] = bias.to(wide)
    widened = (states.to(wide) for states in (query, key, value))
    return sdpa_attention_forward(module, *widened, attention_mask, **options)[0].to(dtype), None


def _all_sources(
    query: Tensor, key: Tensor, value: Tensor, sharing: Sharing, scale: float
) -> Tensor:
    """Cross-attention in one padded product. The query and the result are (rows, heads, size)."""
    queries, key, value = sharing.fold(query).transpose(1, 2), key.to(query), value.to(query)
    read = scaled_dot_product_attention(queries, key, value, sharing.mask, scale=scale)
    return sharing.unfold(read.transpose(1, 2))


def _each_source(
    query: Tensor, key: Tensor, value: Tensor, sharing: Sharing, scale: float
) -> Tensor:
    """The same with no padding, on which a processor would spend up to half of the time."""
    counts, lengths = sharing.owner.bincount().tolist(), sharing.mask.sum(-1).flatten().tolist()
    read = []
    for source, queries in enumerate(query.transpose(0, 1)[None].split(counts, 2)):
        if counts[source]:
            own = np.s_[source : source + 1, :, : lengths[source]]
            keys, values = key[own].to(query), value[own].to(query)
            found = scaled_dot_product_attention(queries, keys, values, scale=scale)
            read.append(found.transpose(1, 2))
    return torch.cat(read, 1)[0]


def _prompt_and_own(
    query: Tensor, key: Tensor, value: Tensor, layer: int, sharing: Sharing, wide: torch.dtype
) -> Tensor:
    """One softmax over the shared prompt and the row's own tokens.

    Letters: s source, w width, r row, h key head, g query head within it, t token, d feature.
    """
    prompt: Any = sharing.memory.layers[layer]
    tree, query = sharing.tree, query[:, :, 0].unflatten(1, (key.shape[1], -1))
    folded = sharing.fold(query.to(wide))
    on_prompt = torch.einsum("swhgd,shtd->swhgt", folded, prompt.keys.to(wide))
    on_prompt = sharing.unfold(on_prompt.masked_fill(~sharing.mask[:, None], -torch.inf))
    if tree.in_place:
        on_own = tree.scores(layer, query.flatten(1, 2)).unflatten(1, query.shape[1:3])
    else:
        on_own = query @ key.mT
    scores = torch.cat([on_prompt, on_own], -1)
    weights = scores.softmax(-1, dtype=torch.promote_types(wide, torch.float32)).to(wide)
    of_prompt, of_own = weights.split([on_prompt.shape[-1], key.shape[2]], -1)
    read = torch.einsum("swhgt,shtd->swhgd", sharing.fold(of_prompt), prompt.values.to(wide))
    of_own = of_own.to(value.dtype)
    own = (
        tree.read(layer, of_own.flatten(1, 2)) if tree.in_place else (of_own @ value).flatten(1, 2)
    )
    return (sharing.unfold(read).flatten(1, 2).to(own.dtype) + own)[:, None]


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
