"""Where the draws part, and a translation's probabilities by word."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_meanings import PLANT, meanings, staged

from s3e_core.analysis.draws import word_probabilities
from s3e_core.dashboard.figures.branches import Branches
from s3e_core.meanings.branches import NOTHING, RARE, in_columns
from s3e_core.meanings.texts import Text, distinct
from s3e_core.records.draws import Decoded


def columns(*drawn):
    table = in_columns([Text(text, count=count) for text, count in drawn])
    return {text.text: "|".join(words) for text, words in table.items()}


def test_a_shared_word_stands_once_and_rivals_stand_together():
    assert list(
        columns(
            ("Sie suchen eine Anlage.", 50),
            ("Sie suchen nach einer Anlage", 30),
            ("Sie suchen ein Werk!", 19),
            ("Sie suchen eine Gurke.", 1),
        ).values()
    ) == [
        "Sie|suchen|eine||Anlage",
        "Sie|suchen|nach|einer|Anlage",
        "Sie|suchen|ein||Werk",
        "Sie|suchen|eine|…",
    ]


@given(st.dictionaries(st.text("abcd植 ", max_size=12), st.integers(1, 30), min_size=1))
def test_a_draw_keeps_its_words_in_order_and_gains_none(drawn):
    for text, row in columns(*drawn.items()).items():
        own = iter(text.replace("植", " 植 ").split())
        assert all(word in own for word in row.split("|") if word not in (RARE, NOTHING))


def test_a_branch_is_as_wide_as_its_share_and_keeps_its_text_as_text():
    drawn = [(text.replace("Werk", "a<b>&c"), *rest) for text, *rest in PLANT]
    texts = distinct(staged(*drawn), "de")
    svg = ElementTree.fromstring(Branches(texts, meanings(*drawn)).svg(None))
    words = {g.find("text").text: g for g in svg.iter("g") if g.find("text") is not None}
    anlage, pflanze = (float(words[w].find("rect").get("height")) for w in ("Anlage", "Pflanze"))
    counts = [sum(t.count for t in texts if w in t.words) for w in ("Anlage", "Pflanze")]
    assert anlage / pflanze == pytest.approx(counts[0] / counts[1], 0.01)
    assert words["a<b>&c"].get("data-places") == str(len(drawn) - 1)


def test_a_word_has_the_probability_of_its_tokens_together():
    spans = ((0, 3), (4, 5), (4, 7), (7, 10), (10, 11), (12, 14), (14, 14))
    chances = [0.9, 0.5, 0.5, 0.8, 0.7, 0.6, 0.1]
    scored = Decoded(text="Die Anlage. 植物", spans=spans, surprisals=tuple(-np.log(chances)))
    found = {scored.text[slice(*span)]: p for span, p in word_probabilities(scored)}
    assert found == pytest.approx({"Die": 0.9, "Anlage": 0.2, ".": 0.7, "植物": 0.6})
    assert math.prod(found.values()) * 0.1 == pytest.approx(math.prod(chances))
