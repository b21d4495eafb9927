"""Segments as cards, ten to a page, each led by why it is there."""

import html
from collections.abc import Iterable, Sequence
from dataclasses import asdict

import pandas as pd
import streamlit as st

from s3e_core.analysis.draws import SegmentView
from s3e_core.dashboard import text
from s3e_core.dashboard.url import chosen
from s3e_core.dashboard.widgets import context
from s3e_core.records.flags import FLAG_HELP, Flag
from s3e_core.review.dashboard import desk
from s3e_core.review.findings.catalog import joined
from s3e_core.review.findings.records import Finding, Severity
from s3e_core.review.formats.codes import Codes, codes_in
from s3e_core.review.formats.inline import MARKER
from s3e_core.review.markup.tags import halves
from s3e_core.review.triage import progress
from s3e_core.review.triage.queue import Ranking
from s3e_core.review.triage.shading import Piece, shade_row
from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import changes_of
from s3e_core.store.memory import remember
from s3e_core.store.run import Run

PAGE_SIZE = 10
_CODE_LENGTH = 120  # an image's tag may hold the image
_QUIET = (Flag.MARKUP, Flag.TOO_FEW_DRAWS, Flag.NO_TOKEN_STATISTICS, Flag.NO_PROBABILITIES)
_SEVERITIES = {
    Severity.FAILURE: "Failed check",
    Severity.REASON: "Suspected",
    Severity.CAUTION: "May be right",
}


