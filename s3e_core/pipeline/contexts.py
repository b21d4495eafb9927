"""What a translator is told beside a source: the segments before it, its context and its note."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.hub import Checkpoint
from s3e_core.markup import strip_markup
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.records import Segment
from s3e_core.settings import DrawSource, Settings

# The first that a table has names its documents. Beside `doc`, MQM's `doc_id` counts segments.
_DOCUMENT = ("doc", "document", "doc_id", "document_id", "docid")


def contexts(segments: Sequence[Segment], settings: Settings) -> list[str]:
    """Each segment's, a line for each piece. Only sources are given, never their translations."""
    earlier: dict[tuple[str, ...], list[str]] = defaultdict(list)
    found, document = [], ""
    for segment in segments:
        cells = {
            "_".join(name.lower().split()): "" if cell is None else str(cell).strip()
            for name, cell in segment.extras.items()
        }
        named = next((cells[name] for name in _DOCUMENT if name in cells), "")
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


@lru_cache(maxsize=8)
def takes_context(draws: DrawSource, model: Checkpoint | None) -> bool:
    if draws is not DrawSource.LOCAL or model is None:
        return draws is DrawSource.HOSTED
    from s3e_core.models.loading import is_told_in_words

    return is_told_in_words(model)


def refusal(model: Checkpoint | None) -> Message:
    cause = f"{model.id} can't be given context" if model else "No translator is asked"
    return Message(
        f"{cause}. A chat model can be given it: choose one with ",
        Option("model"),
        f", such as {CHAT_MODEL.id} ({CHAT_MODEL.megabytes / 1000:.1f} GB).",
    )


def goes_in_context(
    segments: Sequence[Segment],
    settings: Settings,
    draws: DrawSource,
    model: Checkpoint | None,
    notes: list[str],
) -> bool:
    """Whether a new run gives its translator context."""
    count = sum(map(bool, contexts(segments, settings)))
    if not (count or settings.context):
        return False
    if takes_context(draws, model):
        notes.append(f"{count:,} of {len(segments):,} segments are translated with context.")
        return bool(count)
    if settings.context:
        raise InputError(refusal(model), " Or leave out ", Option("context"), ".")
    if draws.has_translator:
        notes.append(
            Message(
                f"The context or note of {counted(count, 'segment')} is ignored. ", refusal(model)
            )
        )
    return False
