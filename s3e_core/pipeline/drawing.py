"""The sampling stage: each source's draws and each segment's hypothesis, through the cache."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from s3e_core.config.settings import BEAMS, DrawSource
from s3e_core.measures.smoothing import NO_SMOOTHING, Smoothing
from s3e_core.models import prompts
from s3e_core.models.codec import CODEC_VERSION
from s3e_core.models.paragraphs import BySentence, sentences
from s3e_core.models.spans import carried
from s3e_core.models.translator import Translator
from s3e_core.pipeline.plan import Plan
from s3e_core.records.draws import Compared, Decoded, Draws, Gain, InContext, Output, SourceText
from s3e_core.records.flags import Flag
from s3e_core.records.test_set import Segment
from s3e_core.store.cache import Cache
from s3e_core.text.markup import MARKUP, strip_markup

if TYPE_CHECKING:
    from s3e_core.models.local import LocalTranslator

UNSCORABLE = {Flag.BLANK, Flag.SKIPPED, Flag.TOO_LONG}


@dataclass(frozen=True, slots=True)
class Group:
    """Segments with one source and context, by their rows, and what the run holds for them."""

    segments: dict[int, Segment]
    stored: Compared | None = None
    context: str = ""
    is_judged: bool = False  # whether the run has the judge's verdicts on what is stored

    @property
    def first(self) -> Segment:
        return next(iter(self.segments.values()))


class Drawer:
    def __init__(self, plan: Plan, cache: Cache, device: str) -> None:
        self.plan, self.cache, self.device = plan, cache, device
        self._latest_sources: list[str] = []  # on which a model is tried when it loads

    @cached_property
    def translator(self) -> Translator:
        """Loaded at the first cache miss, and not before."""
        plan = self.plan
        if plan.draws is DrawSource.HOSTED:
            from s3e_core.models.endpoint import EndpointTranslator

            return EndpointTranslator(plan.pair, plan.settings, plan.accepted)
        # A model that goes by sentence is never given context.
        local = self._local
        return cast(Translator, BySentence(local, plan.pair)) if plan.by_sentence else local

    @cached_property
    def _local(self) -> "LocalTranslator":
        from s3e_core.models.loading import Network
        from s3e_core.models.local import LocalTranslator
        from s3e_core.models.proof import make_sound
        from s3e_core.runtime.devices import pick_device

        plan = self.plan
        network = Network(plan.models["model"], plan.settings.precision, pick_device(self.device))
        local = LocalTranslator(network, plan.pair, plan.settings)
        make_sound(local, self._latest_sources)
        return local

    @cached_property
    def smoothing(self) -> Smoothing:
        """The translator's label smoothing, which is measured once for each model."""
        if self.plan.smoothing or self.plan.draws is not DrawSource.LOCAL:
            return self.plan.smoothing or NO_SMOOTHING
        if (fields := self.cache.get(key := self._scope("smoothing"))) is None:
            from s3e_core.models.proof import measure_smoothing

            fields = asdict(measure_smoothing(self._local, self._latest_sources))
            self.cache.put(key, fields)
        return Smoothing(**fields)

    def notes(self) -> list[str]:
        return self.translator.notes() if "translator" in vars(self) else []

    def visible(self, text: str, segment: Segment) -> str:
        """A segment's text as the models see it.

        Draws that have markup set the rule for the rest.
        """
        drawn = (sample.text for sample in segment.samples or ())
        keep = self.plan.settings.keep_markup or any(map(MARKUP.search, drawn))
        return (text if keep else strip_markup(text)).strip()

    def source(self, group: Group) -> str:
        return self.visible(group.first.source, group.first)

    def _asked(self, group: Group) -> SourceText:
        """Bare if it has no context, so that such runs share the cache with any other."""
        return InContext(self.source(group), group.context) if group.context else self.source(group)

    def draw(self, groups: Sequence[Group], is_quick: bool = False) -> list[Compared]:
        """A quick pass keeps the draws that are stored, and makes none."""
        self._latest_sources = [self.source(group) for group in groups if not group.first.skip]
        draws = self._draws(groups, 0 if is_quick else self.plan.settings.samples)
        hypotheses = self._hypotheses(
            [(group, d) for group, d in zip(groups, draws, strict=True) if is_scorable(d)]
        )
        records = [
            Compared(
                source=self.source(group),
                context=group.context,
                draws=drawn,
                outputs=tuple(
                    self._output(row, segment, hypotheses.get(row), drawn)
                    for row, segment in group.segments.items()
                ),
            )
            for group, drawn in zip(groups, draws, strict=True)
        ]
        held = {o.row: o.gains for g in groups if g.stored for o in g.stored.outputs if o.gains}
        return self._with_gains(records, held) if self.plan.draws is DrawSource.LOCAL else records

    def _with_gains(
        self, records: list[Compared], held: dict[int, tuple[Gain, ...]]
    ) -> list[Compared]:
        """Each hypothesis that lacks them is forced with its context and without."""
        told: dict[int, tuple[SourceText, str]] = {
            out.row: (InContext(record.source, record.context), out.hypothesis.text)
            for record in records
            for out in record.outputs
            if record.source and record.context and out.hypothesis and out.row not in held
        }
        bare = {row: (InContext.of(source).text, text) for row, (source, text) in told.items()}
        within, without = self._forced(told), self._forced(bare)
        gains = held | {row: _gains(within[row], without[row]) for row in told}
        return [
            replace(r, outputs=tuple(replace(o, gains=gains.get(o.row, ())) for o in r.outputs))
            for r in records
        ]

    def _scope(self, step: str, *more: Any) -> list[Any]:
        plan, settings = self.plan, self.plan.settings
        model = plan.models["model"]
        hosted = [model.id, settings.endpoint, plan.accepted]
        how = hosted if settings.endpoint else [settings.precision, CODEC_VERSION]
        return [step, model.revision, settings.prompt, plan.pair, *how, *more]

    def _key(self, item: Any) -> Hashable:
        """A source, or one with a translation. If it is split, the cache must tell that apart."""
        source = item if isinstance(item, SourceText) else item[0]
        if isinstance(source, InContext):  # it is never split
            return item, prompts.CONTEXT_PROMPT, prompts.CONTEXT_LEAD
        split = sentences(source, self.plan.pair.source) if self.plan.by_sentence else ()
        return (item, split) if len(split) > 1 else item

    def _draws(self, groups: Sequence[Group], wanted: int) -> list[Draws]:
        settled = [self._without_model(group) for group in groups]
        stored = {
            self._asked(group): group.stored.draws if group.stored else None
            for group, draws in zip(groups, settled, strict=True)
            if draws is None
        }
        sampled = self._sample(stored, wanted) if stored else {}
        return [d or sampled[self._asked(g)] for g, d in zip(groups, settled, strict=True)]

    def _without_model(self, group: Group) -> Draws | None:
        if group.first.skip:
            return Draws(flags=(Flag.SKIPPED,))
        if not self.source(group):
            return Draws(flags=(Flag.BLANK,))
        if self.plan.draws.has_translator:
            return None
        drawn = []
        for sample in group.first.samples or ():
            drawn += [Decoded(text=sample.text.strip(), logprob=sample.logprob)] * sample.count
        return Draws.of(drawn)

    def _sample(
        self, stored: dict[SourceText, Draws | None], wanted: int
    ) -> dict[SourceText, Draws]:
        """Go on from the run's own draws or else the cache's, and sample only what is lacking."""
        settings = self.plan.settings
        randomness = settings.temperature if settings.endpoint else settings.epsilon
        scope = self._scope("draws", randomness, settings.seed, settings.max_length)
        if settings.top_p < 1 or (settings.reshaping and not settings.endpoint):
            scope.append(settings.reshaping)
        cached = {source: self.cache.get([scope, self._key(source)]) for source in stored}
        held = {}
        for source, own in stored.items():
            if entry := cached[source]:
                longer = Draws.from_dict(entry)
                kept = own.listed() if own else []
                held[source] = Draws.of(kept + longer.listed()[len(kept) : wanted], longer.flags)
            elif own:
                held[source] = own
        requests = [
            (source, range(len(held[source].picks) if source in held else 0, wanted))
            for source in stored
            if source not in held
            or (len(held[source].picks) < wanted and is_scorable(held[source]))
        ]
        if requests:
            for (source, _), more in zip(requests, self.translator.sample(requests), strict=True):
                held[source] = Draws.of(
                    held.get(source, Draws()).listed() + more.listed(), more.flags
                )
                # Only the draws that came are kept, so a later job asks for the rest again.
                flags = tuple(flag for flag in more.flags if flag != Flag.MISSING_DRAWS)
                if more.picks or flags == more.flags:
                    came = replace(held[source], flags=flags)
                    self.cache.put([scope, self._key(source)], asdict(came))
        return held

    def _hypotheses(self, groups: list[tuple[Group, Draws]]) -> dict[int, Decoded]:
        found: dict[int, Decoded] = {}
        searched: dict[int, SourceText] = {}
        forced: dict[int, tuple[SourceText, str]] = {}
        for group, draws in groups:
            for row, segment in group.segments.items():
                text = segment.hypothesis and self.visible(segment.hypothesis, segment)
                if group.stored and (stored := group.stored.output(row).hypothesis):
                    found[row] = stored
                    if stored.entropy is not None and not stored.surprisals:  # an older run's
                        forced[row] = (self._asked(group), stored.text)
                elif not self.plan.draws.has_translator:
                    if text is not None:
                        found[row] = _own_hypothesis(text, segment.hypothesis_logprob, draws)
                elif text is None:
                    searched[row] = self._asked(group)
                else:
                    forced[row] = (self._asked(group), text)
        if searched:
            scope = self._scope("search by token", self.plan.settings.max_length)
            scope += [] if self.plan.settings.beams == BEAMS else [self.plan.settings.beams]
            found |= self._cached(scope, searched, lambda new: self.translator.search(new))
        if forced:
            for row, own in self._forced(forced).items():  # stored totals stay as they are
                found[row] = replace(
                    found.get(row, own), surprisals=own.surprisals, spans=own.spans
                )
        return found

    def _forced(self, pairs: Mapping[int, tuple[SourceText, str]]) -> dict[int, Decoded]:
        scope = self._scope("force by token")
        return self._cached(scope, pairs, lambda new: self.translator.force(new))

    def _cached(self, scope: Any, items: Mapping[int, Any], compute: Any) -> dict[int, Decoded]:
        keys = list(map(self._key, items.values()))
        by_key = dict(zip(keys, items.values(), strict=True))
        entries = self.cache.through(
            scope,
            keys,
            lambda new: [asdict(d) for d in compute([by_key[key] for key in new])],
            keep=lambda entry: Flag.MISSING_HYPOTHESIS not in entry["flags"],
        )
        return dict(zip(items, map(Decoded.from_dict, entries), strict=True))

    def _output(self, row: int, segment: Segment, found: Decoded | None, draws: Draws) -> Output:
        if not is_scorable(draws):
            return Output(row=row)
        # The tokenizer normalises text, so a hypothesis may be a draw under another spelling.
        if found and found.tokens and not found.flags:
            twin = next((d for d in draws.sequences if d.tokens == found.tokens), found)
            if twin.text != found.text:
                spans = carried(found.spans, found.text, twin.text)
                found = replace(found, text=twin.text, spans=spans)
        given = (segment.source, segment.hypothesis or "")
        hidden = any(self.visible(text, segment) != text.strip() for text in given)
        missing = found is not None and Flag.MISSING_HYPOTHESIS in found.flags
        flags = {Flag.MARKUP: hidden, Flag.MISSING_HYPOTHESIS: missing}
        return Output(
            row=row,
            hypothesis=None if missing else found,
            reference=segment.reference and self.visible(segment.reference, segment),
            flags=tuple(flag for flag, holds in flags.items() if holds),
        )


def is_scorable(draws: Draws) -> bool:
    return UNSCORABLE.isdisjoint(draws.flags)


def _gains(within: Decoded, without: Decoded) -> tuple[Gain, ...]:
    if not (within.surprisals and without.surprisals):  # too long to score
        return ()
    tokens = zip(within.spans, within.surprisals, without.surprisals, strict=True)
    return tuple(Gain(*span, (alone - told) / math.log(2)) for span, told, alone in tokens)


def _own_hypothesis(text: str, logprob: float | None, draws: Draws) -> Decoded:
    if logprob is None:
        logprob = next((d.logprob for d in draws.sequences if d.text == text), None)
    return Decoded(text=text, logprob=logprob)
