import pytest
from support import job_rows

import s3e_core

pytestmark = pytest.mark.browser


def test_terms_are_uploaded_on_new_run_and_on_review(app, write, scored):
    rows = [row | {"hypothesis": "Das rote Haus steht dort"} for row in job_rows(1)]
    app.open("new_run").upload(write("job.jsonl", rows))
    app.select("Into", "German")
    app.page.get_by_text("Terms and earlier translations").click()
    uploader = app.page.locator("[class*=terms_] input[type=file]")
    uploader.set_input_files(write("bad.csv", "a,b\nc,d\n"))
    app.sees("To go on, mend or remove bad.csv")
    uploader.set_input_files(write("terms.csv", "en,de,forbidden\nhouse,Bau,Haus\n"))
    app.sees("1 term was read")
    scored(rows, "job", terms=write("terms.csv", "en,de,forbidden\nhouse,Bau,Haus\n"))
    app.open("review", run="job", share=100).sees("“Haus”: use “Bau”.")
    app.click("Terms")
    uploader.set_input_files(write("other.csv", "en,de\nred,blau\n"))
    app.sees("use “blau”.")
    app.settle().click("Remove the terms")
    app.page.reload()
    app.settle()
    assert s3e_core.open_run("job").terms().empty


def test_a_rendering_becomes_a_term(app):
    run = s3e_core.open_run("example")
    word, listed = run.glossary().iloc[0][["source_word", "renderings"]]
    rendering = listed.split(", ")[1].rpartition(" ")[0]
    app.open("explorer", run="example", view="glossary").sees("Ambiguous words")
    app.click(rendering, exact=True).sees(f"“{word}” must be “{rendering}”")
    assert run.terms()[["en", "de"]].to_numpy().tolist() == [[word, rendering]]
    app.click(rendering, exact=True).sees("Click the right one")
    assert run.terms().empty
