"""TMX translation memories. The stored translation is the hypothesis."""

from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats import xml
from s3e_core.formats.inline import flatten
from s3e_core.formats.source import File, Reading
from s3e_core.languages import Pair, find_language
from s3e_core.records import Corpus, Segment


def read(file: File, reading: Reading) -> Corpus:
    root = xml.parse(file, "tu")
    units = [(unit, _variants(unit)) for unit in root.iter("{*}tu")]
    languages = list(dict.fromkeys(code for _, variants in units for code in variants if code))
    header = root.find("{*}header")
    stated = None if header is None else find_language(header.get("srclang", ""))
    sources = [stated] if stated in languages and not reading.pair else languages
    pairs = [Pair(s, t) for s in sources for t in languages if s and s != t]
    pair = xml.choose_pair(file.name, pairs, reading)
    if not pairs or pair is None:
        raise InputError(f"{file.name} has no units in two languages. Is it a TMX file?")
    segments = []
    for number, (unit, variants) in enumerate(units, 1):
        extras = {prop.get("type", "prop"): prop.text for prop in unit.findall("{*}prop")}
        source, *_ = variants.get(pair.source, [("", "")])
        targets = variants.get(pair.target, [("", "")])  # perhaps one for each region
        for tag, text in targets:
            locale = {"locale": tag} if len(targets) > 1 else {}
            name = unit.get("tuid", str(number))
            segments.append(
                Segment(id=name, source=source[1], hypothesis=text, extras=extras | locale)
            )
    return Corpus(segments=tuple(segments), pair=pair)


def _variants(unit: Any) -> dict[str | None, list[tuple[str, str]]]:
    variants: dict[str | None, list[tuple[str, str]]] = {}
    for variant in unit.findall("{*}tuv"):
        tag = variant.get(xml.LANG, variant.get("lang", ""))
        variants.setdefault(find_language(tag), []).append((tag, flatten(variant.find("{*}seg"))))
    return variants
