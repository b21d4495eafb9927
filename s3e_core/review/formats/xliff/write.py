"""An XLIFF file back out: queued segments marked for review, corrections in place, the rest as
it was.
"""

import copy
from collections import Counter
from collections.abc import Mapping
from typing import Any

from lxml import etree

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.file import File
from s3e_core.records.test_set import Original, Segment
from s3e_core.review.formats import inline
from s3e_core.review.formats.inline import flatten, put
from s3e_core.review.formats.patch import Patch
from s3e_core.review.formats.writing import Edit
from s3e_core.review.formats.xliff.read import Place, moved_tags, stored_places
from s3e_core.text.languages import Pair

# The states of XLIFF 1.2 that count as translated, and may be lowered. A tool's own are unknown.
_DONE = ("translated", "signed-off", "final", None)
_MEMOQ = "{MQXliff}status"
_MEMOQ_CONFIRMED = ("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread")
_PHRASE = "{http://www.memsource.com/mxlf/2.0}confirmed"


def check(original: Original, row: int, segment: Segment, correction: str) -> None:
    inline.check(segment.source, segment.hypothesis or "", correction)
    for tag in original.options.get("moved", {}).get(str(row), ()):
        if tag in correction and tag not in (segment.hypothesis or ""):
            raise InputError(
                f"The correction gives its unit a second {tag}, which another of its segments "
                "has. Leave the tag where the translation has it."
            )


def write_back(original: Original, pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    root = xml.parse(File("the original XLIFF", original.data))
    places = stored_places(root, original, pair)
    moved = moved_tags(places)
    patch = Patch(original.data, root, (places[row].unit for row in edits))
    settled = {row for row, edit in edits.items() if not edit.needs_review}
    unsettled = {place.unit for row, place in enumerate(places) if row not in settled}
    sizes = Counter(place.unit for place in places)
    for row, edit in sorted(edits.items()):
        place = places[row]
        held = flatten(place.target)
        text, warning = edit.replacement(held), ""
        if text is not None:
            is_doubled = any(tag in text and tag not in held for tag in moved.get(str(row), ()))
            text = inline.MARKER.sub("", text) if is_doubled else text
            warning = put(_target(place), place.source, text, edit.state == "corrected")
        if warning:
            unsettled.add(place.unit)
        label = f"[{place.id}] " * (sizes[place.unit] > 1)
        was_noted = _remove_notes(place.unit, label)
        if text is not None or edit.needs_review or (was_noted and edit.state == "fine"):
            _target(place)
            state: str = edit.state
            if warning or (edit.needs_review and state != "wrong"):
                state = "needs-review"
            _set_state(place, state, is_whole=place.unit not in unsettled)
            if place.is_version_2 and not root.get("trgLang"):
                root.set("trgLang", pair.target)  # required once there is a target
        if note := f"{edit.note(held)} {warning}".strip():
            _add_note(place, label + note)
    return patch.written()


def _target(place: Place) -> Any:
    """The segment's target, made empty if the file has none."""
    if place.target is not None:
        return place.target
    if xml.local_name(place.source) != "mrk":
        if (made := place.source.getparent().find("{*}target")) is not None:
            return made
        after = [place.source, *place.unit.findall("{*}seg-source")][-1]
        after.addnext(xml.sibling(place.source, "target"))
        return after.getnext()
    segmented = place.unit.find("{*}seg-source")
    whole = place.unit.find("{*}target")
    if whole is None:
        segmented.addnext(whole := xml.sibling(segmented, "target"))
    if not len(whole):  # the source's frame of tags, with every segment emptied
        frame = copy.deepcopy(segmented)
        for mark in frame.findall(".//{*}mrk[@mtype='seg']"):
            mark.text, mark[:] = None, []
        whole.text, whole[:] = frame.text, list(frame)
    for mark in whole.findall(".//{*}mrk[@mtype='seg']"):
        if mark.get("mid") == place.source.get("mid"):
            return mark
    return etree.SubElement(whole, place.source.tag, place.source.attrib)


def _set_state(place: Place, state: str, is_whole: bool) -> None:
    """A doubt never raises a state, and nothing goes higher than "translated": signing off is
    left to the user's own tool.
    """
    is_doubted = state in ("needs-review", "wrong")
    if place.is_version_2:
        was_initial = place.status.get("state", "initial") == "initial"
        is_initial = state == "wrong" or (is_doubted and was_initial)
        place.status.set("state", "initial" if is_initial else "translated")
        place.status.set("subState", f"s3e:{'needs-review' if is_doubted else state}")
        return
    if place.status is not None and (not is_doubted or place.status.get("conf")):  # Trados
        place.status.set("conf", "Draft" if is_doubted else "Translated")
    # In 1.2 a unit's segments share one state: any doubt lowers it, and it is raised only when
    # the whole unit has been settled.
    target = place.unit.find("{*}target")
    held = target.get("state")
    if is_doubted:
        is_lacking = state == "wrong" or not "".join(target.itertext()).strip()
        if is_lacking and held != "new":
            target.set("state", "needs-translation")
        elif held in _DONE:
            target.set("state", "needs-review-translation")
    elif is_whole:
        target.set("state", "translated")
    _set_confirmed(place.unit, is_whole and state in ("corrected", "fine"))


def _set_confirmed(unit: Any, by_a_person: bool) -> None:
    """memoQ and Phrase go by an attribute of their own. Phrase's is the step of the workflow."""
    if _MEMOQ in unit.attrib and (by_a_person or unit.get(_MEMOQ) in _MEMOQ_CONFIRMED):
        unit.set(_MEMOQ, "ManuallyConfirmed" if by_a_person else "PartiallyEdited")
    if _PHRASE in unit.attrib and (not by_a_person or unit.get(_PHRASE) == "0"):
        levels = (file.get(_PHRASE.replace("confirmed", "level")) for file in unit.iterancestors())
        unit.set(_PHRASE, next(filter(None, levels), "1") if by_a_person else "0")


def _remove_notes(unit: Any, label: str) -> bool:
    """What an earlier review said of this segment, which may not hold for its present text."""
    ours = unit.findall("{*}note[@from='s3e']") + unit.findall("{*}notes/{*}note[@category='s3e']")
    stale = [note for note in ours if (note.text or "").startswith(label)]
    for note in stale:
        (holder := note.getparent()).remove(note)
        if holder is not unit and holder.find("{*}note") is None:
            unit.remove(holder)
    return bool(stale)


def _add_note(place: Place, text: str) -> None:
    unit, note = place.unit, xml.sibling(place.unit, "note", text)
    if not place.is_version_2:
        note.set("from", "s3e")
        before = ("source", "seg-source", "target", "note")
        [child for child in unit if xml.local_name(child) in before][-1].addnext(note)
        return
    note.set("category", "s3e")
    if unit.find("{*}notes") is None:
        first = next(
            e for e in unit if xml.local_name(e) in ("originalData", "segment", "ignorable")
        )
        first.addprevious(xml.sibling(unit, "notes"))
    unit.find("{*}notes").append(note)
