import csv
from collections import Counter

import pytest
from support import from_hub

import s3e_core

HOSTILE = "=1+1 <b>**x**</b> $a$ \x1b[2J\nzwei"
ROWS = [
    {"id": "a", "source": "The plant.", "samples": ["Die Pflanze."] * 3 + ["Das Werk."]},
    {"id": HOSTILE, "source": HOSTILE, "samples": [HOSTILE, HOSTILE, ""]},
    {"id": "c", "source": "None.", "samples": []},
]


def test_the_command_prints_json_for_a_run_with_chrf_alone(s3e, scored):
    scored(ROWS)
    outcome = s3e("meanings", "run", "--json")
    plant, hostile, empty = outcome.json
    assert plant == {
        "id": "a",
        "source": "The plant.",
        "source_words": [],
        "meanings": [
            {"share": 0.75, "text": "Die Pflanze.", "words": ["Pflanze"], "label": "Pflanze"},
            {"share": 0.25, "text": "Das Werk.", "words": ["Werk"], "label": "Werk"},
        ],
        "forks": [],
    }
    assert hostile["id"] == hostile["source"] == hostile["meanings"][0]["text"] == HOSTILE
    assert empty["meanings"] == []
    assert "may be wordings" in outcome.err
    assert "--similarity embedding" in outcome.err
    assert s3e("meanings", "run", "--glossary", "--json").json == []
    assert s3e("meanings", "run", "--alpha", "nan").refused("α")
    assert s3e("meanings", "run", "--similarity", "embedding").refused("It has: chrf")


def test_text_stays_text_on_the_terminal_and_in_a_spreadsheet(s3e, scored, tmp_path):
    scored(ROWS)
    printed = s3e("meanings", "run").out
    assert "   75%  Pflanze  Die Pflanze.\n" in printed
    assert r"=1+1 <b>**x**</b> $a$ \x1b[2J\nzwei" in printed
    assert "\x1b" not in printed
    assert s3e("meanings", "run", "-o", tmp_path / "m.csv").status == 0
    with (tmp_path / "m.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["source"] for row in csv.DictReader(file)][2] == f"'{HOSTILE}"


def test_the_language_of_the_run_says_which_words_are_forms_of_one(s3e, scored):
    drawn = ["Wir zahlen morgen alles."] * 3 + ["Wir zählen morgen alles."] * 2
    rows = [{"source": "We pay.", "samples": [*drawn, "Wir zahlten morgen alles."]}]
    scored(rows)
    (found,) = s3e("meanings", "run", "--alpha", "1.5", "--json").json
    assert [(m["label"], m["share"] * 6) for m in found["meanings"]] == [
        ("zahlen", 4),
        ("zählen", 2),
    ]


@pytest.mark.hub
@pytest.mark.slow
def test_a_real_embedder_names_source_words_and_drafts_a_glossary(s3e, scored):
    embedder = from_hub("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2").id
    drawn = {
        "The spring is weak.": {"Der Frühling ist schwach.": 3, "Die Quelle ist schwach.": 1},
        "A <b>spring</b>!": {"Ein Frühling!": 1, "Eine Quelle!": 1},
        "We buy a car.": {"Wir kaufen ein Auto.": 6, "Wir kaufen einen Wagen.": 4},
        "春天来了": {"Der Frühling kommt.": 1, "Die Feder kommt.": 1},
    }
    rows = [{"source": s, "samples": list(Counter(d).elements())} for s, d in drawn.items()]
    scored(rows, similarities=("embedding",), embedder=embedder)
    found = s3e("meanings", "run", "--json").json
    assert [row["source_words"] for row in found] == [["spring"], ["spring"], [], ["春天"]]
    assert found[2]["forks"][0]["source_word"] == "car"
    spring, *_, car = s3e("meanings", "run", "--glossary", "--json").json
    assert (spring["renderings"], spring["ids"]) == ("Frühling 62%, Quelle 38%", ["1", "2"])
    assert (car["renderings"], car["splits"], car["forks"]) == ("Auto 60%, Wagen 40%", 0, 1)
    assert "car     Auto 60%, Wagen 40%  (in 3)" in s3e("meanings", "run", "--glossary").out
    assert len(s3e_core.open_run("run").meanings()) == 7
    assert s3e_core.open_run("run").glossary(alpha=8)["splits"].tolist() == [2, 1]  # car splits too
