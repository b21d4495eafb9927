"""Reading terms, from a table or a TBX term base, and earlier translations to trust."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from s3e_core.config import limits
from s3e_core.errors import InputError, counted
from s3e_core.formats import xml
from s3e_core.formats.delimited import unguard
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.formats.rows import read_table
from s3e_core.formats.table.columns import ALIASES, language_of, normalise
from s3e_core.review.terms.termbase import Term
from s3e_core.text.languages import Pair, find_language, find_locale, language_name

_COLUMNS = {
    "source": (*ALIASES["source"], "term", "source_term"),
    "target": (*ALIASES["hypothesis"], "required", "target_term"),
    "forbidden": ("forbidden",),
    "status": ("status",),
    "exact": ("exact",),
    "note": (*ALIASES["note"], "comment", "definition", "description"),
}
_ROLES = {name: role for role, names in _COLUMNS.items() for name in names}
_YES, _NO = ("yes", "y", "x", "true", "1"), ("", "no", "n", "false", "0")
# How a status starts, in the dialects of TBX: "deprecatedTerm-admn-sts", "notRecommended".
_REJECTED = ("forbidden", "deprecated", "superseded", "obsolete", "notrecommended")
_ACCEPTED = ("preferred", "admitted", "approved", "required")
_STATUS_TYPES = ("administrativeStatus", "normativeAuthorization", "usageStatus")
_BETWEEN = re.compile(r"[|;\n]|, ")


class TermFile(NamedTuple):
    terms: tuple[Term, ...]
    notes: tuple[str, ...] = ()


def read_terms(file: File, pair: Pair, reading: Reading | None = None) -> TermFile:
    """Those for one pair. Of `reading`, the sheet, the quotes and the target's region count."""
    notes: list[str] = []
    reading = reading or Reading()
    is_tbx = file.suffix in (".tbx", ".xml")
    found = list((_tbx if is_tbx else _table)(file, pair, reading, notes))
    usable = [term for term in found if term.forbidden or (term.source and term.allowed)]
    if not usable:
        raise InputError(
            f"{file.name} has no term for {pair.names}. "
            "A term needs a source and a translation, or a forbidden word."
        )
    if idle := len(found) - len(usable):
        notes.append(
            f"{counted(idle, 'term', 'lack')} a source or a translation. Such terms check nothing."
        )
    terms = _merged(usable)
    if is_tbx:  # a word may be deprecated for one concept, and preferred for another
        right = {word for term in terms for word in term.allowed}
        terms = tuple(_sparing(term, term.allowed if term.source else right) for term in terms)
    check_terms(file.name, terms)
    return TermFile(terms, tuple(notes))


def _sparing(term: Term, words: Collection[str]) -> Term:
    return replace(term, forbidden=tuple(word for word in term.forbidden if word not in words))


def check_terms(name: str, terms: Sequence[Term]) -> None:
    limits.enforce(len(terms), limits.TERMS, f"The number of terms of {name}", "Leave some out.")
    for term in terms:
        longest = max(map(len, (term.source, *term.allowed, *term.forbidden)))
        what = f"The length of a term of {name}"
        limits.enforce(longest, limits.TERM_CHARACTERS, what, "A term is a word or a phrase.")
        if both := sorted({*term.forbidden} & {*term.allowed}):
            raise InputError(f"{name} both requires and forbids “{both[0]}”. Choose one.")


def _merged(terms: Iterable[Term]) -> tuple[Term, ...]:
    """The rows of one source term as one, so that either's translation will do."""
    found: dict[Any, list[Term]] = {}
    for term in terms:
        key = (term.source if term.is_kept else term.source.casefold() or term, term.exact)
        found.setdefault(key, []).append(term)
    return tuple(
        replace(
            rows[0],
            allowed=tuple(dict.fromkeys(text for row in rows for text in row.allowed)),
            forbidden=tuple(dict.fromkeys(text for row in rows for text in row.forbidden)),
            note=next((row.note for row in rows if row.note), ""),
        )
        for rows in found.values()
    )


