import pytest

from s3e_core.review.findings.numbers.compare import changed, unmatched
from s3e_core.text.languages import parse_pair
from s3e_core.text.unit import Unit


def verdict(pair, source, translation):
    unit = Unit(source, translation, parse_pair(pair))
    return "failure" if changed(unit) else "caution" if unmatched(unit) else "pass"


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-ru", "Up to 25 MB", "До 25 ГБ"),
        ("en-ja", "Wait 30 seconds.", "30分お待ちください。"),
        ("en-zh", "It costs $50.", "售价50欧元。"),
        ("en-de", "It costs €50.", "Es kostet 50 Dollar."),
        ("en-de", "It costs USD 50.", "Es kostet 50 EUR."),
        ("en-de", "In 3 days", "In 3 Monaten"),
        ("en-de", "At 20 °C", "Bei 20 °F"),
        ("en-fr", "It cost $3 million.", "Il a coûté 3 millions d'euros."),
        ("en-de", "About 5 million people", "Etwa 5 Menschen"),
        ("en-ru", "About 5 million people", "Около 5 человек"),
        ("zh-en", "约3万人", "About 3 people"),
        ("en-de", "It cost £5m.", "Es kostete 5 £."),
        ("en-de", "It is 5 euros.", "Es sind 5 Millionen Euro."),
        ("en-zh", "In 2019", "2018年"),
        ("en-zh", "It ended in 2019.", "2018年结束。"),
        ("en-de", "Go to step 2.", "Mit Schritt 5 fortfahren"),
    ],
)
def test_another_unit_or_currency_or_a_lost_scale_fails(pair, source, translation):
    assert verdict(pair, source, translation) == "failure"


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-de", "It costs £35.", "Es kostet 35 Pfund."),
        ("en-de", "It was $5, and is now $9.", "Es kostete 5 $, jetzt sind es 9."),
        ("en-de", "It costs $35.", "Es kostet 35 kanadische Dollar."),
        ("en-zh", "It costs ¥35.", "售价35人民币。"),
        ("en-de", "It weighs 5 tons.", "Es wiegt 5 Tonnen."),
        ("en-de", "It has 200 calories.", "Es hat 200 kcal."),
        ("en-de", "In the 1990s", "In den 1990 Jahren"),
        ("en-de", "5m ago", "Vor 5 Minuten"),
        ("en-de", "It is 5m long.", "Es ist 5 Meter lang."),
        ("en-de", "5 to 6 million", "5 Millionen bis 6 Millionen"),
        ("en-de", "5 km in 5 hours", "In 5 Stunden 5 km"),
        ("en-es", "In 2 to 4 weeks", "En 2 a 4 semanas"),
        ("en-cs", "At 6 a.m.", "V 6h ráno"),
        ("en-de", "-6      Assume IPv6", "-6      Nimm IPv6"),
    ],
)
def test_the_same_amount_in_other_words_passes(pair, source, translation):
    assert verdict(pair, source, translation) == "pass"


@pytest.mark.parametrize(
    ("pair", "source", "translation"),
    [
        ("en-de", "2 to 4 inches", "5 bis 10 Zentimeter"),
        ("en-de", "It is 80 degrees.", "Es sind 27 Grad."),
        ("en-de", "From 1950-53", "Von 1950 bis 1953"),
        ("en-de", "At 800 km/h (497 mph)", "Mit 800 km/h"),
        ("en-de", "About 5 billion people", "Etwa 5 Mia. Menschen"),
        ("en-ne", "About 5 million people", "करिब 5 मिलियन मानिस"),
    ],
)
def test_any_other_mismatch_is_a_caution(pair, source, translation):
    assert verdict(pair, source, translation) == "caution"


def test_a_failure_points_at_both_amounts():
    (found,) = changed(Unit("Pay $40 now", "Zahl 40 Euro", parse_pair("en-de")))
    assert found.sentence == "The translation has 40 Euro where the source has $40."
    assert (found.source_spans, found.translation_spans) == (((4, 7),), ((5, 12),))


def test_an_endless_number_is_compared_as_a_whole():
    assert verdict("en-de", "12" * 10_000, "12" * 10_000) == "pass"
    assert verdict("en-de", "12" * 10_000, "13" * 10_000) == "caution"
