"""What a user should know of how a run's draws are made."""

import math

from s3e_core.config.settings import BEAMS, DrawSource, Settings
from s3e_core.errors import Message, Option, counted
from s3e_core.records.test_set import Corpus, Segment

_ROUNDED = 1.01  # what probabilities that were written with few digits can add up to


def decoding_notes(corpus: Corpus, settings: Settings, draws: DrawSource) -> list[str]:
    notes: list[str] = []
    if not draws.has_translator:
        given = [*settings.reshaping, *["beams"] * (settings.beams != BEAMS)]
        notes += [Message("No model draws here, so ", Option(n), " is not used.") for n in given]
    if over := [segment.id for segment in corpus.segments if _mass(segment) > _ROUNDED]:
        notes.append(
            f"Warning: in {counted(len(over), 'segment')}, such as '{over[0]}', the probabilities "
            "of the distinct draws add up to more than 1. The usual cause is length "
            "normalisation, as in a beam score. Give each text's summed log-probability, or rely "
            "on estimator X alone."
        )
    return notes


def _mass(segment: Segment) -> float:
    return sum(math.exp(s.logprob) for s in segment.samples or () if s.logprob is not None)
