"""A chat API's reply, checked against its schema and read as translations."""

import re
import zlib
from typing import Any

from pydantic import BaseModel, Field

from s3e_core.records.draws import Decoded
from s3e_core.records.flags import Flag

LIMITS = ("max_tokens", "max_completion_tokens")  # a service takes one name or the other
_UNKNOWN = -9999  # the API's log-probability for a token outside the likeliest 20
# Services name their reasons for ending freely. Any but these may have broken off a reply.
_WHOLE = re.compile(r"(stop|eos|eog|end|complete|normal).*|", re.IGNORECASE)
_CUT = re.compile(r"(model_)?length|max_tokens", re.IGNORECASE)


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
