import pytest

from s3e_core.errors import InputError
from s3e_core.text.languages import find_language, find_locale, find_pair, parse_pair


@pytest.mark.parametrize(
    ("spelling", "language", "locale"),
    [
        ("sr@latin", "sr-Latn", "sr-Latn"),
        ("sr_RS.UTF-8@latin", "sr-Latn", "sr-Latn-RS"),
        ("uz@cyrillic", "uz-Cyrl", "uz-Cyrl"),
        ("ca@valencia", "ca", "ca"),
        ("en_gb", "en", "en-GB"),
        ("es-419", "es", "es-419"),
        ("zh-TW", "zh-Hant", "zh-Hant-TW"),
        ("kor_Hang", "ko", "ko"),
        ("de@example.org", None, None),
    ],
)
def test_a_stated_script_stays_and_a_region_stays_in_a_locale(spelling, language, locale):
    assert (find_language(spelling), find_locale(spelling)) == (language, locale)


def test_a_pair_keeps_regions_only_where_they_tell_its_sides_apart():
    assert find_pair("en-US", "de-DE") == ("en", "de")
    pair = find_pair("en_us", "en-GB")
    assert pair == parse_pair(str(pair)) == ("en-US", "en-GB")
    assert pair.names == "English (United States) to English (United Kingdom)"
    with pytest.raises(InputError, match="one language twice"):
        parse_pair("en-GB>en_gb")
