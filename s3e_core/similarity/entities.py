"""Named-entity token recall (NETR) between texts."""

from collections.abc import Sequence

import numpy as np

from s3e_core.measures.segment import entity_tokens
from s3e_core.records import Array, Entity


def netr_matrix(entities: Sequence[Sequence[Entity]]) -> Array:
    """|f(yᵢ) ∩ f(yⱼ)| / |f(yᵢ)|, shape (k, k), and 1 in the row of a text with no entities."""
    sets = [entity_tokens(found) for found in entities]
    vocabulary = set().union(*sets)
    table = np.array([[token in tokens for token in vocabulary] for tokens in sets], np.float64)
    table = table.reshape(len(sets), len(vocabulary))
    sizes = table.sum(axis=1, keepdims=True)
    return np.where(sizes > 0, table @ table.T / np.maximum(sizes, 1), 1.0)
