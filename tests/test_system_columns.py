"""Several systems in one table, or in a file each."""

import pytest
from support import drawn_rows

import s3e_core

WIDE = [
    "id,source,DeepL,google,google_score,domain",
    "a,The house is red.,Das Haus ist rot.,Das Heim ist rot.,0.5,news",
    "b,Thanks.,Danke.,,1,news",
]


def test_a_wide_table_gives_a_row_for_each_source_and_system(s3e, write):
    rows = s3e("inspect", write("a.csv", WIDE), "--system", "deepl", "--system", "google").rows
    assert [(r["id"], r["system"], r["hypothesis"], r.get("quality")) for r in rows] == [
        ("a/DeepL", "DeepL", "Das Haus ist rot.", None),
        ("a/google", "google", "Das Heim ist rot.", 0.5),
        ("b/DeepL", "DeepL", "Danke.", None),
        ("b/google", "google", "", 1),
    ]
    assert rows[0].keys() == {"id", "source", "hypothesis", "system", "domain", "file"}


@pytest.mark.parametrize("named", ["{}_hter", "hter-{}", "HTER ({})", "{}.HTER"])
def test_each_system_has_its_own_cell_of_a_column_that_names_it(write, named):
    systems = ["DeepL", "DeepL pro", "Cheap"]
    header = ["source", *systems, *map(named.format, systems), "Cheap_cost", "DeepL_vs_Cheap"]
    file = write("a.csv", [",".join(header), "s,x,y,z,1,2,3,4,5"])
    rows = [s.extras for s in s3e_core.read_test_set(file, systems=systems).segments]
    assert rows == [
        {"system": "DeepL", "hter": "1", "DeepL_vs_Cheap": "5"},
        {"system": "DeepL pro", "hter": "2", "DeepL_vs_Cheap": "5"},
        {"system": "Cheap", "hter": "3", "DeepL_vs_Cheap": "5", "Cheap_cost": "4"},
    ]


def test_a_systems_column_never_replaces_a_shared_one(write):
    file = write("a.csv", "source,a,b,time,a_time,b_time,bad\ns,x,y,1,2,3,4")
    _, second = s3e_core.read_test_set(file, systems=["a", "b"]).segments
    assert second.extras == {"system": "b", "time": "1", "bad": "4", "time_of_system": "3"}


def test_choosing_one_systems_column_as_the_scores_gives_each_its_own(write):
    file = write("a.csv", "source,a,b,a_hter,b_hter\ns,x,y,0.1,0.7")
    corpus = s3e_core.read_test_set(file, systems=["a", "b"], columns={"quality": "a_hter"})
    assert [(s.quality, s.extras) for s in corpus.segments] == [
        (0.1, {"system": "a"}),
        (0.7, {"system": "b"}),
    ]


@pytest.mark.review
def test_systems_are_ranked_by_their_own_columns(scored, write):
    rows = [
        {"source": row["source"], "samples": row["samples"], "DeepL": "Ja", "Cheap": "Jo"}
        | {"DeepL_hter": at / 100, "Cheap_hter": 0.5 + at / 50}
        for at, row in enumerate(drawn_rows(6))
    ]
    run = scored(rows, systems=["DeepL", "Cheap"])
    run.set_direction("hter", lower_is_better=True)
    assert "DeepL is clearly ahead of Cheap" in run.systems("hter").verdict
    later = write("later.csv", ["Cheap_ter,DeepL_ter", *(f"9{at},{at}" for at in range(6))])
    for name, column in (("first", None), ("second", "DeepL_ter")):
        run.label(later, name, column=column)
        assert run.table()[name].tolist()[:4] == [0, 90, 1, 91]


def test_a_limit_keeps_every_system_of_a_source(write):
    corpus = s3e_core.read_test_set(write("a.csv", WIDE), systems=["DeepL", "google"], limit=1)
    assert [segment.id for segment in corpus.segments] == ["a/DeepL", "a/google"]


def test_every_unused_text_column_is_listed_however_bad_its_engine(s3e, write):
    header = "id,source,DeepL,ours,lazy,sparse,n,empty,missing"
    rows = ["a,The house is red.,Das Haus ist rot.,x,The house is red.,,1e3,,N/A"] * 300
    file = write("a.csv", [header, *rows, "b,Yes,Ja,x,Yes,Ja,2,,"])
    listed = "not judged: DeepL, ours, lazy, sparse."
    outcome = s3e("inspect", file)
    assert "hypothesis" not in outcome.rows[0]
    assert all(words in outcome.err for words in (listed, "No column is read", "--system NAME"))
    assert listed in s3e_core.read_test_set(file).notes[0]
    assert (
        "not judged: lazy, sparse." in s3e("inspect", file, "--system=DeepL", "--system=ours").err
    )
    for option in (["--column", "hypothesis="], ["--own-output"]):
        assert s3e("inspect", file, *option).err == ""


