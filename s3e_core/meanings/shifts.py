"""The words of a translation that its context makes likelier or less likely."""

import re
from typing import NamedTuple

from s3e_core.records.draws import Output, Span
from s3e_core.text.words import word_spans

_SHOWN_BITS = 1  # twice or half as likely
_SHOWN_WORDS = 4
_ELISION = re.compile(r"['’](?=\w)")


class Shift(NamedTuple):
    word: str
    span: Span  # in the translation as the models saw it
    bits: float  # its share of the translation's CXMI

    @property
    def times(self) -> str:
        return f"{float(f'{2 ** abs(self.bits):.2g}'):,.0f}"


def shifts(output: Output) -> list[Shift]:
    """The shift of each word, least likely first. A token counts for the word in which it ends."""
    text = output.hypothesis.text if output.hypothesis and output.gains else ""
    found = []
    for start, end in word_spans(text):
        own = (
            gain.bits for gain in output.gains if gain.start < gain.end and start < gain.end <= end
        )
        if any(map(str.isalnum, text[start:end])):
            elided = _ELISION.match(text, end)  # the d of d'un is no word without it
            found.append(
                Shift(text[start : elided.end() if elided else end], (start, end), sum(own))
            )
    return sorted(found, key=lambda shift: shift.bits)


def shifted_words(output: Output, against_bits: float) -> list[Shift]:
    """The shifts worth showing, each way the largest first.

    The least likely word is left out if it has lost `against_bits`, as it is then named elsewhere.
    """
    found = shifts(output)
    found = found[1:] if found and found[0].bits <= -against_bits else found
    raised = [shift for shift in found[::-1] if shift.bits >= _SHOWN_BITS]
    lowered = [shift for shift in found if shift.bits <= -_SHOWN_BITS]
    return raised[:_SHOWN_WORDS] + lowered[:_SHOWN_WORDS]
