"""Terms: their files, their matching, and the findings that they give."""

import re
from dataclasses import replace
from pathlib import Path

import pytest
from support import job_rows, wait_for

import s3e_core
from s3e_core.config.settings import Settings
from s3e_core.errors import InputError
from s3e_core.formats.file import File
from s3e_core.pipeline.jobs import Job
from s3e_core.pipeline.scoring import ScoringSpec
from s3e_core.records.test_set import Segment
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import find
from s3e_core.review.terms.files import read_terms
from s3e_core.review.terms.stored import terms_fields
from s3e_core.review.terms.termbase import Term
from s3e_core.review.triage.workbench import Review
from s3e_core.store.workspace import Workspace
from s3e_core.text.languages import Pair

DOCS = Path(__file__).parents[2] / "docs"
EN_DE = Pair("en", "de")
CSV = """en,de,forbidden
password,Passwort,Kennwort
Gardenly,Gardenly,
Apple,Apple,
,,du
,,dein
log in,anmelden,einloggen
user,Benutzer,
user guide,Handbuch,
email,E-Mail,Mail
folder,Ordner,Verzeichnis
directory,Verzeichnis,
file,Datei,
"""


def read(text, name="terms.csv", pair=EN_DE):
    return read_terms(File(name, text.encode()), pair)


def found(source, translation, terms=CSV, pair=EN_DE):
    segments = {0: Segment(id="1", source=source, hypothesis=translation)}
    project = Project(pair=pair, segments=segments, terms=read(terms, pair=pair).terms)
    return find(next(project.cases()), ("term_forbidden", "term_in_compound", "term_missing"))


@pytest.mark.parametrize(
    ("source", "translation"),
    [
        ("Passwords", "Passwörter"),
        ("The password field", "Das Passwortfeld"),
        ("User passwords", "Benutzerpasswörter"),
        ("PASSWORDS", "PASSWÖRTER"),
        ("Change password", "Pass&wort ändern"),
        ("Please log in", "Melden Sie sich bitte an"),
        ("Logged in", "Angemeldet"),
        ("Uninstall by shower", "Deinstallieren durch Dusche, Deinstallation, Duell, individuell"),
        ("Open the user guide", "Handbuch öffnen"),
        ("Send an email", "E-Mail senden"),
        ("A folder or directory", "Ein Ordner oder Verzeichnis"),
        ("An apple", "Ein Apfel"),
        ("Gardenly's profile", "Gardenlys Profil"),
        ("{user, select, file {One} other {Two}}", "{user, select, du {Eins} other {Zwei}}"),
        ("The keyword", "Das Kennwort"),
        ("See {password} at https://a.de/user", "Siehe {password} auf https://a.de/du"),
    ],
)
def test_right_translations_pass(source, translation):
    assert found(source, translation) == []


@pytest.mark.parametrize(
    ("source", "translation", "name", "sentence"),
    [
        ("Change password", "Kennwort ändern", "term_forbidden", "“Kennwort”: use “Passwort”."),
        ("Passwords", "Kennwörter", "term_forbidden", "“Kennwörter”: use “Passwort”."),
        *(
            (
                "Passwords",
                word,
                "term_in_compound",
                f"“{word}” may be made of “Kennwort”: use “Passwort”.",
            )
            for word in ("Kennwortfeld", "Gastkennwörter", "Sicherheitskennwort")
        ),
        ("Your passwords", "Deine Passwörter", "term_forbidden", "“Deine” is not allowed."),
        ("You", "{n, plural, other {du}}", "term_forbidden", "“du” is not allowed."),
        ("For you", "Für <b>dich</b>", "term_forbidden", "“dich” is not allowed."),
        ("New users", "Neue Leute", "term_missing", "The source has “users”: use “Benutzer”."),
        ("By Apple", "Von Apfel", "term_missing", "The source has “Apple”: keep “Apple” as it is."),
    ],
)
def test_wrong_translations_get_one_finding(source, translation, name, sentence):
    assert [(f.name, f.sentence) for f in found(source, translation)] == [(name, sentence)]


