"""Why a segment's measures are blank, or need care."""

from collections.abc import Iterable
from enum import StrEnum


class Flag(StrEnum):
    """Why a segment's measures are blank, or need care. `FLAG_HELP` explains each."""

    BLANK = "blank_source"
    SKIPPED = "skipped"
    TOO_LONG = "source_too_long"
    HYPOTHESIS_TOO_LONG = "hypothesis_too_long"
    UNKNOWN_IN_SOURCE = "unknown_characters_in_source"
    UNKNOWN_IN_HYPOTHESIS = "unknown_characters_in_hypothesis"
    DRAW_CUT_OFF = "draw_cut_off"
    DRAW_RAN_ON = "draw_ran_on"
    HYPOTHESIS_CUT_OFF = "hypothesis_cut_off"
    MISSING_DRAWS = "missing_draws"
    MISSING_HYPOTHESIS = "missing_hypothesis"
    REGROUPED = "sentences_regrouped"
    EMBEDDER_CUT_OFF = "too_long_for_embedder"
    MARKUP = "markup_hidden"
    NO_HYPOTHESIS = "no_hypothesis"
    NO_PROBABILITIES = "no_probabilities"
    NO_TOKEN_STATISTICS = "no_token_statistics"
    TOO_FEW_DRAWS = "too_few_draws"
    TOO_FEW_TRANSLATIONS = "too_few_translations"
    DECLINED = "hypothesis_declined"
    STALE_DRAWS = "stale_draws"
    PENDING = "not_scored_yet"


UNSCORABLE = {Flag.BLANK, Flag.SKIPPED, Flag.TOO_LONG}
FLAG_HELP = {
    Flag.BLANK: "The source has no words, so it was not sent to the model.",
    Flag.SKIPPED: "The file marks this unit as locked, final or not to be translated.",
    Flag.TOO_LONG: "The source is longer than the model can read, so it was not scored.",
    Flag.HYPOTHESIS_TOO_LONG: "The translation is longer than the model can score.",
    Flag.UNKNOWN_IN_SOURCE: "The model's vocabulary lacks some of the source's characters.",
    Flag.UNKNOWN_IN_HYPOTHESIS: (
        "The model's vocabulary lacks some of the translation's characters, "
        "so its probability is approximate. In the model's own text, \ufffd stands for them."
    ),
    Flag.DRAW_CUT_OFF: "At least one draw reached the length limit before it ended.",
    Flag.DRAW_RAN_ON: (
        "At least one draw has a comment, or more lines than the source, so the model wrote more "
        "than a translation. Such draws form no meaning."
    ),
    Flag.HYPOTHESIS_CUT_OFF: "The model's own translation reached the length limit.",
    Flag.MISSING_DRAWS: (
        "The service refused, filtered or left empty some or all of the draws. "
        "Resuming the run asks for them again."
    ),
    Flag.MISSING_HYPOTHESIS: "The service refused, filtered or left empty its own translation.",
    Flag.REGROUPED: (
        "The translation joins sentences of the source, or leaves one out. The model takes them "
        "one at a time, so it doubts the words there even if they are right."
    ),
    Flag.EMBEDDER_CUT_OFF: (
        "The embedder read only the start of at least one text. Resuming the run reads it whole."
    ),
    Flag.MARKUP: "Tags and placeholders were hidden from the models.",
    Flag.NO_HYPOTHESIS: "The file gives no translation to judge.",
    Flag.NO_PROBABILITIES: "Some texts have no probability; measures that need one are blank.",
    Flag.NO_TOKEN_STATISTICS: (
        "The token baselines are blank. They need statistics that the model takes as it draws: a "
        "file's token_logprobs are not used for them."
    ),
    Flag.TOO_FEW_DRAWS: "There are too few draws for S3E.",
    Flag.TOO_FEW_TRANSLATIONS: (
        "Most draws are empty, copy the source or decline to translate it. That they agree is no "
        "sign of certainty, so the measures that need draws are blank."
    ),
    Flag.DECLINED: (
        "The model declined to translate this, so its reply has no surprisal and no SSS."
    ),
    Flag.STALE_DRAWS: (
        "The draws were made by a shortcut that loses likely words with many models, so they and "
        "their measures may be wrong. Resuming the run draws them again."
    ),
    Flag.PENDING: "This segment's figures are early, or still to come.",
}


def explained_flags(flags: Iterable[str], draws_asked: int) -> dict[str, str]:
    """Each flag's sentence. Someone who asked for no draws needn't hear that there are too few."""
    return {f: FLAG_HELP[Flag(f)] for f in flags if draws_asked or f != Flag.TOO_FEW_DRAWS}
