"""A hosted translator behind an OpenAI-compatible API."""

import os
import zlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from typing import Any

import openai

from s3e_core.errors import ModelError, first_line
from s3e_core.languages import Pair
from s3e_core.models import prompts
from s3e_core.records import Decoded, Draws, Flag
from s3e_core.settings import REPLIES_A_REQUEST, Settings

_RETRIES = 5  # the client backs off between them, and honours Retry-After
_PARALLEL = 4
_REFUSALS = (openai.BadRequestError, openai.UnprocessableEntityError)


class EndpointTranslator:
    def __init__(self, pair: Pair, settings: Settings) -> None:
        self.pair, self.settings = pair, settings
        self.key = os.environ.get("S3E_API_KEY") or os.environ.get("OPENAI_API_KEY") or "no-key"
        self.client = openai.OpenAI(
            base_url=settings.endpoint, api_key=self.key, max_retries=_RETRIES, timeout=300
        )
        self.refused: set[str] = set()  # options that this server turned down

    def gives_logprobs(self) -> bool:
        return self._ask("Hello.", 1, self.settings.temperature, 0)[0].logprob is not None

    def sample(self, requests: Sequence[tuple[str, range]]) -> list[Draws]:
        with ThreadPoolExecutor(_PARALLEL) as pool:
            return list(pool.map(lambda request: self._draw(*request), requests))

    def search(self, sources: Sequence[str]) -> list[Decoded]:
        """The reply at temperature 0: these APIs have no beam search."""
        with ThreadPoolExecutor(_PARALLEL) as pool:
            return list(pool.map(lambda source: self._ask(source, 1, 0, 0)[0], sources))

    def force(self, pairs: Sequence[tuple[str, str]]) -> list[Decoded]:
        return [Decoded(text=text) for _, text in pairs]

    def _draw(self, source: str, draws: range) -> Draws:
        drawn: list[Decoded] = []
        while missing := len(draws) - len(drawn):  # a server may ignore `n`
            count = min(missing, REPLIES_A_REQUEST)
            drawn += self._ask(source, count, self.settings.temperature, draws[len(drawn)])[:count]
        return Draws.of(drawn)

    def _ask(self, source: str, count: int, temperature: float, first: int) -> list[Decoded]:
        message = prompts.fill(self.settings.prompt or prompts.CHAT_PROMPT, self.pair, source)
        request: dict[str, Any] = {
            "model": self.settings.model,
            "messages": [{"role": "user", "content": message}],
            "temperature": temperature,
            "max_tokens": self.settings.max_length or len(source.encode()) + 32,
            "seed": zlib.crc32(f"{self.settings.seed} {first} {source}".encode()) >> 1,
        }
        optional: dict[str, Any] = ({"n": count} if count > 1 else {}) | {"logprobs": True}
        if temperature:  # without this, `transformers serve` decodes greedily at any temperature
            optional["extra_body"] = {"generation_config": '{"do_sample": true}'}
        try:
            choices = getattr(self._send(request, optional), "choices", None)
        except openai.OpenAIError as error:
            raise self._failure(first_line(error).replace(self.key, "…")) from None
        if not choices:
            raise self._failure("its reply has no choices")
        cut = Flag.DRAW_CUT_OFF if temperature else Flag.HYPOTHESIS_CUT_OFF
        return [_decoded(choice, cut) for choice in choices]

    def _send(self, request: dict[str, Any], optional: dict[str, Any]) -> Any:
        """Some servers refuse an option outright: find out which, and go on without it."""
        names = [name for name in optional if name not in self.refused]
        attempts = [some for size in range(len(names) + 1) for some in combinations(names, size)]
        for dropped in attempts:
            options = {name: optional[name] for name in names if name not in dropped}
            try:
                reply = self.client.chat.completions.create(**request, **options)
            except _REFUSALS:
                if dropped is attempts[-1]:
                    raise
            else:
                self.refused.update(dropped)
                return reply
        raise AssertionError

    def _failure(self, cause: str) -> ModelError:
        return ModelError(
            f"The endpoint {self.settings.endpoint} failed ({cause}). Check the URL, --model and "
            "the key in S3E_API_KEY, then run the same command to resume."
        )


def _decoded(choice: Any, cut: Flag) -> Decoded:
    steps = choice.logprobs and choice.logprobs.content
    return Decoded(
        text=(choice.message.content or "").strip(),
        # The API gives no token ids. A checksum of each token tells sequences apart as well.
        tokens=tuple(zlib.crc32(step.token.encode()) >> 1 for step in steps or ()),
        logprob=min(sum(step.logprob for step in steps), 0.0) if steps else None,
        flags=(cut,) if choice.finish_reason == "length" else (),
    )
