"""What a pack and a read-only server give away. Each secret is planted, and then searched for."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from streamlit.runtime.media_file_manager import MediaFileManager
from support import drawn_rows, page, said

import s3e_core
from s3e_core.analysis import sharing
from s3e_core.dashboard.frame import PAGES
from s3e_core.runtime.hub import without_path
from s3e_core.store import judged
from s3e_core.store.judged import Declaration

SECRETS = (
    *("Hiddensheet", "Pastlimit", "Memoryalone", "Memoryquoted", "Reviewername", "Unusedcolumn"),
    *("Unusedterm", "Unusedban", "Termnote", "Earliersource", "Futureannotation"),
    *("Username", "Earliertranslation"),
)
STORED = Path(__file__).parents[1] / "stored"


def decoded(data):
    """All the text in a file, through any zip or Parquet."""
    if data.startswith(b"PK"):
        inner = zipfile.ZipFile(io.BytesIO(data))
        return " ".join(name + decoded(inner.read(name)) for name in inner.namelist())
    if data.startswith(b"PAR1"):
        table = pq.read_table(io.BytesIO(data))
        return f"{table.schema.metadata} {table.to_pydict()}"
    return data.decode(errors="replace")


def leaks(text):
    return {secret for secret in SECRETS if secret.lower() in text.lower()}


def workbook(path, rows):
    book = openpyxl.Workbook()
    for row in [("id", "source", "hypothesis", "doc", "hter", "remark", "price"), *rows]:
        book.active.append(row)
    hidden = book.create_sheet("prices")
    hidden.sheet_state, hidden["A1"] = "hidden", "Hiddensheet"
    book.save(path)
    return path


@pytest.fixture
def models(tiny, tmp_path):
    folder = tmp_path / "Username"
    return {
        role: str(shutil.copytree(tiny(name), folder / name))
        for role, name in (("model", "marian"), ("embedder", "embedder"))
    }


@pytest.fixture
def job(models, tmp_path, write):
    rows = [
        ("a", "Open the door.", "Öffne die Tür.", "help", 0.1, "Unusedcolumn", 12),
        ("b", "Change your password.", "Ändere dein Kennwort.", "help", 0.5, "", 15),
        ("c", "The house is red.", "Das Haus ist doof.", "help", 0.9, ""),
        ("d", "We go home.", "Wir gehen heim.", "help", 0.2, ""),
    ]
    earlier = [("a", "Earliersource", "Earliertranslation", "help"), *rows[1:]]
    options = {"pair": "en-de", "samples": 2, "max_length": 6, "device": "cpu"}
    s3e_core.score(workbook(tmp_path / "old.xlsx", earlier), name="old", **options, **models)
    path = workbook(tmp_path / "job.xlsx", [*rows, ("e", "Pastlimit", "Pastlimit")])
    terms = ["en,de,forbidden,note", "password,Passwort,Kennwort,Termnote", ",,doof,"]
    memory = ["source,hypothesis", "We go home.,Memoryquoted", "Far away,Memoryalone"]
    run = s3e_core.score(
        s3e_core.read_test_set(path, limit=4),
        name="job",
        since="old",
        terms=write("terms.csv", [*terms, "Unusedterm,Geheim,,", ",,Unusedban,"]),
        memory=write("memory.csv", memory),
        **options,
    )
    run.mark("a", "fine", by="Reviewername")
    run.mark("b", "corrected", "Ändere dein Passwort.", by="Reviewername")
    run.annotations.save("future", {"text": "Futureannotation"})
    run.annotations.save("meanings", {"embedding": 3})
    run.set_direction("hter", lower_is_better=True)
    model = str(tmp_path / "Username" / "judge.gguf")  # as a server may name it
    declared = Declaration(name="llm", label="LLM", model=model, version="1", columns=())
    verdicts = {0: ({}, ())}
    judged.add_verdicts(run.path, judged.verdicts_table(declared, verdicts))
    return s3e_core.open_run("job")


@pytest.fixture
def offered(monkeypatch):
    """What each download button of the pages would give, but for the examples'."""
    contents, add = [], MediaFileManager.add_deferred

    def noting(self, content, *arguments, **options):
        if not options["file_name"].startswith("example"):
            contents.append(content)
        return add(self, content, *arguments, **options)

    monkeypatch.setattr(MediaFileManager, "add_deferred", noting)
    return contents


