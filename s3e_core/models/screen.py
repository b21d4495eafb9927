"""Screening of the output layer, in fast precision: few rows are scored over the whole vocabulary.

Many rows of a source stand at the same place in its translation, and differ only in earlier
words, so their logits are nearly the same. One of them, the leader, gets all its logits in 8 bits.
From them comes a shortlist, by priority sampling (Duffield et al., 2007): its likely tokens, and
some unlikely ones that each stand for many. Each row that is near the leader, at that step or a
later one, gets float32 logits for the shortlist alone. They give its candidates, and an unbiased
estimate of the softmax's sum. The best tokens alone would miss the wide floor of probability that
label smoothing leaves.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from s3e_core.models.rows import Rows
from s3e_core.models.softmax import Candidates, candidates, candidates_of_sample
from s3e_core.precision import Int8Head
from s3e_core.records import Array
from s3e_core.settings import Settings

# Fitted on t5-small and SmolLM2-135M, where screening errs far less than 8-bit logits do.
_SHORTLIST = 256
_LEAST_VOCABULARY = 4 * _SHORTLIST
_PROBES = 128  # tokens from all over the vocabulary, whose logits say which rows are near
_NEAR = 1.0  # the spread, in nats, of the differences between two rows' logits for the probes
_STRAYED = 1.5  # and for the shortlist, past which the probes have misled and the row leads


@contextmanager
def screening(
    model: Any, settings: Settings, banned: Sequence[int]
) -> Iterator[Callable[[Rows], Candidates]]:
    """For one batch, what gives each step's candidates. It screens where that is sound."""

    def in_full(rows: Rows) -> Candidates:
        return candidates(rows.logits, settings, banned)

    head = next((layer for layer in model.modules() if isinstance(layer, Int8Head)), None)
    # A token is sure of its place from a probability of about 1 / _SHORTLIST.
    is_short = settings.epsilon * _SHORTLIST >= 2 and not settings.reshaping
    if head is None or not is_short or len(head.stored) < _LEAST_VOCABULARY:
        yield in_full
        return
    screen = _Screen(head, getattr(model, "final_logits_bias", None), settings.epsilon, banned)
    with head.register_forward_pre_hook(screen.intercept):
        yield lambda rows: screen(rows.owners) if screen.holds(rows.logits) else in_full(rows)


def shortlists(logits: Tensor, luck: Tensor) -> tuple[Tensor, Tensor]:
    """Each row's tokens of highest priority, by id, and their log counts. It spoils `logits`."""
    priorities, tokens = logits.add_(luck).topk(_SHORTLIST + 1)
    tokens = tokens[:, :-1].sort().values
    return tokens, (priorities[:, -1:] - logits.gather(1, tokens) + luck[tokens]).clamp(min=0)


class _Leaders(NamedTuple):
    owner: Tensor  # (leaders,): the source of each
    place: Tensor  # (leaders, probes)
    tokens: Tensor  # (leaders, shortlist), in the vocabulary's order
    logits: Tensor  # likewise
    log_counts: Tensor  # of the tokens that each stands for


class _Screen:
    """One batch's leaders. A row follows only one of its own source."""

    def __init__(
        self, head: Int8Head, bias: Tensor | None, epsilon: float, banned: Sequence[int]
    ) -> None:
        self.head, self.epsilon = head, epsilon
        luck = np.random.default_rng(0).exponential(size=len(head.stored))
        luck[list(banned)] = -np.inf
        self.luck = torch.from_numpy(luck).float()  # a logit and this make a token's priority
        self.bias = None if bias is None else bias[0]  # Marian and BART add it after the layer
        probes = head.stored[torch.linspace(0, len(head.stored) - 1, _PROBES).long()].float()
        self.probes = (probes - probes.mean(0)).T / _PROBES**0.5
        self.is_on: bool | None = None  # the first step decides
        self.leaders: _Leaders | None = None

    def intercept(self, _head: Any, inputs: tuple[Tensor]) -> tuple[Tensor]:
        """Keep what the layer is given, and leave it no rows to work on."""
        self.given = inputs[0]
        return (self.given[:0],) if self.is_on else inputs

    def holds(self, logits: Tensor) -> bool:
        """Not for a model that scales or caps its logits."""
        if self.is_on is None:
            self.is_on = torch.equal(logits, self._all_logits(self.given)[:, -1])
        return self.is_on

    def __call__(self, owners: Array) -> Candidates:
        states, owner = self.given[:, -1], torch.from_numpy(owners)
        places = states @ self.probes
        leading, leader = self._choose(places, owner)
        leaders = self._lead(states[leading], places[leading], owner[leading])
        logits = self._logits(states, leaders.tokens[leader])
        strayed = ((logits - leaders.logits[leader]).std(1) > _STRAYED).nonzero()[:, 0]
        leader[strayed] = len(leaders.owner) + torch.arange(len(strayed))
        leaders = self._lead(states[strayed], places[strayed], owner[strayed])
        logits[strayed] = leaders.logits[leader[strayed]]
        tokens, log_counts = leaders.tokens[leader], leaders.log_counts[leader]
        return candidates_of_sample(tokens, logits, log_counts, self.epsilon)

    def _choose(self, places: Tensor, owner: Tensor) -> tuple[list[int], Tensor]:
        """The rows that are near no leader and so become one, and the index of each row's."""
        known = self.leaders[:2] if self.leaders else (owner[:0], places[:0])
        leading: list[int] = []
        leader = np.zeros(len(owner), int)
        for source in owner.unique().tolist():
            rows, older = (np.flatnonzero(of == source) for of in (owner, known[0]))
            others = torch.cat([known[1][older], places[rows]])
            to_old, to_new = np.hsplit(torch.cdist(places[rows], others).numpy(), [len(older)])
            is_led = np.asarray((to_old < _NEAR).any(1))
            new: list[int] = []
            for row in np.flatnonzero(~is_led).tolist():
                if not is_led[row]:
                    new.append(row)
                    is_led |= to_new[row] < _NEAR
            indices = np.r_[older, len(known[0]) + len(leading) + np.arange(len(new))]
            leader[rows] = indices[np.hstack([to_old, to_new[:, new]]).argmin(1)]
            leading += rows[new].tolist()
        return leading, torch.from_numpy(leader)

    def _lead(self, states: Tensor, places: Tensor, owner: Tensor) -> _Leaders:
        """All the leaders, with these rows as the last."""
        if self.leaders and not len(states):
            return self.leaders
        tokens, log_counts = shortlists(self._all_logits(states), self.luck)
        new = _Leaders(owner, places, tokens, self._logits(states, tokens), log_counts)
        if self.leaders:
            new = _Leaders(*map(torch.cat, zip(self.leaders, new, strict=True)))
        self.leaders = new
        return new

    def _all_logits(self, states: Tensor) -> Tensor:
        logits = self.head.forward(states)
        return logits if self.bias is None else logits.add_(self.bias)

    def _logits(self, states: Tensor, tokens: Tensor) -> Tensor:
        logits = self.head.exactly(states, tokens)
        return logits if self.bias is None else logits.add_(self.bias[tokens])
