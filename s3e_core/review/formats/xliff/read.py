"""XLIFF 1.2 and 2.x, also from Trados, memoQ and Phrase: each segment, and where it lies."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from s3e_core.formats import xml
from s3e_core.formats.file import File, Reading
from s3e_core.formats.pairs import choose_pair, of_other_pairs, stated_pair
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.review.formats.inline import MARKER, flatten
from s3e_core.text.languages import Pair

SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_SIZES = "{urn:oasis:names:tc:xliff:sizerestriction:2.0}"


@dataclass(frozen=True, slots=True)
class Place:
    """One segment's elements. In 1.2, `source` and `target` may be `mrk`s within a unit's."""

    id: str
    document: str | None
    pair: Pair | None
    unit: Any
    source: Any
    target: Any
    status: Any  # a 2.x `segment`, Trados's `seg`, or None

    @property
    def is_version_2(self) -> bool:
        return xml.local_name(self.unit) == "unit"

    def _inherited(self, attribute: str) -> str:
        values = (each.get(attribute) for each in (self.unit, *self.unit.iterancestors()))
        return next(filter(None, values), "")

    @property
    def key(self) -> str:
        return self.unit.get("name" if self.is_version_2 else "resname") or self.unit.get("id", "")

    @property
    def note(self) -> str:
        found = self.unit.findall("{*}notes/{*}note" if self.is_version_2 else "{*}note")
        return xml.notes(note for note in found if note.get("from", note.get("category")) != "s3e")

    @property
    def max_length(self) -> int | None:
        """The whole unit's, if it counts characters. XLIFF 1.2 counts pixels unless it says so."""
        if limit := self.unit.get(f"{_SIZES}sizeRestriction", "").rpartition(",")[2]:
            firsts = (child for file in self.unit.iterancestors("{*}file") for child in file)
            head = takewhile(lambda child: xml.local_name(child) not in ("unit", "group"), firsts)
            in_characters = any(child.get("generalProfile") == "xliff:codepoints" for child in head)
        else:
            limit = self._inherited("maxwidth")
            in_characters = bool(limit) and self._inherited("size-unit") == "char"
        return int(limit) if in_characters and re.fullmatch(r"\s*\d{1,9}\s*", limit) else None

    @property
    def skip(self) -> str | None:
        status = {} if self.status is None else self.status.attrib
        states = {status.get("state"), status.get("conf")}
        states |= {target.get("state") for target in self.unit.findall("{*}target")}
        if self._inherited("translate") == "no":
            return "translate=no"
        if {status.get("locked"), _vendor(self.unit).get("locked")} & {"true", "1", "locked"}:
            return "locked"
        final = states & {"final", "signed-off", "ApprovedSignOff"}
        return "final" if final or self.unit.get("approved") == "yes" else None

    @property
    def match(self) -> float | None:
        """The translation memory's match, in percent. Over 100 is a match in context."""
        vendor = _vendor(self.unit)
        if self.status is not None and "percent" in self.status.attrib:  # Trados
            return _number(self.status.get("percent"))
        if "percent" in vendor:  # memoQ
            return _number(vendor["percent"])
        if "score" in vendor:  # Phrase, which scores machine translations in the same attribute
            return (
                _number(vendor["score"], 100) if vendor.get("trans-origin", "tm") == "tm" else None
            )
        for offer in self.unit.iter("{*}alt-trans", "{*}match"):
            is_taken = flatten(offer.find("{*}target")) == flatten(self.target) != ""
            origin = f"{offer.get('type')} {offer.get('origin')}"
            if is_taken and not re.search(r"\bmt\b|machine", origin, re.IGNORECASE):
                return _number(offer.get("match-quality", offer.get("similarity", "")))
        return None


def _vendor(unit: Any) -> dict[str, str]:
    """The attributes that a tool added in a namespace of its own."""
    return {name.partition("}")[2]: value for name, value in unit.items() if "}" in name}


def _number(text: str, scale: int = 1) -> float | None:
    number = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?%?", text.strip())
    return round(float(number[1]) * scale, 2) if number else None


