"""Which segments a job has still to score, in which pass and in what order.

An earlier version of the project can spare the models some of that, whatever the cache holds.
"""

import math
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from s3e_core import hooks
from s3e_core.errors import InputError, Option
from s3e_core.measures.catalog import stored_columns
from s3e_core.models.draw_sources import Hosted
from s3e_core.pipeline.drawing import Group
from s3e_core.pipeline.plan import Plan
from s3e_core.records.draws import FIRST_ROUND, Array, Compared, Draws, Output
from s3e_core.records.flags import UNSCORABLE, Flag
from s3e_core.records.test_set import Segment
from s3e_core.store.run import Run
from s3e_core.store.vectors import unembedded

_GROUP_LIMIT = 64  # segments that share one matrix
_WINDOW = 8  # chunks whose sources are sorted by length together
_MENDABLE = {Flag.MISSING_DRAWS, Flag.MISSING_HYPOTHESIS, Flag.EMBEDDER_CUT_OFF}
DrawsFor = float | list[int] | None  # the most doubtful share, or these rows, or all


class Precedent:
    """The run that a new one follows. Its work serves only if both are scored alike."""

    def __init__(self, old: Run, plan: Plan) -> None:
        if old.pair != plan.pair:
            raise InputError(
                f"'{old.name}' is {old.pair}, and this is {plan.pair}, so nothing carries over.",
                (" Leave out ", Option("since"), ", or name a run of this pair."),
            )
        old = old.latest
        made = (old.draw_source.kind, old.draw_source.by_sentence, old.settings, old.estimator)
        planned = (plan.draws.kind, plan.draws.by_sentence, plan.settings, plan.estimator)
        self.old, self.is_alike = old, made == planned and old.manifest.models == plan.models
        scored = np.flatnonzero(old.ranked & ~old.stale) if self.is_alike else ()
        told = old.draw_source.contexts(old.segments)
        self._rows = {(_source(old.segments[row]), told[row]): int(row) for row in scored[::-1]}

    def notes(self) -> list[str]:
        said = f"'{self.old.name}' has other models or settings, so its scores are not used again."
        return [] if self.is_alike else [said]

    def record(self, segments: Mapping[int, Segment], context: str) -> Compared | None:
        """For one source's segments, by their new rows. It has matrices only if all are known."""
        row = self._rows.get((_source(next(iter(segments.values()))), context))
        # If it is deleted meanwhile, the models do the rest.
        if row is None or not self.old.path.exists() or (held := self.old.compared(row)) is None:
            return None
        known = {_given(self.old.segments[output.row]): output for output in held.outputs}
        outputs = tuple(
            replace(known.get(_given(segment), Output(row=row)), row=row)
            for row, segment in segments.items()
        )
        if any(_given(segment) not in known for segment in segments.values()):
            return Compared(draws=held.draws, outputs=outputs)
        return held.narrowed(held.draws, outputs)


def _source(segment: Segment) -> Hashable:
    return segment.source, segment.samples, segment.skip


def _given(segment: Segment) -> Hashable:
    return segment.hypothesis, segment.hypothesis_logprob, segment.reference


class Pass(NamedTuple):
    name: str  # as in `Stage`, or "" if the job has no passes to tell apart
    groups: list[list[int]]  # rows with one source and context
    samples: int  # the draws that each is to have, or 0 to make none


