"""A scored segment's reasons, as they are stored."""

from collections.abc import Mapping
from dataclasses import replace

from s3e_core.findings.calibration import calibration_for
from s3e_core.findings.case import Case, Span
from s3e_core.hub import Checkpoint
from s3e_core.languages import Pair
from s3e_core.markup import MARKUP, icu
from s3e_core.meanings.segment import meanings_alpha, rivals_of
from s3e_core.models.spans import carried
from s3e_core.records import Compared, Segment
from s3e_core.review.reasons.catalog import Reason, find_reasons


def judge(
    compared: Compared, segments: Mapping[int, Segment], pair: Pair, embedder: Checkpoint | None
) -> list[list[Reason]]:
    """For each of the source's outputs. Spans point into the user's texts, markup included."""
    source = compared.source or ""
    calibration = embedder and calibration_for(embedder.id, pair)
    meanings = rivals_of(compared, source, pair.target, meanings_alpha(embedder))
    judged: list[list[Reason]] = []
    for output in compared.outputs:
        segment = segments[output.row]
        # A language's plural forms are rightly more or fewer than the source's, and much alike.
        if output.hypothesis is None or icu.is_message(segment.source):
            judged.append([])
            continue
        text = output.hypothesis.text
        case = Case.of(source, text, pair, meanings)
        if calibration and (alignment := compared.alignment(text)):
            case = case.aligned(alignment, 1 - output.source_distance, calibration)
        judged.append(
            [
                replace(
                    reason,
                    source_spans=_moved(reason.source_spans, source, segment.source),
                    translation_spans=_moved(
                        reason.translation_spans, text, segment.hypothesis or text
                    ),
                )
                for reason in find_reasons(case)
            ]
        )
    return judged


def _moved(spans: tuple[Span, ...], seen: str, given: str) -> tuple[Span, ...]:
    """From a text as the models saw it to the same words as the user gave them."""
    blanked = (MARKUP.sub(lambda mark: " " * len(mark[0]), text) for text in (seen, given))
    return carried(spans, *blanked) if spans and seen != given else spans
