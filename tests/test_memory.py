"""What is derived from a run is computed once, and again only when what it read has changed."""

from contextlib import suppress

import pandas as pd
import pytest
from support import drawn_rows, page, said

from s3e_core.analysis.columns import measure_table
from s3e_core.analysis.draws import segment_scores
from s3e_core.store.memory import remember, remembered
from s3e_core.store.workspace import Workspace


@pytest.fixture
def tabs():
    """One run, opened twice."""
    return Workspace.at().open("example"), Workspace.at().open("example")


def test_only_an_annotation_that_was_read_renews_a_result(tabs):
    run, other_tab = tabs
    calls = []

    @remembered
    def labels(run):
        calls.append("labels")
        return list(run.annotations.labels)

    def shouted(run):
        calls.append("shouted")
        return [name.upper() for name in labels(run)]

    labels(run)  # so `shouted` reads no file itself, and must inherit what this one read
    assert "COMET" not in remember(shouted, run)
    other_tab.annotations.save("marks", {0: {"verdict": "fine"}})
    assert "COMET" not in remember(shouted, run)
    assert calls == ["labels", "shouted"]
    other_tab.annotations.save("labels", {"comet": [0.5] * len(run)})
    assert "COMET" in remember(shouted, run)


def test_a_result_that_rests_on_a_caught_error_is_renewed(tabs):
    run, other_tab = tabs

    def first_label(run):
        with suppress(KeyError):
            return remember(lambda run: run.annotations.labels["comet"][0], run)

    assert remember(first_label, run) is None
    other_tab.annotations.save("labels", {"comet": [0.5] * len(run)})
    assert remember(first_label, run) == 0.5


@pytest.mark.parametrize("alpha", [1, 2.1])
def test_a_segments_scores_are_its_row_of_the_measures(tabs, alpha):
    run = tabs[0]
    table = measure_table(run, alpha)[["effective_meanings", "s3e_embedding", "sss_embedding"]]
    for row in (0, 79):
        scores = segment_scores(run, row, "embedding", alpha, 1.5)
        assert [scores[name][0] for name in table] == pytest.approx(
            table.loc[row].tolist(), abs=1e-5
        )


@pytest.mark.slow
def test_an_open_page_shows_what_another_tab_saved(scored):
    run = scored(drawn_rows(7))
    app = page("explorer", run=run.name, segment="1")
    assert "comet" not in said(app)
    run.annotations.save("labels", {"comet": [0.25] * len(run)})
    assert "comet 0.25" in said(app.run())


@pytest.mark.slow
def test_showing_one_segment_builds_no_table_of_the_whole_run(scored, monkeypatch):
    run, build, tables = scored(drawn_rows(53)), pd.DataFrame.__init__, []

    def spy(table, *args, **kwargs):
        build(table, *args, **kwargs)
        if len(table) == len(run):
            tables.append(list(table))

    monkeypatch.setattr(pd.DataFrame, "__init__", spy)
    app = page("explorer", run=run.name, segment="1")
    app.number_input("widget_segment").set_value(2).run()
    app.slider("widget_alpha").set_value(1.0).run()
    assert "S3E" in said(app)
    assert tables == []
    page("overview", run=run.name)
    assert tables