def show(
    run: Run,
    ranking: Ranking,
    segments: pd.DataFrame,
    answers: desk.Answers,
    approved: set[int],
    is_audit: bool = False,
) -> None:
    """`segments` are rows of the ranking. An audit's cards hide all doubt, so as not to sway."""
    pager = "audit_page" if is_audit else "page"
    pages = max(1, -(-len(segments) // PAGE_SIZE))
    page = chosen(pager, 1, range(1, pages + 1))
    start, held, cards = PAGE_SIZE * (page - 1), Review(run).marks(), []
    for place, segment in enumerate(segments[start : start + PAGE_SIZE].itertuples(), start + 1):
        row, causes = int(segment.Index), Review(run).causes(segment)
        causes = [cause for cause in causes if cause.severity is Severity.FAILURE or not is_audit]
        translation = Review(run).translation(row)
        fixed = next((cause for cause in causes if cause.fix not in (None, translation)), None)
        lead = None if is_audit else _lead(run, ranking, row, causes)
        cards.append(
            {
                "row": row,
                "id": segment.id,
                "title": f"<b>{place if is_audit else segment.rank}.</b> {_place(run, row)}",
                "body": _body(run, row, lead, causes, fixed),
                "translation": translation,
                "fix": fixed and fixed.fix,
                "mark": asdict(held[row]) if row in held else None,
                "objections": Review(run).objections(row),
                "approved": row in approved and not is_audit,
            }
        )
    unmarked = (at for at, row in enumerate(segments.index) if row not in held)
    open_page = next((at // PAGE_SIZE + 1 for at in unmarked), page)
    desk.show(run, cards, answers, pager, {"page": page, "pages": pages, "openPage": open_page})
    if len(segments) and all(row in held for row in segments.index):
        step = "approve and deliver" if is_audit else "audit the rest"
        if not is_audit and (outside := progress.describe_outside(run, segments)):
            st.warning(f"{text.literal(outside)} To read on, raise the budget or lift the filters.")
        else:
            st.success(f"All of these are marked. The next step, at the top, is to {step}.")


def _place(run: Run, row: int) -> str:
    parts = [f"Segment {run.bare_segments[row].id}", *progress.place(run, row)]
    if (copies := len(Review(run).copies(row))) > 1:
        parts.append(f"{copies:,} copies")
    return _aside(" · ".join(parts), "span")


def _lead(run: Run, ranking: Ranking, row: int, causes: list[Finding]) -> str:
    """Why the segment is in the queue."""
    grave = [cause for cause in causes if cause.severity is not Severity.CAUTION]
    changes = changes_of(run)
    news = changes.describe_row(row) if changes else None
    if row in Review(run).reopened():
        news = "It was marked fine before this was found."
    return _aside(news or "") + _causes(grave) or _aside(progress.describe_place(run, ranking, row))


def _body(
    run: Run, row: int, lead: str | None, causes: list[Finding], fixed: Finding | None
) -> str:
    """With no `lead`, it is an audit's."""
    segment, translation = run.bare_segments[row], Review(run).translation(row)
    pieces = [Piece(translation)] if lead is None else remember(shade_row, run, row)
    source = text.stressed(segment.source, [s for c in causes for s in c.source_spans])
    rows = [
        ("Source", f'<span class="s3e-original">{source}</span>'),
        ("Translation", shaded(pieces, [s for c in causes for s in c.translation_spans])),
    ]
    told = remember(context.rows, run, row)
    if told:  # it has the note
        rows = [told[0], *rows, *(told[1:] if lead is not None else ())]
    elif segment.note:
        rows.insert(0, ("Note", text.plain(segment.note)))
    if lead is not None and (changes := changes_of(run)) and changes.changed.get(str(row)):
        labels, now = ("Earlier source", "Earlier translation"), (segment.source, translation)
        earlier = zip(labels, changes.changed[str(row)], now, strict=True)
        rows += [(label, text.plain(was)) for label, was, held in earlier if was != held]
    if (mark := run.annotations.marks.get(row)) and mark.correction is not None:
        rows.append(("Correction", text.changed(mark.correction, translation, removed=False)))
        left = Review(run).still_failing(row, mark.correction)
        rows += [("Still failing", _causes(left))] if left else []
    elif fixed and fixed.fix is not None:
        rows.append(("Suggestion", text.changed(fixed.fix, translation, removed=False)))
    texts = text.rows_of(rows) + _aside(" ".join(_describe_tags(run, row)))
    if lead is None:
        return _causes(causes) + texts + _neighbours(run, row)
    said = {cause.sentence for cause in causes}
    quiet = (*_QUIET, Flag.PENDING) if run.ranked[row] else _QUIET  # it lacks only draws
    flags = [FLAG_HELP[Flag(flag)] for flag in run.flags[row].split() if flag not in quiet]
    parts = [
        lead,
        _causes([cause for cause in causes if cause.severity is Severity.CAUTION], "s3e-aside"),
        texts,
        _aside(" ".join(flag for flag in flags if flag not in said)),
        remember(_alternative, run, row, run.alpha),
        _neighbours(run, row),
    ]
    return "".join(parts)


def _describe_tags(run: Run, row: int) -> list[str]:
    source, original = run.bare_segments[row].source, run.original_of(row)
    pairs = [f"{start} opens what {end} closes." for start, end in halves(source)]
    if not (original and MARKER.search(source + Review(run).translation(row))):
        return pairs
    return describe_codes(*remember(_codes, run, original.first_row).get(row, ({}, {}))) + pairs


def _codes(run: Run, first_row: int) -> dict[int, tuple[Codes, Codes]]:
    original = run.original_of(first_row)
    return codes_in(original, run.pair) if original else {}


def describe_codes(source: Codes, translation: Codes) -> list[str]:
    said = []
    for marker, other in (source | translation).items():
        code = source.get(marker, other)
        differs = (
            f" in the source, and for {_cut(other)} in the translation" if other != code else ""
        )
        said.append(f"{marker} stands for {_cut(code)}{differs}.")
    return said


def _cut(code: str) -> str:
    return code if len(code) <= _CODE_LENGTH else f"{code[:_CODE_LENGTH]}…"


def shaded(pieces: Iterable[Piece], spans: Sequence[tuple[int, int]] = ()) -> str:
    """A translation with its doubtful words shaded, and its `spans` marked."""
    parts, done = [], 0
    for piece in pieces:
        shown, done = text.stressed(piece.text, spans, done), done + len(piece.text)
        if not piece.strength:
            parts.append(shown)
            continue
        lines = list(piece.why or ["It stands in a doubtful stretch."])
        lines += ["In its place:"] if piece.instead else []
        lines += [f"{share:.0%}  {rival or '(nothing)'}" for rival, share in piece.instead]
        tip = html.escape("\n".join(lines))
        parts.append(
            f'<span class="s3e-word" tabindex="0" data-tip="{tip}" '
            'style="background: rgba(213, 94, 0, '
            f'{0.55 * piece.strength:.2f})">{shown}</span>'
        )
    return "".join(parts)


def _causes(causes: list[Finding], style: str = "") -> str:
    return "".join(
        f'<p class="{style}"><span class="s3e-badge s3e-{each.severity}">'
        f"{_SEVERITIES[each.severity]}: {text.plain(each.label)}</span> "
        f"{'' if each.sentence == f'{each.label}.' else text.plain(each.sentence)}</p>"
        for each in joined(causes)
    )


def _aside(said: str, tag: str = "p") -> str:
    return said and f'<{tag} class="s3e-aside">{text.plain(said)}</{tag}>'


def _neighbours(run: Run, row: int) -> str:
    rows = []
    for other in Review(run).neighbours(row):
        mark, source = run.annotations.marks.get(other), run.bare_segments[other].source
        shown = (
            Review(run).translation(other)
            if not mark or mark.correction is None
            else mark.correction
        )
        rows += [
            ("Before" if other < row else "After", text.plain(source)),
            ("", text.plain(shown)),
        ]
    summary = '<summary class="s3e-aside">Show its neighbours</summary>'
    return f"<details>{summary}{text.rows_of(rows)}</details>" if rows else ""


def _alternative(run: Run, row: int, alpha: float) -> str:
    view, translation = SegmentView.of(run, row), Review(run).translation(row)
    best = view.best_draw(next(iter(view.compared.distances)), alpha) if view else translation
    if best is None or best == translation:
        return ""
    tip = "The draw that the model's other draws agree with most."
    shown = text.rows_of([("Alternative", text.changed(best, translation, removed=False))])
    summary = f'<summary class="s3e-aside" title="{tip}">Show an alternative</summary>'
    return f"<details>{summary}{shown}</details>"
