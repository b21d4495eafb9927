"""The New run page reads what a user brings, and loses none of it."""

import gzip
import io

import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest
from support import INPUTS, said
from support import page as open_page

from s3e_core.config.paths import APP
from s3e_core.config.settings import Settings
from s3e_core.dashboard.text import literal
from s3e_core.dashboard.widgets import forms
from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.pipeline import jobs, plan
from s3e_core.pipeline.trying import one_sentence
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

SOURCE, TRANSLATIONS, REFERENCES = 0, 1, 2


@pytest.fixture
def page(monkeypatch):
    """With no models: these tests are about the files."""
    monkeypatch.setattr(forms, "pick_pair", lambda stated: stated or Pair("en", "de"))
    monkeypatch.setattr(forms, "pick_settings", lambda *_: (Settings(), None))
    monkeypatch.setattr(plan, "estimate", lambda *_: plan.JobCost(1, 0, []))
    app = AppTest.from_file(str(APP / "app.py"), default_timeout=120)
    return app.switch_page("pages/new_run.py").run()


def upload(page, slot, name, content):
    data = content if isinstance(content, bytes) else content.encode()
    page.file_uploader[slot].set_value((name, data, "text/plain")).run()


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def shown(page, *columns):
    assert not page.exception
    return page.dataframe[0].value[["Source text", *columns]].to_numpy().tolist()


def test_each_file_is_asked_for_its_own_encoding(page):
    upload(page, SOURCE, "a.fr", "Été".encode("cp1252"))
    upload(page, TRANSLATIONS, "b.de", "Größe")
    assert page.warning[0].value == literal("a.fr is not valid utf-8 (line 1). Save it as UTF-8.")
    labelled(page.selectbox, "Encoding").select("windows-1252").run()
    assert shown(page, "Translation") == [["Été", "Größe"]]
    upload(page, TRANSLATIONS, "c.ru", "Лето".encode("cp1251"))
    labelled(page.selectbox, "Encoding").select("windows-1251").run()
    assert shown(page, "Translation") == [["Été", "Лето"]]


def test_translations_with_columns_are_read_and_asked_about(page):
    sheet = io.BytesIO()
    pd.DataFrame({"id": [2, 1], "ours": ["Zwei", "Eins"]}).to_excel(sheet, index=False)
    upload(page, SOURCE, "a.en.gz", gzip.compress(b"One\nTwo\n"))
    upload(page, TRANSLATIONS, "b.xlsx", sheet.getvalue())
    labelled(page.selectbox, "Translation").select("ours").run()
    assert shown(page, "Translation") == [["One", "Eins"], ["Two", "Zwei"]]


@pytest.mark.parametrize("sampled", [True, False])
def test_an_engines_lists_are_draws_only_if_the_user_says_so(page, sampled):
    upload(page, SOURCE, "a.en", "One")
    upload(page, TRANSLATIONS, "b", "0 ||| Eins ||| F0= -1 ||| -1\n0 ||| Ein ||| F0= -2 ||| -2")
    assert not page.dataframe
    labelled(page.radio, "The engine lists").set_value(sampled).run()
    assert shown(page, "Translation") == [["One", "Eins"]]
    assert ("Draws" in page.dataframe[0].value) == sampled
    upload(page, TRANSLATIONS, "c", "0 ||| Eine ||| F0= -1 ||| -1\n0 ||| Ein ||| F0= -2 ||| -2")
    assert labelled(page.radio, "The engine lists").value is None


def test_language_difficulty_asks_each_file_for_its_column():
    script = "from s3e_core.dashboard.difficulty_forms import new_xmi_run; new_xmi_run()"
    page = AppTest.from_string(script, default_timeout=120).run()
    files = [("eng.jsonl", b'{"id": 0, "text": "a"}'), ("deu.jsonl", b'{"id": 0, "ours": "b"}')]
    labelled(page.file_uploader, "The same sentences").set_value([(*f, "") for f in files]).run()
    labelled(page.selectbox, "Source text").select("ours").run()
    assert "1 sentences in English, German" in said(page)


