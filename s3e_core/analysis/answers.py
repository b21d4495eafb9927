"""Finding the α of meanings by asking a person whether two draws mean the same."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from s3e_core.analysis.alpha_curves import Rows, sampled
from s3e_core.errors import InputError, counted
from s3e_core.formats.answers import COLUMNS, Given
from s3e_core.formats.delimited import unguard
from s3e_core.meanings.grouping import between
from s3e_core.meanings.texts import grouped_texts
from s3e_core.measures.answers import CLEAR, REACH, Profile, even_at, information, profile
from s3e_core.measures.entropy import ALPHAS
from s3e_core.records.draws import Array, Compared
from s3e_core.store.memory import remembered
from s3e_core.store.run import Run

USUAL = 25  # answers
_FEWEST = 8  # with fewer, one slip can pass for answers that no α fits
_NEARLY_BEST = 0.95  # of the most information that any pair offers
_EVEN_AT = np.arange(-3, 12.25, 0.5)  # pairs are told apart by the α at which they are even


class Pair(NamedTuple):
    """Two texts of one segment, which counts from 0."""

    row: int
    first: str
    second: str

    @property
    def key(self) -> str:
        either_way = json.dumps([self.row, *sorted(self[1:])])
        return hashlib.sha256(either_way.encode()).hexdigest()[:16]


@dataclass(frozen=True, slots=True)
class Answer:
    row: int
    first: str
    second: str
    same: bool | None  # None: the person could not tell
    number: int = 0  # rises in the order of answering

    @property
    def pair(self) -> Pair:
        return Pair(self.row, self.first, self.second)


def stored(run: Run) -> list[Answer]:
    """The latest last."""
    return sorted(run.annotations.read("answers", dict[str, Answer]).values(), key=_number)


def _number(answer: Answer) -> int:
    return answer.number


def store(run: Run, pair: Pair, same: bool | None) -> Answer:
    """Gives the answer that stands. A pair's first stays, so a late key or another tab can't
    change it unseen.
    """
    compared = run.compared(pair.row) if pair.row in range(len(run)) else None
    if compared is None or not {pair.first, pair.second} <= {*compared.texts}:
        raise InputError(f"Those are not two draws of one segment of '{run.name}'.")
    with run.annotations.locked():
        given = stored(run)
        if earlier := next((each for each in given if each.pair.key == pair.key), None):
            return earlier
        answer = Answer(*pair, same, max(map(_number, given), default=0) + 1)
        run.annotations.save("answers", {pair.key: answer})
        return answer


def undo(run: Run, pair: Pair) -> None:
    run.annotations.save("answers", {pair.key: None})


def table(run: Run) -> pd.DataFrame:
    ids = run.texts["id"]
    rows = [(ids[each.row], each.first, each.second, each.same) for each in stored(run)]
    return pd.DataFrame(rows, columns=COLUMNS).astype({"same": "boolean"})


def matched(run: Run, given: Sequence[Given]) -> list[Answer]:
    """A table's answers, each with its segment's row and its texts as they were drawn."""
    rows_by_id = run.texts.groupby("id").indices
    rows = {int(row) for each in given for row in rows_by_id.get(each.id, ())}
    texts = {row: compared.texts for row, compared in run.each_compared(rows)}
    answers = []
    for number, each in enumerate(given, 1):
        if each.id not in rows_by_id:
            raise InputError(f"Answer {number} has the id '{each.id}', which '{run.name}' lacks.")
        for row in map(int, rows_by_id[each.id]):  # several systems' rows may share an id
            first, second = (_as_drawn(t, texts.get(row, [])) for t in (each.first, each.second))
            if first is not None and second is not None:
                answers.append(Answer(row, first, second, each.same))
                break
        else:
            text = each.first if first is None else each.second
            raise InputError(
                f"In answer {number}, “{text[:80]}” is no draw of segment '{each.id}'. "
                "Give both texts as they were drawn."
            )
    return answers


def _as_drawn(cell: str, texts: list[str]) -> str | None:
    """A spreadsheet's cell may have lost spaces at its ends, or gained our guard."""
    return cell if cell in texts else {t.strip(): t for t in texts}.get(unguard(cell).strip())


def _similarity(compared: Compared, similarity: str, pair: Pair) -> float:
    """The mean of both directions, as in grouping. NaN if a text is no longer among the draws."""
    texts = compared.texts
    if similarity not in compared.distances or not {*pair[1:]} <= {*texts}:
        return np.nan
    a, b = map(texts.index, pair[1:])
    distances = compared.distances[similarity]
    return 1 - (float(distances[a, b]) + float(distances[b, a])) / 2


@remembered
def _known(_: Run, similarity: str) -> dict[Pair, float]:
    """Filled as pairs are looked up, so that a new answer reads no earlier answer's part again."""
    return {}


