"""The tokens that many of a chat model's prompts start with, computed once."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import torch
from cachetools import LRUCache
from rapidfuzz.distance import Prefix
from transformers import DynamicCache

from s3e_core.models.attention import steadying
from s3e_core.models.codec import Codec
from s3e_core.models.rows import cache_keyword
from s3e_core.records.draws import InContext, SourceText

Item = TypeVar("Item")
Result = TypeVar("Result")


class Opening:
    """The system text, the instruction and any context: most of a short source's prompt."""

    def __init__(self, model: Any, ids: Sequence[int]) -> None:
        self.model, self.ids = model, tuple(ids)

    @cached_property
    def _states(self) -> Any:
        cache = DynamicCache()
        ids = torch.tensor([self.ids], device=self.model.device)
        keywords = {cache_keyword(self.model): cache, **steadying(self.model)}
        self.model(input_ids=ids, use_cache=True, logits_to_keep=1, **keywords)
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


class Openings:
    """One for bare sources, one for those with context, and one for each context that recurs."""

    def __init__(self, model: Any, codec: Codec) -> None:
        self.model, self.codec = model, codec
        self.kept: LRUCache[str | None, Opening] = LRUCache(4)

    def each(
        self,
        asked: Sequence[tuple[SourceText, Item]],
        work: Callable[[Opening | None, list[Item]], Sequence[Result]],
    ) -> list[Result]:
        """Run `work` on the items of each opening. The results are in the items' order."""
        if self.codec.start:  # an encoder's every token depends on all the others
            return list(work(None, [item for _, item in asked]))
        uses = Counter(s.context for s in {s for s, _ in asked} if isinstance(s, InContext))
        groups: dict[str | None, list[int]] = {}
        for index, (source, _) in enumerate(asked):
            context = source.context if isinstance(source, InContext) else None
            is_lone = context is not None and uses[context] == 1 and context not in self.kept
            groups.setdefault(" " if is_lone else context, []).append(index)
        results: dict[int, Result] = {}
        for context, indices in groups.items():
            found = work(self._of(context), [asked[index][1] for index in indices])
            results.update(zip(indices, found, strict=True))
        return [results[index] for index in range(len(asked))]

    def _of(self, context: str | None) -> Opening:
        if context not in self.kept:
            ids = self.codec.prompt("" if context is None else InContext("", context))
            self.kept[context] = Opening(self.model, ids)
        return self.kept[context]
