"""The standard streams, as every command gets them."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

from s3e_core.errors import StoreError

_CONTROL = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def inert(text: str) -> str:
    """With no control character for a terminal to obey. They are spelt as JSON reads them."""
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


class _Wrapper:
    def __init__(self, stream: Any) -> None:
        self.stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


class Inert(_Wrapper):
    """For text that may quote a user's. Bytes go to its `buffer` as they are."""

    def write(self, text: str) -> int:
        self.stream.write(inert(text))
        return len(text)

    def flush(self) -> None:
        self.stream.flush()


class _Guarded(_Wrapper):
    """If its reader leaves, as `head` does, the command goes on to its own exit status."""

    def __init__(self, stream: Any, holds_data: bool) -> None:
        self.stream, self.holds_data = stream, holds_data

    @property
    def buffer(self) -> "_Guarded":
        return _Guarded(self.stream.buffer, self.holds_data)

    def write(self, data: str | bytes) -> int:
        self._attempt(self.stream.write, data)
        return len(data)

    def flush(self) -> None:
        self._attempt(self.stream.flush)

    def _attempt(self, action: Callable[..., object], *arguments: object) -> None:
        try:
            action(*arguments)
        except OSError as error:
            with Path(os.devnull).open("w") as nowhere:  # or Python's last flush would fail too
                os.dup2(nowhere.fileno(), self.stream.fileno())
            if self.holds_data and not isinstance(error, BrokenPipeError):
                cause = f"Can't write to standard output: {error.strerror}"
                raise StoreError(f"{cause}. Free some space, or send it elsewhere.") from error


@contextmanager
def guarded_streams() -> Iterator[None]:
    with ExitStack() as stack:
        for stream, redirect in ((sys.stdout, redirect_stdout), (sys.stderr, redirect_stderr)):
            opened = stream or stack.enter_context(Path(os.devnull).open("w"))
            if isinstance(opened, io.TextIOWrapper):
                opened.reconfigure(encoding="utf-8", errors="backslashreplace")
            stack.enter_context(redirect(_Guarded(opened, redirect is redirect_stdout)))
        yield
