"""Questions for a text's author, about the segments over which the model stays torn."""

import pandas as pd

from s3e_core.meanings.corpus import each_meanings
from s3e_core.store.run import Run

COLUMNS = ["ids", "source", "context", "question", "readings", "answer"]
NONE_TORN = "The model is torn over no segment's meaning, so there is nothing to ask."
NO_DRAWS = "This run has no draws, and questions need them."


def questions(run: Run, alpha: float | None = None, similarity: str | None = None) -> pd.DataFrame:
    """One row for each source and context, in the input's order. `answer` is left to the author."""
    ids, asked = run.texts["id"].tolist(), {}
    for row, found in each_meanings(run, alpha, similarity):
        if not found.torn or found.leans:
            continue
        compared = run.compared(row)
        texts = (found.source, compared.context if compared else "")
        if texts not in asked:
            about = " and ".join(f"‘{word}’" for word in found.source_words)
            question = f"What is meant by {about}?" if about else "Which of these is meant?"
            readings = "\n".join(f"{m.label} ({m.share:.0%}): {m.text}" for m in found.rivals)
            asked[texts] = [ids[row], *texts, question, readings, ""]
        else:
            asked[texts][0] += f", {ids[row]}"
    return pd.DataFrame(asked.values(), columns=COLUMNS)


def why_none(run: Run) -> str:
    return NONE_TORN if (run.scores.column("draws") > 1).any() else NO_DRAWS