def places_in(root: Any, always_split: bool = False) -> Iterator[Place]:
    """`always_split` follows the source's segments even where the target's differ."""
    namespace = root.tag.removesuffix("xliff")
    for file in root.iter(f"{namespace}file"):
        pair = stated_pair(
            file.get("source-language", root.get("srcLang")),
            file.get("target-language", root.get("trgLang")),
        )
        for unit in file.iter(f"{namespace}trans-unit", f"{namespace}unit"):
            is_version_2 = xml.local_name(unit) == "unit"
            found = list(_segments_2(unit) if is_version_2 else _segments_1(unit, always_split))
            for label, *elements in found:
                name = unit.get("id", "") + (f"/{label}" if len(found) > 1 else "")
                yield Place(name, file.get("original", file.get("id")), pair, unit, *elements)


def _segments_2(unit: Any) -> Iterator[tuple[str, Any, Any, Any]]:
    for number, segment in enumerate(unit.findall("{*}segment"), 1):
        label = segment.get("id", str(number))
        yield label, segment.find("{*}source"), segment.find("{*}target"), segment


def _segments_1(unit: Any, always_split: bool) -> Iterator[tuple[str, Any, Any, Any]]:
    """A unit stays whole unless each part of its target belongs to a segment of its source."""
    marks = unit.findall("{*}seg-source//{*}mrk[@mtype='seg']")
    parts = unit.findall("{*}target//{*}mrk[@mtype='seg']")
    translated = {part.get("mid"): part for part in parts}
    target = unit.find("{*}target")
    states = {seg.get("id"): seg for seg in unit.iter(f"{SDL}seg")}
    is_aligned = len(translated) == len(parts) and set(translated) <= {m.get("mid") for m in marks}
    is_aligned &= _letters_between(target) <= _letters_between(unit.find("{*}seg-source"))
    if not marks or (not parts and flatten(target).strip()) or not (is_aligned or always_split):
        yield "", unit.find("{*}source"), target, next(iter(states.values()), None)
        return
    for mark in marks:
        mid = mark.get("mid", "")
        yield mid, mark, translated.get(mid), states.get(mid.replace("_x0020_", " "))


def _letters_between(side: Any) -> bool:
    """Has a source or target any words outside its segments and tags?"""
    outside = "(. | .//*[local-name()='g'][not(ancestor::*[@mtype='seg'])])/text()"
    return side is not None and any(map(str.isalnum, "".join(side.xpath(outside))))


def places_of(root: Any, pair: Pair | None, always_split: bool = False) -> list[Place]:
    return [place for place in places_in(root, always_split) if place.pair in (pair, None)]


def stored_places(root: Any, original: Original, pair: Pair) -> list[Place]:
    """Those of a run's rows. The run may have been given another pair than the file states."""
    stated = {place.pair for place in places_in(root)} - {None}
    always_split = original.options["always_split"]
    return places_of(root, pair if len(stated) != 1 else stated.pop(), always_split)


def moved_tags(places: list[Place]) -> dict[str, list[str]]:
    """By row, the source's tags that the translation has in another segment of the same unit."""
    units = defaultdict(list)
    for row, place in enumerate(places):
        units[place.unit].append(row)
    moved: dict[str, list[str]] = {}
    for rows in (rows for rows in units.values() if len(rows) > 1):
        sources = {row: set(MARKER.findall(flatten(places[row].source))) for row in rows}
        targets = {row: set(MARKER.findall(flatten(places[row].target))) for row in rows}
        strays = {tag for row in rows for tag in targets[row] - sources[row] if " id=" in tag}
        moved |= {str(row): sorted(tags) for row in rows if (tags := strays & sources[row])}
    return moved


def read(file: File, reading: Reading) -> Corpus:
    root = xml.parse(file, "trans-unit", "unit")
    stated = [place.pair for place in places_in(root)]
    pair = choose_pair(file.name, stated, reading)
    chosen = places_of(root, pair)
    translated = any(flatten(place.target) for place in chosen)
    segments = tuple(
        Segment(
            id=place.id,
            source=flatten(place.source),
            hypothesis=flatten(place.target) if translated else None,
            extras={
                name: value
                for name, value in (("doc", place.document or None), ("match", place.match))
                if value is not None
            },
            skip=place.skip,
            key=place.key,
            note=place.note,
            max_length=place.max_length,
        )
        for place in chosen
    )
    notes = of_other_pairs(len(stated) - len(chosen), "segment")
    original = Original("xliff", file.data, {"always_split": False, "moved": moved_tags(chosen)})
    return Corpus(segments=segments, pair=pair, notes=notes, originals=(original,))
