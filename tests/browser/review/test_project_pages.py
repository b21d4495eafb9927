import io
import zipfile

import pytest
from playwright.sync_api import expect
from support import INPUTS, wait_for

import s3e_core
from s3e_core.review.formats.tree.members import zipped

pytestmark = pytest.mark.browser
PROJECT = INPUTS / "project"


def test_a_zip_is_corrected_and_its_next_version_shows_only_what_changed(app, write, tiny):
    files = {p.relative_to(PROJECT).as_posix(): p.read_bytes() for p in PROJECT.glob("*/*")}
    french = {"fr/Main.strings": b'"home" = "Accueil";'}
    app.open("new_run").upload(write("one.zip", zipped(files | french))).sees("en-de, en-fr")
    app.select("Language pair", "en-de").sees("15 segments were read")
    app.page.get_by_text("Terms and earlier translations").click()
    app.page.locator("[class*=terms_] input[type=file]").set_input_files(PROJECT / "terms.csv")
    app.sees("terms were read")
    app.settle().page.get_by_text("with no translation model").click()
    app.settle().page.get_by_text("More settings").click()
    app.select("Embedder", tiny("embedder")).click("Start scoring").sees("one is finished")

    app.open("review", run="one", share=100).sees("“Kennwort”: use “Passwort”")
    corrections = {"password.change": "Passwort ändern", "new": "Liste exportieren"}
    for key, text in corrections.items():
        title = app.page.locator(".s3e-title", has_text=f"de/app.json:{key}")
        card = app.page.locator(".s3e-card").filter(has=title)
        card.get_by_role("button", name="Edit", exact=True).click()
        card.get_by_role("textbox").fill(text)
        card.get_by_role("button", name="Save", exact=True).click()
    wait_for(lambda: len(s3e_core.open_run("one").annotations.marks) == 2, 60)
    app.settle().sees("only the files that were read")
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Your zip file, corrected").click()
    archive = zipfile.ZipFile(io.BytesIO(download.value.path().read_bytes()))
    delivered = {name: archive.read(name) for name in archive.namelist()}
    mended = files["de/app.json"].replace(b"Kennwort", b"Passwort")
    mended = mended.replace(b"  }\n}", b'  },\n  "new": "Liste exportieren"\n}')
    assert delivered == files | {"de/app.json": mended}

    delivered["en/Main.strings"] += b'"forgot" = "Forgot your password?";\n'
    delivered["de/Main.strings"] += b'"forgot" = "Kennwort vergessen?";\n'
    delivered["de/film.srt"] = delivered["de/film.srt"].replace(b"liegt", b"ist")
    app.open("new_run").upload(write("two.zip", zipped(delivered))).sees("16 segments were read")
    app.select("next version of an earlier run", "one").click("Start scoring")
    app.sees("two is finished")
    app.open("review", run="two", share=100).sees("1 new, 1 changed, 2 corrected as asked")
    still_failing = ["app.json:password.saved", "app.json:quota", "strings.xml:shared"]
    titles = app.page.locator(".s3e-title")
    expect(titles).to_have_count(7)  # two are unread, and have a reason
    shown = {title.partition("de/")[2].split()[0] for title in titles.all_inner_texts()}
    assert shown > {"Main.strings:forgot", "film.srt:2", *still_failing}
    app.sees("“Kennwort”: use “Passwort”")
