import re
import shlex
from pathlib import Path

import pytest

from s3e_core.formats.table.columns import ALIASES
from s3e_core.records import Flag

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