@pytest.mark.parametrize(
    ("word", "text", "names"),
    [
        ("Folge", "die Folgen", ["term_forbidden"]),
        ("Folge", "die Reihenfolge", ["term_in_compound"]),
        ("Folge", "die folgenden", []),
        ("User", "den Usern", ["term_forbidden"]),
        ("User", "die Lagerhäuser", []),
        ("dem", "mit dem", ["term_forbidden"]),
        ("dem", "sie werden die ersten", []),
        ("Klicke", "Klicken Sie", []),
    ],
)
def test_only_a_forbidden_word_or_its_own_forms_fail(word, text, names):
    assert [f.name for f in found("Any", text, f"forbidden\n{word}\n")] == names


@pytest.mark.parametrize(
    ("pair", "term", "text", "is_met"),
    [
        ("en-de", "aktivieren", "Alles deaktivieren", False),
        ("en-de", "aktivieren", "Deaktiviert", False),
        ("en-de", "aktivieren", "Aktiviert", True),
        ("en-de", "Ordner", "Neuer Unterordner", True),
        ("en-de", "Konto", "Ihr Gardenlykonto", True),
        ("en-fr", "activer", "Tout désactiver", False),
        ("en-fr", "activer", "L'activer", True),
    ],
)
def test_a_prefix_makes_another_word(pair, term, text, is_met):
    terms = f"source,target\nit,{term}\n"
    assert (found("it", text, terms, Pair(*pair.split("-"))) == []) is is_met


def test_the_manuals_recipe_for_informal_german_finds_each_formal_word():
    manual = " ".join(path.read_text("utf-8") for path in DOCS.rglob("terms.md"))
    recipe = re.search(r"informal,(.*?)`exact`", manual, re.DOTALL)[1]
    terms = "forbidden,exact\n" + "".join(f"{w},yes\n" for w in re.findall(r"\*(\w+)\*", recipe))
    formal = "Sie Ihnen Ihr Ihre Ihrem Ihren Ihrer Ihres".split()
    assert [word for word in formal if not found("Any", f"mit {word}", terms)] == []
    assert found("Any", "mit ihrem", terms) == []


def test_other_languages():
    chinese, to_english = Pair("en", "zh"), Pair("de", "en")
    terms = "en,zh,forbidden\npassword,密码,口令\n"
    assert found("New password", "新的密码", terms, chinese) == []
    assert found("New password", "新的口令", terms, chinese)[0].translation_spans == ((2, 4),)
    assert found("Das Passwortfeld", "The code field", CSV, to_english)[0].source_spans == (
        (4, 16),
    )
    assert found("A button", "Un bouton", "forbidden\nton\n", Pair("en", "fr")) == []


def test_an_exact_term_keeps_its_case():
    terms = "forbidden,exact\nSie,yes\n"
    assert found("Open it", "Öffne sie", terms) == []
    assert found("Open it", "Öffnen Sie es", terms)


def test_a_table_may_have_synonyms_statuses_and_other_languages():
    terms, notes = read(
        "English;de-DE;fr;Forbidden (de);status;note\n"
        "password;Passwort | PIN;mot de passe;Kennwort, Code;;Not a key\n"
        "Password;Losung;;;deprecated;\n"
        "file;;fichier;;;\n"
    )
    forbidden = ("Kennwort", "Code", "Losung")
    assert terms == (Term("password", ("Passwort", "PIN"), forbidden, "Not a key"),)
    assert "not read: fr" in notes[0]
    assert "1 term lacks" in notes[1]


