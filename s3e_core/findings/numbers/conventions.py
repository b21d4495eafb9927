"""Numbers that a language counts another way: years, centuries and discounts."""

from itertools import product

from s3e_core.findings.numbers.quantities import Quantity

# A Gregorian year less the year of a language's own calendar, whose new year may fall in spring.
_ERAS = {
    "th": (-543,), "lo": (-543,), "km": (-543, -544), "ne": (-56, -57), "am": (7, 8),
    "fa": (621, 622), "ps": (621, 622), "ja": (1925, 1988, 2018), "zh": (1911,),
}  # fmt: skip


def restates(one: Quantity, other: Quantity, language: str) -> bool:
    """Whether `other`, in a text of this language, may be a way to say `one`."""
    language = language.partition("-")[0]
    return any(
        _is_same_year(n, m, language)
        # 20% off is 8折, the tenths that are still paid, and 15% off is 85折.
        or (other.is_share_paid and 100 - n in (m, 10 * m))
        for n, m in product(one.whole, other.whole)
    )


def _is_same_year(year: int, other: int, language: str) -> bool:
    """2019 may be cut to 19, and the 1800s are the 19th century."""
    is_century = year % 100 == 0 and other == year // 100 + 1
    return 1000 < year < 2100 and (
        other == year % 100 or is_century or year - other in _ERAS.get(language, ())
    )
