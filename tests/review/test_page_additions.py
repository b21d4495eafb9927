"""What Review adds to the core's pages, driven without a browser."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest
from support import drawn_rows, job_rows, page, said
from test_home_page import assert_nothing_writes
from test_new_run import SOURCE, labelled, upload
from tiny import SENTENCES

import s3e_core
from s3e_core.dashboard import sentence as trying
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.pipeline.trying import one_sentence, try_sentence
from s3e_core.review.triage.workbench import Review
from s3e_core.store.workspace import Workspace

pytestmark = pytest.mark.slow


def test_the_menu_is_grouped_by_the_readers_purpose():
    entries = (each for each in page("difficulty").sidebar if each.type in ("caption", "page_link"))
    assert [each.value if each.type == "caption" else each.proto.page for each in entries] == [
        *("Start", "home", "try", "new_run"),
        *("Explore", "overview", "explorer", "tune", "entities", "difficulty"),
        *("Compare", "evaluate", "two_models", "systems"),
        *("Deliver", "review"),
    ]


def test_the_xmi_page_loads_nothing_of_review_but_its_wiring():
    script = """
import json, sys
from support import page
assert page("difficulty").info and page("difficulty", xmi="example-xmi").info
print(json.dumps(sorted(name for name in sys.modules if name.startswith("s3e_core.review."))))
"""
    paths = f"import sys; sys.path[:0] = {sys.path!r}"
    printed = subprocess.check_output([sys.executable, "-c", paths + script])
    assert json.loads(printed) == ["s3e_core.review.wiring"]


def test_a_runs_card_says_what_was_found_and_what_to_do_next(scored):
    run = scored(drawn_rows(3))
    Review(run).mark(0, "wrong")
    Review(run).mark(1, "fine")
    app = page("home")
    assert "2 reviewed, 1 of them wrong" in said(app)
    assert "Next: review the most doubtful segments" in [
        a.proto.label for a in app.get("page_link")
    ]


def test_a_runs_line_leads_with_its_failures(scored):
    rows = job_rows(3)
    rows[1]["hypothesis"] = ""
    run = scored(rows)
    Review(run).mark(0, "fine")
    lines = [line.value.replace("\\", "") for line in page("home").markdown]
    assert any(line.startswith("Failed checks in 1 of 3 segments") for line in lines)


def test_the_review_of_a_small_job_opens_on_its_segments(scored):
    scored(job_rows(7))
    assert "The queue has 7 of 7 segments" in said(page("review", run="run"))


def test_the_example_of_context_has_the_error_that_home_links_to():
    labels = [link.proto.label for link in page("home").get("page_link")]
    assert "See an error that context shows" in labels
    found = Review(Workspace.at().open("example-context")).findings(4)
    assert "The context makes ‘plante’ about" in found[0].sentence


@pytest.mark.parametrize("view", ["rest", "deliver"])
def test_a_read_only_server_offers_no_step_that_writes(scored, monkeypatch, view):
    scored(drawn_rows(12))
    monkeypatch.setenv("S3E_POLICY", '{"read_only": true}')
    assert_nothing_writes(page("review", run="run", view=view))


def test_the_overview_computes_doubt_only_when_asked(monkeypatch):
    listed = page("overview", run="example", sort="doubt").dataframe[0].value["doubt"]
    assert listed.tolist() == s3e_core.open_run("example").table()["doubt"].nlargest(15).tolist()
    monkeypatch.delattr("s3e_core.review.triage.doubt.values")
    assert "Doubt" in page("overview", run="example-t5-base").selectbox("widget_sort").options


@pytest.mark.parametrize(
    ("source", "translation", "first"),
    [
        ("The cat sat on the mat, and slept there for all of the long day.", "Die", "short"),
        ("Save", "Retten", "too short to tell"),
    ],
)
def test_a_translations_verdict_comes_before_the_meanings(
    tiny, monkeypatch, source, translation, first
):
    def try_here(source, translation, context, pair, _, settings):
        models = {"model": str(tiny("marian")), "embedder": str(tiny("embedder"))}
        quick = replace(settings, samples=2, max_length=2, **models)
        corpus = one_sentence(source, translation, context)
        return try_sentence(corpus, pair, quick, Workspace.at().cache, "cpu")

    monkeypatch.setattr(trying, "_tried", try_here)
    shown = list(page("try", text=source, translation=translation).main)
    kinds = [item.type for item in shown]
    alert = next(item for item in shown if item.type in ("warning", "info"))
    assert first in alert.value
    assert "html" in kinds[kinds.index(alert.type) :]
    assert "html" not in kinds[kinds.index("form") : kinds.index(alert.type)]


def test_the_last_jobs_terms_do_not_go_with_the_next_source(monkeypatch):
    monkeypatch.setattr(Job, "_launch", lambda job: job.report(Status(state="cancelled")))
    app, terms = page("new_run"), 4
    upload(app, SOURCE, "a.csv", "en,de\nOld,Alt")
    upload(app, terms, "terms.csv", "en,de\nold,alt")
    assert "1 term was read" in said(app)
    labelled(app.button, "Start scoring").click().run()
    upload(app, SOURCE, "b.csv", "en,de\nNew,Neu")
    assert not app.file_uploader[terms].value


@pytest.mark.parametrize(
    ("similarity", "saved"), [("embedding", None), ("embedding", 3), ("chrf", None)]
)
def test_the_queue_is_ranked_at_the_runs_own_alpha(similarity, saved):
    example = s3e_core.open_run("example")
    if saved:
        example.save_alpha(saved)
    ranked = page("review", run="example", measure=f"s3e_{similarity}")
    assert ranked.slider("widget_alpha").value == example.alpha_of(similarity)


def test_a_run_that_awaits_most_of_its_draws_can_be_reviewed(tiny, write):
    options = {"model": str(tiny("t5")), "similarities": ("chrf",), "max_length": 6}
    file = write("in.txt", SENTENCES)
    s3e_core.score(file, pair="en-de", name="run", samples=2, draws_for=0.2, **options)
    shown = said(page("review", run="run"))
    assert f"The queue is whole. 1 of {len(SENTENCES)} segments have their 2 draws" in shown
    assert "To read." in shown
