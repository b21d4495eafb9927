import pytest

from s3e_core.review.checks import failed_checks


@pytest.mark.parametrize(
    ("source", "translation", "failed"),
    [
        ("It costs 1,250.50.", "Es kostet 1.250,50.", []),
        ("On 03/04/2020", "Am 4.3.2020", []),
        ("Room 12", "कोठा १२", []),
        ("1,00,000 or 2.50", "100 000 oder 2,5", []),
        ("At 10:05, from 1990 -1995", "Um 10.05, von 1990-1995", []),
        ("It is -5.", "Es sind \u22125.", []),
        *(
            (f"Add {before} mg.", f"Gib {after} mg dazu.", ["numbers_differ"])
            for before, after in [
                ("0.5", "5"),
                ("1.5", "15"),
                ("0.05", "0,5"),
                ("-5", "5"),
                ("1.5", "5,1"),
                ("0.125", "125"),
            ]
        ),
        ("OK", "OK", []),
        ("%1$s of %2$s", "%2$s: %1$s", []),
        ("Room 12", "Zimmer 21", ["numbers_differ"]),
        ("Save all", "Save all", ["untranslated"]),
        ("Save", " ", ["empty_translation"]),
        ("Hi {name}", "Hallo {Name}", ["placeholders_differ"]),
    ],
)
def test_cheap_checks(source, translation, failed):
    assert failed_checks(source, translation) == failed
