"""The sampling stage: each source's draws, each segment's hypothesis, and what context gains it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from s3e_core.models.spans import carried
from s3e_core.pipeline.translating import CachedTranslator
from s3e_core.records.draws import Compared, Decoded, Draws, Gain, InContext, Output, SourceText
from s3e_core.records.flags import Flag
from s3e_core.records.test_set import Segment
from s3e_core.text.markup import MARKUP, strip_markup


@dataclass(frozen=True, slots=True)
class Group:
    """Segments with one source and context, by their rows, and what the run holds for them."""

    segments: dict[int, Segment]
    stored: Compared | None = None
    context: str = ""
    keep_markup: bool = False

    @property
    def first(self) -> Segment:
        return next(iter(self.segments.values()))

    @property
    def source(self) -> str:
        return self.visible(self.first.source)

    @property
    def asked(self) -> SourceText:
        return InContext(self.source, self.context) if self.context else self.source

    def visible(self, text: str) -> str:
        """One of its texts as the models see it. Draws that have markup set the rule for all."""
        drawn = (sample.text for sample in self.first.samples or ())
        keep = self.keep_markup or any(map(MARKUP.search, drawn))
        return (text if keep else strip_markup(text)).strip()


def draw(groups: Sequence[Group], translator: CachedTranslator | None, n: int) -> list[Compared]:
    """Each group's draws and outputs. With `n` at 0, stored draws are kept and none is made."""
    draws = [_without_model(group) for group in groups]
    open_groups = {at: group for at, group in enumerate(groups) if draws[at].is_scorable}
    if translator:
        stored = {g.asked: g.stored.draws if g.stored else None for g in open_groups.values()}
        sampled = translator.sample(stored, n)
        for at, group in open_groups.items():
            draws[at] = sampled[group.asked]
    drawn = list(zip(groups, draws, strict=True))
    hypotheses = _hypotheses([(g, d) for g, d in drawn if d.is_scorable], translator)
    return [
        Compared(
            source=group.source,
            context=group.context,
            draws=own,
            outputs=tuple(_output(group, row, hypotheses.get(row), own) for row in group.segments),
        )
        for group, own in drawn
    ]


def _without_model(group: Group) -> Draws:
    """The draws that the file brings, if any, or the flag that says why there can be none."""
    if group.first.skip:
        return Draws(flags=(Flag.SKIPPED,))
    if not group.source:
        return Draws(flags=(Flag.BLANK,))
    drawn = []
    for sample in group.first.samples or ():
        drawn += [Decoded(text=sample.text.strip(), logprob=sample.logprob)] * sample.count
    return Draws.of(drawn)


def _hypotheses(
    drawn: list[tuple[Group, Draws]], translator: CachedTranslator | None
) -> dict[int, Decoded]:
    """By row: the stored one, the file's, or else the model's best."""
    found: dict[int, Decoded] = {}
    searched: dict[int, SourceText] = {}
    forced: dict[int, tuple[SourceText, str]] = {}
    for group, draws in drawn:
        for row, segment in group.segments.items():
            text = segment.hypothesis and group.visible(segment.hypothesis)
            if group.stored and (stored := group.stored.output(row).hypothesis):
                found[row] = stored
                if stored.entropy is not None and not stored.surprisals:  # it has totals alone
                    forced[row] = (group.asked, stored.text)
            elif text is None:
                searched[row] = group.asked
            elif translator:
                forced[row] = (group.asked, text)
            else:
                found[row] = _own_hypothesis(text, segment.hypothesis_logprob, draws)
    if translator:
        found |= translator.search(searched)
        for row, own in translator.force(forced).items():  # stored totals stay as they are
            found[row] = replace(found.get(row, own), surprisals=own.surprisals, spans=own.spans)
    return found


def _own_hypothesis(text: str, logprob: float | None, draws: Draws) -> Decoded:
    if logprob is None:
        logprob = next((d.logprob for d in draws.sequences if d.text == text), None)
    return Decoded(text=text, logprob=logprob)


def _output(group: Group, row: int, found: Decoded | None, draws: Draws) -> Output:
    if not draws.is_scorable:
        return Output(row=row)
    # The tokenizer normalises text, so a hypothesis may be a draw under another spelling.
    if found and found.tokens and not found.flags:
        twin = next((d for d in draws.sequences if d.tokens == found.tokens), found)
        if twin.text != found.text:
            spans = carried(found.spans, found.text, twin.text)
            found = replace(found, text=twin.text, spans=spans)
    segment = group.segments[row]
    given = (segment.source, segment.hypothesis or "")
    hidden = any(group.visible(text) != text.strip() for text in given)
    missing = found is not None and Flag.MISSING_HYPOTHESIS in found.flags
    flags = {Flag.MARKUP: hidden, Flag.MISSING_HYPOTHESIS: missing}
    return Output(
        row=row,
        hypothesis=None if missing else found,
        reference=segment.reference and group.visible(segment.reference),
        flags=tuple(flag for flag, holds in flags.items() if holds),
    )


def with_gains(
    records: list[Compared], groups: Sequence[Group], translator: CachedTranslator
) -> list[Compared]:
    """The records with their CXMI by token. A hypothesis with none stored is forced both ways."""
    gains = {o.row: o.gains for g in groups if g.stored for o in g.stored.outputs if o.gains}
    told = {
        out.row: (InContext(record.source, record.context), out.hypothesis.text)
        for record in records
        for out in record.outputs
        if record.source and record.context and out.hypothesis and out.row not in gains
    }
    bare = {row: (source.text, text) for row, (source, text) in told.items()}
    within, without = translator.force(told), translator.force(bare)
    gains |= {row: _gains(within[row], without[row]) for row in told}
    return [
        replace(r, outputs=tuple(replace(o, gains=gains.get(o.row, ())) for o in r.outputs))
        for r in records
    ]


def _gains(within: Decoded, without: Decoded) -> tuple[Gain, ...]:
    if not (within.surprisals and without.surprisals):  # too long to score
        return ()
    tokens = zip(within.spans, within.surprisals, without.surprisals, strict=True)
    return tuple(Gain(*span, (alone - told) / math.log(2)) for span, told, alone in tokens)
