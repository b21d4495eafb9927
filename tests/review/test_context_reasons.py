"""Review's part of `test_context.py`."""

from test_context import (
    EN_FR,
    ROWS,
    score,  # noqa: F401
)

import s3e_core
from s3e_core.meanings.contrast import shifted_words
from s3e_core.records.draws import Compared, Decoded, Draws, Gain, Output
from s3e_core.records.test_set import Segment
from s3e_core.review.findings.case import Project
from s3e_core.review.findings.catalog import found_by
from s3e_core.review.findings.reasons import AGAINST_BITS
from s3e_core.review.triage.queue import units


def test_a_word_that_context_speaks_against_is_a_reason():
    def judged(bits):
        gains = [Gain(0, 3, 2), Gain(4, 8, bits + 1), Gain(8, 10, -1), Gain(10, 11, -30)]
        output = Output(
            row=0, hypothesis=Decoded(text="une plante."), gains=(*gains, Gain(11, 11, -30))
        )
        compared = Compared(
            draws=Draws(), outputs=(output,), source="a plant.", context="a factory"
        )
        given = Segment(id="1", source="a plant.", hypothesis="une <b>plante</b>.")
        (case,) = Project(pair=EN_FR, segments={0: given}, compared=lambda _: compared).cases()
        return found_by("against_context", case), shifted_words(output, AGAINST_BITS)

    (finding,), words = judged(-10)
    assert finding.sentence == "The context makes ‘plante’ about 1,000 times less likely."
    assert finding.translation_spans == ((7, 13),)
    assert [shift.word for shift in words] == ["une"]
    findings, words = judged(0.1 - AGAINST_BITS)
    assert (findings, [shift.word for shift in words]) == ([], ["une", "plante"])


def test_a_shifted_word_keeps_its_apostrophe():
    told = s3e_core.open_run("example-context")
    assert [shift.word for shift in shifted_words(told.compared(5).output(5), AGAINST_BITS)] == [
        "d'"
    ]


def test_a_segment_read_in_another_context_is_no_repeat(score):  # noqa: F811
    rows = [*ROWS[:4], *({**row, "doc": "again"} for row in ROWS[:2])]
    assert units(score(rows, samples=0, context=1)).tolist() == [0, 1, 2, 3, 0, 1]
    assert units(score(rows, "bare", samples=0)).tolist() == [0, 1, 2, 1, 0, 1]
