"""A user's own function, as a similarity or a judge. Only the API and commands import one."""

import hashlib
import inspect
import pkgutil
import sys
import traceback
from collections.abc import Callable
from functools import partial
from numbers import Number
from pathlib import Path
from typing import Any, Self

from s3e_core.errors import InputError, first_line


class Function(str):
    """As a string it is `name@hash`, and that is all that a run stores of it."""

    call: Callable[..., Any]

    @classmethod
    def of(cls, given: Callable[..., Any] | str) -> Self:
        """A function, or `package.module:function`. The hash is of its own source, if at hand."""
        call = _imported(given) if isinstance(given, str) else given
        if not callable(call):
            raise InputError(f"{str(given)[:60]} is not a function.")
        inner = getattr(call, "func", call)  # of a `partial`
        named = inner if hasattr(inner, "__name__") else type(inner)
        try:
            source = inspect.getsource(named)
        except (OSError, TypeError):
            source = named.__name__
        if isinstance(call, partial):  # only these print alike in every process
            bound = [*enumerate(call.args), *sorted(call.keywords.items())]
            source += repr([(at, v) for at, v in bound if isinstance(v, str | Number)])
        function = cls(f"{named.__name__}@{hashlib.sha256(source.encode()).hexdigest()[:8]}")
        function.call = call
        return function

    @property
    def name(self) -> str:
        return self.partition("@")[0].lower()

    def __call__(self, source: str, *more: Any) -> Any:
        try:
            return self.call(source, *more)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            place = f", in line {frame.lineno} of {Path(frame.filename).name}"
            raise InputError(
                f"The function '{self.name}' failed on “{source[:60]}” ({type(error).__name__}: "
                f"{first_line(error)}{place * (frame.filename != __file__)})."
            ) from error

    def __deepcopy__(self, _memo: object) -> Self:
        return self  # it may hold a model


def _imported(reference: str) -> Any:
    # A command doesn't look in the working directory by itself. Last, so that it hides nothing.
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        return pkgutil.resolve_name(reference)
    except Exception as error:
        raise InputError(
            f"Can't import {reference} ({type(error).__name__}: {first_line(error)}). For the "
            "function f of mine.py, in this folder or on PYTHONPATH, write mine:f."
        ) from error
