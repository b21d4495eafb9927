"""Minimum-Bayes-risk decoding for a whole run, from its stored draws and similarities."""

from dataclasses import dataclass

import pandas as pd

from s3e_core.analysis.draws import SegmentView
from s3e_core.analysis.overlap import paired_test
from s3e_core.analysis.significance import LEVEL, say_p
from s3e_core.config.settings import require_alpha
from s3e_core.errors import InputError, counted
from s3e_core.meanings.corpus import chosen_similarity
from s3e_core.nontranslations.draws import Detector
from s3e_core.records.flags import Flag
from s3e_core.store.run import Run
from s3e_core.text.words import MISSING

_ENOUGH = 20  # sources, for a bootstrap
_NAMED = 5  # segments, in a note
NO_PICK = "(no translation)"


@dataclass(frozen=True, slots=True)
class Picks:
    table: pd.DataFrame  # id, source, hypothesis, reference and pick or None, in the input's order
    scores: pd.DataFrame | None  # see `paired_test`; None without references
    notes: list[str]
    signature: str

    @property
    def texts(self) -> list[str]:
        return self.table["pick"].fillna(NO_PICK).tolist()


def pick(run: Run, similarity: str | None, alpha: float | None) -> Picks:
    similarity = chosen_similarity(run, similarity)
    require_alpha(alpha := run.alpha_of(similarity) if alpha is None else alpha)
    drawn = {
        row: SegmentView.within(compared, row, run.estimator).best_draw(similarity, alpha)
        for row, compared in run.each_compared()
        if compared.draws.picks and similarity in compared.distances
    }
    if not drawn:
        raise InputError(f"'{run.name}' has no draws to pick from. Score it with some.")
    own = run.texts["hypothesis"].fillna("")
    best = {row: text for row, text in drawn.items() if text is not None}
    picks = [best.get(row) or _own_translation(run, row, text) for row, text in enumerate(own)]
    table = run.texts.assign(pick=pd.Series(picks, dtype=object))
    notes = [f"{(table['pick'] != own).sum():,} of {len(run):,} picks differ from the run's own."]
    if lacking := len(run) - len(drawn):
        notes.append(
            f"{counted(lacking, 'segment', 'have')} no draws to pick from, so nothing changes "
            "there."
        )
    if failed := table["id"][sorted(drawn.keys() - best.keys())].tolist():
        named = ", ".join(failed[:_NAMED] + ["…"] * (len(failed) > _NAMED))
        notes.append(
            f"No draw is a translation in {counted(len(failed), 'segment')} ({named}). The run's "
            f"own translation stays there, or if it has none, the pick is {NO_PICK}."
        )
    if bare := sum(Flag.MARKUP in run.flags[row] for row in best):
        notes.append(
            f"{counted(bare, 'pick', 'lack')} the tags or placeholders that the model never saw."
        )
    if holed := sum(MISSING in text for text in best.values()):
        notes.append(
            f"{counted(holed, 'pick', 'have')} {MISSING} for a character that the model lacks."
        )
    rated, scores = table.dropna(subset=["hypothesis", "reference"]), None
    if len(rated):
        sides = (rated[side].fillna("").tolist() for side in ("hypothesis", "pick", "reference"))
        scores = paired_test(*sides, language=run.pair.target)  # type: ignore[misc]
        # The test takes segments as independent, which those of several systems are not.
        if rated["source"].nunique() < max(_ENOUGH, 0.9 * len(rated)):
            scores["p"] = float("nan")
            notes.append("The sources are too few, or too often repeated, for a test.")
        notes += [_said(len(rated), *row) for row in scores.itertuples(index=False)]
    return Picks(table, scores, notes, f"{run.signed(alpha=alpha)}|utility:{similarity}")


def _own_translation(run: Run, row: int, text: str) -> str | None:
    """None if it is no translation either, where the model was asked for one."""
    compared, flags = run.compared(row), run.flags[row].split()
    if not (compared and compared.source and (compared.draws.picks or Flag.MISSING_DRAWS in flags)):
        return text
    if run.bare_segments[row].hypothesis is not None:  # the user's is never taken away
        return text if text.strip() else None
    seen, detector = compared.output(row).hypothesis, Detector(compared.source, run.pair)
    return None if seen is None or Flag.DECLINED in flags or detector.kind(seen.text) else text


def _said(count: int, metric: str, own: float, picked: float, p: float, signature: str) -> str:
    finding = "could be chance" if p >= LEVEL else "is clear"
    tested = "" if pd.isna(p) else f" The difference {finding} ({say_p(p)})."
    return (
        f"{metric} on {count:,} segments: {picked:.1f} for the picks, and {own:.1f} for the run's "
        f"own translations.{tested} ({signature})"
    )
