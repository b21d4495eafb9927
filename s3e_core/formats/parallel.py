"""Multi-parallel test sets: one file a language, or a table with one column a language."""

import math
from collections.abc import Collection, Mapping, Sequence

from s3e_core.config import limits
from s3e_core.errors import InputError, Message, Option
from s3e_core.formats.file import File, Reading, check_count
from s3e_core.formats.matching import DOCUMENTS, UnmatchedError, matched
from s3e_core.formats.rows import ask_for_column, read_rows, read_table
from s3e_core.formats.table.cells import as_text, holds_text, read_logprob
from s3e_core.formats.table.columns import (
    ALIASES,
    TEXTS,
    candidates,
    language_of,
    last_step,
    normalise,
)
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.nested import flattened
from s3e_core.nontranslations.language import other_language
from s3e_core.records.test_set import Segment
from s3e_core.text.languages import Pair, language_name, parse_language, qualified_tag

Parallel = dict[str, list[str]]
_SENTENCE = ["A sentence."]  # stands for a column's cells while its header is sought
_IDENTIFIED = 5000  # characters; more would only take longer
_LABELS = (*ALIASES["id"], *ALIASES["note"], *DOCUMENTS)  # nobody would take these for a language


def from_files(
    files: Sequence[tuple[str, File]],
    beside: Collection[str] = (),
    readings: Mapping[str, Reading] | None = None,
) -> Parallel:
    """`beside` are the languages of the run that these are added to.

    They pair with the first file that has ids. A language's reading names its `source` column.
    """
    languages = [parse_language(language) for language, _ in files]
    read = [
        one_language(file, code, (readings or {}).get(code, Reading()))
        for (_, file), code in zip(files, languages, strict=True)
    ]
    counts = [
        max((n for n, r in enumerate(t.rows, 1) if r["text"].strip()), default=0) for t in read
    ]
    if (count := min(len(table.rows) for table in read)) < max(counts):
        said = (f"{f.name} has {len(t.rows):,}" for (_, f), t in zip(files, read, strict=True))
        raise InputError(
            f"The files differ in their number of sentences: {', '.join(said)}. "
            "Give the same sentences in each."
        )
    segments, has_ids = [Segment(id=str(n + 1), source="") for n in range(count)], False
    texts: list[list[str]] = []
    for (_, file), table in zip(files, read, strict=True):
        rows = table.rows[:count]
        try:
            if count and (texts or beside):
                rows, _ = matched(file.name, table, Reading(), segments, has_ids=has_ids)
        except UnmatchedError as error:
            raise InputError(error.cause, " Give the same sentences in each file.") from None
        if beside and rows != table.rows[:count] and not segments[0].extras:
            raise InputError(
                f"{file.name} is not in the order of its ids, and a run keeps none to pair it by. "
                "Give its sentences as plain text, in the run's order."
            )
        texts.append([row.get("text", "") for row in rows])
        if not has_ids and len(table.header) > 1:
            segments = [Segment(id=str(row.get("id")), source="", extras=row) for row in rows]
            has_ids = "id" in table.header
    return _checked(languages, texts, beside)


def one_language(file: File, language: str, reading: Reading) -> Table:
    """The file's sentences as the column `text`, with their ids and documents if it has any."""

    def columns(header: list[str]) -> list[str]:
        if "source" in reading.columns:
            return candidates("source", header, reading)
        named = [name for name in header if _language(name, _SENTENCE) == language]
        return named or [
            name
            for name in header
            if normalise(name) in TEXTS or name == "source" * (len(header) == 1)
        ]

    table = read_rows(file, reading, lambda cells: len(columns(cells)), "source")
    if len(found := columns(header := table.header)) != 1 and table.rows:
        raise ask_for_column(file, "source", Option("columns", {language: "NAME"}), header)
    ids = dict(
        zip(["id"], [c for c in candidates("id", header, reading) if c not in found], strict=False)
    )
    ids |= {name: name for name in header if normalise(name) in DOCUMENTS}
    rows = [
        {key: row.get(name) for key, name in ids.items()}
        | {"text": as_text(file.name, "source", row.get(found[0])) or ""}
        for row in table.rows
    ]
    return table._replace(rows=rows)


