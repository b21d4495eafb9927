"""Segments as cards, ten to a page, each led by why it is there."""

from dataclasses import asdict
from typing import Any

import pandas as pd
import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import text
from s3e_core.dashboard.memory import remember_scored
from s3e_core.dashboard.review import desk
from s3e_core.dashboard.url import chosen, in_url
from s3e_core.findings.catalog import joined
from s3e_core.markup.tags import halves
from s3e_core.records import FLAG_HELP, Finding, Flag, Severity
from s3e_core.review.review import Review
from s3e_core.review.shading import Piece, shade_row
from s3e_core.store.run import Run

PAGE_SIZE = 10
_QUIET = (Flag.MARKUP, Flag.TOO_FEW_DRAWS, Flag.NO_TOKEN_STATISTICS, Flag.NO_PROBABILITIES)
_KINDS = {
    "failure": "A failed check: this is certain.",
    "reason": "A suspicion, which may be mistaken.",
}


def show(
    run: Run,
    segments: pd.DataFrame,
    answers: desk.Answers,
    approved: set[int],
    is_audit: bool = False,
) -> None:
    """`segments` are rows of a ranking. An audit's cards hide all doubt, so as not to sway."""
    pager = "audit_page" if is_audit else "page"
    pages = max(1, -(-len(segments) // PAGE_SIZE))
    page = chosen(pager, 1, range(1, pages + 1))
    start, held, cards = PAGE_SIZE * (page - 1), run.annotations.marks, []
    for place, segment in enumerate(segments[start : start + PAGE_SIZE].itertuples(), start + 1):
        row = int(segment.Index)
        copies = len(Review(run).copies(row))
        aside = f"Segment {segment.id}" + (f" · {copies:,} copies" if copies > 1 else "")
        cards.append(
            {
                "row": row,
                "id": segment.id,
                "title": f"<b>{place if is_audit else segment.rank}.</b> {_aside(aside, 'span')}",
                "body": _body(run, segment, is_audit),
                "translation": Review(run).translation(row),
                "mark": asdict(held[row]) if row in held else None,
                "approved": row in approved and not is_audit,
            }
        )
    unmarked = (at for at, row in enumerate(segments.index) if row not in held)
    open_page = next((at // PAGE_SIZE + 1 for at in unmarked), page)
    desk.show(run, cards, answers, pager, {"page": page, "pages": pages, "openPage": open_page})
    if len(segments) and all(row in held for row in segments.index):
        step = "approve and deliver" if is_audit else "audit the rest"
        st.success(f"All of these are marked. The next step, at the top, is to {step}.")
    if pages > 1:
        options = in_url(pager, 1, range(1, pages + 1))
        st.number_input(f"Page, of {pages}", 1, pages, width=160, **options)


def _body(run: Run, segment: Any, is_blind: bool) -> str:
    row = int(segment.Index)
    translation, mark = Review(run).translation(row), run.annotations.marks.get(row)
    causes = [
        c for c in Review(run).causes(segment) if c.severity is Severity.FAILURE or not is_blind
    ]
    pieces = [Piece(translation)] if is_blind else remember_scored(shade_row, run, row)
    source = text.pointed(segment.source, [s for c in causes for s in c.source_spans])
    rows = [
        ("Source", f'<span class="s3e-original">{source}</span>'),
        ("Translation", text.shaded(pieces, [s for c in causes for s in c.translation_spans])),
    ]
    if mark and mark.correction is not None:
        rows.append(("Correction", text.changed(mark.correction, translation, removed=False)))
        left = Review(run).still_failing(row, mark.correction)
        rows += [("Still failing", _causes(left))] if left else []
    if pairs := halves(segment.source):
        told = (f"{start} opens what {end} closes." for start, end in pairs)
        rows.append(("Tags", _aside(" ".join(told), "span")))
    if is_blind:
        return _causes(causes) + text.rows_of(rows)
    said = {cause.sentence for cause in causes}
    flags = [FLAG_HELP[Flag(flag)] for flag in segment.flags.split() if flag not in _QUIET]
    notes = [cause for cause in causes if cause.severity is Severity.CAUTION]
    parts = [
        _causes([cause for cause in causes if cause not in notes])
        or _aside("No particular error is suspected: its rank put it here."),
        text.rows_of(rows),
        *(_aside(f"Note: {note.sentence}") for note in notes),
        _aside(" ".join(flag for flag in flags if flag not in said)),
        remember_scored(_alternative, run, row, run.alpha),
    ]
    return "".join(parts)


def _causes(causes: list[Finding]) -> str:
    return "".join(
        f'<p><span class="s3e-badge s3e-{each.severity}" title="{_KINDS[each.severity]}">'
        f"{text.plain(each.label)}</span> "
        f"{'' if each.sentence == f'{each.label}.' else text.plain(each.sentence)}</p>"
        for each in joined(causes)
    )


def _aside(said: str, tag: str = "p") -> str:
    return said and f'<{tag} class="s3e-aside">{text.plain(said)}</{tag}>'


def _alternative(run: Run, row: int, alpha: float) -> str:
    view, translation = SegmentView.of(run, row), Review(run).translation(row)
    best = view.best_draw(next(iter(view.compared.distances)), alpha) if view else translation
    if best == translation:
        return ""
    tip = "The draw that the model's other draws agree with most."
    shown = text.rows_of([("Alternative", text.changed(best, translation, removed=False))])
    summary = f'<summary class="s3e-aside" title="{tip}">Show an alternative</summary>'
    return f"<details>{summary}{shown}</details>"
