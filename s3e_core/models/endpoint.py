"""A hosted translator behind an OpenAI-compatible API.

Services differ in the options that they take, so each is tried once, before a run starts.

Those that it takes are kept as `accepted` in the run's manifest, and a resumed run uses the same.
"""

import json
import multiprocessing
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from threading import Event
from typing import Any, NamedTuple, TypeVar

from s3e_core.config.settings import PARALLEL_REQUESTS, REPLIES_A_REQUEST, Settings
from s3e_core.errors import ModelError
from s3e_core.models import prompts
from s3e_core.models.service import LIMITS, Reply, Service, TurnedDownError
from s3e_core.records.draws import Decoded, Draws, InContext, SourceText
from s3e_core.records.flags import Flag
from s3e_core.text.languages import Pair

Item = TypeVar("Item")
Result = TypeVar("Result")

_HELLO = "Hello."
# Options are tried on this, since a model may think over any source but a greeting.
_TRIAL = "The bank said it would not charge her for the 3 notes it had mislaid."
# Each switches off a server's own cut of the distribution. Some spell "no top-k" -1, and some 0.
_UNCUT = {"top_k": {"top_k": -1}, "top_k=0": {"top_k": 0}, "min_p": {"min_p": 0}}
# llama.cpp gives no more replies than it has slots.
_REPLIES = {"n": REPLIES_A_REQUEST, "n=8": 8, "n=4": 4, "n=2": 2}
_ALTERNATIVES = (LIMITS, ("top_k", "top_k=0"), tuple(_REPLIES))  # the first that works is kept
OPTIONS = (
    *("temperature", "greedy", *LIMITS, "seed", "logprobs", "generation_config"),
    *("top_p", *_UNCUT, *_REPLIES),
)


def replies_a_request(accepted: Collection[str]) -> int:
    return next((count for option, count in _REPLIES.items() if option in accepted), 1)


class _Question(NamedTuple):
    source: SourceText = _HELLO
    replies: int = 1
    greedy: bool = False
    stream: str = "0"  # requests that differ in this get different seeds


