"""What a notebook passes in, and gets back."""

import numpy as np
import pandas as pd
import pytest
from support import drawn_rows

import s3e_core
from s3e_core.errors import InputError

QUICK = {"pair": "en-de", "similarities": "chrf", "device": "cpu"}


def test_a_dataframe_scores_as_its_file_does(scored):
    rows = [row | {"id": f"s{n}", "note": None} for n, row in enumerate(drawn_rows(4))]
    from_frame = s3e_core.score(pd.DataFrame(rows).set_index("id"), name="frame", **QUICK)
    pd.testing.assert_frame_equal(from_frame.table(), scored(rows).table())


def test_a_list_of_strings_keeps_every_source_whole():
    sources = ["Two\nlines", "source", "", "NaN", 'A "tab"\there']
    corpus = s3e_core.read_test_set(sources)
    assert [segment.source for segment in corpus.segments] == sources
    with pytest.raises(InputError, match="Item 2 of the list"):
        s3e_core.read_test_set(["One", None])
    with pytest.raises(InputError, match="several columns named 'source'"):
        s3e_core.read_test_set(pd.DataFrame([["a", "b"]], columns=["source", "source"]))


def test_paths_names_and_numpy_numbers_are_taken(tmp_path):
    folder, frame = tmp_path / "elsewhere" / "runs" / "mine", pd.DataFrame(drawn_rows(30))
    run = s3e_core.score(frame, name=folder, seed=np.int64(3), **QUICK)
    assert run.path == folder
    assert s3e_core.open_run(folder).settings.seed == 3
    assert s3e_core.resume(folder, similarities="chrf").path == folder
    by_name = s3e_core.evaluate("mine", workspace=tmp_path / "elsewhere")
    pd.testing.assert_frame_equal(by_name.table, s3e_core.evaluate(run).table)
    with pytest.raises(InputError, match="WORKSPACE/runs/NAME"):
        s3e_core.score(frame, name=tmp_path / "mine", **QUICK)
    with pytest.raises(InputError, match="smaples"):
        s3e_core.score(frame, name="other", smaples=3, **QUICK)


def test_a_similarity_just_above_one_is_rounding():
    rounded = np.array([[1.0000001, 0.5], [0.5, 1]], np.float32)
    assert s3e_core.s3e(rounded, [2, 2]) == s3e_core.s3e([[1, 0.5], [0.5, 1]], [2, 2])
    with pytest.raises(ValueError, match="within"):
        s3e_core.s3e([[1.01, 0.5], [0.5, 1]], [2, 2])


@pytest.mark.review
def test_a_run_gives_its_meanings_draws_and_queue_as_tables(scored):
    counts = {"Die Anlage stirbt.": 6, "Ein ganz anderer Satz!": 3, "Die Anlage stirbt!": 1}
    samples = [{"text": text, "count": count} for text, count in counts.items()]
    row = {"source": "The plant is dying.", "hypothesis": "Die Anlage stirbt.", "samples": samples}
    run = scored([row | {"id": "7"}, row | {"id": "8", "source": "Another plant is dying."}])
    draws = run.draws(np.int64(7))
    assert dict(zip(draws["text"], draws["count"], strict=True)) == counts
    assert draws["meaning"].tolist() == [1, 2, 1]
    assert run.meanings().query("id == '7'")["share"].tolist() == [0.7, 0.3]
    assert len(run.queue(words=4)) == 1
    with pytest.raises(InputError, match="have the id '9'"):
        run.draws("9")


@pytest.mark.review
def test_the_export_lists_certain_failures_and_no_doubtful_ones(s3e, scored):
    pairs = {
        "Open {name} now.": "Jetzt öffnen.",
        "It has 3 doors.": "Es hat drei Türen.",
        "": "",
    }
    scored([{"source": s, "hypothesis": h, "samples": [h]} for s, h in pairs.items()])
    rows = s3e("export", "run", "--format", "jsonl").rows
    assert [len(row["checks"]) for row in rows] == [1, 0, 0]
    assert "placeholder" in rows[0]["checks"][0]
    assert "approved" not in rows[0]


@pytest.mark.review
def test_a_program_can_review_audit_and_approve(scored, s3e, tmp_path):
    run = scored(drawn_rows(60, draws=2))
    run.switch_checks(off="numbers_differ")
    first = run.queue(share=0.1)["id"].iloc[0]
    run.mark(first, "wrong")
    sample = run.audit(np.int64(40), seed=np.int64(1))
    assert first not in set(sample["id"])
    sample.assign(verdict="fine").to_csv(tmp_path / "audit.csv", index=False)
    assert run.read_marks(tmp_path / "audit.csv").saved == 40
    assert run.error_rate() == s3e("audit", "run", "--json").json
    approved = run.approve(0.2)["approved"]
    assert len(approved) == 19
    assert sorted(run.table().query("approved")["id"]) == sorted(approved)
    assert "19" in run.report()
