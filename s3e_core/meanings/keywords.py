"""The words that tell one group of draws from another."""

from dataclasses import dataclass

import numpy as np

from s3e_core.meanings.texts import LONG, NAMING, SHORT, Use, Vocabulary
from s3e_core.records import Array
from s3e_core.words import is_unspaced

MOST = 0.5  # of a group's draws
_STRAY = 0.15  # a word is a group's own if its rival uses it at most this many times as often
_WORTH_NAMING = 0.2  # share of the group's draws that a further word must add
_NEARLY_ALL = 0.75
_ALTERNATIVES = 3


@dataclass(frozen=True, slots=True)
class Keywords:
    """A word of a group's own, or a few that its draws choose between."""

    columns: list[int]  # in `Vocabulary.has`
    words: list[str]
    uses: list[Use]
    covered: float  # share of the group's draws that have one of them

    @property
    def is_mixed(self) -> bool:
        """Its words are only examples."""
        return self.covered < (_NEARLY_ALL if len(self.words) == _ALTERNATIVES else MOST)

    @property
    def label(self) -> str:
        text, at = self.uses[0]
        if self.uses[0].rank == SHORT and len(self.words) == 1:  # an article says little alone
            return text.stretch(at, min(at + 2, len(text.words)))
        return " / ".join(self.words + ["…"] * (self.covered < _NEARLY_ALL))


def is_own(rates: Array, rival_rates: Array) -> Array:
    return (rates > 0) & (rival_rates <= _STRAY * rates)


def fewest_keywords(vocabulary: Vocabulary, group: Array, rivals: list[Array]) -> list[Keywords]:
    """As few as tell the group from each rival that it can be told from, in their order."""
    found: list[Keywords] = []
    rates = vocabulary.rates(group)
    for rival in rivals:
        own = is_own(rates, vocabulary.rates(rival))
        known = any(own[earlier.columns[0]] for earlier in found)
        if not known and (new := keywords(vocabulary, group, rival)):
            found = [old for old in found if old.words[0] not in new.words] + [new]
    found = [each for each in found if not each.is_mixed] or found[:1]
    return sorted(found, key=lambda each: each.uses[0].at)


def keywords(vocabulary: Vocabulary, group: Array, rival: Array) -> Keywords | None:
    """None unless most of the group's draws have some word that the rival lacks."""
    own = is_own(vocabulary.rates(group), vocabulary.rates(rival))
    firsts = vocabulary.has[group].argmax(axis=0)
    first = {f: vocabulary.uses(group[[firsts[f]]], f)[0] for f in np.flatnonzero(own).tolist()}
    longest_first = sorted(first, key=lambda column: -len(first[column].word))

    def among(least: int, assorted: bool = False) -> Keywords | None:
        columns = [column for column in longest_first if first[column].rank >= least]
        has = vocabulary.has[np.ix_(group, np.array(columns, int))]
        shares = vocabulary.counts[group] / vocabulary.size(group)
        if shares @ has.any(axis=1) < MOST:
            return None
        picked, covered = _cover(has, shares)
        if covered < MOST and not assorted:
            return None
        chosen = [columns[at] for at in picked]
        words = [_written(vocabulary, group, own, column) for column in chosen]
        uses = [use for column in chosen for use in vocabulary.uses(group, column)]
        return Keywords(chosen, words, uses, covered)

    return among(NAMING) or among(LONG) or among(LONG, assorted=True) or among(SHORT)


def dropped(vocabulary: Vocabulary, group: Array, rival: Array) -> str | None:
    """The rival's word, if the group lacks it and puts nothing in its place."""
    own, theirs = keywords(vocabulary, group, rival), keywords(vocabulary, rival, group)
    if not theirs or theirs.covered < _NEARLY_ALL or (own and own.uses[0].rank > SHORT):
        return None
    gaps = vocabulary.rates(group) - vocabulary.rates(rival)
    gained = [vocabulary.uses(group, column)[0] for column in np.flatnonzero(gaps >= MOST).tolist()]
    if theirs.uses[0].rank == NAMING and theirs.words[0].isalpha():
        # Only a word with a capital stands in for one.
        replaced = any(use.word[0].isupper() and use.rank > SHORT for use in gained)
    else:
        letters = vocabulary.counts * [len("".join(text.words)) for text in vocabulary.texts]
        ours, others = (letters[g].sum() / vocabulary.size(g) for g in (group, rival))
        replaced = bool(gained) or ours >= others
    return None if replaced else " / ".join(theirs.words)


def _cover(has: Array, shares: Array) -> tuple[list[int], float]:
    """Greedily, the few columns that most draws have one of, and the share of those draws."""
    left, chosen = shares.copy(), list[int]()
    while len(chosen) < _ALTERNATIVES and left.any():
        gains = (left @ has).round(9)
        if gains.max() == 0 or (left.sum() <= MOST and gains.max() < _WORTH_NAMING):
            break
        chosen.append(int(gains.argmax()))
        left[has[:, chosen[-1]]] = 0
    return chosen, round(1 - float(left.sum()), 9)


def _written(vocabulary: Vocabulary, group: Array, own: Array, column: int) -> str:
    """As the most probable text has it. Where a character is a word, with its own neighbours."""
    having = group[vocabulary.has[group, column]][0]
    text, columns = vocabulary.texts[having], vocabulary.columns[having]

    def joins(at: int) -> bool:
        return 0 <= at < len(columns) and bool(own[columns[at]]) and is_unspaced(text.words[at])

    start = end = columns.index(column)
    while joins(start) and joins(start - 1):
        start -= 1
    while joins(end) and joins(end + 1):
        end += 1
    return text.stretch(start, end + 1)