def everything_shown(run, offered):
    """All that the pages send to a browser, and all of their downloads."""
    visits = [(name, {}) for name in PAGES]
    visits += [("review", {"view": view}) for view in ("rest", "deliver")]
    visits += [("explorer", {"view": view}) for view in ("glossary", "questions")]
    apps = [page(name, run=run, share=100, unchanged=True, **query) for name, query in visits]
    assert [e.value for app in apps for e in app.error if "server is read" not in e.value] == []
    sent = [str(getattr(node, "proto", "")) for app in apps for node in (*app.main, *app.sidebar)]
    files = (content() for content in offered)
    return " ".join(sent + [f if isinstance(f, str) else decoded(f) for f in files])


def test_a_pack_holds_no_secret_and_names_what_it_leaves_out(s3e, job, tmp_path):
    whole = s3e("pack", "job", "--everything", "-o", backup := tmp_path / "backup.zip")
    assert (whole.status, whole.err) == (0, "")
    assert leaks(decoded(backup.read_bytes())) == set(SECRETS)
    outcome = s3e("pack", "job", "-o", packed := tmp_path / "a.zip")
    assert leaks(decoded(packed.read_bytes())) == set()
    for words in (
        *(
            "1 input file",
            "reviewers' names",
            "memory of 2 translations",
            "columns (remark, price)",
        ),
        *("2 unused terms", "terms' notes", "earlier texts from 'old'", "models' folders"),
        *("annotations/future.json", "--everything"),
    ):
        assert words in outcome.err

    restored = s3e_core.open_run(s3e_core.import_run(backup))
    assert restored.deliver() == job.deliver()
    assert restored.report().count("Reviewername") == job.report().count("Reviewername") > 0
    assert [m.id for m in job.manifest.models.values() if m.id in job.report()] == []


def test_a_pack_keeps_the_scores_the_marks_and_the_findings_of_terms(s3e, job, tmp_path, offered):
    note = s3e_core.pack("job", packed := tmp_path / "copy.zip")
    assert "reviewers' names" in note
    copy = s3e_core.open_run(s3e_core.import_run(packed))
    expected = job.table().drop(columns=["remark", "price"])
    assert "inconsistent" in expected["reasons"][3]  # with the memory
    same = expected.columns.drop(["reasons", "doubt"])
    assert [*copy.table()] == [*expected]
    pd.testing.assert_frame_equal(copy.table()[same], expected[same])
    assert "inconsistent" not in copy.table()["reasons"][3]
    assert ["term_forbidden" in each for each in copy.table()["checks"]] == [0, 1, 1, 0]
    assert copy.annotations.marks == job.annotations.marks
    assert copy.annotations.read("meanings", dict) == {"embedding": 3}
    assert (copy.signature, copy.changes().describe()) == (job.signature, job.changes().describe())
    for output in ("out.xlsx --own-file", "out.xliff"):
        options = f"{tmp_path}/{output}".split()
        assert s3e("review", "copy", "-o", *options).refused("kept no file", "--everything")
    with pytest.raises(s3e_core.S3EError, match="everything=True"):
        copy.deliver()
    shown = everything_shown("copy", offered)
    assert "ask its sender for a backup" in shown.replace("\\", "")


def test_a_pack_resumes_and_is_a_pattern_wherever_its_models_are(
    s3e, job, tmp_path, write, monkeypatch
):
    s3e_core.pack("job", packed := tmp_path / "copy.zip")
    s3e("import", packed)
    assert s3e_core.resume("copy", samples=3, device="cpu").finished  # 'job' has the same folders

    monkeypatch.setenv("S3E_HOME", str(tmp_path / "elsewhere"))
    s3e("import", packed)
    more = ("resume", "copy", "--samples", 4, "--device", "cpu")
    like = ("score", write("b.txt", ["A dog."]), "--like", "copy", "--name", "b", "--device", "cpu")
    assert s3e(*more).refused("start s3e in the directory that holds the folder")
    assert s3e(*like).refused("./marian")
    monkeypatch.chdir((tmp_path / "Username").rename(tmp_path / "moved"))
    assert [s3e(*more).status, s3e(*like).status] == [0, 0]
    assert s3e_core.open_run("copy").scores.listed("draws") == [4] * 4
    assert len({s3e_core.open_run(name).manifest.signature() for name in ("b", "copy")}) == 1


