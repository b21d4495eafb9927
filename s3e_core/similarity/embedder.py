"""Sentence embeddings and word alignments from one pass, through sentence-transformers.

Each word takes its nearest word on the other side, as in SimAlign (Jalili Sabet et al., 2020).
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding, Transformer
from sentence_transformers.util import batch_to_device

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, Option
from s3e_core.records.draws import Alignment, Array
from s3e_core.runtime.devices import in_batches, pick_device, token_budget
from s3e_core.runtime.hub import Checkpoint, loading
from s3e_core.runtime.lanes import Pace, in_lanes
from s3e_core.runtime.precision import prepare
from s3e_core.text.markup import defuse
from s3e_core.text.words import word_spans

Offsets = Sequence[tuple[int, int]]
_BLOCK = 512  # words that are set against all of a text's tokens at once


class Encoded(NamedTuple):
    vector: Array
    states: Array  # shape (tokens, width)
    offsets: Offsets  # each token's characters, in the prompt and the text


Take = Callable[[int, Encoded], None]  # is given each text's place, so no states need be kept


class StaticEncoder:
    """Each token has one vector, whatever stands around it."""

    def __init__(self, model: SentenceTransformer, prompt: str) -> None:
        self.model, self.prompt = model, prompt
        self.table: Any = model[0]
        self.table.tokenizer.no_truncation()
        added = self.table.tokenizer.get_added_tokens_decoder().values()
        self.special_tokens = [token.content for token in added if token.special]

    def encode(self, texts: list[str], take: Take) -> None:
        weights = self.table.embedding.weight.detach()
        for at, vector in enumerate(self.model.encode(texts, show_progress_bar=False)):
            read = self.table.tokenizer.encode(self.prompt + texts[at], add_special_tokens=False)
            take(at, Encoded(vector, weights[read.ids].float().cpu().numpy(), read.offsets))


class TransformerEncoder:
    def __init__(self, model: SentenceTransformer, prompt: str) -> None:
        self.model, self.prompt, self.tokenizer = model.eval(), prompt, model.tokenizer
        self.special_tokens = self.tokenizer.all_special_tokens
        self.budget = 2 * token_budget(model.device)  # with no logits, more tokens fit
        model[0].get_submodule("model").config.output_hidden_states = True  # type: ignore[union-attr]
        model[0].register_forward_hook(_keep_states)

    def encode(self, texts: list[str], take: Take) -> None:
        lengths, limit = list(self._lengths(texts)), self.model.max_seq_length or math.inf

        def work(batch: list[int]) -> list[int]:
            own = [texts[at] for at in batch]
            read = zip(self._side_by_side(own), self._offsets(own), strict=True)
            for at, ((vector, states), offsets) in zip(batch, read, strict=True):
                take(at, _encoded(vector, states, offsets))
            return batch

        fitting = [at for at, length in enumerate(lengths) if length <= limit]
        in_batches(fitting, work, cost=lengths.__getitem__, budget=self.budget)
        for at in (at for at, length in enumerate(lengths) if length > limit):
            take(at, self._in_windows(texts[at], int(limit)))

    def _side_by_side(self, texts: list[str]) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Each text's vector, and its tokens' states."""
        features = self.model.preprocess(texts, prompt=self.prompt or None)
        features = batch_to_device(features, self.model.device)

        @torch.inference_mode()
        def work(rows: list[int], _pace: Pace) -> list[tuple[torch.Tensor, torch.Tensor]]:
            read = self.model(
                {k: v[rows] if torch.is_tensor(v) else v for k, v in features.items()}
            )
            masked = zip(read["token_states"], read["attention_mask"].bool(), strict=True)
            states = [states[mask] for states, mask in masked]
            return list(zip(read["sentence_embedding"], states, strict=True))

        return in_lanes(range(len(texts)), work, self.model.device)

    @torch.inference_mode()
    def _in_windows(self, text: str, limit: int) -> Encoded:
        """Each token takes its mean over the windows that hold it, and then all are pooled as one.

        So every token counts once, and a text just over the limit lies beside one just under it.
        """
        uncut = {"text": {"truncation": False, "max_length": None, "verbose": False}}
        whole = self.model.preprocess([text], prompt=self.prompt or None, processing_kwargs=uncut)
        whole = batch_to_device(whole, self.model.device)
        encoder, *rest = self.model
        places = windows(whole["input_ids"].shape[1], limit, *self._frame()).to(self.model.device)

        def work(batch: list[torch.Tensor]) -> list[torch.Tensor]:
            at = torch.stack(batch)
            read = encoder({k: v[0][at] if torch.is_tensor(v) else v for k, v in whole.items()})
            return list(torch.stack([read["token_embeddings"], read["token_states"]], dim=2))

        read = torch.cat(in_batches(list(places), work, cost=len, budget=self.budget))
        counts = torch.bincount(places.flatten())
        sums = read.new_zeros(len(counts), *read.shape[1:]).index_add(0, places.flatten(), read)
        embeddings, states = (sums / counts[:, None, None]).unbind(1)  # each (tokens, width)
        pooled = torch.nn.Sequential(*rest)(whole | {"token_embeddings": embeddings[None]})
        return _encoded(pooled["sentence_embedding"][0], states, self._offsets([text])[0])

    def _frame(self) -> tuple[int, int]:
        """How many tokens stand before a text, the prompt's included, and how many after it."""
        is_added = self.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        prompt = self.tokenizer.tokenize(self.prompt.rstrip())
        return is_added.index(0) + len(prompt), is_added[::-1].index(0)

    def _lengths(self, texts: list[str]) -> Iterator[int]:
        """In tokens. A few texts at a time, since a tokenizer's output is large."""
        for start in range(0, len(texts), 64):
            yield from map(len, self._tokenized(texts[start : start + 64])["input_ids"])

    def _offsets(self, texts: list[str]) -> list[Offsets]:
        """A tokenizer in pure Python knows none."""
        if not self.tokenizer.is_fast:
            return [[] for _ in texts]
        return self._tokenized(texts, return_offsets_mapping=True)["offset_mapping"]

    def _tokenized(self, texts: list[str], **options: bool) -> Any:
        shown = [self.prompt + text for text in texts]
        return self.tokenizer(shown, verbose=False, truncation=False, **options)


def windows(length: int, limit: int, head: int, tail: int) -> torch.Tensor:
    """The tokens' places in the fewest full windows, evenly spread, shape (windows, limit).

    Each has the first `head` tokens and the last `tail`.
    """
    count = math.ceil((length - head - tail) / (limit - head - tail))
    places = np.tile(np.arange(limit), (count, 1))
    places[:, head:] += np.linspace(0, length - limit, count).round().astype(int)[:, None]
    places[:, limit - tail :] = np.arange(length - tail, length)
    return torch.from_numpy(places)


def _encoded(vector: torch.Tensor, states: torch.Tensor, offsets: Offsets) -> Encoded:
    return Encoded(vector.cpu().numpy(), states[: len(offsets)].cpu().numpy(), offsets)


def _keep_states(_module: Any, _inputs: Any, features: dict[str, Any]) -> None:
    # At α = 10 only the distance from 1 matters, and bfloat16 can't tell 0.9995 from 1.
    features["token_embeddings"] = features["token_embeddings"].float()
    # The last third of the layers, 8 to 12 of 12, lie closest across languages.
    layers = features.pop("all_layer_embeddings")
    upper = layers[math.ceil((len(layers) - 1) * 2 / 3) :]
    features["token_states"] = sum(torch.nn.functional.normalize(s.float(), dim=-1) for s in upper)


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
            vectors[text] = read.vector[: self.model.truncate_dim]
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