def from_table(
    file: File, reading: Reading, beside: Collection[str] = ()
) -> tuple[Parallel, list[str]]:
    """And the names of the columns of text that were left out, since they name no language."""
    table = read_table(file, reading, lambda row: sum(bool(_language(n, _SENTENCE)) for n in row))
    if table is None:
        raise InputError(
            f"{file.name} is one language alone. Give a file for each language, as in "
            "en=FILE de=FILE, or a table with a column for each."
        )
    check_count(file.name, len(table.rows))
    table, languages, texts, unread = flattened(table, reading), [], [], []
    for column in table.header:
        cells = ["" if row.get(column) is None else str(row[column]) for row in table.rows]
        if (code := _language(column, cells)) and not _is_output(column, cells, code):
            languages.append(code)
            texts.append(cells)
        elif holds_text(cells) and normalise(column) not in _LABELS:
            unread.append(column)
    return _checked(languages, texts, beside), unread


def _language(column: str, cells: Sequence[str]) -> str | None:
    return language_of(column, cells) or language_of(qualified_tag(last_step(column)) or "", cells)


def _is_output(column: str, cells: Sequence[str], code: str) -> bool:
    """`mt` may be Maltese or a machine's translation, and only its text can tell."""
    is_role = normalise(last_step(column)).split("_")[0] in ALIASES["hypothesis"]
    return is_role and other_language(" ".join(cells)[:_IDENTIFIED], "", code) is not None


def unread_warnings(columns: Sequence[str]) -> list[str]:
    return [
        f"The column '{column}' is left out, since its name doesn't tell us its language. To "
        "measure it, name it with a code, such as fr-CA."
        for column in columns
    ]


def coverage_warnings(languages: Collection[str], directions: list[Pair]) -> list[str]:
    """Of the languages that are in none of the directions, and of the other pairs that are not."""
    lacking = [code for code in languages if not any(code in pair for pair in directions)]
    rest = [code for code in languages if code not in lacking]
    empty = [str(Pair(s, t)) for s in rest for t in rest if s != t and (s, t) not in directions]
    warning = Message(
        f"Nothing is measured for {', '.join(map(language_name, lacking))}, which no model of this "
        "run covers. Choose another with ",
        Option("model"),
        ".",
    )
    gaps = [f"Not covered by the model: {', '.join(empty)}."] if empty else []
    return [warning, *gaps] if lacking else gaps


def _checked(languages: list[str], texts: list[list[str]], beside: Collection[str]) -> Parallel:
    for language in languages:
        if languages.count(language) > 1:
            raise InputError(
                f"{language_name(language)} is given twice. Give each language once, in one of "
                "its regional forms."
            )
    if not languages or len({*languages, *beside}) < 2:
        found = f"only {language_name(languages[0])}" if languages else "none"
        raise InputError(
            f"XMI needs the same sentences in two or more languages, and found {found}. "
            "Give a file for each, or a table whose columns are named by language."
        )
    if not texts[0]:
        raise InputError("The files are empty. Give one sentence a line.")
    longest = max(len(text) for column in texts for text in column)
    limits.enforce(longest, limits.SEGMENT_CHARACTERS, "The longest line's length", "Split it.")
    return dict(zip(languages, texts, strict=True))


def read_bits(file: File, lines: int) -> list[float | None]:
    """From a sentence's natural log-probability a line. A blank line leaves its sentence out."""
    table = read_rows(file, Reading(), lambda cells: "logprob" in cells, "logprob")
    if table.rows and table.header != ["logprob"]:
        raise InputError(f"{file.name} has columns. Give one log-probability a line, and no more.")
    cells = ["" if (cell := row.get("logprob")) is None else str(cell) for row in table.rows]
    cells = cells if "".join(cells[lines:]).strip() else cells[:lines]
    if len(cells) != lines:
        raise InputError(
            f"{file.name} has {len(cells):,} lines, but there are {lines:,} sentences. "
            "Give one log-probability a line, in their order."
        )
    read = (read_logprob(f"{file.name}, line {n}", c.strip()) for n, c in enumerate(cells, 1))
    return [None if logprob is None else 0 - logprob / math.log(2) for logprob in read]


def first(texts: Parallel, limit: int | None) -> Parallel:
    if limit is not None and limit < 1:
        raise InputError("The limit must be 1 or more.", (" Raise ", Option("limit"), "."))
    return {language: column[:limit] for language, column in texts.items()}
