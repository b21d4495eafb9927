"""Folders and zips, their delivery, and `s3e lint`."""

import io
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import INPUTS
from test_valid_exports import scored_with_made_up_draws

import s3e_core
from s3e_core.config import limits
from s3e_core.errors import AmbiguousInputError
from s3e_core.review.formats.tree.members import zipped
from s3e_core.store import outputs

PROJECT = INPUTS / "project"
EN, DE, TERMS = PROJECT / "en", PROJECT / "de", PROJECT / "terms.csv"
FAILURES = {
    ("app.json", "password.change", "term_forbidden"),
    ("app.json", "password.saved", "term_forbidden"),
    ("app.json", "quota", "numbers_differ"),
    ("app.json", "new", "untranslated_key"),
    ("strings.xml", "shared", "placeholders_differ"),
}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def unzipped(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def archive(write):
    return lambda files, name="in.zip": write(name, zipped(files))


@pytest.fixture
def quick(tiny):
    """Options for a run with no translation model."""
    return {"model": "none", "embedder": tiny("embedder"), "samples": 0, "device": "cpu"}


def po(language, text):
    header = f'msgid ""\nmsgstr "Language: {language}\\n"\n\n'
    return f'{header}msgid "Keep 5 files"\nmsgstr "{text}"\n'


def test_the_project_is_paired_by_path_key_and_cue(s3e):
    rows = {(row["file"], row["key"]): row for row in s3e("inspect", EN, "--hypothesis", DE).rows}
    assert len(rows) == 15
    assert rows["strings.xml", "close"]["note"] == "Button, a verb"
    assert rows["strings.xml", "brand"]["skip"]
    home, save = rows["Main.strings", "home"], rows["Main.strings", "save"]
    assert (home["hypothesis"], home["note"]) == ("Start", "The first tab")
    assert save["hypothesis"] == "Speichern" and "note" not in save
    cues = [row["hypothesis"] for (file, _), row in rows.items() if file == "film.srt"]
    assert cues == ["Wo ist der Schlüssel?", "Er liegt unter der Matte."]


def test_lint_finds_what_the_projects_readme_lists():
    problems = s3e_core.lint(EN, hypothesis=DE, terms=TERMS).problems
    assert {(p.file, p.key, p.name) for p in problems if p.severity == "failure"} == FAILURES
    said = {p.key: p.message for p in reversed(problems)}
    assert "use “Passwort”" in said["password.change"] and "Deine" in said["password.saved"]
    rest = [p for p in problems if p.key not in {key for _, key, _ in FAILURES}]
    assert rest and {(p.key[:6], p.name) for p in rest} == {("login.", "inconsistent")}
    assert all({"login.in": "Log out", "login.out": "Log in"}[p.key] in p.message for p in rest)


def test_a_run_finds_what_the_projects_readme_lists(s3e, quick):
    options = [f"--{name}={value}" for name, value in quick.items()]
    scored = s3e("score", EN, "--hypothesis", DE, "--terms", TERMS, "--name=a", *options)
    assert scored.status == 0, scored.err
    rows = s3e("export", "a", "--format", "jsonl").rows
    checks = {(r["file"], r["key"], name) for r in rows for name in r["checks"] or ()}
    assert checks == FAILURES
    suspects = {r["key"] for r in rows if "inconsistent" in (r["reasons"] or "")}
    assert suspects and suspects <= {"login.in", "login.out"}
    assert not any("term_missing" in (r["reasons"] or "") for r in rows)


def test_the_delivery_is_the_same_tree_and_spares_the_input(s3e, quick, tmp_path):
    de = shutil.copytree(DE, tmp_path / "de")
    (de / "Main.strings").unlink()
    run = s3e_core.score(s3e_core.read_test_set(EN, hypothesis=de), name="a", **quick)
    out, before = tmp_path / "out", contents(de)
    assert s3e("review", "a", "-o", out).status == 0
    assert contents(out) == before
    run.mark("app.json:new", "corrected", "Liste exportieren")
    run.mark("strings.xml:shared", "corrected", "Geteilt von %1$s")
    run.mark("Main.strings:save", "corrected", "Sichern")
    expected = before | {
        "app.json": before["app.json"].replace(b"  }\n}", b'  },\n  "new": "Liste exportieren"\n}'),
        "strings.xml": before["strings.xml"].replace(b"% 1 $ s", b"%1$s"),
        "Main.strings": b'"save" = "Sichern";\n',
    }
    assert s3e("review", "a", "-o", out).status == 0
    assert contents(out) == expected == run.deliver()
    assert s3e("review", "a", "-o", de).refused("is an input") and contents(de) == before
    s3e("pack", "a", "--everything", "-o", tmp_path / "b.zip")
    s3e("import", tmp_path / "b.zip")
    assert s3e("review", "b", "-o", tmp_path / "out.zip").status == 0
    assert unzipped((tmp_path / "out.zip").read_bytes()) == expected


def test_the_next_version_is_delivered_into_the_same_folder_even_after_a_kill(
    s3e, quick, tmp_path, monkeypatch
):
    def write_and_die(path, data):
        path.write_bytes(data)
        raise SystemExit

    out = tmp_path / "out"
    for name in "ab":
        s3e_core.score(s3e_core.read_test_set(EN, hypothesis=DE), name=name, **quick)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(outputs, "write_output", write_and_die)
        s3e("review", "a", "-o", out)
    assert [s3e("review", name, "-o", out).status for name in "ab"] == [0, 0]
    assert contents(out) == contents(DE)
    moved = shutil.copytree(DE, tmp_path / "moved")
    assert s3e("review", "b", "-o", moved).refused("is an input")


@pytest.mark.parametrize("tops", [("app-1.0/", "app-1.1/"), ("", "v2/app/"), ("app-1.0/", "")])
def test_a_renamed_top_folder_changes_no_segment(archive, tops):
    def files(texts):
        for name, (source, text) in texts.items():
            yield f"en/{name}.json", json.dumps({"k": source})
            yield f"de/{name}.json", json.dumps({"k": text})

    def score(top, texts, **options):
        path = archive({top + name: data for name, data in files(texts)})
        return scored_with_made_up_draws(s3e_core.read_test_set(path, pair="en-de"), **options)

    texts = {"a": ("Open", "Auf"), "b": ("Close", "Zu"), "c": ("Save", "Sichern")}
    score(tops[0], texts, name="old")
    texts |= {"a": ("Open it", "Auf"), "b": ("Close", "Dicht"), "more/d": ("Quit", "Ende")}
    changes = score(tops[1], texts, name="new", since="old").changes()
    assert (len(changes.new), len(changes.changed), changes.removed) == (1, 2, 0)


def test_a_zip_of_both_languages_goes_back_with_its_sources(archive, quick):
    files = contents(PROJECT)
    corpus = s3e_core.read_test_set(archive(files | {"__MACOSX/._a.json": "", "logo.png": "x"}))
    assert str(corpus.pair) == "en-de"
    assert any(
        "not read from in.zip: README.md, logo.png, terms.csv" in note for note in corpus.notes
    )
    delivered = s3e_core.score(corpus, name="a", **quick).deliver()
    assert delivered == {name: data for name, data in files.items() if "/" in name}


XML = '<resources><string name="a">{}</string></resources>'
LAYOUTS = [
    ("locales/en.json", "locales/pt-BR.json", "locales/pt-PT.json", '{{"a": "{}"}}'),
    ("lib/app_en.arb", "lib/app_pt_BR.arb", "lib/app_pt_PT.arb", '{{"a": "{}"}}'),
    ("m.properties", "m_pt_BR.properties", "m_pt_PT.properties", "a={}"),
    ("Base.lproj/a.strings", "pt-BR.lproj/a.strings", "pt-PT.lproj/a.strings", 'a="{}";'),
    ("res/values/s.xml", "res/values-pt-rBR/s.xml", "res/values-b+pt+PT/s.xml", XML),
    ("app/en-US/it.ftl", "app/pt-BR/it.ftl", "app/pt-PT/it.ftl", "a = {}"),
    ("en/a.txt", "pt_BR/a.txt", "pt_PT/a.txt", "{}\n"),
]


@pytest.mark.parametrize("layout", LAYOUTS, ids=lambda layout: layout[0])
def test_paths_name_the_languages_and_several_get_a_question(archive, layout):
    *names, form = layout
    files = dict(zip(names, map(form.format, ("Train", "Trem", "Comboio")), strict=True))
    path = archive(files | {"package.json": '{"name": "x"}', "res/layout/a.xml": "<?xml?><a/>"})
    with pytest.raises(AmbiguousInputError) as asked:
        s3e_core.read_test_set(path)
    read = [s3e_core.read_test_set(path, pair=choice).segments for choice in asked.value.choices]
    assert [[(s.file, s.source, s.hypothesis) for s in each] for each in read] == [
        [(names[1], "Train", "Trem")],
        [(names[2], "Train", "Comboio")],
    ]


def test_bilingual_files_are_read_for_one_language_and_linted_for_all(s3e, archive):
    files = {
        "de/a.po": po("de", "5 Dateien"),
        "fr/a.po": po("fr", "6 fichiers"),
        "a.pot": po("", ""),
    }
    path = archive(files)
    assert s3e("inspect", path).refused("en-de, en-fr", "--pair")
    chosen = s3e("inspect", path, "--pair", "en-de")
    assert [row["hypothesis"] for row in chosen.rows] == ["5 Dateien"]
    assert "not read: fr" in chosen.err and "not read from in.zip: a.pot" in chosen.err
    linted = s3e("lint", path)
    assert linted.status == 1 and linted.out.startswith("fr/a.po:Keep 5 files: failure: ")
    assert s3e("lint", path, "--pair", "en-de").status == 0


def test_a_region_beside_its_language_and_a_rare_language_can_be_chosen(s3e, archive):
    path = archive({f"{code}/a.ftl": f"a = {code}" for code in ("en", "pt", "pt-PT", "ach")})
    for code in ("pt", "pt-PT", "ach"):
        assert s3e("inspect", path, "--pair", f"en-{code}").rows[0]["hypothesis"] == code


def test_fluents_placeables_are_compared_by_what_they_print(write):
    source = 'a = { DATETIME($day, month: "long") }\nb = About { -app }: { NUMBER($n) }\n'
    target = 'a = { DATETIME($day, month: "long") }\nb = Über { -app(case: "acc") }: { $n }\n'
    en = write("en.ftl", source)
    assert s3e_core.lint([en, write("de.ftl", target)]).problems == []
    (lost,) = s3e_core.lint([en, write("de.ftl", target.replace("{ $n }", "viele"))]).problems
    assert "NUMBER($n)" in lost.message


def test_two_zips_are_paired_whatever_folder_wraps_them(s3e, archive):
    source = archive({"source/a/app_en.arb": '{"a": "Hi"}', "source/en.ftl": "a = A"}, "1.zip")
    target = archive({"a/app_de.arb": '{"a": "Hallo"}', "old.ftl": "a = x"}, "2.zip")
    read = s3e("inspect", source, "--hypothesis", target, "--pair", "en-de")
    found = [(row["file"], row["hypothesis"]) for row in read.rows]
    assert found == [("a/app_de.arb", "Hallo"), ("de.ftl", "")] and "old.ftl" in read.err


@pytest.mark.parametrize("name", ["../a.json", "/a.json", "de/../../a.json", r"C:\a.json"])
def test_a_path_that_leaves_its_zip_is_refused(s3e, archive, name):
    assert s3e("inspect", archive({name: '{"a": "b"}'})).refused("leads out")


def test_a_zip_that_is_too_large_or_broken_is_refused(s3e, archive, write, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10_000)
    path = archive({"en.json": " " * 6000, "de.json": " " * 6000})
    assert s3e("inspect", path).refused("12,000", "10,000")
    assert s3e("inspect", write("b.zip", path.read_bytes()[:-9])).refused("can't be unpacked")
    monkeypatch.setattr(limits, "FILES", 1)
    assert s3e("inspect", path).refused("number of files")


def test_one_file_of_a_folder_may_have_its_own_encoding(s3e, archive):
    path = archive({"a_en.properties": "a=Tü", "a_de.properties": "a=Tür".encode("latin-1")})
    assert s3e("inspect", path).refused("a_de.properties", "FILE=windows-1252")
    assert s3e("inspect", path, "--encoding", "latin1").refused("a_en.properties is UTF-8")
    (row,) = s3e("inspect", path, "--encoding", "a_de.properties=latin1").rows
    assert (row["source"], row["hypothesis"]) == ("Tü", "Tür")


def test_lint_exits_by_what_it_finds(s3e, write):
    en, de = (
        write("en.json", '{"a\\nb": "Keep 5 files"}'),
        write("de.json", '{"a\\nb": "6 Dateien"}'),
    )
    failed = s3e("lint", en, de)
    assert failed.status == 1 and failed.out.startswith(f"{de}:a\\nb: failure: Numbers differ")
    (problem,) = json.loads(s3e("lint", en, "--hypothesis", de, "--json").out)
    assert (problem["file"], problem["key"], problem["name"]) == (
        "de.json",
        "a\nb",
        "numbers_differ",
    )
    assert s3e("lint", en, de, "--skip-check", "numbers_differ").status == 0
    assert s3e("lint", de).refused("no translations")
    assert s3e("lint", en, "--hypothesis", write("fr.json", "{")).refused("Line 1 of fr.json")
    table = write("a.tsv", "source\ttarget\nPassword\tKennwort\n")
    assert s3e("lint", table, "--terms", TERMS).refused("--pair")
    assert s3e("lint", table, "--terms", TERMS, "--pair", "en-de").status == 1


@pytest.mark.slow
def test_lint_needs_no_model_library_and_no_workspace(home):
    call = f"main(['lint', {str(PROJECT)!r}, '--terms', {str(TERMS)!r}])"
    code = f"import sys; from s3e_core.cli import main; assert {call} == 1; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not {"torch", "transformers", "streamlit", "spacy"} & set(loaded.stdout.split())
    assert not home.exists()


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize(
    ("command", "name"), [("inspect", "a.zip"), ("inspect", "a.xlsx"), ("import", "a.zip")]
)
def test_a_zip_whose_unpacking_has_no_bound_is_refused(s3e, tmp_path, method, command, name):
    with zipfile.ZipFile(tmp_path / name, "w", method) as packed:
        packed.writestr("manifest.json", '{"a": "b"}')
    assert s3e(command, tmp_path / name).refused("Deflate")


def test_a_link_in_a_zip_is_not_read_as_a_text(archive):
    path = archive({"a_en.properties": "a=Open", "a_de.properties": "a=Auf"})
    with zipfile.ZipFile(path, "a") as packed:
        link = zipfile.ZipInfo("a_de_AT.properties")
        link.external_attr = 0o120777 << 16
        packed.writestr(link, "a_de.properties")
    linted = s3e_core.lint(path)
    assert not linted.problems and "a_de_AT.properties (a link)" in " ".join(linted.notes)


XLIFF = (
    '<xliff version="1.2"><file source-language="en" {}><body><trans-unit id="a">'
    "<source>Keep 5 files</source>{}</trans-unit></body></file></xliff>"
)


@pytest.mark.parametrize(
    "files",
    [
        {"de/a.po": po("de", "5 Dateien"), "en/a.po": po("en", "")},  # as Django has them
        {  # and as Angular has
            "a.de.xlf": XLIFF.format('target-language="de"', "<target>5 Dateien</target>"),
            "a.xlf": XLIFF.format("", ""),
        },
    ],
)
def test_the_source_languages_own_catalogue_is_a_template(archive, files):
    corpus = s3e_core.read_test_set(path := archive(files))
    assert [segment.hypothesis for segment in corpus.segments] == ["5 Dateien"]
    assert any(f"in.zip: {[*files][1]}" in note for note in corpus.notes)
    assert s3e_core.lint(path).problems == []


def test_lint_counts_the_files_of_each_language(archive):
    notes = s3e_core.lint(archive({f"{code}.ftl": "a = A" for code in ("en", "de", "fr")})).notes
    assert {f"en-{code}: 1 file was read from in.zip." for code in ("de", "fr")} <= {*notes}


def test_a_short_copy_that_got_its_languages_capitals_passes_the_gate(write):
    en = write("en.json", '{"a": "%(k)s KB (%(n)s bytes)", "b": "Open the door"}')
    de = write("de.json", '{"a": "%(k)s KB (%(n)s Bytes)", "b": "open the door"}')
    found = [(problem.key, problem.name) for problem in s3e_core.lint([en, de]).problems]
    assert found == [("a", "name_copied"), ("b", "untranslated")]


def test_each_form_of_a_plural_takes_its_own_correction(s3e, archive, quick, tmp_path):
    files = {"en.json": '{"n_one": "a file", "n_other": "files"}', "ru.json": "{}"}
    run = s3e_core.score(archive(files), name="a", **quick)
    assert run.queue(share=1)["rank"].is_unique
    run.mark("ru.json:n_few", "corrected", "файла")
    assert json.loads(run.deliver()["ru.json"]) == {"n_few": "файла"}
    following = s3e_core.score(archive(files), name="b", since="a", **quick)
    assert following.deliver() == run.deliver()
    assert "only the files that were read" in s3e("review", "b", "-o", tmp_path / "out").err


def test_accents_that_an_editor_saved_apart_are_no_correction(archive, quick, write):
    run = s3e_core.score(archive({"en.ftl": "a = Door", "de.ftl": "a = Tür"}), name="a", **quick)
    assert run.read_marks(write("de.ftl", "a = Tu\u0308r")).saved == 0
    assert run.read_marks(write("de.ftl", "a = Tor")).saved == 1
