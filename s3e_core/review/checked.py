"""A run's segments, put through the checks."""

import pandas as pd

from s3e_core.markup import strip_markup
from s3e_core.review.checks import failed_checks
from s3e_core.store.run import Run
from s3e_core.words import count_words


def checked(run: Run) -> pd.DataFrame:
    """The segments that a person could review, with their words and failed checks."""
    table = run.texts.drop(columns="reference").assign(flags=run.flags)
    table = table[~run.skipped & (table["source"].str.strip() != "")]
    # The model's own translations can't have the markup that was hidden from it.
    own = run.input_table["hypothesis"].is_null().to_numpy(zero_copy_only=False)[table.index]
    hidden = own & (not run.settings.keep_markup)
    sources = [strip_markup(s) if h else s for s, h in zip(table["source"], hidden, strict=True)]
    pairs = list(zip(sources, table["hypothesis"], strict=True))
    return table.assign(
        words=[count_words(source) for source, _ in pairs],
        checks=[" ".join(failed_checks(s, h)) if isinstance(h, str) else "" for s, h in pairs],
    )
