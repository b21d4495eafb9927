"""Several systems' translations of the same sources, side by side in columns or in files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from s3e_core.errors import InputError
from s3e_core.formats.file import ROLES, check_count
from s3e_core.formats.table.cells import as_text, describe_wordy, read_numbers
from s3e_core.formats.table.columns import ALIASES, normalise
from s3e_core.records.test_set import Corpus

Owned = dict[str, dict[str, str]]  # by what the columns hold, such as hter, and then by system


def owned_columns(systems: Iterable[str], header: Iterable[str]) -> Owned:
    """The columns that name one system, such as `DeepL_hter` or `HTER (DeepL)`."""
    # The longest name goes first, as `deepl_pro_hter` is not deepl's.
    by_name = {normalise(system): system for system in sorted(systems, key=len, reverse=True)}
    named = re.compile(rf"(?<![^\W_])({'|'.join(map(re.escape, by_name))})(?![^\W_])")
    owned: Owned = {}
    for column in header if by_name else ():
        found, rest = set(named.findall(plain := normalise(column))), named.sub(" ", plain)
        if len(found) == 1 and (kind := "_".join(re.findall(r"[^\W_]+[+%]*", rest))):
            owned.setdefault(kind, {}).setdefault(by_name[found.pop()], column)
    return owned


def score_columns(owned: Owned, chosen: str | None, *words: str) -> dict[str, str]:
    """Each system's: the fellows of the `chosen` column, or else one such as `deepl_score`.

    `words` may stand for "score" too.
    """
    for kind, columns in owned.items() if chosen else ():
        if normalise(chosen) in (kind, *map(normalise, columns.values())):
            return columns
    kinds = [normalise(word) for word in (*words, *ALIASES["quality"])]
    return {s: column for kind in kinds[::-1] for s, column in owned.get(kind, {}).items()}


def split_scores(
    name: str, header: Sequence[str], roles: dict[str, str], systems: Sequence[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The roles of the columns that all systems share, and each system's column of scores."""
    for role in (role for role in ROLES if roles.get(role) in systems):
        raise InputError(
            f"The column '{roles[role]}' of {name} is named both as a system and as the {role}. "
            "Give it one of the two."
        )
    chosen = roles.get("quality")
    free = (column for column in header if column == chosen or column not in roles.values())
    scores = score_columns(owned_columns(systems, free), chosen)
    return {role: c for role, c in roles.items() if c not in scores.values()}, scores


def from_columns(corpus: Corpus, systems: Sequence[str], columns: dict[str, str]) -> Corpus:
    """A row for each source and system. `columns` names each system's column of scores."""

    def cells(column: str) -> list[Any]:
        return [segment.extras.get(column) for segment in corpus.segments]

    scores, used, notes = {}, set(systems), list(corpus.notes)
    for system in systems:
        if column := columns.get(system):
            place = f"{corpus.name}'s column '{column}'"
            scores[system], wordy = read_numbers(place, cells(column))
            notes.append(f"'{column}' was read as the scores of {system}.")
            notes += describe_wordy(place, cells(column), wordy)
            used |= set() if wordy else {column}
    texts = {s: [as_text(corpus.name, "hypothesis", c) or "" for c in cells(s)] for s in systems}
    segments = tuple(
        replace(s, extras={name: cell for name, cell in s.extras.items() if name not in used})
        for s in corpus.segments
    )
    return stack(replace(corpus, segments=segments, notes=tuple(notes)), texts, scores)


def _own_names(corpus: Corpus, systems: Iterable[str]) -> dict[str, tuple[str, str]]:
    """For each column of one system, that system and the name that it shares with its fellows."""
    header = dict.fromkeys(column for segment in corpus.segments for column in segment.extras)
    taken = {"system", *map(normalise, header)}
    names: dict[str, tuple[str, str]] = {}
    for kind, columns in owned_columns(systems, header).items():
        shared = f"{kind}_of_system" if kind in taken else kind
        names |= {c: (system, shared if len(columns) > 1 else c) for system, c in columns.items()}
    return names


def stack(
    corpus: Corpus, texts: dict[str, list[str]], scores: dict[str, list[float | None]]
) -> Corpus:
    """A row for each source and system. A source's rows stay together, in the order of `texts`."""
    check_count(corpus.name, len(corpus.segments) * len(texts))
    column, notes = corpus.columns.get("quality"), corpus.notes
    is_shared = len(texts) > 1 and any(s.quality is not None for s in corpus.segments)
    own, rows = _own_names(corpus, texts), []
    notes += tuple(
        f"'{c}' was read as {s}'s '{name}'." for c, (s, name) in own.items() if name != c
    )
    for at, segment in enumerate(corpus.segments):
        extras = {
            f"{name}_input" if normalise(name) == "system" else name: cell
            for name, cell in segment.extras.items()
            if name not in own
        }
        if is_shared:
            extras["quality_input"], segment = segment.quality, replace(segment, quality=None)
        owned = {system: {"system": system} | extras for system in texts}
        for header, (system, name) in own.items():
            owned[system][name] = segment.extras.get(header)
        rows += [
            replace(
                segment,
                id=f"{segment.id}/{system}",
                hypothesis=translations[at],
                hypothesis_logprob=None,
                quality=scores[system][at] if system in scores else segment.quality,
                extras=owned[system],
            )
            for system, translations in texts.items()
        ]
    columns = corpus.columns | {"hypothesis": ", ".join(texts)}
    if is_shared:
        notes += (f"'{column}' doesn't say which system it scores, so it only rides along.",)
        columns.pop("quality", None)
    columns |= {"quality": "quality"} if scores else {}
    return replace(corpus, segments=tuple(rows), columns=columns, notes=notes)


def names_of_files(paths: Sequence[str]) -> list[str]:
    """What tells the files apart: A and B, for `news.A.de` and `news.B.de`."""
    parts = [re.split(r"(?<=[./])|(?=[./])", path) for path in paths]
    for end in (0, -1):
        while min(map(len, parts)) > 1 and len({each[end] for each in parts}) == 1:
            for each in parts:
                del each[end]
    names = ["".join(each) for each in parts]
    if len(set(names)) < len(names):
        raise InputError(
            f"Each system is named after its file, but some of these have the same name: "
            f"{', '.join(paths)}. Give each file once, under a name of its own."
        )
    return names
