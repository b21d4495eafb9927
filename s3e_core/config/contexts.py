"""What a translator is told beside a source: the segments before it, its context and its note."""

from collections import defaultdict
from collections.abc import Sequence

from s3e_core.config.settings import Settings
from s3e_core.records.test_set import Segment
from s3e_core.text.markup import strip_markup

# The first that a table has names its documents. Beside `doc`, MQM's `doc_id` counts segments.
DOCUMENT = ("doc", "document", "doc_id", "document_id", "docid")


def contexts(segments: Sequence[Segment], settings: Settings) -> list[str]:
    """Each segment's, a line for each piece. Only sources are given, never their translations."""
    earlier: dict[tuple[str, ...], list[str]] = defaultdict(list)
    found, document = [], ""
    for segment in segments:
        cells = {
            "_".join(name.lower().split()): "" if cell is None else str(cell).strip()
            for name, cell in segment.extras.items()
        }
        named = next((cells[name] for name in DOCUMENT if name in cells), "")
        document = named or document  # a sheet may name it in its first row alone
        before = earlier[segment.file, document, cells.get("system", ""), cells.get("locale", "")]
        given, note = cells.get("context", ""), segment.note.strip()
        if note.partition("\n")[0] == given:  # gettext's msgctxt is both
            given = ""
        neighbours = before[max(len(before) - settings.context, 0) :]
        found.append("\n".join(filter(None, [*neighbours, given, note])))
        source = segment.source if settings.keep_markup else strip_markup(segment.source)
        if source.strip():
            before.append(source.strip())
    return found