def test_replacing_the_source_keeps_the_other_files(page):
    upload(page, SOURCE, "a.en", "Old")
    upload(page, TRANSLATIONS, "b.de", "Neu")
    page.file_uploader[SOURCE].set_value(None).run()
    upload(page, SOURCE, "c.en", "New")
    assert shown(page, "Translation") == [["New", "Neu"]]


def test_a_paste_beside_a_file_is_a_choice(page):
    upload(page, SOURCE, "a.en", "Uploaded")
    page.text_area[0].input("Pasted").run()
    assert not page.dataframe
    page.radio[0].set_value("The pasted text").run()
    assert shown(page) == [["Pasted"]]
    page.radio[0].set_value(page.radio[0].options[0]).run()
    assert shown(page) == [["Uploaded"]]


def test_a_cancelled_paste_outlives_the_next(page, monkeypatch, home):
    monkeypatch.setattr(jobs.Job, "_launch", lambda job: job.report(jobs.Status(state="cancelled")))
    for text in ("First", "Second"):
        page.text_area[0].input(text).run()
        labelled(page.button, "Start scoring").click().run()
    kept = [job.spec().corpus.segments for job, _ in jobs.jobs(Workspace.at(home))]
    assert [[segment.source for segment in each] for each in kept] == [["First"], ["Second"]]


def test_a_job_that_has_started_cannot_be_started_again(page, monkeypatch):
    monkeypatch.setattr(jobs.Job, "_launch", lambda job: job.report(jobs.Status()))
    monkeypatch.setattr(jobs.Job, "_process", lambda job: job.path.exists())
    page.text_area[0].input("First").run()
    labelled(page.button, "Start scoring").click().run()
    assert labelled(page.button, "Start scoring").disabled
    assert "has been started" in said(page)
    assert "in use" not in said(page)


def test_a_name_in_use_is_refused_before_the_start(page):
    page.text_area[0].input("First").run()
    labelled(page.text_input, "Name").input("example").run()
    assert "is in use" in page.warning[0].value
    assert labelled(page.button, "Start scoring").disabled


def test_columns_named_after_languages_are_read_with_their_translations(page):
    upload(page, SOURCE, "a.csv", (INPUTS / "language-headers.csv").read_bytes())
    first = (INPUTS / "language-headers.csv").read_text().splitlines()[1].split(",")
    assert shown(page, "Translation", "Quality score")[0] == [*first[:2], float(first[2])]


def test_a_table_with_no_header_keeps_its_first_row(page):
    page.text_area[0].input("Yes\tJa\nNo\tNein").run()
    assert page.warning[0].value == literal("pasted.tsv has no source column (found: Yes, Ja).")
    assert not page.selectbox
    labelled(page.radio, "What is the first row").set_value(False).run()
    assert shown(page, "Translation") == [["Yes", "Ja"], ["No", "Nein"]]


def test_a_wider_table_with_no_header_is_asked_for_its_source(page):
    page.text_area[0].input("Yes\tJa\t3\nNo\tNein\t4").run()
    assert page.warning[0].value == literal("pasted.tsv has no source column (found: Yes, Ja, 3).")
    labelled(page.radio, "What is the first row").set_value(False).run()
    assert page.warning[0].value == literal("pasted.tsv has no source column (found: 1, 2, 3).")
    labelled(page.selectbox, "Source text").select("1").run()
    labelled(page.button, "Judge the model's own").click().run()
    assert shown(page) == [["Yes"], ["No"]]


def test_quotes_can_be_read_the_other_way(page):
    upload(page, SOURCE, "a.tsv", 'src\tmt\n"a ""b"""\tc\n')
    assert shown(page) == [['a "b"']]
    labelled(page.button, "Read the quotes as text").click().run()
    assert shown(page) == [['"a ""b"""']]


def test_quotes_that_may_join_lines_are_asked_about(page):
    upload(page, SOURCE, "a.tsv", 'src\tmt\n"a\tb\nc"\td\n')
    labelled(page.selectbox, "Are the quotes").select("csv").run()
    assert shown(page, "Translation") == [["a\tb\nc", "d"]]


