import io
import re

import pandas as pd
import pytest

import s3e_core

pytestmark = pytest.mark.browser
VERDICT = re.compile("The context settles it|Still open|The same meaning either way")


def test_a_segment_is_drawn_without_its_context_and_shows_both_shares(app, tiny, scored):
    rows = [{"source": "a <i>mill</i> & *more*"}, {"source": "a plant", "translation": "un plant"}]
    run = scored(rows, context=1, samples=8, max_length=8, model=tiny("llama"))
    app.open("explorer", run="run", segment=2).sees(run.compared(1).context)
    app.click("Draw without it").sees(VERDICT)
    found = run.contrast(2)
    pairs = zip(found.without.meanings, found.meanings, strict=True)
    shares = [f"{meaning['share']:.0%}" for pair in pairs for meaning in pair]
    assert shares
    shown = app.page.locator(".s3e-shares span").filter(has_text="%").all_inner_texts()
    assert shown[: len(shares)] == shares


def test_the_questions_download(app):
    app.open("explorer", run="example", view="questions")
    app.sees("Pflanze (17%): Sie suchen eine neue Pflanze.")
    with app.page.expect_download() as download:
        app.click("Questions for the author")
    asked = pd.read_excel(io.BytesIO(download.value.path().read_bytes()))
    assert asked["Source"].tolist() == s3e_core.open_run("example").questions()["source"].tolist()
