"""The explorer and Entities on the example, driven without a browser."""

import io
import math
import re

import pandas as pd
import pytest
import streamlit as st
from support import job_rows, page, said

import s3e_core
from s3e_core.dashboard import url
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.slow


@pytest.fixture
def example():
    return Workspace.at().open("example")


def test_the_example_shows_a_missing_character(example):
    assert "Wroc\ufffdaw" in example.texts["hypothesis"][79]
    assert "One meaning stands out, with 80%" in said(page("explorer", run="example", segment="80"))


def test_an_ambiguous_word_has_the_shares_of_the_segment_that_it_opens():
    words = page("explorer", run="example", view="glossary").dataframe[0].value
    for word in (words.iloc[0], words.iloc[-1]):
        app = page("explorer", run="example", segment=str(word["clearest"]))
        forks = re.sub("<.*?>", "", " ".join(html.proto.body for html in app.get("html")))
        assert word["shares"] in said(app) + forks.replace(" · ", ", ")
    assert "torn over ‘Home’" in said(page("explorer", run="example", segment="103"))
    assert words.iloc[0][["source_word", "clearest"]].tolist() == ["home", 103]


def test_the_explorer_gives_its_map_its_figures_and_the_runs_pick(monkeypatch):
    run, offered = s3e_core.open_run("example"), {}
    monkeypatch.setattr(st, "download_button", lambda _, f, name, **__: offered.update({name: f}))
    app = page("explorer", run="example", segment="27", alpha="1.5", meaning="other")
    assert '"Probability"' in app.get("plotly_chart")[0].proto.spec
    points, drawn = pd.read_csv(io.BytesIO(offered["map.csv"]())), run.draws(27)
    first = drawn.query("meaning == 1")["count"].sum()
    assert points.groupby("meaning")["count"].sum()["Anlage"] == first
    assert points["probability"][0] == pytest.approx(math.exp(drawn["logprob"][0]))
    assert points["signature"][0].startswith(run.signature)

    own = run.table(1.5).loc[26]
    error = own.effective_meanings * own.s3e_embedding_se
    assert f"**Effective meanings {own.effective_meanings:.2f} ± {error:.2f}**" in said(app)
    assert f"S3E (embedding) {own.s3e_embedding:.2f} ± {own.s3e_embedding_se:.2f}" in said(app)
    assert "at α = 1.5, not the run's 6" in said(app)
    assert f"**{drawn['meaning'].isna().sum()} selected**" in said(app)
    shown = re.sub("<.*?>", "", " ".join(html.proto.body for html in app.get("html")))
    assert f"Most central draw{run.pick().texts[26]}" in shown


def test_draws_of_one_text_are_not_shown_as_an_exact_figure():
    shown = said(page("explorer", run="example-t5-base", segment="13"))
    assert "Effective meanings" in shown and "±" not in shown
    assert "All draws are one text" in shown and "**1 distinct draw**" in shown


class _Query(dict):
    def get_all(self, name):
        return [self[name]]


def test_a_timer_that_carries_an_old_url_does_not_rerun_the_page(monkeypatch):
    reruns = []
    monkeypatch.setattr(st, "rerun", lambda: reruns.append(1))
    monkeypatch.setattr(st, "query_params", _Query(meaning="2"))
    rerun = url.rerun_later()
    for query, count in (({}, 0), ({"meaning": "2"}, 1)):
        monkeypatch.setattr(st, "query_params", _Query(query))
        rerun()
        assert len(reruns) == count


@pytest.mark.parametrize(
    ("view", "file", "headings"),
    [
        ("glossary", "example-ambiguous-words-meanings-alpha-2.5.xlsx", ["Source word"]),
        ("questions", "example-questions-meanings-alpha-2.5.xlsx", ["Ids", "Source", "Context"]),
    ],
)
def test_downloads_have_the_pages_headings_and_name_their_alpha(monkeypatch, view, file, headings):
    offered = {}
    monkeypatch.setattr(st, "download_button", lambda _, f, name, **__: offered.update({name: f}))
    page("explorer", run="example", view=view, alpha="2", meanings_alpha="2.5")
    assert list(pd.read_excel(io.BytesIO(offered[file]())))[: len(headings)] == headings


def test_someone_who_asked_for_no_draws_is_not_told_of_too_few(s3e, write, tiny):
    rows = [{name: row[name] for name in ("source", "hypothesis")} for row in job_rows(2)]
    options = ("--pair", "en-de", "--name", "run", "--similarity", "chrf", "--samples", 0)
    scored = s3e("score", write("a.jsonl", rows), *options, "--model", tiny("marian"))
    assert scored.status == 0, scored.err
    table = (app := page("overview", run="run")).dataframe[0].value.to_string()
    assert "needs draws, which this run lacks" in said(app)
    assert not re.search("too.few", scored.err + table + said(page("explorer", run="run")))
