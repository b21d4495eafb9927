"""Review's part of `test_own_functions.py`."""

import pytest
from support import drawn_rows
from test_own_functions import (
    mine,  # noqa: F401
    same,
)

import s3e_core
from s3e_core.errors import InputError
from s3e_core.review.triage.workbench import Review


def test_doubt_rests_on_no_similarity_of_the_users(scored):
    # Its weights know nothing of such a scale.
    run = scored(drawn_rows(3), similarities=same)
    assert "doubt" not in run.table()
    assert Review(run).rank().measure == "s3e_same"


def test_a_function_judges(mine, s3e, scored):  # noqa: F811
    rows = drawn_rows(12)
    scored([row | {"quality": -len(row["hypothesis"])} for row in rows])
    assert "read 11 of 12" in s3e("judge", "run", "size=mine:words", "--lower-is-better").err
    found = {row["measure"]: row for row in s3e("evaluate", "run", "--json").json}
    assert (found["size"]["spearman"], found["size"]["n"]) == (pytest.approx(1), 11)
    assert s3e("judge", "run", "doubt=mine:words").refused("can't name your own judge")
    assert s3e("judge", "run", "size").refused("not a known judge")
    with pytest.raises(InputError, match="must give a number"):
        s3e_core.judge("run", {"other": lambda *_: "good"})