def test_scoring_a_file_from_python_says_what_it_leaves_unjudged(scored):
    rows, steps = [{"source": "Yes", "samples": ["Ja", "Jo"], "ours": "Nein"}], []
    scored(rows, progress=steps.append)
    assert "not judged: ours." in steps[0].note
    with pytest.warns(UserWarning, match="not judged: ours"):
        scored(rows, name="other")


def test_columns_of_several_languages_are_not_offered_as_systems(s3e, write):
    path = write("a.csv", "source,de,fr\nGood morning,Guten Morgen,Bonjour")
    assert s3e("inspect", path).refused("several languages (de, fr)", "--pair")
    assert s3e("inspect", path, "--pair", "en-fr").rows[0]["hypothesis"] == "Bonjour"


def test_a_reference_in_one_language_settles_that_the_others_are_not_judged(write):
    path = write("a.csv", "en,de,fr,ro\nGood morning,Guten Morgen,Bonjour,Bună dimineața")
    (row,) = s3e_core.read_test_set(path, columns={"source": "en", "reference": "de"}).segments
    assert (row.hypothesis, row.reference) == (None, "Guten Morgen")


@pytest.mark.parametrize(("name", "cell", "judged"), [("de", "Tschüss", True), ("ms", "40", False)])
def test_a_column_named_like_a_language_is_judged_only_if_it_holds_words(write, name, cell, judged):
    (row,) = s3e_core.read_test_set(write("a.csv", f"source,{name}\nBye,{cell}")).segments
    assert row.hypothesis == (cell if judged else None)


def test_a_score_that_names_no_system_is_given_to_none(write):
    corpus = s3e_core.read_test_set(write("a.csv", "src,a,b,score\ns,x,y,3"), systems=["a", "b"])
    assert [(s.quality, s.extras["quality_input"]) for s in corpus.segments] == [(None, 3)] * 2
    assert "doesn't say which system" in corpus.notes[0]


@pytest.mark.parametrize(
    "names", [("news.A.de", "news.B.de"), ("A.txt", "B.txt"), ("A/out.de", "B/out.de")]
)
def test_several_files_are_several_systems(s3e, write, tmp_path, names):
    options = ["--reference", write("ref", "r1\nr2\n")]
    for number, name in enumerate(names):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        options += ["--hypothesis", write(name, f"x{number}\ny{number}\n")]
        options += ["--quality", write(f"q{number}", f"1{number}\n2{number}\n")]
    rows = s3e("inspect", write("src.txt", "s1\ns2\n"), *options).rows
    assert [
        (r["id"], r["system"], r["hypothesis"], r["reference"], r["quality"]) for r in rows
    ] == [
        ("1/A", "A", "x0", "r1", 10),
        ("1/B", "B", "x1", "r1", 11),
        ("2/A", "A", "y0", "r2", 20),
        ("2/B", "B", "y1", "r2", 21),
    ]


def test_systems_that_cannot_be_meant_are_refused(s3e, write):
    table, text, other = write("a.csv", WIDE), write("a.txt", "1\n2\n"), write("b.txt", "1\n2\n")
    both = ["--hypothesis", text, "--hypothesis", other]
    assert s3e("inspect", table, "--system", "bing").refused("no column 'bing'", "DeepL")
    assert s3e("inspect", text, "--system", "a").refused("a.txt has no columns")
    assert s3e("inspect", table, "--system", "google", *both).refused("not both")
    assert s3e("inspect", text, *both, "--quality", text).refused("2 systems, but 1 file")
    assert s3e("inspect", text, *both[:2], *both[:2]).refused("the same name")


def test_a_wide_table_is_scored_with_one_set_of_draws_a_source(scored):
    rows = [
        {"source": row["source"], "samples": row["samples"], "a": row["hypothesis"], "b": "Nein"}
        for row in drawn_rows(3)
    ]
    table = scored(rows, systems=["a", "b"]).table()
    assert table["id"].is_unique
    assert list(table["system"]) == ["a", "b"] * 3
    assert list(table["s3e_chrf"][::2]) == list(table["s3e_chrf"][1::2])


def test_each_file_has_its_own_encoding(s3e, write):
    source, translation = write("a.fr", "Été\n".encode("cp1252")), write("b.de", "Größe\n")
    command = ["inspect", source, "--hypothesis", translation, "--encoding"]
    (row,) = s3e(*command, f"{source}=windows-1252").rows
    assert (row["source"], row["hypothesis"]) == ("Été", "Größe")
    assert s3e(*command, "windows-1252").refused("b.de is UTF-8", "FILE=windows-1252")
    assert s3e(*command[:-1]).refused("a.fr is not valid", "FILE=windows-1252")
    assert s3e(*command, "c.fr=windows-1252").refused("c.fr", "not among the files")


def test_a_header_alone_is_said_to_have_no_segments(s3e, write):
    assert s3e("inspect", write("a.csv", "source,a,b"), "--system", "a").refused("no segments")
