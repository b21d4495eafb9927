"""Sentence embeddings and word alignments from one pass, through sentence-transformers.

Each word takes its nearest word on the other side, as in SimAlign (Jalili Sabet et al., 2020).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer

from s3e_core.devices import in_batches, pick_device, token_budget
from s3e_core.hub import Checkpoint, loading
from s3e_core.markup import defuse
from s3e_core.precision import prepare
from s3e_core.records import Alignment, Array
from s3e_core.settings import Settings
from s3e_core.words import word_spans


class Embedded(NamedTuple):
    vector: Array
    cut: bool  # whether the embedder read only the text's start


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
        encoder.get_submodule("model").config.output_hidden_states = True  # type: ignore[union-attr]
        encoder.register_forward_hook(_keep_states)
        self.budget = 2 * token_budget(device)  # with no logits, more tokens fit
        self.special_tokens = self.model.tokenizer.all_special_tokens
        self.prompt = self.model.prompts.get(self.model.default_prompt_name or "") or ""

    def embed(self, texts: Sequence[str]) -> dict[str, Embedded]:
        """Each distinct text's vector."""
        return self._read(texts, lambda _text, _words: None)

    def embed_and_align(
        self, pairs: Sequence[tuple[str, str]]
    ) -> tuple[dict[str, Embedded], dict[tuple[str, str], Alignment]]:
        """The vectors of both sides of each (text, source), and each pair's alignment.

        Sources are read first, so that no other text's token states outlive their batch.
        """
        sources_of: dict[str, list[str]] = {}
        for text, source in pairs:
            sources_of.setdefault(text, []).append(source)
        sources: dict[str, Array] = {}
        alignments: dict[tuple[str, str], Alignment] = {}

        def align_with_sources(text: str, words: Array) -> None:
            for source in sources_of[text]:
                alignments[text, source] = align(words, sources[source])

        embedded = self._read((source for _, source in pairs), sources.__setitem__)
        for copy in sources_of.keys() & sources.keys():
            align_with_sources(copy, sources[copy])
        embedded |= self._read((t for t in sources_of if t not in sources), align_with_sources)
        return embedded, alignments

    def _read(
        self, texts: Iterable[str], take_words: Callable[[str, Array], None]
    ) -> dict[str, Embedded]:
        safe = {text: defuse(text, self.special_tokens) for text in texts}
        shown = {text: self.prompt + defused for text, defused in safe.items()}
        lengths = dict(zip(safe, self._lengths(list(shown.values())), strict=True))
        limit = self.model.max_seq_length or np.inf

        def work(batch: list[str]) -> list[Embedded]:
            rows: Any = self.model.encode(
                [safe[text] for text in batch],
                batch_size=len(batch),
                output_value=None,
                show_progress_bar=False,
            )
            all_offsets = self._offsets([shown[text] for text in batch])
            found = []
            for text, row, offsets in zip(batch, rows, all_offsets, strict=True):
                states = row["token_states"][row["attention_mask"].bool()].cpu().numpy()
                take_words(text, word_states(text, shown[text], offsets, states[: len(offsets)]))
                vector = row["sentence_embedding"].cpu().numpy()
                found.append(Embedded(vector, lengths[text] > limit))
            return found

        embedded = in_batches(list(safe), work, cost=lengths.__getitem__, budget=self.budget)
        return dict(zip(safe, embedded, strict=True))

    def _lengths(self, texts: list[str]) -> Iterator[int]:
        """In tokens. A few texts at a time, since a tokenizer's output is large."""
        for start in range(0, len(texts), 64):
            read = self.model.tokenizer(texts[start : start + 64], verbose=False, truncation=False)
            yield from map(len, read["input_ids"])

    def _offsets(self, texts: list[str]) -> list[list[tuple[int, int]]]:
        """The characters of each token that is read. A tokenizer in pure Python knows none."""
        if not self.model.tokenizer.is_fast:
            return [[] for _ in texts]
        options = {"truncation": True, "max_length": self.model.max_seq_length}
        return self.model.tokenizer(texts, return_offsets_mapping=True, **options)["offset_mapping"]


def _keep_states(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
    # At α = 10 only the distance from 1 matters, and bfloat16 can't tell 0.9995 from 1.
    features["token_embeddings"] = features["token_embeddings"].float()
    # The last third of the layers, 8 to 12 of 12, lie closest across languages.
    layers = features.pop("all_layer_embeddings")
    upper = layers[math.ceil((len(layers) - 1) * 2 / 3) :]
    features["token_states"] = sum(torch.nn.functional.normalize(s.float(), dim=-1) for s in upper)


def word_states(text: str, read: str, offsets: Sequence[tuple[int, int]], states: Array) -> Array:
    """The unit mean of each word's tokens, shape (words, width), and 0 for a word with none.

    `offsets` point into `read`, which is `text` with a prefix and with spaces put in.
    """
    # Counted in visible characters from the end, a place is the same in both strings.
    words = _from_the_end(text)[np.array(word_spans(text), int).reshape(-1, 2)]
    tokens = _from_the_end(read)[np.array(offsets, int).reshape(-1, 2)]
    shared = np.minimum.outer(words[:, 1], tokens[:, 1]) > np.maximum.outer(
        words[:, 0], tokens[:, 0]
    )
    summed = shared.astype(np.float32) @ states
    return summed / np.maximum(np.linalg.norm(summed, axis=1, keepdims=True), 1e-12)


def _from_the_end(text: str) -> Array:
    """For each place in the text, minus the number of visible characters after it."""
    before = np.cumsum([0, *(not character.isspace() for character in text)])
    return before - before[-1]


def align(text: Array, source: Array) -> Alignment:
    """From the `word_states` of both. A word with nothing to face has a cosine of 0."""
    read, source_read = text.any(axis=1), source.any(axis=1)
    cosines = np.where(np.outer(read, source_read), text @ source.T, -1)
    partners = cosines.argmax(axis=1) if source_read.any() else -1
    return Alignment.stored(
        np.where(read, partners, -1),
        np.where(read, cosines.max(axis=1, initial=0), np.nan).astype(np.float16),
        np.where(source_read, cosines.max(axis=0, initial=0), np.nan).astype(np.float16),
    )
