import errno
import os
import time
from pathlib import Path

import numpy as np
import pytest
from support import drawn_rows

from s3e_core.similarity import chrf
from s3e_core.store.workspace import Workspace


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize("command", [["export"], ["review", "--share", 1], ["pack"]])
def test_no_command_writes_over_the_input(s3e, scored, tmp_path, command):
    run, given = scored(drawn_rows(2)), tmp_path / "run.jsonl"
    (link := tmp_path / "link.csv").symlink_to(given)
    before = given.read_bytes()
    for output in (given, link, run.path / "segments.parquet"):
        assert s3e(*command, "run", "-o", output).refused("is an input")
    assert given.read_bytes() == before


def test_an_earlier_output_with_the_inputs_name_is_replaced(s3e, scored, tmp_path):
    scored(drawn_rows(2))
    (tmp_path / "out").mkdir()
    (output := tmp_path / "out" / "run.jsonl").write_text("old")
    os.utime(output, (time.time() + 5,) * 2)
    assert s3e("export", "run", "-o", output).status == 0
    assert "s3e_chrf" in output.read_text()


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_full_disk_leaves_the_old_output(s3e, scored, write, monkeypatch, kind):
    def fill(path, data):
        with path.open("wb") as file:
            file.write(data[:5])
        raise OSError(errno.ENOSPC, "No space left on device")

    scored(drawn_rows(2))
    output = write(f"out.{kind}", "old")
    monkeypatch.setattr(Path, "write_bytes", fill)
    assert s3e("export", "run", "-o", output).refused("No space left")
    assert [path.read_text() for path in output.parent.glob("*out*")] == ["old"]


def test_a_run_with_a_damaged_part_is_not_packed(s3e, scored, tmp_path):
    damage(scored(drawn_rows(12)).path / "parts" / "000002.parquet")
    assert s3e("pack", "run", "-o", tmp_path / "a.zip").refused("000002.parquet")
    assert not (tmp_path / "a.zip").exists()


@pytest.mark.parametrize(
    ("content", "fault"), [('{"format": 2}', "damaged"), ("", "damaged"), (None, "missing")]
)
def test_a_broken_manifest_is_named_and_hides_no_other_run(s3e, scored, content, fault):
    manifest = scored(drawn_rows(1), "broken").path / "manifest.json"
    scored(drawn_rows(1), "sound")
    manifest.unlink() if content is None else manifest.write_text(content)
    rows = {line.split()[0]: line for line in s3e("runs").out.splitlines()}
    assert fault in rows["broken"]
    assert "finished" in rows["sound"]
    for command in ("export", "resume"):
        assert s3e(command, "broken").refused("manifest.json", fault)
    assert s3e("delete", "broken").status == 0


def test_an_import_cannot_hide_the_example(s3e, scored, tmp_path):
    scored(drawn_rows(1))
    s3e("pack", "run", "-o", tmp_path / "example.zip")
    assert s3e("import", tmp_path / "example.zip").refused("another name")


def test_a_run_that_is_being_written_is_listed_as_running(s3e, scored):
    scored(drawn_rows(1))
    assert "running" not in s3e("runs").out
    with Workspace.at().lock("run"):
        assert "running" in s3e("runs").out


def test_chrf_is_the_same_in_small_blocks(monkeypatch):
    texts = [sample["text"] for sample in drawn_rows(1)[0]["samples"]] + ["", "q"]
    whole = chrf.chrf_matrix(texts)
    monkeypatch.setattr(chrf, "_CELLS", 50)
    np.testing.assert_array_equal(chrf.chrf_matrix(texts), whole)
