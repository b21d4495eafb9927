import re
import shlex
import shutil
from pathlib import Path

import pandas as pd
import pytest

from s3e_core.config.settings import DEFAULT_JUDGE
from s3e_core.formats.table.columns import ALIASES
from s3e_core.records.flags import Flag

ROOT = Path(__file__).parents[1]
PAGES = sorted(ROOT.glob("docs/**/*.md"))


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


def fill_in(path, corrections):
    table = pd.read_excel(path, dtype=str)
    table["correction"] = table["source"].map(corrections)
    table["verdict"] = table["correction"].isna().map({True: "fine", False: ""})
    table.to_excel(path, index=False)


@pytest.mark.slow
@pytest.mark.review
def test_the_walkthrough_ends_in_a_delivery(s3e, tiny, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("docs").mkdir()
    shutil.copy(ROOT / "docs" / "garden.po", "docs")
    # A tiny embedder suspects nothing, so only the errors that fail a check are sure to be queued.
    corrections = {
        "Photos may be up to 25 MB.": "Fotos dürfen bis zu 25 MB groß sein.",
        "Hello {name}, your roses need water.": "Hallo {name}, Ihre Rosen brauchen Wasser.",
    }
    assert s3e("lint", "docs/garden.po").status == 1
    (block,) = blocks("review/walkthrough.md", "sh")
    for line in block.splitlines():
        _, command, *arguments = shlex.split(line)
        if command == "score":
            arguments += ["--embedder", tiny("embedder")]
        if command == "marks":
            fill_in(arguments[1], corrections)
        outcome = s3e(command, *arguments)
        assert outcome.status == 0, outcome.err
    delivered = Path("garden-corrected.po").read_text("utf-8")
    assert all(f'msgstr "{text}"' in delivered for text in corrections.values())
    assert "approved" in delivered.lower()
    assert s3e("lint", "garden-corrected.po").status == 0
    report = Path("report.html").read_text("utf-8")
    assert "Ada" in report
    assert "11.6%" in report


@pytest.mark.slow
@pytest.mark.parametrize("page", ["commands.md", "evaluation.md", "review/queue.md"])
@pytest.mark.review
def test_the_commands_run(s3e, page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (block,) = blocks(page, "sh")
    for line in block.splitlines():
        outcome = s3e(*shlex.split(line, comments=True)[1:])
        assert outcome.status == 0, outcome.err


@pytest.mark.slow
def test_the_python_example_runs(capsys):
    (block,) = blocks("commands.md", "python")
    exec(block, {})
    assert "hypothesis" in capsys.readouterr().out


@pytest.mark.slow
def test_the_experiment_runs(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (script,) = blocks("experiments.md", "python")
    stand_ins = {"google-t5/t5-small": "t5", DEFAULT_JUDGE: "entailer"}
    for name, family in stand_ins.items():
        script = script.replace(f'"{name}"', repr(tiny(family)))
    exec(script.replace('"samples": 8', '"samples": 4, "max_length": 6'), names := {})
    assert capsys.readouterr().out.count("chrF++") == 2
    table = (tmp_path / "table.tex").read_text("utf-8")
    assert "Measure & en-de (t0.7) & en-de (t1.0)" in table
    assert "|temperature:0.7|sim:chrf+semantic@" in table.replace("|maxlen:6", "")
    names["entails"] = lambda premise, hypothesis: premise[0] == hypothesis[0]
    same = names["semantic"]("", ["ab", "c", "ad"])
    assert same.tolist() == [[1, 0, 1], [0, 1, 0], [1, 0, 1]]


def test_the_example_of_own_draws_reads(s3e, write):
    (block,) = blocks("files.md", "json")
    assert [len(row["samples"]) for row in s3e("inspect", write("a.jsonl", block)).rows] == [2, 2]


@pytest.mark.review
def test_the_example_of_terms_reads(s3e, write):
    (block,) = blocks("review/terms.md", "csv")
    strings = write("a.tsv", "en\tde\nEnter your password.\tGeben Sie Ihr Kennwort ein.\n")
    assert "[term_forbidden]" in s3e("lint", strings, "--terms", write("terms.csv", block)).out


def test_every_column_name_and_flag_is_documented():
    files, measures = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("files.md", "measures.md")
    )
    assert all(", ".join(names) in files for names in ALIASES.values())
    assert [flag for flag in Flag if flag not in measures] == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.review
def test_links_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *PAGES]:
        for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {link}"
            assert not anchor or anchor in anchors(target), f"{page.name}: {link}"


def test_the_readme_lists_every_page():
    _, index = (ROOT / "README.md").read_text("utf-8").split("## Manual")
    assert [page for page in PAGES if f"({page.relative_to(ROOT).as_posix()})" not in index] == []


def test_the_manual_has_at_most_15000_words():
    assert sum(len(page.read_text("utf-8").split()) for page in PAGES) <= 15_000
