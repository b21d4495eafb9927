"""What a run found, in a line, for Home, which shows one for every run."""

import textwrap
from collections import Counter

from s3e_core.review.findings.records import Severity
from s3e_core.review.findings.switches import shown_findings
from s3e_core.review.triage.queue import rankings
from s3e_core.store.run import Run

_KINDS = 3


def headline(run: Run) -> str:
    sentences = []
    for severity, lead in (
        (Severity.FAILURE, "Failed checks"),
        (Severity.REASON, "Suspected errors"),
    ):
        rows = (
            {f.label for f in own if f.severity is severity} for own in shown_findings(run).values()
        )
        if found := list(filter(None, rows)):
            kinds = Counter(label for labels in found for label in labels)
            commonest = sorted(kinds, key=lambda label: (-kinds[label], label))[:_KINDS]
            listed = ", ".join(f"{label.lower()} ({kinds[label]:,})" for label in commonest)
            more = ", and others" * (len(kinds) > _KINDS)
            sentences.append(f"{lead} in {len(found):,} of {len(run):,} segments: {listed}{more}.")
    if not sentences and len(doubt := rankings(run).iloc[:, 0].dropna()):
        source = textwrap.shorten(run.texts["source"][doubt.idxmax()], 70, placeholder="…")
        sentences.append(f"The most doubtful segment is “{source}”.")
    if marks := run.annotations.marks:
        wrong = sum(mark.verdict != "fine" for mark in marks.values())
        sentences.append(f"{len(marks):,} reviewed, {wrong:,} of them wrong or corrected.")
    return " ".join(sentences)
