import re
import shlex
from pathlib import Path

import pytest
from scipy.stats import spearmanr

import s3e_core

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs" / "walkthrough-paper.md").read_text("utf-8")


@pytest.mark.slow
def test_the_walkthrough_ends_in_a_table(s3e, tiny, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = s3e_core.open_run("example").table()
    rows = example[["source", "hypothesis"]].rename(columns={"hypothesis": "translation"})
    rows["quality"] = -rows["translation"].str.len()
    write("dev.tsv", rows[:20].to_csv(sep="\t", index=False))
    write("test.tsv", rows[20:40].to_csv(sep="\t", index=False))
    stand_ins = f"'{tiny('t5')}' --embedder '{tiny('embedder')}' --judge none --max-length 4"

    script = "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL))
    for line in script.replace("google-t5/t5-small", stand_ins).splitlines():
        command, _, file = line.partition(" > ")
        outcome = s3e(*shlex.split(command)[1:])
        assert outcome.status == 0, outcome.err
        if file:
            write(file, outcome.out)

    run, table = s3e_core.open_run("test"), Path("table.tex").read_text("utf-8")
    assert run.signature in table.splitlines()[0]
    assert "|n:32|" in run.signature
    assert re.search(r"^SSS \(embedding\) & .* & 20 & on dev", table, re.MULTILINE)
    reported = re.search(r"^Total surprisal & \S+ & (\S+)", table, re.MULTILINE)[1]
    expected = -spearmanr(run.table()["surprisal_total"], rows["quality"][20:40]).statistic
    assert float(reported.replace("$", "")) == pytest.approx(expected, abs=0.001)
    assert s3e("import", "test.zip", "--workspace", tmp_path / "a reader's").status == 0