class EndpointTranslator:
    def __init__(
        self, pair: Pair, settings: Settings, accepted: Sequence[str] | None = None
    ) -> None:
        """`accepted` lists those of `OPTIONS` that the service takes, if that is known."""
        self.pair, self.settings = pair, settings
        self.service = Service(settings.endpoint or "", settings.model or "")
        self.stopped = Event()
        self.needs_room = False  # for thoughts that only the run's own sources brought on
        self.accepted = self._find_accepted() if accepted is None else list(accepted)

    def notes(self) -> list[str]:
        """What the user should know of the options that the service lacks."""
        unlimited = self.settings.max_length and not set(LIMITS) & set(self.accepted)
        cuts = " or ".join(self._cuts_left_on())
        remarks = {
            "no temperature of 0, so its own translation is just one more draw": (
                "greedy" not in self.accepted
            ),
            "no seed, so another run may get other draws": "seed" not in self.accepted,
            "no limit on a reply's length": unlimited,
            f"no setting for {cuts}, so if it applies its own, uncertainty is understated": cuts,
        }
        return [f"The service takes {what}." for what, holds in remarks.items() if holds]

    def _cuts_left_on(self) -> list[str]:
        taken = {option.partition("=")[0] for option in self.accepted}
        if "generation_config" in taken and not taken & set(_UNCUT):
            return []  # it refuses fields that it doesn't know, so it does read this one
        return [cut.replace("_", "-") for cut in ("top_p", "top_k", "min_p") if cut not in taken]

    def sample(self, requests: Sequence[tuple[SourceText, range]]) -> list[Draws]:
        return self._each(lambda request: self._draw(*request), requests)

    def search(self, sources: Sequence[SourceText]) -> list[Decoded]:
        """The reply at temperature 0: these APIs have no beam search."""
        return self._each(self._best, sources)

    def force(self, pairs: Sequence[tuple[SourceText, str]]) -> list[Decoded]:
        return [Decoded(text=text) for _, text in pairs]

    def _find_accepted(self) -> list[str]:
        """Add the options one at a time, and keep each that the service doesn't refuse."""
        thinks = self._hello([]).thinks
        accepted: list[str] = []
        for option in OPTIONS:
            if any(option in some and set(some) & set(accepted) for some in _ALTERNATIVES):
                continue
            if option in LIMITS and thinks and not self.settings.max_length:
                continue  # thoughts would use up a limit made for the translation
            question = _Question(_TRIAL, _REPLIES.get(option, 1), greedy=option == "greedy")
            reply = self._ask(question, [*accepted, option], working=accepted)
            thinks |= bool(reply and reply.thinks)
            if option in LIMITS and reply and reply.is_cut_by_thoughts:
                thinks = True  # though it reports no thoughts
                if not self.settings.max_length:
                    continue
            if reply and (option != "logprobs" or (reply.has_logprobs and not thinks)):
                accepted.append(option)
        if "temperature" not in accepted and self.settings.temperature != 1:
            raise ModelError(
                f"{self.settings.model} refuses a temperature of {self.settings.temperature}. "
                "Leave it at 1."
            )
        return accepted

    def _each(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        # Unlike an executor's, this pool's threads aren't waited for after Ctrl-C or an error.
        self.stopped = Event()
        with ThreadPool(PARALLEL_REQUESTS) as pool:
            try:
                results: list[Result] = []
                pending = pool.imap(work, items)
                while len(results) < len(items):
                    # A wait with no end would miss a Ctrl-C that came just before it.
                    with suppress(multiprocessing.TimeoutError):
                        results.append(pending.next(timeout=1))
                return results
            finally:
                self.stopped.set()

    def _draw(self, source: SourceText, draws: range) -> Draws:
        drawn: list[Decoded] = []
        asked, stopped = 0, self.stopped
        while asked < len(draws) and not stopped.is_set():
            count = min(len(draws) - asked, replies_a_request(self.accepted))
            # With the start in it, draws that make up for missing ones repeat no earlier seed.
            question = _Question(source, count, stream=f"{draws.start}+{asked}")
            reply = self._translate(question)
            if reply is None:
                break
            drawn += reply.translations(Flag.DRAW_CUT_OFF)[:count]
            asked += len(reply.choices)  # a server may ignore `n`
        return Draws.of(drawn, (Flag.MISSING_DRAWS,) if len(drawn) < len(draws) else ())

    def _best(self, source: SourceText) -> Decoded:
        reply = self._translate(_Question(source, greedy=True))
        found = reply.translations(Flag.HYPOTHESIS_CUT_OFF) if reply else []
        return found[0] if found else Decoded(text="", flags=(Flag.MISSING_HYPOTHESIS,))

    def _translate(self, question: _Question) -> Reply | None:
        """Once thoughts use up the limit made for a translation, the job goes on without it."""
        unlimited = [option for option in self.accepted if option not in LIMITS]
        if not self.needs_room:
            reply = self._ask(question, self.accepted, working=self.accepted)
            is_our_limit = unlimited != self.accepted and not self.settings.max_length
            if not (is_our_limit and reply and reply.is_cut_by_thoughts):
                return reply
            self.needs_room = True
        return self._ask(question, unlimited, working=unlimited)

    def _ask(
        self, question: _Question, options: Collection[str], working: Collection[str]
    ) -> Reply | None:
        """None if it is turned down twice, while a greeting with the `working` options is not."""
        for _ in range(2):
            try:
                return self.service.send(*self._request(question, options))
            except TurnedDownError:
                self._hello(working)
        return None

    def _hello(self, options: Collection[str]) -> Reply:
        return self.service.insist(*self._request(_Question(), options))

    def _request(self, question: _Question, options: Collection[str]) -> tuple[str, dict[str, Any]]:
        settings, (source, context) = self.settings, InContext.of(question.source)
        limit = settings.max_length or len(source.encode()) + 32
        sampling = {"do_sample": True} | ({"top_k": 0, "min_p": None} if "top_p" in options else {})
        fields: dict[str, dict[str, Any]] = {
            "temperature": {"temperature": settings.temperature},
            "greedy": {"temperature": 0} if question.greedy else {},
            **{name: {name: limit} for name in LIMITS},
            "seed": {
                "seed": zlib.crc32(f"{settings.seed} {question.stream} {source}".encode()) >> 1
            },
            "logprobs": {"logprobs": True},
            # Without this, `transformers serve` decodes greedily at any temperature above 0.
            "generation_config": (
                {} if question.greedy else {"generation_config": json.dumps(sampling)}
            ),
            "top_p": {"top_p": 1},
            **_UNCUT,
            **dict.fromkeys(_REPLIES, {"n": question.replies} if question.replies > 1 else {}),
        }
        message = prompts.fill(settings.prompt, self.pair, source, context)
        asked = {k: v for o in OPTIONS if o in options for k, v in fields[o].items()}
        return message, asked | ({"top_p": settings.top_p} if settings.top_p < 1 else {})
