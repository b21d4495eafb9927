"""The two terms of XMI: the bits that a model spends on a reference, with or without its source."""

import math
from collections.abc import Sequence
from typing import Any

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.models.chat import language_model
from s3e_core.models.codec import Codec
from s3e_core.models.families import translation_codec
from s3e_core.models.forcing import Forced, Scored, force, force_packed
from s3e_core.models.loading import Network
from s3e_core.models.local import LocalTranslator
from s3e_core.models.opening import Opening
from s3e_core.models.plain import can_share
from s3e_core.models.spans import token_spans
from s3e_core.text.languages import Pair


class CrossEntropy:
    def __init__(self, network: Network, prompt: str | None = None) -> None:
        self.network, self.prompt = network, prompt
        self.codecs: dict[Pair, Codec] = {}
        self.opening: Opening | None = None

    def codec(self, pair: Pair) -> Codec:
        """A pair with no source language asks for a causal language model."""
        if pair not in self.codecs:
            self.codecs[pair] = self._codec(pair)
        return self.codecs[pair]

    def _codec(self, pair: Pair) -> Codec:
        vocabulary = self.network.vocabulary
        if pair.source:
            return translation_codec(vocabulary, pair, self.prompt)
        if vocabulary.config.is_encoder_decoder:
            raise ModelError(
                f"{vocabulary.name} is not a causal language model. Name one, or `self`."
            )
        return language_model(vocabulary)

    def covers(self, pair: Pair) -> bool:
        try:
            self.codec(pair)
        except NotCoveredError:
            return False
        return True

    def score(self, sentences: Sequence[tuple[Pair, str | None, str]]) -> list[dict[str, Any]]:
        """Each reference's row of `xmi_run.TERMS`. One that is too long has no bits.

        A sentence is (pair, source, reference). With no source, it is the language model's term.
        """
        entries: list[dict[str, Any]] = []
        items: dict[int, Forced] = {}
        for at, (pair, source, reference) in enumerate(sentences):
            codec = self.codec(pair)
            ids = codec.sourceless if source is None else codec.source(source)
            assert ids is not None
            target = (*codec.target(reference), codec.ends[0])
            entries.append({"bits": None, "unknown": target.count(codec.unknown)})
            if len(target) <= codec.room(ids):
                items[at] = Forced(tuple(ids), codec.start, target)
        for at, scored in self._force(items, [pair for pair, _, _ in sentences]).items():
            pair, _, reference = sentences[at]
            entries[at] |= {
                "bits": -scored.logprob / math.log(2),
                "token_bits": [nats / math.log(2) for nats in scored.surprisals],
                "spans": token_spans(items[at].target[:-1], reference, self.codec(pair).decode),
            }
        return entries

    def _force(self, items: dict[int, Forced], pairs: list[Pair]) -> dict[int, Scored]:
        """A chat model reads its system text once, and a direction's instruction once a batch."""
        model, codec = self.network.model, self.codec(pairs[0])
        longest = max((len(item.source + item.target) for item in items.values()), default=0)
        if codec.start or not can_share(self.network.vocabulary, longest):
            return dict(zip(items, force(model, [*items.values()], codec.banned), strict=True))
        self.opening = self.opening or Opening(model, codec.source(""))
        found: dict[int, Scored] = {}
        for pair in dict.fromkeys(pairs):
            own = {at: item for at, item in items.items() if pairs[at] == pair}
            found.update(zip(own, force_packed(self.opening, [*own.values()]), strict=True))
        return found

    def translate(self, sentences: Sequence[tuple[Pair, Any]]) -> list[str]:
        """The beam output for each (pair, source)."""
        found: dict[tuple[Pair, str], str] = {}
        for pair in dict.fromkeys(pair for pair, _ in sentences):
            sources = [source for other, source in sentences if other == pair]
            best = LocalTranslator(self.network, pair, Settings(prompt=self.prompt)).search(sources)
            found |= {(pair, source): d.text for source, d in zip(sources, best, strict=True)}
        return [found[sentence] for sentence in sentences]
