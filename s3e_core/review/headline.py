"""What a run found, in a line, from its stored columns alone: Home shows one for every run."""

import textwrap
from collections import Counter

from s3e_core.review.queue import rankings
from s3e_core.review.reasons import REASONS, reason_names
from s3e_core.store.run import Run

_KINDS = 3


def headline(run: Run) -> str:
    reasons = reason_names(run)
    sentences = []
    if suspected := sum(map(bool, reasons)):
        kinds = Counter(name for names in reasons for name in set(names))
        commonest = sorted(kinds, key=lambda name: (-kinds[name], name))[:_KINDS]
        listed = ", ".join(f"{REASONS[name].label.lower()} {kinds[name]:,}" for name in commonest)
        more = ", and others" * (len(kinds) > _KINDS)
        sentences.append(f"Suspected in {suspected:,} segment(s): {listed}{more}.")
    elif len(doubt := rankings(run).iloc[:, 0].dropna()):
        source = textwrap.shorten(run.texts["source"][doubt.idxmax()], 70, placeholder="…")
        sentences.append(f"The most doubtful segment is “{source}”")
    if marks := run.annotations.marks:
        wrong = sum(mark.verdict != "fine" for mark in marks.values())
        sentences.insert(0, f"{len(marks):,} reviewed, {wrong:,} of them wrong or corrected.")
    return " ".join(sentences)
