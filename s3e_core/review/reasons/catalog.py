"""The table of reasons."""

from dataclasses import dataclass
from typing import NamedTuple

Span = tuple[int, int]


class Kind(NamedTuple):
    label: str


REASONS = {
    "wrong_language": Kind("Wrong language"),
    "unrelated": Kind("Unrelated to the source"),
    "negation": Kind("Negation changed"),
    "omission": Kind("Something left out"),
    "repetition": Kind("Words repeated"),
    "chatter": Kind("Comment by the engine"),
    "addition": Kind("Something added"),
    "rival_meanings": Kind("Rival meanings"),
}


@dataclass(frozen=True, slots=True)
class Reason:
    """A suspicion, never a verdict. Spans are (start, end) in characters, and may be absent."""

    name: str
    sentence: str  # plain text, which quotes the user's words
    source_spans: tuple[Span, ...] = ()
    translation_spans: tuple[Span, ...] = ()

    @property
    def label(self) -> str:
        return REASONS[self.name].label
