"""Sentence embeddings and word alignments from one pass, through sentence-transformers.

Each word takes its nearest word on the other side, as in SimAlign (Jalili Sabet et al., 2020).
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding, Transformer

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, Option
from s3e_core.records.draws import Alignment, Array
from s3e_core.runtime.devices import pick_device
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.runtime.precision import prepare
from s3e_core.similarity.encoders import Encoded, StaticEncoder, TransformerEncoder
from s3e_core.text.markup import defuse
from s3e_core.text.words import word_spans

_BLOCK = 512  # words that are set against all of a text's tokens at once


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
        first = self.model[0]
        self.prompt = self.model.prompts.get(self.model.default_prompt_name or "") or ""
        self.encoder: TransformerEncoder | StaticEncoder
        if isinstance(first, Transformer):
            if pooling:
                self.model[1] = Pooling(first.get_embedding_dimension(), pooling_mode=pooling)
            prepare(first, settings.precision, device)
            self.encoder = TransformerEncoder(self.model, self.prompt)
        elif not isinstance(first, StaticEmbedding):
            raise ModelError(
                f"The embedder {checkpoint.id} starts with a {type(first).__name__} module, which "
                "gives us no vector for each word. Name a transformer or a static embedder with ",
                Option("embedder"),
                ".",
            )
        elif pooling == "cls":
            raise ModelError(
                f"{checkpoint.id} is a static embedder, so it has no CLS token. Leave out ",
                Option("pooling"),
                ".",
            )
        else:
            self.encoder = StaticEncoder(self.model, self.prompt)

    def embed(self, texts: Sequence[str]) -> dict[str, Array]:
        """Each distinct text's vector."""
        return self._read(texts, lambda _text, _words: None)

    def embed_and_align(
        self, pairs: Sequence[tuple[str, str]]
    ) -> tuple[dict[str, Array], dict[tuple[str, str], Alignment]]:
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
    ) -> dict[str, Array]:
        distinct, vectors = list(dict.fromkeys(texts)), {}
        safe = [defuse(text, self.encoder.special_tokens) for text in distinct]

        def take(at: int, read: Encoded) -> None:
            text = distinct[at]
            vectors[text] = read.vector
            take_words(text, word_states(text, self.prompt + safe[at], read.offsets, read.states))

        self.encoder.encode(safe, take)
        return vectors


def word_states(text: str, read: str, offsets: Sequence[tuple[int, int]], states: Array) -> Array:
    """The unit mean of each word's tokens, shape (words, width), and 0 for a word with none.

    `offsets` point into `read`, which is `text` with a prefix and with spaces put in.
    """
    # Counted in visible characters from the end, a place is the same in both strings.
    words = _from_the_end(text)[np.array(word_spans(text), int).reshape(-1, 2)]
    tokens = _from_the_end(read)[np.array(offsets, int).reshape(-1, 2)]
    summed = np.zeros((len(words), states.shape[1]), np.float32)
    for at in range(0, len(words), _BLOCK):
        starts, ends = words[at : at + _BLOCK].T
        shared = np.minimum.outer(ends, tokens[:, 1]) > np.maximum.outer(starts, tokens[:, 0])
        summed[at : at + _BLOCK] = shared.astype(np.float32) @ states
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
        np.where(read & (partners <= np.iinfo(np.int16).max), partners, -1),
        np.where(read, cosines.max(axis=1, initial=0), np.nan).astype(np.float16),
        np.where(source_read, cosines.max(axis=0, initial=0), np.nan).astype(np.float16),
    )
