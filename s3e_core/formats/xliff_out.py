"""An XLIFF file back out: queued segments marked for review, corrections in place, the rest as
it was.
"""

import codecs
import copy
import re
from collections.abc import Mapping
from typing import Any

from lxml import etree

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.inline import flatten, refill
from s3e_core.formats.source import File
from s3e_core.formats.writing_back import Edit
from s3e_core.formats.xliff import Place, places_in, places_of
from s3e_core.languages import Pair
from s3e_core.records import Original


def write_back(kept: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    """A note quotes the translation that was judged if the file has another."""
    original = kept.data
    corrections = {row: edit.text or "" for row, edit in edits.items() if edit.state == "corrected"}
    root = xml.parse(File("the original XLIFF", original))
    # The run may have been given another pair than the one that the file states.
    stated = {place.pair for place in places_in(root)} - {None}
    places = places_of(root, pair if len(stated) != 1 else stated.pop())
    uncorrected = {place.unit for row, place in enumerate(places) if row not in corrections}
    for row, edit in sorted(edits.items()):
        place = places[row]
        target = _target(place)
        given = flatten(target).strip()
        if row in corrections:
            try:
                refill(target, place.source, corrections[row])
            except ValueError:
                raise InputError("The correction has control characters. Remove them.") from None
        if xml.local_name(place.unit) == "unit" and not root.get("trgLang"):
            root.set("trgLang", pair.target)  # 2.x requires it once there is a target
        _set_state(place, row not in corrections, is_whole=place.unit not in uncorrected)
        if edit.comment:
            text = given if edit.text is None or row in corrections else edit.text.strip()
            quote = f" The translation that was judged: {text}" if text != given else ""
            _add_note(place, edit.comment + quote)
    info = root.getroottree().docinfo
    data = etree.tostring(
        root.getroottree(),
        encoding=info.encoding,
        xml_declaration=b"<?xml" in original[:8] or info.encoding.upper() != "UTF-8",
        standalone=info.standalone or None,
    )
    if b"\r\n" in original and b"\0" not in data:  # a parser reads every line end as LF
        data = data.replace(b"\n", b"\r\n")
    return codecs.BOM_UTF8 * original.startswith(codecs.BOM_UTF8) + data


def _sibling(beside: Any, name: str) -> Any:
    return beside.makeelement(etree.QName(etree.QName(beside).namespace, name).text)


def _target(place: Place) -> Any:
    """The segment's target, made empty if the file has none."""
    if place.target is not None:
        return place.target
    if xml.local_name(place.source) != "mrk":
        after = [place.source, *place.unit.findall("{*}seg-source")][-1]
        after.addnext(_sibling(place.source, "target"))
        return after.getnext()
    segmented = place.unit.find("{*}seg-source")
    whole = place.unit.find("{*}target")
    if whole is None:
        segmented.addnext(whole := _sibling(segmented, "target"))
    if not len(whole):  # the source's frame of tags, with every segment emptied
        frame = copy.deepcopy(segmented)
        for mark in frame.findall(".//{*}mrk[@mtype='seg']"):
            mark.text, mark[:] = None, []
        whole.text, whole[:] = frame.text, list(frame)
    for mark in whole.findall(".//{*}mrk[@mtype='seg']"):
        if mark.get("mid") == place.source.get("mid"):
            return mark
    return etree.SubElement(whole, place.source.tag, place.source.attrib)


def _set_state(place: Place, needs_review: bool, is_whole: bool) -> None:
    if xml.local_name(place.unit) == "unit":
        state = place.status.get("state", "initial")
        place.status.set("state", state if needs_review and state == "initial" else "translated")
        place.status.set("subState", "s3e:needs-review" if needs_review else "s3e:corrected")
        return
    target = place.unit.find("{*}target")
    # In 1.2 a unit's segments share one state: any that needs review sets it, and it is cleared
    # only when the whole unit has been corrected.
    if needs_review or is_whole:
        target.set("state", "needs-review-translation" if needs_review else "translated")
    if place.status is not None:
        place.status.set("conf", "Draft" if needs_review else "Translated")


def _add_note(place: Place, text: str) -> None:
    unit, note = place.unit, _sibling(place.unit, "note")
    note.text = re.sub(
        r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text
    )  # XML has none of these
    if xml.local_name(unit) == "trans-unit":
        note.set("from", "s3e")
        [*unit.findall("{*}target"), *unit.findall("{*}note")][-1].addnext(note)
        return
    note.set("category", "s3e")
    if unit.find("{*}notes") is None:
        first = next(
            e for e in unit if xml.local_name(e) in ("originalData", "segment", "ignorable")
        )
        first.addprevious(_sibling(unit, "notes"))
    unit.find("{*}notes").append(note)
