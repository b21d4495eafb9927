"""Reading a test set."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from s3e_core.errors import AmbiguousInputError, InputError, Message, Option
from s3e_core.formats.aligned import open_all, with_encodings
from s3e_core.formats.file import File, Reading
from s3e_core.formats.reading import read_corpus
from s3e_core.records.test_set import Corpus
from s3e_core.text.languages import parse_pair

if TYPE_CHECKING:  # reading a file of text needs neither pandas nor the store
    import pandas as pd

    from s3e_core.api.arguments import PathLike


def read_test_set(
    path: "PathLike | Sequence[str] | pd.DataFrame",
    *,
    hypothesis: "PathLike | Sequence[PathLike] | None" = None,
    reference: "PathLike | None" = None,
    quality: "PathLike | Sequence[PathLike] | None" = None,
    columns: Mapping[str, str] | None = None,
    systems: Sequence[str] | None = None,
    pair: str | None = None,
    encoding: str | Mapping[str, str] | None = None,
    quotes: str | None = None,
    sheet: str | None = None,
    header: bool = True,
    sampled: bool = False,
    lower_is_better: bool = False,
    own_output: bool = False,
    limit: int | None = None,
) -> Corpus:
    """Read a file, a folder, a zip, a list of sources or a DataFrame.

    `.notes` has what the reader decided. A folder's `hypothesis` is a folder, paired by path.
    `systems` names a table's column for each system; several `hypothesis` files do the same.
    `encoding` may map files' names to their encodings, with "" for all others.
    `sampled` says that the entries of an engine's lists are draws, and not beams.
    """
    reading = Reading(
        columns=dict(columns or {}),
        systems=(systems,) if isinstance(systems, str) else tuple(systems or ()),
        quotes=quotes,
        sheet=sheet,
        pair=parse_pair(pair) if pair else None,
        spelt=pair or "",
        header=header,
        sampled=sampled,
    )
    paths = {"hypothesis": hypothesis, "reference": reference, "quality": quality}
    files = {"source": [_as_file(path)]} | {role: open_all(given) for role, given in paths.items()}
    files = with_encodings(files, encoding)
    (source,) = files.pop("source")
    try:
        return read_corpus(
            source,
            reading,
            aligned=files,
            own_output=own_output,
            lower_is_better=lower_is_better,
            limit=limit,
        )
    except AmbiguousInputError as error:
        if error.option != "encoding" or not (source.members or any(files.values())):
            raise
        alone = Option("encoding", {"FILE": error.choices[0]})
        message = Message(error.message, " That is for all files. For one alone, use ", alone, ".")
        raise AmbiguousInputError(message, error.option, error.choices) from None


def _as_file(given: "PathLike | Sequence[str] | pd.DataFrame") -> File:
    """Texts in memory are read as a table is, so that they get the same checks."""
    if isinstance(given, str | os.PathLike):
        return File.open(given)
    import pandas as pd

    from s3e_core.formats import parquet

    if not isinstance(given, pd.DataFrame):
        sources = list(given)
        if odd := [n for n, source in enumerate(sources, 1) if not isinstance(source, str)]:
            raise InputError(
                f"Item {odd[0]} of the list is not a string. Give a list of sources, or a "
                "DataFrame with named columns."
            )
        given = pd.DataFrame({"source": sources})
    frame = given.reset_index(drop=not any(given.index.names), allow_duplicates=True)
    frame = frame.rename(columns=str)
    if len(twice := frame.columns[frame.columns.duplicated()]):
        raise InputError(f"The DataFrame has several columns named '{twice[0]}'. Rename one.")
    return File("table.parquet", parquet.write(frame))
