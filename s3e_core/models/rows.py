"""A batch of decoder rows that split and end, run on the transformers model's own layers."""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import DynamicCache, EncoderDecoderCache
from transformers.modeling_outputs import BaseModelOutput

from s3e_core.models.attention import Sharing, Tree, folded_by_hooks, steadying
from s3e_core.records.draws import Array


def padded(rows: Sequence[Sequence[int]], model: Any, left: bool = False) -> tuple[Tensor, Tensor]:
    """Ids and mask, each (rows, longest). Some families place positions by the pad id."""
    lengths = np.array([len(row) for row in rows])
    mask = np.arange(lengths.max()) < lengths[:, None]
    mask = mask[:, ::-1].copy() if left else mask
    ids = np.full(mask.shape, getattr(model.config, "pad_token_id", None) or 0)
    ids[mask] = [token for row in rows for token in row]
    return torch.as_tensor(ids, device=model.device), torch.as_tensor(
        mask, device=model.device
    ).long()


def cache_keyword(model: Any) -> str:
    """transformers renamed this argument."""
    return "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"


class Rows:
    """Starts with one row a source. `logits` is (rows, vocabulary), for each row's next token."""

    def __init__(
        self,
        model: Any,
        sources: Sequence[Sequence[int]],
        start: Sequence[int],
        nodes: int,
        memory: DynamicCache | None = None,
    ) -> None:
        """`nodes` is a guess at the size of the tree, which grows past it if need be.

        `memory` holds the first tokens of each prompt, if they are computed already.
        """
        self.model = model
        self.owners = np.arange(len(sources))
        self.is_prompted = not model.config.is_encoder_decoder
        self.is_hooked = model.config.model_type == "fsmt"
        self.memory = DynamicCache() if memory is None else memory
        self.tree = Tree(decoder_layers(model.config), len(sources), nodes, model.device)
        self.tree.grow(torch.arange(len(sources), device=model.device), len(start))
        keyword, known = cache_keyword(model), self.memory.get_seq_length()
        ids, mask = padded([source[known:] for source in sources], model, left=self.is_prompted)
        self.mask = torch.cat([mask.new_ones(len(mask), known), mask], 1)
        steady = steadying(model)
        self.fixed: dict[str, Any] = steady | {keyword: self.tree.cache, "use_cache": True}
        if self.is_prompted:
            first = {
                "input_ids": ids,
                "position_ids": (self.mask.cumsum(1) - 1).clamp(min=0)[:, known:],
                "logits_to_keep": 1,
                keyword: self.memory,
            }
        else:
            encoded = model.get_encoder()(input_ids=ids, attention_mask=self.mask, **steady)[0]
            self.fixed |= {
                "input_ids": None,
                "encoder_outputs": BaseModelOutput(last_hidden_state=encoded),
                keyword: EncoderDecoderCache(self.tree.cache, self.memory),
            }
            first = {"decoder_input_ids": ids.new_tensor([start] * len(sources))}
        self.logits: Tensor = model(**self.fixed | first, attention_mask=self.mask).logits[:, -1]
        # A GPU gathers paths cheaply; on a processor the copies would cost a third of the time.
        self.tree.in_place = model.device.type == "cpu" and not self.is_hooked

    def advance(self, parents: Array, tokens: Array) -> None:
        """Replace the rows by children, each a parent's prefix and a token. `parents` is sorted."""
        self.owners = self.owners[parents]
        moved, fed = torch.as_tensor(np.stack([parents, tokens]), device=self.model.device)
        self.tree.grow(moved)
        del self.logits  # or two of them would be held at once
        self.logits = self._step(fed[:, None])[:, -1]

    def _step(self, tokens: Tensor) -> Tensor:
        sharing = Sharing.of(self.tree, self.memory, self.mask, self.owners, self.is_prompted)
        if self.is_prompted:
            positions = self.mask.sum(1)[sharing.owner] + self.tree.paths.shape[1] - 1
            step = {"input_ids": tokens, "position_ids": positions[:, None]}
        else:
            step = {"decoder_input_ids": tokens}
        if self.is_hooked:
            with folded_by_hooks(self.model, sharing):
                return self.model(**self.fixed | step).logits
        return self.model(**self.fixed | step, sharing=sharing).logits


def decoder_layers(config: Any) -> int:
    names = ("num_decoder_layers", "decoder_layers", "num_hidden_layers")
    config = getattr(config, "text_config", config)  # of a model that also reads pictures
    return next(count for name in names if (count := getattr(config, name, None)))
