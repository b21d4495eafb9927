"""What `comet-score` prints, or writes with --to_json: the scores of one system's file or more."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from s3e_core.errors import AmbiguousInputError
from s3e_core.formats.file import File, Reading
from s3e_core.formats.table.grid import Table
from s3e_core.formats.table.systems import names_of_files
from s3e_core.records import Segment

_LINE = re.compile(r"(.*?)\s*Segment \d+\s+score: (\S+)")
Scored = dict[str, list[tuple[Any, Any]]]  # by file: each source, if it is given, and its score


def read_comet(
    file: File, lines: list[str], reading: Reading, segments: Sequence[Segment]
) -> Table | None:
    """None if the file is of another kind."""
    if not (files := _printed(lines) or _written(file, "\n".join(lines))):
        return None
    column = reading.columns.get("quality", "quality")
    chosen = column if len(files) > 1 else next(iter(files))
    if not (scores := files.get(chosen) or _by_system(files, segments)):
        message = f"{file.name} scores several systems ({', '.join(files)})."
        raise AmbiguousInputError(message, "quality", list(files))
    return Table([{"source": source, column: score} for source, score in scores], [])


def _by_system(files: Scored, segments: Sequence[Segment]) -> list[tuple[Any, Any]] | None:
    """In the run's order, if the files are named after its systems and are as long."""
    named = dict(zip(names_of_files(list(files)), files.values(), strict=True))
    systems = [str(segment.extras.get("system")) for segment in segments]
    if Counter(systems) != {name: len(scores) for name, scores in named.items()}:
        return None
    waiting = {name: iter(scores) for name, scores in named.items()}
    return [next(waiting[system]) for system in systems]


def _printed(lines: list[str]) -> Scored:
    files: Scored = {}
    for match in filter(None, map(_LINE.fullmatch, lines)):
        files.setdefault(match[1], []).append((None, match[2]))
    return files


def _written(file: File, text: str) -> Scored:
    try:
        files = json.loads(text).items() if file.suffix == ".json" else ()
        return {name: [(row.get("src"), row["COMET"]) for row in rows] for name, rows in files}
    except (ValueError, AttributeError, KeyError, TypeError, RecursionError):
        return {}
