"""Self-attention keys and values, kept once for each node of the prefix tree."""

import warnings
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import embedding_bag
from transformers import Cache, DynamicLayer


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
    with warnings.catch_warnings(action="ignore"):  # sparse tensors are "in beta"
        zeros = torch.zeros(columns.numel())
        return torch.sparse_csr_tensor(starts, columns.flatten(), zeros, (len(columns), width))


def _products_at(pattern: Tensor, rows: Tensor, others: Tensor) -> Tensor:
    """`rows @ others.T`, computed only where the pattern has a place."""
    return torch.sparse.sampled_addmm(pattern, rows, others.T).values().view(len(rows), -1)
