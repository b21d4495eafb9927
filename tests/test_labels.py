"""Attaching scores to a finished run."""

import json

import pytest
from support import drawn_rows

import s3e_core
from s3e_core.analysis.labelling import suggested_name
from s3e_core.analysis.targets import all_targets
from s3e_core.formats.file import File


def exported(s3e, column):
    return [row[column] for row in s3e("export", "run", "--format", "jsonl").rows]


def correlations(s3e, *options):
    return [row["spearman"] for row in s3e("evaluate", "run", "--json", *options).json]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "0.5\n\n-1\n"),
        (
            "a.txt",
            "h.de\tSegment 0\tscore: 0.5\nh.de\tSegment 1\tscore: nan\nh.de\tSegment "
            "2\tscore: -1\nh.de\tscore: 0\n",
        ),
        ("a.json", json.dumps({"h.de": [{"COMET": 0.5}, {"COMET": None}, {"COMET": -1}]})),
        ("a.csv", "id;score\n3;-1\n1;0,5\n"),
        ("a.csv", "id,quality,COMET\n1,7,0.5\n2,8,\n3,9,-1\n"),
    ],
)
def test_labels_attach_to_a_finished_run(s3e, scored, write, name, content):
    scored(drawn_rows(3))
    assert s3e("label", "run", write(name, content), "--name", "comet").status == 0
    assert [row["comet"] for row in s3e("export", "run", "--format", "jsonl").rows] == [
        0.5,
        None,
        -1,
    ]


def test_labels_that_do_not_fit_are_refused(s3e, scored, write):
    scored(drawn_rows(2))
    assert s3e("label", "run", write("a.txt", "1\n")).refused("1 line", "2 segments")
    assert s3e("label", "run", write("a.csv", "src,score\na,1\nb,2\n")).refused("segment 1")
    assert s3e("label", "run", write("a.csv", "index,score\n0,1\n1,2\n2,3\n")).refused("id '0'")


@pytest.mark.slow
def test_a_direction_is_stored_once_with_its_column(s3e, scored, write):
    rows = drawn_rows(12)
    run, hter = scored(rows), [-row["quality"] for row in rows]
    right = correlations(s3e)
    file = write("hter.txt", list(map(str, hter)))
    for name, *options in (["hter", "--lower-is-better"],) * 2 + (["hter"], ["copy"]):
        assert "lower is better" in s3e("label", "run", file, "--name", name, *options).err
        assert correlations(s3e, "--against", name) == right
    assert correlations(s3e, "--against", "hter", "--lower-is-better") == right
    assert exported(s3e, "hter") == hter

    other = write("comet.txt", [str(row["quality"]) for row in rows])
    assert "higher is better" in s3e("label", "run", other, "--name", "hter").err
    assert correlations(s3e, "--against", "hter") == right
    assert s3e_core.evaluate(run, against="hter_earlier").target.sign == -1


@pytest.mark.slow
@pytest.mark.parametrize("column", ["quality", "hter"])
def test_an_input_column_is_exported_as_given_and_keeps_its_direction(s3e, scored, write, column):
    rows = drawn_rows(12)
    scored(rows, "plain")
    right = [row["spearman"] for row in s3e("evaluate", "plain", "--json").json]
    hter = [-row.pop("quality") for row in rows]
    file = write("a.jsonl", [row | {column: h} for row, h in zip(rows, hter, strict=True)])
    options = ["--column", f"quality={column}", "--lower-is-better", "--similarity", "chrf"]
    assert s3e("score", file, "--name", "run", "--pair", "en-de", *options).status == 0
    assert exported(s3e, "quality") == hter
    assert correlations(s3e) == correlations(s3e, "--lower-is-better") == right

    s3e("label", "run", write("b.txt", [str(-value) for value in hter]))
    assert exported(s3e, "quality_input") == hter
    assert correlations(s3e) == correlations(s3e, "--against", "quality_input") == right


