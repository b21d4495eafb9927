"""Whether a job gives its translator context."""

from collections.abc import Sequence
from functools import lru_cache

from s3e_core.config.contexts import contexts
from s3e_core.config.settings import DrawSource, Settings
from s3e_core.errors import InputError, Message, Option, counted
from s3e_core.models.catalog import CHAT_MODEL
from s3e_core.records.test_set import Segment
from s3e_core.runtime.hub import Checkpoint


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
