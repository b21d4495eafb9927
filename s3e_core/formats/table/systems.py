"""Several systems' translations of the same sources, side by side in columns or in files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import correlation
from typing import Any

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.file import check_count
from s3e_core.formats.table.columns import ALIASES, as_text, describe_wordy, normalise, read_numbers
from s3e_core.languages import find_language
from s3e_core.records import Corpus

_ENGINES = re.compile(
    r"deepl|google|gpt|chatgpt|openai|claude|gemini|microsoft|bing|azure|amazon|yandex|baidu"
    r"|systran|modernmt|nllb|marian|opus|madlad|llama|mistral|qwen|tower"
)
_OUTPUTS = re.compile(
    r"baseline|system|engine|model|mt|nmt|llm|hyp|hypothesis|translation|output|target|tgt"
)
_NOT_TRANSLATIONS = re.compile(
    r"(comment|note|context|description|remark|instruction|prompt|explanation|reason|title|doc"
    r"|document|file|filename|path|url|location|id|key|name|label|tag|token|ref[a-d]?|reference"
    r"|pe|edit|edited|postedit|correction|source|src|original|score|error|category)s?"
)
_KEY = re.compile(r"[a-zA-Z0-9-]+([._/][a-zA-Z0-9-]+)+")
_ROWS_TO_JUDGE = 200


def find_columns(name: str, header: Sequence[str], systems: Sequence[str]) -> tuple[str, ...]:
    """The systems as the header spells them."""
    found = []
    for system in systems:
        alike = [column for column in header if normalise(column) == normalise(system)]
        if not alike:
            raise InputError(
                f"{name} has no column '{system}' (found: {', '.join(header[:30])}). "
                "Name each system's column with --system NAME."
            )
        found.append(system if system in alike else alike[0])
    return tuple(dict.fromkeys(found))


def from_columns(corpus: Corpus, systems: Sequence[str]) -> Corpus:
    """A system's scores are in a column such as `deepl_score` or `score_deepl`, if there is one."""

    def cells(column: str) -> list[Any]:
        return [segment.extras.get(column) for segment in corpus.segments]

    by_name = {normalise(column): column for column in corpus.header}
    scores, used, notes = {}, set(systems), list(corpus.notes)
    for system in systems:
        own = normalise(system)
        names = (name for word in ALIASES["quality"] for name in (f"{own}_{word}", f"{word}_{own}"))
        if column := next((by_name[name] for name in names if name in by_name), None):
            place = f"{corpus.name}'s column '{column}'"
            scores[system], wordy = read_numbers(place, cells(column))
            notes.append(f"'{column}' was read as the scores of {system}.")
            notes += [describe_wordy(place, cells(column), wordy)] if wordy else []
            used |= set() if wordy else {column}
    texts = {s: [as_text(corpus.name, "hypothesis", c) or "" for c in cells(s)] for s in systems}
    segments = tuple(
        replace(s, extras={name: cell for name, cell in s.extras.items() if name not in used})
        for s in corpus.segments
    )
    return stack(replace(corpus, segments=segments, notes=tuple(notes)), texts, scores)


