"""What a finder or a judge is given: one segment, and the project that it is part of."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from s3e_core.meanings.records import Meanings
from s3e_core.meanings.segment import rivals_of
from s3e_core.measures.catalog import MEANINGS
from s3e_core.models.spans import carried
from s3e_core.nontranslations.seen import Seen
from s3e_core.records.draws import Compared, Span
from s3e_core.records.test_set import Segment
from s3e_core.review.findings.records import Finding
from s3e_core.review.terms.termbase import Term, Termbase, Use
from s3e_core.runtime.hub import Checkpoint
from s3e_core.similarity.embedders import calibration_for
from s3e_core.text import icu
from s3e_core.text.languages import Pair
from s3e_core.text.markup import MARKUP, strip_markup
from s3e_core.text.unit import Unit

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class Project:
    """Segments by their rows, with whatever the models have made of them."""

    pair: Pair
    segments: Mapping[int, Segment]
    own: Mapping[int, str] = field(default_factory=dict)  # the model's translations
    compared: Callable[[int], Compared | None] = lambda _row: None
    embedder: Checkpoint | None = None
    meanings_alpha: float = MEANINGS
    keeps_markup: bool = False  # whether the models saw it
    terms: tuple[Term, ...] = ()
    memory: tuple[tuple[str, str], ...] = ()  # earlier, trusted sources with their translations
    _once: dict[Any, Any] = field(default_factory=dict, init=False)

    @cached_property
    def termbase(self) -> Termbase:
        """`termbase.applying(source)` gives the terms that a translation of it must heed."""
        return Termbase(self.terms, self.pair)

    def cases(self, rows: Iterable[int] | None = None) -> Iterator["Case"]:
        """Of those that have a translation, and that the file doesn't say to leave alone."""
        for row in self.segments if rows is None else rows:
            segment = self.segments[row]
            text = self.own.get(row) if segment.hypothesis is None else segment.hypothesis
            if text is not None and not segment.skip and segment.source.strip():
                yield Case(self, row, segment, text)

    def meanings(self, row: int) -> Meanings | None:
        """Those of a segment's draws, which its source's other segments share."""
        if (compared := self.compared(row)) is None or compared.source is None:
            return None
        if (head := compared.outputs[0].row) not in self._once:
            alpha = self.meanings_alpha
            self._once[head] = rivals_of(compared, compared.source, self.pair.target, alpha)
        return self._once[head]

    def once(self, compute: Callable[["Project"], Result]) -> Result:
        """For a finder that reads all segments, and so must not do that for each."""
        if compute not in self._once:
            try:
                self._once[compute] = compute(self)
            except Exception as error:  # or it would be tried again for each segment
                self._once[compute] = error
        if isinstance(self._once[compute], Exception):
            raise self._once[compute].with_traceback(None)
        return self._once[compute]


@dataclass(frozen=True)
class Case:
    """A finding's spans point into `segment.source` and `translation`."""

    project: Project
    row: int
    segment: Segment
    translation: str

    @classmethod
    def of(cls, source: str, translation: str, pair: Pair, **fields: Any) -> "Case":
        """A segment alone, with no model. `fields` are a `Segment`'s."""
        segment = Segment(id="1", source=source, hypothesis=translation, **fields)
        return cls(Project(pair=pair, segments={0: segment}), 0, segment, translation)

    @cached_property
    def unit(self) -> Unit:
        """The texts with their markup."""
        segment, numbers = self.segment, self.segment.extras.get("plural_numbers")
        unit = Unit(
            segment.source,
            self.translation,
            self.project.pair,
            # A user's own columns may have these names, and hold anything.
            tuple(n for n in numbers if isinstance(n, int)) if isinstance(numbers, list) else (),
            segment.syntax,
            segment.max_length,
            segment.plural_source,
        )
        if segment.hypothesis is not None:
            return unit
        # The model's own translation can't have what was hidden from it.
        if self.project.keeps_markup:
            return unit._replace(source=unit.source.strip())
        return unit._replace(source=strip_markup(unit.source).strip(), syntax="")

    @cached_property
    def seen(self) -> Seen | None:
        """The texts as the models saw them, or would. None if there is nothing to compare."""
        project = self.project
        compared = project.compared(self.row)
        if compared is None or compared.source is None:
            texts = (strip_markup(text).strip() for text in (self.segment.source, self.translation))
            return Seen.of(next(texts), next(texts), project.pair)
        output = compared.output(self.row)
        # A language's plural forms are rightly more or fewer than the source's, and much alike.
        if output.hypothesis is None or icu.is_message(compared.source):
            return None
        text, embedder = output.hypothesis.text, project.embedder
        seen = Seen.of(compared.source, text, project.pair)
        calibration = embedder and calibration_for(embedder.id, project.pair)
        if calibration and (alignment := compared.alignment(text)):
            return seen.aligned(alignment, 1 - output.source_distance, calibration)
        return seen

    @cached_property
    def terms(self) -> list[Use]:
        """Those that the source has."""
        return self.project.termbase.in_source(self.segment.source)

    def placed(self, finding: Finding, source: str, translation: str) -> Finding:
        """With its spans moved from these forms of the texts to the same words of the user's."""
        return replace(
            finding,
            source_spans=_moved(finding.source_spans, source, self.segment.source),
            translation_spans=_moved(finding.translation_spans, translation, self.translation),
        )


def _moved(spans: tuple[Span, ...], seen: str, given: str) -> tuple[Span, ...]:
    blanked = (MARKUP.sub(lambda mark: " " * len(mark[0]), text) for text in (seen, given))
    return carried(spans, *blanked) if spans and seen != given else spans
