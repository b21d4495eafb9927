"""Review's part of `test_answer_first.py`."""

import numpy as np
from test_answer_first import (
    drawn,
    score,  # noqa: F401
)

import s3e_core
from s3e_core.records.progress import Stage
from s3e_core.review.triage import doubt


def test_the_queue_is_whole_before_any_draw_and_done_counts_only_finished_segments(score):  # noqa: F811
    seen = []

    def watch(step):
        if step.stage and (step.stage.done or step.stage.name == "draws"):
            run = s3e_core.open_run("run")
            assert step.done == run.done
            seen.append((step.stage, run.ranked.all(), drawn(run), doubt.values(run, "queue")))

    assert score(progress=watch).finished
    assert all(not rows for stage, _, rows, _ in seen if stage.name == "quick")
    (start, is_whole, _, doubts), (_, _, first, _), *_ = (s for s in seen if s[0].name == "draws")
    assert (start, is_whole) == (Stage("draws", 0, 12), True)
    assert first == set(np.argsort(-doubts[:12])[:2])


def test_draws_for_a_share_and_then_for_one_segment(score, s3e):  # noqa: F811
    run = score(draws_for=0.25)
    doubts = doubt.values(score("quick", samples=0), "queue")[:12]
    assert drawn(run) == set(np.argsort(-doubts)[:3]) == drawn(score(draws_for=0.25))
    assert "The queue is whole. 3 of 13 segments have their 4 draws" in s3e("export", "run").err
    assert s3e("audit", "run", "--size", 3).status == 0
    last = int(doubts.argmin())
    assert s3e("resume", "run", "--segment", last + 1).status == 0
    assert drawn(s3e_core.open_run("run")) == drawn(run) | {last}
    assert s3e("resume", "run", "--segment", 14).refused("--segment", "1 to 13")
    assert s3e("resume", "run", "--draws-for", 20).refused("--draws-for", "at most 1")
    assert s3e_core.resume("run").finished
