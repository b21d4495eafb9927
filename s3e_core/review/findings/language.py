"""A translation that is not in the language asked for."""

from s3e_core.nontranslations.language import other_language
from s3e_core.nontranslations.seen import Seen
from s3e_core.review.findings.records import Finding
from s3e_core.text.languages import language_name


def wrong_language(seen: Seen) -> Finding | None:
    side = seen.translation
    if not (found := other_language(side.text, seen.source.text, side.language)):
        return None
    languages = f"{language_name(found)}, not {language_name(side.language)}"
    return Finding(f"{side.quote(side.whole)} looks like {languages}.", (), (side.whole,))
