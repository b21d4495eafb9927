"""Names across draws. Each test says what the tagger marks, so that its slips can be staged."""

import re

import numpy as np
import pyarrow as pa
import pytest

from s3e_core.analysis import entities, naming
from s3e_core.records.draws import Alignment, Entity
from s3e_core.store import files

COUNTRIES = "Austria|Australia|Kirgisistan|Kirgistan|Bonn|Anna|Ana|Hanna|Annah"


def marked(text, pattern, label="LOC"):
    return [Entity(*m.span(), label, m[0].split()) for m in re.finditer(pattern, text)]


@pytest.fixture
def tagged(scored, tiny, monkeypatch):
    """Score (source, translation, draws), with a tagger that marks a pattern on both sides."""

    def score(*segments, pattern=COUNTRIES):
        def tag(_role, _language, keys, _context):
            return [[marked(text, pattern) for text in key] for key in keys]

        monkeypatch.setattr("s3e_core.similarity.entities.default_tagger", lambda _: tiny("ruler"))
        monkeypatch.setattr("s3e_core.similarity.entities._tag", tag)
        rows = [dict(zip(("source", "hypothesis", "samples"), s, strict=True)) for s in segments]
        return scored(rows, similarities=("entities",))

    return score


def summary(run, **options):
    table = entities.least_stable(entities.corpus_entities(run), **options)
    return {row.entity: (row.share, row.rivals, row.instead) for row in table.itertuples()}


def test_the_summary_averages_rivals_over_segments_as_it_does_shares(tagged):
    run = tagged(
        ("Ask Anna.", "Frag Anna.", ["Frag Anna."] * 2 + ["Frag Ana."] * 8),
        ("Call Anna.", "Ruf Anna.", ["Ruf Anna."] * 8 + ["Ruf Annah."] * 2),
        pattern=r"\b(Annah|Anna|Ana)\b",
    )
    assert summary(run) == {"Anna": (0.5, "Ana (40%), Annah (10%)", "")}


@pytest.mark.parametrize("pattern", [r"b>Anna</b", r"<b>Anna", r"Anna</b> \{name\}", r"Anna|name"])
def test_markup_is_no_part_of_a_name(tagged, pattern):
    text = "Frag <b>Anna</b> {name}."
    run = tagged(
        ("Ask <b>Anna</b> {name}.", text, [text, text, "Frag Anna.", "Frag <b>Ana</b>."]),
        pattern=f"{pattern}|b>Ana</b",
    )
    assert summary(run, names_only=False) == {"Anna": (0.75, "Ana (25%)", "")}


def test_a_name_inside_a_tag_is_not_in_the_text(tagged):
    link = 'Nach <a href="Bonn">Hause</a>.'
    run = tagged(("To Bonn.", "Nach Bonn.", ["Nach Bonn.", link]))
    assert summary(run) == {"Bonn": (0.5, "", "")}


@pytest.mark.parametrize("pattern", [r"Wroc\S+", r"Wroc\w*"])
def test_a_name_with_a_missing_character_is_no_rival(tagged, pattern):
    draws = ["In Wrocław", "In Wroc\ufffdaw"]
    run = tagged(*(("In Wrocław", own, draws) for own in draws), pattern=pattern)
    assert summary(run) == {"Wrocław": (0.5, "", "")}
    (said,) = entities.least_stable(entities.corpus_entities(run))["stand_ins"]
    assert said == "a word that the model can't spell (50%)"


def test_another_country_is_no_spelling(tagged):
    run = tagged(
        ("To Australia.", "Nach Australia.", ["Nach Australia.", "Nach Austria."]),
        ("To Kyrgyzstan.", "Nach Kirgisistan.", ["Nach Kirgisistan.", "Nach Kirgistan."]),
    )
    assert summary(run) == {
        "Australia": (0.5, "", "Austria (50%)"),
        "Kirgisistan": (0.5, "Kirgistan (50%)", ""),
    }


def test_a_name_that_stands_beside_it_does_not_stand_in_for_it(tagged):
    both = "Anna und Hanna."
    run = tagged(("Anna and Hanna.", both, [both, "Nur Hanna.", "Ana und Hanna.", both]))
    assert summary(run) == {"Anna": (0.5, "Ana (25%)", ""), "Hanna": (1, "", "")}


