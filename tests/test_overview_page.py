import io
from concurrent.futures import Future

import pandas as pd
import pytest
import streamlit as st
from support import drawn_rows, page, partly_drawn, said

import s3e_core
from s3e_core.analysis.torn import stored_torn
from s3e_core.dashboard import workers


def test_one_selection_filters_the_answer_the_table_and_the_download(monkeypatch):
    offered, run = {}, s3e_core.open_run("example")
    monkeypatch.setattr(st, "download_button", lambda _, f, name, **__: offered.update({name: f}))
    app, torn = page("overview", run="example"), stored_torn(run)
    assert f"In {torn.sum():.0f} of 120 segments the model is torn" in said(app)
    app = page("overview", run="example", slice="kind=interface", picture="map", tint="kind")
    assert f"In {torn[100:].sum():.0f} of 20 selected segments" in said(app)
    wanted = run.table()[100:].sort_values("effective_meanings", ascending=False)
    assert app.dataframe[0].value["source"].tolist() == wanted["source"][:15].tolist()
    errors = (run.table(1.5)["s3e_embedding_se"] * wanted["effective_meanings"])[wanted.index[:15]]
    assert app.dataframe[0].value["± effective_meanings"].tolist() == pytest.approx(list(errors))
    kept = pd.read_csv(io.BytesIO(offered["example-selection.csv"]()))
    assert kept["source"].tolist() == wanted["source"].tolist()
    assert kept["signature"].eq(run.signature).all()
    app.number_input("choice_count").set_value(4)
    next(button for button in app.button if button.label == "Choose them").click().run()
    assert set(app.dataframe[0].value.index - 1) == set(run.select(4, where="kind=interface").index)


def test_draws_of_one_text_have_no_error_in_the_table():
    source = s3e_core.open_run("example-t5-base").texts["source"][12]
    table = page("overview", run="example-t5-base", search=source).dataframe[0].value
    assert table["± effective_meanings"].isna().tolist() == [True]


def test_an_empty_or_broken_selection_is_said_plainly():
    app = page("overview", run="example", search="no such text")
    assert "0 of 120 segments" in said(app)
    app = page("overview", run="example", lasso="abc", sort="nothing")
    assert "cut short" in said(app)
    assert len(app.dataframe[0].value) == 15


def test_the_table_opens_at_a_links_segment():
    app = page("overview", run="example", sort="file", segment="100")
    assert (app.header[0].value, app.number_input("widget_page").value) == ("Overview", 7)
    app.selectbox("widget_sort").select("sss_embedding").run()
    assert app.number_input("widget_page").value == 1
    assert app.dataframe[0].value.columns[0] == "sss_embedding"


def test_supplied_draws_with_no_embedder_show_what_they_can_and_say_what_is_missing(
    scored, monkeypatch
):
    scored([row | {"client": "ab"[n % 2]} for n, row in enumerate(drawn_rows(6, draws=4))])
    app = page("overview", run="run", picture="map")
    assert "needs the embedding similarity" in said(app)
    assert "The map needs the embeddings" in said(app)
    assert app.selectbox("widget_by").value == "client"
    monkeypatch.setenv("S3E_POLICY", '{"read_only": true}')
    app = page("overview", run="run")
    assert "client" not in app.dataframe[0].value
    assert "leave such columns out" in said(app)
    assert page("overview", run="example").selectbox("widget_by").value == "kind"


def test_a_partly_drawn_run_counts_only_its_drawn_segments_and_says_so(home):
    partly_drawn(home, 30)
    torn = stored_torn(s3e_core.open_run("example"))[:30].sum()
    shown = said(page("overview", run="part"))
    assert f"In {torn:.0f} of 30 segments with draws the model is torn" in shown
    assert "don't speak for the whole run" in shown
    assert "leave out 90 segments with no value" in shown
    assert "No selected segment has draws" in said(page("overview", run="part", slice="kind=idiom"))


def test_a_count_that_fails_is_not_waited_for(monkeypatch):
    (failed := Future()).set_exception(MemoryError())
    monkeypatch.setattr(workers, "submit", lambda *_, **__: failed)
    s3e_core.open_run("example").save_meanings_alpha(2.25)
    assert "could not be counted" in said(page("overview", run="example"))
