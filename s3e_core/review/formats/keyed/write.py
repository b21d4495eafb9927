"""A keyed file back out. It has no states or notes, so only translations go into it."""

from collections.abc import Mapping
from contextlib import suppress
from threading import Lock

from cachetools import LRUCache, cached

from s3e_core.errors import InputError
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats.keyed.dialect import Change
from s3e_core.review.formats.keyed.read import Paired, paired
from s3e_core.review.formats.writing import Edit, encode, encode_like
from s3e_core.review.markup import placeholders
from s3e_core.review.markup.compare import differences
from s3e_core.text.languages import Pair
from s3e_core.text.unit import Unit


@cached(LRUCache(16), lambda file: (file.data, file.source, repr(file.description)), Lock())
def _paired(original: Original) -> Paired:
    return paired(original)


def check(original: Original, row: int, _segment: Segment, correction: str) -> None:
    _require_fit(_paired(original), row, correction)


def _require_fit(files: Paired, row: int, text: str) -> None:
    dialect, _, target, rows = files
    source = rows[row].source
    found = (
        placeholders.broken(Unit(source.text, text, syntax=source.syntax)) if source.syntax else []
    )
    if fault := next((each.fault for each in found if each.is_fatal), None):
        raise InputError(f"The correction of {source.key} in {target.file.name} {fault}.")
    if dialect.check:
        try:
            dialect.check(Change(*rows[row], text))
        except ValueError as error:
            raise InputError(f"{target.file.name} can't hold this correction: {error}.") from None
    if not dialect.escapes:
        encode(text, target.file.codec)


def write_back(original: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    files = _paired(original)
    texts = {row: h.text for row, (_, h) in enumerate(files.rows) if h and h.is_unescaped}
    for row, edit in edits.items():
        source, held = files.rows[row]
        if (text := edit.replacement(held.text if held else "")) is None:
            continue
        if edit.state == "corrected":
            _require_fit(files, row, text)
            texts[row] = text
        elif not differences(Unit(source.text, text, pair)):  # a model's own lacks placeholders
            with suppress(InputError):
                _require_fit(files, row, text)
                texts[row] = text
    if not texts:
        return original.data
    texts = _fillers(files, texts) | texts
    changes = [Change(*files.rows[row], texts[row]) for row in sorted(texts)]
    return encode_like(
        files.target.file, files.dialect.written(files.source, files.target, changes)
    )


def _fillers(files: Paired, texts: Mapping[int, str]) -> dict[int, str]:
    """Source texts for the rest of a group that gains an entry, as the program showed them."""
    rows = files.rows
    groups = {rows[row].source.group for row in texts if rows[row].held is None} - {""}
    groups -= {held.group for _, held in rows if held and held.variant == ("other",)}
    return {
        row: source.text
        for row, (source, held) in enumerate(rows)
        if held is None and source.group in groups
    }
