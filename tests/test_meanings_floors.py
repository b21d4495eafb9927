"""Floors for what is tuned, on frozen draws, distances and alignments, so with no model.

The run is the tuning half of benchmarks/meanings.tsv, which is model-written: 20 ambiguous
sentences, then 20 plain ones, each with 128 draws from t5-small, compared by multilingual MiniLM.
The expected words are model-labelled.
"""

import shutil
from pathlib import Path

import pandas as pd
import pytest

import s3e_core
from s3e_core.meanings.corpus import each_meanings

TESTS = Path(__file__).parent
SENTENCES = pd.read_csv(TESTS.parent / "benchmarks" / "meanings.tsv", sep="\t", index_col="source")
# A source word, and two renderings that the draws choose between.
CHOICES = """table Tabelle Tisch; letter Brief Buchstaben; party Partei Party; tip Tipp Spitze;
desk Schreibtisch Tisch; check überprüfen prüfen; changed geändert verändert; scale Ausmaß Größe;
race Rennen Wettlauf; order Bestellung Auftrag; lives lebt wohnt; ten zehn 10;
bathroom Bad Badezimmer; send zusenden schicken; number Zahl Anzahl; students Studenten Schüler;
easy einfach leicht; software Software Programm; baby Baby Kind; building Gebäude Haus;
dismissal Entlassung Kündigung; spring Frühling Frühjahr; bigger größere stärkere;
last letzte vergangene"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    home = tmp_path_factory.mktemp("frozen")
    shutil.unpack_archive(TESTS / "inputs" / "meanings-run.zip", home / "runs" / "frozen")
    return s3e_core.open_run("frozen", home)


@pytest.fixture(scope="module")
def found(run):
    return [own for _, own in each_meanings(run)]


def test_plain_sentences_have_one_meaning_with_most_of_the_draws(found):
    plain = [own for own in found if SENTENCES["kind"][own.source] == "plain"]
    assert len(plain) == 20
    assert [own.source for own in plain if own.splits or own.other > 0.2] == []


def test_ambiguous_sentences_split_over_their_ambiguous_word_and_no_other(found):
    split = {own.source_words: own for own in found if own.splits}
    assert all(words == (SENTENCES["word"][own.source],) for words, own in split.items())
    labels = {word: [meaning.label for meaning in own.meanings] for (word,), own in split.items()}
    assert labels["seal"] == ["Siegel", "Robben"]
    assert labels["sentence"] == ["Satz", "Urteil"]
    assert labels["volume"] == ["Volumen", "Lautstärke"]
    assert labels["fan"] == ["Ventilator / Lüfter", "Fan"]


def test_forks_find_the_choices_of_word_and_name_their_source_word(found):
    forks = [(fork.source_word, set(fork.label.split())) for own in found for fork in own.forks]
    missed = [
        word
        for word, *both in map(str.split, CHOICES.split(";"))
        if not any(named == word and options.issuperset(both) for named, options in forks)
    ]
    assert len(missed) <= 1, missed
    assert len(forks) <= 85  # more would bury them
    assert not {"the", "The"} & {named for named, _ in forks}


def test_the_glossary_lists_choices_of_word_but_not_of_form(run):
    listed = set(run.glossary()["source_word"])
    assert listed >= {"seal", "sentence", "table", "lives"}
    assert not listed & {"dying", "wrote", "waited", "opens", "committee", "thick", "snow"}
