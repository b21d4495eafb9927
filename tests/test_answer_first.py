import numpy as np
import pandas as pd
import pytest
from support import page, said
from test_endpoint import server  # noqa: F401
from tiny import SENTENCES

import s3e_core
from s3e_core.analysis.evaluation import evaluate
from s3e_core.errors import InputError
from s3e_core.pipeline import agenda, worker
from s3e_core.records.progress import Progress, Stage

WORDS = " ".join(SENTENCES).split()
ROWS = [
    {
        "source": " ".join(WORDS[n % 7 : n % 7 + 2 + n // 7]) + f" {n}",
        "hypothesis": " ".join(WORDS[n % 5 : n % 5 + 3]),
        "quality": n * 7 % 11,
    }
    for n in range(12)
] + [{"source": "", "hypothesis": "", "quality": 0}]


@pytest.fixture
def score(tiny, write, tmp_path, monkeypatch):
    """Each name has its own workspace, and so its own cache. A chunk has two sources."""
    monkeypatch.setattr("s3e_core.pipeline.hardware.Hardware.sources_a_chunk", lambda *_: 2)
    monkeypatch.setattr(agenda, "_WINDOW", 1)

    def run(name="run", **more):
        models = {"model": str(tiny("t5")), "embedder": str(tiny("embedder"))}
        options = {"samples": 4, "max_length": 6, "precision": "exact", "device": "cpu"} | more
        home = None if name == "run" else tmp_path / name
        file = write("in.jsonl", ROWS)
        return s3e_core.score(file, pair="en-de", name=name, workspace=home, **models, **options)

    return run


def drawn(run):
    return set(np.flatnonzero(run.scores.column("draws") > 0))


def stop_at(name, done):
    def stop(step):
        if step.stage and step.stage.name == name and step.stage.done >= done:
            raise KeyboardInterrupt

    return stop


def test_a_job_that_is_killed_in_either_pass_ends_as_one_made_in_a_single_pass(score, monkeypatch):
    for stage in ("quick", "draws"):
        with pytest.raises(KeyboardInterrupt):
            score(progress=stop_at(stage, 4))
    steps = []
    resumed = score(progress=steps.append)
    assert {(step.stage.name, step.stage.total) for step in steps if step.stage} == {("draws", 8)}
    monkeypatch.setattr(agenda.Agenda, "quick_pass", lambda *_: agenda.Pass("quick", [], 0))
    single = score("single")
    pd.testing.assert_frame_equal(resumed.table(0), single.table(0), atol=1e-4)
    for row in range(len(ROWS)):
        assert resumed.compared(row).texts == single.compared(row).texts


def test_evaluate_compares_a_partly_drawn_run_on_the_same_rows(score):
    result = evaluate(score(draws_for=0.7))
    assert set(result.table["n"]) == {12}
    assert not result.table["measure"].str.contains("s3e|sss|sequence|sample").any()
    assert "need draws" in " ".join(result.notes)


def test_the_time_left_is_that_of_the_pass(monkeypatch):
    clock = [0]
    monkeypatch.setattr(worker.time, "monotonic", lambda: clock[0])

    def steps():
        for clock[0], stage in ((0, ("quick", 0)), (1, ("quick", 5)), (2, ("draws", 0))):
            yield Progress(0, 10, stage=Stage(*stage, 10))
        clock[0] = 22
        yield Progress(2, 10, stage=Stage("draws", 2, 10))

    assert [left for _, left in worker._timed(steps())] == [None, 1, None, 80]


def test_no_share_is_chosen_where_only_draws_can_rank(server, scored):  # noqa: F811
    with pytest.raises(InputError, match="embedding"):
        scored(ROWS, model="m", endpoint=server.url, samples=2, draws_for=0.4)


def test_a_queue_that_rests_on_draws_is_not_called_whole(server, s3e, write, tiny):  # noqa: F811
    hosted = ["--endpoint", server.url, "--model", "m", "--embedder", tiny("embedder")]
    options = ["--pair", "en-de", "--name", "run", "--samples", 2, "--draws-for", 0.25]
    said = s3e("score", write("in.jsonl", ROWS), *hosted, *options)
    assert said.status == 0
    assert "queue is whole" not in said.err
    assert "start to review" not in said.err
    assert "The queue will change: doubt awaits draws in 9 segments" in s3e("export", "run").err


def test_evaluate_needs_no_measure_that_has_a_similarity(score):
    result = evaluate(score(draws_for=0.3, similarities=("chrf",)))
    assert len(result.table) and result.best_alphas == {}


@pytest.mark.slow
def test_home_says_how_many_of_the_segments_have_draws(score):
    run = score(draws_for=0.3)
    assert f"13 segments, {run.drawn} with draws" in said(page("home"))
