import subprocess
import sys
import unicodedata

import pytest

from s3e_core.text.languages import find_language
from s3e_core.text.words import lemma


@pytest.mark.parametrize(
    ("language", "first", "second"),
    [
        ("German", "schrieb", "geschrieben"),
        ("German", "Ausschuß", "Ausschuss"),
        ("German", "Häuser", unicodedata.normalize("NFD", "Häusern")),
        ("English", "mice", "Mouse"),
        ("Norwegian", "bøker", "bok"),
        ("sr-Latn", "knjigu", "knjiga"),
    ],
)
def test_the_forms_of_a_word_share_a_lemma(language, first, second):
    code = find_language(language)
    assert lemma(first, code) == lemma(second, code)


@pytest.mark.parametrize("pair", ["zahlen zählen", "Reis Reise", "fordern fördern"])
def test_words_that_are_spelt_alike_keep_their_own_lemmas(pair):
    assert len({lemma(word, "de") for word in pair.split()}) == 2


def test_without_a_dictionary_or_a_word_only_case_is_folded():
    assert [lemma("Häuser", code) for code in ("zh-Hant", "")] == ["häuser"] * 2
    assert lemma("", "de") == ""


def test_simplemma_is_loaded_only_when_asked():
    code = "import sys, s3e_core.text.words; sys.exit('simplemma' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
