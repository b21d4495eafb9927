"""What a language model says around its translation, or in place of it."""

from s3e_core.nontranslations.chatter import comments
from s3e_core.nontranslations.seen import Seen, is_adrift
from s3e_core.review.findings.records import Finding


def chatter(seen: Seen) -> Finding | None:
    side = seen.translation
    if not (spans := comments(side.text, seen.source.text, side.language, is_adrift(seen))):
        return None
    quoted = " and ".join(map(side.quote, spans))
    return Finding(
        f"{quoted} may be the engine's own comment, not a translation.", (), tuple(spans)
    )
