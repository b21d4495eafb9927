import errno
import io
import json
import tracemalloc
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from support import drawn_rows

from s3e_core.errors import DamageWarning, InputError, StoreError
from s3e_core.pipeline.jobs import Job, Status
from s3e_core.similarity import chrf
from s3e_core.store import files
from s3e_core.store.annotations import Mark
from s3e_core.store.outputs import write_delivery
from s3e_core.store.workspace import Workspace

OWN_DRAWS = ("--name", "run", "--pair", "en-de", "--similarity", "chrf")


def damage(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 3] ^= 0xFF
    path.write_bytes(data)


@pytest.mark.parametrize(
    "command",
    [["export"], pytest.param(["review", "--share", 1], marks=pytest.mark.review), ["pack"]],
)
def test_no_command_writes_over_the_input(s3e, scored, tmp_path, command):
    run, given = scored(drawn_rows(2)), tmp_path / "run.jsonl"
    (link := tmp_path / "link.csv").symlink_to(given)
    before = given.read_bytes()
    for output in (given, link, run.path / "segments.parquet"):
        assert s3e(*command, "run", "-o", output).refused("is an input")
    assert given.read_bytes() == before


def test_a_renamed_input_is_kept_but_not_an_export_of_its_name(s3e, scored, tmp_path):
    (tmp_path / "out").mkdir()
    scored(drawn_rows(2))
    for _ in range(2):
        assert s3e("export", "run", "-o", tmp_path / "out" / "run.jsonl").status == 0
    moved = (tmp_path / "run.jsonl").rename(tmp_path / "moved.jsonl")
    assert s3e("export", "run", "-o", moved).refused("is an input")


def test_an_edited_input_and_an_aligned_file_are_kept_and_no_path_is_packed(s3e, write, tmp_path):
    given = write("in.jsonl", [{"source": "a", "samples": ["b", "c"]}])
    aligned = write("mt.txt", "b\n")
    s3e("score", given, "--hypothesis", aligned, *OWN_DRAWS)
    given.write_text("edited since")
    for path in (given, aligned.rename(tmp_path / "other.csv")):
        assert s3e("export", "run", "-o", path).refused("is an input")
    assert s3e("pack", "run", "-o", tmp_path / "a.zip").status == 0
    assert str(tmp_path).encode() not in (tmp_path / "a.zip").read_bytes()


def test_an_output_that_equals_the_input_is_replaced_but_no_other_copy(scored, write, tmp_path):
    run, content = scored(drawn_rows(1)), (tmp_path / "run.jsonl").read_bytes()
    for _ in range(2):
        write_delivery(tmp_path / "out.jsonl", content, run)
    write_delivery(tmp_path / "other", b"an earlier delivery", run)
    with pytest.raises(InputError, match="is an input"):
        write_delivery(write("other", content), b"", run)


def test_a_run_with_no_fingerprints_knows_the_original_that_it_keeps(s3e, scored, write):
    run = scored(drawn_rows(1))
    manifest = json.loads((run.path / "manifest.json").read_text())
    del manifest["input"]["fingerprints"]
    manifest["format"] = 3
    (run.path / "manifest.json").write_text(json.dumps(manifest))
    (run.path / "original").write_text("kept")
    assert s3e("export", "run", "-o", write("a.csv", "kept")).refused("is an input")
    assert s3e("export", "run", "-o", write("a.csv", "other")).status == 0


@pytest.mark.parametrize("name", ["segments.parquet", "parts/000001.parquet"])
def test_a_changed_byte_is_noticed_even_where_the_file_still_decodes(s3e, scored, name):
    # Noise is stored as it is, so neither zstd nor Parquet's structure sees the change.
    run, noise = scored(drawn_rows(1)), np.random.default_rng(0).bytes(4096)
    (run.path / "scores.parquet").unlink()
    path = run.path / name
    table = files.read_table(path)
    column = "source" if name == "segments.parquet" else "surprisal_total"
    files.write_table(path, table.set_column(table.column_names.index(column), column, [[noise]]))
    assert "finished" in s3e("runs").out
    path.write_bytes(path.read_bytes().replace(noise[2000:2008], bytes(8)))
    assert pq.read_table(path)[column][0].as_py() != noise
    assert "damaged" in s3e("runs").out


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


