"""Sentence embeddings, through sentence-transformers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from cachetools import LRUCache
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from s3e_core.devices import in_batches, pick_device, token_budget
from s3e_core.hub import Checkpoint, loading
from s3e_core.markup import defuse
from s3e_core.precision import prepare
from s3e_core.records import Array
from s3e_core.settings import Settings


class Embedder:
    def __init__(self, checkpoint: Checkpoint, settings: Settings, device_name: str) -> None:
        device, pooling = pick_device(device_name), settings.pooling
        with loading(checkpoint.id):
            self.model = SentenceTransformer(
                checkpoint.id,
                revision=checkpoint.hub_revision,
                device=str(device),
                trust_remote_code=False,
                model_kwargs={"dtype": torch.float32},
            )
        encoder = self.model[0]
        if pooling:
            assert isinstance(encoder, Transformer)
            self.model[1] = Pooling(encoder.get_embedding_dimension(), pooling_mode=pooling)
        prepare(encoder, settings.precision, device)
        encoder.register_forward_hook(_pool_in_float32)
        self.budget = token_budget(device)
        self.special_tokens = self.model.tokenizer.all_special_tokens
        self.known: LRUCache[str, tuple[Array, bool]] = LRUCache(20_000)

    def embed(self, texts: Sequence[str]) -> dict[str, tuple[Array, bool]]:
        """Each distinct text's vector, and whether the embedder had to cut the text short."""
        found = {text: self.known[text] for text in texts if text in self.known}
        if new := [text for text in dict.fromkeys(texts) if text not in found]:
            safe = [defuse(text, self.special_tokens) for text in new]
            ids = self.model.tokenizer(safe, verbose=False, truncation=False)["input_ids"]
            lengths = dict(zip(safe, map(len, ids), strict=True))
            vectors = in_batches(safe, self._encode, cost=lengths.__getitem__, budget=self.budget)
            limit = self.model.max_seq_length or np.inf
            for text, row, vector in zip(new, ids, vectors, strict=True):
                found[text] = self.known[text] = vector, len(row) > limit
        return found

    def _encode(self, texts: list[str]) -> list[Array]:
        return list(self.model.encode(texts, batch_size=len(texts), show_progress_bar=False))


def _pool_in_float32(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
    # At α = 10 only the distance from 1 matters, and bfloat16 can't tell 0.9995 from 1.
    features["token_embeddings"] = features["token_embeddings"].float()
