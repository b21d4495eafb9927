"""Units that translators convert, and whether one number can be another in other units."""

# Each unit under CLDR's identifier, with its size in the metric unit of its kind.
CUSTOMARY = {
    "length-mile": 1609.344,
    "length-yard": 0.9144,
    "length-foot": 0.3048,
    "length-inch": 0.0254,
    "mass-stone": 6350.29,
    "mass-pound": 453.592,
    "mass-ounce": 28.3495,
    "speed-mile-per-hour": 1.609344,
    "speed-knot": 1.852,
    "area-square-mile": 2_589_988,
    "area-acre": 4046.86,
    "area-square-foot": 0.092903,
    "volume-gallon": 3.78541,
    "volume-pint": 0.473176,
    "volume-cup": 0.236588,
    "volume-fluid-ounce": 0.0295735,
    "pressure-pound-force-per-square-inch": 0.0689476,
    "power-horsepower": 0.7457,
}
METRIC = {
    "length-kilometer": 1000,
    "length-meter": 1,
    "length-centimeter": 0.01,
    "length-millimeter": 0.001,
    "mass-tonne": 1e6,
    "mass-kilogram": 1000,
    "mass-gram": 1,
    "mass-milligram": 0.001,
    "mass-microgram": 1e-6,
    "speed-kilometer-per-hour": 1,
    "area-square-kilometer": 1e6,
    "area-hectare": 1e4,
    "area-square-meter": 1,
    "volume-liter": 1,
    "volume-milliliter": 0.001,
    "pressure-bar": 1,
    "pressure-kilopascal": 0.01,
    "power-kilowatt": 1,
    "duration-year": 8766,
    "duration-month": 730.5,
    "duration-week": 168,
    "duration-day": 24,
    "duration-hour": 1,
    "duration-minute": 1 / 60,
    "duration-second": 1 / 3600,
}
DEGREES = ("angle-degree", "temperature-celsius", "temperature-fahrenheit")
_SIZES = CUSTOMARY | METRIC
_ROUNDING = 0.25  # 1 inch becomes 2 or 3 cm, and a British gallon is a fifth larger


def converts(value: float, unit: str, other: float, other_unit: str) -> bool:
    """A unit is one of those above, a currency's sign, or "" where none was recognised."""
    if unit in DEGREES and (other_unit != unit or unit == "angle-degree"):
        celsius, fahrenheit = sorted((value, other))
        slack = 6 if celsius > 120 else 1.5  # an oven's dial goes in tens
        is_difference = abs(fahrenheit / 1.8 - celsius) < 1.5
        return is_difference or abs((fahrenheit - 32) / 1.8 - celsius) < slack
    if unit == other_unit:
        return False
    if len(unit) == 1:  # rates of exchange vary
        return len(other_unit) == 1 or other_unit == "mass-pound"
    if unit not in _SIZES:
        return False
    kind, size = unit.partition("-")[0], value * _SIZES[unit]
    # "km" may begin a speed whose end wasn't recognised.
    is_unknown = unit in CUSTOMARY and not other_unit.startswith(kind)
    is_unknown |= kind == "duration" and not other_unit  # CLDR lacks many cases: in 14 Tagen
    return any(
        abs(other * _SIZES[candidate] - size) <= _ROUNDING * size
        for candidate in (METRIC if is_unknown else [other_unit])
        if candidate.startswith(kind) and candidate != unit
    )
