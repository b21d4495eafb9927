"""The tokens that all of a chat model's prompts start with, computed once."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from rapidfuzz.distance import Prefix
from transformers import DynamicCache

from s3e_core.models.rows import cache_keyword


class Opening:
    """The system text and the instruction, which are most of a short source's prompt."""

    def __init__(self, model: Any, ids: Sequence[int]) -> None:
        self.model, self.ids = model, tuple(ids)

    @cached_property
    def _states(self) -> Any:
        cache = DynamicCache()
        ids = torch.tensor([self.ids], device=self.model.device)
        keyword = {cache_keyword(self.model): cache}
        self.model(input_ids=ids, use_cache=True, logits_to_keep=1, **keyword)
        return cache

    def shared(self, prompts: Sequence[Sequence[int]]) -> int:
        """How many of its tokens they all start with. A prompt's last is left, for its logits."""
        return min(Prefix.similarity(self.ids, prompt[:-1]) for prompt in prompts)

    def cache(self, length: int, rows: int = 1) -> DynamicCache:
        """A new cache, in which each row holds the first `length` tokens."""
        cache = DynamicCache()
        for index, layer in enumerate(self._states.layers if length else ()):
            keys, values = (
                half[:, :, :length].expand(rows, -1, -1, -1) for half in (layer.keys, layer.values)
            )
            cache.update(keys, values, index)
        return cache
