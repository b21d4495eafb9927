"""WMT's XML test sets: one segment for each source and system."""

from typing import Any

from s3e_core.errors import AmbiguousInputError, Message, Option
from s3e_core.formats import xml
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.pairs import choose_pair, of_other_pairs, stated_pair
from s3e_core.records.test_set import Corpus, Segment
from s3e_core.text.languages import Pair


def read(file: File, reading: Reading) -> Corpus:
    root = xml.parse(file, "seg")
    documents = list(root.iter("doc"))
    pair = choose_pair(file.name, (p for d in documents for _, p in _targets(d)), reading)
    translator = _translator(file.name, documents, pair, reading)
    segments, others = [], 0
    for document in documents:
        targets = [side for side, stated in _targets(document) if stated in (pair, None)]
        if _targets(document) and not targets:
            others += 1
            continue
        references = [
            t for t in targets if t.tag == "ref" and t.get("translator", "") == translator
        ]
        reference = _texts(references[0]) if references else {}
        extras = {"doc": document.get("id")} | {k: v for k, v in document.items() if k != "id"}
        for system in [side for side in targets if side.tag == "hyp"] or [None]:
            output = _texts(system)
            named = {} if system is None else {"system": system.get("system")}
            segments += [
                Segment(
                    id=f"{document.get('id')}/{number}",
                    source=source,
                    hypothesis=None if system is None else output.get(number, ""),
                    reference=reference.get(number),
                    extras=extras | named,
                )
                for number, source in _texts(document.find("src")).items()
            ]
            check_count(file.name, len(segments))
    return Corpus(segments=tuple(segments), pair=pair, notes=of_other_pairs(others, "document"))


def _targets(document: Any) -> list[tuple[Any, Pair | None]]:
    source = next((side.get("lang") for side in document.findall("src")), None)
    sides = (side for side in document if side.tag in ("ref", "hyp"))
    return [(s, stated_pair(source, s.get("lang", s.get("language")))) for s in sides]


def _texts(side: Any) -> dict[str, str]:
    texts: dict[str, str] = {}
    for number, segment in enumerate(() if side is None else side.iter("seg"), 1):
        name = segment.get("id", str(number))
        texts[f"{name}.{number}" if name in texts else name] = "".join(segment.itertext())
    return texts


def _translator(name: str, documents: list[Any], pair: Pair | None, reading: Reading) -> str | None:
    sides = (side for d in documents for side, stated in _targets(d) if stated in (pair, None))
    names = list(dict.fromkeys(side.get("translator", "") for side in sides if side.tag == "ref"))
    wanted = reading.columns.get("reference")
    if wanted in ("", *names) or (wanted is None and len(names) < 2):
        return wanted if wanted is not None else next(iter(names), None)
    raise AmbiguousInputError(
        Message(
            f"{name} has references by: {', '.join(names)}.",
            (" Name one with ", Option("columns", {"reference": "NAME"}), "."),
        ),
        "reference",
        names,
    )