def stack(
    corpus: Corpus, texts: dict[str, list[str]], scores: dict[str, list[float | None]]
) -> Corpus:
    """A row for each source and system. A source's rows stay together, in the order of `texts`."""
    check_count(corpus.name, len(corpus.segments) * len(texts))
    column, notes = corpus.columns.get("quality"), corpus.notes
    is_shared = len(texts) > 1 and any(s.quality is not None for s in corpus.segments)
    rows = []
    for at, segment in enumerate(corpus.segments):
        extras = {
            f"{name}_input" if normalise(name) == "system" else name: cell
            for name, cell in segment.extras.items()
        }
        if is_shared:
            extras["quality_input"], segment = segment.quality, replace(segment, quality=None)
        rows += [
            replace(
                segment,
                id=f"{segment.id}/{system}",
                hypothesis=translations[at],
                hypothesis_logprob=None,
                quality=scores[system][at] if system in scores else segment.quality,
                extras={"system": system} | extras,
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


def note_unread_translations(corpus: Corpus) -> Corpus:
    """Ask, sooner than judge the model's own output where the user brought theirs."""
    top = corpus.segments[:_ROWS_TO_JUDGE]
    sources = [segment.source for segment in top]
    knows_target = corpus.pair or _is_language(corpus.columns.get("reference") or "")
    cells = {
        name: [segment.extras.get(name) for segment in top]
        for name in corpus.header
        if name not in corpus.columns.values()
        and not any(map(_NOT_TRANSLATIONS.fullmatch, _words(name)))
        and not (knows_target and _is_language(name))
    }
    likely = [name for name in cells if looks_translated(sources, cells[name], _is_engine(name))]
    has_engine, is_untranslated = any(map(_is_engine, likely)), top[0].hypothesis is None
    listed = ", ".join(likely)
    if is_untranslated and len(languages := list(filter(_is_language, likely))) > 1:
        raise AmbiguousInputError(
            f"{corpus.name} has a column for each of several languages ({', '.join(languages)}), "
            "and a run judges one. Choose it with --pair, or with --column hypothesis=NAME.",
            "hypothesis",
            languages,
        )
    if is_untranslated and (
        has_engine or any(_are_alike(cells[a], cells[b]) for a, b in pairwise(likely))
    ):
        options = " ".join(f'--system "{n}"' if " " in n else f"--system {n}" for n in likely)
        raise AmbiguousInputError(
            f"{corpus.name} has columns that look like translations ({listed}). Compare them with "
            f"{options}, judge one with --column hypothesis=NAME, or ignore them with "
            "--column hypothesis= to judge the model's own.",
            "systems",
            likely,
        )
    if has_engine or (likely and is_untranslated):
        note = f"These columns are not judged, though they may hold translations: {listed}."
        return replace(corpus, notes=(*corpus.notes, note))
    return corpus


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold())


def _is_engine(name: str) -> bool:
    """`DeepL Pro` and `system_b` are. `target audience` is not, and `system` holds names."""
    words = _words(name)
    rest = [word for word in words if not _OUTPUTS.fullmatch(word)]
    is_output = rest != words and all(len(word) < 2 or _is_language(word) for word in rest)
    is_output &= normalise(name) not in ("system", "engine", "model")
    return is_output or any(map(_ENGINES.fullmatch, words))


def _is_language(name: str) -> bool:
    """Not one of the thousands with a three-letter code: too many are words, such as Label."""
    is_name = len(name) in range(2, 41) and not _OUTPUTS.fullmatch(name.casefold())
    return is_name and len((find_language(name) or "").split("-")[0]) == 2


def looks_translated(sources: Sequence[str], cells: Sequence[Any], is_named: bool) -> bool:
    """Other words than the sources', which vary and (unless the name tells) grow as those do."""
    rows = list(zip(sources, cells, strict=True))[:_ROWS_TO_JUDGE]
    pairs = [(s, t) for s, t in rows if isinstance(t, str) and _words(t) and not _KEY.fullmatch(t)]
    sources, texts = [s for s, _ in pairs], [t for _, t in pairs]
    if sum(s != t for s, t in pairs) <= len(rows) / 2 or len(set(texts)) < 0.7 * len(set(sources)):
        return False
    lengths = [[len(text.encode()) for text in side] for side in (sources, texts)]
    if not 0.5 < sum(lengths[1]) / max(sum(lengths[0]), 1) < 4:  # in bytes, scripts differ less
        return False
    can_tell = len(pairs) >= 10 and all(len(set(side)) > 1 for side in lengths)
    return is_named or not can_tell or correlation(*lengths) > 0.5


def _are_alike(first: Sequence[Any], second: Sequence[Any]) -> bool:
    """Two translations of a source share much of their wording. A comment and a context don't."""
    shared = total = 0
    for cells in filter(all, zip(first, second, strict=True)):
        a, b = ({text[at : at + 3] for at in range(len(text))} for text in map(str, cells))
        shared, total = shared + len(a & b), total + len(a | b)
    return shared > 0.15 * total
