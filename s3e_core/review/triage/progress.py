"""How far the review of a run has come, and what it has found."""

import math
import textwrap
from collections import Counter
from dataclasses import replace

import pandas as pd

from s3e_core.errors import counted
from s3e_core.review.assurance.approval import approved_rows
from s3e_core.review.findings.records import Severity
from s3e_core.review.findings.switches import kinds, shown_findings, switched_off
from s3e_core.review.formats.keyed.dialect import some
from s3e_core.review.triage.queue import Ranking, is_suspect, rankings
from s3e_core.review.triage.workbench import Review
from s3e_core.review.versions.changes import Changes, changes_of
from s3e_core.store.run import Run

STATES = {
    "fine": "Read, and fine",
    "corrected": "Read, and corrected",
    "unfinished": "Corrected, but fails a check and needs review",
    "wrong": "Read, wrong and not corrected",
    "approved": "Not read, approved by sampling",
    "open": "Not read, not approved",
}
FOUND_WRONG = ("corrected", "unfinished", "wrong")
_KINDS = 3  # of finding, in a headline


def states(run: Run) -> pd.Series:
    """One of `STATES` for each segment that could be reviewed."""
    known = dict.fromkeys(approved_rows(run), "approved")
    known |= {row: mark.verdict for row, mark in Review(run).marks().items()}
    known |= dict.fromkeys(Review(run).unfinished(), "unfinished")
    rows = Review(run).segments().index
    return pd.Series([known.get(row, "open") for row in rows], rows, str)


def tally(run: Run) -> pd.DataFrame:
    """Segments and source words in each state. A repeat has no words."""
    groups = Review(run).rank().table["words"].groupby(states(run))
    return groups.agg(segments="size", words="sum").reindex(list(STATES), fill_value=0)


def describe_left(run: Run) -> str:
    """The known faults that a delivery would still hold."""
    state, off, table = states(run), switched_off(run), Review(run).segments()
    fails, is_open = table["checks"].astype(bool), state == "open"
    faults = (
        (state == "wrong", "segment", "are", "marked wrong and not corrected"),
        (is_open & fails, "unread segment", "fail", "a check"),
        (is_open & is_suspect(table) & ~fails, "unread segment", "have", "a suspected error"),
        ((state == "fine") & fails, "segment", "are", "marked fine despite a failed check"),
    )
    said = [
        f"{counted(len(ids), noun, verb)} {fault} (id{'s' * (len(ids) > 1)} {some(ids)})."
        for has_it, noun, verb, fault in faults
        if (ids := table["id"][has_it].tolist())
    ]
    if hidden := [
        f"{kind.label} ({kind.segments:,})"
        for name, kind in kinds(run).items()
        if name in off and kind.segments
    ]:
        said.append(f"Found, but switched off and not counted: {', '.join(hidden)}.")
    return " ".join(said)


def describe_outside(run: Run, queue: pd.DataFrame) -> str:
    """The known suspects that a person who reads this queue would not meet."""
    table = Review(run).segments()
    is_met = table.index.isin([*queue.index, *Review(run).marks()])
    count = int((is_suspect(table) & ~is_met).sum())
    said = []
    if count:
        said.append(
            f"{counted(count, 'unread segment')} with a failed check or a suspected error "
            f"{'is' if count == 1 else 'are'} outside the queue."
        )
    if ids := run.texts["id"][sorted(Review(run).unfinished().keys() - queue.index)].tolist():
        said.append(
            f"{counted(len(ids), 'correction', 'fail')} a check, outside the queue "
            f"(id{'s' * (len(ids) > 1)} {some(ids)})."
        )
    return " ".join(said)


def current_changes(run: Run) -> Changes | None:
    """With what is `still_wrong` as the marks stand now."""
    if not (changes := changes_of(run)):
        return None
    state = states(run).filter(changes.wrong)
    return replace(changes, still_wrong=int((~state.isin(["fine", "corrected"])).sum()))


def labels(
    run: Run, table: pd.DataFrame, columns: tuple[str, ...] = ("checks", "reasons", "cautions")
) -> pd.Series:
    """For each row of a ranking, the labels of its findings."""
    known = kinds(run)
    rows = table[list(columns)].itertuples(index=False)
    found = [[known[name].label for names in row for name in names] for row in rows]
    return pd.Series(found, table.index, object)


