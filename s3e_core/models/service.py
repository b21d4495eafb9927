"""An OpenAI-compatible chat API: its replies, its key, its retries, and what its failures mean."""

import os
import re
import time
import zlib
from collections.abc import Mapping
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from s3e_core.errors import InputError, ModelError, first_line
from s3e_core.records.draws import Decoded
from s3e_core.records.flags import Flag

LIMITS = ("max_tokens", "max_completion_tokens")  # a service takes one name or the other
_UNKNOWN = -9999  # the API's log-probability for a token outside the likeliest 20
# Services name their reasons for ending freely. Any but these may have broken off a reply.
_WHOLE = re.compile(r"(stop|eos|eog|end|complete|normal).*|", re.IGNORECASE)
_CUT = re.compile(r"(model_)?length|max_tokens", re.IGNORECASE)
_RETRIES = 5  # the client backs off between them, and honours Retry-After
_QUOTA_SECONDS = 60  # those take 13 s in all, and most rate limits count by the minute
_TURNED_DOWN = (400, 403, 413, 422, 500)  # statuses that one option or one text can cause
_OPENAI = re.compile(r"(?ai)https://([a-z]+\.)?api\.openai\.com(:443)?(/.*)?")  # or a region's


class _Step(BaseModel):
    token: str
    logprob: float | None = None


class _Logprobs(BaseModel):
    content: list[_Step] | None = None


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: Any = None
    reasoning_content: Any = None

    @property
    def whole(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""

    @property
    def answer(self) -> str:
        return without_thoughts(self.whole)

    @property
    def thinks(self) -> bool:
        parts = self.content if isinstance(self.content, list) else []
        apart = self.reasoning or self.reasoning_content or any(p.type != "text" for p in parts)
        return bool(apart) or self.answer != self.whole.strip()


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None
    logprobs: _Logprobs | None = None

    @property
    def is_cut(self) -> bool:
        return bool(_CUT.fullmatch(self.finish_reason or ""))

    @property
    def answer(self) -> str:
        """Empty if it was refused, filtered or broken off."""
        ended = self.is_cut or _WHOLE.fullmatch(self.finish_reason or "")
        return self.message.answer if ended and self.message and not self.message.refusal else ""


class _Details(BaseModel):
    reasoning_tokens: int | None = None


class _Usage(BaseModel):
    completion_tokens_details: _Details | None = None


class Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None

    @property
    def thinks(self) -> bool:
        details = self.usage and self.usage.completion_tokens_details
        hidden = details and details.reasoning_tokens
        return bool(hidden) or any(c.message and c.message.thinks for c in self.choices)

    @property
    def has_logprobs(self) -> bool:
        return any(choice.logprobs and choice.logprobs.content for choice in self.choices)

    @property
    def is_cut_by_thoughts(self) -> bool:
        """Whether thoughts used up a token limit. Unreported ones leave a cut reply empty."""
        return any(c.is_cut and (self.thinks or not c.answer) for c in self.choices)

    def translations(self, cut: Flag) -> list[Decoded]:
        """Those choices that are not refused, filtered, empty or nothing but thoughts."""
        return [self._decoded(choice, cut) for choice in self.choices if choice.answer]

    def _decoded(self, choice: _Choice, cut: Flag) -> Decoded:
        # After thoughts, these would be the probabilities of an answer already decided.
        steps = (not self.thinks and choice.logprobs and choice.logprobs.content) or []
        known = [s.logprob for s in steps if s.logprob is not None and s.logprob > _UNKNOWN]
        return Decoded(
            text=choice.answer,
            # The API gives no token ids. A checksum of each token tells sequences apart as well.
            tokens=tuple(zlib.crc32(step.token.encode()) >> 1 for step in steps),
            logprob=min(sum(known), 0.0) if steps and len(known) == len(steps) else None,
            flags=(cut,) if choice.is_cut else (),
        )


def without_thoughts(text: str) -> str:
    """What follows a model's thoughts. Some templates open them in the prompt, unseen."""
    answer = text.split("</think>", 1)[-1].strip()
    return "" if answer.startswith("<think>") else answer


class TurnedDownError(Exception):
    """The service answered, but with an error or with something that is not a reply."""


class _OtherHost(openai.OpenAI):
    """Sends none of the headers that the client takes from OPENAI_ variables."""

    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        json = "application/json"
        return {"Accept": json, "Content-Type": json, "User-Agent": self.user_agent}


def _key(is_openai: bool) -> str:
    for variable in ("S3E_API_KEY", "OPENAI_API_KEY") if is_openai else ("S3E_API_KEY",):
        if key := os.environ.get(variable, "").strip():
            if not re.fullmatch("[!-~]+", key):
                raise InputError(
                    f"{variable} holds a space or a character that no key has. Copy the key again."
                )
            return key
    return "no-key"


class Service:
    def __init__(self, url: str, model: str) -> None:
        is_openai = bool(_OPENAI.fullmatch(url))
        self.url, self.model, self.key = url, model, _key(is_openai)
        self._replies = 0
        try:
            self.client = (openai.OpenAI if is_openai else _OtherHost)(
                base_url=url, api_key=self.key, max_retries=_RETRIES, timeout=300
            )
        except Exception as error:  # its type is that of whichever HTTP library the client uses
            raise InputError(
                f"{url}, or a proxy set in the environment, is not a valid URL "
                f"({first_line(error)})."
            ) from None

    def send(self, message: str, options: Mapping[str, Any]) -> Reply:
        """A failure that no option or text can have caused is a `ModelError`."""
        try:
            return Reply.model_validate_json(self._post(message, options))
        except ValidationError:
            raise TurnedDownError("its reply is not a chat completion") from None
        except openai.OpenAIError as error:
            status, cause = getattr(error, "status_code", None), first_line(error)
            if status in _TURNED_DOWN:
                raise TurnedDownError(cause) from None
            if status in (402, 429):
                raise self._failure(cause, "Wait, or raise the account's quota") from None
            raise self._failure(cause) from None

    def _post(self, message: str, options: Mapping[str, Any]) -> str:
        """Waits out a rate limit that names no time, and again if other requests used the quota."""
        waited_after = None
        while True:
            try:
                response = self.client.chat.completions.with_raw_response.create(
                    model=self.model,
                    messages=[{"role": "user", "content": message}],
                    extra_body=options,
                )
            except openai.RateLimitError as error:
                is_timed = any(name.startswith("retry-after") for name in error.response.headers)
                if is_timed or error.code == "insufficient_quota" or waited_after == self._replies:
                    raise
                waited_after = self._replies
                time.sleep(_QUOTA_SECONDS)
            else:
                self._replies += 1
                return response.text

    def insist(self, message: str, options: Mapping[str, Any]) -> Reply:
        """For a request that no service has cause to refuse. If it fails twice, the job stops."""
        for _ in range(2):
            try:
                return self.send(message, options)
            except TurnedDownError as error:
                cause = str(error)
        raise self._failure(cause)

    def _failure(
        self, cause: str, remedy: str = "Check the URL, the model's name and the key in S3E_API_KEY"
    ) -> ModelError:
        return ModelError(
            f"The endpoint {self.url} failed ({cause.replace(self.key, '…')}). "
            f"{remedy}, then run the same command to resume."
        )