@pytest.mark.parametrize("content", ["", '{"0": {"verd', "[]"])
def test_a_damaged_annotation_file_gets_one_message_and_blocks_nothing(s3e, scored, content):
    run = scored(drawn_rows(2))
    run.annotations.save("tuning", {"alpha": 2.5})
    (marks := run.path / "annotations" / "marks.json").write_text(content)
    outcome = s3e("export", "run", "--format", "jsonl")
    assert len(outcome.rows) == 2
    assert (outcome.err.count("marks.json is damaged"), "alpha:2.5" in outcome.err) == (1, True)
    assert "annotations damaged" in s3e("runs").out
    assert s3e("pack", "run", "-o", "-").refused("marks.json")
    with pytest.warns(DamageWarning):
        run.annotations.save("marks", {1: Mark("fine")})
    assert run.annotations.marks == {1: Mark("fine")}
    assert [path.read_text() for path in marks.parent.glob("marks.damaged*")] == [content]


@pytest.mark.parametrize("lost", ["segments.parquet", "manifest.json"])
def test_what_can_be_read_of_a_run_is_exported_with_one_message(s3e, scored, write, lost):
    rows = drawn_rows(12)
    run = scored([*rows, rows[0]])
    run.annotations.save("tuning", {"alpha": 2.5})
    whole = s3e("export", "run", "--format", "jsonl").rows
    (run.path / lost).unlink()
    outcome = s3e("export", "run", "--format", "jsonl")
    assert outcome.refused(f"{lost} is missing", "13 rows")
    assert outcome.err.count("\n") == 1
    columns = ["source", "hypothesis", "s3e_chrf", "sss_chrf", "surprisal_total"]
    saved = pd.read_json(io.StringIO(outcome.out), lines=True, precise_float=True)
    pd.testing.assert_frame_equal(saved[columns], pd.DataFrame(whole)[columns])
    assert ("id" in saved) == (lost == "manifest.json")
    assert s3e("export", "run", "-o", old := write("old.csv", "old")).refused("a new name")
    assert old.read_text() == "old"
    assert f"{lost} is missing" in s3e("runs").out
    assert s3e("resume", "run").refused(f"{lost} is missing")


@pytest.mark.slow
@pytest.mark.review
def test_a_run_that_lost_its_original_says_so_and_is_not_packed(s3e, write, home, tiny):
    given = write("in.csv", "source,mt\na dog,the cat")
    s3e("score", given, "--model", tiny("t5"), "--samples", 0, "--device", "cpu", *OWN_DRAWS)
    (kept := home / "runs" / "run" / "original").unlink()
    commands = (["resume"], ["pack", "-o", "-"], ["review", "--own-file", "-o", home / "out.csv"])
    for command, *options in commands:
        assert s3e(command, "run", *options).refused("original is missing")
    assert s3e("export", "run").status == 0
    kept.write_bytes(given.read_bytes())
    assert s3e("resume", "run").status == 0


def test_scoring_again_restores_a_lost_input_of_several_slices(s3e, scored, monkeypatch):
    monkeypatch.setattr("s3e_core.store.schema._SLICE", 2)
    run = scored(drawn_rows(5))
    whole = s3e("export", "run").out
    assert whole.count("source 0") == 5
    damage(run.path / "segments.parquet")
    monkeypatch.setattr("s3e_core.store.schema._SLICE", 3)
    monkeypatch.setattr("s3e_core.pipeline.scorer.compare", None)
    scored(drawn_rows(5))
    assert s3e("export", "run").out == whole


def test_saving_to_a_deleted_run_leaves_no_ghost(s3e, scored):
    run = scored(drawn_rows(1))
    s3e("delete", "run")
    with pytest.raises(StoreError, match="has been deleted"):
        run.annotations.save("tuning", {"alpha": 2.5})
    assert not run.path.exists()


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


def test_chrf_never_holds_its_whole_table(monkeypatch):
    rng = np.random.default_rng(0)
    words = ["".join(letters) for letters in rng.choice(list("abcdefghijklmnop"), (3000, 6))]
    texts = [" ".join(rng.choice(words, 40)) for _ in range(256)]
    monkeypatch.setattr(chrf, "_CELLS", 2**16)
    tracemalloc.start()
    chrf.chrf_matrix(texts)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 16e6, peak


@pytest.mark.parametrize(("before", "after"), [("running", "cancelled"), ("done", "done")])
def test_a_cancelled_job_never_looks_dead_and_a_finished_one_stays_so(monkeypatch, before, after):
    job, seen = Job(Workspace.at(), "run"), []
    job.report(Status(state=before))
    worker = SimpleNamespace(kill=lambda: seen.append(job.status().state), wait=lambda _: None)
    monkeypatch.setattr(Job, "_process", lambda _: worker)
    job.cancel()
    assert [*seen, job.status().state] == [after, after]
