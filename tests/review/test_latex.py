"""Tables for a paper."""

import shutil
import subprocess

import pandas as pd
import pytest
from support import drawn_rows
from test_systems import system_rows

import s3e_core
from s3e_core.formats.export import latex

NAMES = ("a_b 5%", "R&D #1 {x}", r"[$\y^~<é>]")


@pytest.fixture
def tables(s3e, scored):
    rows = system_rows(7)
    for number, row in enumerate(rows):
        row |= {"system": NAMES[number % 3], "da_%&": row["quality"]}
    scored(rows, "run_1")
    scored([row | {"hter": -row.pop("quality")} for row in drawn_rows(8)], "run_2")
    s3e("direction", "run_2", "hter", "lower")
    commands = {
        "one": "evaluate run_1 --against da_%&",
        "joined": "evaluate run_1 run_2 --against da_%& --against hter",
        "ranking": "systems run_1",
        "pairs": "systems run_1 --show pairs",
        "agreement": "systems run_1 --show agreement --against da_%&",
    }
    return {name: s3e(*words.split(), "--format", "latex").out for name, words in commands.items()}


def test_a_table_names_its_target_and_has_the_labels_of_the_page(tables):
    page = s3e_core.evaluate(s3e_core.open_run("run_1"), against="da_%&").labelled
    assert r"Correlation with da\_\%\&" in tables["one"]
    assert (
        r"Measure & $\alpha$ & Spearman & Pearson & Kendall & PRR & AUROC & 95\% interval"
        in tables["one"]
    )
    assert all(f"\n{name} & " in tables["one"] for name in page["Measure"])
    assert "surprisal_total" not in tables["one"].replace("\\", "")
    header = r"Measure & en-de (run\_1), da\_\%\& & en-de (run\_2), hter (lower is better) \\"
    assert header in tables["joined"]
    assert "\nR\\&D \\#1 \\{x\\} & 7 & " in tables["ranking"]


@pytest.mark.slow
def test_every_table_compiles(tables, tmp_path):
    engine = next(filter(None, map(shutil.which, ("pdflatex", "lualatex", "xelatex"))), None)
    if engine is None:
        pytest.skip("no TeX engine on PATH")
    tables["features"] = latex(s3e_core.open_xmi().correlation_table(), ["two\nlines"], "XMI")
    tables["names"] = latex(pd.DataFrame({"*": NAMES[::-1], "ρ": [-1.0, None, 2]}), [])
    assert all(r"\bottomrule" in table for table in tables.values())
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    source = "\n\n".join([preamble, *tables.values(), r"\end{document}"])
    (tmp_path / "paper.tex").write_text(source, "utf-8")
    command = [engine, "-interaction=nonstopmode", "-halt-on-error", "paper.tex"]
    outcome = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert outcome.returncode == 0, outcome.stdout.decode(errors="replace")[-1500:]
    assert (tmp_path / "paper.pdf").exists()
