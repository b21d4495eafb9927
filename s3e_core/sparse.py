"""A matrix product at only some of its places."""

import warnings

import torch
from torch import Tensor


def pattern_of(columns: Tensor, width: int) -> Tensor:
    """A sparse matrix of zeros at each row's `columns`, which rise."""
    starts = torch.arange(0, columns.numel() + 1, columns.shape[1])
    with warnings.catch_warnings(action="ignore"):  # sparse tensors are "in beta"
        zeros = torch.zeros(columns.numel())
        return torch.sparse_csr_tensor(starts, columns.flatten(), zeros, (len(columns), width))


def products_at(pattern: Tensor, rows: Tensor, others: Tensor) -> Tensor:
    """`rows @ others.T`, computed only where the pattern has a place."""
    return torch.sparse.sampled_addmm(pattern, rows, others.T).values().view(len(rows), -1)