def by_reason(run: Run) -> pd.DataFrame:
    """For each reason or check, the segments that have it, and those read and found wrong."""
    state = states(run)
    table = pd.DataFrame(
        {
            "reason": labels(run, Review(run).segments()),
            "segments": 1,
            "read": ~state.isin(["approved", "open"]),
            "wrong": state.isin(FOUND_WRONG),
        }
    )
    counts = table.explode("reason").groupby("reason", dropna=False).sum()
    named = counts[counts.index.notna()].sort_values(["wrong", "segments"], ascending=False)
    return pd.concat([named, counts[counts.index.isna()].rename(lambda _: "No stated reason")])


def by_reader(run: Run) -> pd.DataFrame:
    """What each person has marked. It is empty if no mark is signed."""
    marks, table = Review(run).marks(), Review(run).rank().table.sort_index()
    read = table[table.index.isin(list(marks))]
    names = [marks[row].author or "Not signed" for row in read.index]
    read = read.assign(reader=names, wrong=[marks[row].is_wrong for row in read.index])
    counts = read.groupby("reader").agg(
        segments=("id", "size"), words=("words", "sum"), wrong=("wrong", "sum"), ids=("id", list)
    )
    return counts if any(mark.author for mark in marks.values()) else counts[:0]


def place(run: Run, row: int) -> list[str]:
    """File, document and key. A lone file needs no naming, nor does what the id or source says."""
    segment = run.bare_segments[row]
    own_id = segment.id.removeprefix(f"{segment.file}:")  # in a folder, it starts with its file
    parts = [
        own_id == segment.id and segment.file != run.manifest.input.name and segment.file,
        str(segment.extras.get("doc") or ""),
        segment.key not in (own_id, segment.source) and segment.key,
    ]
    return [part for part in parts if part]


def describe_place(run: Run, ranking: Ranking, row: int) -> str:
    """Why a segment in which nothing was found is in the queue."""
    scores = ranking.table["score"] * (-1 if run.measures[ranking.measure].higher_is_better else 1)
    safer = (scores < scores[row]).sum() / max(scores.count() - 1, 1)
    if safer < 0.5:
        return "No error was found. It is here because the budget has room for it."
    return (
        "No particular error was found, but the translation looks less reliable than "
        f"{math.floor(100 * safer)}% of the others. Check that it says what the source says."
    )


def describe_reasons(run: Run, queue: pd.DataFrame) -> str | None:
    """Why the queue's segments are in it."""
    # A caution puts nothing in it.
    found = labels(run, queue[~queue["repeat"]], ("checks", "reasons"))
    counts = found.explode().value_counts()
    if counts.empty:
        return None
    parts = [f"{label} ({count:,})" for label, count in counts.items()]
    rest = sum(not each for each in found)
    others = f" In the other {rest:,}, no particular error was found." if rest else ""
    return f"Found or suspected: {', '.join(parts)}.{others}"


def headline(run: Run) -> str:
    """What a run found, in a line, for Home."""
    sentences = []
    for severity, lead in (
        (Severity.FAILURE, "Failed checks"),
        (Severity.REASON, "Suspected errors"),
    ):
        rows = (
            {f.label for f in own if f.severity is severity} for own in shown_findings(run).values()
        )
        if found := list(filter(None, rows)):
            counts = Counter(label for named in found for label in named)
            commonest = sorted(counts, key=lambda label: (-counts[label], label))[:_KINDS]
            listed = ", ".join(f"{label.lower()} ({counts[label]:,})" for label in commonest)
            more = ", and others" * (len(counts) > _KINDS)
            sentences.append(f"{lead} in {len(found):,} of {len(run):,} segments: {listed}{more}.")
    if not sentences and len(doubt := rankings(run).iloc[:, 0].dropna()):
        source = textwrap.shorten(run.texts["source"][doubt.idxmax()], 70, placeholder="…")
        sentences.append(f"The most doubtful segment is “{source}”.")
    if marks := Review(run).marks():
        wrong = sum(mark.is_wrong for mark in marks.values())
        sentences.append(f"{len(marks):,} reviewed, {wrong:,} of them wrong or corrected.")
    return " ".join(sentences)
