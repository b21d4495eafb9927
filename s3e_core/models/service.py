"""An OpenAI-compatible chat API: its key, its retries, and what its failures mean."""

import os
import re
import time
from collections.abc import Mapping
from typing import Any

import openai
from pydantic import ValidationError

from s3e_core.errors import InputError, ModelError, first_line
from s3e_core.models.replies import Reply

_RETRIES = 5  # the client backs off between them, and honours Retry-After
_QUOTA_SECONDS = 60  # those take 13 s in all, and most rate limits count by the minute
_TURNED_DOWN = (400, 403, 413, 422, 500)  # statuses that one option or one text can cause
_OPENAI = re.compile(r"(?ai)https://([a-z]+\.)?api\.openai\.com(:443)?(/.*)?")  # or a region's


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
