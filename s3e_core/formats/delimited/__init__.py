"""TSV and CSV."""

import re

# A spreadsheet would run such a cell. Apostrophes count too, so that the guard can be undone.
_FORMULA = re.compile(r"'*\s*[=+\-@]|'*[\t\r]")


def guard(text: str) -> str:
    is_number = re.fullmatch(r"-\d+\.?\d*(e[-+]?\d+)?", text)
    return f"'{text}" if _FORMULA.match(text) and not is_number else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text[1:]) else text
