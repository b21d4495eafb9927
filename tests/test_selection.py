import numpy as np
import pandas as pd
import pytest
from support import drawn_rows

import s3e_core
from s3e_core.analysis.facets import grouped, groups_of
from s3e_core.analysis.selection import Selection, _unpacked, packed, rows_of, slice_name
from s3e_core.errors import InputError


@pytest.fixture
def example():
    return s3e_core.open_run("example")


def test_effective_meanings_is_exp_s3e_at_the_alpha_of_meanings(example):
    for alpha in (1, 3):
        example.save_meanings_alpha(alpha)
        expected = np.exp(example.table(alpha)["s3e_embedding"])
        assert np.allclose(example.table()["effective_meanings"], expected)


class Sources:
    """As much of a run as a lasso needs."""

    def __init__(self, numbers):
        self.texts, self.derived = pd.DataFrame({"source": list(map(str, numbers))}), {}

    def __len__(self):
        return len(self.texts)


def test_a_lasso_of_half_of_20000_segments_fits_a_url_and_holds_only_for_its_sources():
    rows = np.random.default_rng(0).choice(20_000, 10_000, replace=False)
    text = packed(run := Sources(range(20_000)), rows)
    assert len(text) < 3400
    assert np.flatnonzero(_unpacked(run, text)).tolist() == sorted(rows)
    others = (packed(Sources(each), [1]) for each in (range(120), range(1, 20_001)))
    for bad in (text[:-3], "é", *others):
        with pytest.raises(InputError, match="cut short, or is that of another run"):
            _unpacked(run, bad)


def test_a_selection_meets_every_condition_with_the_most_uncertain_first(example):
    table = example.table()
    selection = Selection(
        lasso=packed(example, range(30, 110)), slices=("kind=idiom", "kind=interface"), search="THE"
    )
    texts = table[["source", "hypothesis", "reference"]].agg(" ".join, axis=1).str.lower()
    wanted = table[table["kind"].isin(["idiom", "interface"]) & texts.str.contains("the")]
    wanted = wanted.drop(index=[r for r in wanted.index if not 30 <= r < 110])
    wanted = wanted.sort_values("effective_meanings", ascending=False).index.tolist()
    flagged = table.index[table["flags"] != ""]  # their notes are searched too
    assert [r for r in rows_of(example, selection) if r not in flagged] == [
        r for r in wanted if r not in flagged
    ]
    assert len(wanted) > 5
    assert rows_of(example, Selection(slices=("kind=easy",), order="file")).tolist() == [*range(20)]


def test_numbers_are_binned_and_no_row_is_left_out():
    groups = grouped(pd.Series([*map(str, range(1, 21)), "", None], dtype=object))
    assert list(groups) == ["1 to 4", "5 to 8", "9 to 12", "13 to 16", "17 to 20", "(blank)"]
    assert np.concatenate(list(groups.values())).tolist() == list(range(22))
    assert list(grouped(pd.Series(["10", "9", "9"]))) == ["9", "10"]


def test_odd_columns_can_be_sliced(scored):
    rows = [
        r | {"a=b": f"x={n % 2}", "doc": n, "length": "own"} for n, r in enumerate(drawn_rows(12))
    ]
    run = scored(rows)
    assert sorted(rows_of(run, Selection(slices=(slice_name("a=b", "x=1"),)))) == [*range(1, 12, 2)]
    assert len(groups_of(run, "document")) == 12
    assert list(groups_of(run, "length_input")) == ["own"]
