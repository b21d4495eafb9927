"""The places where a wing adds to the core, which never imports one.

Each hook is a function that the core calls, and its body is what the core does on its own.
`review/wiring.py` puts Review's functions in their places.
"""

from collections.abc import Callable
from pkgutil import resolve_name
from typing import Generic, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Hook(Generic[Arguments, Result]):
    def __init__(self, default: Callable[Arguments, Result]) -> None:
        self.default = default
        self.target: str | None = None  # a wing's "module:function", imported at the first call

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        function = resolve_name(self.target) if self.target else self.default
        return function(*args, **kwargs)
