"""TSV and CSV files that format 2 kept. It doesn't state whether their cells are quoted."""

from contextlib import suppress
from dataclasses import replace

from s3e_core.errors import InputError
from s3e_core.records.test_set import Original


def with_quoting(original: Original) -> Original:
    """The original, read again to find its quoting. Where that is unclear, its quotes were text."""
    if original.format not in ("csv", "tsv") or "bare_delimiter" in original.options:
        return original
    from s3e_core.formats.table.read import stored_table

    reading = original.options["reading"]
    for quotes in (reading.get("quotes"), "text"):
        options = original.options | {"reading": reading | {"quotes": quotes}}
        with suppress(InputError):
            table, _ = stored_table(replace(original, options=options))
            return replace(original, options=options | {"bare_delimiter": table.bare_delimiter})
    # The run still opens, and delivering it says what is wrong with the file.
    return replace(original, options=original.options | {"bare_delimiter": ""})
