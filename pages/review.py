import streamlit as st

from s3e_core.dashboard.frame import page
from s3e_core.dashboard.text import captions, literal
from s3e_core.dashboard.url import pick_view
from s3e_core.dashboard.widgets import choices
from s3e_core.review.assurance import approval, audit
from s3e_core.review.dashboard import audit as review_audit
from s3e_core.review.dashboard import cards, desk
from s3e_core.review.dashboard import files as review_files
from s3e_core.review.dashboard import queue as review_queue
from s3e_core.review.dashboard import termbase_form as terms
from s3e_core.review.triage import progress
from s3e_core.review.triage.queue import stand_in_note
from s3e_core.review.triage.workbench import Review

INTRODUCTION = "What should a person read, and why? And how good is the rest?"
VIEWS = {
    "queue": "1\\. Read the queue",
    "rest": "2\\. Audit the rest",
    "deliver": "3\\. Approve and deliver",
}

with page("review", INTRODUCTION):
    answers = desk.receive()
    run = choices.pick_run()
    whole = Review(run).rank()
    view = pick_view("Step", "view", VIEWS)
    answer = st.container(key="answer")  # filled once an upload has been read
    ranking, segments, lines = whole, whole.table[:0], []
    outside = ""

    if view == "queue":
        ranking, queue = review_queue.choose_queue(run)
        with st.container(horizontal=True):
            review_files.tables(run, queue, ranking.measure, "queue")
            review_files.own_file(run, queue)
            review_files.read_back(run)
            terms.for_run(run)
        review_queue.offer_judge(run, queue["words"].sum() / max(ranking.words, 1))
        marked = queue.index.isin(list(Review(run).marks())).sum()
        outside = progress.describe_outside(run, queue)
        if changes := progress.current_changes(run):
            lines += [f"**What changed.** {literal(changes.describe())}"]
        said = [ranking.describe(queue), ranking.left_out, progress.describe_reasons(run, queue)]
        lines += [
            f"**To read.** {literal(' '.join(filter(None, said)))} Marked so far: {marked:,}."
        ]
        segments = queue[~queue["repeat"]]
    elif view == "rest":
        drawing = st.container()
        if audit.audits(run):
            sample = audit.sample_of(run)
            with st.container(horizontal=True):
                review_files.tables(run, sample, whole.measure, "audit")
                review_files.read_back(run)
            segments = review_audit.without_copies(run, sample)
        with drawing:
            review_audit.drawing(run)
    else:
        review_audit.approving(run)
        review_files.delivery(run)

    approved = approval.approved_rows(run)
    rest = f"{outside} {review_audit.summary(run, len(approved))}".lstrip()
    lines += [f"**The rest.** {literal(rest)}"]
    answer.info("\n\n".join(lines))
    cards.show(run, ranking, segments, answers, approved, is_audit=view == "rest")

    if view == "queue":
        captions(
            "A shaded word is doubtful, but may be right: point at it to see why. Underlined "
            "words are those that a reason speaks of.",
            stand_in_note(run),
        )
        review_queue.catch(run, ranking, queue)
        review_queue.improve(run)