def _evidence(run: Run, similarity: str, answers: Iterable[Answer]) -> tuple[Array, Array]:
    """The similarity and the verdict of each answer that has both."""
    decided, known = [each for each in answers if each.same is not None], _known(run, similarity)
    new = {each.pair for each in decided if each.pair not in known}
    found = dict(run.each_compared({pair.row for pair in new}))
    known.update({p: _similarity(found[p.row], similarity, p) for p in new if p.row in found})
    similarities = np.array([known.get(each.pair, np.nan) for each in decided])
    has = ~np.isnan(similarities)
    return similarities[has], np.array([each.same for each in decided], bool)[has]


@remembered
def candidates(run: Run, similarity: str, rows: Rows) -> dict[Pair, float]:
    """For each sampled segment and each level of similarity, the pair that is drawn most often."""
    found = {}
    for row, compared in sampled(run, rows).items():
        texts = grouped_texts(compared, run.pair.target)
        similarities = 1 - between(texts, compared.distances[similarity])
        counts = np.array([text.count for text in texts])
        firsts, seconds = np.triu_indices(len(texts), 1)
        order = np.argsort(-counts[firsts] * counts[seconds], kind="stable")
        levels = np.digitize(even_at(similarities[firsts, seconds][order]), _EVEN_AT)
        for at in order[np.unique(levels, return_index=True)[1]]:
            a, b = firsts[at], seconds[at]
            if similarities[a, b] < 1:  # or no α could part them
                found[Pair(row, texts[a].text, texts[b].text)] = float(similarities[a, b])
    _known(run, similarity).update(found)
    return found


def next_pair(
    run: Run, similarity: str, answers: Sequence[Answer], rows: Rows = None, seed: int = 0
) -> Pair | None:
    """Of the pairs whose answer tells nearly most, one from the segment that was asked least.

    After the usual number, it settles first whether the answers follow the similarity at all.
    The same answers always lead to the same pair. None if there is none left.
    """
    offered = dict(candidates(run, similarity, rows))
    for each in answers:
        offered.pop(each.pair, None)
        offered.pop(Pair(each.row, each.second, each.first), None)
    if not offered:
        return None
    pairs, similarities = list(offered), np.array(list(offered.values()))
    levels, level = np.unique(np.round(even_at(similarities), 1), return_inverse=True)
    found = fit(run, similarity, answers)
    is_open = found.answers >= USUAL and not (found.is_usable or found.is_refuted)
    gains = information(found.similarities, found.same, 0.5 ** np.exp(-levels), is_open)[level]
    asked = Counter(each.row for each in answers)
    best = np.flatnonzero(gains >= _NEARLY_BEST * gains.max())
    shuffled = np.random.default_rng([seed, len(answers)]).permutation(best)
    return min((pairs[at] for at in shuffled), key=lambda pair: asked[pair.row])


@dataclass(frozen=True, slots=True)
class Fit:
    """The α of meanings that some answers give. It and its interval are None if no α will do."""

    similarity: str
    similarities: Array
    same: Array
    profile: Profile
    left_out: int  # undecided, or on texts that the run no longer has

    @property
    def answers(self) -> int:
        return len(self.same)

    @property
    def is_one_sided(self) -> bool:
        return len(set(self.same)) < 2

    @property
    def is_refuted(self) -> bool:
        """Whether the answers are better explained by something other than the similarity."""
        return self.answers >= _FEWEST and self.profile.lead < -REACH

    @property
    def is_usable(self) -> bool:
        """Whether the similarity explains the answers far better than anything else does."""
        return self.alpha is not None and self.profile.lead > CLEAR

    @property
    def alpha(self) -> float | None:
        return None if self.is_one_sided or self.is_refuted else self.profile.alpha

    @property
    def low(self) -> float | None:
        return None if self.alpha is None else self.profile.interval[0]

    @property
    def high(self) -> float | None:
        return None if self.alpha is None else self.profile.interval[1]

    @property
    def summary(self) -> str:
        given = counted(self.answers, "answer")
        if not self.answers:
            return "There are no answers yet."
        if self.is_refuted:
            return f"No α will do: the {given} don't follow this similarity."
        if self.is_one_sided:
            return f"After {given}, α can't be told yet: it takes both a yes and a no."
        value = f"{self.alpha:g} (95% interval {self.low:g} to {self.high:g})"
        said = f"By {given}, the α of meanings is {value}."
        if not self.is_usable:
            said = (
                f"It isn't yet clear that the {given} follow the similarity, so give more. "
                f"If they do, the α of meanings is {value}."
            )
        if self.alpha in ALPHAS[[0, -1]]:
            said += " That is the end of the scale, and the best value may lie beyond it."
        return said

    @property
    def note(self) -> str | None:
        if not self.left_out:
            return None
        return f"Left out: {counted(self.left_out, 'pair')} with no verdict, or no longer drawn."

    @property
    def method(self) -> str:
        return (
            f"fitted by maximum likelihood to {self.answers:,} judgements of whether two sampled "
            f"translations mean the same (95% profile-likelihood interval {self.low:g} to "
            f"{self.high:g})"
        )


def fit(run: Run, similarity: str, answers: Sequence[Answer]) -> Fit:
    similarities, same = _evidence(run, similarity, answers)
    left_out = len(answers) - len(same)
    return Fit(similarity, similarities, same, profile(similarities, same), left_out)
