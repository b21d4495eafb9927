"""Inline elements of XLIFF and TMX, as short markers in a segment's text, and back again."""

import copy
import re
from collections import Counter
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats.xml import ILLEGAL, local_name
from s3e_core.review.markup.compare import UNPLACED, lacks_markup, require_sound
from s3e_core.text.unit import Unit

_WRAPPERS = {"g", "pc", "mrk", "hi"}  # these hold text; the others hold the document's own code
MARKER = re.compile(
    r'<\w+ id="[\w.:-]*"/>|<(?:{0}) id="[\w.:-]*">|</(?:{0})>'.format("|".join(_WRAPPERS))
)
# Kinds of `mrk`. Tracked changes are read as accepted, and a segment's bounds are no tag.
_DELETED = {"x-sdl-deleted", "x-sdl-feedback-deleted", "del"}
_TRANSPARENT = {"x-sdl-added", "x-sdl-feedback-added", "ins", "seg"}


def flatten(element: Any, seen: dict[str, Any] | None = None) -> str:
    """Text with markers such as <g id="1">…</g> and <ph id="2"/>. `seen` maps them to elements."""
    seen = {} if seen is None else seen
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        name = local_name(child)
        kind = name and child.get("{MQXliff}tctype", child.get("mtype"))
        if kind in _TRANSPARENT:
            parts.append(flatten(child, seen))
        elif name and kind not in _DELETED:
            keys = ("id", "i", "x", "mid", "startRef", "hex")
            label = next(filter(None, map(child.get, keys)), f"_{len(seen) + 1}")
            opening = f'<{name} id="' + re.sub(r"[^\w.:-]", "_", label) + '"'
            marker = opening + (">" if name in _WRAPPERS else "/>")
            seen.setdefault(marker, child)
            parts += [marker, flatten(child, seen), f"</{name}>"] if name in _WRAPPERS else [marker]
        parts.append(child.tail or "")
    return "".join(parts)


def check(source: str, held: str, text: str) -> None:
    """Refuse a text that can't become XML with the elements of its source and translation."""
    if found := ILLEGAL.search(text):
        raise InputError(
            f"The correction has the control character U+{ord(found[0]):04X}, which XML can't "
            "hold. Remove it."
        )
    known = Counter(MARKER.findall(source)) | Counter(set(MARKER.findall(held)))
    written = [marker for marker in MARKER.findall(text) if marker in known]
    for marker in (marker for marker in known if not marker.startswith("</")):
        if marker not in written and marker.removesuffix(">").removesuffix("/") in text:
            raise InputError(f"The correction changes {marker}. Write it just so.")
        if (count := written.count(marker)) > known[marker]:
            raise InputError(f"The correction has {marker} {count} times. Remove the extra one.")
    opened: list[str] = []
    for marker in written:
        if not marker.startswith("</"):
            opened += [marker] * (not marker.endswith("/>"))
        elif not opened or not opened.pop().startswith(f"<{marker[2:-1]} "):
            raise InputError(f"The correction has {marker} where no such tag is open. Move it.")
    if opened:
        raise InputError(f"The correction never closes {opened[-1]}. Add its closing tag.")


def put(target: Any, source: Any, text: str, is_correction: bool) -> str:
    """Replace the target's content by `text`. Gives a warning if it goes without the source's tags.

    A correction has been checked. A translation made elsewhere may well lack the file's tags.
    """
    original, held = flatten(source), flatten(target)
    text, warning = ILLEGAL.sub(" ", text), UNPLACED * lacks_markup(original, text)
    try:
        check(original, held, text)
        if not is_correction:
            require_sound(Unit(original, text), held)
    except InputError:
        text, warning = MARKER.sub("", text), UNPLACED
    _refill(target, source, text)
    return warning


def _refill(target: Any, source: Any, text: str) -> None:
    in_source: dict[str, Any] = {}
    in_target: dict[str, Any] = {}
    flatten(source, in_source)
    flatten(target, in_target)
    elements = {m: copy.deepcopy(element) for m, element in (in_source | in_target).items()}
    closings = {f"</{local_name(e)}>" for m, e in elements.items() if not m.endswith("/>")}
    markers = re.compile("(" + ("|".join(map(re.escape, [*elements, *closings])) or "(?!)") + ")")
    pieces = markers.split(text)
    target[:] = []
    target.text, open_elements = pieces[0], [target]
    for marker, following in zip(pieces[1::2], pieces[2::2], strict=True):
        if marker in closings:
            open_elements.pop().tail = following
            continue
        element = copy.deepcopy(elements[marker])
        open_elements[-1].append(element)
        if marker.endswith("/>"):
            element.tail = following
        else:
            element[:] = []
            element.text, element.tail = following, None
            open_elements.append(element)
