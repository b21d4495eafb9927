import re
import shlex
from pathlib import Path

import pytest

from s3e_core.formats.table.columns import ALIASES
from s3e_core.records import Flag
from s3e_core.settings import DEFAULT_JUDGE

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(
        rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL
    )


@pytest.mark.slow
@pytest.mark.parametrize("page", ["commands.md", "evaluation.md", "review.md"])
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


def test_every_column_name_and_flag_is_documented():
    files, measures = (
        (ROOT / "docs" / name).read_text("utf-8") for name in ("files.md", "measures.md")
    )
    assert all(", ".join(names) in files for names in ALIASES.values())
    assert [flag for flag in Flag if flag not in measures] == []


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
