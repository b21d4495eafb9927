"""The two terms of XMI: the bits that a model spends on a reference, with or without its source."""

import math
from collections.abc import Sequence
from typing import Any

from s3e_core.config.settings import Settings
from s3e_core.errors import ModelError, NotCoveredError
from s3e_core.models.chat import language_model
from s3e_core.models.codec import Codec
from s3e_core.models.families import translation_codec
from s3e_core.models.forcing import Forced, force
from s3e_core.models.loading import Network
from s3e_core.models.local import LocalTranslator
from s3e_core.text.languages import Pair


class CrossEntropy:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.codecs: dict[Pair, Codec] = {}

    def codec(self, pair: Pair) -> Codec:
        """A pair with no source language asks for a causal language model."""
        if pair not in self.codecs:
            self.codecs[pair] = self._codec(pair)
        return self.codecs[pair]

    def _codec(self, pair: Pair) -> Codec:
        vocabulary = self.network.vocabulary
        if pair.source:
            return translation_codec(vocabulary, pair, None)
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
        """Each reference's bits, or None if it is too long, and how many of its tokens are unk.

        A sentence is (pair, source, reference). With no source, it is the language model's term.
        """
        items: list[Forced | None] = []
        unknown = []
        for pair, source, reference in sentences:
            codec = self.codec(pair)
            ids = codec.sourceless if source is None else codec.source(source)
            assert ids is not None
            target = (*codec.target(reference), codec.ends[0])
            fits = len(target) <= codec.room(ids)
            items.append(Forced(tuple(ids), codec.start, target) if fits else None)
            unknown.append(target.count(codec.unknown))
        banned = self.codec(sentences[0][0]).banned
        totals = iter(force(self.network.model, [item for item in items if item], banned))
        return [
            {"bits": item and -next(totals)[0] / math.log(2), "unknown": count}
            for item, count in zip(items, unknown, strict=True)
        ]

    def translate(self, sentences: Sequence[tuple[Pair, Any]]) -> list[str]:
        """The beam output for each (pair, source)."""
        found: dict[tuple[Pair, str], str] = {}
        for pair in dict.fromkeys(pair for pair, _ in sentences):
            sources = [source for other, source in sentences if other == pair]
            best = LocalTranslator(self.network, pair, Settings()).search(sources)
            found |= {(pair, source): d.text for source, d in zip(sources, best, strict=True)}
        return [found[sentence] for sentence in sentences]
