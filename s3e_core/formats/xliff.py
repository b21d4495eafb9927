"""XLIFF 1.2 and 2.x, with Trados's .sdlxliff: the segments, and where each lies in the file."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.inline import flatten
from s3e_core.formats.source import File, Reading
from s3e_core.languages import Pair
from s3e_core.records import Corpus, Original, Segment

_SDL = "{http://sdl.com/FileTypes/SdlXliff/1.0}"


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

    @property
    def skip(self) -> str | None:
        inherited = (e.get("translate") for e in (self.unit, *self.unit.iterancestors()))
        status = {} if self.status is None else self.status.attrib
        states = {status.get("state"), status.get("conf")}
        states |= {target.get("state") for target in self.unit.findall("{*}target")}
        if next(filter(None, inherited), None) == "no":
            return "translate=no"
        if status.get("locked") in ("true", "1"):
            return "locked"
        final = states & {"final", "signed-off", "ApprovedSignOff"}
        return "final" if final or self.unit.get("approved") == "yes" else None


def places_in(root: Any) -> Iterator[Place]:
    namespace = root.tag.removesuffix("xliff")
    for file in root.iter(f"{namespace}file"):
        pair = xml.stated_pair(
            file.get("source-language", root.get("srcLang")),
            file.get("target-language", root.get("trgLang")),
        )
        for unit in file.iter(f"{namespace}trans-unit", f"{namespace}unit"):
            found = list(_segments_2(unit) if xml.local_name(unit) == "unit" else _segments_1(unit))
            for label, *elements in found:
                name = unit.get("id", "") + (f"/{label}" if len(found) > 1 else "")
                yield Place(name, file.get("original", file.get("id")), pair, unit, *elements)


def _segments_2(unit: Any) -> Iterator[tuple[str, Any, Any, Any]]:
    for number, segment in enumerate(unit.findall("{*}segment"), 1):
        label = segment.get("id", str(number))
        yield label, segment.find("{*}source"), segment.find("{*}target"), segment


def _segments_1(unit: Any) -> Iterator[tuple[str, Any, Any, Any]]:
    marks = unit.findall("{*}seg-source//{*}mrk[@mtype='seg']")
    translated = {m.get("mid"): m for m in unit.findall("{*}target//{*}mrk[@mtype='seg']")}
    target = unit.find("{*}target")
    if not marks or (not translated and flatten(target).strip()):
        yield "", unit.find("{*}source"), target, None
        return
    states = {seg.get("id"): seg for seg in unit.iter(f"{_SDL}seg")}
    for mark in marks:
        mid = mark.get("mid", "")
        yield mid, mark, translated.get(mid), states.get(mid.replace("_x0020_", " "))


def places_of(root: Any, pair: Pair | None) -> list[Place]:
    return [place for place in places_in(root) if place.pair in (pair, None)]


def read(file: File, reading: Reading) -> Corpus:
    root = xml.parse(file, "trans-unit", "unit")
    if xml.local_name(root) != "xliff":
        raise InputError(f"{file.name} is not XLIFF: it starts with <{xml.local_name(root)}>.")
    stated = [place.pair for place in places_in(root)]
    pair = xml.choose_pair(file.name, stated, reading)
    chosen = places_of(root, pair)
    translated = any(flatten(place.target) for place in chosen)
    segments = tuple(
        Segment(
            id=place.id,
            source=flatten(place.source),
            hypothesis=flatten(place.target) if translated else None,
            extras={"doc": place.document} if place.document else {},
            skip=place.skip,
        )
        for place in chosen
    )
    others = len(stated) - len(chosen)
    notes = (f"{others} segment(s) of other language pairs were left out.",) if others else ()
    return Corpus(segments=segments, pair=pair, notes=notes, original=Original("xliff", file.data))