class Agenda:
    """The quick pass gives every segment a place in the queue, and the first round early figures.

    The last pass does all else.
    """

    def __init__(
        self, segments: Sequence[Segment], plan: Plan, earlier: Run | None, draws_for: DrawsFor
    ) -> None:
        _require_possible(draws_for, plan, len(segments))
        self.segments, self.plan, self.draws_for = segments, plan, draws_for
        self.contexts = plan.draws.contexts(segments)
        self.groups = _grouped(segments, self.contexts)
        self.due = np.ones(len(segments), bool)
        if earlier := earlier and earlier.latest:
            # What a service withheld is asked for again, and what was cut is read whole.
            self.due = ~plan.scored_in(earlier, plan.settings.samples)
            self.due |= _flagged(earlier, _MENDABLE) | earlier.stale | unembedded(earlier)
            for rows in self.groups:
                self.due[rows] = self.due[rows].any()

    @property
    def done(self) -> int:
        return int(np.count_nonzero(~self.due))

    def tick_off(self, part: pa.Table) -> None:
        self.due[part["row"].to_numpy()] &= part["asked"].to_numpy() < self.plan.settings.samples

    def quick_pass(self, run: Run | None) -> Pass:
        wanted = self._lacks_draws(run)
        if run and wanted.any():
            wanted &= ~self.plan.scored_in(run.latest)
        return Pass("quick", [rows for rows in self.groups if wanted[rows].any()], 0)

    def rounds(self, run: Run | None) -> list[Pass]:
        """The passes after the quick one. All are settled here, as draws may change the order."""
        samples = self.plan.settings.samples
        groups = [rows for rows in self.groups if self.due[rows].any()]
        if run is None or not (lacking := self._lacks_draws(run)).any():
            return [Pass("", groups, samples)]
        doubts = np.nan_to_num(hooks.order_of_draws(run), nan=np.inf)
        # Those that were begun come first, so a share that is resumed keeps to its segments.
        is_new = ~run.latest.scores.has_draws
        groups.sort(key=lambda rows: (is_new[rows].all(), -doubts[rows].max()))
        chosen = self._chosen(groups, lacking, ~_flagged(run, UNSCORABLE))
        groups = [rows for rows in groups if chosen[rows].any()]
        first, last = ("early_ranking", "ranking") if run.unsettled else ("early", "draws")
        return [*self._first_round(first, groups, run.latest), Pass(last, groups, samples)]

    def _first_round(self, name: str, groups: list[list[int]], run: Run) -> list[Pass]:
        """Segments that already have more draws are scored by their first ones too, to compare.

        There is no first round where most segments have their final figures and the rest none.
        """
        samples, asked, has_draws = (
            self.plan.settings.samples,
            run.scores.asked,
            run.scores.has_draws,
        )
        behind = [rows for rows in groups if asked[rows].min() <= FIRST_ROUND]
        is_ahead, is_begun = has_draws & (asked > FIRST_ROUND), has_draws & (asked < samples)
        is_worthwhile = is_begun.any() or sum(map(len, behind)) > is_ahead.sum()
        is_under_way = (has_draws & (asked == FIRST_ROUND)).any()
        is_due = is_under_way or (behind and is_worthwhile)
        if samples <= FIRST_ROUND or run.stale.any() or not is_due:
            return []
        early = replace(run.scores, level=FIRST_ROUND)
        is_scored = early.have(stored_columns(self.plan.settings.similarities), FIRST_ROUND)
        to_cut = is_ahead & ~(is_scored & (early.asked == FIRST_ROUND))
        return [
            Pass("", [rows for rows in self.groups if to_cut[rows].any()], FIRST_ROUND),
            Pass(name, [rows for rows in behind if not is_scored[rows].all()], FIRST_ROUND),
        ]

    def chunks(
        self, work: Pass, size: int, run: Run | None, precedent: Precedent | None
    ) -> Iterator[list[Group]]:
        """`run` is as it stands when the pass begins."""
        run = run and run.latest

        def group(rows: list[int]) -> Group:
            segments, context = {row: self.segments[row] for row in rows}, self.contexts[rows[0]]
            stored = run.compared(rows[0]) if run else None
            if run and stored and run.stale[rows[0]]:  # only its translations are sound
                stored = Compared(draws=Draws(flags=stored.draws.flags), outputs=stored.outputs)
            elif stored and 0 < work.samples < self.plan.settings.samples:
                stored = stored.narrowed(stored.draws.first(work.samples), stored.outputs)
            if precedent and not stored:
                stored = precedent.record(segments, context)
            return Group(segments, stored, context, self.plan.settings.keep_markup)

        for start in range(0, len(work.groups), size * _WINDOW):
            window = work.groups[start : start + size * _WINDOW]
            window.sort(key=lambda rows: len(self.segments[rows[0]].source))
            for at in range(0, len(window), size):
                yield [group(rows) for rows in window[at : at + size]]

    def _chosen(self, groups: list[list[int]], lacking: Array, scorable: Array) -> Array:
        """Segments that have their draws count towards a share, so a second job adds none."""
        if self.draws_for is None or self.draws_for == 1:
            return self.due
        chosen = ~lacking
        if isinstance(self.draws_for, list):
            chosen[self.draws_for] = True
            return chosen
        room = math.ceil(self.draws_for * scorable.sum() - 1e-9) - (scorable & ~lacking).sum()
        for rows in groups:
            if room > 0 and (count := (scorable[rows] & lacking[rows]).sum()):
                chosen[rows], room = True, room - count
        return chosen

    def _lacks_draws(self, run: Run | None) -> Array:
        samples = self.plan.settings.samples if self.plan.draws.has_translator else 0
        if run is None:
            return np.full(len(self.segments), samples > 0)
        return (run.latest.scores.asked < samples) | run.latest.stale


def _grouped(segments: Sequence[Segment], contexts: list[str]) -> list[list[int]]:
    open_groups: dict[object, list[int]] = {}
    groups = []
    for row, segment in enumerate(segments):
        key = (segment.source, contexts[row], segment.samples, segment.skip)
        if key not in open_groups or len(open_groups[key]) == _GROUP_LIMIT:
            open_groups[key] = []
            groups.append(open_groups[key])
        open_groups[key].append(row)
    return groups


def _flagged(run: Run, flags: set[Flag]) -> Array:
    return np.array([not flags.isdisjoint(own or ()) for own in run.scores.listed("flags")], bool)


def _require_possible(draws_for: DrawsFor, plan: Plan, segments: int) -> None:
    if draws_for is None:
        return
    option = Option("segment" if isinstance(draws_for, list) else "draws_for")
    lacks_probabilities = isinstance(plan.draws, Hosted) and plan.estimator == "x"
    if not plan.draws.has_translator:
        raise InputError(option, " needs a translation model to draw from, and this run has none.")
    if isinstance(draws_for, list):
        if not all(0 <= row < segments for row in draws_for):
            raise InputError(option, f" must be a number from 1 to {segments:,}.")
    elif not 0 < draws_for <= 1:
        raise InputError(option, f" must be above 0 and at most 1, such as 0.2, not {draws_for}.")
    elif draws_for < 1 and lacks_probabilities and "embedder" not in plan.models:
        raise InputError(
            option,
            " can't tell the most doubtful segments, with neither probabilities nor an embedder. "
            "Add the similarity 'embedding', or draw for all.",
        )
    if not plan.settings.samples:
        raise InputError(option, " needs draws, and ", Option("samples"), " is 0. Raise that too.")
