"""TMX translation memories, in and back out. The stored translation is the hypothesis."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.file import File, Reading
from s3e_core.formats.pairs import choose_pair, stated_pair
from s3e_core.records.test_set import Corpus, Original, Segment
from s3e_core.review.formats import inline
from s3e_core.review.formats.inline import flatten, put
from s3e_core.review.formats.patch import Patch
from s3e_core.review.formats.writing import Edit
from s3e_core.text.languages import Pair, find_language, find_locale

_REVIEW = "x-s3e-review"


class Variants(NamedTuple):
    """One segment's `tu` and `tuv`s. A unit may have a target for each of several regions."""

    id: str
    unit: Any
    source: Any
    target: Any
    locale: str | None


def read(file: File, reading: Reading) -> Corpus:
    root = xml.parse(file, "tu")
    pairs = _pairs(root, reading.pair)
    if not pairs or not (pair := choose_pair(file.name, pairs, reading)):
        raise InputError(f"{file.name} has no units in two languages. Is it a TMX file?")
    segments = []
    for place in _places(root, pair):
        extras = {prop.get("type", "prop"): prop.text for prop in place.unit.findall("{*}prop")}
        segments.append(
            Segment(
                id=place.id,
                source=flatten(_seg(place.source)),
                hypothesis=flatten(_seg(place.target)),
                extras=extras | ({"locale": place.locale} if place.locale else {}),
                key=place.unit.get("tuid", ""),
                note=xml.notes(n for n in place.unit.findall("{*}note") if not _is_ours(n)),
            )
        )
    original = Original("tmx", file.data, {"pair": list(pair)})
    return Corpus(segments=tuple(segments), pair=pair, originals=(original,))


def sides(root: Any, original: Original) -> Iterator[tuple[Any, Any]]:
    """The `seg`s of each row's source and translation."""
    for place in _places(root, Pair(*original.options["pair"])):
        yield _seg(place.source), _seg(place.target)


def check(_original: Original, _row: int, segment: Segment, correction: str) -> None:
    inline.check(segment.source, segment.hypothesis or "", correction)


def write_back(original: Original, _pair: Pair, edits: Mapping[int, Edit]) -> bytes:
    """TMX has no states, so a translation gets its state as a property, beside the note."""
    root = xml.parse(File("the original TMX", original.data))
    pair = Pair(*original.options["pair"])
    places = list(_places(root, pair))
    usual_tag = next((_tag(p.target) for p in places if p.target is not None), pair.target)
    patch = Patch(original.data, root, (places[row].unit for row in edits))
    for row, edit in edits.items():
        _, unit, source, target, _ = places[row]
        held = flatten(_seg(target))
        text, note = edit.replacement(held), edit.note(held)
        if text is not None:
            if target is None:
                unit.append(target := xml.sibling(unit, "tuv"))
                target.set(xml.LANG, usual_tag)
            if _seg(target) is None:
                target.append(xml.sibling(unit, "seg"))
            warning = put(_seg(target), _seg(source), text, edit.state == "corrected")
            note = f"{note} {warning}".strip()
        _annotate(unit if target is None else target, edit, note)
    return patch.written()


def _annotate(element: Any, edit: Edit, note: str) -> None:
    """In place of what an earlier review left: our property, and the note that follows it."""
    for earlier in element.findall(f"{{*}}prop[@type='{_REVIEW}']"):
        if (after := earlier.getnext()) is not None and _is_ours(after):
            element.remove(after)
        element.remove(earlier)
    if note or edit.needs_review:
        element[:0] = [xml.sibling(element, "note", f"s3e: {note}")] if note else []
        element.insert(0, xml.sibling(element, "prop", edit.label))
        element[0].set("type", _REVIEW)


def _is_ours(note: Any) -> bool:
    return (note.text or "").startswith("s3e: ")


def _seg(variant: Any) -> Any:
    return None if variant is None else variant.find("{*}seg")


def _tag(variant: Any) -> str:
    return variant.get(xml.LANG, variant.get("lang", ""))


def _source_tag(root: Any) -> str:
    return next((header.get("srclang", "") for header in root.iterfind("{*}header")), "")


def _pairs(root: Any, wanted: Pair | None) -> list[Pair]:
    """Two regions of one language are a pair if the user asks for it, or there is no other."""
    tags = dict.fromkeys(find_locale(_tag(variant)) for variant in root.iter("{*}tuv"))
    stated, sources = find_locale(_source_tag(root)), list(tags)
    if stated and not wanted:
        alike = [tag for tag in tags if find_language(tag or "") == find_language(stated)]
        sources = [stated] if stated in tags else alike or sources
    pairs = [pair for s in sources for t in tags if s != t and (pair := stated_pair(s, t))]
    return [pair for pair in pairs if not _is_adaptation(pair) or pair == wanted] or pairs


def _is_adaptation(pair: Pair) -> bool:
    return find_language(pair.source) == find_language(pair.target)


def _places(root: Any, pair: Pair) -> Iterator[Variants]:
    find = find_locale if _is_adaptation(pair) else find_language
    tags = [_tag(v).casefold() for v in root.iter("{*}tuv") if find(_tag(v)) == pair.source]
    usual = stated if (stated := _source_tag(root).casefold()) in tags else tags[0]
    for number, unit in enumerate(root.iter("{*}tu"), 1):
        sources, targets = (
            [v for v in unit.findall("{*}tuv") if find(_tag(v)) == code] for code in pair
        )
        source = [*(v for v in sources if _tag(v).casefold() == usual), *sources, None][0]
        for target in targets or [None]:
            locale = _tag(target) if len(targets) > 1 else None
            yield Variants(unit.get("tuid", str(number)), unit, source, target, locale)
