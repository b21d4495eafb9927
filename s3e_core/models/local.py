"""A translator that runs a transformers checkpoint in this process."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from s3e_core.config.settings import Settings
from s3e_core.models.families import translation_codec
from s3e_core.models.forcing import Forced, Scored, force, force_packed
from s3e_core.models.loading import Network
from s3e_core.models.opening import Opening, Openings
from s3e_core.models.plain import beam_search, can_share, fits_tree, sample_plainly
from s3e_core.models.rows import decoder_layers
from s3e_core.models.sampler import Request, sample
from s3e_core.models.spans import token_spans
from s3e_core.records.draws import Decoded, Draws, InContext, SourceText
from s3e_core.records.flags import Flag
from s3e_core.runtime.devices import in_batches, memory_budget
from s3e_core.runtime.lanes import Pace, in_lanes
from s3e_core.text.languages import Pair


class LocalTranslator:
    """One direction of a network."""

    def __init__(self, network: Network, pair: Pair, settings: Settings) -> None:
        self.network, self.pair, self.settings = network, pair, settings
        self.codec = translation_codec(network.vocabulary, pair, settings.prompt)
        self.overhead = len(self.codec.source(""))

    @property
    def model(self) -> Any:
        return self.network.model

    @cached_property
    def _openings(self) -> Openings:
        return Openings(self.model, self.codec)

    def notes(self) -> list[str]:
        vocabulary = self.network.vocabulary
        slower = (
            f"{vocabulary.name} is a '{vocabulary.config.model_type}' model, whose draws can't "
            "share their work. They come from the same distribution, but several times more slowly."
        )
        plain = [] if fits_tree(vocabulary.config) else [slower]
        return [*plain, *self.codec.notes, *self.network.notes]

    def sample(self, requests: Sequence[tuple[SourceText, range]]) -> list[Draws]:
        prepared = [(source, self.request(source, draws)) for source, draws in requests]
        wanted = [(source, r) for source, r in prepared if r.draws and r.max_length > 0]
        drawn = iter(self._openings.each(wanted, self._sample) if wanted else ())
        results = []
        for _, request in prepared:
            if request.max_length <= 0:
                results.append(Draws(flags=(Flag.TOO_LONG,)))
            else:
                flags = (Flag.UNKNOWN_IN_SOURCE,) if self.codec.unknown in request.ids else ()
                results.append(Draws.of(next(drawn) if request.draws else [], flags))
        return results

    def _sample(self, opening: Opening | None, requests: list[Request]) -> list[list[Decoded]]:
        model = self.model
        is_hooked = model.config.model_type == "fsmt"  # its hooks serve one batch at a time

        def work(batch: list[Request], pace: Pace = lambda: None) -> list[list[Decoded]]:
            return sample(model, self.codec, batch, self.settings, opening, pace)

        shared = iter(
            in_batches(
                list(filter(self._is_on_tree, requests)),
                work if is_hooked else lambda batch: in_lanes(batch, work, model.device),
                cost=lambda request: self._bytes(request, len(request.draws)),
                budget=memory_budget(model.device),
            )
        )
        return [next(shared) if self._is_on_tree(r) else self._sample_plainly(r) for r in requests]

    def _is_on_tree(self, request: Request) -> bool:
        return self.can_share(len(request.ids) + request.max_length)

    def can_share(self, tokens: int) -> bool:
        return can_share(self.network.vocabulary, tokens)

    def _sample_plainly(self, request: Request) -> list[Decoded]:
        return in_batches(
            request.draws,
            lambda draws: sample_plainly(self.model, self.codec, request, draws, self.settings),
            cost=lambda _: 4 * self._bytes(request, 1),  # `generate()` copies logits and caches
            budget=memory_budget(self.model.device),
        )

    def search(self, sources: Sequence[SourceText]) -> list[Decoded]:
        requests = [self.request(text, range(0)) for text in sources]
        best = self._openings.each(list(zip(sources, requests, strict=True)), self._search)
        items, unscored = [], []
        for request, ids in zip(requests, best, strict=True):
            ended = ids[-1] in self.codec.ends
            items.append(Forced(tuple(request.ids), self.codec.start, ids))
            text = self.codec.decode(ids[:-1] if ended else ids)
            flags = {
                Flag.HYPOTHESIS_CUT_OFF: not ended,
                Flag.UNKNOWN_IN_HYPOTHESIS: self.codec.unknown in ids,
            }
            unscored.append((text, tuple(flag for flag, holds in flags.items() if holds)))
        return self._scored(sources, items, unscored)

    def _search(self, opening: Opening | None, requests: list[Request]) -> list[tuple[int, ...]]:
        beams = self.settings.beams

        def work(batch: list[Request]) -> list[tuple[int, ...]]:
            prompts, longest = [r.ids for r in batch], max(r.max_length for r in batch)
            if not self.codec.start:  # left padding counts against a decoder-only model's limit
                longest = min(longest, self.codec.limit - max(map(len, prompts)))
            shared = opening if self.can_share(max(map(len, prompts)) + longest) else None
            best = beam_search(self.model, self.codec, prompts, longest, beams, shared)
            return [ids[: r.max_length] for ids, r in zip(best, batch, strict=True)]

        # Not every kind of layer ignores padding, so such a model gets one source at a time.
        budget = memory_budget(self.model.device) if fits_tree(self.model.config) else 0
        # `generate()` copies its cache at each step, and the source's states for each beam.
        return in_batches(requests, work, cost=lambda r: self._bytes(r, 4 * beams), budget=budget)

    def force(self, pairs: Sequence[tuple[SourceText, str]]) -> list[Decoded]:
        codec = self.codec
        items, unscored = [], []
        for source, text in pairs:
            ids, target = self.codec.prompt(source), (*codec.target(text), codec.ends[0])
            fits = len(target) <= codec.room(ids)
            flags = (Flag.UNKNOWN_IN_HYPOTHESIS,) if codec.unknown in target else ()
            items.append(Forced(tuple(ids), codec.start, target if fits else ()))
            unscored.append((text, flags if fits else (Flag.HYPOTHESIS_TOO_LONG,)))
        return self._scored([source for source, _ in pairs], items, unscored)

    def _scored(
        self,
        sources: Sequence[SourceText],
        items: list[Forced],
        texts: Sequence[tuple[str, tuple[str, ...]]],
    ) -> list[Decoded]:
        distinct = {item: (s, item) for s, item in zip(sources, items, strict=True) if item.target}
        found = self._openings.each(list(distinct.values()), self._force)
        totals = dict(zip(distinct, found, strict=True))
        results = []
        for item, (text, flags) in zip(items, texts, strict=True):
            decoded = Decoded(text=text, tokens=item.target, flags=flags)
            if scored := totals.get(item):
                decoded = replace(decoded, spans=self._spans(item.target, text), **scored._asdict())
            results.append(decoded)
        return results

    def _force(self, opening: Opening | None, items: list[Forced]) -> list[Scored]:
        if opening and self.can_share(max(len(item.source + item.target) for item in items)):
            return force_packed(opening, items)
        return force(self.model, items, self.codec.banned)

    def _spans(self, tokens: tuple[int, ...], text: str) -> tuple[tuple[int, int], ...]:
        if tokens[-1] not in self.codec.ends:
            return token_spans(tokens, text, self.codec.decode)
        return (*token_spans(tokens[:-1], text, self.codec.decode), (len(text), len(text)))

    def request(self, source: SourceText, draws: range) -> Request:
        """Its length limit and its random numbers are the same with context and without."""
        text, ids = InContext.of(source).text, self.codec.prompt(source)
        alone = ids if isinstance(source, str) else self.codec.source(text)
        length = max(len(alone) - self.overhead, 0)
        wanted = self.settings.max_length or 3 * length + 20
        return Request(text, ids, draws, min(wanted, self.codec.room(ids)), length * 5 // 4 + 4)

    def _bytes(self, request: Request, rows: float) -> float:
        """A guess at the memory for a source's rows: their keys, values and logits."""
        config = self.network.vocabulary.text_config
        tokens = min(request.max_length, request.likely_length)
        # Too much where heads share their keys. Such models are large, and gain little by batching.
        states = (
            2 * decoder_layers(config) * config.hidden_size * (rows * tokens + len(request.ids))
        )
        vocabulary = getattr(config, "tgt_vocab_size", None) or config.vocab_size
        return self.model.dtype.itemsize * (states + rows * vocabulary)