@pytest.mark.parametrize(
    "names", ["martif termEntry langSet tig", "tbx conceptEntry langSec termSec"]
)
def test_tbx(names):
    root, entry, language, group = names.split()

    def term(text, status):
        note = f'<termNote type="administrativeStatus">{status}Term-admn-sts</termNote>'
        return f"<{group}><term>{text}</term>{note}</{group}>"

    german = (
        term("PIN", "admitted") + term("Kennwort", "deprecated") + term("Passwort", "preferred")
    )
    text = (
        f'<{root} xmlns="urn:iso:std:iso:30042:ed-2"><text><body><{entry}>'
        f'<{language} xml:lang="en-US">{term("password", "preferred")}</{language}>'
        f'<{language} xml:lang="de">{german}</{language}></{entry}></body></text></{root}>'
    )
    assert read(text, "a.tbx").terms == (Term("password", ("Passwort", "PIN"), ("Kennwort",)),)
    with pytest.raises(InputError, match=r"has no French \(it has en-US, de\)"):
        read(text, "a.tbx", Pair("en", "fr"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("password,Passwort\nfile,Datei\n", "Start it with the row en,de,forbidden"),
        ("en,fr,forbidden\nfile,fichier,dossier\n", "one column for each language"),
        ("en,de,fr,forbidden\nfile,Datei,fichier,Akte\n", "forbidden de"),
        ("en,de-DE,de-CH\nbike,Rad,Velo\n", "several kinds of German"),
        ("en,de,forbidden\nfile,Akte,yes\n", "says yes or no"),
        ("en,de,status\nfile,Akte,maybe\n", "the status “maybe”"),
        ("en,de,forbidden\nfile,Akte,Akte\n", "both requires and forbids"),
        ("en,de\n", "has no term"),
    ],
)
def test_an_unclear_file_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_other_terms_renew_the_findings_of_a_run_that_is_open_elsewhere(scored):
    scored([job_rows(1)[0] | {"hypothesis": "Das rote Haus steht dort"}])
    here, there = s3e_core.open_run("run"), Review(s3e_core.open_run("run"))
    assert there.findings(0) == []
    here.annotations.save("terms", terms_fields([Term("house", ("Gebäude",))]))
    assert [f.name for f in there.findings(0)] == ["term_missing"]
    here.annotations.save("terms", terms_fields([Term("house", ("Gebäude",), ("Haus",))]))
    assert there.rank().table["checks"].tolist() == [("term_forbidden",)]
    assert there.still_failing(0, "Das rote Gebäude steht dort") == []
    here.annotations.save("terms", terms_fields([]))
    assert there.findings(0) == []


def house(write, scored, **options):
    rows = [row | {"hypothesis": "Das rote Haus steht dort"} for row in job_rows(1)]
    return scored(rows, terms=write("terms.csv", "en,de,forbidden\nhouse,Bau,Haus\n"), **options)


def test_scoring_takes_terms_and_the_command_changes_them(scored, write, s3e, tmp_path):
    assert house(write, scored).table()["checks"].tolist() == [["term_forbidden"]]
    assert (
        "1 segment lacks a required one"
        in s3e("terms", "run", write("b.csv", "en,de\nred,blau\n")).err
    )
    assert s3e("terms", "run", "--set", "red=rot", "--set", "-ness=-heit").status == 2
    assert s3e("terms", "run", "--set", "red=rot", "--set=-ness=-heit").status == 0
    listed = s3e("terms", "run", "--json").json
    assert [(row["en"], row["de"]) for row in listed] == [("red", "rot"), ("-ness", "-heit")]
    for name in ("out.csv", "out.xlsx"):
        s3e("terms", "run", "-o", tmp_path / name)
        assert "has no terms" in s3e("terms", "run", "--clear", "terms").err
        assert s3e("terms", "run", tmp_path / name, "--json").json == listed
    assert s3e("terms", "run", write("bad.csv", "a,b\nc,d\n")).refused("one column for each")
    assert house(write, scored).terms()["en"].tolist() == ["house"]


@pytest.mark.slow
def test_a_job_of_the_dashboard_gives_its_run_the_terms(write):
    corpus = s3e_core.read_test_set(write("a.jsonl", job_rows(1)))
    corpus = replace(corpus, annotations={"terms": terms_fields([Term("house", ("Gebäude",))])})
    job = Job(Workspace.at(None), "job")
    job.start(ScoringSpec(corpus, EN_DE, Settings(similarities=("chrf",))))
    wait_for(lambda: not job.status().active)
    assert s3e_core.open_run("job").table()["reasons"].tolist() == [["term_missing"]]


def test_bad_terms_stop_scoring_before_it_starts(write, s3e):
    rows, terms = write("a.jsonl", job_rows(1)), write("bad.csv", "en,fr\nred,rouge\n")
    outcome = s3e("score", rows, "--pair", "en-de", "--name", "a", "--terms", terms)
    assert outcome.refused("en,de,forbidden")


def test_the_example_takes_terms_and_blames_no_word_by_the_alignment():
    run = s3e_core.open_run("example")
    run.set_term("pitcher", "Krug")
    rows = run.texts.index[run.texts["source"].str.contains(r"\bpitcher\b")]
    said = [f.sentence for r in rows for f in Review(run).findings(r) if f.name == "term_missing"]
    assert len(said) == len(rows) > 0
    assert set(said) == {"The source has “pitcher”: use “Krug”."}
