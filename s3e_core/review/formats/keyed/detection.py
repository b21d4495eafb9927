"""Whether a file is in a keyed format, which its suffix alone doesn't tell of XML and JSON."""

import json

from s3e_core.errors import InputError
from s3e_core.formats.catalog import Format, readers
from s3e_core.formats.detection import xml_root
from s3e_core.formats.file import File, Reading
from s3e_core.formats.jsonl import key_of_rows
from s3e_core.formats.table.columns import language_of, names_roles
from s3e_core.review.formats.catalog import FORMATS, KEYED, SUFFIXES
from s3e_core.review.formats.keyed.jsontext import uncommented


def keyed_format(file: File, reading: Reading, is_paired: bool) -> Format | None:
    """`is_paired` if another language's file comes with it, so that it can't be a table."""
    if file.suffix != ".json":
        is_empty_xml = file.suffix == ".xml" and not file.data
        root = "resources" if is_empty_xml else xml_root(file)
        kind = readers().by_root.get(root) if root else SUFFIXES.get(file.suffix)
        return kind if kind and kind.name in KEYED and not kind.read else None
    try:
        text = uncommented(file.text).strip()
        value, end = json.JSONDecoder().raw_decode(text)
    except (InputError, ValueError, RecursionError):
        return FORMATS["json"] if is_paired else None  # either reader names the fault
    if end < len(text) or not isinstance(value, dict):
        return None
    is_table = reading.columns or reading.systems or key_of_rows(value)
    is_row = names_roles(reading)(list(value)) or all(map(language_of, value))
    return FORMATS["json"] if is_paired or not (is_table or is_row) else None