def _naming(language: str, spellings: Iterable[str], spelt: str = "") -> list[str]:
    """The spellings that name a language, or its region if the pair is `spelt` with one."""
    own = [each for each in spellings if language in (find_language(each), find_locale(each))]
    spelt = spelt.lower().replace("_", "-")
    locales = {each: find_locale(each) or "" for each in own}
    regional = [
        e for e in own if locales[e] != language and spelt.endswith(f"-{locales[e].lower()}")
    ]
    return regional or [each for each in own if locales[each] == language] or own


def _in_language(name: str, language: str, spellings: Iterable[str]) -> list[str]:
    """The spellings that name a language. Two regions of it may well have other terms."""
    found = _naming(language, spellings)
    if len(set(map(find_locale, found))) > 1:
        raise InputError(
            f"{name} has several kinds of {language_name(language)} ({', '.join(found)}). "
            "Keep only one in the file."
        )
    return found


def _roles(name: str, header: Sequence[str], pair: Pair) -> dict[str, list[str]]:
    """A forbidden column may name its language: "forbidden de" or "German (forbidden)"."""
    roles: dict[str, list[str]] = {role: [] for role in _COLUMNS}
    short = [column for column in header if len(column) <= 40]
    for role, language in zip(("source", "target"), pair, strict=True):
        roles[role] = _in_language(name, language, short)
    for column in (c for c in short if c not in roles["source"] + roles["target"]):
        plain = re.sub(r" \(\d+\)$", "", column)  # a repeated name is numbered
        rest = re.sub("forbidden", "", plain, flags=re.IGNORECASE).strip(" _-:()")
        if normalise(plain) in _ROLES:
            roles[_ROLES[normalise(plain)]].append(column)
        elif rest != plain and _in_language(name, pair.target, [rest]):
            roles["forbidden"].append(column)
    return roles


def _table(file: File, pair: Pair, reading: Reading, notes: list[str]) -> Iterator[Term]:
    def test(cells: list[str]) -> int:
        roles = _roles(file.name, cells, pair)
        return sum(bool(roles[role]) for role in ("source", "target", "forbidden"))

    table = read_table(file, reading, test)
    if table is None:
        raise InputError(f"{file.name} is plain text. Save the terms as CSV, xlsx or TBX.")
    notes += table.notes
    if not (header := table.header):
        return
    roles = _roles(file.name, header, pair)
    unread = [column for column in header if not any(column in own for own in roles.values())]
    others = [column for column in unread if language_of(column)]
    is_whole = len(roles["source"]) == 1 and roles["target"]
    if not is_whole and (roles["source"] or others or not roles["forbidden"]):
        raise InputError(
            f"{file.name} needs one column for each language (found: "
            f"{', '.join(column[:40] for column in header[:30])}). "
            f"Start it with the row {pair.source},{pair.target},forbidden."
        )
    if others and "forbidden" in map(normalise, roles["forbidden"]):
        raise InputError(
            f"{file.name} also has {others[0]}, so its forbidden words may be of either language. "
            f"Name their column “forbidden {pair.target}”."
        )
    if unread:
        notes.append(f"These columns of {file.name} were not read: {', '.join(unread)}.")
    rows = [
        {role: "\n".join(_text(row.get(c)) for c in own).strip() for role, own in roles.items()}
        for row in table.rows
    ]
    flags = {row["forbidden"].casefold() for row in rows}
    if flags & {"yes", "true", "x", "1"} and flags <= {*_YES, *_NO}:
        raise InputError(
            f"The column 'forbidden' of {file.name} says yes or no. Write the forbidden words "
            "themselves there, or write “forbidden” in a column 'status'."
        )
    for row in rows:
        yield from _row(file.name, row)


def _text(cell: Any) -> str:
    return "" if cell is None else unguard(str(cell)).strip()


def _row(name: str, row: dict[str, str]) -> Iterator[Term]:
    source, target, exact = row["source"], row["target"], row["exact"].casefold()
    status = re.sub(r"\W|_", "", row["status"]).casefold()
    if status and not status.startswith(_REJECTED + _ACCEPTED):
        raise InputError(
            f"{name} has the status “{row['status'][:40]}”. Write preferred, admitted or forbidden."
        )
    if exact not in _YES + _NO:
        raise InputError(f"{name} has “{exact[:40]}” in the column 'exact'. Write yes or no.")
    forbidden = _listed(_BETWEEN.split(row["forbidden"]))
    for each in _listed(re.split(r"[|;]", source)) or ("",):
        allowed = (each,) if each and source == target else _listed(_BETWEEN.split(target))
        if status.startswith(_REJECTED):
            yield Term(each, (), allowed + forbidden, row["note"], exact in _YES)
        else:
            yield Term(each, allowed, forbidden, row["note"], exact in _YES)


