"""A batch of decoder rows that split and end, run on the transformers model's own layers."""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import Cache, DynamicCache, DynamicLayer, EncoderDecoderCache
from transformers.modeling_outputs import BaseModelOutput

from s3e_core.models.attention import Sharing, folded_by_hooks
from s3e_core.records import Array

_GROWTH = 16  # tokens of room that a cache gains at a time


def padded(rows: Sequence[Sequence[int]], model: Any, left: bool = False) -> tuple[Tensor, Tensor]:
    """Ids and mask, each (rows, longest). Some families place positions by the pad id."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    mask = mask[:, ::-1].copy() if left else mask
    ids = np.full(mask.shape, getattr(model.config, "pad_token_id", None) or 0)
    ids[mask] = [token for row in rows for token in row]
    return torch.as_tensor(ids, device=model.device), torch.as_tensor(mask, device=model.device).long()


class SlotLayer(DynamicLayer):
    """Keys and values with room to spare, so that a step copies only the rows that moved."""

    def __init__(self, slots: int) -> None:
        super().__init__()
        self.slots = slots  # the most rows there can still be
        self.length = 0
        self.store: Tensor | None = None  # (2, slots, heads, room, d)

    def update(self, keys: Tensor, values: Tensor, *_: Any, **__: Any) -> tuple[Tensor, Tensor]:
        rows, heads, added, size = keys.shape
        start, self.length = self.length, self.length + added
        if self.store is None or self.length > self.store.shape[3]:
            grown = keys.new_empty(2, self.slots, heads, start + max(added, _GROWTH), size)
            if self.store is not None:
                grown[:, :rows, :, :start] = self.store[:, :rows, :, :start]
            self.store = grown
        self.store[0, :rows, :, start : self.length] = keys
        self.store[1, :rows, :, start : self.length] = values
        return self.store[0, :rows, :, : self.length], self.store[1, :rows, :, : self.length]

    def get_seq_length(self) -> int:
        return self.length

    def move(self, sources: Tensor, targets: Tensor, slots: int) -> None:
        self.slots = slots
        if self.store is not None:
            used = self.store[:, :, :, : self.length]
            used.index_copy_(1, targets, used.index_select(1, sources))


class Rows:
    """Starts with one row a source. `logits` is (rows, vocabulary), for each row's next token."""

    def __init__(
        self, model: Any, sources: Sequence[Sequence[int]], start: Sequence[int], slots: int
    ) -> None:
        self.model = model
        self.owners = np.arange(len(sources))
        self.is_prompted = not model.config.is_encoder_decoder
        self.layers: list[Any] = [SlotLayer(slots) for _ in range(decoder_layers(model.config))]
        self.memory = DynamicCache()
        own = Cache(layers=self.layers)
        # transformers renamed this argument.
        known = inspect.signature(model.forward).parameters
        keyword = "cache" if "cache" in known else "past_key_values"
        ids, self.mask = padded(sources, model, left=self.is_prompted)
        if self.is_prompted:
            self.fixed: dict[str, Any] = {keyword: own, "use_cache": True}
            first = {
                "input_ids": ids,
                "position_ids": (self.mask.cumsum(1) - 1).clamp(min=0),
                "logits_to_keep": 1,
                keyword: self.memory,
            }
        else:
            encoded = model.get_encoder()(input_ids=ids, attention_mask=self.mask)[0]
            self.fixed = {
                "input_ids": None,
                "encoder_outputs": BaseModelOutput(last_hidden_state=encoded),
                keyword: EncoderDecoderCache(own, self.memory),
                "use_cache": True,
            }
            first = {"decoder_input_ids": ids.new_tensor([start] * len(sources))}
        self.logits: Tensor = model(**self.fixed | first, attention_mask=self.mask).logits[:, -1]

    def advance(self, parents: Array, tokens: Array, slots: int) -> Array:
        """Replace the rows by children, each its parent's prefix and a token. Gives their rows.

        `parents` is sorted. A parent's first child stays in its row where it can.
        """
        count, device = len(parents), self.model.device
        stays = np.r_[True, parents[1:] != parents[:-1]] & (parents < count)
        places = parents.copy()
        places[~stays] = np.setdiff1d(np.arange(count), parents[stays])
        moves = torch.as_tensor(np.stack([parents[~stays], places[~stays]]), device=device)
        for layer in self.layers:
            layer.move(moves[0], moves[1], slots)
        order = np.argsort(places)
        self.owners = self.owners[parents[order]]
        del self.logits  # or two of them would be held at once
        self.logits = self._step(torch.as_tensor(tokens[order, None], device=device))[:, -1]
        return places

    def _step(self, tokens: Tensor) -> Tensor:
        sharing = Sharing.of(self.memory, self.mask, self.owners, self.is_prompted)
        if self.is_prompted:
            positions = self.mask.sum(1)[sharing.cell // sharing.width] + self.layers[0].length
            step = {"input_ids": tokens, "position_ids": positions[:, None]}
        else:
            step = {"decoder_input_ids": tokens}
        if self.model.config.model_type == "fsmt":
            with folded_by_hooks(self.model, sharing):
                return self.model(**self.fixed | step).logits
        return self.model(**self.fixed | step, sharing=sharing).logits


def decoder_layers(config: Any) -> int:
    names = ("num_decoder_layers", "decoder_layers", "num_hidden_layers")
    return next(count for name in names if (count := getattr(config, name, None)))