def test_names_that_meet_in_one_draw_are_two_names(tagged):
    run = tagged(("Ask Anna.", "Frag Anna.", ["Frag Anna und Hanna.", "Frag Hanna."]))
    assert summary(run) == {"Anna": (0.5, "", "Hanna (50%)")}


def test_words_that_the_source_has_no_name_for_are_left_out(tagged):
    run = tagged(
        ("My cousin came.", "Meine Cousine kam.", ["Meine Cousine kam.", "Mein Vetter kam."]),
        ("It is rough in Bonn.", "Es ist rau in Bonn.", ["Es ist rau in Bonn.", "Es ist grob."]),
        ("Tchaikovsky came.", "Tschaikowski kam.", ["Tschaikowski kam."] * 2),
        pattern="Meine Cousine|rau|Bonn|Tschaikowski",
    )
    assert list(summary(run)) == ["Bonn", "Tschaikowski"]
    assert len(summary(run, names_only=False)) == 4
    said = entities.describe(entities.least_stable(entities.corpus_entities(run)))
    assert "1 of 2. The least stable is ‘Bonn’, in 50% of the draws." in said


def test_a_word_that_surely_translates_an_ordinary_one_is_no_name():
    source, text = "Reach Crete dawn", "Erreiche Kreta Morgengrauen"
    crete, dawn = marked(text, "Kreta|Morgengrauen")
    sure = Alignment.stored([0, 1, 2], np.full(3, 0.8), np.full(3, 0.8))
    assert naming.is_name(text, crete, source, [], sure)
    assert not naming.is_name(text, dawn, source, [], sure)
    unsure = Alignment.stored([0, 0, 2], [0.9, 0.3, 0.8], [0.9, 0.2, 0.8])
    assert naming.is_name(text, crete, source, [], unsure)


@pytest.mark.parametrize("source", ["去柏林", "to berlin", "إلى برلين"])
def test_a_source_with_no_capitals_rules_out_only_amounts(source):
    (berlin,), (day,) = marked("To Berlin", "Berlin"), marked("On Monday", "Monday", "DATE")
    assert naming.is_name("To Berlin", berlin, source, [], None)
    assert not naming.is_name("On Monday", day, source, [], None)


def test_a_summary_stored_with_other_columns_is_made_again(tagged):
    run = tagged(("Ask Anna.", "Frag Anna.", ["Frag Anna.", "Frag Ana."]))
    files.write_table(run.path / "entities.parquet", pa.table({"row": [0], "entity": ["b>Anna"]}))
    assert summary(run) == {"Anna": (0.5, "Ana (50%)", "")}


def test_the_source_is_shown_with_its_markup_and_its_names_in_place(tagged):
    source = "<b>Anna</b> met <i>Anna</i> in Bonn."
    run = tagged((source, "Anna traf Anna in Bonn.", ["Anna"] * 2))
    shown = entities.marked_source(run, 0, {})
    assert shown.text == source
    assert [entity for entity, _ in shown.entities] == marked(source, COUNTRIES)


def test_a_rival_counts_in_every_draw_that_has_it_though_the_tagger_misses_it(tagged):
    draws = ["Nach Siebenbürgen."] + ["Nach Transsilvanien."] * 2 + ["In Transsilvanien."] * 7
    pattern = "Siebenbürgen|(?<=Nach )Transsilvanien"
    run = tagged(("To Transylvania.", draws[0], draws), pattern=pattern)
    assert summary(run) == {"Siebenbürgen": (0.1, "", "Transsilvanien (90%)")}


def test_of_two_lacking_names_a_rival_goes_to_the_one_whose_place_it_has(tagged):
    own, moved = "Von Lodz geht es nach Breslau.", "Wrocaw ist das Ziel."
    draws = [own] + ["Von dort geht es nach Wrocaw."] * 8 + [moved]
    run = tagged(("From Łódź to Wrocław.", own, draws), pattern="Lodz|Breslau|Wrocaw")
    assert summary(run) == {"Breslau": (0.1, "", "Wrocaw (90%)"), "Lodz": (0.1, "", "")}
