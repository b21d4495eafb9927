"""Inline elements of XLIFF and TMX, as short markers in a segment's text, and back again."""

import copy
import re
from collections import Counter
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats.xml import local_name

_WRAPPERS = {"g", "pc", "mrk", "hi"}  # these hold text; the others hold the document's own code


def flatten(element: Any, seen: dict[str, Any] | None = None) -> str:
    """Text with markers such as <g id="1">…</g> and <ph id="2"/>. `seen` maps them to elements."""
    seen = {} if seen is None else seen
    if element is None:
        return ""
    parts = [element.text or ""]
    for child in element:
        if name := local_name(child):
            keys = ("id", "i", "x", "mid", "startRef", "hex")
            label = next(filter(None, map(child.get, keys)), f"_{len(seen) + 1}")
            opening = f'<{name} id="' + re.sub(r"[^\w.:-]", "_", label) + '"'
            marker = opening + (">" if name in _WRAPPERS else "/>")
            seen.setdefault(marker, child)
            parts += [marker, flatten(child, seen), f"</{name}>"] if name in _WRAPPERS else [marker]
        parts.append(child.tail or "")
    return "".join(parts)


def refill(target: Any, source: Any, text: str) -> None:
    """Replace the target's content by `text`, whose markers must be its own or the source's."""
    in_source: dict[str, Any] = {}
    in_target: dict[str, Any] = {}
    before = [flatten(source, in_source), flatten(target, in_target)]
    elements = {m: copy.deepcopy(element) for m, element in (in_source | in_target).items()}
    closings = {f"</{local_name(e)}>" for m, e in elements.items() if not m.endswith("/>")}
    markers = re.compile("(" + ("|".join(map(re.escape, [*elements, *closings])) or "(?!)") + ")")
    wanted, old, found = (Counter(markers.findall(version)) for version in (*before, text))
    if found not in (wanted, old):
        faults = [f"lacks {m}" for m in wanted - found] + [f"adds {m}" for m in found - wanted]
        raise InputError(f"The correction {' and '.join(faults)}. Keep the source's tags.")
    target[:] = []
    pieces = markers.split(text)
    target.text, open_elements = pieces[0], [target]
    for marker, following in zip(pieces[1::2], pieces[2::2], strict=True):
        if marker in closings:
            if len(open_elements) == 1 or marker != f"</{local_name(open_elements[-1])}>":
                raise InputError(f"The correction closes {marker} out of order. Reorder its tags.")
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
