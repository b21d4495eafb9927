from support import drawn_rows

from s3e_core.review.triage.workbench import Review


def test_a_queue_is_judged_by_labels_but_never_by_its_own_marks(s3e, scored, write, tmp_path):
    run = scored([row | {"quality": None} for row in drawn_rows(3)])
    Review(run).mark(0, "wrong")
    Review(run).mark(1, "fine")
    command = ["review", "run", "--share", 1, "-o", tmp_path / "q.csv"]
    marked = s3e(*command)
    assert (marked.status, "catches" in marked.err) == (0, False)
    s3e("label", "run", write("scores.txt", ["1", "2", "3"]))
    assert "catches 100%" in s3e(*command).err