def _listed(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, (" ".join(text.split()) for text in texts))))


def _below(element: Any, *names: str) -> list[Any]:
    return [each for each in element.iter() if xml.local_name(each) in names]


def _tbx(file: File, pair: Pair, reading: Reading, notes: list[str]) -> Iterator[Term]:
    """TBX of 2008 and of 2019 differ in the names of their elements."""
    root = xml.parse(file, "termEntry", "conceptEntry")
    if xml.local_name(root).lower() not in ("martif", "tbx"):
        raise InputError(f"{file.name} is XML that starts with <{xml.local_name(root)}>, not TBX.")
    stated = dict.fromkeys(each.get(xml.LANG, "") for each in _below(root, "langSet", "langSec"))
    codes = [_naming(language, stated, reading.spelt) for language in pair]
    if len(set(map(find_locale, codes[1]))) > 1:
        notes.append(
            f"{file.name} has {' and '.join(codes[1])}, and neither the pair nor the paths name "
            "one of them, so the terms of each will do."
        )
    if stated and not codes[1]:
        raise InputError(
            f"{file.name} has no {language_name(pair.target)} (it has {', '.join(stated)})."
        )
    for entry in _below(root, "termEntry", "conceptEntry"):
        sections = _below(entry, "langSet", "langSec")
        sources, targets = (
            [term for s in sections if s.get(xml.LANG) in own for term in _statuses(s)]
            for own in codes
        )
        targets.sort(key=lambda term: not term[1].startswith("preferred"))
        allowed = _listed(text for text, status in targets if not status.startswith(_REJECTED))
        forbidden = _listed(text for text, status in targets if status.startswith(_REJECTED))
        described = [e for e in _below(entry, "descrip") if e.get("type") == "definition"]
        for source in _listed(text for text, _ in sources) or ("",):
            yield Term(source, allowed, forbidden, xml.notes(described[:1]))


def _statuses(section: Any) -> Iterator[tuple[str, str]]:
    for group in _below(section, "tig", "ntig", "termSec"):
        said = (
            each.text or ""
            for each in group.iter()
            if xml.local_name(each) in (*_STATUS_TYPES, "termStatus")
            or (xml.local_name(each) == "termNote" and each.get("type") in _STATUS_TYPES)
        )
        yield xml.notes(_below(group, "term")), next(said, "").strip().casefold()


class MemoryFile(NamedTuple):
    pairs: tuple[tuple[str, str], ...]  # sources with their translations
    notes: tuple[str, ...] = ()


def read_memory(file: File, pair: Pair, reading: Reading | None = None) -> MemoryFile:
    """From TMX, or any other file of segments."""
    reading, stated = reading or Reading(), None
    with suppress(InputError):  # it may have several pairs
        stated = read_corpus(file, replace(reading, pair=None))
    is_ours = stated and stated.pair == pair
    corpus = stated if stated and is_ours else read_corpus(file, replace(reading, pair=pair))
    # A pair that is given overrides a PO file's language, which would pass French off as German.
    own = stated.pair if stated and stated.segments == corpus.segments else None
    if own and find_language(own.target) != find_language(pair.target):
        raise InputError(f"{file.name} is {own.names}, and the run is {pair.names}.")
    pairs = [
        (segment.source, text)
        for segment in corpus.segments
        if (text := segment.reference or segment.hypothesis or "").strip()
        and segment.source.strip()
        and "fuzzy" not in str(segment.extras.get("po_flags"))
    ]
    if not pairs:
        raise InputError(f"{file.name} has no translations. A memory needs both languages.")
    left = len(corpus.segments) - len(pairs)
    note = (
        f"In {file.name}, {counted(left, 'segment', 'are')} untranslated or fuzzy. These don't "
        "count."
    )
    return MemoryFile(tuple(dict.fromkeys(pairs)), (note,) * bool(left))
