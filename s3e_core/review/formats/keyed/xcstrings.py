"""Xcode's string catalog: one JSON file with every language."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.pairs import choose_locales
from s3e_core.records.test_set import Corpus, Original
from s3e_core.review.formats.keyed.dialect import (
    EDITION,
    UNTRANSLATABLE,
    BothSides,
    Change,
    Dialect,
    KeyedText,
    Side,
)
from s3e_core.review.formats.keyed.jsontext import Path, load, rewritten
from s3e_core.review.formats.keyed.read import corpus_of
from s3e_core.text.languages import find_pair


def read(file: File, reading: Reading) -> Corpus:
    encoding = file.encoding
    try:
        catalog = load(Side(file, file.text))
        source = catalog["sourceLanguage"]
        found = {code for s in catalog["strings"].values() for code in s.get("localizations", ())}
        stated = [(source, target) for target in sorted(found - {source})]
        chosen = choose_locales(file.name, stated, reading)
        languages = chosen or (source, reading.pair and reading.pair.target)
        options = {"encodings": [encoding] * 2, "languages": [*languages], "source_name": file.name}
        reading = replace(reading, pair=find_pair(*chosen) if chosen else reading.pair)
        original = Original("xcstrings", file.data, options | {"edition": EDITION}, file.name)
        corpus = corpus_of(original, reading, is_translated=bool(chosen))
    except (KeyError, AttributeError, TypeError):
        cause = "is not laid out as a string catalog. Save it again from Xcode"
        raise InputError(f"{file.name} {cause}.") from None
    return corpus if languages[1] else replace(corpus, originals=())


def _localization(key: str, fields: dict[str, Any], language: str | None) -> dict[str, Any]:
    """A key with no text in the source language is that text."""
    own = fields.get("localizations", {}).get(language)
    return own or {"stringUnit": {"state": "new", "value": key}}


def _units(node: dict[str, Any], path: Path = ()) -> Iterator[tuple[Path, dict[str, Any]]]:
    if "stringUnit" in node:
        yield path, node["stringUnit"]
    for kind, cases in node.get("variations", {}).items():
        for case, inner in cases.items():
            yield from _units(inner, (*path, "variations", kind, case))
    for name, inner in node.get("substitutions", {}).items():
        yield from _units(inner, (*path, "substitutions", name))


def _entry(key: str, path: Path, unit: dict[str, Any]) -> KeyedText:
    name, varied = (path[1:2], path[2:]) if path[:1] == ("substitutions",) else ((), path)
    plural = "cardinal" if path[-2:-1] == ("plural",) else ""
    return KeyedText((key, *name), "" + unit["value"], path, variant=varied[2::3], plural=plural)


def _entries(source: Side, target: Side) -> BothSides:
    ours, theirs = [], []
    for key, fields in load(source)["strings"].items():
        model = _localization(key, fields, source.language)
        own = fields.get("localizations", {}).get(target.language, {})
        skips = {
            UNTRANSLATABLE: fields.get("shouldTranslate") is False,
            "stale": fields.get("extractionState") == "stale",
            "a set of phrases": "stringSet" in model or "stringSet" in own,
            "with other substitutions than its source": bool(own)
            and own.get("substitutions", {}).keys() != model.get("substitutions", {}).keys(),
        }
        skip = next((why for why, holds in skips.items() if holds), None)
        entries = [_entry(key, *each) for each in _units(model)] or [KeyedText((key,), key)]
        ours += [replace(e, note=str(fields.get("comment", "")), skip=skip) for e in entries]
        theirs += [_entry(key, path, u) for path, u in _units(own) if u.get("state") != "new"]
    return ours, theirs


def _written(source: Side, target: Side, changes: Sequence[Change]) -> str:
    catalog = load(target)
    for entry, held, text in changes:
        key = str(entry.name[0])
        fields = catalog["strings"][key]
        languages = fields.setdefault("localizations", {})
        if not languages.get(target.language):  # laid out as the source, and all still to do
            languages[target.language] = deepcopy(_localization(key, fields, source.language))
            for _, unit in _units(languages[target.language]):
                unit["state"] = "new"
        node = languages[target.language]
        for step in held.place if held else _place(entry, node):
            node = node.setdefault(step, {})
        node["stringUnit"] = node.get("stringUnit", {}) | {"state": "translated", "value": text}
    return rewritten(target, catalog, source)


def _place(entry: KeyedText, localization: dict[str, Any]) -> Path:
    """Beside the other forms of its plural."""
    for path, unit in _units(localization):
        other = _entry(str(entry.name[0]), path, unit)
        if entry.plural and (other.name, other.variant[:-1]) == (entry.name, entry.variant[:-1]):
            return (*path[:-1], entry.variant[-1]) if other.plural else entry.place
    return entry.place


DIALECT = Dialect(_entries, _written, escapes=True)