def test_a_wide_table_is_asked_about_and_the_answer_can_be_changed(page):
    upload(page, SOURCE, "a.csv", "source,deepl,google,ours\nA house.,Ein Haus.,Ein Heim.,x")
    offered = labelled(page.multiselect, "Translations to judge")
    assert (offered.options, offered.value) == (["deepl", "google", "ours"], [])
    assert not [button for button in page.button if button.label == "Start scoring"]
    offered.set_value(["deepl", "google"]).run()
    labelled(page.button, "Compare these systems").click().run()
    assert shown(page, "Translation", "System") == [
        ["A house.", "Ein Haus.", "deepl"],
        ["A house.", "Ein Heim.", "google"],
    ]
    labelled(page.multiselect, "Translation column").unselect("deepl").run()
    assert shown(page, "Translation") == [["A house.", "Ein Heim."]]


@pytest.fixture
def no_worker(monkeypatch):
    monkeypatch.setattr(jobs.Job, "_launch", lambda job: job.report(jobs.Status(state="cancelled")))


def test_a_wrong_encoding_can_be_chosen_again(page):
    upload(page, SOURCE, "a.en", "Size\nSummer")
    upload(page, TRANSLATIONS, "b.de", "Maße\nSommers".encode("cp1252"))
    labelled(page.selectbox, "Encoding").select("utf-16le").run()
    assert "1 line" in page.error[0].value
    labelled(page.selectbox, "Encoding of b").select("windows-1252").run()
    assert shown(page, "Translation") == [["Size", "Maße"], ["Summer", "Sommers"]]


def test_a_column_leaves_its_old_role_for_its_new_one(page):
    upload(page, SOURCE, "a.csv", "source,deepl,google,ours\nA house.,Ein Haus.,Ein Heim.,Haus")
    labelled(page.multiselect, "Translations to judge").set_value(["deepl", "google", "ours"]).run()
    labelled(page.button, "Compare these systems").click().run()
    labelled(page.selectbox, "Reference column").select("ours").run()
    assert shown(page, "Translation", "Reference") == [
        ["A house.", "Ein Haus.", "Haus"],
        ["A house.", "Ein Heim.", "Haus"],
    ]
    labelled(page.multiselect, "Translation column").set_value(["ours"]).run()
    assert shown(page, "Translation") == [["A house.", "Haus"]]
    assert "Reference" not in page.dataframe[0].value


def test_a_column_is_refused_as_both_a_system_and_the_reference():
    reading = Reading(columns={"reference": "b"}, systems=("a", "b"))
    with pytest.raises(InputError, match="both as a system and as the reference"):
        read_corpus(File("x.csv", b"source,a,b\nYes,Ja,Doch"), reading)


def test_a_tab_in_one_pasted_line_is_asked_about(page):
    page.text_area[0].input("One.\nName:\tvalue\nThree.").run()
    assert not page.dataframe
    labelled(page.radio, "Only some of the lines").set_value(False).run()
    assert shown(page) == [["One."], ["Name:\tvalue"], ["Three."]]


def test_a_typed_name_stays_until_a_job_has_it(page, no_worker):
    upload(page, SOURCE, "a.csv", "source,mt,other\nYes,Ja,Doch")
    labelled(page.text_input, "Name").input("mine").run()
    labelled(page.multiselect, "Translation column").set_value(["other"]).run()
    assert labelled(page.text_input, "Name").value == "mine"
    labelled(page.button, "Start scoring").click().run()
    upload(page, SOURCE, "b.txt", "No")
    assert labelled(page.text_input, "Name").value == "b"


def test_the_last_jobs_other_files_and_options_do_not_go_with_the_next_source(page, no_worker):
    upload(page, SOURCE, "a.en", "Old")
    upload(page, TRANSLATIONS, "a.de", "Alt")
    labelled(page.number_input, "Only the first").set_value(1).run()
    labelled(page.button, "Start scoring").click().run()
    upload(page, REFERENCES, "b.de", "Neu\nNeuer")
    upload(page, SOURCE, "b.en", "New\nNewer")
    assert shown(page, "Reference") == [["New", "Neu"], ["Newer", "Neuer"]]
    assert "Translation" not in page.dataframe[0].value


