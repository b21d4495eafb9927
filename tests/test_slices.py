import io
import shutil

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from scipy import stats
from support import drawn_rows

import s3e_core
from s3e_core.analysis.source_map import cluster_names, stored_map
from s3e_core.analysis.standouts import Members, mostly_in, rank_tests, standing_out
from s3e_core.analysis.torn import count_torn, stored_torn
from s3e_core.meanings.corpus import segment_meanings
from s3e_core.store.vectors import source_vectors, unembedded


@pytest.fixture
def example():
    return s3e_core.open_run("example")


@pytest.mark.parametrize(("by", "measure"), [("kind", "effective_meanings"), ("kind", "sss_chrf")])
def test_slices_equal_pandas_and_scipy_on_the_export(s3e, by, measure):
    groups = pd.DataFrame(s3e("export", "example", "--format", "jsonl").rows).groupby(by)[measure]
    named = () if measure == "effective_meanings" else ("--measure", measure)
    found = s3e("slices", "example", "--by", by, "--json", *named).json
    assert [row["value"] for row in found] == list(groups.groups)
    for row, (value, own) in zip(found, groups, strict=True):
        low, high = stats.t.interval(0.95, len(own) - 1, own.mean(), stats.sem(own))
        wanted = {"value": value, "n": len(own), "mean": own.mean(), "low": low, "high": high}
        assert row == pytest.approx(wanted)


def test_every_column_keeps_every_segment_and_bad_ones_are_refused(s3e, example):
    for by in ("length", "names", "chrF++", "fr"):
        assert example.slices(by)["n"].sum() == 120
    assert example.slices("length", where="kind=idiom")["n"].sum() == 20
    assert s3e("slices", "example", "--by", "domain").refused("'domain'", "kind")
    assert s3e("slices", "example", "--measure", "bleu").refused("'bleu'", "effective_meanings")
    assert s3e("slices", "example", "--where", "kind=poem").refused("'poem'")
    assert s3e("select", "example", "--count", 0).refused("--count")


def test_the_systems_of_one_source_do_not_narrow_its_interval(scored):
    rows = [row | {"domain": f"d{n % 2}"} for n, row in enumerate(drawn_rows(6, draws=4))]
    once = scored(rows, "once").slices("domain")
    twice = scored([row | {"System": s} for row in rows for s in "ab"], "twice").slices("domain")
    pd.testing.assert_frame_equal(twice, once.assign(n=6))


def units(values, groups, lengths=None, repeats=1):
    sources = np.arange(len(values))
    lengths = np.random.default_rng(9).permutation(sources) if lengths is None else lengths
    each = Members(groups, sources, sources, lengths, values).only(sources.repeat(repeats))
    return {"column": each._replace(row=np.arange(len(each.row)))}


def test_a_high_slice_is_named_alone_and_length_is_blamed_only_where_it_is_the_cause():
    rng, groups = np.random.default_rng(0), np.arange(600) % 3
    found = standing_out(units(rng.normal(size=600) + 2 * (groups == 1), groups))
    assert found[["value", "n", "by_length"]].to_numpy().tolist() == [[1, 200, False]]
    lengths = rng.integers(5, 40, 600) + 10 * (groups == 1)
    found = standing_out(units(lengths + rng.normal(0, 5, 600), groups, lengths))
    assert found[["value", "by_length"]].to_numpy().tolist() == [[1, True]]


def test_shuffled_columns_seldom_stand_out_even_with_repeated_sources():
    rng, groups = np.random.default_rng(0), np.arange(120) % 12
    values = rng.lognormal(0, 2, 120)
    named = [
        len(standing_out(units(values, rng.permutation(groups), repeats=4))) for _ in range(80)
    ]
    assert np.count_nonzero(named) <= 4


def test_a_small_group_among_tied_values_is_not_overrated():
    values = np.r_[1, 1, 0, 0, 0, np.ones(18), np.zeros(977)]
    _, _, p = rank_tests((np.arange(1000) < 5).astype(int), values.astype(int))
    assert p[1] >= stats.hypergeom.sf(1, 1000, 20, 5)  # a normal curve gives far less


def test_the_torn_segments_are_those_of_the_explorer_and_lie_mostly_in_two_kinds(example):
    torn = stored_torn(example)
    assert torn[20:30].tolist() == [segment_meanings(example, row).torn for row in range(20, 30)]
    column, kinds = mostly_in(example, torn)
    assert (column, set(kinds)) == ("kind", {"ambiguous", "interface"})
    assert mostly_in(example, np.random.default_rng(0).permutation(torn)) is None
    example.save_meanings_alpha(3)
    assert np.isnan(stored_torn(example)).all()


def test_the_choice_is_uncertain_and_less_alike_than_the_most_uncertain(s3e, example):
    table, vectors = example.table(), source_vectors(example)
    chosen = pd.read_csv(io.StringIO(s3e("select", "example", "--count", 15).out), dtype=str)
    rows = example.select(15).index
    assert chosen["id"].tolist() == table["id"][rows].tolist()
    doubts = table["effective_meanings"]
    assert rows[0] == doubts.idxmax()
    assert doubts[rows].min() > doubts.median()

    def closest(rows):
        return np.triu(vectors[rows] @ vectors[rows].T, 1).max()

    assert closest(rows) < closest(doubts.nlargest(15).index)


def test_no_source_is_chosen_twice_and_spelling_stands_in_for_embeddings(scored):
    chosen = scored(drawn_rows(3, draws=4) * 2).select(5)
    assert len(chosen) == chosen["source"].nunique() == 3
    assert "spelling" in chosen.attrs["note"]


def test_a_cluster_is_named_by_the_words_that_are_its_own():
    texts = ["the cat purrs", "the cat sleeps", "the tax rises", "the tax falls"]
    assert cluster_names(texts, np.array([0, 0, 1, 1])) == ["cat", "cat", "tax", "tax"]


def test_a_pack_keeps_the_map_and_the_count(example, tmp_path):
    s3e_core.pack("example", tmp_path / "a.zip")
    copy = s3e_core.open_run(s3e_core.import_run(tmp_path / "a.zip"))
    assert stored_map(copy)["x"].notna().all()
    assert stored_torn(copy).sum() == stored_torn(example).sum() > 0
    assert "kind" not in copy.table()


def test_resuming_gives_an_older_run_its_vectors_and_changes_no_score(scored, tiny, home):
    rows = [*drawn_rows(3, draws=4), {"source": " ", "samples": []}]
    run = scored(rows, similarities=("embedding",), embedder=str(tiny("embedder")))
    vectors, table = source_vectors(run), run.table()
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-3)
    assert np.array_equal(stored_torn(run), count_torn(run.path), equal_nan=True)
    for part in run.path.glob("parts/*"):
        pq.write_table(pq.read_table(part).drop_columns("source_vector"), part)
    shutil.rmtree(home / "cache")
    assert unembedded(s3e_core.open_run("run")).all()
    resumed = s3e_core.resume("run", device="cpu")
    assert not unembedded(resumed).any()
    assert source_vectors(resumed) == pytest.approx(vectors, abs=0.02)
    pd.testing.assert_frame_equal(resumed.table(), table)
