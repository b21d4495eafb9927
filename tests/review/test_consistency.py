"""The reason `inconsistent`, and a memory."""

import pytest
from support import job_rows

import s3e_core
from s3e_core.errors import InputError
from s3e_core.records.test_set import Segment
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import find
from s3e_core.review.triage.workbench import Review
from s3e_core.text.languages import Pair


def project(*rows, **fields):
    segments = (
        Segment(id=str(at), source=source, hypothesis=text, **(more[0] if more else {}))
        for at, (source, text, *more) in enumerate(rows)
    )
    return Project(pair=Pair("en", "de"), segments=dict(enumerate(segments)), **fields)


def said(project):
    return {c.row: f.sentence for c in project.cases() for f in find(c, ["inconsistent"])}


def test_the_rarer_translation_of_a_source_is_suspected():
    rows = [("Save", "Speichern", {"key": "a"}), ("Save", "speichern!"), ("Save", "Sichern")]
    sentence = "The same source is “Sichern” here, but “Speichern” in the string a and 1 more."
    assert said(project(*rows)) == {2: sentence}
    assert said(project(*rows[1:])).keys() == {0, 1}
    assert said(project(*rows[1:], ("Save all", "Alle sichern"))).keys() == {0}


@pytest.mark.parametrize("sources", [("Enable", "Disable"), ("Save changes", "Never save changes")])
def test_one_translation_of_sources_that_swap_no_word_is_a_caution(sources):
    first, _ = project(*((source, "Aktivieren") for source in sources)).cases()
    (found,) = find(first, ["inconsistent", "shared_translation"])
    assert (found.severity, f"“{sources[1]}”" in found.sentence) == ("caution", True)


def test_another_ending_is_no_other_translation():
    assert said(project(("None", "Kein"), ("None", "Keine"), ("None", "Keine"))) == {}


def test_what_is_trusted_outweighs_any_number():
    rows = [("Save", "Speichern"), ("Save", "Speichern"), ("Save", "Sichern")]
    found = said(project(*rows, memory=(("Save", "Sichern"), ("Save", "Ablegen"))))
    assert found.keys() == {0, 1}
    assert "“Sichern” in the memory" in found[0]
    assert said(project(*rows[:2], ("Save", "Sichern", {"skip": "locked"}))).keys() == {0, 1}


@pytest.mark.parametrize("name", ["system", "context", "plural_numbers"])
def test_these_rightly_give_one_source_two_translations(name):
    rows = [("Open", "Offen", {"extras": {name: [1]}}), ("Open", "Öffnen", {"extras": {name: [2]}})]
    assert said(project(*rows)) == {}


def test_two_unlike_sources_with_one_translation():
    rows = [("Log in", "Anmelden", {"key": "in"}), ("Log out", "Anmelden", {"key": "out"})]
    assert said(project(*rows)) == {
        0: "“Anmelden” also translates “Log out” in the string out.",
        1: "“Anmelden” also translates “Log in” in the string in.",
    }
    assert said(project(*rows, ("Log in now", "Jetzt anmelden"))).keys() == {1}


@pytest.mark.parametrize(
    "rows",
    [
        [("Log in", "Anmelden"), ("Login:", "Anmelden:")],
        [("Folder", "Ordner"), ("Folders", "Ordner")],
        [("Thu", "Do"), ("Thur", "Do")],
        [("Preferences", "Einstellungen"), ("Settings", "Einstellungen")],
        [("User profile", "Profil"), ("Profile", "Profil")],
        [("Add %s", "%s hinzufügen"), ("Add {name}", "{name} hinzufügen")],
        [("Save", ""), ("Open", "")],
        [
            *[("Choose", "Wählen"), ("Select", "Wählen")],
            *[("Choose a day", "Tag wählen"), ("Select files", "Dateien wählen")],
        ],
    ],
)
def test_like_sources_may_share_a_translation(rows):
    assert said(project(*rows)) == {}


def test_a_memory_renews_the_findings(scored, write, s3e):
    (row,) = job_rows(1)
    tmx = (
        '<tmx version="1.4"><header srclang="de"/><body><tu><tuv xml:lang="de"><seg>Rotes Haus'
        f'</seg></tuv><tuv xml:lang="en"><seg>{row["source"]}</seg></tuv></tu></body></tmx>'
    )
    scored([row], memory=write("old.tmx", tmx))
    run = s3e_core.open_run("run")
    assert "“Rotes Haus” in the memory" in Review(run).findings(0)[-1].sentence
    assert s3e("terms", "run", "--clear", "memory").status == 0
    assert Review(run).findings(0) == []
    french = 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "House"\nmsgstr "Maison"\n'
    with pytest.raises(InputError, match="is English to French"):
        run.set_memory(write("fr.po", french))
    with pytest.raises(InputError, match="has no translations"):
        run.set_memory(write("en.txt", "House\n"))


def test_lint_takes_a_memory(write, s3e):
    new, old = (
        write("new.csv", "en,de\nSave,Sichern\n"),
        write("old.csv", "en,de\nSave,Speichern\n"),
    )
    assert "“Speichern” in the memory" in s3e("lint", new, "--memory", old).out


def test_a_test_set_of_alternative_translations_is_not_inconsistent(scored):
    rows = [
        {"source": f"the {name} house", "hypothesis": f"{name} {word}", "samples": ["a", "b"]}
        for name in "abcdefghij"
        for word in ("Haus", "Heim")
    ]
    assert not any(scored(rows).table()["reasons"])
    assert all(scored(rows[:4], name="few").table()["reasons"])