def test_the_last_jobs_translation_is_no_second_system_of_the_next(page, no_worker):
    upload(page, SOURCE, "a.en", "Old")
    upload(page, TRANSLATIONS, "a.de", "Alt")
    labelled(page.button, "Start scoring").click().run()
    slot = page.file_uploader[TRANSLATIONS]
    slot._files = slot._get_files_to_register()  # a browser keeps these, and AppTest would not
    slot.upload("b.de", b"Neu").run()
    assert shown(page, "Translation") == [["Old", "Alt"], ["Old", "Neu"]]
    upload(page, SOURCE, "b.en", "New")
    assert shown(page, "Translation") == [["New", "Neu"]]
    assert "a.de went with the last source" in said(page)


def test_the_columns_stay_on_show_until_they_can_be_read(page):
    upload(page, SOURCE, "a.csv", "source,mt,other\nJa,Yes,Doch")
    labelled(page.multiselect, "Translation column").set_value(["source"]).run()
    assert "Choose the column of the source text" in said(page)
    assert labelled(page.button, "Start scoring").disabled
    labelled(page.selectbox, "Source text column").select("mt").run()
    assert shown(page, "Translation") == [["Yes", "Ja"]]
    labelled(page.selectbox, "Reference column").select("mt").run()
    labelled(page.selectbox, "Source text column").select("other").run()
    assert shown(page, "Translation", "Reference") == [["Doch", "Ja", "Yes"]]


def test_an_input_error_resets_no_setting_and_starts_no_job(no_worker, home):
    form = open_page("new_run")
    upload(form, SOURCE, "a.csv", "source,mt,other\nYes,Ja,Doch")
    labelled(form.selectbox, "Into").select("German").run()
    labelled(form.selectbox, "Translation model").select_index(1)
    labelled(form.number_input, "Draws for each").set_value(16).run()
    model = labelled(form.selectbox, "Translation model").value
    labelled(form.selectbox, "Reference column").select("other").run()
    upload(form, TRANSLATIONS, "a.de", "Too\nmany")
    assert form.error
    assert labelled(form.button, "Start scoring").disabled
    form.file_uploader[TRANSLATIONS].set_value(None)
    form.file_uploader[SOURCE].set_value(None).run()
    upload(form, SOURCE, "b.txt", "No")
    labelled(form.selectbox, "Into").set_value(None).run()
    assert labelled(form.button, "Start scoring").disabled
    labelled(form.selectbox, "Into").select("German").run()
    labelled(form.button, "Start scoring").click().run()
    (spec,) = (job.spec() for job, _ in jobs.jobs(Workspace.at(home)))
    assert (spec.pair, spec.settings.model, spec.settings.samples) == (("en", "de"), model, 16)
    assert [segment.source for segment in spec.corpus.segments] == ["No"]
    form.switch_page("pages/home.py").run().switch_page("pages/new_run.py").run()
    assert not form.selectbox


def test_the_decoding_options_can_be_set():
    def script():
        import streamlit as st

        from s3e_core.dashboard.widgets.forms import pick_settings
        from s3e_core.pipeline.trying import one_sentence
        from s3e_core.text.languages import Pair

        st.session_state["picked"] = pick_settings(one_sentence("Open"), Pair("en", "de"))

    form = AppTest.from_function(script, default_timeout=120).run()
    with_names = ("embedding", "chrf", "entities")
    assert form.session_state["picked"] == (Settings(similarities=with_names), None)
    for label, value in {"Temperature": 0.7, "Top-k": 40, "Top-p": 0.9, "Beams": 2}.items():
        labelled(form.number_input, label).set_value(value)
    wanted = Settings(similarities=with_names, temperature=0.7, top_k=40, top_p=0.9, beams=2)
    assert form.run().session_state["picked"] == (wanted, None)
    labelled(form.number_input, "Segments that get draws").set_value(20)
    assert form.run().session_state["picked"] == (wanted, 0.2)
    labelled(form.number_input, "Draws for each").set_value(0)
    assert form.run().session_state["picked"][1] is None


def test_draws_for_a_share_cost_that_share_of_all_draws():
    corpus, pair = one_sentence("Open the door."), Pair("en", "de")
    none, some, every = (
        plan.estimate(corpus, pair, Settings(samples=samples), share).seconds
        for samples, share in ((0, None), (128, 0.25), (128, None))
    )
    assert some - none == pytest.approx((every - none) / 4) != 0