def test_a_wrong_direction_is_suspected_and_can_be_mended(s3e, scored):
    run = scored([row | {"quality": -row["quality"]} for row in drawn_rows(30)])
    assert "Check whether lower is better" in s3e_core.evaluate(run).verdict
    assert s3e("direction", "run", "quality", "lower").status == 0
    assert s3e_core.evaluate(run).verdict.startswith("Use ")
    assert s3e("direction", "run", "comet", "lower").refused("comet", "quality")


def test_scores_never_overwrite_a_column(s3e, scored, write):
    run = scored([row | {"quality": None} for row in drawn_rows(6)])
    for start in (0, 10, 20):
        s3e("label", "run", write("a.txt", [str(start + n) for n in range(6)]), "--name", "comet")
    firsts = {name: exported(s3e, name)[0] for name in run.table() if "comet" in name}
    assert firsts == {"comet_earlier": 0, "comet_earlier_2": 10, "comet": 20}
    assert s3e_core.evaluate(run).target.column == "comet"


def test_scores_never_hide_a_column_of_the_input(s3e, scored, write):
    scored([row | {"da": n} for n, row in enumerate(drawn_rows(6))])
    said = s3e("label", "run", write("a.txt", list("987651")), "--name", "da").err
    assert "kept as 'da_input'" in said
    assert (exported(s3e, "da")[0], exported(s3e, "da_input")[0]) == (9, 0)
    assert "Against da_input" in s3e("evaluate", "run", "--against", "da_input").err


def test_columns_that_only_number_the_rows_are_not_offered(scored):
    run = scored([row | {"doc_id": n, "hter": n / 9} for n, row in enumerate(drawn_rows(3))])
    assert all_targets(run) == ["quality", "hter"]


def test_comet_scores_several_systems_at_once(s3e, scored, write):
    scored([row | {"system": system} for row in drawn_rows(2) for system in "ab"])
    lines = [f"out/{s}.de\tSegment {n}\tscore: {n}.{k}" for n in (0, 1) for k, s in enumerate("ba")]
    assert s3e("label", "run", write("a.txt", lines), "--name", "comet").status == 0
    assert exported(s3e, "comet") == [0.1, 0, 1.1, 1]
    others = write("b.txt", [line.replace("b.de", "c.de") for line in lines])
    assert s3e("label", "run", others).refused("several systems", "out/c.de")


def test_ids_that_do_not_match_leave_a_way_on(s3e, scored, write):
    sources = [row["source"] for row in drawn_rows(3)]
    scored(drawn_rows(3))
    file = write("a.csv", "id,score\nx,1\ny,2\nz,3\n")
    assert s3e("label", "run", file, "--name", "a").refused("id 'x'", "--match")
    s3e("label", "run", file, "--name", "a", "--match", "order")
    assert exported(s3e, "a") == [1, 2, 3]

    file = write("b.csv", f"id,src,score\nx,{sources[2]},1\ny,{sources[0]} ,2\nz,another,3\n")
    assert s3e("label", "run", file, "--name", "b", "--match", "order").refused("by source")
    assert "1 row matches" in s3e("label", "run", file, "--name", "b", "--match", "source").err
    assert exported(s3e, "b") == [2, None, 1]


def test_a_repeated_source_is_matched_by_its_translation(s3e, scored, write):
    scored(
        [row | {"source": "s", "hypothesis": t} for row, t in zip(drawn_rows(2), "ab", strict=True)]
    )
    label = ["label", "run", "--name", "da", "--match", "source"]
    assert s3e(*label, write("a.csv", "src,score\ns,1\ns,2\n")).refused("repeated")
    s3e(*label, write("a.csv", "src,mt,score\ns,b,1\ns,a,2\n"))
    assert exported(s3e, "da") == [2, 1]


@pytest.mark.review
def test_attached_scores_are_named_after_their_file(scored):
    run = scored(drawn_rows(2))
    names = {"HTER (v2).csv": "HTER_v2", "quality.txt": "quality_2", "doubt.tsv": "scores"}
    assert {file: suggested_name(run, File(file, b"1")) for file in names} == names
