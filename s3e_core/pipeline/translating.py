"""A job's translator behind the cache. It is loaded at the first miss, and not before."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, cast

from s3e_core.config.validation import parsed
from s3e_core.measures.smoothing import Smoothing
from s3e_core.models.draw_sources import Translating
from s3e_core.models.paragraphs.splitting import sentences
from s3e_core.models.paragraphs.translator import BySentence
from s3e_core.models.translator import Translator
from s3e_core.records.draws import Decoded, Draws, InContext, SourceText
from s3e_core.records.flags import Flag
from s3e_core.store.cache import Cache


class CachedTranslator:
    def __init__(self, draws: Translating, cache: Cache, device: str) -> None:
        self.draws, self.cache, self.device = draws, cache, device

    @cached_property
    def _model(self) -> Any:
        return self.draws.load(self.device)

    @property
    def _translator(self) -> Translator:
        if self.draws.by_sentence:  # such a model is never given context
            return cast(Translator, BySentence(self._model, self.draws.pair))
        return self._model

    def notes(self) -> list[str]:
        return self._model.notes() if "_model" in vars(self) else []

    @cached_property
    def smoothing(self) -> Smoothing:
        """A local model's label smoothing, which is measured once for each model."""
        if (fields := self.cache.get(key := ["smoothing", self.draws.cache_key()])) is None:
            from s3e_core.models.proof import measure_smoothing

            fields = asdict(measure_smoothing(self._model, self.draws.trial_sources))
            self.cache.put(key, fields)
        return Smoothing(**fields)

    def sample(self, stored: Mapping[SourceText, Draws | None], n: int) -> dict[SourceText, Draws]:
        """Each source's `n` draws: the run's own, then the cache's, and then new ones."""
        settings = self.draws.settings
        how = [self.draws.randomness, settings.reshaping, settings.seed, settings.max_length]
        scope = ["draws", self.draws.cache_key(), how]
        found, requests = {}, []
        for source, own in stored.items():
            draws = own
            if entry := self.cache.get([scope, self._key(source)]):
                cached, kept = parsed(Draws, entry), own.listed() if own else []
                draws = Draws.of(kept + cached.listed()[len(kept) : n], cached.flags)
            found[source] = draws or Draws()
            if draws is None or (len(draws.picks) < n and draws.is_scorable):
                requests.append((source, range(len(found[source].picks), n)))
        sampled = self._translator.sample(requests) if requests else []
        for (source, _), more in zip(requests, sampled, strict=True):
            found[source] = Draws.of(found[source].listed() + more.listed(), more.flags)
            # Only the draws that came are kept, so a later job asks for the rest again.
            flags = tuple(flag for flag in more.flags if flag != Flag.MISSING_DRAWS)
            if more.picks or flags == more.flags:
                came = replace(found[source], flags=flags)
                self.cache.put([scope, self._key(source)], asdict(came))
        return found

    def search(self, sources: Mapping[int, SourceText]) -> dict[int, Decoded]:
        """Each row's best translation."""
        step = ["search", self.draws.settings.max_length, self.draws.settings.beams]
        keys = {row: self._key(source) for row, source in sources.items()}
        return self._cached(step, sources, keys, lambda new: self._translator.search(new))

    def force(self, pairs: Mapping[int, tuple[SourceText, str]]) -> dict[int, Decoded]:
        """Each row's (source, translation), scored as it stands."""
        keys = {row: (self._key(source), text) for row, (source, text) in pairs.items()}
        return self._cached("force", pairs, keys, lambda new: self._translator.force(new))

    def _key(self, source: SourceText) -> Hashable:
        """A source with its context, and the pieces that the model takes it in."""
        text, context = InContext.of(source)
        pieces = sentences(text, self.draws.pair.source) if self.draws.by_sentence else (text,)
        return text, context, pieces

    def _cached(
        self,
        step: Any,
        items: Mapping[int, Any],
        keys: Mapping[int, Hashable],
        compute: Callable[[list[Any]], list[Decoded]],
    ) -> dict[int, Decoded]:
        by_key = {key: items[row] for row, key in keys.items()}
        entries = self.cache.through(
            [step, self.draws.cache_key()],
            list(keys.values()),
            lambda new: [asdict(d) for d in compute([by_key[key] for key in new])],
            keep=lambda entry: Flag.MISSING_HYPOTHESIS not in entry["flags"],
        )
        return dict(zip(keys, parsed(list[Decoded], entries), strict=True))
