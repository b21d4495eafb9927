"""The words that tell one group of draws from another."""

from dataclasses import dataclass

from s3e_core.meanings.texts import LONG, NAMING, SHORT, Cluster, Use
from s3e_core.text.words import is_unspaced

_MOST = 0.5  # of a group's draws
_STRAY = 0.15  # a word is a group's own if its rival uses it at most this many times as often
_WORTH_NAMING = 0.2  # share of the group's draws that a further word must add
_NEARLY_ALL = 0.75
_ALTERNATIVES = 3


@dataclass(frozen=True, slots=True)
class Keywords:
    """A word of a group's own, or a few that its draws choose between."""

    words: dict[str, str]  # by lemma, as the most probable text has it
    first: Use
    covered: float  # share of the group's draws that have one of them

    @property
    def is_mixed(self) -> bool:
        """Its words are only examples."""
        return self.covered < (_NEARLY_ALL if len(self.words) == _ALTERNATIVES else _MOST)

    @property
    def label(self) -> str:
        text, at = self.first
        if self.first.rank == SHORT and len(self.words) == 1:  # an article says little alone
            return text.stretch(at, min(at + 2, len(text.words)))
        return " / ".join([*self.words.values()] + ["…"] * (self.covered < _NEARLY_ALL))


def own_lemmas(group: Cluster, rival: Cluster) -> list[str]:
    theirs = rival.rates
    return [key for key, rate in group.rates.items() if theirs.get(key, 0) <= _STRAY * rate]


def gained_lemmas(group: Cluster, rival: Cluster) -> list[str]:
    """Those that its draws have far more often, whether or not the rival has them too."""
    return [key for key, rate in group.rates.items() if rate - rival.rates.get(key, 0) >= _MOST]


def is_rewording(group: Cluster, of: Cluster) -> bool:
    """Whether it neither brings words of its own nor loses one of the other's."""
    own = sum(group.rates[key] for key in own_lemmas(group, of))
    return own < _MOST and not gained_lemmas(of, group)


def keywords(group: Cluster, rival: Cluster) -> Keywords | None:
    """The weightiest words that most of the group's draws have and the rival lacks, if any."""
    own = {key: group.first(key) for key in own_lemmas(group, rival)}
    ranks = {key: own[key].rank for key in sorted(own, key=lambda key: -len(own[key].word))}
    for least in (NAMING, LONG, SHORT):
        keys = [key for key, rank in ranks.items() if rank >= least]
        if group.share(keys) >= _MOST:
            chosen = _cover(group, keys)
            # Assorted long words are examples that say more than an article does.
            if (covered := group.share(chosen)) >= _MOST or least == LONG:
                return Keywords({k: _written(own[k], own) for k in chosen}, own[chosen[0]], covered)
    return None


def typical(group: Cluster, rest: Cluster) -> str:
    """A name for a group with no `keywords`: the word that it has most often beyond the rest."""

    def merit(key: str) -> tuple[bool, float, int]:
        use, lead = group.first(key), group.rates[key] - rest.rates.get(key, 0)
        return lead > 0 and not use.is_function_word, lead, len(use.word)

    if not group.rates:
        return "no words"
    key = max(group.rates, key=merit)
    return group.first(key).word + " / …" * (group.rates[key] < _NEARLY_ALL)


def fewest(group: Cluster, against: dict[Cluster, Keywords | None]) -> list[Keywords]:
    """Of its keywords against each rival, those that it takes to tell it from all of them."""
    found: list[Keywords] = []
    for rival, new in against.items():
        if new and not any(old.first.lemma in own_lemmas(group, rival) for old in found):
            found = [old for old in found if old.first.lemma not in new.words] + [new]
    found = [each for each in found if not each.is_mixed] or found[:1]
    return sorted(found, key=lambda each: each.first.at)


def dropped(group: Cluster, rival: Cluster, own: Keywords | None, theirs: Keywords | None) -> str:
    """The rival's word, if the group lacks it and puts nothing in its place."""
    if not theirs or theirs.covered < _NEARLY_ALL or (own and own.first.rank > SHORT):
        return ""
    gained = [group.first(key) for key in gained_lemmas(group, rival)]
    if theirs.first.rank == NAMING and theirs.first.word.isalpha():
        # Only a word with a capital stands in for one.
        replaced = any(use.word[0].isupper() and use.rank > SHORT for use in gained)
    else:
        replaced = bool(gained) or _letters(group) >= _letters(rival)
    return "" if replaced else " / ".join(theirs.words.values())


def _letters(group: Cluster) -> float:
    return sum(text.count * len("".join(text.words)) for text in group.texts) / group.size


def _cover(group: Cluster, keys: list[str]) -> list[str]:
    """Greedily, the few lemmas that most draws have one of."""
    chosen, left = list[str](), set(group.texts)
    while left and len(chosen) < _ALTERNATIVES:
        gains = [sum(text.count for text in left.intersection(group.having[key])) for key in keys]
        if max(gains) < (_WORTH_NAMING * group.size if group.share(chosen) >= _MOST else 1):
            break
        chosen.append(keys[gains.index(max(gains))])
        left.difference_update(group.having[chosen[-1]])
    return chosen


def _written(use: Use, own: dict[str, Use]) -> str:
    """With its neighbours that are the group's own too, where a hyphen or nothing parts them."""
    text, start, end = use.text, use.at, use.at

    def joins(at: int) -> bool:
        """Whether the word at `at` and the next are one."""
        if not (0 <= at < len(text.words) - 1 and own.keys() >= set(text.lemmas[at : at + 2])):
            return False
        pair = text.words[at : at + 2]
        return all(map(is_unspaced, pair)) or "-".join(pair) in text.text

    while joins(start - 1):
        start -= 1
    while joins(end):
        end += 1
    return text.stretch(start, end + 1) if end > start else use.word
