"""Several systems' translations of the same sources, side by side in columns or in files."""

import re
from collections.abc import Sequence
from dataclasses import replace
from statistics import correlation
from typing import Any

from s3e_core.errors import AmbiguousInputError, InputError
from s3e_core.formats.columns import ALIASES, as_text, describe_wordy, normalise, read_numbers
from s3e_core.formats.source import check_count
from s3e_core.languages import find_language
from s3e_core.records import Corpus

_ENGINES = re.compile(
    r"deepl|google|gpt|openai|claude|gemini|microsoft|bing|azure|amazon|yandex|baidu|systran"
    r"|modernmt|nllb|marian|opus|madlad|llama|mistral|qwen|tower|baseline|system|engine|model"
    r"|mt|nmt|llm|hyp|hypothesis|translation|output|target|tgt"
)
_NOT_TRANSLATIONS = re.compile(
    r"(comment|note|context|description|remark|instruction|prompt|explanation|reason|title|doc"
    r"|document|file|filename|path|url|location|id|key|name|label|tag|token|ref|reference|pe"
    r"|edit|postedit|correction|source|src|original|score|error)s?"
)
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
    columns = [name for name in corpus.header if name not in corpus.columns.values()]
    likely = [name for name in columns if _looks_translated(corpus, name)]
    engines = [name for name in likely if any(map(_ENGINES.fullmatch, _words(name)))]
    listed = ", ".join(likely)
    if corpus.segments[0].hypothesis is None and (engines or len(likely) > 1):
        options = " ".join(f'--system "{n}"' if " " in n else f"--system {n}" for n in likely)
        raise AmbiguousInputError(
            f"{corpus.name} has columns that look like translations ({listed}). Compare them with "
            f"{options}, judge one with --column hypothesis=NAME, or ignore them with "
            "--column hypothesis= to judge the model's own.",
            "systems",
            likely,
        )
    if engines or (likely and corpus.segments[0].hypothesis is None):
        note = f"These columns look like translations, but are not judged: {listed}."
        return replace(corpus, notes=(*corpus.notes, note))
    return corpus


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", name.casefold().replace("chatgpt", "gpt"))


def _looks_translated(corpus: Corpus, column: str) -> bool:
    """Words, which vary as the sources do, and are longer where those are."""
    words = _words(column)
    is_engine = any(map(_ENGINES.fullmatch, words))
    is_language = len(column) in range(2, 41) and find_language(column) and not is_engine
    if any(map(_NOT_TRANSLATIONS.fullmatch, words)) or (is_language and corpus.pair):
        return False
    rows = [(s.source, s.extras.get(column)) for s in corpus.segments[:_ROWS_TO_JUDGE]]
    pairs = [(s, t) for s, t in rows if isinstance(t, str) and re.search(r"[^\W\d_]", t)]
    sources, texts = [s for s, _ in pairs], [t for _, t in pairs]
    if len(pairs) <= len(rows) / 2 or len(set(texts)) < 0.7 * len(set(sources)):
        return False
    lengths = [[len(text.encode()) for text in side] for side in (sources, texts)]
    if not 0.5 < sum(lengths[1]) / max(sum(lengths[0]), 1) < 4:  # in bytes, scripts differ less
        return False
    can_tell = len(pairs) >= 10 and all(len(set(side)) > 1 for side in lengths)
    return is_engine or not can_tell or correlation(*lengths) > 0.5