def test_a_read_only_server_gives_no_more_than_a_pack(job, offered, monkeypatch):
    shutil.rmtree(job.path.with_name("old"))
    assert leaks(everything_shown("job", offered)) == set(SECRETS)
    offered.clear()
    monkeypatch.setenv("S3E_POLICY", json.dumps({"read_only": True}))
    shown = everything_shown("job", offered)
    assert "dein Passwort" in shown
    assert leaks(shown) == set()
    assert "A backup" not in shown
    job.mark("c", "corrected", "Das Haus ist weinrot.", by="Reviewername")
    assert "weinrot" in str(
        [e.proto for e in page("review", run="job", share=100).main.get("bidi_component")]
    )


def test_home_names_what_a_pack_leaves_out(scored):
    scored(drawn_rows(2)).mark(1, "fine", by="Ada")
    assert "The pack leaves out: reviewers' names." in said(page("home"))


def test_what_is_shared_cannot_be_saved_over_the_whole(scored):
    run = scored(drawn_rows(2))
    run.mark(1, "fine", by="Ada")
    with pytest.raises(s3e_core.S3EError, match="only for reading"):
        sharing.shared(run).annotations.save("marks", {1: {"verdict": "fine"}})
    assert run.annotations.marks[0].author == "Ada"


def test_a_packed_folder_says_why_it_cannot_be_delivered(s3e, tiny, write, tmp_path):
    (tmp_path / "app").mkdir()
    write("app/en.ftl", "a = Door"), write("app/de.ftl", "a = Tür")
    s3e_core.score(tmp_path / "app", name="a", model="none", embedder=tiny("embedder"))
    s3e("pack", "a", "-o", tmp_path / "b.zip"), s3e("import", tmp_path / "b.zip")
    assert s3e("review", "b", "-o", tmp_path / "out").refused("kept no file", "--everything")


def test_an_xmi_run_is_packed_without_its_paths(tiny, write, tmp_path):
    model, lm = (str(shutil.copytree(tiny(n), tmp_path / "Username" / n)) for n in ("t5", "gpt2"))
    texts = {"en": write("en.txt", ["A dog."]), "de": write("de.txt", ["Ein Hund."])}
    made = s3e_core.xmi(texts, name="x", model=model, lm=lm, device="cpu")
    note = s3e_core.pack("x", packed := tmp_path / "y.zip")
    assert "folders" in note
    assert leaks(decoded(packed.read_bytes())) == set()
    pd.testing.assert_frame_equal(s3e_core.open_xmi(s3e_core.import_run(packed)).table, made.table)
    assert s3e_core.resume("y").finished


def test_an_earlier_releases_pack_imports_whole_and_keeps_its_audit_when_packed_again(tmp_path):
    run = s3e_core.open_run(s3e_core.import_run(STORED / "reviewed-2.zip"))
    with zipfile.ZipFile(STORED / "reviewed-2.zip") as packed:
        assert all((run.path / n).read_bytes() == packed.read(n) for n in packed.namelist())
    s3e_core.pack(run.name, again := tmp_path / "again.zip")
    copy = s3e_core.open_run(s3e_core.import_run(again))
    assert copy.error_rate() == run.error_rate()
    pd.testing.assert_frame_equal(copy.table(), run.table())


@pytest.mark.parametrize(
    ("name", "shared"),
    [
        ("/home/ada/mt", "./mt"),
        ("C:\\Users\\ada\\mt", "./mt"),
        ("~ada/mt@0123abcd", "./mt@0123abcd"),
        ("../ada/mt", "./mt"),
        ("google-t5/t5-small", "google-t5/t5-small"),
        ("accounts/acme/models/mt:7b", "accounts/acme/models/mt:7b"),
    ],
)
def test_only_a_folder_loses_its_path(name, shared):
    assert without_path(name) == shared
